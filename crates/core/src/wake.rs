//! Which keys to queue after a change.
//!
//! A key subscribes to the [`Topic`]s that its last decision looked up. A change to a topic queues its
//! subscribers and removes them, since each subscribes again when it is decided.

use std::collections::BTreeSet;

use crate::operation::roll::Roll;
use crate::reconciler::{Key, Reconciler};
use crate::world::record::{Topic, record};
use crate::world::views::{Object, Operation};
use crate::world::{Change, Kind, Text, World, references};
use crate::{guard, holder};

#[derive(Default)]
pub struct Subscriptions(BTreeSet<Subscription>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subscription {
    /// Part of the topic's id. A collision only queues a key needlessly.
    topic: u32,
    subscriber: Subscriber,
    namespace: Text,
    name: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subscriber {
    /// Stands for all dormant operations of the run with this name. Otherwise each change would queue
    /// all of them, and the cost of a roll would grow with the square of its size.
    Roll,
    Key(Reconciler),
}

impl Subscriptions {
    /// Call it before the world can change again.
    pub fn subscribe(&mut self, world: &World, key: &Key, mut topics: Vec<u64>) {
        let Some(object) = world.object(key.reconciler.kind(), &key.namespace, &key.name) else {
            return;
        };
        if let Object::Operation(operation) = object
            && let Some(roll) = operation
                .spec
                .roll
                .as_ref()
                .filter(|_| operation.is_dormant())
        {
            return self.add(
                topics,
                Subscriber::Roll,
                &key.namespace,
                &Text::from(&roll.run),
            );
        }
        let implied = implied_topics(object);
        topics.retain(|topic| !implied.contains(topic));
        self.add(
            topics,
            Subscriber::Key(key.reconciler),
            &key.namespace,
            &key.name,
        );
    }

    fn add(&mut self, topics: Vec<u64>, subscriber: Subscriber, namespace: &Text, name: &Text) {
        self.0.extend(topics.into_iter().map(|topic| Subscription {
            topic: topic as u32,
            subscriber,
            namespace: namespace.clone(),
            name: name.clone(),
        }));
    }

    /// The keys that the change may matter to, possibly with repeats.
    pub fn due_after(&mut self, world: &World, change: &Change) -> Vec<Key> {
        if is_only_a_new_version(change) {
            return Vec::new();
        }
        // The world has changed the hosts of the class's PVs, and reported no change for them.
        if change.rekeyed_class().is_some() {
            return all_keys(world, "");
        }
        let mut keys = Vec::from_iter(
            change
                .sides()
                .flat_map(|object| related_keys(world, object)),
        );
        keys.extend(self.take(world, change.sides().flat_map(topics_of)));
        if let Some(namespace) = namespace_of_new_policy_spec(change) {
            keys.extend(self.due_in(world, namespace));
            keys.extend(self.take(world, [Topic::PolicySpecs.id()]));
        }
        keys
    }

    /// The keys to queue once a namespace's pods have been listed, or a policy in it has a new spec.
    pub fn due_in(&mut self, world: &World, namespace: &str) -> Vec<Key> {
        let mut keys = all_keys(world, namespace);
        keys.extend(self.take(world, [Topic::Scope(namespace).id()]));
        keys
    }

    fn take(&mut self, world: &World, topics: impl IntoIterator<Item = u64>) -> Vec<Key> {
        let (mut keys, mut rolls) = (Vec::new(), BTreeSet::new());
        for topic in topics.into_iter().map(|id| id as u32) {
            let first = Subscription {
                topic,
                subscriber: Subscriber::Roll,
                namespace: Text::default(),
                name: Text::default(),
            };
            let due = self.0.range(first..).take_while(|due| due.topic == topic);
            for due in Vec::from_iter(due.cloned()) {
                self.0.remove(&due);
                match due.subscriber {
                    Subscriber::Key(reconciler) => {
                        keys.push(reconciler.named(&due.namespace, &due.name))
                    }
                    Subscriber::Roll => _ = rolls.insert((due.namespace, due.name)),
                }
            }
        }
        for (namespace, run) in rolls {
            if let Some(member) = dormant_member(world, &namespace, &run) {
                let (due, lookups) = record(|| Roll::of(world, member).map(|roll| roll.due()));
                self.add(lookups.topics, Subscriber::Roll, &namespace, &run);
                keys.extend(
                    (due.into_iter().flatten()).map(|op| Reconciler::Operation.key(&op.meta)),
                );
            }
        }
        keys
    }

    /// Drops the subscriptions of objects that no longer exist.
    pub fn prune(&mut self, world: &World) {
        self.0.retain(
            |Subscription {
                 subscriber,
                 namespace,
                 name,
                 ..
             }| match subscriber {
                Subscriber::Key(reconciler) => {
                    world.object(reconciler.kind(), namespace, name).is_some()
                }
                Subscriber::Roll => dormant_member(world, namespace, name).is_some(),
            },
        );
    }
}

fn dormant_member<'a>(world: &'a World, namespace: &str, run: &str) -> Option<&'a Operation> {
    (world.all::<Operation>(namespace))
        .find(|op| op.is_dormant() && op.spec.roll.as_ref().is_some_and(|roll| roll.run == run))
}

