use super::*;

fn with_later_tenant(builder: Builder) -> Builder {
    let later = json!({"metadata": {"uid": "later", "creationTimestamp": ago(60)}});
    builder.patch(Kind::Namespace, NAMESPACE, later)
}

#[test]
#[rustfmt::skip]
fn a_volume_goes_back_only_to_the_claim_and_namespace_that_lost_it() {
    let by_v0_1_0 = || kept().mark(json!({keys::REPLACED_FROM: null, keys::REPLACED_NAMESPACE: null}));
    let cases = [
        ("kept", kept(), true, "yes"),
        ("by v0.1.0", by_v0_1_0(), true, "yes"),
        ("for a later tenant", with_later_tenant(kept()), false, "NothingToRestore"),
        ("by v0.1.0, for a later tenant", with_later_tenant(by_v0_1_0()), false, "NothingToRestore"),
        ("by another instance", kept().mark(json!({keys::CONTROLLER_ID: "other"})), false, "NothingToRestore"),
        ("another's, with this claimRef", kept().mark(json!({keys::REPLACED_FROM: "bank/data-db-1"})), false, "NothingToRestore"),
        ("borrowed", kept().claim_ref(json!({"name": "look", "uid": "uid-look"})), true, "VolumeBorrowed"),
        ("being wiped", kept().mark(json!({keys::WIPING: "gone"})), true, "WipeBegun"),
        ("on another machine", kept().mark(json!({keys::MACHINE: "first/earlier"})), true, "MachineChanged"),
        ("on live storage", kept().old(json!({"spec": {"local": {"path": "/disks/pv-1"}}})), true, "StorageShared"),
        ("inside another volume", kept().old(json!({"spec": {"local": {"path": "/disks/pv-1/old"}}})), true, "yes"),
    ];
    for (name, builder, is_listed, expected) in cases {
        builder.decide(|inputs| {
            assert_eq!(displaced_from(inputs, NAMESPACE, "data-db-1").len(), usize::from(is_listed), "{name}");
            let answer = check_restorable(inputs, volume(inputs.world, "old"), NAMESPACE, "data-db-1");
            assert_eq!(answer.map_or_else(|verdict| verdict.reason.as_str(), |_| "yes"), expected, "{name}");
        });
    }
}

#[test]
#[rustfmt::skip]
fn a_later_tenants_pod_is_no_successor() {
    let missed = |seconds| with_later_tenant(kept()).expired().mark(json!({keys::NO_SUCCESSOR_SINCE: ago(seconds)}));
    check("old", [
        ("though it is Ready", with_later_tenant(kept()).expired(), "mark no-successor-since"),
        ("for less than the keep time", missed(60), "KeptForSuccessor"),
        ("so it need not be Ready", missed(3600).patch(Kind::Pod, "db-1", crate::testing::builder::unready()), "set Delete"),
    ]);
}
