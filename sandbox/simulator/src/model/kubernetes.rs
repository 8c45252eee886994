//! Kubernetes' own controllers, one write at a time. Those for pods are here; those for storage are
//! in [`storage`]. Each sees the truth, but may be arbitrarily slow to act on it.

use std::net::Ipv4Addr;

use serde_json::Value;

use super::moves::{Move, put, remove};
use super::objects::{HOLD, NAMES};
use super::{Author, Cluster, Denial, admission, roles, storage, upheavals};
use crate::random::Random;
use reseat_api::keys;
use reseat_core::world::views::{
    Budget, Claim, Node, Object, Operation, Pod, PodPhase, StatefulSet, View,
};
use reseat_core::world::{Kind, Text};

type Controller = fn(&Cluster, &mut Random) -> Option<Move>;

/// Each with the kinds that it looks at.
const CONTROLLERS: [(Controller, &[Kind]); 11] = [
    (
        stateful_set,
        &[Kind::StatefulSet, Kind::Pod, Kind::Claim, Kind::Operation],
    ),
    (
        |c, r| c.each(r, schedule),
        &[Kind::Pod, Kind::Claim, Kind::Volume, Kind::Node],
    ),
    (
        |c, r| c.each(r, kubelet),
        &[Kind::Pod, Kind::Node, Kind::Claim, Kind::Volume],
    ),
    (collect_garbage, &[Kind::Operation, Kind::Pod, Kind::Claim]),
    (|c, r| c.each(r, let_go), &[Kind::Pod]),
    (
        |c, r| c.each(r, |c, pod, _| roles::announce(c, pod)),
        &[Kind::Pod],
    ),
    (|c, r| c.each(r, count_healthy), &[Kind::Pod, Kind::Budget]),
    (
        |c, r| c.each(r, storage::protect),
        &[Kind::Pod, Kind::Claim],
    ),
    (
        |c, r| c.each(r, storage::bind),
        &[Kind::Claim, Kind::Volume, Kind::Node],
    ),
    (
        |c, r| c.each(r, storage::report_phase),
        &[Kind::Claim, Kind::Volume],
    ),
    (|c, r| c.each(r, storage::reclaim), &[Kind::Volume]),
];

#[derive(Default)]
pub struct Kubernetes {
    /// The revision at which each controller last found nothing to do.
    idle_at: [usize; CONTROLLERS.len()],
    /// The step until which each one is held up.
    resumes_at: [usize; CONTROLLERS.len()],
}

impl Kubernetes {
    /// Makes one write, if any controller has one to make. `steer` is what the webhook makes of a new claim.
    pub fn step(
        &mut self,
        cluster: &mut Cluster,
        random: &mut Random,
        step: usize,
        mut steer: impl FnMut(&str, &mut Random) -> Option<Value>,
    ) -> bool {
        let first = random.below(CONTROLLERS.len());
        for index in (first..CONTROLLERS.len()).chain(0..first) {
            let (controller, kinds) = CONTROLLERS[index];
            let is_news = |kind: &Kind| cluster.store.changed_at(*kind) > self.idle_at[index];
            if step < self.resumes_at[index] || !kinds.iter().any(is_news) {
                continue;
            }
            cluster.store.author = Author::Kubernetes;
            match controller(cluster, random) {
                Some(Move::Put(Object::Claim(claim))) if claim.meta.uid.is_empty() => {
                    let claim = match steer(&claim.meta.name, random) {
                        Some(replacement) => admission::steered(&claim, &replacement),
                        None => (*claim).clone(),
                    };
                    if cluster.store.is_fenced(&claim) {
                        self.idle_at[index] = cluster.store.revision();
                        continue;
                    }
                    cluster.store.put(claim)
                }
                Some(Move::Put(object)) => cluster.store.put(object),
                Some(Move::Delete(kind, name)) => cluster.store.delete(kind, &name),
                Some(Move::Remove(kind, name)) => cluster.store.remove(kind, &name),
                None => {
                    self.idle_at[index] = cluster.store.revision();
                    continue;
                }
            }
            return true;
        }
        false
    }

    pub fn hold_one_up(&mut self, random: &mut Random, until: usize) {
        self.resumes_at[random.below(CONTROLLERS.len())] = until;
    }

