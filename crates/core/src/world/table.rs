//! The objects of one kind, fed from several sources that may each be behind the others: a watch,
//! lists, and the answers to writes. Whatever the order of arrival, an older version never
//! overrides a newer one and a deleted object never comes back.
//!
//! That holds within one history of the cluster. A restore of etcd begins another, in which the same
//! numbers mean other things; [`Table::latest`] and [`Table::has_gone_back`] detect that from fresh reads.

use std::collections::BTreeMap;

use super::Text;
use super::views::{Class, Object, View};

#[derive(Clone, Debug, Default)]
pub struct Table {
    objects: BTreeMap<Text, BTreeMap<Text, Object>>,
    /// Every change up to this version is already reflected.
    horizon: u64,
    /// The same for single namespaces that a list has brought past the horizon.
    listed: BTreeMap<Text, u64>,
    /// Names known to be absent at a version past the horizon.
    absent: BTreeMap<(Text, Text), u64>,
    latest: u64,
}

/// One object before and after; at least one side is present.
#[derive(Clone, Debug)]
pub struct Change {
    pub old: Option<Object>,
    pub new: Option<Object>,
}

impl Change {
    pub fn sides(&self) -> impl Iterator<Item = &Object> {
        self.old.iter().chain(&self.new)
    }

    /// The name of the class, if this gives the PVs of one another node key.
    pub fn rekeyed_class(&self) -> Option<&Text> {
        let [old, new] =
            [&self.old, &self.new].map(|side| Class::within(side.as_ref()?)?.node_key());
        self.sides()
            .next()
            .filter(|_| old != new)
            .map(|side| &side.meta().name)
    }
}

impl Table {
    pub fn get(&self, namespace: &str, name: &str) -> Option<&Object> {
        self.objects.get(namespace)?.get(name)
    }

