//! Everything that reseat knows, as plain data with indexes. Decisions read it through `lookups.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::former_machines::FormerMachines;
use super::location_index::LocationIndex;
use super::policy_index::PolicyIndex;
use super::table::{Change, Table};
use super::views::{Class, Object, Operation, Roster, View, Volume};
use super::{Answer, HookKey, HookResult, Kind, Probe, Text};

#[derive(Clone, Debug, Default)]
pub struct World {
    tables: [Table; Kind::ALL.len()],
    /// The kind that refers, then the namespace and name referred to, then the referrer's name.
    pub(super) references: BTreeSet<(Kind, Text, Text, Text)>,
    pub(super) policies: PolicyIndex,
    pub(super) locations: LocationIndex,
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
    /// When this replica became the leader. Before that, a lost node may have come back unnoticed, or
    /// may have had no API server to register with.
    pub leading_since: Timestamp,
    /// What the API server said to the probes of the last minute or so.
    pub answers: BTreeMap<Probe, Answer>,
    pub usage: super::Readings,
    /// A command may not list nodes and has guessed them, so placement cannot be checked.
    pub is_blind_to_nodes: bool,
    /// A command has found that the fence is not installed. The controller uses dry runs instead.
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

    /// The PV with the host that its class's node key names. None if it already has that.
    fn keyed(&self, volume: &Volume) -> Option<Object> {
        let key = self.get("", &volume.class).and_then(Class::node_key);
        volume.with_node_key(key).map(Object::from)
    }

    fn rekey(&mut self, class: &Text) {
        let volumes = self.all::<Volume>("").filter(|pv| pv.class == *class);
        for keyed in Vec::from_iter(volumes.filter_map(|pv| self.keyed(pv))) {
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
        if let Some(keyed) = (change.new.as_ref()).and_then(|new| self.keyed(Volume::within(new)?))
        {
            change.new = Some(keyed.clone());
            self.tables[kind as usize].insert(keyed);
            if change.old == change.new {
                return None;
            }
        }
        if let Some(class) = change.rekeyed_class() {
            self.rekey(class);
        }
        for reference in change.old.iter().flat_map(index_entries) {
            self.references.remove(&reference);
        }
        (self.references).extend(change.new.iter().flat_map(index_entries));
        let [old, new] =
            [&change.old, &change.new].map(|side| side.as_ref().and_then(Volume::within));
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

fn index_entries(object: &Object) -> impl Iterator<Item = (Kind, Text, Text, Text)> {
    let (kind, referrer) = (object.kind(), &object.meta().name);
    (references(object).into_iter())
        .map(move |(_, namespace, name)| (kind, namespace, name, referrer.clone()))
}

/// The kind, namespace and name of what an object refers to: a pod's or a PV's PVCs, an operation's pod.
pub fn references(object: &Object) -> Vec<(Kind, Text, Text)> {
    let namespace = &object.meta().namespace;
    match object {
        Object::Pod(pod) => (pod.claims.iter())
            .map(|name| (Kind::Claim, namespace.clone(), name.clone()))
            .collect(),
        Object::Volume(volume) => (volume.claim_ref.iter())
            .map(|pvc| (Kind::Claim, pvc.namespace.clone(), pvc.name.clone()))
            .collect(),
        Object::Operation(op) => vec![(Kind::Pod, namespace.clone(), Text::from(&op.spec.pod))],
        _ => Vec::new(),
    }
}
