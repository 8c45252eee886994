//! Which namespace gets `old`, a PV of a `same-claim` class that was never replaced.

use super::*;

const DAY: i64 = 24 * 3600;

/// Created ten days ago, and Released a day ago, from a namespace of this age.
fn released(namespace_age: i64) -> Builder {
    let class = json!({keys::CONTROLLER_ID: "default", keys::RECLAIM: "same-claim"});
    let created = |age| json!({"metadata": {"creationTimestamp": ago(age)}});
    (Builder::database(1).volume("old", "node-0"))
        .patch(Kind::Namespace, NAMESPACE, created(namespace_age))
        .patch(
            Kind::Class,
            "disks",
            json!({"metadata": {"annotations": class}}),
        )
        .old(created(10 * DAY))
        .old(json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}}))
        .old(json!({"status": {"phase": "Released", "lastPhaseTransitionTime": ago(DAY)}}))
        .claim_ref(json!({"namespace": NAMESPACE, "name": "next", "uid": "gone"}))
}

fn reserved_by_name(namespace_age: i64) -> Builder {
    (released(namespace_age).claim_ref(json!({"uid": null})))
        .old(json!({"status": {"phase": "Available"}}))
}

fn with_pvc(builder: Builder, size: &str) -> Builder {
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    builder.patch(
        Kind::Claim,
        "next",
        json!({"metadata": {"creationTimestamp": ago(1)}, "spec": spec}),
    )
}

#[test]
#[rustfmt::skip]
fn a_released_pv_is_reserved_only_for_the_namespace_that_left_it() {
    let of = |uid: &str, age| released(age).mark(json!({keys::CLAIM_NAMESPACE: uid}));
    let deleting = json!({"metadata": {"deletionTimestamp": ago(1)}});
    check("old", [
        ("in use", with_pvc(released(DAY), "1Gi").claim_ref(json!({"uid": "uid-next"})).old(json!({"status": {"phase": "Bound"}})), "mark claim-namespace"),
        ("on record", of("uid-shop", DAY), "offer"),
        ("another on record", of("earlier", 20 * DAY), "NamespaceGone"),
        ("being deleted", of("uid-shop", DAY).patch(Kind::Namespace, NAMESPACE, deleting), "NamespaceGone"),
        ("gone", of("uid-shop", DAY).without(Kind::Namespace, NAMESPACE), "NamespaceGone"),
        ("older than the PV", released(20 * DAY), "offer"),
        ("much older than the release", released(2 * DAY), "offer"),
        ("a little older than the release", released(DAY + 60), "NamespaceGone"),
        ("newer than the release", released(60), "NamespaceGone"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_reserved_pv_is_bound_in_its_namespace_and_locked_once_that_is_gone() {
    let of = |uid: &str| reserved_by_name(DAY).mark(json!({keys::CLAIM_NAMESPACE: uid, keys::RELEASED_CLAIM: "gone"}));
    let just_created = json!({"metadata": {"creationTimestamp": ago(DAY + 1)}});
    check("old", [
        ("no PVC yet", of("uid-shop"), "nothing"),
        ("its PVC", with_pvc(of("uid-shop"), "1Gi"), "lock to shop/next uid-next"),
        ("a PVC that it is too small for", with_pvc(of("uid-shop"), "2Gi"), "nothing"),
        ("a later namespace's PVC", with_pvc(of("earlier"), "1Gi"), "lock to shop/next gone"),
        ("no namespace", of("uid-shop").without(Kind::Namespace, NAMESPACE), "lock to shop/next gone"),
        ("by v0.2.0", reserved_by_name(2 * DAY), "mark claim-namespace"),
        ("by v0.2.0, for an earlier namespace", reserved_by_name(60), "lock to shop/next unknown"),
        ("created ahead of its namespace", reserved_by_name(60).old(just_created), "nothing"),
    ]);
}
