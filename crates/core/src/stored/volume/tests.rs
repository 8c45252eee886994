use serde_json::{Value, json};

use super::*;
use crate::testing::builder::{Builder, NAMESPACE, NOW};
use crate::world::{Effect, Kind, World};

/// The PV `pv-0`, bound to the PVC with the UID `uid-data-db-0`, and the operation `ask`.
fn world(annotations: Value) -> World {
    let patch = json!({"metadata": {"annotations": annotations}});
    let cluster = Builder::database(1).operation("ask", "Replace", "db-0");
    cluster.patch(Kind::Volume, "pv-0", patch).world()
}

fn pv(annotations: Value) -> Volume {
    world(annotations)
        .get::<Volume>("", "pv-0")
        .unwrap()
        .clone()
}

#[test]
#[rustfmt::skip]
fn a_keep_needs_a_valid_time_and_policy() {
    for (until, policy, expected) in [
        (json!(null), None, Ok(Keep::Never)),
        (json!(NOW), Some("Delete"), Ok(Keep::Until(NOW))),
        (json!(NOW), None, Ok(Keep::Ended(NOW))),
        (json!(null), Some("Delete"), Err("keep-until is missing")),
        (json!("soon"), Some("Delete"), Err("not an RFC 3339 time")),
        (json!(NOW), Some("delete"), Err("reclaim policy")),
    ] {
        let volume = pv(json!({
            keys::REPLACED_AT: NOW, keys::REPLACED_BY: "uid-ask", keys::REPLACED_CLAIM: "gone",
            keys::KEEP_UNTIL: until, keys::ORIGINAL_POLICY: policy,
        }));
        match (volume.state().data, expected) {
            (Data::Replaced(replaced), Ok(keep)) => assert_eq!(replaced.keep, keep),
            (Data::Invalid(message), Err(part)) => assert!(message.contains(part), "{message}"),
            _ => panic!("expected {expected:?}"),
        }
        assert_eq!(is_kept(&volume), policy.is_some());
        assert!(is_dirty(&volume));
    }
}

#[test]
#[rustfmt::skip]
fn a_wipe_and_its_order_count_only_for_the_present_pvc() {
    const PVC: &str = "uid-data-db-0";
    let receipt = |pv, pvc, files| json!({"volumeUID": pv, "claimUID": pvc, "at": NOW, "files": files, "bytes": 0}).to_string();
    for (annotations, expected) in [
        (json!({keys::WIPING: PVC}), Wipe::Running),
        (json!({keys::WIPING: "earlier", keys::WIPED: receipt("uid-pv-0", PVC, 1)}), Wipe::Interrupted),
        (json!({keys::WIPED: receipt("uid-pv-0", PVC, 1)}), Wipe::Done),
        (json!({keys::WIPED: receipt("uid-pv-0", PVC, 0)}), Wipe::Unverified),
        (json!({keys::WIPED: receipt("uid-pv-0", "earlier", 1)}), Wipe::NotBegun),
        (json!({keys::WIPED: receipt("another", PVC, 1)}), Wipe::NotBegun),
        (json!({keys::WIPED: PVC}), Wipe::NotBegun),
    ] {
        assert_eq!(pv(annotations.clone()).state().wipe, expected, "{annotations}");
    }
    for (due, pvc, expected) in [
        (Some(NOW), Some(PVC), WipeOrder::Current(Ok(NOW))),
        (Some(NOW), Some("earlier"), WipeOrder::Outdated(Ok(NOW))),
        (Some(NOW), None, WipeOrder::Withdrawn(Ok(NOW))),
        (None, Some(PVC), WipeOrder::None),
    ] {
        assert_eq!(pv(json!({keys::WIPE_AT: due, keys::WIPE_CLAIM: pvc})).state().order, expected);
    }
}

#[test]
fn a_reservation_replaces_any_other() {
    let purposes = [
        Purpose::Spare,
        Purpose::Copy {
            staging: "uid-staging",
        },
        Purpose::Restore,
    ];
    for (earlier, purpose) in purposes
        .into_iter()
        .flat_map(|one| purposes.map(|other| (one, other)))
    {
        let world = world(json!({earlier.key(): "uid-earlier/uid-staging"}));
        let edit = Edit::of(world.get("", "pv-0").unwrap());
        let effect = edit
            .reserve(world.get(NAMESPACE, "ask").unwrap(), purpose)
            .effect();
        let Effect::EditVolume(_, edit) = effect else {
            panic!("{effect:?}");
        };
        let mut annotations = json!({earlier.key(): "uid-earlier/uid-staging"});
        for (key, value) in edit.annotations {
            annotations[key] = json!(value);
        }
        let (volume, operation) = (pv(annotations), "uid-ask");
        assert_eq!(
            volume.state().reservation,
            Some(Reservation { operation, purpose })
        );
        assert_eq!(volume.meta.annotations.iter().count(), 1);
    }
}
