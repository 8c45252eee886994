//! Writes a release's snapshots: runs that release, kills it at a chosen write, and saves what it left.
//!
//! ```sh
//! RELEASED_RESEAT=path/to/reseat cargo test --test cluster stored::capture -- --ignored
//! ```
//!
//! A snapshot that exists is never overwritten.

use std::fs;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use jiff::Timestamp;
use regex::Regex;
use reseat_sandbox::proxy::{Call, Handling, Moment, Proxy, Trap};

use super::snapshot::{self, Snapshot, files_in};
use crate::hand_over::{ask, run};
use crate::support::*;
use crate::upgrade::{released, released_version};

const KINDS: [Kind; 6] = [VOLUME, CLAIM, STATEFUL_SET, POD, POLICY, OPERATION];

/// The name of a snapshot, and the steps that lead to it. They end with reseat killed.
type Scenario = (&'static str, fn(&Run));

const REPLACEMENTS: [Scenario; 5] = [
    ("roll", Run::roll_until_the_second_pod_stops),
    ("undo-committed", |run| {
        run.replace();
        run.kill_at_status("undo", "phase", "Removing");
    }),
    ("undo-stopping", Run::undo_until_the_pod_stops),
    ("undo-rebound", |run| {
        run.undo_until_the_pod_stops();
        let pod = run.t.get(POD, &run.pod);
        run.set_slow_to_stop(false);
        run.t.await_successor(&pod);
    }),
    ("undo-unbound", Run::undo_with_an_unbound_pvc),
];

const MOVES: [Scenario; 13] = [
    ("queued", |run| {
        run.kill_at_status("move", "phase", "Queued")
    }),
    ("copying", |run| {
        run.kill_at_status("move", "reason", "Copying")
    }),
    ("draining", |run| {
        run.kill_at_status("move", "phase", "Draining")
    }),
    ("committed", |run| {
        run.kill_at_status("move", "phase", "Removing")
    }),
    ("stopped", |run| {
        run.move_until_the_pod_stops();
        run.t.kill_reseat();
        run.set_slow_to_stop(false);
    }),
    ("cold-last-pass", |run| {
        run.kill_at_status("move --cold", "reason", "LastPass")
    }),
    ("verified", |run| {
        run.kill_at_status("move", "reason", "Verified")
    }),
    ("reserved", |run| {
        let trap = run.trap_pvc_release();
        run.start("move");
        run.kill_at(trap);
    }),
    ("recovering", |run| {
        run.kill_at_status("move", "phase", "Recovering")
    }),
    ("rolling-back", |run| {
        run.cancel_move(run.trap_status("phase", "RollingBack"))
    }),
    ("back-reserved", |run| {
        run.cancel_move(run.trap_pvc_release())
    }),
    ("back-recovering", |run| {
        run.cancel_move(run.trap_status("phase", "Recovering"))
    }),
    ("rolled-back", |run| {
        run.cancel_move(run.trap_status("phase", "Cancelled"))
    }),
];

const SINCE_0_3_0: [Scenario; 2] = [
    ("declared", |run| {
        let trap = run.trap_status("phase", "Removing");
        let storage = json!([{"claim": "data", "size": "2Gi"}]);
        run.t
            .patch(POLICY, run.app, json!({"spec": {"storage": storage}}));
        run.kill_at(trap);
    }),
    ("renaming", Run::rename_until_the_old_pvc_is_deleted),
];

#[test]
#[ignore = "writes files, and needs a released binary"]
fn write_the_missing_snapshots() {
    let release = format!("v{}", released_version());
    let scenarios = match &*release {
        "v0.1.0" => REPLACEMENTS.to_vec(),
        "v0.2.0" => MOVES.to_vec(),
        _ => [&MOVES[..], &SINCE_0_3_0].concat(),
    };
    let cluster = Arc::new(Cluster::start().unwrap());
    for (name, steps) in scenarios {
        let path = snapshot::path(&release, name);
        if !path.exists() {
            let run = Run::new(&cluster, name, release != "v0.1.0");
            steps(&run);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, run.to_yaml()).unwrap();
        }
    }
}

