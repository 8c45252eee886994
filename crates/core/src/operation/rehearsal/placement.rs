//! Where the successor could run: on a node that would take it, reaches the volumes that it has,
//! and has spares or room for those that it needs.

use std::collections::BTreeMap;

use super::{NextClaim, kept_spares, spares};
use crate::operation::roles::is_up;
use crate::operation::subject::Subject;
use crate::operation::work::Work;
use crate::operation::{host_paths, listing, movers, triggers};
use crate::world::views::{Capacity, Class, Node, Operation, Pod, Volume};
use crate::world::{Text, Verdict, World, words};
use reseat_api::{Action, Reason, keys};

/// A spare for each claim that needs one, by the claim's name.
pub type Spares<'a> = Vec<(Text, &'a Volume)>;

pub fn place<'a>(work: &Work<'a>, next: &[NextClaim]) -> Result<Spares<'a>, Verdict> {
    let world = work.inputs.world;
    // A chosen node needs its spare or its room even if no pod is due just now.
    let is_chosen = work.operation.is_move() || next.iter().any(|it| it.node.is_some());
    let pod = (work.subject.next_pod()).or_else(|| is_chosen.then(|| work.subject.stand_in()));
    let Some(pod) = pod.filter(|_| !next.is_empty()) else {
        return Ok(Spares::new());
    };
    let candidates = options(work, &pod, next);
    let admitted = admitted(&candidates);
    let why_no_node = || match candidates.is_empty() {
        true => ties(work, &pod, next),
        false => refusals(&candidates),
    };
    let no_node = || {
        let message = format!(
            "no node would take the successor with its volumes: {}",
            why_no_node()
        );
        Verdict::new(Reason::NoNodeForSuccessor, message)
    };
    if next.iter().any(|it| it.needs_spare(world)) {
        // Its other volumes or its destination leave no node, which no spare would mend.
        if candidates.is_empty() {
            return Err(no_node());
        }
        let nodes: Vec<&Node> = admitted
            .iter()
            .copied()
            .filter(|node| has_room(work, next, node))
            .collect();
        let why = admitted.is_empty().then(why_no_node);
        return spares::find(work, next, &nodes)
            .map_err(|rival| no_spare(work, next, &nodes, why, rival));
    }
    if admitted.iter().any(|node| has_room(work, next, node))
        || may_get_a_new_node(work, &pod, next, admitted.is_empty())
    {
        return Ok(Spares::new());
    }
    Err(match admitted.is_empty() {
        true => no_node(),
        false => Verdict::new(
            Reason::NoCapacity,
            format!(
                "by its CSIStorageCapacity, no node that could run the successor has room for {} while the old volumes are kept; free some space",
                listing(next.iter().map(wanted))
            ),
        ),
    })
}

/// The nodes that would take the successor and have room for its new volumes.
pub fn nodes<'a>(work: &Work<'a>, next: &[NextClaim]) -> Vec<&'a Node> {
    let pod = work
        .subject
        .next_pod()
        .unwrap_or_else(|| work.subject.stand_in());
    let mut nodes = admitted(&options(work, &pod, next));
    nodes.retain(|node| has_room(work, next, node));
    nodes
}

/// A move that may choose avoids retired nodes. One that asks for nothing else asks for another node.
fn options<'a>(work: &Work<'a>, pod: &Pod, next: &[NextClaim]) -> Candidates<'a> {
    let mut nodes = candidates(work.inputs.world, &work.subject, pod, next);
    let may_choose = |it: &NextClaim| it.node.is_none() && it.target.chosen().is_none();
    if !work.operation.is_move() || !next.iter().all(may_choose) {
        return nodes;
    }
    for (node, refusal) in &mut nodes {
        *refusal =
            refusal.or(triggers::is_retiring(node, work.policy).then_some("is being retired"));
    }
    let is_home = |node: &Node| movers::source_node(work) == Some(&node.meta.name);
    let is_alternative = |node: &&Node| {
        !is_home(node) && has_room(work, next, node) && spares::find(work, next, &[node]).is_ok()
    };
    if work.operation.spec.destination.is_empty() && admitted(&nodes).iter().any(is_alternative) {
        nodes.retain(|(node, _)| !is_home(node));
    }
    nodes
}

