//! The steps that evict the pod. A squatter is evicted too: a later pod of the replica that was scheduled
//! with an old PVC, and so blocks its deletion.

use super::stalemate::needs_open_gate;
use crate::operation::status::Progress;
use crate::world::disruption::{self, Route};
use crate::world::views::{Operation, Pod, View};
use crate::world::words::listing;
use crate::world::{Decision, Effect, Verdict, World};
use reseat_api::{Reason, keys};

pub fn pinned<'a>(Progress { inputs, operation }: Progress<'a>) -> Option<&'a Pod> {
    (inputs.world).exact(
        &operation.meta.namespace,
        &operation.spec.pod,
        &operation.spec.pod_uid,
    )
}

/// Whether none of its containers runs, or can ever start on a Terminating PVC.
pub fn has_stopped(pod: &Pod) -> bool {
    pod.is_finished() || pod.node.is_none()
}

pub fn is_squatter(world: &World, operation: &Operation, pod: &Pod) -> bool {
    pod.node.is_some()
        && operation.has_owner(pod.meta.owner.as_deref())
        && operation
            .old_claims(world)
            .any(|(claim, _)| pod.mounts(claim.name))
}

pub fn stop(progress: Progress) -> Option<Decision> {
    evict_until(progress, |pod| pod.meta.deleting && has_stopped(pod))
}

pub fn remove(progress: Progress) -> Option<Decision> {
    evict_until(progress, |_| false)
}

fn evict_until(progress: Progress, is_done: impl Fn(&Pod) -> bool) -> Option<Decision> {
    let (world, operation) = (progress.inputs.world, progress.operation);
    let namespace = &operation.meta.namespace;
    let is_due = |pod: &&Pod| {
        !is_done(pod)
            && (pod.meta.uid == operation.spec.pod_uid || is_squatter(world, operation, pod))
    };
    // A Deployment's next pod has another name.
    let users = (operation
        .old_claims(world)
        .filter(|(claim, _)| claim.manifest().is_some()))
    .flat_map(|(_, old)| world.pods_mounting(namespace, &old.meta.name));
    let pod = (world
        .get(namespace, &operation.spec.pod)
        .into_iter()
        .chain(users))
    .find(is_due)?;
    if !operation.acts_on(pod) {
        let message = format!(
            "a new pod {} was scheduled with a claim that is being deleted, and is evicted too",
            pod.meta.name
        );
        return Some(
            progress.note(Verdict::new(Reason::Squatter, message), |status| {
                status.squatter_uid = Some(pod.meta.uid.to_string())
            }),
        );
    }
    if pod.meta.deleting {
        return Some(progress.hold(Verdict::new(
            Reason::PodTerminating,
            why_terminating(world, pod),
        )));
    }
    Some(match disruption::route(world, pod) {
        Ok(Route::Evict) => Decision::act(Effect::Evict(pod.pin())),
        Ok(Route::Delete) => Decision::act(Effect::Delete(pod.pin())),
        Err(_) if needs_open_gate(world, pod) => Decision::act(Effect::SetGate(pod.pin(), true)),
        Err(verdict) => progress.hold(verdict),
    })
}

fn why_terminating(world: &World, pod: &Pod) -> String {
    let (name, finalizers) = (&pod.meta.name, pod.meta.finalizers.iter());
    let finalizers = listing(
        finalizers
            .map(|name| &**name)
            .filter(|name| *name != keys::HAND_OVER),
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
