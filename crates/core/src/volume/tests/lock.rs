use super::*;

const LOCKED: &str = "lock to shop/data-db-1 gone";

fn asked_for(builder: Builder) -> Builder {
    builder.patch(Kind::Claim, "look", json!({"spec": {"volumeName": "old"}}))
}

fn borrowed() -> Builder {
    just_lent().mark(json!({keys::LENT_TO: "shop/look"}))
}

fn just_lent() -> Builder {
    (asked_for(kept()).claim_ref(json!({"name": "look", "uid": "uid-look"})))
        .old(json!({"status": {"phase": "Bound"}}))
}

#[test]
#[rustfmt::skip]
fn a_kept_volume_stays_kept_whoever_opens_it() {
    let unbound_under_v0_2_0 = || kept().mark(json!({"reseat.dev/unbound-at": ago(1)}));
    let under_its_old_name = || kept().mark(json!({keys::LENT_TO: "shop/data-db-1"})).claim_ref(json!({"uid": "uid-data-db-1"})).old(json!({"status": {"phase": "Bound"}}));
    let by_v0_1_0 = |builder: Builder| builder.mark(json!({keys::REPLACED_FROM: null}));
    check("old", [
        ("untouched", kept(), "VolumeKept"),
        ("at its time", kept().expired(), "set Delete"),
        ("unbound", kept().claim_ref(json!(null)), LOCKED),
        ("unbound, of unknown origin", by_v0_1_0(kept().claim_ref(json!(null))), "lock to reseat-system/unknown gone"),
        ("unbound after its keep", kept().released("wipe").claim_ref(json!(null)), LOCKED),
        ("recycled after its keep", kept().released("wipe").claim_ref(json!(null)).old(json!({"spec": {"persistentVolumeReclaimPolicy": "Recycle"}})), "mark controller-id"),
        ("asked for", asked_for(kept()), "VolumeKept"),
        ("unbound, then asked for", asked_for(unbound_under_v0_2_0()), "VolumeKept"),
        ("just lent", just_lent(), "mark lent-to"),
        ("borrowed", borrowed(), "VolumeBorrowed"),
        ("given back", borrowed().without(Kind::Claim, "look"), LOCKED),
        ("given back late", borrowed().expired().without(Kind::Claim, "look"), LOCKED),
        ("borrowed past its time", borrowed().expired(), "VolumeBorrowed"),
        ("borrowed after its keep", borrowed().released("reuse"), "nothing"),
        ("borrowed after its wipe", borrowed().released("wipe").mark(json!({keys::WIPED: "{}"})), "mark wiped"),
        ("given back after its keep", borrowed().released("reuse").without(Kind::Claim, "look"), LOCKED),
        ("its replica's again, past its time", under_its_old_name().expired(), "set Delete"),
        ("the same, while its phase lags", borrowed().expired().old(json!({"status": {"phase": "Released"}})), "nothing"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_claim_ref_without_a_uid_is_no_reservation_for_the_next_successor() {
    let restored = || kept().claim_ref(json!({"uid": null}));
    let set_aside = || restored().claim_ref(json!({"name": "look"}));
    let undoing = || restored().mark(json!({keys::RESERVED_BY: "uid-undo"}));
    check("old", [
        ("from a backup", restored(), LOCKED),
        ("from a backup of v0.1.0", restored().mark(json!({keys::REPLACED_FROM: null})), LOCKED),
        ("from a backup, after its keep", restored().released("wipe"), LOCKED),
        ("set aside by a person", set_aside(), "VolumeReserved"),
        ("set aside past its time", set_aside().expired(), LOCKED),
        ("set aside in a namespace that is being deleted", set_aside().patch(Kind::Namespace, NAMESPACE, json!({"metadata": {"deletionTimestamp": ago(1)}})), LOCKED),
        ("by an open Restore", undoing().operation("undo", "Restore", "db-1"), "VolumeReserved"),
        ("by a Restore that is gone", undoing(), LOCKED),
    ]);
    let is_spare = |builder: Builder| !holds_old_data(&builder.world(), volume(&builder.world(), "old"));
    assert!(!is_spare(restored()) && !is_spare(kept().claim_ref(json!(null))));
    assert!(is_spare(Builder::database(1).volume("old", "node-0")));
}

#[test]
#[rustfmt::skip]
fn a_restored_volume_loses_its_keep_only_to_a_live_claim_on_its_own_machine() {
    let restored = || kept().mark(json!({keys::RESERVED_BY: "uid-undo"})).claim_ref(json!({"uid": "uid-data-db-1"})).old(json!({"status": {"phase": "Bound"}}));
    check("old", [
        ("in use", restored(), "set Delete"),
        ("its claim is going", restored().patch(Kind::Claim, "data-db-1", json!({"metadata": {"deletionTimestamp": ago(1)}})), "nothing"),
        ("its claim has gone", restored().without(Kind::Claim, "data-db-1"), LOCKED),
        ("on another machine", restored().mark(json!({keys::MACHINE: "first/earlier"})), "MachineChanged"),
    ]);
}
