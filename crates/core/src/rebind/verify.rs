//! Whether each name went to the PVC that was planned. If one did not, the operation never succeeds.

use serde_json::Value;

use crate::nudge;
use crate::stored::plan::ClaimPlan;
use crate::world::views::{Claim, Node, Operation, Volume};
use crate::world::{Inputs, Next, Verdict, World};
use reseat_api::{Reason, keys};

pub enum Problem {
    /// Waiting may help.
    NotBound(Verdict),
    /// The message says what is wrong.
    WrongClaim(String),
}

/// Describes a new PVC that got past the fence, or was created just before a rollback.
pub fn find_wrong_claim(world: &World, operation: &Operation) -> Option<String> {
    operation.handed_over_claims().find_map(|claim| {
        let difference = difference(world, claim, claim.new_claim(world)?)?;
        Some(format!("the new claim {} {difference}", claim.name))
    })
}

/// How `new` differs from the planned PVC, in a way that waiting will not fix.
fn difference(world: &World, claim: ClaimPlan, new: &Claim) -> Option<String> {
    let planned: Claim = serde_json::from_str(&claim.manifest()?.to_string()).ok()?;
    let (wanted, request) = (&planned.request, &new.request);
    let volume = world.volume_name_of(new);
    if let (Some(chosen), Some(other)) = (claim.chosen(), volume)
        && chosen.name != other
    {
        return Some(format!("took volume {other} instead of {}", chosen.name));
    }
    // The scheduler uses the class, and may choose a node that cannot reach the PV.
    let (class, wanted_class) = (request.class_name(), wanted.class_name());
    if class != wanted_class {
        return Some(format!(
            "has the class {class:?} instead of {wanted_class:?}"
        ));
    }
    if let Some(chosen) = claim.chosen() {
        let volume = world.get::<Volume>("", &chosen.name)?;
        let is_too_small = !volume.is_bound_to(new) && !volume.is_enough_for(request);
        return is_too_small.then(|| format!("asks for more than volume {} has", chosen.name));
    }
    // A PV that is reserved for the name binds whatever its class.
    if let Some(other) = world.volume_of(new).filter(|pv| pv.class != wanted_class) {
        let (name, class) = (&other.meta.name, &other.class);
        return Some(format!("took volume {name} of the class {class:?}"));
    }
    if request.bytes != wanted.bytes && (volume.is_none() || request.bytes < wanted.bytes) {
        return Some("has another size than was chosen".into());
    }
    let node = planned.meta.annotations.get(keys::SELECTED_NODE)?;
    let is_on_node = match world.volume_of(new) {
        Some(volume) => {
            (world.get::<Node>("", node)).is_none_or(|node| volume.is_reachable_from(node))
        }
        None => new.meta.annotations.get(keys::SELECTED_NODE) == Some(node),
    };
    (!is_on_node).then(|| format!("does not get its volume on node {node}"))
}

/// A PVC that names its PV binds without a pod.
pub fn await_binding(inputs: Inputs, operation: &Operation) -> Option<Next> {
    operation.planned_claims().find_map(|claim| {
        let verdict = check_bound(inputs.world, claim).err()?;
        Some(match claim.new_claim(inputs.world) {
            Some(new) => nudge::binder(inputs, new, verdict),
            None => verdict.into(),
        })
    })
}

fn check_bound(world: &World, claim: ClaimPlan) -> Result<(), Verdict> {
    let (name, Some(chosen)) = (claim.name, claim.chosen()) else {
        return Ok(());
    };
    let message = match (world.get(claim.namespace, name)).and_then(|pvc| world.volume_of(pvc)) {
        Some(volume) if volume.meta.uid == chosen.uid => return Ok(()),
        Some(volume) => format!(
            "claim {name} bound to {}, not to the chosen volume {}",
            volume.meta.name, chosen.name
        ),
        None => format!("waiting for claim {name} to bind to volume {}", chosen.name),
    };
    Err(Verdict::new(Reason::ClaimBinding, message))
}

/// For the end of an operation: every PVC has its chosen PV.
pub fn check_finished(world: &World, operation: &Operation) -> Result<(), Problem> {
    if let Some(message) = find_wrong_claim(world, operation) {
        return Err(Problem::WrongClaim(message));
    }
    operation.planned_claims().try_for_each(|claim| {
        check_can_bind(world, claim).map_err(Problem::WrongClaim)?;
        check_bound(world, claim).map_err(Problem::NotBound)?;
        lost_field_managers(world, claim).map_or(Ok(()), |_| {
            let message = format!("waiting for claim {} to be Bound", claim.name);
            Err(Problem::NotBound(Verdict::new(
                Reason::ClaimBinding,
                message,
            )))
        })
    })
}

/// The new PVC and the `managedFields` that it is yet to get.
pub(super) fn lost_field_managers<'w, 'c>(
    world: &'w World,
    claim: ClaimPlan<'c>,
) -> Option<(&'w Claim, &'c Value)> {
    let entries = claim.manifest()?.pointer("/metadata/managedFields")?;
    let new = (claim.new_claim(world))
        .filter(|pvc| pvc.meta.reseat_manages_spec && !pvc.meta.deleting)?;
    Some((new, entries))
}

/// Fails if someone has deleted the PVC that got the PV, and the next PVC names that PV too.
fn check_can_bind(world: &World, claim: ClaimPlan) -> Result<(), String> {
    let Some((chosen, new)) = claim.chosen().zip(claim.new_claim(world)) else {
        return Ok(());
    };
    let volume = world.exact::<Volume>("", &chosen.name, &chosen.uid);
    if volume.is_some_and(|volume| volume.claim_uid().is_none_or(|uid| new.meta.uid == uid)) {
        return Ok(());
    }
    Err(format!(
        "the new claim {} names volume {}, which is gone or was released by an earlier claim",
        claim.name, chosen.name
    ))
}
