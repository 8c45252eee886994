//! Checks that the folder or device at a PV's path is the one that held its data.
//!
//! An unmounted disk leaves a folder at its path, and `/dev/sdb` can be another disk after a
//! reboot. So the agent records the disk's ID on the PV before and during its use, and wipes only
//! that disk. Without a record, it needs other evidence of use, or an admin must annotate the PV.

use jiff::Timestamp;

use super::disk::{DiskInfo, Medium, Times};
use reseat_api::{Duration, keys};
use reseat_core::world::views::{Volume, VolumePhase};

/// How far the node's clock may be from the API server's.
const CLOCK_SKEW: Duration = Duration::seconds(60);

/// Whether to record `seen` on the PV.
pub fn should_record(volume: &Volume, seen: &DiskInfo) -> bool {
    let is_unclaimed = volume.claim_ref.is_none();
    let Some(record) = volume.state().disk else {
        return is_unclaimed || shows_use(volume, seen);
    };
    match (DiskInfo::is_plain_folder(record), &seen.medium) {
        _ if record == seen.id => false,
        // The recorded disk is just not mounted at the moment.
        (false, Medium::Folder { .. }) => false,
        // The disk was mounted late, and the next pod writes to it.
        (true, Medium::Mount) => true,
        _ => is_unclaimed,
    }
}

/// The error tells the admin what to check and do.
pub fn check(volume: &Volume, seen: &DiskInfo) -> Result<(), String> {
    let record = volume.state().disk;
    let problem = match (record, &seen.medium) {
        (Some(record), _) if record == seen.id => return Ok(()),
        (None, _) if shows_use(volume, seen) => return Ok(()),
        (Some(_), Medium::Device { .. }) => "leads to another device than before",
        (None, Medium::Device { .. }) => "may lead to another device since the node rebooted",
        (Some(_), _) => "is not the folder or file system that was there before",
        (None, _) => {
            "shows no sign of the PV's data, and may be the mount point of an unmounted disk"
        }
    };
    let remedy = match seen.medium {
        Medium::Device { .. } => {
            "If the link is wrong, point it at the right disk in /dev/disk/by-id"
        }
        _ => "If a disk belongs there, mount it",
    };
    Err(format!(
        "{:?} {problem}. Look at it on the node. {remedy}. If it is the right one, allow the wipe: kubectl annotate pv {} --overwrite {}={}",
        volume.path.as_deref().unwrap_or_default(),
        volume.meta.name,
        keys::DISK,
        seen.id
    ))
}

