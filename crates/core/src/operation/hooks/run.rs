//! Where an action runs, and what proves that it has ended when no answer says so.

use std::collections::BTreeMap;

use crate::world::views::{Node, Pod};
use crate::world::{Inputs, World};
use reseat_api::{Hook, HookRun, keys};

pub fn start(Inputs { world, now, .. }: Inputs, hook: &Hook, pod: &Pod) -> HookRun {
    HookRun {
        pod: pod.meta.pinned(),
        node: pod.node.as_deref().map(String::from),
        restarts: restarts(hook, pod),
        deadline: hook.time_limit().after(now),
        leader_since: world.leading_since,
        lost: false,
    }
}

/// None if it is gone, or reported as finished.
pub fn live_pod<'a>(run: &HookRun, world: &'a World, namespace: &str) -> Option<&'a Pod> {
    (world.exact::<Pod>(namespace, &run.pod.name, &run.pod.uid)).filter(|pod| !pod.is_finished())
}

/// Kubernetes removes the pods of a lost node without stopping them. A Ready kubelet does stop
/// them, and the out-of-service taint says that the machine is off.
pub fn has_pod_stopped(run: &HookRun, world: &World, namespace: &str) -> bool {
    let node = (run.node.as_ref()).and_then(|name| world.get::<Node>("", name));
    live_pod(run, world, namespace).is_none()
        && node.is_some_and(|node| node.ready || node.is_out_of_service())
}

pub fn has_container_restarted(run: &HookRun, pod: &Pod) -> bool {
    let has_restarted = |(container, before): (&String, &u32)| {
        (pod.restarts.iter()).any(|(name, count)| name == container && count > before)
    };
    !run.restarts.is_empty() && run.restarts.iter().all(has_restarted)
}

/// A command runs in the container that kubectl exec would take. Any container may serve a port.
fn restarts(hook: &Hook, pod: &Pod) -> BTreeMap<String, u32> {
    let names = || pod.restarts.iter().map(|(name, _)| &**name);
    let default = (pod.meta.annotations.get(keys::DEFAULT_CONTAINER))
        .filter(|default| names().any(|name| name == *default));
    let chosen = (hook.exec.as_ref())
        .and_then(|exec| exec.container.as_deref().or(default).or(names().next()));
    (pod.restarts.iter())
        .filter(|(name, _)| chosen.is_none_or(|chosen| name == chosen))
        .map(|(name, count)| (name.to_string(), *count))
        .collect()
}