pub type Candidates<'a> = Vec<(&'a Node, Option<&'static str>)>;

/// The nodes that the volumes leave, each with why it would not take `pod`, if so.
pub fn candidates<'a>(
    world: &'a World,
    subject: &Subject,
    pod: &Pod,
    next: &[NextClaim],
) -> Candidates<'a> {
    let fixed: Vec<&Volume> = staying(world, subject, pod, next)
        .chain(next.iter().filter_map(|it| it.target.chosen()))
        .collect();
    let provisions_on = |next: &NextClaim, node: &Node| {
        let class = world.get::<Class>("", next.class());
        next.node.is_none_or(|name| node.meta.name == name)
            && next
                .zone
                .is_none_or(|zone| node.meta.labels.get(keys::ZONE) == Some(zone))
            && (next.target.chosen().is_some() || class.is_none_or(|it| it.provisions_on(node)))
    };
    let mut nodes = world.judge_nodes(pod);
    nodes.retain(|(node, _)| {
        world.is_blind_to_nodes
            || fixed.iter().all(|it| it.is_reachable_from(node))
                && next.iter().all(|it| provisions_on(it, node))
    });
    nodes
}

pub fn admitted<'a>(candidates: &Candidates<'a>) -> Vec<&'a Node> {
    (candidates.iter())
        .filter_map(|(node, refusal)| refusal.is_none().then_some(*node))
        .collect()
}

/// An autoscaler adds a node only for a pod that is already Pending. So where a new node would do, a
/// replica goes ahead if an autoscaler is taking its node, or if it is down and no node would have it.
/// One that is down waits for room all the same: its kept volume would never make any.
fn may_get_a_new_node(work: &Work, successor: &Pod, next: &[NextClaim], has_no_node: bool) -> bool {
    let world = work.inputs.world;
    let is_tied = next
        .iter()
        .any(|it| it.node.is_some() || it.target.chosen().is_some())
        || staying(world, &work.subject, successor, next).any(|it| it.host.is_some());
    let is_doomed = |pod: &Pod| {
        has_no_node && !is_up(world, pod)
            || world
                .node_of(pod)
                .is_some_and(|node| triggers::has_retire_taint(node, work.policy))
    };
    !is_tied && work.subject.pod.is_some_and(is_doomed)
}

/// The volumes that the successor takes over as they are.
fn staying<'a>(
    world: &'a World,
    subject: &Subject,
    pod: &Pod,
    next: &[NextClaim],
) -> impl Iterator<Item = &'a Volume> {
    (pod.claims.iter())
        .filter(|name| next.iter().all(|it| it.target.name != **name))
        .filter_map(|name| world.volume_of(subject.claim(name)?))
}

/// A class for which no driver reports a capacity is not limited by one.
fn has_room(work: &Work, next: &[NextClaim], node: &Node) -> bool {
    let world = work.inputs.world;
    let new = || next.iter().filter(|it| it.target.chosen().is_none());
    let is_unkept = work.keep_for().is_zero() && !work.operation.is_move();
    new().all(|claim| {
        let class = claim.class();
        let alike = new().filter(|it| it.class() == class);
        let needed = alike.fold(0u64, |sum, it| sum.saturating_add(it.claim.request.bytes));
        let freed = (next.iter().filter_map(|it| it.target.volume))
            .filter(|old| {
                is_unkept && !old.is_retained() && old.class == class && old.is_reachable_from(node)
            })
            .fold(0u64, |sum, old| sum.saturating_add(old.bytes));
        let mut pools = world
            .all::<Capacity>("")
            .filter(|it| it.class == class)
            .peekable();
        pools.peek().is_none()
            || world.is_blind_to_nodes
            || pools.any(|pool| pool.covers(node) && pool.bytes.saturating_add(freed) >= needed)
    })
}