    pub fn hold_all_up(&mut self, until: usize) {
        self.resumes_at.fill(until);
    }

    /// For what changes without a write: a pod's health.
    pub fn look_again(&mut self) {
        self.idle_at.fill(0);
    }
}

impl Cluster {
    /// The first move that `controller` has for any object, starting from a random one.
    fn each<V: View>(
        &self,
        random: &mut Random,
        controller: fn(&Self, &V, &mut Random) -> Option<Move>,
    ) -> Option<Move> {
        let objects = self.store.objects(V::KIND);
        let (before, after) = objects.split_at(random.below(objects.len()));
        (after.iter().chain(before).filter_map(V::within))
            .find_map(|view| controller(self, view, random))
    }
}

/// Claims come before their pod, and are made again for a Pending pod. A terminating claim holds the
/// pod back, unless the controller has not seen that yet.
fn stateful_set(cluster: &Cluster, random: &mut Random) -> Option<Move> {
    let store = &cluster.store;
    let set: &StatefulSet = store.get(&NAMES.db)?;
    if let Some(claimed) = upheavals::claim_pods(cluster, set) {
        return Some(claimed);
    }
    let (wanted, surplus) = NAMES.pods.split_at(set.ordinals.len());
    for (ordinal, name) in wanted.iter().enumerate() {
        let (pod, claims) = (store.get::<Pod>(name), cluster.claims_of(ordinal));
        if pod.is_none_or(|pod| pod.phase == PodPhase::Pending)
            && let Some(missing) = claims
                .iter()
                .find(|name| store.get::<Claim>(name).is_none())
        {
            return put(cluster.new_claim(missing))
                .filter(|_| store.denial != Some(Denial::CreateClaim));
        }
        let is_terminating =
            |name: &Text| store.get::<Claim>(name).is_some_and(|it| it.meta.deleting);
        if pod.is_none() && (!claims.iter().any(is_terminating) || random.one_in(3)) {
            return put(cluster.new_pod(set, ordinal));
        }
        if set.ordered && pod.is_none_or(|pod| pod.ready_since.is_none() || pod.meta.deleting) {
            return None;
        }
    }
    let mut surplus = surplus
        .iter()
        .rev()
        .filter_map(|name| store.get::<Pod>(name));
    let pod = surplus.find(|pod| !pod.meta.deleting && pod.meta.owner.is_some())?;
    Some(Move::Delete(Kind::Pod, pod.meta.name.clone()))
}

/// Finds each claim a volume on one node, preferably an empty node, and then puts the pod there.
fn schedule(cluster: &Cluster, pod: &Pod, random: &mut Random) -> Option<Move> {
    if pod.node.is_some() || pod.meta.deleting {
        return None;
    }
    let store = &cluster.store;
    let usable = |name: &Text| {
        store
            .get::<Claim>(name)
            .filter(|claim| !claim.meta.deleting)
            .filter(|claim| claim.volume.is_none() || storage::is_bound(store, claim))
    };
    let claims: Vec<&Claim> = pod.claims.iter().map(usable).collect::<Option<_>>()?;
    let is_hasty = random.one_in(2);
    let node_of = |claim| storage::node_for_scheduler(store, claim, is_hasty);
    let open = || claims.iter().filter(|claim| node_of(claim).is_none());
    let has_spares = |claim: &Claim, node: &str| {
        let alike = open().filter(|it| it.request.class == claim.request.class);
        storage::spares(store, claim, node).count() >= alike.count()
    };
    let fits = |node: &&Node| {
        let name = &*node.meta.name;
        node.ready
            && pod.placement.judge(&pod.meta, &[node], &[])[0].1.is_none()
            && claims
                .iter()
                .all(|claim| node_of(claim).is_none_or(|it| it == name))
            && (cluster.scenario.provisioned || open().all(|claim| has_spares(claim, name)))
    };
    let node = &random.choose(store.all::<Node>().filter(fits))?.meta.name;
    match open().next() {
        Some(claim) => storage::place(cluster, claim, node, random),
        None if claims.iter().any(|claim| claim.volume.is_none()) => None,
        None => put(Pod {
            node: Some(node.clone()),
            ..pod.clone()
        }),
    }
}

