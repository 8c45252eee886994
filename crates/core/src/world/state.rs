//! Everything that reseat knows, as plain data with indexes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::former_machines::FormerMachines;
use super::location_index::LocationIndex;
use super::policy_index::PolicyIndex;
use super::table::{Change, Table};
use super::views::{
    Claim, Class, Host, Node, Object, Operation, Owner, Pod, Policy, Roster, StatefulSet, View,
    Volume,
};
use super::{Answer, HookKey, HookResult, Kind, Probe, Text};

#[derive(Clone, Debug, Default)]
pub struct World {
    tables: [Table; Kind::ALL.len()],
    /// The kind that refers, then the namespace and name referred to, then the referrer's name:
    /// pods and volumes by claim, operations by pod.
    references: BTreeSet<(Kind, Text, Text, Text)>,
    policies: PolicyIndex,
    locations: LocationIndex,
    pub former_machines: FormerMachines,
    /// The namespaces whose pods are held. None: whatever was read.
    pub pod_namespaces: Option<BTreeSet<Text>>,
    /// What owners other than StatefulSets want, by UID, as last read.
    pub scales: BTreeMap<Text, Scale>,
    /// How the last call of each hook ended.
    pub hook_results: BTreeMap<HookKey, HookResult>,
    /// The attempt that this replica has in flight.
    pub hook_calls: BTreeMap<HookKey, u32>,
    /// What each Move's movers last answered, by the operation's UID.
    pub mover_answers: BTreeMap<Text, super::mover::Heard>,
    /// When this replica's term began. Before that a lost node may have come back unnoticed, or
    /// found no API server to register with.
    pub leading_since: Timestamp,
    /// What the API server said to the probes of the last minute or so.
    pub answers: BTreeMap<Probe, Answer>,
    /// The nodes are a command's guesses, so no rule of placement can be checked against them.
    pub is_blind_to_nodes: bool,
    /// A command has found that the fence is not installed. The controller goes by dry runs.
    pub lacks_fence: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    Wants(u32),
    /// It names the pods that it wants.
    Roster(Arc<Roster>),
    /// The owner has no scale subresource.
    Unknown,
    Gone,
}

impl World {
    pub fn get<V: View>(&self, namespace: &str, name: &str) -> Option<&V> {
        self.object(V::KIND, namespace, name).and_then(V::within)
    }

    /// The object of this name, only if it also has this UID.
    pub fn exact<V: View>(&self, namespace: &str, name: &str, uid: &str) -> Option<&V> {
        (self.get::<V>(namespace, name)).filter(|view| view.meta().uid == uid)
    }

