//! What differs between the kinds of object that own pods. To support another kind, implement
//! [`Workload`] in a file of this folder and name it in [`named`].

pub mod census;
mod custom;
mod none;
mod rostered;
mod stateful_set;
mod templates;

pub use templates::Templates;

use std::collections::BTreeMap;

use crate::world::views::{
    Claim, Operation, Owner, Pod, Policy, RosterKind, StatefulSet, split_ordinal,
};
use crate::world::{Text, World, record};

/// More missing replicas than this are not listed, so that a huge `replicas` costs nothing.
const MOST_MISSING: usize = 1000;

/// A pod's controlling owner, which may no longer exist. The defaults describe one that has no
/// replicas.
pub trait Workload<'a> {
    /// Whether its pods count in a replica group.
    fn has_replicas(&self) -> bool {
        false
    }

    /// Whether a successor has the names of the pod and the PVCs that it follows.
    fn keeps_names(&self) -> bool {
        false
    }

    /// Whether it gives a successor the PVCs that it lacks. If not, reseat hands them over.
    fn creates_claims(&self) -> bool {
        true
    }

    /// Whether `claim`, which `pod` mounts, belongs to that one replica.
    fn is_own_claim(&self, _pod: &Pod, _claim: &Claim) -> bool {
        false
    }

    /// The template that the PVC of this name is made from for this pod.
    fn template_of(&self, _pod: &str, _claim: &str) -> Option<&'a Claim> {
        None
    }

    /// What it makes its replicas from, where that is known.
    fn templates(&self) -> Option<Templates<'a>> {
        None
    }

    /// Whether it wants a pod of exactly this name.
    fn wants(&self, _pod: &str) -> bool {
        false
    }

    /// Why no pod will follow `pod`, while `others` of its pods stay. None: a successor is due.
    fn why_no_successor(&self, pod: &str, others: usize) -> Option<&'static str>;

    /// The pods that must be Ready before it creates this one.
    fn starts_before(&self, _pod: &str) -> Names<'a> {
        Box::new(std::iter::empty())
    }

    /// The pods that it creates only while this one is Ready.
    fn starts_after(&self, _pod: &str) -> Names<'a> {
        Box::new(std::iter::empty())
    }

    /// The replicas that it wants and that have no pod.
    fn missing(&self) -> Vec<String> {
        Vec::new()
    }

    /// The pods that stand for its replicas, whatever their labels and whoever owns them now.
    fn pods(&self) -> Vec<&'a Pod> {
        Vec::new()
    }

    /// Whether it is known to be deleted or terminating.
    fn is_gone(&self) -> bool {
        false
    }

    /// The owner, if it does not say how many replicas it wants. The [`census`] is used instead.
    fn uncounted(&self) -> Option<&Owner> {
        None
    }

    /// The owner and its count, for the [`census`] to find it by once it has lost every pod.
    fn to_remember(&self) -> Option<(&Owner, u32)> {
        None
    }
}

pub type AnyWorkload<'a> = Box<dyn Workload<'a> + 'a>;
pub type Names<'a> = Box<dyn Iterator<Item = String> + 'a>;

pub fn of<'a>(world: &'a World, pod: &Pod) -> AnyWorkload<'a> {
    named(world, &pod.meta.namespace, pod.meta.owner.as_deref())
}

/// The exact object that `owner` refers to.
pub fn named<'a>(world: &'a World, namespace: &Text, owner: Option<&Owner>) -> AnyWorkload<'a> {
    let Some(owner) = owner else {
        return Box::new(none::NoOwner);
    };
    if owner.is_stateful_set() {
        let set = world.exact(namespace, &owner.name, &owner.uid);
        return Box::new(stateful_set::Set::new(world, namespace, set));
    }
    if let Some(kind) = RosterKind::of(owner) {
        return Box::new(rostered::Rostered::new(world, namespace, owner, kind));
    }
    let custom = custom::Custom::new(world, namespace, owner);
    match (&*owner.api_version, &*owner.kind) {
        ("batch/v1", "Job") => Box::new(none::Job(custom)),
        _ => Box::new(custom),
    }
}

/// Whoever is to create the operation's successor.
pub fn of_operation<'a>(world: &'a World, operation: &Operation) -> AnyWorkload<'a> {
    let owner = operation.status.owner.as_ref().map(Owner::from);
    namesake(world, &operation.meta.namespace, owner.as_ref())
}

