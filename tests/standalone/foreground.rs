//! Moves in a cluster with no controller.

use reseat_sandbox::process::Ran;
use reseat_sandbox::proxy::Moment;
use reseat_sandbox::tools;

use super::*;
use crate::hand_over::assert_in_use_again;
use crate::moves::without_policy::skip_settling;
use crate::moves::{assert_no_leftovers, is_on};

const POLICIES: &str = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies";

pub fn bare_cluster() -> (Fixture, Console) {
    let t = private_setup()
        .controller_id("default")
        .without_crds()
        .start();
    let console = Console::start(&t).unwrap();
    (t, console)
}

fn installed(t: &Fixture) -> Vec<Value> {
    let list = |path: &str| t.cluster.api.list(path).unwrap();
    let namespace = t
        .find(NAMESPACE, "reseat-system")
        .filter(|found| !found.is_terminating());
    [
        list(&CRD.collection("")),
        list(POLICIES),
        Vec::from_iter(namespace),
    ]
    .concat()
}

fn open_operations(t: &Fixture) -> Vec<Value> {
    let all = t
        .cluster
        .api
        .list(&t.collection(OPERATION))
        .unwrap_or_default();
    Vec::from_iter(
        all.into_iter()
            .filter(|op| !["Succeeded", "Cancelled", "Refused"].contains(&op.phase())),
    )
}

#[track_caller]
fn await_operation(t: &Fixture, command: &Process) -> Value {
    eventually("an operation is open", || {
        command.check_running().unwrap();
        open_operations(t).pop()
    })
}

/// Runs a command to its end, without the minute for which each successor must stay Ready.
#[track_caller]
pub fn finish(t: &Fixture, command: Process) -> String {
    eventually("the command has ended", || {
        let is_settling = |op: &&Value| op.text("/status/reason") == "Settling";
        open_operations(t)
            .iter()
            .filter(is_settling)
            .for_each(|op| skip_settling(t, op));
        command.exit_status()
    });
    assert_ends(&command, 0);
    command.log()
}

/// So that the next command need not wait for the Lease to run out.
fn kill(t: &Fixture, command: &Process) {
    command.kill();
    let vacant = json!({"spec": {"holderIdentity": null}});
    (t.cluster.api)
        .patch(&LEASE.path("reseat-system", "reseat-default"), &vacant)
        .unwrap();
}

#[test]
fn a_bare_cluster_gets_a_move_an_undo_and_a_drop_and_helm_adopts_what_they_installed() {
    let (t, _console) = bare_cluster();
    t.deploy(t.stateful_set("db", 1));
    let (data, old) = (fill(&t, DATA), disk(&t, "db-0"));
    let refusal = exits(
        3,
        t.cli(&format!(
            "move db-0 --yes {}",
            as_editor(&t, &[&t.namespace])
        )),
    );
    for missing in [
        "customresourcedefinitions",
        "patch, watch persistentvolumes",
        "leases.coordination.k8s.io in namespace reseat-system",
    ] {
        assert_says(&refusal, missing);
    }
    let plan = t.cli("move db-0 --dry-run").ok();
    for words in [
        "podoperations.reseat.dev",
        "reseat-default-fence",
        "a pod may be down",
        "until reseat drop",
        "Nothing blocks it",
    ] {
        assert_says(&plan, words);
    }
    assert_eq!(installed(&t), [] as [Value; 0]);

    let moved = finish(&t, spawn(&t, "move db-0 --yes --image mine:1"));

    let new = disk(&t, "db-0");
    assert_says(&moved, &format!("reseat drop pv/{old}"));
    assert_holds(&t, DATA, &data);
    assert_eq!(t.movers(), [] as [Value; 0]);
    assert_says(&t.cli("volumes").ok(), "kept until reseat drop");
    assert_says(&exits(3, t.cli("replace db-0 --yes")), "NoPolicy");

    assert_says(&finish(&t, spawn(&t, "undo db-0 --yes")), "mine:1");
    assert_in_use_again(&t, "db-0", &old);
    t.cli(&format!("drop pv/{new} --yes")).ok();
    assert_no_leftovers(&t, 1);

    let mut helm = t.cluster.command(tools::helm().unwrap(), &t.kubeconfig);
    let chart = concat!(env!("CARGO_MANIFEST_DIR"), "/manifests/chart");
    Ran::from(helm.args([
        "install",
        "reseat",
        chart,
        "--namespace=reseat-system",
        "--create-namespace",
    ]))
    .ok();
    for object in installed(&t)
        .iter()
        .filter(|object| object["kind"] != "Namespace")
    {
        let managers = object
            .items("/metadata/managedFields")
            .iter()
            .filter(|entry| entry["subresource"].is_null());
        assert_eq!(
            Vec::from_iter(managers.map(|entry| entry.text("/manager"))),
            ["helm"]
        );
        assert_eq!(object.annotation("reseat.dev/installed-by-command"), None);
    }
    assert_eq!(
        report(&t, "move db-0 --dry-run")["withoutController"],
        json!([])
    );
}