    /// In order of namespace and name. An empty namespace is the whole cluster.
    pub fn all<'a, V: View>(&'a self, namespace: &str) -> impl Iterator<Item = &'a V> + use<'a, V> {
        self.objects(V::KIND, namespace).filter_map(V::within)
    }

    /// Unlike [`Self::get`], this also finds an undecodable object. Use it to conclude "gone".
    pub fn object(&self, kind: Kind, namespace: &str, name: &str) -> Option<&Object> {
        self.table(kind).get(namespace, name)
    }

    pub fn objects<'a>(
        &'a self,
        kind: Kind,
        namespace: &str,
    ) -> impl Iterator<Item = &'a Object> + use<'a> {
        self.table(kind).iter(namespace)
    }

    pub fn exists(&self, kind: Kind, namespace: &str, name: &str, uid: &str) -> bool {
        (self.object(kind, namespace, name)).is_some_and(|object| object.meta().uid == uid)
    }

    /// Whether the pods of this namespace are known. Nothing that involves them is decided before.
    pub fn has_pods_of(&self, namespace: &str) -> bool {
        (self.pod_namespaces.as_ref()).is_none_or(|held| held.contains(namespace))
    }

    /// The policies that select an object with these labels, in order of name.
    pub fn policies_selecting<'l>(
        &self,
        namespace: &str,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> Vec<&Policy> {
        self.policies.selecting(namespace, label)
    }

    /// The pods that use the claim. A mover only copies it.
    pub fn pods_mounting(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Pod> {
        self.pods_holding(namespace, claim)
            .filter(|pod| pod.meta.mover_of().is_none())
    }

    /// The pods that keep the claim from going.
    pub fn pods_holding(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Pod> {
        self.referrers(namespace, claim, namespace.clone())
    }

    /// The volumes whose `claimRef` has this namespace and name: bound, released or reserved.
    pub fn volumes_naming(&self, namespace: &Text, claim: &Text) -> impl Iterator<Item = &Volume> {
        self.referrers(namespace, claim, Text::default())
    }

    /// The other volumes whose storage is this one's, lies inside it or holds it.
    pub fn volumes_overlapping<'a>(
        &'a self,
        volume: &'a Volume,
    ) -> impl Iterator<Item = &'a Volume> {
        let names = volume.location().map(|it| self.locations.overlapping(&it));
        (names.into_iter().flatten())
            .filter(|name| **name != volume.meta.name)
            .filter_map(|name| self.get("", name))
    }

    /// The operations, open or not, on pods of this name.
    pub fn operations_on(&self, namespace: &Text, pod: &Text) -> impl Iterator<Item = &Operation> {
        self.referrers(namespace, pod, namespace.clone())
    }

    fn referrers<'a, V: View>(
        &'a self,
        namespace: &Text,
        name: &Text,
        home: Text,
    ) -> impl Iterator<Item = &'a V> + use<'a, V> {
        let first = (V::KIND, namespace.clone(), name.clone(), Text::default());
        (self.references.range(first.clone()..))
            .take_while(move |entry| (entry.0, &entry.1, &entry.2) == (first.0, &first.1, &first.2))
            .filter_map(move |entry| self.get(&home, &entry.3))
    }

    pub fn claims_of<'a>(&'a self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        (pod.claims.iter()).filter_map(|name| self.get(&pod.meta.namespace, name))
    }

    /// The volume bound to this very claim. The volume's side of a binding is written first.
    pub fn volume_of(&self, claim: &Claim) -> Option<&Volume> {
        let first = (claim.volume.as_ref()).and_then(|name| self.get::<Volume>("", name));
        let others = self.referrers(&claim.meta.namespace, &claim.meta.name, Text::default());
        (first.into_iter().chain(others)).find(|volume| volume.is_bound_to(claim))
    }

    pub fn node_of(&self, pod: &Pod) -> Option<&Node> {
        self.get("", pod.node.as_ref()?)
    }

    /// The class that a claim gets if it names none: of several defaults, the newest.
    pub fn default_class(&self) -> Option<&Class> {
        let defaults = self.all::<Class>("").filter(|class| class.is_default());
        defaults.max_by_key(|class| (class.meta.created, Reverse(&class.meta.name)))
    }

    /// The node that is this host; of several, one that is in service.
    pub fn node_at(&self, host: &Host) -> Option<&Node> {
        let namesake = self
            .get::<Node>("", &host.value)
            .filter(|node| host.is(node));
        namesake
            .filter(|node| !node.is_out_of_service())
            .or_else(|| {
                let nodes = self.all::<Node>("").filter(|node| host.is(node));
                nodes.min_by_key(|node| node.is_out_of_service())
            })
    }

    /// No Node is this host. One that cannot be decoded might be.
    pub fn is_host_gone(&self, host: &Host) -> bool {
        self.node_at(host).is_none()
            && (self.objects(Kind::Node, "")).all(|node| matches!(node, Object::Node(_)))
    }

    pub fn stateful_set(&self, namespace: &str, owner: &Owner) -> Option<&StatefulSet> {
        (self.exact(namespace, &owner.name, &owner.uid)).filter(|_| owner.is_stateful_set())
    }

    /// Ready, on a node that is there to keep that true. A pod outlives its node for a while, and
    /// nobody is left to mark it unready.
    pub fn is_healthy(&self, pod: &Pod) -> bool {
        let serves = |node: &Node| node.ready && !node.is_out_of_service();
        pod.is_ready() && !pod.is_gate_closed() && self.node_of(pod).is_some_and(serves)
    }

    /// Stores an object as of its own version, unless something later is known.
    pub fn put(&mut self, object: impl Into<Object>) -> Option<Change> {
        let object = object.into();
        let at = object.meta().version;
        self.edit(object.kind(), |table| table.put(object, at))
    }

    /// Records that nothing had this name at version `at`, unless something later is known.
    pub fn remove(&mut self, kind: Kind, namespace: &Text, name: &Text, at: u64) -> Option<Change> {
        self.edit(kind, |table| table.remove(namespace, name, at))
    }

    pub fn table(&self, kind: Kind) -> &Table {
        &self.tables[kind as usize]
    }

    /// The volume with the host that its class's node key gives it, unless it has that already.
    fn keyed(&self, volume: &Volume) -> Option<Object> {
        let key = self.get("", &volume.class).and_then(Class::node_key);
        volume.with_node_key(key).map(Object::from)
    }

    fn rekey(&mut self, class: &Text) {
        let volumes = self.all::<Volume>("").filter(|it| it.class == *class);
        for keyed in Vec::from_iter(volumes.filter_map(|it| self.keyed(it))) {
            self.edit(Kind::Volume, |table| table.insert(keyed));
        }
    }

    /// The one way to change a table, so that the indexes follow.
    pub fn edit(
        &mut self,
        kind: Kind,
        edit: impl FnOnce(&mut Table) -> Option<Change>,
    ) -> Option<Change> {
        let mut change = edit(&mut self.tables[kind as usize])?;
        if let Some(keyed) = (change.new.as_ref()).and_then(|it| self.keyed(Volume::within(it)?)) {
            change.new = Some(keyed.clone());
            self.tables[kind as usize].insert(keyed);
            if change.old == change.new {
                return None;
            }
        }
        if let Some(class) = change.rekeyed_class() {
            self.rekey(class);
        }
        for reference in change.old.iter().flat_map(references) {
            self.references.remove(&reference);
        }
        (self.references).extend(change.new.iter().flat_map(references));
        let [old, new] = [&change.old, &change.new].map(|it| it.as_ref().and_then(Volume::within));
        self.locations.replace(old, new);
        (self.former_machines).follow(&change, &self.tables[Kind::Volume as usize]);
        if let Some(Object::Policy(old)) = &change.old {
            self.policies.remove(old);
        }
        if let Some(Object::Policy(new)) = &change.new {
            self.policies.add(new);
        }
        if let Some(Object::Operation(old)) = &change.old
            && !self
                .exact(&old.meta.namespace, &old.meta.name, &old.meta.uid)
                .is_some_and(Operation::has_work_left)
        {
            self.hook_results.retain(|(uid, _), _| *uid != old.meta.uid);
            self.mover_answers.remove(&old.meta.uid);
        }
        Some(change)
    }
}

fn references(object: &Object) -> Vec<(Kind, Text, Text, Text)> {
    let meta = object.meta();
    let to = |namespace: &Text, name: &Text| {
        let (namespace, name) = (namespace.clone(), name.clone());
        (object.kind(), namespace, name, meta.name.clone())
    };
    match object {
        Object::Pod(pod) => (pod.claims.iter())
            .map(|claim| to(&meta.namespace, claim))
            .collect(),
        Object::Volume(volume) => (volume.claim_ref.iter())
            .map(|claim| to(&claim.namespace, &claim.name))
            .collect(),
        Object::Operation(operation) => vec![to(&meta.namespace, &Text::from(&operation.spec.pod))],
        _ => Vec::new(),
    }
}
