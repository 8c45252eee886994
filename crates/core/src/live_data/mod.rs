//! Which data would be lost if some nodes were destroyed now. Every command takes its answer from here.
//!
//! Data is live while a PVC has it, a PVC is to get it, or an operation may still need it. A PV that is
//! kept only for undo is not live, and neither is an ephemeral volume.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use crate::placement::Topology;
use crate::stored::volume::{Purpose, replaced_by};
use crate::world::views::{Claim, ClaimRef, Host, Operation, Volume, VolumePhase, names_an_area};
use crate::world::{Kind, Text, World};
use reseat_api::{Phase, keys};

pub struct LiveVolume<'a> {
    pub volume: &'a Volume,
    pub claim: ClaimRef,
    /// None for a hostPath PV that names no node and has no pod. It may be on any node.
    pub node: Option<Text>,
    /// The operation that is acting on it, or has failed to.
    pub operation: Option<&'a Operation>,
}

/// Its time is linear in the number of objects. The nodes need not exist any more.
pub fn on<'a>(
    world: &'a World,
    topology: &Topology,
    nodes: &BTreeSet<&str>,
) -> Vec<LiveVolume<'a>> {
    let pins = pins_by_volume(world);
    let live = |volume: &'a Volume| {
        let pin = pins.get(&*volume.meta.uid);
        let claim = match pin.filter(|pin| pin.is_needed) {
            Some(pin) => ClaimRef::new(&pin.operation.meta.namespace, pin.claim, None),
            None => claim_that_needs(world, volume)?.clone(),
        };
        let node = match place(world, topology, volume)? {
            Place::OneOf(names) => Some(names.into_iter().find(|name| nodes.contains(&**name))?),
            Place::EachOf(names) if names.iter().all(|name| nodes.contains(&**name)) => {
                Some(names.into_iter().next()?)
            }
            Place::EachOf(_) => return None,
            Place::Unknown => None,
        };
        Some(LiveVolume {
            volume,
            claim,
            node,
            operation: pin.map(|pin| pin.operation),
        })
    };
    let mut found = Vec::from_iter(world.all("").filter_map(live));
    found.sort_by_cached_key(|live| (live.node.clone(), live.claim.to_string()));
    found
}

struct Pin<'a> {
    operation: &'a Operation,
    claim: &'a str,
    /// Whether the operation may give this PV to the PVC.
    is_needed: bool,
}

/// Keyed by the PV's UID.
fn pins_by_volume(world: &World) -> HashMap<&str, Pin<'_>> {
    let mut pins = HashMap::new();
    let operations = world.all::<Operation>("");
    for operation in operations.filter(|op| op.is_open() || op.has_failed_hand_over()) {
        let is_undecided = is_undecided(operation);
        for pin in &operation.status.claims {
            let is_restoring = is_undecided || operation.phase().is_before_commit();
            let ends = [
                (&pin.volume, is_undecided),
                (&pin.copy, is_undecided),
                (&pin.restore, is_restoring),
            ];
            for (pv, is_needed) in ends {
                let Some(pv) = pv else { continue };
                if is_needed || !pins.contains_key(&*pv.uid) {
                    pins.insert(
                        &*pv.uid,
                        Pin {
                            operation,
                            claim: &pin.name,
                            is_needed,
                        },
                    );
                }
            }
        }
    }
    pins
}

/// Whether it has committed, and either of a PVC's volumes may still be the one that the PVC gets.
fn is_undecided(operation: &Operation) -> bool {
    let may_roll_back = || {
        !operation.status.rolled_back
            && (operation.copy()).is_some_and(|copy| !copy.used && copy.pause_millis.is_none())
    };
    operation.has_failed_hand_over()
        || operation.phase().is_removing()
        || operation.phase() == Phase::Recovering && may_roll_back()
}

fn claim_that_needs<'a>(world: &World, volume: &'a Volume) -> Option<&'a ClaimRef> {
    let claim = volume.claim_ref.as_ref()?;
    let is_needed = match &claim.uid {
        None => (volume.state().reservation).is_none_or(|held| held.purpose != Purpose::Spare),
        Some(uid) if world.exists(Kind::Claim, &claim.namespace, &claim.name, uid) => {
            bound_claim(world, volume).is_none_or(|pvc| !is_temporary(pvc))
        }
        // Its namespace may not have been read.
        Some(_) => volume.phase == VolumePhase::Bound && replaced_by(volume).is_none(),
    };
    is_needed.then_some(claim)
}

pub fn bound_claim<'a>(world: &'a World, volume: &Volume) -> Option<&'a Claim> {
    let claim = volume.claim_ref.as_ref()?;
    (world.get(&claim.namespace, &claim.name)).filter(|pvc| volume.is_bound_to(pvc))
}

/// An ephemeral volume's PVC, or a mover's.
fn is_temporary(pvc: &Claim) -> bool {
    pvc.meta.mover_of().is_some()
        || (pvc.meta.owner.as_ref()).is_some_and(|owner| owner.kind == Kind::Pod.name())
}

enum Place {
    /// Several nodes may share the label that names its host.
    OneOf(Vec<Text>),
    /// Its node affinity lists these, as for a volume that its driver replicates.
    EachOf(Vec<Text>),
    Unknown,
}

/// None for storage that outlives any node.
fn place(world: &World, topology: &Topology, volume: &Volume) -> Option<Place> {
    let pvc = bound_claim(world, volume);
    // A pod shows where the data is, even if its node's labels have changed.
    let users =
        (pvc.into_iter()).flat_map(|pvc| world.pods_mounting(&pvc.meta.namespace, &pvc.meta.name));
    let mut names = Vec::from_iter(users.filter_map(|pod| pod.node.clone()));
    if let Some(host) = topology.host_of(volume) {
        names.extend(nodes_at(topology, &host));
        return Some(Place::OneOf(names));
    }
    if volume.affinity.is_some() {
        let is_zonal = volume.path.is_none() && volume.has_affinity_for(names_an_area);
        let reachable = || {
            topology
                .nodes()
                .filter(|node| volume.is_reachable_from(node))
        };
        let reachable =
            (!is_zonal).then(|| Vec::from_iter(reachable().map(|node| node.meta.name.clone())))?;
        return Some(match volume.path {
            Some(_) if names.is_empty() => Place::OneOf(reachable),
            Some(_) => Place::OneOf(names),
            None => Place::EachOf(reachable),
        });
    }
    volume.path.as_ref()?;
    names.extend(
        pvc?.meta
            .annotations
            .get(keys::SELECTED_NODE)
            .map(Text::from),
    );
    Some(match names.is_empty() {
        true => Place::Unknown,
        false => Place::OneOf(names),
    })
}

fn nodes_at(topology: &Topology, host: &Host) -> Vec<Text> {
    match topology.nodes_with(&host.key, &host.value) {
        [] => vec![host.value.clone()],
        nodes => nodes.iter().map(|node| node.meta.name.clone()).collect(),
    }
}
