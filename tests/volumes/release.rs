//! `reuse` and `same-claim`: offering a released volume again with its data.

use super::*;

#[track_caller]
fn assert_left_alone(t: &Fixture, claim: &Value) {
    await_volume(t, claim.volume(), "Released");
    catch_up(t);
    assert_eq!(claim_uid(&t.get(VOLUME, claim.volume())), claim.uid());
}

#[test]
fn reuse_offers_a_volume_to_any_pvc() {
    let t = fixture();
    let first = use_once(&t, volume(&t, "a", &class(&t, "reuse")));
    let offered = await_volume(&t, first.volume(), "Available");
    assert!(offered["spec"]["claimRef"].is_null());
    assert_eq!(
        offered.annotation("pv.kubernetes.io/bound-by-controller"),
        None
    );
    bind(&t, "another", &offered);
    await_event(&t, &offered, "VolumeReleased");
    await_metric(&t, "reseat_volumes_released_total", ("mode", "reuse"), 1.0);
    await_metric(&t, "reseat_released_bytes_total", ("mode", "reuse"), GIB);
}

#[test]
fn same_claim_offers_a_pv_only_to_a_pvc_of_the_same_name() {
    let t = fixture();
    let first = use_once(&t, volume(&t, "a", &class(&t, "same-claim")));
    let offered = await_volume(&t, first.volume(), "Available");
    let stranger = t.create(claim_for(&t, "stranger", &offered));
    await_event(&t, &stranger, "FailedBinding");
    let second = bind(&t, first.name(), &offered);
    assert_eq!(claim_uid(&t.get(VOLUME, offered.name())), second.uid());
    await_metric(
        &t,
        "reseat_volumes_released_total",
        ("mode", "same-claim"),
        1.0,
    );
}

#[test]
fn the_releasers_annotation_means_reuse() {
    let t = fixture();
    let key = "reclaimable-pv-releaser.kubernetes.io/controller-id";
    let [ours, theirs] =
        [("ours", &*t.controller_id), ("theirs", "someone-else")].map(|(name, id)| {
            let class = t.create(t.static_class(&t.scoped(name)).with_annotation(key, id));
            use_once(&t, volume(&t, name, class.name()))
        });
    await_volume(&t, ours.volume(), "Available");
    assert_left_alone(&t, &theirs);
}

#[test]
fn two_instances_leave_each_others_volumes_alone() {
    let (t, other) = (fixture(), setup().without_reseat().start());
    let theirs = use_once(&other, volume(&other, "a", &class(&other, "reuse")));
    assert_left_alone(&t, &theirs);

    t.kill_reseat();
    let ours = use_once(&t, volume(&t, "a", &class(&t, "reuse")));
    other.start_reseat(&[]);
    await_volume(&other, theirs.volume(), "Available");
    assert_left_alone(&other, &ours);
}

#[test]
fn a_pvc_created_and_deleted_while_reseat_was_down_is_noticed() {
    let t = setup().without_reseat().start();
    let claim = use_once(&t, volume(&t, "a", &class(&t, "reuse")));
    await_volume(&t, claim.volume(), "Released");
    t.start_reseat(&[]);
    await_volume(&t, claim.volume(), "Available");
}

#[test]
fn a_class_can_opt_in_later_and_needs_both_annotations() {
    let t = fixture();
    let class = t.create(t.static_class(&t.scoped("late")));
    let claim = use_once(&t, volume(&t, "a", class.name()));
    assert_left_alone(&t, &claim);
    t.annotate(CLASS, class.name(), CONTROLLER_ID, &t.controller_id);
    assert_left_alone(&t, &claim);
    t.annotate(CLASS, class.name(), RECLAIM, "reuse");
    await_volume(&t, claim.volume(), "Available");
}

#[test]
fn a_release_survives_conflicts_and_loses_nobodys_write() {
    let t = fixture();
    let pv = t.create(volume(&t, "a", &class(&t, "reuse")));
    bind(&t, "data", &pv);
    t.delete(CLAIM, "data");
    // Each write makes whatever reseat has read out of date. The pauses between bursts let it win.
    let mut writes = 0;
    eventually("the volume is offered", || {
        let mut write = || {
            writes += 1;
            t.label(VOLUME, pv.name(), &format!("write-{writes}"), "")
        };
        (0..20).any(|_| write()["spec"]["claimRef"].is_null())
    });
    let offered = await_volume(&t, pv.name(), "Available");
    assert!((1..=writes).all(|n| offered.label(&format!("write-{n}")).is_some()));
    await_metric(&t, "reseat_volumes_released_total", ("mode", "reuse"), 1.0);
}

#[test]
fn a_bound_volume_whose_phase_reads_released_stays_bound() {
    let t = fixture();
    let pv = t.create(volume(&t, "a", &class(&t, "reuse")));
    let claim = bind(&t, "data", &pv);
    let history = t.record();
    for _ in 0..20 {
        t.patch_status(VOLUME, pv.name(), json!({"phase": "Released"}));
    }
    catch_up(&t);
    let versions = history.versions(&pv);
    assert!(
        versions
            .iter()
            .any(|change| change.object.phase() == "Released")
    );
    assert!(
        versions
            .iter()
            .all(|change| claim_uid(&change.object) == claim.uid())
    );
}

#[test]
fn a_pv_that_is_terminating_set_to_delete_or_reserved_by_hand_is_not_offered() {
    let t = fixture();
    let (reuse, wipe) = (class(&t, "reuse"), class(&t, "wipe"));

    let held = json!({"metadata": {"finalizers": ["sandbox.test/hold"]}});
    let terminating = t.create(volume(&t, "terminating", &reuse).with(held));
    let pvc = bind(&t, "data", &terminating);
    t.delete(VOLUME, terminating.name());
    t.delete(CLAIM, "data");
    assert_left_alone(&t, &pvc);

    for (name, class) in [("reused", &reuse), ("wiped", &wipe)] {
        // It has an external provisioner, so Kubernetes leaves it Released and does not delete it.
        let pv = volume(&t, name, class)
            .with_annotation("pv.kubernetes.io/provisioned-by", "slow.sandbox.test")
            .with_spec(json!({"persistentVolumeReclaimPolicy": "Delete"}));
        let pvc = use_once(&t, pv);
        assert_left_alone(&t, &pvc);
        assert_eq!(t.get(VOLUME, pvc.volume()).annotation(WIPE_AT), None);
    }

    let claim_ref = json!({"namespace": t.namespace, "name": "expected"});
    let reserved = volume(&t, "reserved", &reuse).with_spec(json!({"claimRef": claim_ref}));
    let reserved = t.create(reserved);
    t.patch_status(VOLUME, reserved.name(), json!({"phase": "Released"}));
    catch_up(&t);
    assert_eq!(
        t.get(VOLUME, reserved.name())["spec"]["claimRef"],
        claim_ref
    );
}

#[test]
fn a_misspelled_mode_is_reported_with_the_right_ones_and_does_nothing() {
    let t = fixture();
    let claim = use_once(&t, volume(&t, "a", &class(&t, "re-use")));
    let message = await_event(&t, &t.get(VOLUME, claim.volume()), "InvalidAnnotation");
    for word in ["re-use", "reuse", "same-claim", "wipe,", "wipe-delete"] {
        assert!(message.contains(word), "{message}");
    }
    assert_left_alone(&t, &claim);
}
