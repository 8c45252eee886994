//! A new PV that several nodes can reach does not draw the successor to the receiver's node. The webhook does
//! that, so that the PV need not be detached and attached again, and so that `--to-node` holds.

use serde_json::Value;

use crate::operation::status::Progress;
use crate::transfer::sent_to;
use crate::world::views::{Assigned, Operation, View, Volume};
use crate::world::{Decision, Effect, Inputs, Text};
use reseat_api::{Phase, keys};

/// For the webhook: a new pod's own `affinity`, and the one that it should have. `spec` parses the pod.
pub fn successor_affinity(
    inputs: Inputs,
    namespace: &str,
    spec: impl FnOnce() -> Value,
) -> Option<(Value, Value)> {
    let world = inputs.world;
    let awaits_successor = |op: &&Operation| {
        let is_free = |name: &str| {
            world
                .get::<Volume>("", name)
                .is_some_and(|pv| pv.host.is_none())
        };
        matches!(op.phase(), Phase::Removing | Phase::Recovering)
            && op.copy().is_some()
            && op.status.successor.is_none()
            && !op.status.rolled_back
            && op.is_assigned_to(&inputs.settings.controller_id)
            && (op.status.claims.iter())
                .all(|pin| pin.copy.as_ref().is_some_and(|pv| is_free(&pv.name)))
    };
    let moves = Vec::from_iter(world.all::<Operation>(namespace).filter(awaits_successor));
    let spec = (!moves.is_empty())
        .then(spec)
        .filter(|spec| spec["nodeName"].is_null())?;
    let volumes = spec["volumes"].as_array()?;
    let mounts = |claim: &str| {
        (volumes.iter()).any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim)
    };
    let operation =
        (moves.into_iter()).find(|op| op.status.claims.iter().any(|pin| mounts(&pin.name)))?;
    let (node, own) = (operation.copy()?.to.as_ref()?, &spec["affinity"]);
    Some((
        own.clone(),
        sent_to(own, node, operation.spec.destination.node.is_some()),
    ))
}

/// A pod that requires the receiver's node may be unable to reach the old PVs from there.
pub fn remove_pod_with_affinity(Progress { inputs, operation }: Progress) -> Option<Decision> {
    operation
        .copy()
        .and(operation.spec.destination.node.as_ref())?;
    let mut users = (operation.planned_claims()).flat_map(|claim| {
        Vec::from_iter(
            inputs
                .world
                .pods_mounting(claim.namespace, &Text::from(claim.name)),
        )
    });
    let sent = users.find(|pod| {
        pod.node.is_none() && !pod.meta.deleting && pod.meta.annotations.has(keys::AFFINITY_BEFORE)
    })?;
    Some(Decision::act(Effect::Evict(sent.pin())))
}
