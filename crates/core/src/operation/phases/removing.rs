//! Removing: past the commit. Keep the volumes, delete the claims, and only then evict the pod. The
//! other way round, the successor would take the old disk. A [`hand_over`] adds its own stages,
//! and so does [`moving`].

use super::pins::{self, remaining};
use super::progress::Progress;
use super::stalemate::needs_open_gate;
use super::{hand_over, hooks, in_place, moving};
use crate::operation::listing;
use crate::volume;
use crate::world::disruption::{self, Route};
use crate::world::views::{Pod, View, Volume};
use crate::world::{Decision, Effect, Kind, Read, Verdict, World};
use reseat_api::{Phase, Reason, keys};

/// Each gives the next thing to do or wait for, or None once it is complete.
type Stage = fn(Progress) -> Option<Decision>;

const STAGES: [Stage; 18] = [
    hand_over::turn_back_if_called_off,
    hand_over::update_fence,
    |progress| {
        progress
            .operation
            .status
            .rolled_back
            .then(|| moving::tidy(progress))?
    },
    hand_over::reserve_volumes,
    keep_volumes,
    hand_over::hold_claims,
    moving::hold_pod,
    delete_claims,
    moving::note_stop,
    moving::tidy,
    remove_pod,
    moving::copy_last,
    await_claims,
    hand_over::end_if_a_claim_is_wrong,
    in_place::wipe,
    hooks::before_start,
    hand_over::release_and_create_claims,
    hand_over::await_binding,
];

pub fn decide(progress: Progress) -> Decision {
    let decision = STAGES
        .iter()
        .find_map(|stage| stage(progress))
        .unwrap_or_else(|| finish(progress));
    moving::deadline(progress)
        .into_iter()
        .fold(decision, Decision::recheck_at)
}

fn finish(progress: Progress) -> Decision {
    let operation = progress.operation;
    let message = match &*operation.spec.pod_uid {
        "" => "its claims have their volumes".into(),
        _ => format!("pod {} is gone", operation.spec.pod),
    };
    let removed = progress.advance(
        Phase::Recovering,
        Verdict::new(Reason::Removed, message),
        |_| {},
    );
    removed.confirming(pins::read_pod_and_claims(operation))
}

fn keep_volumes(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    // A claim that was unbound at the commit may have bound since.
    let newly_bound = remaining(world, operation).find_map(|(pin, claim)| {
        let volume = world.volume_of(claim)?.meta.pinned();
        (pin.volume.as_ref() != Some(&volume)).then_some((pin, volume))
    });
    if let Some((pin, volume)) = newly_bound {
        let message = format!("claim {} has bound to volume {}", pin.name, volume.name);
        return Some(
            progress.note(Verdict::new(Reason::Committed, message), |status| {
                let pins = status
                    .claims
                    .iter_mut()
                    .filter(|other| other.uid == pin.uid);
                pins.for_each(|pin| pin.set_volume(Some(volume.clone())));
            }),
        );
    }
    operation.status.claims.iter().find_map(|pin| {
        let pinned = pin.volume.as_ref().filter(|_| !pin.is_in_place())?;
        let volume = world.exact::<Volume>("", &pinned.name, &pinned.uid)?;
        volume::needs_marking(volume, operation, pin)
            .then(|| Decision::act(volume::mark_replaced(world, volume, operation, &pin.uid)))
    })
}

fn delete_claims(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (pin, claim) = remaining(world, operation).find(|(_, claim)| !claim.meta.deleting)?;
    let bound = claim.volume.as_deref();
    if let Some(target) = pins::left_to_owner(pin)
        && bound.is_none()
        && pin.volume.is_none()
    {
        // Deleting it now could catch it binding to the restored volume.
        let message = format!("waiting for claim {} to bind to volume {target}", pin.name);
        return Some(progress.hold(Verdict::new(Reason::ClaimBinding, message)));
    }
    if let Some(name) = bound.filter(|name| {
        world.object(Kind::Volume, "", name).is_some() && world.get::<Volume>("", name).is_none()
    }) {
        let message = format!("volume {name} cannot be read, so it cannot be kept");
        return Some(progress.hold(Verdict::new(Reason::Undecodable, message)));
    }
    let reads = pins::read(operation, pin)
        .into_iter()
        .chain(bound.map(|name| Read::one(Kind::Volume, "", name)))
        .chain(hand_over::read_all(operation));
    Some(Decision::act(Effect::Delete(claim.pin())).confirming(reads))
}

