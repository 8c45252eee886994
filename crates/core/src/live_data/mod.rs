//! Which data would be lost if some nodes were destroyed now. The holder and every command take their answer
//! from here.
//!
//! Data is live while a PVC has it, a PVC is to get it, or an operation may still need it. A PV that is
//! kept only for undo is not live, and neither is an ephemeral volume.

mod locate;
#[cfg(test)]
mod tests;

pub use locate::bound_claim;

use std::collections::{BTreeSet, HashMap};

use crate::placement::Topology;
use crate::stored::volume::{Purpose, replaced_by};
use crate::volume::Mode;
use crate::world::views::{Claim, ClaimRef, Class, Operation, Volume, VolumePhase};
use crate::world::{Kind, Read, Text, World, record};
use locate::{Locator, Place};
use reseat_api::{Phase, keys};

pub struct LiveVolume<'a> {
    pub volume: &'a Volume,
    pub claim: ClaimRef,
    /// None for a hostPath PV that names no node. It may have data on any.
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
    let (pins, mut locator) = (pins_by_volume(world), Locator::new(world, topology, nodes));
    let live = |volume: &'a Volume| {
        let node = match locator.locate(volume) {
            Place::On(node) => Some(node),
            Place::Unknown => None,
            Place::Elsewhere => return None,
        };
        world.depend_on(volume);
        if let Some(claim) = &volume.claim_ref {
            record::require_fresh(|| Read::all(Kind::Operation, &claim.namespace));
        }
        let pin = pins.get(&*volume.meta.uid);
        let claim = match pin.filter(|pin| pin.is_needed) {
            Some(pin) => ClaimRef::new(&pin.operation.meta.namespace, pin.claim, None),
            None => claim_that_needs(world, volume)?.clone(),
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
        Some(_) if replaced_by(volume).is_some() => false,
        // If it is Bound, its namespace may not have been read.
        Some(_) => volume.phase == VolumePhase::Bound || awaits_same_claim(world, volume),
    };
    is_needed.then_some(claim)
}

/// Whether its class gives it to the next PVC of the same name.
fn awaits_same_claim(world: &World, volume: &Volume) -> bool {
    let mode = (world.get::<Class>("", &volume.class))
        .and_then(|class| class.meta.annotations.get(keys::RECLAIM));
    volume.is_retained() && mode == Some(Mode::SameClaim.as_str())
}

fn is_temporary(pvc: &Claim) -> bool {
    pvc.meta.mover_of().is_some() || pvc.is_ephemeral()
}
