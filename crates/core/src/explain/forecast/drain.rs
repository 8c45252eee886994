//! Simulates a node event, and a drain that retries evictions until they succeed.

use std::borrow::Cow;

use super::draft::draft;
use super::installation::Liveness;
use super::node_event::NodeEvent;
use super::run::Run;
use super::steps::Step;
use super::survey::{Survey, volumes_on};
use crate::live_data::bound_claim;
use crate::operation::{Answer, Subject, decide_eviction, retirement, triggers};
use crate::world::disruption;
use crate::world::views::{Claim, Host, Node, Operation, Pod, View};
use crate::world::{Effect, World, edited};
use reseat_api::{Action, keys};

/// The pods that a drain would evict, and the Pending pods whose PVs are on the node.
pub fn pods_affected<'a>(world: &'a World, node: &'a Node) -> impl Iterator<Item = &'a Pod> {
    let stays = |pod: &Pod| {
        pod.meta.mover_of().is_some()
            || pod.meta.labels.has(keys::HOLDER)
            || (pod.meta.owner.as_ref())
                .is_some_and(|owner| owner.kind == "DaemonSet" || owner.kind == "Node")
    };
    let is_tied = move |pod: &Pod| {
        let mut volumes = world
            .claims_of(pod)
            .filter_map(|claim| world.volume_of(claim));
        volumes.any(|volume| volume.host.as_ref().is_some_and(|host| host.is(node)))
    };
    world.all::<Pod>("").filter(move |pod| match &pod.node {
        Some(name) => *name == node.meta.name && !stays(pod),
        None => is_tied(pod),
    })
}

/// The operations that the event would open on PVCs that no pod uses, each with a stand-in for its pod.
pub fn without_pods<'a>(
    survey: &'a Survey,
    node: &'a Node,
    event: NodeEvent,
) -> Vec<(Cow<'a, Pod>, Operation)> {
    let world = &survey.world;
    let cordoned = Node {
        cordoned: true,
        ..node.clone()
    };
    let is_hit = |action, host: &Host| {
        host.is(node)
            && match event {
                NodeEvent::Retire => true,
                NodeEvent::Drain => {
                    action == Action::Move && cordoned.is_cordoned_in_managed_pool()
                }
                NodeEvent::Loss => false,
            }
    };
    let opened = |claim: &'a Claim| {
        let subject = Subject::of_claim(world, claim);
        let (consent, namespace) = (subject.consent()?, &claim.meta.namespace);
        let is_running = (survey.installation(&consent.policy.spec.controller_id))
            .is_none_or(|found| found.liveness != Liveness::Stopped);
        let spec = retirement::operation_for(world, consent, &subject, is_hit)?;
        let is_due = is_running
            && subject.pod.is_none()
            && !subject.workload.wants(&subject.replica)
            && spec
                .claims
                .first()
                .is_some_and(|first| claim.meta.name == *first);
        let open = triggers::operations_on(world, namespace, &spec)
            .find(|op| op.is_open() && !op.is_dormant());
        is_due.then(|| {
            (
                subject.stand_in(),
                open.cloned()
                    .unwrap_or_else(|| draft(namespace, spec, survey.now)),
            )
        })
    };
    (volumes_on(world, &node.meta.name).filter_map(|pv| bound_claim(world, pv)))
        .filter_map(opened)
        .collect()
}

pub fn begin<'a>(run: &mut Run<'a>, node: &'a Node, event: NodeEvent) {
    let world = &run.survey.world;
    run.track(pods_affected(world, node));
    run.node = Some((node, event));
    if event == NodeEvent::Loss {
        run.model.remove(&node.pin());
    } else {
        // A drain does not wait for an instance that is down, because the webhook fails open.
        let is_down = |id: &str| {
            run.survey
                .installation(id)
                .is_some_and(|found| found.liveness == Liveness::Stopped)
        };
        run.instances
            .retain(|settings| !is_down(&settings.controller_id));
        let label = [(keys::RETIRE, Some("true"))];
        run.model.edit(&node.pin(), |node: &mut Node| {
            node.cordoned = true;
            if event == NodeEvent::Retire {
                node.meta.labels = edited(&node.meta.labels, &label);
            }
        });
    }
    for subject in run
        .subjects
        .iter_mut()
        .filter(|subject| subject.pod.node.is_some())
    {
        match event {
            NodeEvent::Loss => run.model.apply(&Effect::Delete(subject.pod.pin())),
            _ => subject.awaits_eviction = true,
        }
    }
    if event == NodeEvent::Loss {
        // Assume that the pod garbage collector acts before nodeLossAfter expires.
        run.react();
    }
}

/// Tries once to evict each remaining pod, through reseat's webhook and then the PDBs.
pub fn evict(run: &mut Run) {
    for index in 0..run.subjects.len() {
        let (meta, world) = (&run.subjects[index].pod.meta, &run.model.world);
        let pod = world.exact::<Pod>(&meta.namespace, &meta.name, &meta.uid);
        let Some(pod) = pod
            .filter(|pod| run.subjects[index].awaits_eviction && !pod.meta.deleting)
            .cloned()
        else {
            run.subjects[index].awaits_eviction = false;
            continue;
        };
        let ask =
            |settings| decide_eviction(run.inputs(settings), &meta.namespace, &meta.name, None).0;
        match run
            .instances
            .iter()
            .map(ask)
            .find(|answer| *answer != Answer::Allow)
        {
            Some(Answer::Open(effect, _)) => run.model.apply(&effect),
            Some(_) => {}
            None => {
                let refusal = disruption::route(world, &pod).err();
                if refusal.is_none() {
                    let message = format!("the drain evicts pod {}", meta.name);
                    run.record(Some(Step::on(&pod, run.model.now, "evict-pod", message)));
                    run.model.apply(&Effect::Evict(pod.pin()));
                    run.model.update_pdbs(&meta.namespace);
                }
                run.subjects[index].refusal = refusal;
            }
        }
    }
}
