//! Checks StorageClasses for static pools with no spare PV, and for missing or wrong node keys.

use std::collections::BTreeMap;

use super::storage_index::{Disk, StorageIndex, size_of};
use super::{Finding, Severity, Subject};
use crate::placement::largest_spares;
use crate::volume::is_kept;
use crate::world::views::{Class, Volume};
use crate::world::{Kind, Text, words};
use reseat_api::keys;

fn by_class<'a>(index: &'a StorageIndex) -> BTreeMap<&'a Text, Vec<&'a Disk<'a>>> {
    let mut classes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for disk in index.disks.values() {
        classes.entry(&disk.volume.class).or_default().push(disk);
    }
    classes
}

/// A static pool may have no StorageClass object.
fn subject<'a>(index: &'a StorageIndex, name: &str) -> Subject<'a> {
    (index.world.get::<Class>("", name)).map_or_else(
        || Subject::unread(words::object(Kind::Class, name)),
        Subject::of,
    )
}

pub fn spares(index: &StorageIndex) -> Vec<Finding> {
    let world = index.world;
    let largest = largest_spares(world, &index.topology);
    let mut kept = BTreeMap::new();
    for volume in world.all::<Volume>("") {
        *kept.entry(&volume.class).or_insert(0) += usize::from(is_kept(volume));
    }
    let finding = |(class, mut disks): (&Text, Vec<&Disk>)| {
        let is_static = world
            .get("", class)
            .map_or(!class.is_empty(), Class::is_static);
        disks.retain(|disk| {
            let spare = largest.get(&(&**class, disk.volume.block));
            is_static
                && disk.host.is_some()
                && disk.is_needed()
                && spare.is_none_or(|bytes| *bytes < disk.claim.request.bytes)
        });
        let needed = disks.iter().map(|disk| disk.claim.request.bytes).max()?;
        let message = format!(
            "this static pool has no spare of {} on a schedulable node, so {} could be neither replaced nor moved; add a PersistentVolume",
            words::size(needed),
            words::count(disks.len(), "claim")
        );
        let finding = subject(index, class).finding(
            Severity::Warning,
            "NoSpareVolume",
            size_of(disks),
            message,
        );
        Some(match kept.get(class) {
            Some(&count @ 1..) => finding.fix(
                &format!("To see its {}", words::count(count, "kept volume")),
                "reseat volumes -A".into(),
            ),
            _ => finding.fix("To see the pool", "kubectl get pv".into()),
        })
    };
    by_class(index).into_iter().filter_map(finding).collect()
}

pub fn node_keys(index: &StorageIndex) -> Vec<Finding> {
    let topology = &index.topology;
    let unnamed = |name: &Text, disks: &[&Disk]| {
        let mut unknown = disks
            .iter()
            .copied()
            .filter(|disk| disk.volume.host.is_none() && disk.host.is_some());
        let bytes = size_of(unknown.clone());
        let (message, command) =
            unknown.find_map(|disk| index.survey.unknown_node_key(topology, disk.volume))?;
        let finding =
            subject(index, name).finding(Severity::Warning, "NodeKeyUnnamed", bytes, message);
        Some(finding.fix("If no other node can ever reach such a volume", command))
    };
    let wrong = |name: &Text, disks: &[&Disk]| {
        let class = index.world.get::<Class>("", name)?;
        let key = class.meta.annotations.get(keys::NODE_KEY)?;
        let is_shared = |value| {
            let nodes = topology.nodes_with(key, value).iter();
            nodes.filter(|node| !node.is_out_of_service()).count() > 1
        };
        let fault = match () {
            () if class.node_key().is_none() => {
                "names an area and not a node, so reseat ignores it"
            }
            () if topology.values(key).any(is_shared) => {
                "has the same value on several nodes, so reseat cannot tell which has a volume"
            }
            () if disks.iter().all(|disk| disk.volume.host.is_none()) => {
                "ties none of its volumes to a node"
            }
            () => return None,
        };
        let message = format!(
            "its annotation {} is {key:?}, a label that {fault}",
            keys::NODE_KEY
        );
        let finding = Subject::of(class).finding(
            Severity::Warning,
            "NodeKeyWrong",
            size_of(disks.iter().copied()),
            message,
        );
        Some(finding.fix(
            "To remove the annotation",
            format!("kubectl annotate sc {name} {}-", keys::NODE_KEY),
        ))
    };
    let has_read = index.survey.has_read(Kind::Volume);
    (by_class(index).into_iter().filter(|_| has_read))
        .filter_map(|(name, disks)| unnamed(name, &disks).or_else(|| wrong(name, &disks)))
        .collect()
}
