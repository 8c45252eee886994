//! The flows that are put through faults, each as small as it can be.

use super::*;
use crate::guard::attach;
use crate::moves::holders;
use crate::volumes::agent::{await_disk_on_record, folder_of, is_empty};

pub struct Flow {
    pub name: &'static str,
    /// Runs once for a fixture.
    pub build: fn(&Rig),
    /// Runs before each run of the flow on that fixture.
    pub prepare: fn(&Rig),
    pub steps: &'static [Step],
    /// Everything that is deleted on the way, by anyone.
    pub deletes: &'static [&'static str],
    /// Every binding of a PVC to a PV that is made on the way, by anyone.
    pub binds: &'static [&'static str],
}

impl Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// What a user does, and how to tell that reseat has reacted. The check is polled, so it looks at the
/// watched objects first and asks the API server only when those say yes.
pub struct Step(pub fn(&Rig), pub fn(&Rig, &World) -> bool);

pub static FLOWS: [Flow; 19] = [
    Flow {
        name: "delete",
        build: |t| drop(t.pair(&["data"], json!({"trafficGate": true}))),
        prepare: remove_leftovers,
        steps: &[Step(|t| request(t, TO_DELETE), has_succeeded)],
        deletes: &["Pod db-1"],
        binds: &[],
    },
    Flow {
        name: "replace",
        build: |t| drop(t.pair(&["data", "log"], json!({}))),
        prepare: remove_leftovers,
        steps: &[Step(|t| request(t, TO_REPLACE), has_succeeded)],
        deletes: &[
            "PersistentVolumeClaim data-db-1",
            "PersistentVolumeClaim log-db-1",
            "Pod db-1",
        ],
        binds: &["data-db-1 to a new PV", "log-db-1 to a new PV"],
    },
    Flow {
        name: "restore",
        build: |t| {
            let pods = t.pair(&["data"], json!({}));
            t.await_phase(&t.create(t.operation("Replace", &pods[1])), "Succeeded");
        },
        // Each undo keeps the volume that the next one puts back.
        prepare: |t| remove(t, t.list(OPERATION)),
        steps: &[Step(
            |t| drop(t.create(t.operation("Restore", &t.get(POD, "db-1")))),
            has_succeeded,
        )],
        deletes: &["PersistentVolumeClaim data-db-1", "Pod db-1"],
        binds: &["data-db-1 to the PV kept for data-db-1"],
    },
    Flow {
        name: "restore without a pod",
        build: |t| {
            let pods = t.pair(&["data"], json!({}));
            t.await_phase(&t.create(t.operation("Replace", &pods[1])), "Succeeded");
            t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 1}}));
            eventually("db-1 is gone", || t.find(POD, "db-1").is_none());
        },
        prepare: |t| {
            remove(t, t.list(OPERATION));
            // Deleting the operation makes reseat annotate the PV. That write is not the flow's.
            let is_marked = |pv: &Value| pv.annotation("reseat.dev/no-successor-since").is_some();
            eventually("the kept PV has no successor on record", || {
                t.list(VOLUME).iter().any(is_marked)
            });
        },
        steps: &[Step(|t| drop(t.cli("undo db-1 --yes").ok()), has_succeeded)],
        deletes: &["PersistentVolumeClaim data-db-1"],
        binds: &["data-db-1 to the PV kept for data-db-1"],
    },
    Flow {
        name: "chosen size",
        build: |t| drop(t.pair(&["data", "log"], json!({}))),
        prepare: remove_leftovers,
        steps: &[Step(
            |t| drop(t.cli("replace db-1 --size 2Gi --yes").ok()),
            |t, seen| has_succeeded(t, seen) && all_pvcs_have_size(t, "db-1", "2Gi"),
        )],
        deletes: &[
            "PersistentVolumeClaim data-db-1",
            "PersistentVolumeClaim log-db-1",
            "Pod db-1",
        ],
        binds: &["data-db-1 to a new PV", "log-db-1 to a new PV"],
    },
    Flow {
        name: "node loss",
        build: |t| {
            let spec = json!({"replace": "on-node-loss", "nodeLossAfter": "0s"});
            t.pair(&["data"], spec);
        },
        prepare: leave_a_pod_pending,
        steps: &[Step(|t| t.delete(NODE, &home(t)), has_succeeded)],
        deletes: &["PersistentVolumeClaim data-db-1", "Pod db-1"],
        binds: &["data-db-1 to a new PV"],
    },
    Flow {
        name: "drain",
        build: |t| drop(t.pair(&["data"], json!({"replace": "on-node-retire"}))),
        prepare: untaint_nodes,
        steps: &[
            Step(retire_a_node, |t, _| !holders(t).is_empty()),
            Step(|_| {}, is_drained),
        ],
        deletes: &["PersistentVolumeClaim data-db-1", "Pod db-1"],
        binds: &["data-db-1 to a new PV"],
    },
    Flow {
        name: "release",
        build: |t| drop(t.create(volume(t, "disk", &class(t, "reuse")))),
        prepare: bind_tenant,
        steps: &[Step(|t| t.delete(CLAIM, "tenant"), is_offered)],
        deletes: &["PersistentVolumeClaim tenant"],
        binds: &[],
    },
    Flow {
        name: "wipe",
        build: |t| drop(t.create(t.host().volume("disk", &class(t, "wipe")))),
        prepare: |t| {
            bind_tenant(t);
            await_disk_on_record(t, &disk(t));
            t.host().write("disks/disk/logs/today", "secret");
        },
        steps: &[Step(|t| t.delete(CLAIM, "tenant"), is_offered_clean)],
        deletes: &["PersistentVolumeClaim tenant"],
        binds: &[],
    },
    Flow {
        name: "guard",
        build: |t| {
            let deployment = (t.deployment("csi", 2))
                .with_annotation(CONTROLLER_ID, &t.controller_id)
                .with_annotation("reseat.dev/guard-driver", &t.scoped("driver"));
            t.deploy(deployment);
        },
        prepare: |_| {},
        steps: &[
            Step(
                |t| drop(attach(t, "driver", &t.nodes[0])),
                |_, seen| seen.all(PDB).count() == 1,
            ),
            Step(
                |t| t.delete(ATTACHMENT, &format!("{}-driver", t.nodes[0])),
                |_, seen| seen.all(PDB).count() == 0,
            ),
        ],
        deletes: &["PodDisruptionBudget csi-reseat-guard"],
        binds: &[],
    },
    moves::LIVE,
    moves::COLD,
    moves::CANCELLED,
    moves::WITHOUT_A_POD,
    rolls::ROLL,
    moves::MIGRATION,
    rolls::EXPANSION,
    rolls::IN_PLACE,
    rolls::ACTIONS,
];