/// The released controller behind a proxy, and a StatefulSet that is named after the snapshot.
struct Run {
    t: Fixture,
    proxy: Proxy,
    app: &'static str,
    pod: String,
}

impl Run {
    fn new(cluster: &Arc<Cluster>, app: &'static str, can_move: bool) -> Self {
        let setup = Setup::new(cluster.clone(), &released());
        let t = setup.without_reseat().start();
        let (proxy, via_proxy) = t.proxy();
        let mut policy = json!({"replace": "on-request", "settleFor": "1s", "drainFor": "1s"});
        if can_move {
            t.start_reseat(&[&via_proxy]);
            policy["move"] = "on-request".into();
        } else {
            t.start_reseat(&[&via_proxy, "--mover-image="]);
            // More than one, so that only the roll keeps its members apart.
            policy["maxUnavailable"] = 2.into();
        }
        t.enforce(t.policy(app, policy));
        let replicas = if app == "roll" { 3 } else { 1 };
        for pod in t.deploy(t.stateful_set(app, replicas)) {
            let folder = t.storage_of_claim(&format!("data-{}", pod.name()));
            fs::write(folder.join("name"), pod.name()).unwrap();
        }
        let pod = format!("{app}-0");
        Self { t, proxy, app, pod }
    }

    fn start(&self, command: &str) -> Value {
        ask(&self.t, &format!("{command} {}", self.pod))
    }

    fn replace(&self) {
        run(&self.t, &format!("replace {} --wait", self.pod));
    }

    fn set_slow_to_stop(&self, is_slow: bool) {
        self.t.set_fault(Fault::SlowToStop, &self.pod, is_slow);
    }

    fn trap_status(&self, field: &str, value: &'static str) -> Trap {
        let pointer = format!("/status/{field}");
        self.proxy.trap(Moment::After, move |call: &Call| {
            call.resource == "podoperations/status" && call.sets(&pointer) == Some(&json!(value))
        })
    }

    /// Catches the write that would remove reseat's finalizer from the old PVC.
    fn trap_pvc_release(&self) -> Trap {
        let pvc = format!("data-{}", self.pod);
        self.proxy.trap(Moment::Before, move |call| {
            call.name == pvc && call.sets("/metadata/finalizers") == Some(&json!([]))
        })
    }

    fn kill_at(&self, trap: Trap) {
        trap.await_caught();
        self.t.kill_reseat();
        trap.decide(Handling::HangUp);
    }

    fn kill_at_status(&self, command: &str, field: &str, value: &'static str) {
        let trap = self.trap_status(field, value);
        self.start(command);
        self.kill_at(trap);
    }

    /// The pod's last write is not in the copy.
    fn move_until_the_pod_stops(&self) {
        self.set_slow_to_stop(true);
        self.t.await_reason(&self.start("move"), "PodTerminating");
        let folder = self.t.storage_of_claim(&format!("data-{}", self.pod));
        fs::write(folder.join("late"), "written while stopping").unwrap();
    }

    fn cancel_move(&self, trap: Trap) {
        self.move_until_the_pod_stops();
        let operation = self.t.list(OPERATION).remove(0);
        (self.t).patch(
            OPERATION,
            operation.name(),
            json!({"spec": {"cancel": true}}),
        );
        self.t.await_phase(&operation, "RollingBack");
        self.set_slow_to_stop(false);
        self.kill_at(trap);
    }

    fn undo_until_the_pod_stops(&self) {
        self.replace();
        self.set_slow_to_stop(true);
        self.t.await_reason(&self.start("undo"), "PodTerminating");
        self.t.kill_reseat();
    }

    /// Every node is cordoned during a replacement, so the new PVC gets no PV.
    fn undo_with_an_unbound_pvc(&self) {
        let (t, pod) = (&self.t, self.t.get(POD, &self.pod));
        self.set_slow_to_stop(true);
        let replacement = t.await_reason(&self.start("replace"), "PodTerminating");
        t.nodes.iter().for_each(|node| t.cordon(node));
        self.set_slow_to_stop(false);
        t.await_phase(&replacement, "Recovering");
        t.until(POD, &self.pod, "has a successor", |next| {
            next.uid() != pod.uid()
        });
        self.kill_at_status("undo", "phase", "Removing");
    }

