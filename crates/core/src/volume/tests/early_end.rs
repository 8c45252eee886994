//! When a keep can be ended early, and that the reconciler then agrees.

use super::*;
use crate::operation::volumes_restored_by;
use crate::testing::builder::unready;
use crate::volume::early_end;

#[test]
#[rustfmt::skip]
fn a_keep_ends_early_only_where_nothing_would_hold_the_volume_past_its_time() {
    let undo = |spec| kept().operation("undo", "Restore", "db-1").patch(Kind::Operation, "undo", json!({"spec": spec}));
    let borrowed = kept().patch(Kind::Claim, "look", json!({})).claim_ref(json!({"name": "look", "uid": "uid-look"}))
        .old(json!({"status": {"phase": "Bound"}})).mark(json!({keys::LENT_TO: "shop/look"}));
    let scaled_down = kept().without(Kind::Pod, "db-1").patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}));
    let static_disk = kept().patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}));
    for (name, cluster, expected) in [
        ("kept", kept(), "now"),
        ("past its time", kept().expired(), "now"),
        ("no longer kept", kept().released("wipe"), "KeepExpired"),
        ("another instance's", kept().mark(json!({keys::CONTROLLER_ID: "other"})), "KeepExpired"),
        ("garbled", kept().mark(json!({keys::KEEP_UNTIL: "soon"})), "InvalidAnnotation"),
        ("an undo that has pinned nothing yet", undo(json!({})), "VolumeReserved"),
        ("an undo that names it", undo(json!({"volumes": ["old"], "podUID": "uid-earlier-pod"})), "VolumeReserved"),
        ("borrowed", borrowed, "VolumeBorrowed"),
        ("shared storage", kept().old(json!({"spec": {"local": {"path": "/disks/pv-1"}}})), "StorageShared"),
        ("another machine", kept().mark(json!({keys::MACHINE: "other/uid-other"})), "MachineChanged"),
        ("a static disk whose node may return", static_disk.without(Kind::Node, "node-1"), "NodeGone"),
        ("its successor is down", kept().patch(Kind::Pod, "db-1", unready()), "KeptForSuccessor"),
        ("hooks never passed", kept().mark(json!({keys::AWAITS_HOOKS: "caught-up"})), "KeptForSuccessor"),
        ("no successor was ever seen", scaled_down, "later"),
    ] {
        let found = match cluster.decide(|inputs| early_end::check(inputs, volume(inputs.world, "old"), volumes_restored_by)) {
            Ok(at) if at == NOW => "now",
            Ok(_) => "later",
            Err(verdict) => verdict.reason.as_str(),
        };
        assert_eq!(found, expected, "{name}");
        if found == "now" {
            let dropped = cluster.mark(json!({keys::KEEP_UNTIL: NOW}));
            assert_eq!(next_step(&dropped, "old"), "set Delete", "{name}");
        }
    }
}