/// Whether its old PVs are kept, and the successor's PVCs have the same names.
pub fn offers_undo(world: &World, operation: &Operation) -> bool {
    let has_same_names = operation.spec.pod_uid.is_empty()
        || operation.is_move()
        || operation.spec.action == reseat_api::Action::Restore
        || of_operation(world, operation).keeps_names();
    let mut hooks = operation.status.terms.iter().flat_map(|terms| &terms.hooks);
    let is_invalid =
        hooks.any(|hook| hook.invalidates_volume && hook.applies_to(operation.action()));
    operation.status.keep_until.is_some() && has_same_names && !is_invalid
}

/// The owner of this kind and name now. One that was deleted and created again has another UID.
pub fn namesake<'a>(world: &'a World, namespace: &Text, owner: Option<&Owner>) -> AnyWorkload<'a> {
    match owner {
        Some(owner) if owner.is_stateful_set() => {
            let set = world.get(namespace, &owner.name);
            Box::new(stateful_set::Set::new(world, namespace, set))
        }
        Some(owner) => {
            let mut owners =
                live_pods_of(world, namespace, owner).filter_map(|pod| pod.meta.owner.as_deref());
            let later = owners.find(|other| other.uid != owner.uid);
            named(world, namespace, later.or(Some(owner)))
        }
        None => named(world, namespace, None),
    }
}

/// The owners of the pods that the policy selects. One that has lost every pod is known by its pod
/// template, or from the [`census`].
pub fn of_group<'a>(world: &'a World, policy: &Policy, pods: &[&Pod]) -> Vec<AnyWorkload<'a>> {
    let namespace = &policy.meta.namespace;
    let seen: Vec<Owner> = (policy.status.owners.iter())
        .map(|seen| Owner::from(&seen.owner))
        .collect();
    let current = pods.iter().filter_map(|pod| pod.meta.owner.as_deref());
    let owners: BTreeMap<(&str, &str), &Owner> = (seen.iter().chain(current))
        .map(|owner| ((&*owner.kind, &*owner.name), owner))
        .collect();
    let has_pods = |set: &StatefulSet| owners.contains_key(&("StatefulSet", &*set.meta.name));
    let sets = record::cached(|| world.all::<StatefulSet>(namespace))
        .filter(|set| {
            !set.meta.deleting && (has_pods(set) || policy.selects(&set.pod_template.meta.labels))
        })
        .map(|set| stateful_set::Set::of(world, set));
    let others = (owners.values())
        .filter(|owner| !owner.is_stateful_set())
        .map(|owner| named(world, namespace, Some(owner)));
    sets.chain(others).collect()
}

/// The owner that has a replica of this pod's name, although it may have orphaned the pod.
pub fn by_pod_name<'a>(world: &'a World, namespace: &str, pod: &str) -> Option<AnyWorkload<'a>> {
    let set = world.get::<StatefulSet>(namespace, split_ordinal(pod)?.0)?;
    set.wants(pod).then(|| stateful_set::Set::of(world, set))
}

/// The PVCs that a pod of this name would be given, for a replica that has no pod to ask.
pub fn claims_for(world: &World, namespace: &str, pod: &str) -> Vec<String> {
    let sets = world.all::<StatefulSet>(namespace);
    (sets.filter(|set| set.wants(pod)))
        .flat_map(|set| &set.claim_templates)
        .map(|template| format!("{}-{pod}", template.meta.name))
        .collect()
}

/// The pods of this owner, or of another of its kind and name, that have neither ended nor been deleted.
pub fn live_pods_of<'a>(
    world: &'a World,
    namespace: &str,
    owner: &Owner,
) -> impl Iterator<Item = &'a Pod> + use<'a> {
    let owner = owner.clone();
    (world.all::<Pod>(namespace)).filter(move |pod| {
        let is_owned = (pod.meta.owner.as_ref()).is_some_and(|other| is_namesake(other, &owner));
        is_owned && !pod.meta.deleting && !pod.is_finished()
    })
}

fn is_namesake(one: &Owner, other: &Owner) -> bool {
    one.kind == other.kind && one.name == other.name
}

fn numbered(owner: &Owner, count: usize) -> Vec<String> {
    let name = |n| format!("replica {n} of {} {}", owner.kind, owner.name);
    (1..=count.min(MOST_MISSING)).map(name).collect()
}
