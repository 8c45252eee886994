//! The next write of a hand-over, from each state that it can find.

use super::*;
use crate::reconciler::Reconciler;
use crate::testing::builder::NOW;
use crate::world::{Inputs, Read, Reply, Settings, VolumeEdit, World};

const OLD: &str = "data-db-1";

fn pinned(name: &str) -> Value {
    json!({"name": name, "uid": format!("uid-{name}")})
}

fn marks(by: &str, claim_uid: &str) -> Value {
    json!({
        "metadata": {"annotations": {
            keys::CONTROLLER_ID: "default", keys::REPLACED_AT: ago(60), keys::REPLACED_BY: by,
            keys::REPLACED_CLAIM: claim_uid, keys::KEEP_UNTIL: ago(-3600), keys::ORIGINAL_POLICY: "Delete",
        }},
        "spec": {"persistentVolumeReclaimPolicy": "Retain", "claimRef": {"namespace": NAMESPACE, "name": OLD, "uid": claim_uid}},
    })
}

fn request(volume: Option<&str>) -> Value {
    json!({"storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "volumeName": volume})
}

/// An undo of db-1 that has just committed, and is to put the PV `kept` back.
fn committed() -> Builder {
    let replacement =
        json!({"metadata": {"namespace": NAMESPACE, "name": OLD}, "spec": request(Some("kept"))});
    let pin = json!({"name": OLD, "uid": "uid-data-db-1", "volume": pinned("pv-1"), "restore": pinned("kept"), "replacement": replacement});
    let status = json!({"phase": "Removing", "controllerId": "default", "policy": "db", "committedAt": ago(1), "keepUntil": ago(-3600), "claims": [pin], "fence": [{"claim": OLD, "volume": "kept"}]});
    (database(json!({}))
        .asked_to("Restore")
        .with_operation(json!({"status": status})))
    .volume("kept", "node-1")
    .patch(Kind::Volume, "kept", marks("uid-earlier", "uid-gone"))
}

fn prepared() -> Builder {
    let reserved = json!({"metadata": {"annotations": {keys::RESERVED_BY: "uid-ask"}}, "spec": {"claimRef": {"uid": null}}});
    (committed().patch(Kind::Volume, "kept", reserved)).patch(
        Kind::Volume,
        "pv-1",
        marks("uid-ask", "uid-data-db-1"),
    )
}

fn deleted(finalizers: &[&str]) -> Builder {
    prepared()
        .with_claim(json!({"metadata": {"deletionTimestamp": ago(1), "finalizers": finalizers}}))
}

fn freed() -> Builder {
    prepared()
        .without(Kind::Pod, "db-1")
        .without(Kind::Claim, OLD)
}

fn new_claim(change: Value) -> Builder {
    freed()
        .with_claim(json!({"metadata": {"uid": "uid-new"}, "spec": request(None)}))
        .with_claim(json!({"spec": change}))
}

fn next_step(cluster: &Builder) -> String {
    match cluster
        .decide(|inputs| decide_operation(inputs, NAMESPACE, "ask"))
        .step
    {
        Step::Act(Effect::SetOperationStatus(_, status), _) => {
            format!("{:?} {}", status.phase, status.reason)
        }
        Step::Act(effect, _) => format!("{} {}", effect.name(), effect.target().2),
        other => format!("{other:?}"),
    }
}

#[test]
#[rustfmt::skip]
fn the_name_is_held_until_the_pod_is_gone_and_then_goes_to_the_chosen_volume() {
    let held = json!({"metadata": {"finalizers": [keys::HAND_OVER]}});
    let bound = json!({"spec": {"claimRef": {"uid": "uid-new"}}});
    let failed = "Cancelled CannotHandOver";
    assert_table(next_step, [
        ("committed", committed(), "edit-volume kept"),
        ("volumes are ready", prepared(), "set-finalizers data-db-1"),
        ("held", prepared().with_claim(held), "delete-claim data-db-1"),
        ("deleted", deleted(&[keys::HAND_OVER, keys::CLAIM_PROTECTION]), "evict-pod db-1"),
        ("another finalizer", deleted(&[keys::HAND_OVER, "example.com/backup"]).without(Kind::Pod, "db-1"), "set-finalizers data-db-1"),
        ("that is the last", deleted(&["example.com/backup"]).without(Kind::Pod, "db-1"), "Removing ClaimHeld"),
        ("still protected", deleted(&[keys::HAND_OVER, keys::CLAIM_PROTECTION]).without(Kind::Pod, "db-1"), "Removing ClaimTerminating"),
        ("only held", deleted(&[keys::HAND_OVER]).without(Kind::Pod, "db-1"), "set-finalizers data-db-1"),
        ("the name is free", freed(), "create-claim data-db-1"),
        ("the owner's claim will bind", new_claim(json!({})).with_claim(json!({"metadata": {"creationTimestamp": ago(0)}})), "Removing ClaimBinding"),
        ("the binder has overlooked it", new_claim(json!({})), "nudge-binder data-db-1"),
        ("it has", new_claim(json!({})).patch(Kind::Volume, "kept", bound), "Recovering Removed"),
        ("it names another volume", new_claim(json!({"volumeName": "other"})), failed),
        ("it asks for more", new_claim(json!({"resources": {"requests": {"storage": "2Gi"}}})), failed),
        ("it has another class", new_claim(json!({"storageClassName": "gold"})), failed),
    ]);
}

#[test]
#[rustfmt::skip]
fn it_turns_back_only_if_it_is_denied_and_cancelled_or_has_lost_its_volume() {
    let denied = |cluster: Builder| cluster.with_operation(json!({"status": {"denied": true}}));
    let cancelled = |cluster: Builder| cluster.with_operation(json!({"spec": {"cancel": true}}));
    let turned = |cluster: Builder| cluster.with_operation(json!({"status": {"rolledBack": true}}));
    let spared = json!({"metadata": {"labels": {keys::SPARED_BY: "uid-ask"}}});
    let going = json!({"metadata": {"deletionTimestamp": ago(1)}});
    assert_table(next_step, [
        ("cancelled too late", cancelled(freed()), "create-claim data-db-1"),
        ("denied", denied(freed()), "create-claim data-db-1"),
        ("both, with the claim in place", denied(cancelled(prepared())), "set-labels data-db-1"),
        ("spared", prepared().with_claim(spared.clone()), "Cancelled RolledBack"),
        ("both, with the claim gone", denied(cancelled(freed())), "Removing RolledBack"),
        ("denied on the way back", turned(denied(cancelled(freed()))), "create-claim data-db-1"),
        ("and deleted", turned(denied(freed())).with_operation(going), "create-claim data-db-1"),
        ("lost in time", committed().without(Kind::Volume, "kept"), "set-labels data-db-1"),
        ("and spared", committed().without(Kind::Volume, "kept").with_claim(spared), "Refused NothingToRestore"),
        ("lost too late", freed().without(Kind::Volume, "kept"), "Removing RolledBack"),
        ("lost on the way back", turned(freed()).without(Kind::Volume, "kept"), "Cancelled CannotHandOver"),
    ]);
}

#[test]
fn a_chosen_volume_that_bound_to_the_old_claim_as_that_went_is_reserved_again() {
    let replacement =
        json!({"metadata": {"namespace": NAMESPACE, "name": OLD}, "spec": request(Some("kept"))});
    let unbound = json!({"name": OLD, "uid": "uid-old", "restore": pinned("kept"), "replacement": replacement});
    let bound = json!({"spec": {"claimRef": {"uid": "uid-old"}}});
    let cluster = (freed().with_operation(json!({"status": {"claims": [unbound]}}))).patch(
        Kind::Volume,
        "kept",
        bound,
    );
    assert_eq!(next_step(&cluster), "edit-volume kept");
}

/// What is read before the decision is carried out.
fn reads_of(inputs: Inputs) -> Vec<Read> {
    let key = Reconciler::Operation.named(&NAMESPACE.into(), &"ask".into());
    key.decide_and_record(inputs).1
}

#[test]
fn a_pv_is_taken_from_an_unseen_pvc_only_after_the_pvc_has_been_read() {
    for uid in ["uid-new", "uid-gone"] {
        let bound = json!({"spec": {"claimRef": {"uid": uid}}});
        let cluster = freed().patch(Kind::Volume, "kept", bound);

        assert_eq!(next_step(&cluster), "edit-volume kept");
        assert!(
            cluster
                .decide(reads_of)
                .contains(&Read::one(Kind::Claim, NAMESPACE, OLD)),
            "{uid}"
        );
    }
}

#[test]
fn a_chosen_pv_that_seems_taken_is_given_up_only_after_the_pvc_has_been_read() {
    for role in ["spare", "copy"] {
        let replacement = json!({"metadata": {"name": OLD}, "spec": request(Some("new"))});
        let pin = json!({"name": OLD, "uid": "uid-data-db-1", "volume": pinned("pv-1"), role: pinned("new"), "replacement": replacement});
        // The cache has the PV's side of the binding, but not the PVC yet.
        let holder = json!({"namespace": NAMESPACE, "name": OLD, "uid": "uid-unseen"});
        let cluster = (freed().with_operation(
            json!({"status": {"claims": [pin], "fence": [{"claim": OLD, "volume": "new"}]}}),
        ))
        .volume("new", "node-1")
        .patch(Kind::Volume, "new", json!({"spec": {"claimRef": holder}}));

        assert_eq!(next_step(&cluster), "Removing RolledBack");
        assert!(
            cluster
                .decide(reads_of)
                .contains(&Read::one(Kind::Claim, NAMESPACE, OLD)),
            "{role}"
        );
    }
}

#[test]
fn an_undo_of_release_0_1_0_is_rewritten_as_a_hand_over() {
    let pin = json!({"name": OLD, "uid": "uid-data-db-1", "volume": pinned("pv-1"), "restore": pinned("kept")});
    let cluster = committed().with_operation(json!({"status": {"claims": [pin], "fence": null}}));

    let decision = cluster.decide(|inputs| decide_operation(inputs, NAMESPACE, "ask"));

    let Some(Effect::SetOperationStatus(_, status)) = decision.effect() else {
        panic!("{decision:?}");
    };
    assert_eq!(
        status.claims[0].replacement.as_ref().unwrap()["spec"]["volumeName"],
        "kept"
    );
    assert_eq!(
        json!(status.fence),
        json!([{"claim": OLD, "volume": "kept"}])
    );
}

#[test]
fn a_wipe_in_place_can_be_cancelled_until_it_begins_whatever_the_reason_says() {
    for (wiping, can_be_cancelled) in [(None, true), (Some("uid-data-db-1"), false)] {
        let replacement = json!({"metadata": {"name": OLD}, "spec": request(Some("pv-1"))});
        let pin = json!({"name": OLD, "uid": "uid-data-db-1", "volume": pinned("pv-1"), "spare": pinned("pv-1"), "replacement": replacement});
        let in_place =
            json!({"spec": {"action": "Replace", "inPlace": true}, "status": {"claims": [pin]}});
        let wipe = json!({"metadata": {"annotations": {keys::WIPING: wiping}}});
        let cluster = committed()
            .with_operation(in_place)
            .patch(Kind::Volume, "pv-1", wipe);

        let report = cluster.decide(|inputs| {
            crate::operation::report_failure(inputs, NAMESPACE, "ask", "timed out", false)
        });
        let mut world = cluster.world();
        apply(&mut world, report.effect().unwrap(), 2);

        let operation: &Operation = world.get(NAMESPACE, "ask").unwrap();
        assert_eq!(operation.status.reason, "WriteFailed");
        assert_eq!(operation.can_be_cancelled(), can_be_cancelled);
    }
}

#[test]
fn a_spare_that_is_replaced_in_its_turn_is_no_spare_any_more() {
    let spare = json!({"metadata": {"annotations": {keys::SPARE_FOR: "uid-earlier"}}});
    let world = committed().patch(Kind::Volume, "pv-1", spare).world();
    let (volume, operation) = (world.get("", "pv-1"), world.get(NAMESPACE, "ask"));

    let mark =
        crate::volume::mark_replaced(&world, volume.unwrap(), operation.unwrap(), "uid-data-db-1");

    let is_removed = |edit: &VolumeEdit| edit.annotations.contains(&(keys::SPARE_FOR, None));
    assert!(matches!(&mark, Effect::EditVolume(_, edit) if is_removed(edit)));
}

/// The undo `ask`, after the hand-over of an earlier operation has failed with its fence on `lost`.
#[test]
#[rustfmt::skip]
fn the_fence_of_a_failed_hand_over_follows_an_undo_and_is_lifted_only_by_its_success() {
    let fence_after = |undo: &Value| {
        let status = json!({"phase": "Cancelled", "controllerId": "default", "policy": "db", "committedAt": ago(60), "fence": [{"claim": OLD, "volume": "lost"}]});
        let cluster = (freed().with_operation(json!({"status": undo})).operation("failed", "Move", "db-1"))
            .patch(Kind::Operation, "failed", json!({"metadata": {"finalizers": null}, "status": status}));
        match cluster.decide(|inputs| decide_operation(inputs, NAMESPACE, "failed")).step {
            Step::Act(Effect::SetOperationStatus(_, status), _) => status.fence.first().map_or("lifted".into(), |entry| entry.volume.clone()),
            _ => "lost".to_owned(),
        }
    };
    for (undo, fence) in [
        (json!({"phase": "Draining", "committedAt": null}), "lost"),
        (json!({}), "kept"),
        (json!({"phase": "Recovering", "fence": null}), "lifted"),
        (json!({"phase": "Recovering", "fence": null, "rolledBack": true}), "lost"),
        (json!({"phase": "Refused", "fence": null}), "lost"),
    ] {
        assert_eq!(fence_after(&undo), fence, "{undo}");
    }
}

#[test]
fn a_name_is_freed_only_if_the_api_server_would_refuse_the_owners_claim() {
    for (reply, outcome) in [
        (Reply::Fenced, "set-finalizers"),
        (
            Reply::Denied("the namespace is being terminated".into()),
            "set-finalizers",
        ),
        (Reply::Passed, "Removing FenceMissing"),
        (
            Reply::Denied("exceeded quota: storage".into()),
            "Removing FenceMissing",
        ),
    ] {
        let mut world = deleted(&[keys::HAND_OVER])
            .without(Kind::Pod, "db-1")
            .world();
        let settings = Settings::default();
        fn inputs<'a>(world: &'a World, settings: &'a Settings) -> Inputs<'a> {
            Inputs {
                world,
                settings,
                now: NOW,
            }
        }
        for read in reads_of(inputs(&world, &settings)) {
            if let Read::Probe(probe) = read {
                world.record(&probe, reply.clone(), NOW);
            }
        }
        let decision = decide_operation(inputs(&world, &settings), NAMESPACE, "ask");
        assert_eq!(decision.outcome(), outcome, "{reply:?}");
    }
}
