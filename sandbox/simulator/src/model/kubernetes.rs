//! The Kubernetes controllers, one write at a time. Those for storage are in [`storage`]. Each reads the
//! current state, but can be delayed for any time.

use std::net::Ipv4Addr;

use serde_json::Value;

use super::controller_write::{ControllerWrite, put, remove};
use super::objects::{HOLD, NAMES};
use super::{Author, Cluster, Denial, admission, roles, storage};
use crate::random::Random;
use reseat_api::keys;
use reseat_core::world::views::{
    Budget, Claim, Node, Object, Operation, Pod, PodPhase, StatefulSet, View,
};
use reseat_core::world::{Kind, Text};

type Controller = fn(&Cluster, &mut Random) -> Option<ControllerWrite>;

/// Each controller, with the kinds that it watches.
const CONTROLLERS: [(Controller, &[Kind]); 14] = [
    (
        stateful_set,
        &[Kind::StatefulSet, Kind::Pod, Kind::Claim, Kind::Operation],
    ),
    (
        |cluster, random| cluster.each(random, schedule),
        &[Kind::Pod, Kind::Claim, Kind::Volume, Kind::Node],
    ),
    (
        |cluster, random| cluster.each(random, kubelet),
        &[Kind::Pod, Kind::Node, Kind::Claim, Kind::Volume],
    ),
    (collect_garbage, &[Kind::Operation, Kind::Pod, Kind::Claim]),
    (
        |cluster, random| cluster.each(random, remove_hold),
        &[Kind::Pod],
    ),
    (
        |cluster, random| cluster.each(random, roles::announce),
        &[Kind::Pod],
    ),
    (
        |cluster, random| cluster.each(random, count_healthy),
        &[Kind::Pod, Kind::Budget],
    ),
    (
        |cluster, random| cluster.each(random, storage::protect),
        &[Kind::Pod, Kind::Claim],
    ),
    (
        |cluster, random| cluster.each(random, storage::remove_topolvm_finalizer),
        &[Kind::Claim],
    ),
    (
        |cluster, random| cluster.each(random, storage::report_status),
        &[Kind::Claim, Kind::Volume],
    ),
    (
        |cluster, random| cluster.each(random, storage::bind),
        &[Kind::Claim, Kind::Volume, Kind::Node],
    ),
    (
        |cluster, random| cluster.each(random, storage::report_phase),
        &[Kind::Claim, Kind::Volume],
    ),
    (
        |cluster, random| cluster.each(random, storage::reclaim),
        &[Kind::Volume],
    ),
    (
        |cluster, random| cluster.each(random, storage::resize),
        &[Kind::Claim],
    ),
];

#[derive(Default)]
pub struct Kubernetes {
    /// The revision at which each controller last found nothing to do.
    idle_at: [usize; CONTROLLERS.len()],
    /// The step until which each controller is delayed.
    resumes_at: [usize; CONTROLLERS.len()],
}

impl Kubernetes {
    /// Makes one controller's write, if there is any. `mutate` is reseat's webhook for new PVCs.
    pub fn step(
        &mut self,
        cluster: &mut Cluster,
        random: &mut Random,
        step: usize,
        mut mutate: impl FnMut(&str, &mut Random) -> Option<Value>,
    ) -> bool {
        let first = random.below(CONTROLLERS.len());
        for index in (first..CONTROLLERS.len()).chain(0..first) {
            let (controller, kinds) = CONTROLLERS[index];
            let has_changed = |kind: &Kind| cluster.store.changed_at(*kind) > self.idle_at[index];
            if step < self.resumes_at[index] || !kinds.iter().any(has_changed) {
                continue;
            }
            cluster.store.author = Author::Kubernetes;
            match controller(cluster, random) {
                Some(ControllerWrite::Put(Object::Claim(claim))) if claim.meta.uid.is_empty() => {
                    let claim = match mutate(&claim.meta.name, random) {
                        Some(replacement) => admission::mutated(&claim, &replacement),
                        None => (*claim).clone(),
                    };
                    if cluster.store.is_fenced(&claim) {
                        self.idle_at[index] = cluster.store.revision();
                        continue;
                    }
                    cluster.store.put(claim)
                }
                Some(ControllerWrite::Put(object)) => cluster.store.put(object),
                Some(ControllerWrite::Delete(kind, name)) => cluster.store.delete(kind, &name),
                Some(ControllerWrite::Remove(kind, name)) => cluster.store.remove(kind, &name),
                None => {
                    self.idle_at[index] = cluster.store.revision();
                    continue;
                }
            }
            return true;
        }
        false
    }