/// The keys of all objects in a namespace, or with an empty one in the cluster.
pub fn all_keys(world: &World, namespace: &str) -> Vec<Key> {
    let kinds = Reconciler::ALL
        .map(Reconciler::kind)
        .into_iter()
        .chain([Kind::Budget]);
    // Most PVCs of a cluster may be in namespaces that reseat does not manage.
    let is_relevant = |object: &&Object| {
        let meta = object.meta();
        object.kind() != Kind::Claim || world.has_pods_of(&meta.namespace) || meta.is_held()
    };
    let objects = kinds.flat_map(|kind| world.objects(kind, namespace));
    let keys = |object| key_of(object).into_iter().chain(held_node_key(object));
    objects.filter(is_relevant).flat_map(keys).collect()
}

/// A holder's node may be gone.
fn held_node_key(object: &Object) -> Option<Key> {
    Some(Reconciler::Node.named(&Text::default(), &holder::node_of(object)?))
}

fn key_of(object: &Object) -> Option<Key> {
    match object {
        Object::Budget(budget) => {
            Some(Reconciler::Guard.named(&budget.meta.namespace, &guard::deployment_of(budget)?))
        }
        _ => Some(Reconciler::of(object.kind())?.key(object.meta())),
    }
}

/// The object's own key, and those of the objects that it refers to or that refer to it. The world has
/// indexes for these, so the many idle pods, PVCs and PVs need hardly any subscriptions.
fn related_keys(world: &World, object: &Object) -> Vec<Key> {
    let (namespace, name) = (&object.meta().namespace, &object.meta().name);
    let referred = references(object).into_iter();
    let mut keys: Vec<Key> = referred
        .filter_map(|(kind, namespace, name)| key_of(world.object(kind, &namespace, &name)?))
        .chain(key_of(object))
        .chain(held_node_key(object))
        .collect();
    match object.kind() {
        Kind::Pod => keys.extend(
            (world.operations_on(namespace, name)).map(|op| Reconciler::Operation.key(&op.meta)),
        ),
        Kind::Claim => {
            keys.extend(
                (world.pods_holding(namespace, name)).map(|pod| Reconciler::Pod.key(&pod.meta)),
            );
            keys.extend(
                (world.volumes_naming(namespace, name)).map(|pv| Reconciler::Volume.key(&pv.meta)),
            );
        }
        _ => {}
    }
    if let Object::Volume(volume) = object {
        keys.extend((world.volumes_overlapping(volume)).map(|pv| Reconciler::Volume.key(&pv.meta)));
    }
    keys
}

/// The topics for which [`related_keys`] or [`all_keys`] finds this object's key without a subscription.
fn implied_topics(object: &Object) -> Vec<u64> {
    let (kind, namespace, name) = (object.kind(), &object.meta().namespace, &object.meta().name);
    let referring_kinds: &[Kind] = match kind {
        Kind::Pod => &[Kind::Operation],
        Kind::Claim => &[Kind::Pod, Kind::Volume],
        _ => &[],
    };
    (references(object).iter())
        .map(|(kind, namespace, name)| Topic::Name(*kind, namespace, name))
        .chain((referring_kinds.iter()).map(|kind| Topic::RefersTo(*kind, namespace, name)))
        .chain([Topic::Name(kind, namespace, name), Topic::Scope(namespace)])
        .map(|topic| topic.id())
        .collect()
}

/// The topics that contain this object.
fn topics_of(object: &Object) -> Vec<u64> {
    let (kind, meta, references) = (object.kind(), object.meta(), references(object));
    let namespace = &*meta.namespace;
    let mut topics = vec![
        Topic::Name(kind, namespace, &meta.name),
        Topic::Any(kind, namespace),
        Topic::Any(kind, ""),
    ];
    topics
        .extend((meta.labels.iter()).map(|(key, value)| Topic::Label(kind, namespace, key, value)));
    topics.extend(
        (references.iter()).map(|(_, namespace, name)| Topic::RefersTo(kind, namespace, name)),
    );
    topics.extend(
        meta.mover_of()
            .map(|operation| Topic::MoversOf(&operation.uid)),
    );
    topics.extend((kind == Kind::Operation).then_some(Topic::Operation(&meta.uid)));
    if let Object::Operation(operation) = object {
        topics.push(Topic::OperationsOf(namespace, &operation.status.policy));
    }
    topics.iter().map(Topic::id).collect()
}

fn namespace_of_new_policy_spec(change: &Change) -> Option<&str> {
    let policy = change
        .sides()
        .find(|object| object.kind() == Kind::Policy)?;
    let [old, new] = [&change.old, &change.new].map(|side| match side {
        Some(Object::Policy(policy)) => Some((&policy.meta.uid, policy.meta.generation)),
        _ => None,
    });
    (old != new).then_some(&policy.meta().namespace)
}

/// Node heartbeats and workload statuses change often, but change nothing that a view holds.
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

#[cfg(test)]
mod tests;