    fn roll_until_the_second_pod_stops(&self) {
        let (t, second) = (&self.t, self.t.get(POD, &format!("{}-1", self.app)));
        t.set_fault(Fault::SlowToStop, second.name(), true);
        t.cli(&format!("roll {} --yes --detach", self.app)).ok();
        t.await_reason(&t.await_operation(&second), "PodTerminating");
        t.kill_reseat();
    }

    fn rename_until_the_old_pvc_is_deleted(&self) {
        let (t, pod) = (&self.t, self.t.get(POD, &self.pod));
        t.patch(STATEFUL_SET, self.app, json!({"spec": {"replicas": 0}}));
        t.await_gone(&pod);
        t.kill_reseat();
        let trap = self
            .proxy
            .trap(Moment::After, |call| call.method == "DELETE");
        let kubeconfig =
            t.cluster
                .write_kubeconfig(&self.proxy.url(), t.cluster.admin_token(), &t.namespace);
        let rename = format!(
            "rename pvc/data-{} new --yes --kubeconfig={}",
            self.pod,
            kubeconfig.unwrap().display()
        );
        let command = crate::cli::spawn(t, &rename);
        trap.await_caught();
        command.kill();
    }

    /// The objects, once Kubernetes has changed none of them for two seconds.
    fn settled_objects(&self) -> Vec<Value> {
        let list = || KINDS.map(|kind| self.t.list(kind)).concat();
        eventually("the objects have stopped changing", || {
            let before = list();
            sleep(Duration::from_secs(2));
            (list() == before).then_some(before)
        })
    }

    fn to_yaml(&self) -> String {
        let (t, mut objects) = (&self.t, self.settled_objects());
        objects.extend(t.list(NODE));
        objects.push(t.get(NAMESPACE, &t.namespace));
        let pvs = objects.iter().filter(|object| Kind::of(object) == VOLUME);
        let snapshot = Snapshot {
            captured_at: Timestamp::now(),
            files: (pvs.map(|pv| (pv.name().into(), files_in(&t.storage_of(pv))))).collect(),
            objects: objects.into_iter().map(essentials).collect(),
        };
        let yaml = serde_saphyr::to_string(&snapshot).unwrap();
        let namespace = Regex::new(&format!(r"\b{}\b", t.namespace)).unwrap();
        let pv_name = Regex::new("pvc-([0-9a-f]{8})-[-0-9a-f]{27}").unwrap();
        let yaml = namespace.replace_all(&yaml, "$$NAMESPACE");
        pv_name.replace_all(&yaml, "$$NAMESPACE-pv-$1").into()
    }
}

/// Drops what the API server, the kubelet or the fixture supplies again.
fn essentials(mut object: Value) -> Value {
    let phase = object["status"]["phase"].clone();
    let (spec, status) = match Kind::of(&object) {
        POLICY | OPERATION => (object["spec"].take(), object["status"].take()),
        NODE => (
            json!({"unschedulable": object["spec"]["unschedulable"]}),
            Value::Null,
        ),
        NAMESPACE => (Value::Null, Value::Null),
        STATEFUL_SET => (json!({"replicas": object["spec"]["replicas"]}), Value::Null),
        POD if object.label(MOVER).is_none() => (
            json!({"nodeName": object["spec"]["nodeName"]}),
            json!({"phase": phase}),
        ),
        _ => (object["spec"].take(), json!({"phase": phase})),
    };
    let unwanted = json!({
        "managedFields": null, "resourceVersion": null, "generation": null, "generateName": null,
        "deletionGracePeriodSeconds": null,
    });
    object
        .with(json!({"metadata": unwanted, "spec": null, "status": null}))
        .with(json!({"spec": spec, "status": status}))
}