/// Whether there is evidence, other than a record, that the PV's pods used this folder or device.
fn shows_use(volume: &Volume, seen: &DiskInfo) -> bool {
    let bound_at = (volume.phase_since).filter(|_| volume.phase == VolumePhase::Bound);
    let has_rebooted = bound_at.unwrap_or(volume.meta.created) < seen.booted;
    let (own, entries) = match &seen.medium {
        Medium::Mount => return true,
        Medium::Device { is_linked_by_id } => return *is_linked_by_id || !has_rebooted,
        Medium::Folder { own, entries } => (own, entries),
    };
    let created = volume.meta.created;
    // After a reboot that left the disk unmounted, pods write to the bare mount point.
    let counts = |since: Timestamp| !has_rebooted || since < seen.booted;
    let is_data = |entry: &Times| {
        created <= CLOCK_SKEW.after(entry.modified)
            && counts(entry.created_at.unwrap_or(entry.modified))
    };
    let was_emptied = CLOCK_SKEW.after(created.max(own.created_at.unwrap_or(created)))
        < own.modified
        && counts(own.modified);
    // A provisioner names its folder after the PVC's UID, and makes it before the PV.
    let is_provisioned = (volume.path.as_deref().zip(volume.claim_uid()))
        .is_some_and(|(path, pvc)| path.contains(pvc))
        && own.created_at.unwrap_or(own.modified) <= CLOCK_SKEW.after(created);
    entries.iter().any(is_data) || was_emptied || is_provisioned
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use reseat_core::testing::builder::{Builder, ago};
    use reseat_core::world::Kind;

    const DAY: i64 = 24 * 3600;

    /// Created ten days ago, and bound five days ago.
    fn pv(record: Option<&str>, patch: Value) -> Volume {
        let usual = json!({
            "metadata": {"creationTimestamp": ago(10 * DAY), "annotations": {keys::DISK: record}},
            "status": {"lastPhaseTransitionTime": ago(5 * DAY)},
        });
        let cluster = Builder::database(1).patch(Kind::Volume, "pv-0", usual);
        let world = cluster.patch(Kind::Volume, "pv-0", patch).world();
        world.get::<Volume>("", "pv-0").unwrap().clone()
    }

    fn days_ago(days: i64) -> Timestamp {
        ago(days * DAY).parse().unwrap()
    }

    fn seen(id: &str, medium: Medium, booted: i64) -> DiskInfo {
        let (id, booted) = (id.into(), days_ago(booted));
        DiskInfo { id, medium, booted }
    }

    /// Each pair is the days since creation and since the last modification.
    fn folder(own: (i64, i64), entries: &[(i64, i64)], booted: i64) -> DiskInfo {
        let times = |&(created_at, modified): &(i64, i64)| Times {
            created_at: Some(days_ago(created_at)),
            modified: days_ago(modified),
        };
        let (own, entries) = (times(&own), entries.iter().map(times).collect());
        seen("folder:a", Medium::Folder { own, entries }, booted)
    }

    #[test]
    #[rustfmt::skip]
    fn a_disk_is_wiped_only_if_it_was_recorded_or_shows_use() {
        let device = |is_linked_by_id, booted| seen("device:a", Medium::Device { is_linked_by_id }, booted);
        let bound = |record| pv(record, json!({}));
        let released = || pv(None, json!({"status": {"phase": "Released", "lastPhaseTransitionTime": ago(1)}}));
        let provisioned = || pv(None, json!({"spec": {"local": {"path": "/disks/pvc-uid-data-db-0"}}}));
        for (name, volume, info, is_wiped) in [
            ("an empty folder on record", bound(Some("folder:a")), folder((20, 20), &[], 1), true),
            ("the bare mount point of a disk on record", bound(Some("mount:a")), folder((20, 4), &[(4, 4)], 30), false),
            ("another disk", bound(Some("mount:b")), seen("mount:a", Medium::Mount, 1), false),
            ("a mounted disk", bound(None), seen("mount:a", Medium::Mount, 1), true),
            ("an empty folder", bound(None), folder((20, 20), &[], 30), false),
            ("an empty folder made after the PV", bound(None), folder((4, 4), &[], 30), false),
            ("a folder that a pod has emptied", bound(None), folder((20, 4), &[], 30), true),
            ("files older than the PV", bound(None), folder((20, 20), &[(20, 20)], 30), false),
            ("a pod's files", bound(None), folder((20, 4), &[(4, 4)], 30), true),
            ("files from before a reboot", released(), folder((20, 1), &[(4, 1)], 2), true),
            ("files only from after a reboot", released(), folder((20, 1), &[(1, 1)], 2), false),
            ("files of a PVC that came after the reboot", bound(None), folder((20, 4), &[(4, 4)], 7), true),
            ("a provisioner's empty folder", provisioned(), folder((10, 10), &[], 2), true),
            ("the same, made again by the kubelet", provisioned(), folder((1, 1), &[(1, 1)], 2), false),
            ("a device, with no reboot", released(), device(false, 30), true),
            ("a device, after a reboot", released(), device(false, 2), false),
            ("a device by its ID, after a reboot", released(), device(true, 2), true),
            ("a device on record, after a reboot", bound(Some("device:a")), device(false, 2), true),
            ("another device", bound(Some("device:b")), device(true, 30), false),
        ] {
            assert_eq!(check(&volume, &info).is_ok(), is_wiped, "{name}");
        }
    }

    #[test]
    #[rustfmt::skip]
    fn the_record_changes_only_for_an_unclaimed_pv_or_a_disk_mounted_late() {
        let bound = |record| pv(record, json!({}));
        let free = |record| pv(record, json!({"spec": {"claimRef": null}}));
        let (empty, mount) = (|| folder((20, 20), &[], 30), || seen("mount:a", Medium::Mount, 1));
        for (name, volume, info, is_recorded) in [
            ("an empty folder before its use", free(None), empty(), true),
            ("an empty folder in use", bound(None), empty(), false),
            ("a disk in use", bound(None), mount(), true),
            ("the same again", free(Some("mount:a")), mount(), false),
            ("a new disk before its use", free(Some("mount:b")), mount(), true),
            ("a new disk in use", bound(Some("mount:b")), mount(), false),
            ("a disk mounted late", bound(Some("folder:a")), mount(), true),
            ("a disk no longer mounted", free(Some("mount:a")), empty(), false),
        ] {
            assert_eq!(should_record(&volume, &info), is_recorded, "{name}");
        }
    }
}
