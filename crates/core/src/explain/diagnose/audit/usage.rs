//! Finds volumes that are nearly full, or far too large.

use std::collections::BTreeMap;

use serde::Serialize;

use super::storage_index::{Disk, StorageIndex, size_of};
use super::{Finding, Severity, Subject, total};
use crate::explain::diagnose::{Fix, usage};
use crate::operation::Consent;
use crate::operation::storage::Declaration;
use crate::placement::is_static_class;
use crate::world::views::quantity;
use crate::world::words;

/// The totals of the PVCs whose usage is known.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub claims: usize,
    pub bytes: u64,
    pub inodes: u64,
    /// What the fixes of the Oversized findings would save.
    pub could_save_bytes: u64,
    /// Why some kubelets' statistics could not be read.
    pub failure: Option<String>,
}

impl Usage {
    pub(super) fn of(index: &StorageIndex, findings: &[Finding]) -> Self {
        let known = Vec::from_iter(
            index
                .disks
                .values()
                .filter_map(|disk| index.survey.used(disk.claim)),
        );
        Self {
            claims: known.len(),
            bytes: total(known.iter().map(|used| used.bytes)),
            inodes: total(known.iter().map(|used| used.inodes)),
            could_save_bytes: total(findings.iter().map(|finding| finding.could_save)),
            failure: index.survey.usage_failure.clone(),
        }
    }
}

pub(super) fn nearly_full(index: &StorageIndex) -> Vec<Finding> {
    let finding = |disk: &Disk| {
        let found = usage::nearly_full(index.survey, disk.claim)?;
        let severity = if found.blocking {
            Severity::Critical
        } else {
            Severity::Warning
        };
        Some(
            Subject::of(disk.claim)
                .finding(severity, "NearlyFull", disk.volume.bytes, found.message)
                .fixes(found.fixes),
        )
    };
    index.disks.values().filter_map(finding).collect()
}

/// The PVCs of one claim template shrink together, to what the fullest needs.
pub(super) fn oversized(index: &StorageIndex) -> Vec<Finding> {
    let mut groups: BTreeMap<_, Vec<&Disk>> = BTreeMap::new();
    for disk in index.disks.values().filter(|disk| disk.is_needed()) {
        let key = disk.origin.map_or((&disk.claim.meta.uid, ""), |origin| {
            (&origin.set.meta.uid, &origin.template.meta.name)
        });
        groups.entry(key).or_default().push(disk);
    }
    groups
        .values()
        .filter_map(|disks| too_large(index, disks))
        .collect()
}

fn too_large(index: &StorageIndex, disks: &[&Disk]) -> Option<Finding> {
    let used: Vec<_> = disks
        .iter()
        .map(|disk| index.survey.used(disk.claim))
        .collect::<Option<_>>()?;
    let (first, fullest) = (
        disks.first()?,
        used.into_iter()
            .max_by_key(|used| (usage::ample_size(*used), used.bytes))?,
    );
    let policy = first
        .user
        .and_then(|pod| Consent::of(index.world, &pod.meta))
        .map(|consent| consent.policy);
    let declared = policy.map(|policy| {
        Declaration::of(
            policy,
            first.origin.map(|origin| origin.template),
            &first.claim.meta.name,
        )
    });
    let ample = usage::ample_size(fullest);
    let (bytes, has) = (
        ample.max(declared.map_or(0, Declaration::least_bytes)),
        size_of(disks.iter().copied()),
    );
    let after = bytes.saturating_mul(disks.len() as u64);
    // A static volume is as large as its disk, whatever its PVC requests.
    if after > has / 2 || is_static_class(index.world, &first.volume.class) {
        return None;
    }
    let (size, saved) = (quantity::of_bytes(bytes), words::size(has - after));
    let (subject, message, fixes) = match first.origin {
        Some(origin) => {
            let (set, template) = (&origin.set.meta, &origin.template.meta.name);
            let command = format!(
                "reseat migrate sts/{} --template {template} --size {size} -n {}",
                set.name, set.namespace
            );
            let allow = index.allow_moves(&set.namespace, &origin.set.pod_template.meta);
            let fixes = [Fix::new("To shrink them", command)]
                .into_iter()
                .chain(allow)
                .collect();
            (
                Subject::of(origin.set),
                format!("the fullest claim of its template {template} has {fullest}; {size} each"),
                fixes,
            )
        }
        None => (
            Subject::of(first.claim),
            format!("it has {fullest}; {size}"),
            usage::resize_by_move(index.survey, first.claim, &size, "To shrink it"),
        ),
    };
    let finding = subject.finding(
        Severity::Info,
        "Oversized",
        has,
        format!("{message} would save {saved}"),
    );
    Some(Finding {
        could_save: has - after,
        ..finding.fixes(fixes)
    })
}
