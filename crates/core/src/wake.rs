//! Which keys a change can matter to. Waking too many costs a pure function call; too few, a stall.

use std::collections::BTreeSet;

use crate::guard;
use crate::operation::is_held;
use crate::operation::roll::Roll;
use crate::owner;
use crate::reconciler::{Key, Reconciler};
use crate::world::views::{
    Claim, Deployment, Node, Object, Operation, Pod, Policy, Volume, VolumePhase,
};
use crate::world::{Change, Kind, Text, World};
use reseat_api::{Action, Reason};

pub struct Waker<'a, F> {
    pub controller_id: &'a str,
    /// Takes each key that is due, possibly more than once.
    pub sink: F,
}

impl<F: Fn(Key)> Waker<'_, F> {
    fn add(&self, key: Key) {
        (self.sink)(key);
    }

    pub fn everything(&self, world: &World) {
        self.namespace(world, "");
        self.volumes(world, |_| true);
    }

    /// Everything in a namespace; an empty one is the whole cluster.
    pub fn namespace(&self, world: &World, namespace: &str) {
        let kinds = [
            (Kind::Operation, Reconciler::Operation),
            (Kind::Policy, Reconciler::Policy),
            (Kind::Pod, Reconciler::Pod),
            (Kind::Claim, Reconciler::Claim),
        ];
        for (kind, reconciler) in kinds {
            let objects = world.objects(kind, namespace).map(Object::meta);
            let known = objects.filter(|meta| {
                kind != Kind::Claim || world.has_pods_of(&meta.namespace) || is_held(meta)
            });
            known.for_each(|meta| self.add(reconciler.key(meta)));
        }
        self.kept_volumes(world, namespace);
        self.guards(world, namespace);
        world
            .objects(Kind::Budget, namespace)
            .for_each(|budget| self.guard_behind(budget));
    }

    pub fn change(&self, world: &World, change: &Change) {
        if !is_only_a_new_version(change) {
            change
                .sides()
                .for_each(|object| self.object(world, object, change));
        }
    }

    fn object(&self, world: &World, object: &Object, change: &Change) {
        let (meta, namespace) = (object.meta(), &*object.meta().namespace);
        let is_new_spec = match (&change.old, &change.new) {
            (Some(old), Some(new)) => {
                (&old.meta().uid, old.meta().generation) != (&new.meta().uid, new.meta().generation)
            }
            _ => true,
        };
        if let Some(operation) = meta.mover_of() {
            self.add(Reconciler::Operation.named(&meta.namespace, &operation.name));
        }
        match object {
            Object::Pod(pod) => self.pod(world, pod),
            Object::Claim(_) => self.claim(world, &meta.namespace, &meta.name),
            Object::Volume(volume) => self.volume(world, volume),
            Object::Node(node) => self.node(world, node),
            Object::Operation(operation) => self.operation(world, operation),
            Object::Class(_) if change.rekeyed_class().is_some() => self.everything(world),
            Object::Class(_) => self.volumes(world, |volume| volume.class == meta.name),
            Object::Namespace(_) => self.volumes(world, |volume| {
                (volume.claim_ref.as_ref()).is_some_and(|pvc| pvc.namespace == meta.name)
            }),
            Object::Attachment(_) => self.guards(world, ""),
            Object::Deployment(_) => self.add(Reconciler::Guard.key(meta)),
            Object::Budget(_) => {
                self.open_operations(world, namespace, |_| true);
                self.guards(world, namespace);
                self.guard_behind(object);
            }
            Object::StatefulSet(_) if world.has_pods_of(namespace) => {
                let pods = world
                    .all::<Pod>(namespace)
                    .filter(|pod| pod.meta.is_owned_by(&meta.uid));
                pods.for_each(|pod| self.pod_and_its_claims(world, pod));
                self.kept_volumes(world, namespace);
                self.open_operations(world, namespace, |_| true);
                (world.all::<Policy>(namespace))
                    .for_each(|policy| self.add(Reconciler::Policy.key(&policy.meta)));
            }
            Object::Service(_) if world.has_pods_of(namespace) => {
                self.open_operations(world, namespace, |_| true);
                (world.all::<Policy>(namespace))
                    .for_each(|policy| self.add(Reconciler::Policy.key(&policy.meta)));
            }
            Object::Policy(_) if is_new_spec => self.namespace(world, namespace),
            Object::Policy(policy) => {
                self.add(Reconciler::Policy.key(meta));
                // An automatic operation that has lost its slot gives way to a label on its pod.
                for slot in &policy.status.slots {
                    self.add(Reconciler::Pod.named(&meta.namespace, &Text::from(&slot.pod)));
                }
                self.open_operations(world, namespace, |op| meta.name == op.status.policy);
            }
            Object::Instance(_) | Object::Undecodable(_) if object.kind() == Kind::Instance => {
                self.open_operations(world, "", |_| true);
                self.volumes(world, |_| true);
            }
            _ => {}
        }
    }

    fn pod_and_its_claims(&self, world: &World, pod: &Pod) {
        let namespace = &pod.meta.namespace;
        self.pod_and_its_operations(world, namespace, &pod.meta.name);
        pod.claims
            .iter()
            .for_each(|claim| self.claim(world, namespace, claim));
    }

    fn pod(&self, world: &World, pod: &Pod) {
        let namespace = &pod.meta.namespace;
        self.pod_and_its_claims(world, pod);
        let selecting =
            |pod: &Pod| world.policies_selecting(namespace, |key| pod.meta.labels.get(key));
        let mut policies = selecting(pod);
        // A replica that has lost its labels still counts in the group of its template or its siblings.
        if policies.is_empty()
            && let Some(owner) = owner::by_pod_name(world, namespace, &pod.meta.name)
        {
            let next = owner.templates().map(|it| it.pod(&pod.meta.name));
            let mut groups = next.iter().chain(owner.pods()).map(selecting);
            policies = groups.find(|it| !it.is_empty()).unwrap_or_default();
        }
        for policy in policies {
            self.add(Reconciler::Policy.key(&policy.meta));
            self.open_operations(world, namespace, |op| policy.meta.name == op.status.policy);
        }
        self.guards(world, namespace);
    }

    fn pod_and_its_operations(&self, world: &World, namespace: &Text, name: &Text) {
        self.add(Reconciler::Pod.named(namespace, name));
        (world.operations_on(namespace, name))
            .for_each(|op| self.add(Reconciler::Operation.key(&op.meta)));
    }

    fn claim(&self, world: &World, namespace: &Text, name: &Text) {
        (world.volumes_naming(namespace, name))
            .for_each(|volume| self.add(Reconciler::Volume.key(&volume.meta)));
        if !world.has_pods_of(namespace) {
            return;
        }
        if world.get::<Claim>(namespace, name).is_some() {
            self.add(Reconciler::Claim.named(namespace, name));
        }
        (world.pods_mounting(namespace, name))
            .for_each(|pod| self.pod_and_its_operations(world, namespace, &pod.meta.name));
        // A final operation blocks its trigger for as long as a claim that it names is there.
        let is_about_it = |op: &&Operation| match op.is_open() {
            true => {
                op.status.claims.iter().any(|pin| *name == pin.name)
                    || op.spec.expand.iter().any(|it| *name == it.name)
            }
            false => op.spec.claims.iter().any(|claim| name == claim),
        };
        (world.all(namespace).filter(is_about_it))
            .for_each(|op| self.add(Reconciler::Operation.key(&op.meta)));
    }

    fn volume(&self, world: &World, volume: &Volume) {
        self.add(Reconciler::Volume.key(&volume.meta));
        (world.volumes_overlapping(volume))
            .for_each(|other| self.add(Reconciler::Volume.key(&other.meta)));
        if let Some(claim) = &volume.claim_ref {
            self.claim(world, &claim.namespace, &claim.name);
        }
        // An operation keeps its finalizer until its reservations have ended.
        if let Some((uid, pvc)) =
            crate::volume::reserved_by_name(volume).zip(volume.claim_ref.as_ref())
        {
            let mut operations = world.all::<Operation>(&pvc.namespace);
            if let Some(operation) = operations.find(|op| op.meta.uid == uid) {
                self.add(Reconciler::Operation.key(&operation.meta));
            }
        }
        // It is a move's for as long as the staging or the source claim has it.
        let holder =
            (volume.claim_ref.as_ref()).and_then(|it| world.get::<Claim>(&it.namespace, &it.name));
        if let Some((claim, operation)) = holder.and_then(|it| Some((it, it.meta.mover_of()?))) {
            self.add(Reconciler::Operation.named(&claim.meta.namespace, &operation.name));
        }
        if volume.phase == VolumePhase::Available {
            self.open_operations(world, "", |op| {
                op.status.reason == Reason::NoSpareVolume.as_str()
            });
        }
        // A final operation outlives its time for as long as a volume is kept for it.
        if crate::volume::is_kept(volume) {
            // The `claimRef` of a borrowed volume names another claim.
            if let Some(pvc) = crate::volume::claim_of_data(world, volume) {
                let (namespace, claim) = (&*pvc.namespace, &*pvc.name);
                let pins_it =
                    |op: &&Operation| op.status.claims.iter().any(|pin| claim == pin.name);
                (world.all(namespace).filter(pins_it))
                    .for_each(|op| self.add(Reconciler::Operation.key(&op.meta)));
            }
        }
    }

    /// A pod whose volumes are on the node is on it too, or on none.
    fn node(&self, world: &World, node: &Node) {
        let is_affected = |pod: &&Pod| pod.node.as_ref().is_none_or(|name| *name == node.meta.name);
        world
            .all("")
            .filter(is_affected)
            .for_each(|pod| self.pod(world, pod));
        self.volumes(world, |volume| {
            volume.host.as_ref().is_some_and(|host| host.is(node))
        });
        self.open_operations(world, "", |_| true);
    }

    fn operation(&self, world: &World, operation: &Operation) {
        let (namespace, status) = (&operation.meta.namespace, &operation.status);
        self.add(Reconciler::Operation.key(&operation.meta));
        self.pod_and_its_operations(world, namespace, &Text::from(&operation.spec.pod));
        // It speaks for the volumes of earlier operations on its replica too.
        if status.reason == Reason::Completed.as_str() {
            let name = Text::from(&operation.spec.pod);
            let earlier = world
                .operations_on(namespace, &name)
                .flat_map(|op| &op.status.claims);
            let pod = world.get::<Pod>(namespace, operation.replica());
            let claims = earlier
                .map(|pin| Text::from(&pin.name))
                .chain(pod.into_iter().flat_map(|pod| pod.claims.clone()));
            for claim in claims {
                (world.volumes_naming(namespace, &claim))
                    .for_each(|volume| self.add(Reconciler::Volume.key(&volume.meta)));
            }
        }
        if operation.is_pinned() {
            self.add(Reconciler::Policy.named(namespace, &Text::from(&status.policy)));
            self.open_operations(world, namespace, |other| {
                other.status.policy == status.policy
            });
        }
        if !operation.is_open() {
            self.next_in_roll(world, operation);
        }
        if operation.spec.action == Action::Restore {
            let failed = (world.all::<Operation>(namespace)).filter(|op| op.has_failed_hand_over());
            failed.for_each(|op| self.add(Reconciler::Operation.key(&op.meta)));
        }
        for pin in &status.claims {
            self.add(Reconciler::Claim.named(namespace, &Text::from(&pin.name)));
        }
        if operation.copy().is_some() && !operation.is_copying() {
            self.open_operations(world, "", |it| {
                it.status.reason == Reason::WaitingToCopy.as_str()
            });
        }
        // It no longer names all the volumes that it has marked or reserved, or never came to.
        if status.rolled_back || operation.copy().is_some() && !operation.is_open() {
            self.volumes(world, |volume| {
                volume
                    .claim_ref
                    .as_ref()
                    .is_some_and(|it| it.namespace == *namespace)
            });
        }
        for volume in status
            .claims
            .iter()
            .flat_map(|pin| pin.volume.iter().chain(pin.chosen()))
        {
            self.add(Reconciler::Volume.named(&Text::default(), &Text::from(&volume.name)));
        }
    }

    fn open_operations(&self, world: &World, namespace: &str, wanted: impl Fn(&Operation) -> bool) {
        let mut rolls = BTreeSet::new();
        for operation in world
            .all::<Operation>(namespace)
            .filter(|op| op.is_open() && wanted(op))
        {
            let run = operation
                .spec
                .roll
                .as_ref()
                .map(|it| (&operation.meta.namespace, &it.run));
            if !operation.is_dormant() {
                self.add(Reconciler::Operation.key(&operation.meta));
            } else if rolls.insert(run) {
                self.next_in_roll(world, operation);
            }
        }
    }

    fn next_in_roll(&self, world: &World, member: &Operation) {
        let due = Roll::of(world, member)
            .into_iter()
            .flat_map(|roll| roll.due());
        due.for_each(|it| self.add(Reconciler::Operation.key(&it.meta)));
    }

    /// A bound volume without any of reseat's annotations has nothing to decide, unless its machine
    /// can change or it shares its storage.
    fn volumes(&self, world: &World, wanted: impl Fn(&Volume) -> bool) {
        let is_plain = |v: &Volume| {
            v.phase == VolumePhase::Bound
                && v.meta.annotations.iter().next().is_none()
                && v.host.is_none()
                && world.volumes_overlapping(v).next().is_none()
        };
        let volumes = world
            .all::<Volume>("")
            .filter(|volume| wanted(volume) && !is_plain(volume));
        volumes.for_each(|volume| self.add(Reconciler::Volume.key(&volume.meta)));
    }

    fn kept_volumes(&self, world: &World, namespace: &str) {
        self.volumes(world, |volume| {
            crate::volume::is_kept(volume)
                && (volume.claim_ref.as_ref()).is_some_and(|claim| claim.namespace == namespace)
        });
    }

    fn guards(&self, world: &World, namespace: &str) {
        let guarded = (world.all::<Deployment>(namespace))
            .filter(|d| guard::driver_of(d, self.controller_id).is_some());
        guarded.for_each(|deployment| self.add(Reconciler::Guard.key(&deployment.meta)));
    }

    fn guard_behind(&self, budget: &Object) {
        if let Object::Budget(budget) = budget
            && let Some(deployment) = guard::deployment_of(budget)
        {
            self.add(Reconciler::Guard.named(&budget.meta.namespace, &deployment));
        }
    }
}

/// Node heartbeats and workload statuses change often, and nothing that a view holds.
fn is_only_a_new_version(change: &Change) -> bool {
    let (Some(old), Some(new)) = (&change.old, &change.new) else {
        return false;
    };
    matches!(
        old.kind(),
        Kind::Node | Kind::StatefulSet | Kind::Deployment | Kind::Attachment | Kind::Service
    ) && {
        let mut old = old.clone();
        old.meta_mut().version = new.meta().version;
        old == *new
    }
}

#[test]
fn a_replica_without_its_labels_wakes_the_policy_that_counts_it() {
    use crate::testing::builder::{Builder, NAMESPACE};

    for replicas in [1, 2] {
        let unlabelled = serde_json::json!({"metadata": {"labels": null}});
        let cluster = Builder::database(replicas).patch(Kind::Pod, "db-0", unlabelled);
        let (world, woken) = (cluster.world(), std::cell::RefCell::new(Vec::new()));
        let waker = Waker {
            controller_id: "default",
            sink: |key: Key| woken.borrow_mut().push(key.reconciler),
        };
        waker.pod(&world, world.get(NAMESPACE, "db-0").unwrap());
        assert!(woken.take().contains(&Reconciler::Policy), "{replicas}");
    }
}
