//! The flows of a Move. The application's last write comes when its pod has been told to stop, and
//! must be in the successor's volume.

use std::fs;

use super::flows::{Flow, Step, all_pvcs_have_size, has_succeeded, remove_leftovers};
use super::rolls::{grow, size_in_template};
use super::*;

const DATA: &str = "data-db-1";

pub const LIVE: Flow = Flow {
    name: "live move",
    build,
    prepare,
    steps: &[Step(|t| ask(t, ""), is_stopping), Step(stop, has_moved)],
    deletes: &[
        "PersistentVolumeClaim data-db-1",
        "PersistentVolumeClaim reseat-staging-data-db-1",
        "Pod db-1",
        "Pod reseat-receiver-db-1",
        "Pod reseat-sender-db-1",
    ],
    binds: &[
        "data-db-1 to a new PV",
        "reseat-staging-data-db-1 to a new PV",
    ],
};

pub const COLD: Flow = Flow {
    name: "cold move",
    steps: &[
        Step(|t| ask(t, "--cold"), is_stopping),
        Step(stop, has_moved),
    ],
    deletes: &[
        "PersistentVolumeClaim data-db-1",
        "PersistentVolumeClaim reseat-source-data-db-1",
        "PersistentVolumeClaim reseat-staging-data-db-1",
        "Pod db-1",
        "Pod reseat-receiver-db-1",
        "Pod reseat-sender-db-1",
    ],
    binds: &[
        "data-db-1 to a new PV",
        "reseat-source-data-db-1 to the PV of data-db-1",
        "reseat-staging-data-db-1 to a new PV",
    ],
    ..LIVE
};

pub const CANCELLED: Flow = Flow {
    name: "cancelled move",
    steps: &[
        Step(|t| ask(t, ""), is_stopping),
        Step(cancel, |_, seen| is_in_phase(seen, "RollingBack")),
        Step(stop, |t, seen| {
            is_in_phase(seen, "Cancelled") && has_all_data(t)
        }),
    ],
    deletes: &[
        "PersistentVolume pvc",
        "PersistentVolumeClaim data-db-1",
        "PersistentVolumeClaim reseat-staging-data-db-1",
        "Pod db-1",
        "Pod reseat-receiver-db-1",
        "Pod reseat-sender-db-1",
    ],
    binds: &[
        "data-db-1 to the PV of data-db-1",
        "reseat-staging-data-db-1 to a new PV",
    ],
    ..LIVE
};

pub const WITHOUT_A_POD: Flow = Flow {
    name: "move without a pod",
    build: |t| {
        build(t);
        t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 1}}));
        eventually("db-1 is gone", || t.find(POD, "db-1").is_none());
    },
    prepare: remove_leftovers,
    steps: &[Step(
        |t| {
            write(t, "last", t.get(CLAIM, DATA).uid());
            t.cli(&format!("move pvc/{DATA} --yes")).ok();
        },
        has_moved,
    )],
    deletes: &[
        "PersistentVolumeClaim data-db-1",
        "PersistentVolumeClaim reseat-staging-data-db-1",
        "Pod reseat-receiver-db-1",
        "Pod reseat-sender-db-1",
    ],
    binds: &[
        "data-db-1 to a new PV",
        "reseat-staging-data-db-1 to a new PV",
    ],
};

/// The class cannot expand a volume, so the one replica moves to a larger one.
pub const MIGRATION: Flow = Flow {
    name: "migration",
    build: |t| {
        t.enforce(t.policy("db", json!({"move": "on-request"})));
        t.deploy(
            t.stateful_set("db", 1)
                .with_spec(json!({"ordinals": {"start": 1}})),
        );
        write(t, "large", &large());
    },
    steps: &[
        Step(grow, is_stopping),
        Step(stop, |t, seen| {
            has_moved(t, seen) && all_pvcs_have_size(t, "db-1", &size_in_template(t))
        }),
    ],
    ..LIVE
};

fn large() -> String {
    DATA.repeat(200_000)
}

fn write(t: &Rig, file: &str, contents: &str) {
    fs::write(t.storage_of_claim(DATA).join(file), contents).unwrap();
}

fn read(t: &Rig, file: &str) -> String {
    fs::read_to_string(t.storage_of_claim(DATA).join(file)).unwrap()
}

fn build(t: &Rig) {
    t.pair(&["data"], json!({"move": "on-request"}));
    write(t, "large", &large());
}

fn prepare(t: &Rig) {
    remove_leftovers(t);
    write(t, "last", "the pod still serves");
    t.set_fault(Fault::SlowToStop, "db-1", true);
}

fn ask(t: &Rig, flags: &str) {
    let pod = t.get(POD, "db-1");
    let node = t.nodes.iter().find(|node| *node != pod.node()).unwrap();
    t.cli(&format!("move db-1 --to-node {node} --yes {flags}"))
        .ok();
}

fn operation(t: &Rig) -> Value {
    t.list(OPERATION).remove(0)
}

fn is_in_phase(seen: &World, phase: &str) -> bool {
    seen.all(OPERATION).any(|op| op.phase() == phase)
}

fn is_stopping(_: &Rig, seen: &World) -> bool {
    seen.named(POD, "db-1").is_some_and(Value::is_terminating)
}

fn cancel(t: &Rig) {
    t.patch(
        OPERATION,
        operation(t).name(),
        json!({"spec": {"cancel": true}}),
    );
}

fn stop(t: &Rig) {
    write(t, "last", t.get(CLAIM, DATA).uid());
    t.set_fault(Fault::SlowToStop, "db-1", false);
}

fn has_all_data(t: &Rig) -> bool {
    assert_eq!(read(t, "last"), operation(t).text("/status/claims/0/uid"));
    assert!(read(t, "large") == large(), "the large file differs");
    true
}

fn has_moved(t: &Rig, seen: &World) -> bool {
    has_succeeded(t, seen) && has_all_data(t)
}