fn remove_pod(progress: Progress) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let (namespace, status) = (&operation.meta.namespace, &operation.status);
    // A move's pod is held until the last pass is over, and a Deployment's next one has another name.
    let is_in_the_way =
        |pod: &&Pod| !(operation.is_copying() && pod.meta.deleting && pins::has_stopped(pod));
    let named = world
        .get::<Pod>(namespace, &operation.spec.pod)
        .filter(is_in_the_way);
    let pod = named.or_else(|| {
        let claims = remaining(world, operation).filter(|(pin, _)| pin.replacement.is_some());
        let mut users =
            claims.flat_map(|(_, claim)| world.pods_mounting(namespace, &claim.meta.name));
        users.find(|pod| is_in_the_way(pod) && pins::is_squatter(world, operation, pod))
    })?;
    let (name, uid) = (&pod.meta.name, &*pod.meta.uid);
    let mut reads = pins::read_pod_and_claims(operation);
    reads.extend(named.is_none().then(|| Read::of(pod)));
    if uid != operation.spec.pod_uid {
        if !pins::is_squatter(world, operation, pod) {
            return None;
        }
        if Some(uid) != status.squatter_uid.as_deref() {
            let message = format!(
                "a new pod {name} came up on a claim that is being deleted, and is evicted too"
            );
            let pinned = progress.note(Verdict::new(Reason::Squatter, message), |status| {
                status.squatter_uid = Some(uid.into())
            });
            return Some(pinned.confirming(reads));
        }
        // The claim may have been read just before it went, and the pod once it ran on the next one.
        reads.extend(remaining(world, operation).map(|(_, claim)| {
            Read::After(
                uid.into(),
                Kind::Claim,
                namespace.clone(),
                claim.meta.name.clone(),
            )
        }));
    }
    if pod.meta.deleting {
        return Some(progress.hold(Verdict::new(
            Reason::PodTerminating,
            terminating(world, pod),
        )));
    }
    Some(match disruption::route(world, pod) {
        Err(_) if needs_open_gate(world, pod) => Decision::act(Effect::SetGate(pod.pin(), true))
            .confirming([
                Read::all(Kind::Budget, namespace),
                Read::all(Kind::Pod, namespace),
            ]),
        Err(verdict) => progress.hold(verdict),
        Ok(Route::Evict) => Decision::act(Effect::Evict(pod.pin())).confirming(reads),
        Ok(Route::Delete) => Decision::act(Effect::Delete(pod.pin()))
            .confirming(reads)
            .confirming([
                Read::all(Kind::Budget, namespace),
                Read::all(Kind::Pod, namespace),
            ]),
    })
}

fn terminating(world: &World, pod: &Pod) -> String {
    let (name, finalizers) = (
        &pod.meta.name,
        listing(
            pod.meta
                .finalizers
                .iter()
                .map(|name| &**name)
                .filter(|it| *it != keys::HAND_OVER),
        ),
    );
    match world.node_of(pod) {
        _ if !finalizers.is_empty() => {
            format!("pod {name} is terminating; its finalizers are {finalizers}")
        }
        Some(node) if !node.ready && !node.is_out_of_service() => format!(
            "pod {name} is terminating on node {}, which is not Ready; if the node is off for good, delete it or taint it {}",
            node.meta.name,
            keys::OUT_OF_SERVICE
        ),
        _ => format!("pod {name} is terminating"),
    }
}

fn await_claims(progress: Progress) -> Option<Decision> {
    let world = progress.inputs.world;
    let (_, claim) =
        remaining(world, progress.operation).find(|(_, it)| !hand_over::is_only_held(it))?;
    let meta = &claim.meta;
    let users = listing(
        world
            .pods_holding(&meta.namespace, &meta.name)
            .map(|pod| &*pod.meta.name),
    );
    let message = match users.is_empty() {
        true => format!(
            "claim {} waits for its finalizers: {}",
            meta.name,
            listing(meta.finalizers.iter().map(|name| &**name))
        ),
        false => format!(
            "claim {} cannot go while these pods exist: {users}",
            meta.name
        ),
    };
    Some(progress.hold(Verdict::new(Reason::ClaimTerminating, message)))
}
