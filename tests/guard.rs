//! The guard: a PodDisruptionBudget for a storage driver's controller while its volumes are attached.

use crate::support::*;
use crate::volumes::await_event;

const GUARD_DRIVER: &str = "reseat.dev/guard-driver";
const GUARD: &str = "csi-reseat-guard";

/// The Deployment `csi`, which asks to be guarded for this fixture's driver.
fn controller(t: &Fixture, replicas: usize) -> Value {
    (t.deployment("csi", replicas))
        .with_annotation(CONTROLLER_ID, &t.controller_id)
        .with_annotation(GUARD_DRIVER, &t.scoped("driver"))
}

#[track_caller]
pub fn attach(t: &Fixture, driver: &str, node: &str) -> Value {
    let name = format!("{node}-{driver}");
    t.create(t.object(ATTACHMENT, &name).with_spec(json!({
        "attacher": t.scoped(driver),
        "nodeName": node,
        "source": {"persistentVolumeName": name},
    })))
}

/// Waits until the guard exists and Kubernetes has counted its pods.
#[track_caller]
fn await_guard(t: &Fixture, healthy: usize) -> Value {
    t.until(PDB, GUARD, "is in force", |pdb| {
        pdb["status"]["currentHealthy"] == healthy && pdb["status"]["desiredHealthy"] == 1
    })
}

#[test]
fn the_guard_exists_while_the_driver_has_attachments_and_is_repaired() {
    let t = fixture();
    t.deploy(controller(&t, 2));
    let deployment = t.get(DEPLOYMENT, "csi");
    attach(&t, "other-driver", &t.nodes[0]);
    let attachments = [0, 1].map(|n| attach(&t, "driver", &t.nodes[n]));

    let guard = await_guard(&t, 2);
    assert_eq!(guard["spec"]["selector"], deployment["spec"]["selector"]);
    assert_eq!(guard["spec"]["minAvailable"], 1);
    assert_eq!(
        guard.text("/metadata/ownerReferences/0/uid"),
        deployment.uid()
    );
    await_event(&t, &deployment, "Guarded");

    for edit in [
        json!({"spec": {"minAvailable": null, "maxUnavailable": 5}}),
        json!({"spec": {"selector": {"matchLabels": {"and": "more"}}}}),
        json!({"spec": {"unhealthyPodEvictionPolicy": null}}),
        json!({"metadata": {"ownerReferences": null}}),
        json!({"metadata": {"labels": null}}),
    ] {
        t.patch(PDB, GUARD, edit);
        t.until(PDB, GUARD, "is repaired", |pdb| {
            let parts = ["/spec", "/metadata/ownerReferences", "/metadata/labels"];
            parts.iter().all(|at| pdb.pointer(at) == guard.pointer(at))
        });
    }
    // One attachment is enough to bring it back.
    t.delete(ATTACHMENT, attachments[0].name());
    t.delete(PDB, GUARD);
    let guard = await_guard(&t, 2);

    t.delete(ATTACHMENT, attachments[1].name());
    t.await_gone(&guard);
    await_event(&t, &deployment, "GuardLifted");
}

#[test]
fn the_guard_follows_its_annotation_deployment_and_selector() {
    let t = fixture();
    attach(&t, "driver", &t.nodes[0]);
    t.deploy(controller(&t, 2));
    let guard = await_guard(&t, 2);

    let unannotated = json!({"metadata": {"annotations": {GUARD_DRIVER: null}}});
    t.patch(DEPLOYMENT, "csi", unannotated);
    t.await_gone(&guard);

    // A selector is immutable, so a new one comes with a new Deployment. An orphaned guard is one
    // that Kubernetes would never collect.
    t.annotate(DEPLOYMENT, "csi", GUARD_DRIVER, &t.scoped("driver"));
    await_guard(&t, 2);
    t.kill_reseat();
    t.kubectl("delete deployment csi --cascade=orphan").ok();
    let labels = json!({"app": "csi-next"});
    let next =
        json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
    let next = t.create(controller(&t, 2).with_spec(next));
    t.start_reseat(&[]);
    let guard = t.until(PDB, GUARD, "follows the new Deployment", |pdb| {
        pdb["spec"]["selector"] == next["spec"]["selector"]
            && pdb.text("/metadata/ownerReferences/0/uid") == next.uid()
    });

    t.kubectl("delete deployment csi --cascade=orphan").ok();
    t.await_gone(&guard);
    t.kubectl("delete replicasets --all").ok();
}

#[test]
fn the_guard_never_overlaps_edits_or_deletes_another_pdb() {
    let t = fixture();
    // One that merely has the guard's name, and covers other pods.
    let namesake = t.pdb("web", json!({"maxUnavailable": 1}));
    let namesake = t.create(namesake.with(json!({"metadata": {"name": GUARD}})));
    attach(&t, "driver", &t.nodes[0]);
    t.deploy(controller(&t, 2));
    let is_untouched = |pdb: &Value| {
        let now = t.current(pdb).unwrap();
        now["spec"] == pdb["spec"] && now["metadata"]["labels"].is_null()
    };
    let is_held_back = || {
        let labels = [("reconciler", "guard"), ("reason", "GuardOverlap")];
        t.reseat().metric("reseat_waits", &labels) == 1.0
    };
    await_event(&t, &t.get(DEPLOYMENT, "csi"), "GuardOverlap");
    t.annotate(DEPLOYMENT, "csi", CONTROLLER_ID, "another-instance");
    eventually("reseat has let the Deployment go", || !is_held_back());
    assert!(is_untouched(&namesake));

    t.annotate(DEPLOYMENT, "csi", CONTROLLER_ID, &t.controller_id);
    t.delete(PDB, GUARD);
    let guard = await_guard(&t, 2);

    // The guard is deleted when another PDB is created later.
    let theirs = t.create(t.pdb("csi", json!({"maxUnavailable": 1})));
    t.await_gone(&guard);
    eventually("reseat says why there is no guard", is_held_back);
    assert_eq!(t.list(PDB).len(), 1);
    assert!(is_untouched(&theirs));
}

#[test]
fn a_single_replica_is_guarded_only_for_its_own_node_and_only_while_healthy() {
    let t = fixture();
    let pod = t.deploy(controller(&t, 1)).remove(0);
    let elsewhere = t.nodes.iter().find(|node| *node != pod.node()).unwrap();
    attach(&t, "driver", elsewhere);
    let here = attach(&t, "driver", pod.node());
    let guard = await_guard(&t, 1);

    t.delete(ATTACHMENT, here.name());
    t.await_gone(&guard);

    attach(&t, "driver", pod.node());
    await_guard(&t, 1);
    assert_eq!(t.evict(pod.name()).unwrap_err().code, 429);
    t.set_healthy(&pod, false);
    t.evict(pod.name()).unwrap();
}

#[test]
fn a_single_node_drain_finishes_once_the_volumes_have_detached() {
    let t = setup().nodes(1).start();
    let driver = t.deploy(controller(&t, 1)).remove(0);
    let user = t.deploy(t.stateful_set("db", 1)).remove(0);
    let attachment = attach(&t, "driver", &t.nodes[0]);
    await_guard(&t, 1);

    let drain = t.drain(&t.nodes[0], &[]);
    t.await_gone(&user);
    eventually("the guard holds the drain", || {
        drain.log().contains("disruption budget")
    });
    assert!(t.survives(&driver));

    t.delete(ATTACHMENT, attachment.name());
    assert!(drain.wait().success(), "{}", drain.log());
    assert!(t.current(&driver).is_none());
}
