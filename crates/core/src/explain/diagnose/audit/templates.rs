//! Finds PVCs that differ from their volumeClaimTemplate, so that a new replica would differ too.

use std::collections::{BTreeMap, BTreeSet};

use super::storage_index::{Disk, Origin, StorageIndex, size_of};
use super::{Finding, Severity, Subject};
use crate::operation::Consent;
use crate::operation::storage::Declaration;
use crate::placement::is_static_class;
use crate::world::views::quantity;
use crate::world::words::listing;
use crate::world::{Kind, Text, words};

pub fn check(index: &StorageIndex) -> Vec<Finding> {
    let default = (index.world.default_class()).filter(|_| index.survey.has_read(Kind::Class));
    let default = default.map(|class| &class.meta.name);
    let mut templates: BTreeMap<_, (Origin, Vec<&Disk>, BTreeSet<String>)> = BTreeMap::new();
    for disk in index.disks.values() {
        let Some(origin) = disk.origin.filter(Origin::is_wanted) else {
            continue;
        };
        let differences = differences(index, disk, origin, default);
        if !differences.is_empty() {
            let key = (&origin.set.meta.uid, &origin.template.meta.name);
            let entry = templates
                .entry(key)
                .or_insert((origin, Vec::new(), BTreeSet::new()));
            entry.1.push(disk);
            entry.2.extend(differences);
        }
    }
    (templates.into_values())
        .map(|(origin, disks, differences)| finding(index, origin, &disks, &differences))
        .collect()
}

fn differences(
    index: &StorageIndex,
    disk: &Disk,
    origin: Origin,
    default: Option<&Text>,
) -> Vec<String> {
    let (has, mut wants) = (&disk.claim.request, origin.template.request.clone());
    // A policy reports by itself on what it declares, and gives that to a new replica.
    if let Some(consent) = Consent::for_labels(index.world, &origin.set.meta.namespace, |key| {
        origin.set.pod_template.meta.labels.get(key)
    }) {
        let declared =
            Declaration::of(consent.policy, Some(origin.template), &disk.claim.meta.name);
        if declared.class.is_some() {
            (wants.class, wants.attributes_class) =
                (has.class.clone(), has.attributes_class.clone());
        }
        if declared.size.is_some() || declared.grow.is_some() {
            wants.bytes = has.bytes;
        }
    }
    let class = has.class.clone().unwrap_or_default();
    let is_static = is_static_class(index.world, &class);
    // A static PV that is already large enough needs no expansion.
    let is_enough = is_static && has.bytes < wants.bytes && disk.volume.bytes >= wants.bytes;
    let differences = [
        (wants
            .class
            .as_ref()
            .or(default)
            .filter(|wanted| **wanted != class))
        .map(|wanted| format!("class {class:?}, not {wanted:?}")),
        (has.bytes != wants.bytes && !is_enough).then(|| {
            format!(
                "{}, not {}",
                words::size(has.bytes),
                words::size(wants.bytes)
            )
        }),
        (has.modes != wants.modes).then(|| {
            format!(
                "{}, not {}",
                has.modes.names().join("+"),
                wants.modes.names().join("+")
            )
        }),
        (has.block != wants.block).then(|| "another volume mode".into()),
        (has.attributes_class != wants.attributes_class)
            .then(|| "another VolumeAttributesClass".into()),
    ];
    differences.into_iter().flatten().collect()
}

fn finding(
    index: &StorageIndex,
    Origin { set, template, .. }: Origin,
    disks: &[&Disk],
    differences: &BTreeSet<String>,
) -> Finding {
    let (namespace, name) = (&set.meta.namespace, &template.meta.name);
    let message = format!(
        "its claim template {name} differs from what {} {}: {}",
        listing(disks.iter().map(|disk| &*disk.claim.meta.name)),
        if disks.len() == 1 { "has" } else { "have" },
        Vec::from_iter(differences.iter().take(5).map(|text| &**text)).join("; ")
    );
    let largest = disks.iter().map(|disk| disk.claim.request.bytes).max();
    let grown = largest.filter(|bytes| *bytes > template.request.bytes);
    // A new replica would be too small for its peers' data.
    let severity = if grown.is_some() {
        Severity::Warning
    } else {
        Severity::Info
    };
    let (purpose, size) = match grown {
        Some(bytes) => (
            "To give the template and every claim the largest size",
            format!(" --size {}", quantity::of_bytes(bytes)),
        ),
        None => (
            "To give the claims the template's class and size",
            String::new(),
        ),
    };
    let command = format!(
        "reseat migrate sts/{} --template {name}{size} -n {namespace}",
        set.meta.name
    );
    let is_migrated = |disk: &&Disk| {
        let (has, wants) = (&disk.claim.request, &template.request);
        (has.modes, has.block, &has.attributes_class)
            == (wants.modes, wants.block, &wants.attributes_class)
    };
    let finding = Subject::of(set).finding(
        severity,
        "DiffersFromTemplate",
        size_of(disks.iter().copied()),
        message,
    );
    match disks.iter().all(is_migrated) {
        true => finding
            .fix(purpose, command)
            .fixes(index.allow_moves(namespace, &set.pod_template.meta)),
        false => finding.fix(
            "If the application refills them, to see a roll onto empty claims from the template",
            format!(
                "reseat roll {} --template {name} --dry-run -n {namespace}",
                set.meta.name
            ),
        ),
    }
}
