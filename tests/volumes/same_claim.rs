//! A `same-claim` class never gives a deleted namespace's PV to a later namespace of that name.

use super::*;
use crate::cli::{advice::run_suggested_command, assert_says};

/// A PV that has been reserved for the next PVC of its own name.
fn reserved(t: &Fixture) -> Value {
    let pvc = use_once(t, volume(t, "a", &class(t, "same-claim")));
    await_volume(t, pvc.volume(), "Available")
}

/// A PVC of the PV's name, which does not ask for that PV.
fn namesake(t: &Fixture, pv: &Value) -> Value {
    t.create(claim_for(t, pv.name(), pv).with_spec(json!({"volumeName": null})))
}

/// Returns what reseat says about the PV.
#[track_caller]
fn assert_withheld(t: &Fixture, pv: &Value, pvc: &Value) -> String {
    eventually("the PV is withheld or bound", || {
        let is_withheld = |event: &Value| event["reason"] == "NamespaceGone";
        t.events(pv).iter().any(is_withheld) || t.get(VOLUME, pv.name()).phase() == "Bound"
    });
    await_binder(t);
    catch_up(t);
    assert_ne!(claim_uid(&t.get(VOLUME, pv.name())), pvc.uid());
    await_volume(t, pv.name(), "Released");
    let why = crate::cli::report(t, &format!("why pv/{}", pv.name()));
    assert_eq!(why.text("/findings/0/reason"), "NamespaceGone");
    why.text("/findings/0/message").into()
}

#[test]
fn a_later_namespace_gets_the_pv_only_when_a_person_says_so() {
    let t = fixture();
    let pv = reserved(&t);
    recreate_namespace(&t);
    let pvc = namesake(&t, &pv);

    run_suggested_command(&t, &assert_withheld(&t, &pv, &pvc));

    assert_eq!(claim_uid(&await_volume(&t, pv.name(), "Bound")), pvc.uid());
}

#[test]
fn a_reservation_does_not_pass_to_a_namespace_created_while_reseat_is_down() {
    let t = fixture();
    let pv = reserved(&t);
    t.kill_reseat();
    await_volume_policy(&t);
    recreate_namespace(&t);
    let pvc = namesake(&t, &pv);
    await_binder(&t);
    assert_eq!(claim_uid(&t.get(VOLUME, pv.name())), "");

    t.start_reseat(&[]);

    assert_withheld(&t, &pv, &pvc);
}

#[test]
fn a_pv_that_reseat_never_saw_bound_is_not_reserved_for_a_later_namespace() {
    let t = setup().without_reseat().start();
    let pv = t.create(volume(&t, "a", &class(&t, "same-claim")));
    bind(&t, pv.name(), &pv);
    recreate_namespace(&t);
    let pvc = namesake(&t, &pv);

    t.start_reseat(&[]);

    assert_says(&assert_withheld(&t, &pv, &pvc), "may be");
}

#[test]
fn a_pvc_created_while_reseat_is_down_waits_for_its_pv_and_gets_no_empty_one() {
    let t = fixture();
    t.annotate(CLASS, &t.namespace, CONTROLLER_ID, &t.controller_id);
    t.annotate(CLASS, &t.namespace, RECLAIM, "same-claim");
    t.deploy(t.stateful_set("db", 1));
    let pv = disk(&t);
    let retain = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}});
    t.patch(VOLUME, pv.name(), retain);
    t.kubectl("delete sts/db pvc/data-db-0").ok();
    await_volume(&t, pv.name(), "Available");
    t.kill_reseat();
    await_volume_policy(&t);
    t.create(t.stateful_set("db", 1));
    eventually("the PVC exists", || t.find(CLAIM, "data-db-0"));
    await_binder(&t);

    t.start_reseat(&[]);

    t.await_ready("db-0");
    assert_eq!(disk(&t).uid(), pv.uid());
}

#[test]
fn a_reservation_by_an_earlier_release_ends_with_its_namespace() {
    let t = setup().without_reseat().start();
    let pvc = use_once(&t, volume(&t, "a", &class(&t, "same-claim")));
    await_volume(&t, pvc.volume(), "Released");
    let no_uid = json!({"spec": {"claimRef": {"uid": null, "resourceVersion": null}}});
    t.patch(VOLUME, pvc.volume(), no_uid);
    let pv = await_volume(&t, pvc.volume(), "Available");
    t.start_reseat(&[]);
    catch_up(&t);

    recreate_namespace(&t);

    assert_withheld(&t, &pv, &namesake(&t, &pv));
}