    pub fn delay_one(&mut self, random: &mut Random, until: usize) {
        self.resumes_at[random.below(CONTROLLERS.len())] = until;
    }

    pub fn delay_all(&mut self, until: usize) {
        self.resumes_at.fill(until);
    }

    /// Wakes all controllers after a change that is not a write, such as a failing probe.
    pub fn wake_all(&mut self) {
        self.idle_at.fill(0);
    }
}

impl Cluster {
    /// The first write that `controller` wants for any object, starting at a random object.
    fn each<V: View>(
        &self,
        random: &mut Random,
        controller: fn(&Self, &V, &mut Random) -> Option<ControllerWrite>,
    ) -> Option<ControllerWrite> {
        let objects = self.store.objects(V::KIND);
        let (before, after) = objects.split_at(random.below(objects.len()));
        (after.iter().chain(before).filter_map(V::within))
            .find_map(|view| controller(self, view, random))
    }
}

/// Creates PVCs before their pod, and recreates those of a Pending pod. A terminating PVC delays the pod,
/// unless the controller's cache is stale.
fn stateful_set(cluster: &Cluster, random: &mut Random) -> Option<ControllerWrite> {
    let store = &cluster.store;
    let set: &StatefulSet = store.get(&NAMES.db)?;
    if let Some(claimed) = adopt_or_release_pod(cluster, set) {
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
        let is_terminating = |name: &Text| {
            store
                .get::<Claim>(name)
                .is_some_and(|pvc| pvc.meta.deleting)
        };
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
    Some(ControllerWrite::Delete(Kind::Pod, pod.meta.name.clone()))
}

/// Finds a PV on one node for each PVC, and then binds the pod to that node.
fn schedule(cluster: &Cluster, pod: &Pod, random: &mut Random) -> Option<ControllerWrite> {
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
    let is_stale = random.one_in(2);
    let node_of = |claim| storage::node_for_scheduler(store, claim, is_stale);
    let open = || claims.iter().filter(|claim| node_of(claim).is_none());
    let has_spares = |claim: &Claim, node: &str| {
        let alike = open().filter(|other| other.request.class == claim.request.class);
        storage::spares(store, claim, node).count() >= alike.count()
    };
    let neighbours: Vec<(&Pod, &Node)> = (store.all::<Pod>().filter(|other| !other.is_finished()))
        .filter_map(|other| Some((other, store.get(other.node.as_ref()?)?)))
        .collect();
    let nodes: Vec<&Node> = store.all().collect();
    let allowed = (pod.placement.filter_nodes(&pod.meta, &nodes, &neighbours))
        .into_iter()
        .filter_map(|(node, refusal)| refusal.is_none().then_some(node));
    let fits = |node: &&Node| {
        let name = &*node.meta.name;
        (pod.meta.mover_of().is_some() || !cluster.full_nodes.contains(&node.meta.name))
            && claims
                .iter()
                .all(|claim| node_of(claim).is_none_or(|tied| tied == name))
            && (cluster.scenario.provisioned || open().all(|claim| has_spares(claim, name)))
    };
    let node = &random.choose(allowed.filter(fits))?.meta.name;
    match open().next() {
        Some(claim) => storage::place(cluster, claim, node, random),
        None if claims.iter().any(|claim| claim.volume.is_none()) => None,
        None => put(Pod {
            node: Some(node.clone()),
            ..pod.clone()
        }),
    }
}

/// Also stands for the node controller, which marks pods unready, and for the pod garbage collector.
fn kubelet(cluster: &Cluster, pod: &Pod, _: &mut Random) -> Option<ControllerWrite> {
    let (meta, store) = (&pod.meta, &cluster.store);
    let node = pod.node.as_ref().map(|name| store.get::<Node>(name));
    let is_up = node.flatten().is_some_and(|node| node.ready);
    let is_orphan =
        node.is_some_and(|node| node.is_none_or(|node| node.has_taint(keys::OUT_OF_SERVICE)));
    if meta.deleting && meta.finalizers.is_empty() && (is_up || is_orphan || node.is_none()) {
        return remove(pod);
    }
    // The kubelet stops a terminating pod even if it has a finalizer.
    let is_held = meta
        .finalizers
        .iter()
        .any(|finalizer| finalizer == keys::HAND_OVER);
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
        return (!meta.deleting).then(|| ControllerWrite::Delete(Kind::Pod, meta.name.clone()));
    }
    if pod.is_finished() || pod.phase == PodPhase::Pending && !storage::can_mount(store, pod) {
        return None;
    }
    if meta.mover_of().is_some() {
        let starts = is_up
            && pod.phase == PodPhase::Pending
            && !meta.deleting
            && storage::can_mover_mount(store, pod);
        let address = Ipv4Addr::from_bits(store.revision() as u32);
        return starts.then(|| {
            put(Pod {
                phase: PodPhase::Running,
                ip: Some(address.into()),
                ..pod.clone()
            })
        })?;
    }
    let is_unready = cluster.unready.contains(&meta.uid) || cluster.unready.contains(&meta.name);
    let runs = is_up && !is_unready;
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

/// A traffic controller, which removes its finalizer from a draining or terminating pod.
fn remove_hold(cluster: &Cluster, pod: &Pod, _: &mut Random) -> Option<ControllerWrite> {
    let is_leaving = || pod.meta.deleting || pod.meta.labels.get(keys::PHASE) == Some("Draining");
    if cluster.is_holding || pod.holds().next().is_none() || !is_leaving() {
        return None;
    }
    let mut pod = pod.clone();
    pod.meta.finalizers = (pod
        .meta
        .finalizers
        .iter()
        .filter(|finalizer| *finalizer != HOLD)
        .cloned())
    .collect();
    put(pod)
}

/// Deletes the pods and PVCs of a deleted operation.
fn collect_garbage(Cluster { store, .. }: &Cluster, _: &mut Random) -> Option<ControllerWrite> {
    let mut objects = [Kind::Pod, Kind::Claim]
        .into_iter()
        .flat_map(|kind| store.objects(kind));
    let garbage = objects.find(|object| {
        let owner = object.meta().mover_of().filter(|_| !object.meta().deleting);
        owner.is_some_and(|owner| store.all::<Operation>().all(|op| op.meta.uid != owner.uid))
    })?;
    Some(ControllerWrite::Delete(
        garbage.kind(),
        garbage.meta().name.clone(),
    ))
}

fn count_healthy(cluster: &Cluster, budget: &Budget, _: &mut Random) -> Option<ControllerWrite> {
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

/// A StatefulSet adopts orphans that have its labels, and releases pods that have lost them.
fn adopt_or_release_pod(cluster: &Cluster, set: &StatefulSet) -> Option<ControllerWrite> {
    let is_misplaced = |pod: &&Pod| {
        NAMES.pods.contains(&pod.meta.name)
            && !pod.meta.deleting
            && pod.meta.owner.is_some() != pod.meta.labels.has("app")
    };
    let mut pod = cluster.store.all().find(is_misplaced)?.clone();
    pod.meta.owner = cluster
        .new_pod(set, 0)
        .meta
        .owner
        .filter(|_| pod.meta.labels.has("app"));
    put(pod)
}