fn refusals(candidates: &Candidates) -> String {
    let mut causes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (node, refusal) in candidates {
        causes
            .entry(refusal.unwrap_or_default())
            .or_default()
            .push(&node.meta.name);
    }
    let told = causes.iter().map(|(cause, nodes)| match &nodes[..] {
        [node] => format!("node {node} {cause}"),
        // A count would change with every node that comes or goes.
        [node, ..] => format!("node {node}, like others, {cause}"),
        [] => String::new(),
    });
    told.collect::<Vec<_>>().join("; ")
}

/// Why not even one node is left to ask.
fn ties(work: &Work, pod: &Pod, next: &[NextClaim]) -> String {
    let fixed = staying(work.inputs.world, &work.subject, pod, next)
        .chain(next.iter().filter_map(|it| it.target.chosen()));
    let fixed = fixed.filter_map(|it| {
        Some(format!(
            "claim {} on node {}",
            it.claim_ref.as_ref()?.name,
            it.host.as_ref()?.value
        ))
    });
    let new = next
        .iter()
        .filter(|it| it.target.chosen().is_none())
        .map(|it| match (it.node, it.zone) {
            (Some(node), _) => format!("claim {} on node {node}", it.target.name),
            (_, Some(zone)) => format!("claim {} in zone {zone}", it.target.name),
            _ => format!("claim {} of class {:?}", it.target.name, it.class()),
        });
    format!(
        "it would have {}, and no node serves that",
        listing(fixed.chain(new))
    )
}

fn wanted(next: &NextClaim) -> String {
    let size = words::size(next.claim.request.bytes);
    format!("{} ({size} of class {:?})", next.target.name, next.class())
}

fn no_spare(
    work: &Work,
    next: &[NextClaim],
    nodes: &[&Node],
    no_node: Option<String>,
    rival: Option<&Operation>,
) -> Verdict {
    let world = work.inputs.world;
    let needy = || next.iter().filter(|it| it.needs_spare(world));
    let has_volumes = |class: &str| world.all::<Volume>("").any(|it| it.class == class);
    let is_unknown = |it: &&NextClaim| world.get::<Class>("", it.class()).is_none();
    // A pool of hand-made volumes needs no StorageClass object.
    let is_pool = |it: &NextClaim| {
        has_volumes(it.class())
            && it
                .target
                .volume
                .is_none_or(|old| old.class == it.class() && old.path.is_some())
    };
    if let Some(claim) = needy().filter(is_unknown).find(|it| !is_pool(it)) {
        let name = &claim.target.name;
        let message = match claim.class() {
            "" => format!(
                "the new claim {name} would name no StorageClass, and the cluster has no default; set one"
            ),
            class => format!(
                "the new claim {name} would ask for StorageClass {class}, which does not exist; create it"
            ),
        };
        return Verdict::new(Reason::NoStorageClass, message);
    }
    let mut serving =
        (world.all::<Volume>("")).filter(|pv| needy().any(|next| pv.serves(&next.claim)));
    if let Some(unusable) = serving.find_map(|pv| host_paths::check_target(work, pv).err()) {
        return unusable;
    }
    let cause = match (no_node, rival) {
        (Some(why), _) => format!(": {why}"),
        (_, Some(rival)) if rival.meta.namespace == work.subject.namespace => {
            format!(" once operation {} has had its own", rival.meta.name)
        }
        (_, Some(_)) => " once an operation in another namespace has had its own".into(),
        _ => String::new(),
    };
    let is_local = |it: &NextClaim| it.target.volume.is_some_and(|old| old.path.is_some());
    let may_stay = work.operation.spec.action == Action::Replace
        && work.operation.spec.destination.is_empty()
        && !work.operation.spec.trigger.is_automatic();
    let in_place = match may_stay && next.iter().all(is_local) {
        true => ", or ask with --in-place to wipe and reuse the old one",
        false => "",
    };
    let message = format!(
        "no node that could run the successor has Available volumes for {}{cause}; add a PersistentVolume{in_place}{}",
        listing(needy().map(wanted)),
        kept_spares::advice(work, next, nodes, rival.is_some()).unwrap_or_default()
    );
    Verdict::new(Reason::NoSpareVolume, message)
}
