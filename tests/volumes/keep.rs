//! A replaced volume is kept for a while, then gets its own reclaim policy back.

use super::*;

#[test]
fn a_replaced_volume_is_kept_locked_whatever_its_reclaim_policy() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({"keepVolumesFor": "2h"}));
    let old = disk(&t);
    assert_eq!(reclaim_policy(&old), "Delete");
    let history = t.record();
    let operation = complete(&t, "Replace");

    let kept = await_volume(&t, old.name(), "Released");
    assert_eq!(reclaim_policy(&kept), "Retain");
    assert_eq!(claim_uid(&kept), claim_uid(&old));
    assert_eq!(kept.annotation(ORIGINAL_POLICY), Some("Delete"));
    assert_eq!(
        kept.annotation("reseat.dev/replaced-by"),
        Some(operation.uid())
    );
    let kept_for = time(&kept, KEEP_UNTIL).duration_since(time(&kept, REPLACED_AT));
    assert_eq!(
        (kept_for.as_secs() + 300) / 600,
        12,
        "kept for {kept_for:#}"
    );
    history.assert_never("the claim went before its volume was kept", |world| {
        let stands = |pvc: &Value| pvc.uid() == claim_uid(&old) && !pvc.is_terminating();
        !world.all(CLAIM).any(stands)
            && world.named(VOLUME, old.name()).map(reclaim_policy) != Some("Retain")
    });
    await_event(&t, &kept, "VolumeKept");
    await_metric(&t, "reseat_volumes", ("state", "kept"), 1.0);
    await_metric(&t, "reseat_volume_bytes", ("state", "kept"), GIB);

    expire(&t, &kept);
    t.await_gone(&kept);
    await_metric(&t, "reseat_volumes", ("state", "kept"), 0.0);
}

#[test]
fn max_keep_caps_what_a_policy_asks_for() {
    let t = setup().flags(&["--max-keep=3s"]).start();
    single_replica(&t, &t.namespace, json!({"keepVolumesFor": "100h"}));
    let (old, history) = (disk(&t), t.record());
    complete(&t, "Replace");
    t.await_gone(&old);
    let versions = history.versions(&old);
    assert!(
        versions
            .iter()
            .any(|change| reclaim_policy(&change.object) == "Retain")
    );
}

#[test]
fn with_no_keep_time_a_volume_is_only_marked() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({"keepVolumesFor": "0s"}));
    let (old, history) = (disk(&t), t.record());
    complete(&t, "Replace");
    t.await_gone(&old);
    let versions = history.versions(&old);
    assert!(
        versions
            .iter()
            .all(|change| reclaim_policy(&change.object) == "Delete")
    );
    assert!(
        versions
            .iter()
            .any(|change| change.object.annotation(REPLACED_AT).is_some())
    );
    t.await_reason(&begin(&t, "Restore"), "NothingToRestore");
}

#[test]
fn a_volume_outlives_its_time_until_the_successor_is_healthy() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({"keepVolumesFor": "1s"}));
    let old = disk(&t);
    t.spoil_successors(&t.get(POD, "db-0"));
    t.await_reason(&begin(&t, "Replace"), "SuccessorNotReady");
    await_event(&t, &old, "KeptForSuccessor");
    assert_eq!(reclaim_policy(&t.get(VOLUME, old.name())), "Retain");

    t.set_fault(Fault::Unready, "db-0", false);
    t.await_gone(&old);
}

#[test]
fn a_successor_that_turns_unready_later_keeps_the_pv_too() {
    let (t, old) = replaced_replica();
    let successor = t.get(POD, "db-0");
    t.set_healthy(&successor, false);
    expire(&t, &old);
    await_event(&t, &old, "KeptForSuccessor");

    t.set_healthy(&successor, true);
    t.await_gone(&old);
}

#[test]
fn time_alone_ends_the_keep_once_no_successor_is_due() {
    let (t, old) = replaced_replica();
    let successor = t.get(POD, "db-0");
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 0}}));
    t.await_gone(&successor);
    expire(&t, &old);
    t.await_gone(&old);
}

#[test]
fn deleting_the_operation_neither_drops_nor_leaks_the_volume() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({}));
    let old = disk(&t);
    t.spoil_successors(&t.get(POD, "db-0"));
    let operation = t.await_reason(&begin(&t, "Replace"), "SuccessorNotReady");
    t.delete(OPERATION, operation.name());
    t.await_gone(&operation);
    catch_up(&t);
    assert_eq!(reclaim_policy(&t.get(VOLUME, old.name())), "Retain");

    expire(&t, &old);
    await_event(&t, &old, "KeptForSuccessor");
    t.set_fault(Fault::Unready, "db-0", false);
    t.await_gone(&old);
}

#[test]
fn deleting_the_namespace_neither_drops_nor_leaks_the_volume() {
    let t = fixture();
    single_replica(&t, &t.namespace, json!({}));
    let old = disk(&t);
    t.spoil_successors(&t.get(POD, "db-0"));
    t.await_reason(&begin(&t, "Replace"), "SuccessorNotReady");
    let namespace = t.get(NAMESPACE, &t.namespace);
    t.delete(NAMESPACE, &t.namespace);
    t.await_gone(&namespace);
    assert_eq!(reclaim_policy(&t.get(VOLUME, old.name())), "Retain");

    expire(&t, &old);
    t.await_gone(&old);
}

#[test]
fn a_replaced_volume_is_never_offered_again_unwiped() {
    let t = fixture();
    let class = class(&t, "reuse");
    for name in ["a", "b"] {
        t.create(volume(&t, name, &class));
    }
    single_replica(&t, &class, json!({"keepVolumesFor": "1s"}));
    let old = disk(&t);
    complete(&t, "Replace");

    await_event(&t, &old, "ReplacedVolumeStays");
    await_metric(&t, "reseat_volumes", ("state", "stuck"), 1.0);
    let stays = await_volume(&t, old.name(), "Released");
    assert_eq!(
        (reclaim_policy(&stays), claim_uid(&stays)),
        ("Retain", claim_uid(&old))
    );
}

#[test]
fn an_invalid_expiry_keeps_the_pv_and_is_reported() {
    let (t, old) = replaced_replica();
    t.annotate(VOLUME, old.name(), KEEP_UNTIL, "next week");
    assert!(await_event(&t, &old, "InvalidAnnotation").contains("next week"));
    assert_eq!(reclaim_policy(&t.get(VOLUME, old.name())), "Retain");
}
