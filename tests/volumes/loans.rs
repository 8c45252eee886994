//! A replaced PV is lent only to the PVC that a person names, and comes back afterwards.

use reseat_sandbox::process::Ran;

use super::*;
use crate::cli::{assert_says, report};

const LENT_TO: &str = "reseat.dev/lent-to";

/// The manual's command that gives this PV away.
fn manual(volume: &Value) -> String {
    let page = include_str!("../../docs/volumes.md");
    let (_, section) = page
        .split_once("### Give a kept volume to another PVC")
        .unwrap();
    let block = section.split("```").nth(1).unwrap();
    block
        .trim_start_matches("sh")
        .replace("ssd-b1", volume.name())
}

/// A Pending PVC of another namespace that asks for the PV.
fn pending_foreign_pvc(t: &Fixture, volume: &Value) -> Value {
    let namespace = t.scoped("guest");
    t.create_namespace(&namespace);
    let pvc = claim_for(t, "grab", volume).with(json!({"metadata": {"namespace": namespace}}));
    let pvc = t.create(pvc);
    await_event(t, &pvc, "FailedBinding");
    pvc
}

#[track_caller]
fn assert_never_bound(history: &History, volume: &Value, pvc: &Value) {
    history.assert_never("the wrong PVC got the PV", |world| {
        world.named(VOLUME, volume.name()).map(claim_uid) == Some(pvc.uid())
    });
}

fn undo_plan(t: &Fixture) -> String {
    report(t, "undo db-0 --dry-run")["data"].to_string()
}

#[test]
fn a_kept_pv_is_lent_to_the_named_pvc_and_not_to_a_waiting_one() {
    let (t, old) = replaced_replica();
    assert_says(&undo_plan(&t), "as it was when it was replaced");
    let (guest, history) = (pending_foreign_pvc(&t, &old), t.record());

    lend(&t, "look", &old);

    let lent = await_volume(&t, old.name(), "Bound");
    assert_eq!(claim_uid(&lent), t.get(CLAIM, "look").uid());
    t.until(CLAIM, "look", "is Bound", |pvc| pvc.phase() == "Bound");
    await_event(&t, &old, "VolumeBorrowed");
    t.await_reason(&begin(&t, "Restore"), "VolumeBorrowed");
    t.delete(CLAIM, "look");
    await_locked(&t, &old);
    assert_says(&undo_plan(&t), "may have changed");
    assert_always_retained(&history, &old);

    complete(&t, "Restore");
    assert_eq!(disk(&t).uid(), old.uid());
    t.until(VOLUME, old.name(), "has no record of the loan", |pv| {
        pv.annotation(LENT_TO).is_none()
    });
    assert_never_bound(&history, &old, &guest);
}

#[test]
fn a_loan_that_began_and_ended_while_reseat_was_down_is_recorded() {
    let (t, old) = replaced_replica();
    t.kill_reseat();
    let pvc = lend(&t, "look", &old);
    t.delete(CLAIM, "look");
    t.await_gone(&pvc);

    t.start_reseat(&[]);

    await_locked(&t, &old);
    assert_says(&undo_plan(&t), &format!("{}/look", t.namespace));
}

#[test]
fn kubernetes_refuses_to_clear_the_claim_ref_of_a_kept_pv_while_reseat_is_down() {
    let (t, old) = replaced_replica();
    t.kill_reseat();
    await_volume_policy(&t);
    let (guest, history) = (pending_foreign_pvc(&t, &old), t.record());

    let refusal = t.try_patch(VOLUME, old.name(), json!({"spec": {"claimRef": null}}));

    let message = refusal.unwrap_err().message;
    let command = &message[message.find("kubectl ").unwrap()..];
    let pvc = t.create(claim_for(&t, "look", &old));
    let command = command.replace("NAMESPACE", &t.namespace);
    let command = command.replace("PVC", "look").replace("UID", pvc.uid());
    Ran::from(&mut shell(&t, &command)).ok();
    t.until(CLAIM, "look", "is Bound", |pvc| pvc.phase() == "Bound");
    assert_never_bound(&history, &old, &guest);
}

/// Release 0.2.0 took the annotation as permission to lend the PV to any PVC that asked for it.
#[test]
fn a_pv_found_with_no_claim_ref_is_only_locked_again() {
    let (t, old) = replaced_replica();
    let backup = await_volume(&t, old.name(), "Released")
        .with_annotation("reseat.dev/unbound-at", &ago(0))
        .with_spec(json!({"claimRef": null}));
    recreate(&t, backup);
    await_locked(&t, &old);

    let history = t.record();
    let guest = pending_foreign_pvc(&t, &old);

    catch_up(&t);
    assert_never_bound(&history, &old, &guest);
}

#[test]
fn a_pv_from_a_backup_is_not_bound_to_a_pvc_of_its_old_name_while_reseat_is_down() {
    let (t, old) = replaced_replica();
    recreate_namespace(&t);
    t.kill_reseat();
    await_volume_policy(&t);
    let backup = await_volume(&t, old.name(), "Released")
        .with_annotation(REPLACED_AT, &ago(3600))
        .with_spec(json!({"claimRef": {"uid": null, "resourceVersion": null}}));
    recreate(&t, backup);
    let history = t.record();

    let stranger = t.create(claim_for(&t, "data-db-0", &old));

    await_binder(&t);
    t.start_reseat(&[]);
    await_locked(&t, &old);
    assert_never_bound(&history, &old, &stranger);
}

#[test]
fn a_loan_outlasts_the_keep_and_the_pv_is_never_offered_unwiped() {
    let t = fixture();
    let class = class(&t, "reuse");
    for name in ["a", "b"] {
        t.create(volume(&t, name, &class));
    }
    single_replica(&t, &class, json!({}));
    let old = disk(&t);
    complete(&t, "Replace");

    // The second loan begins after the keep.
    for name in ["look", "again"] {
        lend(&t, name, &old);
        expire(&t, &old);
        catch_up(&t);
        assert!(t.get(VOLUME, old.name()).annotation(REPLACED_AT).is_some());
        t.delete(CLAIM, name);
        await_locked(&t, &old);
        await_event(&t, &old, "ReplacedVolumeStays");
    }
}

#[test]
fn the_manual_gives_a_lent_pv_away_permanently() {
    let (t, old) = replaced_replica();
    await_volume_policy(&t);
    lend(&t, "look", &old);
    await_event(&t, &old, "VolumeBorrowed");

    Ran::from(&mut shell(&t, &manual(&old))).ok();

    catch_up(&t);
    let annotations = t.get(VOLUME, old.name())["metadata"]["annotations"].to_string();
    assert!(!annotations.contains("reseat.dev/"), "{annotations}");
    t.delete(CLAIM, "look");
    await_volume(&t, old.name(), "Released");
    t.patch(VOLUME, old.name(), json!({"spec": {"claimRef": null}}));
    await_volume(&t, old.name(), "Available");
}