fn remove(t: &Rig, objects: Vec<Value>) {
    for object in objects {
        t.cluster.api.delete(&object.path()).unwrap();
        t.await_gone(&object);
    }
}

/// Removes what the run before left: its operation, the volumes it kept and its ledger.
pub fn remove_leftovers(t: &Rig) {
    let mut leftovers = t.list(VOLUME);
    leftovers.retain(|pv| pv.phase() == "Released");
    leftovers.extend(t.list(OPERATION));
    let ledger = CONFIG_MAP.path(&t.reseat_namespace, &format!("reseat-{}", t.controller_id));
    leftovers.extend(t.cluster.api.find(&ledger).unwrap());
    remove(t, leftovers);
}

fn request(t: &Rig, label: &str) {
    t.label(POD, "db-1", label, "true");
}

pub fn has_succeeded(_: &Rig, seen: &World) -> bool {
    seen.all(OPERATION).count() > 0 && seen.all(OPERATION).all(|op| op.phase() == "Succeeded")
}

/// Fails unless the PVCs whose names end in `suffix`, and their PVs, have this size.
pub fn all_pvcs_have_size(t: &Rig, suffix: &str, size: &str) -> bool {
    for pvc in t
        .list(CLAIM)
        .iter()
        .filter(|pvc| pvc.name().ends_with(suffix))
    {
        assert_eq!(pvc.text("/spec/resources/requests/storage"), size);
        assert_eq!(
            t.get(VOLUME, pvc.volume()).text("/spec/capacity/storage"),
            size
        );
    }
    true
}

/// The node that holds the volume of db-1.
fn home(t: &Rig) -> String {
    let claim = t.get(CLAIM, "data-db-1");
    let node = claim.annotation("volume.kubernetes.io/selected-node");
    node.unwrap().into()
}

/// Leaves db-1 as a dead node does once its pods are collected: Pending, and tied to that node.
fn leave_a_pod_pending(t: &Rig) {
    remove_leftovers(t);
    for lost in t.nodes.iter().filter(|node| t.find(NODE, node).is_none()) {
        t.create(t.node(lost));
    }
    let pod = t.get(POD, "db-1");
    t.cordon(&home(t));
    t.delete(POD, "db-1");
    t.until(POD, "db-1", "is back", |current| current.uid() != pod.uid());
}

fn untaint_nodes(t: &Rig) {
    remove_leftovers(t);
    for node in &t.nodes {
        t.patch(NODE, node, json!({"spec": {"taints": null}}));
    }
}

fn retire_a_node(t: &Rig) {
    let taint = json!({"key": "karpenter.sh/disrupted", "effect": "NoSchedule"});
    t.patch(NODE, &home(t), json!({"spec": {"taints": [taint]}}));
}

/// Asks for the eviction, as a drainer does, until reseat has taken it over.
fn is_drained(t: &Rig, seen: &World) -> bool {
    if seen.all(OPERATION).count() == 0 && t.list(OPERATION).is_empty() {
        assert_eq!(t.evict("db-1").unwrap_err().code, 429);
    }
    has_succeeded(t, seen) && holders(t).is_empty()
}

fn disk(t: &Rig) -> Value {
    t.get(VOLUME, &t.scoped("disk"))
}

fn bind_tenant(t: &Rig) {
    let pvc = bind(t, "tenant", &disk(t));
    t.until(VOLUME, pvc.volume(), "has its machine on record", |pv| {
        pv.annotation("reseat.dev/machine").is_some()
    });
}

fn is_offered(_: &Rig, seen: &World) -> bool {
    seen.all(VOLUME).any(|pv| pv.phase() == "Available")
}

fn is_offered_clean(t: &Rig, seen: &World) -> bool {
    let is_offered = is_offered(t, seen);
    assert!(
        !is_offered || is_empty(folder_of(&disk(t))),
        "the PV was offered with its data"
    );
    is_offered
}
