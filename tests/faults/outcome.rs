//! What a run of a flow must show: the promises of docs/safety.md after every change, exactly the
//! flow's deletions and bindings, and the same final state as a run without faults.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::flows::Flow;
use super::rig::stable_name;
use super::*;
use crate::hand_over::HAND_OVER;

pub const KINDS: [Kind; 6] = [POD, CLAIM, VOLUME, OPERATION, POLICY, PDB];
const RECLAIM_POLICY: &str = "/spec/persistentVolumeReclaimPolicy";

/// A line for each object, without anything that differs between two runs of a flow.
pub fn state(before: &World, now: &World) -> Vec<String> {
    let objects = KINDS.iter().flat_map(|&kind| now.all(kind));
    let mut lines: Vec<_> = objects
        .map(|object| describe(before, now, object))
        .collect();
    lines.sort();
    lines
}

fn describe(before: &World, now: &World, object: &Value) -> String {
    let keys = |field: &str| -> Vec<&String> {
        let map = object["metadata"][field].as_object().into_iter();
        let keys = map.flatten().map(|(key, _)| key);
        // A PVC gets this annotation only if it is slow to bind.
        let is_nudge =
            |key: &str| (Kind::of(object), field, key) == (CLAIM, "annotations", HAND_OVER);
        keys.filter(|key| key.contains("reseat.dev/") && !is_nudge(key))
            .collect()
    };
    let (spec, status) = (&object["spec"], &object["status"]);
    let facts = match Kind::of(object) {
        POD => json!([object.label("app"), object.is_ready()]),
        CLAIM => json!([object.name(), describe_pv(before, object.volume())]),
        VOLUME => json!([
            describe_pv(before, object.name()),
            spec["claimRef"]["name"],
            bound_pvc(now, object).is_some(),
            object.text(RECLAIM_POLICY),
        ]),
        OPERATION => json!([spec["action"], spec["trigger"], object.reason()]),
        POLICY => json!([status["slots"], status["availableReplicas"]]),
        _ => json!(object.name()),
    };
    format!(
        "{} {} {} {facts} {:?} {:?} {}",
        if find(before, object).is_some() {
            "old"
        } else {
            "new"
        },
        object.text("/kind"),
        object.phase(),
        keys("labels"),
        keys("annotations"),
        object["metadata"]["finalizers"],
    )
}

/// Names a PV by what it was when the run began.
fn describe_pv(before: &World, name: &str) -> String {
    let Some(pv) = before.named(VOLUME, name) else {
        return "a new PV".into();
    };
    match (pv.text("/spec/claimRef/name"), bound_pvc(before, pv)) {
        ("", _) => "a free PV".into(),
        (pvc, Some(_)) => format!("the PV of {pvc}"),
        (pvc, None) => format!("the PV kept for {pvc}"),
    }
}

fn find<'a>(world: &'a World, object: &Value) -> Option<&'a Value> {
    world
        .at(&object.path())
        .filter(|found| found.uid() == object.uid())
}

fn bound_pvc<'a>(world: &'a World, pv: &Value) -> Option<&'a Value> {
    (world.all(CLAIM)).find(|pvc| pvc.uid() == pv.text("/spec/claimRef/uid"))
}

/// Replays a run's changes, and fails at the first that breaks a promise.
pub fn check_changes(flow: &Flow, before: &World, changes: &[Change]) -> Result<()> {
    let mut world = before.clone();
    let (mut deleted, mut bindings) = (Vec::new(), BTreeMap::new());
    for change in changes {
        let (object, kind) = (&*change.object, Kind::of(&change.object));
        let context = || format!("at revision {} of {}", object.revision(), object.path());
        if kind == OPERATION {
            check_progress(find(&world, object), object).with_context(context)?;
        }
        world.apply(change);
        check_data_is_kept(before, &world).with_context(context)?;
        check_budget(before, &world).with_context(context)?;
        if matches!(kind, POD | CLAIM)
            && object.label("app") == Some("db")
            && object.label(MOVER).is_none()
            && (change.deleted || object.is_terminating())
        {
            check_deletion(&world, object).with_context(context)?;
        }
        if change.deleted {
            deleted.push(format!("{} {}", kind.name, stable_name(object.name())));
        }
        if let Some([uid, pvc, pv]) = binding(object)
            && find(before, object).and_then(binding) != Some([uid, pvc, pv])
        {
            let text = format!("{} to {}", stable_name(pvc), describe_pv(before, pv));
            bindings.insert((uid, pv), text);
        }
    }
    let mut bound: Vec<_> = bindings.into_values().collect();
    bound.sort();
    ensure!(
        bound == flow.binds,
        "it bound {bound:?}, not {:?}",
        flow.binds
    );
    deleted.sort();
    ensure!(
        deleted == flow.deletes,
        "it deleted {deleted:?}, not {:?}",
        flow.deletes
    );
    Ok(())
}

/// The PVC's UID and name and the PV's name. Half a binding, on either object, counts.
fn binding(object: &Value) -> Option<[&str; 3]> {
    let claim_ref = &object["spec"]["claimRef"];
    let binding = match Kind::of(object) {
        CLAIM => [object.uid(), object.name(), object.volume()],
        VOLUME => [
            claim_ref.text("/uid"),
            claim_ref.text("/name"),
            object.name(),
        ],
        _ => return None,
    };
    (!binding.contains(&"")).then_some(binding)
}