/// Also the node controller, which marks the pods of a silent node unready, and the pod collector.
fn kubelet(cluster: &Cluster, pod: &Pod, _: &mut Random) -> Option<Move> {
    let (meta, store) = (&pod.meta, &cluster.store);
    let node = pod.node.as_ref().map(|name| store.get::<Node>(name));
    let is_up = node.flatten().is_some_and(|node| node.ready);
    let is_orphan =
        node.is_some_and(|node| node.is_none_or(|it| it.has_taint(keys::OUT_OF_SERVICE)));
    if meta.deleting && meta.finalizers.is_empty() && (is_up || is_orphan || node.is_none()) {
        return remove(pod);
    }
    // A pod that a finalizer holds is stopped all the same.
    let is_held = meta.finalizers.iter().any(|it| it == keys::HAND_OVER);
    if meta.deleting
        && is_held
        && !pod.is_finished()
        && (is_up && !cluster.is_slow_to_stop || is_orphan)
    {
        return put(Pod {
            phase: PodPhase::Failed,
            containers_ready: false,
            ready_since: None,
            ..pod.clone()
        });
    }
    if is_orphan {
        return (!meta.deleting).then(|| Move::Delete(Kind::Pod, meta.name.clone()));
    }
    if pod.is_finished() || pod.phase == PodPhase::Pending && !storage::can_mount(store, pod) {
        return None;
    }
    if meta.mover_of().is_some() {
        let starts = is_up
            && pod.phase == PodPhase::Pending
            && !meta.deleting
            && storage::can_mount_anew(store, pod);
        let address = Ipv4Addr::from_bits(store.revision() as u32);
        return starts.then(|| {
            put(Pod {
                phase: PodPhase::Running,
                ip: Some(address.into()),
                ..pod.clone()
            })
        })?;
    }
    let is_sick = cluster.sick.contains(&meta.uid) || cluster.sick.contains(&meta.name);
    let runs = is_up && !is_sick;
    let is_ready = runs && (!pod.gated || pod.gate_open == Some(true));
    let starts = is_up && pod.phase == PodPhase::Pending;
    if meta.deleting
        || !starts && (runs, is_ready) == (pod.containers_ready, pod.ready_since.is_some())
    {
        return None;
    }
    put(Pod {
        phase: PodPhase::Running,
        ip: Some(Ipv4Addr::LOCALHOST.into()),
        containers_ready: runs,
        ready_since: is_ready.then(|| store.whole_second()),
        ..pod.clone()
    })
}

/// A traffic controller, which takes its hold off a pod that is leaving.
fn let_go(cluster: &Cluster, pod: &Pod, _: &mut Random) -> Option<Move> {
    let is_leaving = || pod.meta.deleting || pod.meta.labels.get(keys::PHASE) == Some("Draining");
    if cluster.is_holding || pod.holds().next().is_none() || !is_leaving() {
        return None;
    }
    let mut pod = pod.clone();
    pod.meta.finalizers = (pod.meta.finalizers.iter().filter(|it| *it != HOLD).cloned()).collect();
    put(pod)
}

/// Deletes the pods and claims of an operation that has gone.
fn collect_garbage(Cluster { store, .. }: &Cluster, _: &mut Random) -> Option<Move> {
    let mut objects = [Kind::Pod, Kind::Claim]
        .into_iter()
        .flat_map(|it| store.objects(it));
    let garbage = objects.find(|object| {
        let owner = object.meta().mover_of().filter(|_| !object.meta().deleting);
        owner.is_some_and(|owner| store.all::<Operation>().all(|it| it.meta.uid != owner.uid))
    })?;
    Some(Move::Delete(garbage.kind(), garbage.meta().name.clone()))
}

fn count_healthy(cluster: &Cluster, budget: &Budget, _: &mut Random) -> Option<Move> {
    let pods = cluster.store.all::<Pod>();
    let healthy = pods
        .filter(|pod| {
            pod.ready_since.is_some() && !pod.meta.deleting && budget.covers(&pod.meta.labels)
        })
        .count() as i64;
    let counts = (healthy, (healthy - budget.status.desired_healthy).max(0));
    if counts
        == (
            budget.status.current_healthy,
            budget.status.disruptions_allowed,
        )
    {
        return None;
    }
    let mut budget = budget.clone();
    (
        budget.status.current_healthy,
        budget.status.disruptions_allowed,
    ) = counts;
    put(budget)
}
