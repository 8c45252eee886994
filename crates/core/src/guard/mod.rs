//! Keeps a storage driver's controller up while its volumes are attached.
//!
//! A drain that evicts the last pod of a CSI controller leaves nobody to detach the volumes. So an
//! annotated Deployment gets a PodDisruptionBudget for exactly as long as it is needed.

#[cfg(test)]
mod tests;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::world::views::{Assigned, Attachment, Budget, Deployment, Pod, View};
use crate::world::{Decision, Effect, Guard, Inputs, Kind, Read, Text, Verdict, World, record};
use reseat_api::{Reason, derived_name, keys};

const SUFFIX: &str = "-reseat-guard";

/// The driver that this instance should guard the Deployment for.
pub fn driver_of<'a>(deployment: &'a Deployment, controller_id: &str) -> Option<&'a str> {
    (deployment.meta.annotations.get(keys::GUARD_DRIVER))
        .filter(|_| deployment.is_assigned_to(controller_id))
}

/// The name of the Deployment that a guard belongs to, by its owner or else by its own name.
pub fn deployment_of(budget: &Budget) -> Option<Text> {
    let stem = budget.meta.name.strip_suffix(SUFFIX)?;
    let owner =
        (budget.meta.owner.as_ref()).filter(|owner| budget.meta.name == name_for(&owner.name));
    Some(owner.map_or_else(|| stem.into(), |owner| owner.name.clone()))
}

/// Whether this instance made the PodDisruptionBudget.
pub fn is_guard_of(budget: &Budget, controller_id: &str) -> bool {
    budget.meta.name.ends_with(SUFFIX) && budget.is_assigned_to(controller_id)
}

fn name_for(deployment: &str) -> String {
    match deployment.len() + SUFFIX.len() <= 253 {
        true => format!("{deployment}{SUFFIX}"),
        false => derived_name(deployment, deployment) + SUFFIX,
    }
}

pub fn decide(inputs: Inputs, namespace: &str, name: &str) -> Decision {
    let (world, id) = (inputs.world, &inputs.settings.controller_id);
    let guard_name = name_for(name);
    let namesake = world.get::<Budget>(namespace, &guard_name);
    let deployment =
        (world.get::<Deployment>(namespace, name)).filter(|deployment| !deployment.meta.deleting);
    let Some((deployment, driver)) =
        deployment.zip(deployment.and_then(|deployment| driver_of(deployment, id)))
    else {
        let leftover = namesake.filter(|budget| is_guard_of(budget, id) && !budget.meta.deleting);
        return leftover.map_or(Decision::DONE, |guard| {
            Decision::act(Effect::Delete(guard.pin()))
        });
    };
    if !world.has_pods_of(namespace) {
        return Decision::DONE;
    }
    let ours =
        namesake.filter(|pdb| is_guard_of(pdb, id) || pdb.meta.is_owned_by(&deployment.meta.uid));
    let pods: Vec<&Pod> = (world.pods_matching(&deployment.meta.namespace, &deployment.selector))
        .filter(|pod| !pod.is_finished())
        .collect();
    let needed = is_needed(world, deployment, driver, &pods);
    let obstacle =
        overlapping(world, deployment, &pods, ours).or(namesake.filter(|_| ours.is_none()));
    let say = |reason, message: String| Verdict::new(reason, message).about(deployment);
    let lift = |guard: &Budget, why: String| match guard.meta.deleting {
        true => Decision::DONE,
        false => Decision::announce(Effect::Delete(guard.pin()), say(Reason::GuardLifted, why)),
    };
    match (needed, obstacle, ours) {
        (false, _, None) => Decision::DONE,
        (false, _, Some(guard)) => {
            record::require_fresh(|| Read::all(Kind::Attachment, ""));
            lift(guard, format!("no volume of {driver} depends on it"))
        }
        (true, Some(other), Some(guard)) => lift(
            guard,
            format!("PodDisruptionBudget {} covers its pods", other.meta.name),
        ),
        (true, Some(other), None) => {
            let message = format!(
                "not guarded: PodDisruptionBudget {} is in the way, and two on one pod make every eviction fail",
                other.meta.name
            );
            Decision::wait(say(Reason::GuardOverlap, message))
        }
        (true, None, Some(guard)) if is_intact(guard, deployment, id) => Decision::DONE,
        (true, None, current) => {
            let guard = Guard {
                name: Text::from(&guard_name),
                deployment: deployment.pin(),
                selector: deployment.selector.clone(),
                controller_id: id.into(),
            };
            let message =
                format!("{guard_name} keeps one pod up while volumes of {driver} are attached");
            let effect = Effect::PutGuard(current.map(View::pin), guard);
            Decision::announce(effect, say(Reason::Guarded, message))
        }
    }
}

/// A lone replica can never be evicted under its guard, so it is guarded only for its own node.
fn is_needed(world: &World, deployment: &Deployment, driver: &str, pods: &[&Pod]) -> bool {
    let mut attachments =
        (world.all::<Attachment>("")).filter(|attachment| attachment.spec.attacher == driver);
    match deployment.replicas {
        0 => false,
        1 => attachments.any(|attachment| {
            pods.iter()
                .any(|pod| pod.node.as_ref() == Some(&attachment.spec.node_name))
        }),
        _ => attachments.next().is_some(),
    }
}

fn overlapping<'a>(
    world: &'a World,
    deployment: &Deployment,
    pods: &[&Pod],
    ours: Option<&Budget>,
) -> Option<&'a Budget> {
    // Of two guards that overlap, the one with the first name stays.
    let yields = |other: &Budget| {
        ours.is_some_and(|ours| {
            let is_guard = other.meta.name.ends_with(SUFFIX) && other.controller_id().is_some();
            ours.meta.uid == other.meta.uid || (is_guard && ours.meta.name < other.meta.name)
        })
    };
    (world.all::<Budget>(&deployment.meta.namespace)).find(|other| {
        let mut labels = pods.iter().map(|pod| &pod.meta.labels);
        !yields(other)
            && (other.covers(&deployment.pod_labels) || labels.any(|labels| other.covers(labels)))
    })
}

fn is_intact(guard: &Budget, deployment: &Deployment, id: &str) -> bool {
    guard.spec.selector.as_ref() == Some(&deployment.selector)
        && guard.spec.min_available == Some(IntOrString::Int(1))
        && guard.always_allows_unhealthy()
        && guard.meta.is_owned_by(&deployment.meta.uid)
        && is_guard_of(guard, id)
}