    /// In order of namespace and name. An empty namespace is the whole cluster.
    pub fn iter<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        let all = namespace.is_empty().then(|| self.objects.values());
        let one = self.objects.get(namespace).filter(|_| all.is_none());
        (all.into_iter().flatten().chain(one)).flat_map(BTreeMap::values)
    }

    /// The highest version seen. No read that is sent from now on can be older.
    pub fn latest(&self) -> u64 {
        self.latest
    }

    /// Whether a read at `at` found an older version of `object` than an earlier one did.
    pub fn has_gone_back(&self, object: &Object, at: u64) -> bool {
        let meta = object.meta();
        let held = self.get(&meta.namespace, &meta.name);
        held.is_some_and(|held| held.meta().version > meta.version)
            && at >= self.known(&meta.namespace, &meta.name)
    }

    /// The version up to which this name's history is known.
    fn known(&self, namespace: &Text, name: &Text) -> u64 {
        let present = self.get(namespace, name).map(|o| o.meta().version);
        let absent = self.absent.get(&(namespace.clone(), name.clone()));
        let versions = [
            present,
            absent.copied(),
            self.listed.get(namespace).copied(),
        ];
        (versions.into_iter().flatten()).fold(self.horizon, u64::max)
    }

    /// Records that `object` was current at version `at`, unless something later is known.
    pub fn put(&mut self, object: Object, at: u64) -> Option<Change> {
        let meta = object.meta();
        self.latest = self.latest.max(at);
        if at < self.known(&meta.namespace, &meta.name) {
            return None;
        }
        // The answer to a write that removed the object carries the version of its removal.
        let removed = self
            .absent
            .get(&(meta.namespace.clone(), meta.name.clone()));
        if at == meta.version && removed == Some(&at) {
            return None;
        }
        self.insert(object)
    }

    /// Like [`Self::put`], for a namespace whose changes the watch has so far ignored.
    pub fn insert(&mut self, object: Object) -> Option<Change> {
        let meta = object.meta();
        let held = self.get(&meta.namespace, &meta.name);
        // Two histories can give one version to different contents.
        if held.is_some_and(|held| held.meta().version > meta.version || *held == object) {
            return None;
        }
        let names = self.objects.entry(meta.namespace.clone()).or_default();
        Some(Change {
            old: names.insert(meta.name.clone(), object.clone()),
            new: Some(object),
        })
    }

    /// Records that nothing had this name at version `at`, unless something later is known.
    pub fn remove(&mut self, namespace: &Text, name: &Text, at: u64) -> Option<Change> {
        self.latest = self.latest.max(at);
        if at < self.known(namespace, name) {
            return None;
        }
        self.absent.insert((namespace.clone(), name.clone()), at);
        self.evict(namespace, name)
    }

    /// Drops an object without recording anything about its history.
    pub fn evict(&mut self, namespace: &str, name: &str) -> Option<Change> {
        let names = self.objects.get_mut(namespace)?;
        let old = names.remove(name);
        if names.is_empty() {
            self.objects.remove(namespace);
        }
        Some(Change {
            old: Some(old?),
            new: None,
        })
    }

    /// Records that `namespace`, or with an empty one the whole table, is complete up to `at`.
    pub fn complete(&mut self, namespace: &str, at: u64) {
        self.latest = self.latest.max(at);
        if at <= self.horizon {
            return;
        }
        if namespace.is_empty() {
            self.horizon = at;
            self.listed.retain(|_, listed| *listed > at);
            self.absent.retain(|_, absent| *absent >= at);
        } else {
            let listed = self.listed.entry(namespace.into()).or_default();
            *listed = at.max(*listed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::views::{Meta, Pod};

    fn pod(version: u64) -> Object {
        let meta = Meta {
            namespace: "ns".into(),
            name: "db-0".into(),
            version,
            ..Meta::default()
        };
        Object::from(Pod {
            meta,
            ..Pod::default()
        })
    }

    fn version(table: &Table) -> Option<u64> {
        table.get("ns", "db-0").map(|pod| pod.meta().version)
    }

    #[test]
    fn an_older_version_never_overrides_a_newer_one() {
        let mut table = Table::default();
        assert!(table.put(pod(7), 7).is_some());
        assert!(table.put(pod(5), 5).is_none());
        assert!(table.remove(&"ns".into(), &"db-0".into(), 6).is_none());
        assert_eq!(version(&table), Some(7));
    }

    #[test]
    fn a_lagging_watch_does_not_bring_back_what_a_fresh_read_found_gone() {
        let mut table = Table::default();
        table.put(pod(3), 3);
        assert!(table.remove(&"ns".into(), &"db-0".into(), 9).is_some());
        table.put(pod(4), 4);
        table.complete("", 4);
        table.put(pod(9), 9);
        assert_eq!(version(&table), None);
        table.put(pod(10), 10);
        assert_eq!(version(&table), Some(10));
    }

    #[test]
    fn a_late_answer_does_not_bring_back_what_the_watch_saw_deleted() {
        let mut table = Table::default();
        table.remove(&"ns".into(), &"db-0".into(), 9);
        table.complete("", 12);
        table.put(pod(8), 8);
        assert_eq!(version(&table), None);
    }

    #[test]
    fn only_a_newer_read_of_an_older_object_shows_that_the_cluster_went_back() {
        let mut table = Table::default();
        table.put(pod(7), 7);
        table.complete("", 9);
        assert_eq!(table.latest(), 9);
        for (version, at, has_gone_back) in [
            (5, 6, false),
            (7, 12, false),
            (11, 12, false),
            (5, 12, true),
        ] {
            assert_eq!(table.has_gone_back(&pod(version), at), has_gone_back);
        }
    }

    #[test]
    fn a_newer_read_wins_where_two_histories_share_a_version() {
        let (mut table, mut other) = (Table::default(), pod(7));
        other.meta_mut().deleting = true;
        table.put(pod(7), 7);
        assert!(table.put(pod(7), 8).is_none());
        table.put(other.clone(), 9);
        assert_eq!(table.get("ns", "db-0"), Some(&other));
    }

    #[test]
    fn a_listed_namespace_ignores_events_from_before_the_list() {
        let mut table = Table::default();
        table.complete("ns", 9);
        table.put(pod(8), 8);
        assert_eq!(version(&table), None);
    }
}