#[test]
fn a_move_is_continued_after_a_kill_in_any_phase_and_is_cancelled_by_ctrl_c() {
    let (t, _console) = bare_cluster();
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    let (old, command) = (disk(&t, "db-0"), "move db-0 --yes");
    fill(&t, DATA);
    t.set_mover_fault(Fault::Silent, true);
    let start = || {
        let move_it = spawn(&t, command);
        t.await_phase(&await_operation(&t, &move_it), "Copying");
        t.await_mover("sender");
        move_it
    };

    let interrupted = start();
    interrupted.signal(Signal::INT);
    assert_ends(&interrupted, 130);
    assert_no_leftovers(&t, 1);
    kill(&t, &start());
    // Any tenant can create this.
    let holder = json!({"holderIdentity": "tenant", "leaseDurationSeconds": 15, "renewTime": "2100-01-01T00:00:00.000000Z"});
    t.create(t.object(LEASE, "reseat-default").with_spec(holder));
    assert_says(
        &exits(3, t.cli("move db-0 --size 2Gi --yes")),
        "run its command again",
    );
    assert_says(&t.cli("why db-0").ok(), "run its command again");
    t.cli("cancel db-0").ok();
    assert_no_leftovers(&t, 1);
    assert!(t.survives(&pod));

    kill(&t, &start());
    t.set_mover_fault(Fault::Silent, false);
    t.set_fault(Fault::SlowToStop, "db-0", true);
    let stopping = spawn(&t, command);
    let operation = t.await_reason(&await_operation(&t, &stopping), "PodTerminating");
    kill(&t, &stopping);
    let data = write(&t, DATA, "last", b"acknowledged");
    t.set_fault(Fault::SlowToStop, "db-0", false);
    finish(&t, spawn(&t, command));

    assert_eq!(t.current(&operation).unwrap().phase(), "Succeeded");
    assert_holds(&t, DATA, &data);
    assert_eq!(files(&t.storage_of(&t.get(VOLUME, &old))), data);
}

#[test]
fn a_command_that_has_lost_its_lease_writes_nothing_and_the_fence_holds_meanwhile() {
    let (t, _console) = bare_cluster();
    t.deploy(t.stateful_set("db", 1));
    let (data, (proxy, through_proxy)) = (fill(&t, DATA), proxied(&t));
    let release = proxy.trap(Moment::After, |call| {
        call.is_write()
            && call.name == DATA
            && call.sets("/metadata/finalizers") == Some(&json!([]))
    });
    let sleeper = spawn(&t, &format!("move db-0 --yes {through_proxy}"));
    release.await_caught();
    sleeper.signal(Signal::STOP);
    drop(release);
    assert_says(
        &t.try_create(t.claim(DATA)).unwrap_err().message,
        "reseat fence",
    );
    assert_says(&exits(3, t.cli("uninstall --yes")), "operation");

    let second = spawn(&t, "move db-0 --yes");
    until_it_says(&second, "Waiting for the Lease");
    let operation = t.await_reason(&await_operation(&t, &second), "Settling");
    proxy.clear_log();
    sleeper.signal(Signal::CONT);
    until_it_says(&sleeper, "Waiting for the Lease");

    assert_eq!(format!("{:?}", proxy.writes()), "[]");
    skip_settling(&t, &operation);
    assert_ends(&second, 0);
    assert_ends(&sleeper, 0);
    assert_holds(&t, DATA, &data);
}

#[test]
fn a_bare_cluster_gets_a_migration_and_an_evacuation_and_uninstall_removes_what_they_installed() {
    let (t, _console) = bare_cluster();
    t.deploy(t.stateful_set("db", 2));
    let (data, class) = (fill(&t, DATA), t.create(t.class(&t.scoped("fast"))));
    t.cluster.stand_ins.isolate(&t.namespace);

    finish(
        &t,
        spawn(
            &t,
            &format!(
                "migrate sts db --class {} --size 0.5Gi --wait --yes",
                class.name()
            ),
        ),
    );

    assert!(
        t.list(CLAIM)
            .iter()
            .all(|pvc| pvc.text("/spec/storageClassName") == class.name())
    );
    // Nobody has confirmed this one to the command that runs next.
    t.create(t.policy("db", json!({"replace": "on-request", "move": "on-request"})));
    let unasked = t.create(t.operation("Replace", &t.get(POD, "db-1")));
    let node = t.get(POD, "db-0").node().to_owned();

    let evacuation = spawn(&t, &format!("evacuate {node} --yes"));

    assert_ends(&evacuation, 0);
    assert!(!is_on(&t, DATA, &node));
    assert_holds(&t, DATA, &data);
    assert_eq!(t.current(&unasked).unwrap()["status"], Value::Null);
    assert_eq!(
        t.cluster
            .api
            .list(&PDB.collection("reseat-system"))
            .unwrap(),
        [] as [Value; 0]
    );
    eventually("the holder is gone", || {
        t.cluster
            .api
            .list(&POD.collection("reseat-system"))
            .unwrap()
            .is_empty()
    });

    t.delete(POLICY, "db");
    let left = report(&t, "uninstall --yes");

    assert_eq!(left.items("/volumes").len(), 3);
    eventually("nothing is installed", || installed(&t).is_empty());
}