/// Promise 3: an operation commits once, and ends once.
fn check_progress(old: Option<&Value>, new: &Value) -> Result<()> {
    let Some(old) = old else { return Ok(()) };
    let [was, is] = [old, new].map(|op| op.text("/status/committedAt"));
    ensure!(was.is_empty() || was == is, "the commit was changed");
    ensure!(
        !has_ended(old) || old.phase() == new.phase(),
        "it left {}",
        old.phase()
    );
    Ok(())
}

fn has_ended(operation: &Value) -> bool {
    matches!(operation.phase(), "Succeeded" | "Cancelled" | "Refused")
}

/// Promise 5: a PV with a replica's data is never deleted or freed, and has Retain unless a
/// replica's PVC uses it.
fn check_data_is_kept(before: &World, world: &World) -> Result<()> {
    let has_data = |pv: &&Value| pv.text("/spec/claimRef/name").contains("-db-");
    for old in before.all(VOLUME).filter(has_data) {
        let pv = find(world, old).filter(|pv| !pv.is_terminating());
        let pv = pv.with_context(|| format!("PV {} was deleted", old.name()))?;
        ensure!(
            pv["spec"]["claimRef"].is_object(),
            "PV {} was freed",
            pv.name()
        );
        let is_in_use = bound_pvc(world, pv)
            .is_some_and(|pvc| !pvc.is_terminating() && pvc.label(MOVER).is_none());
        let is_retained = pv.text(RECLAIM_POLICY) == "Retain";
        ensure!(is_in_use || is_retained, "PV {} lacks Retain", pv.name());
    }
    Ok(())
}

/// Promise 4: no flow takes two replicas down at once.
fn check_budget(before: &World, world: &World) -> Result<()> {
    let serving = |world| 2 - replicas_down(world, "db", 2);
    ensure!(
        serving(world) + 1 >= serving(before),
        "two replicas are down"
    );
    Ok(())
}

/// Promises 1, 2 and 4: a replica's pod or PVC is deleted only by the one committed operation, which
/// has pinned it and holds a slot. The PVCs are deleted first.
fn check_deletion(world: &World, object: &Value) -> Result<()> {
    let is_committed = |op: &&Value| !op.text("/status/committedAt").is_empty() && !has_ended(op);
    let committed: Vec<_> = world.all(OPERATION).filter(is_committed).collect();
    let [operation] = committed[..] else {
        anyhow::bail!("{} operations are past their commit", committed.len());
    };
    let (phase, pod_uid) = (operation.phase(), operation.text("/spec/podUID"));
    ensure!(
        matches!(phase, "Removing" | "RollingBack"),
        "the operation is {phase}"
    );
    let mut slots = world
        .all(POLICY)
        .flat_map(|policy| policy.items("/status/slots"));
    let has_slot = slots.any(|slot| slot["uid"] == operation.uid());
    ensure!(has_slot || pod_uid.is_empty(), "the operation has no slot");
    let pins = operation.items("/status/claims");
    let is_pinned = |pvc: &Value| pins.iter().any(|pin| pin["uid"] == pvc.uid());
    if Kind::of(object) == CLAIM {
        ensure!(is_pinned(object), "the PVC is not pinned");
        return Ok(());
    }
    ensure!(object.uid() == pod_uid, "the pod is not pinned: {object}");
    let remains = |pvc: &Value| is_pinned(pvc) && !pvc.is_terminating();
    ensure!(
        !world.all(CLAIM).any(remains),
        "the pod was deleted before its PVCs"
    );
    Ok(())
}

/// Kubernetes' pod garbage collector deletes a Terminating pod without a node by its name alone, and so
/// may hit the successor. This leaves out such pods: reseat never named them, and no node ever had them.
pub fn without_collected_pods(mut changes: Vec<Change>, proxy: &Proxy) -> Vec<Change> {
    let writes = proxy.writes();
    let is_named = |uid: &str| {
        (writes.iter()).any(|call| {
            let options = call.body.get("deleteOptions").unwrap_or(&call.body);
            options.text("/preconditions/uid") == uid
        })
    };
    let collected: Vec<String> = (changes.iter())
        .filter(|change| change.deleted && Kind::of(&change.object) == POD)
        .filter(|change| change.object.node().is_empty() && !is_named(change.object.uid()))
        .map(|change| change.object.uid().into())
        .collect();
    changes.retain(|change| !collected.iter().any(|uid| uid == change.object.uid()));
    changes
}

/// Promise 2: fails if reseat deleted, evicted or took a finalizer off anything by its name alone.
pub fn assert_pinned(proxy: &Proxy) {
    for call in proxy.writes() {
        let uid = match (&*call.method, &*call.resource) {
            ("DELETE", _) => "/preconditions/uid",
            (_, "pods/eviction") => "/deleteOptions/preconditions/uid",
            ("PATCH", _) if call.sets("/metadata/finalizers").is_some() => "/metadata/uid",
            _ => continue,
        };
        assert!(!call.body.text(uid).is_empty(), "no UID in {call:?}");
    }
}
