//! The one way into a [`Cache`] for what the API server says.
//!
//! Every fresh read is a list, even of one name, because a list carries the version at which an
//! object was absent and a 404 does not. Every list is also a test of the cache: if it is older than
//! what was known before it was sent, or holds an older object, etcd has been restored.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{ApiError, Cache, Query};
use reseat_core::world::views::{Meta, Object};
use reseat_core::world::{Change, Kind, Read, Table, Text, World};

/// Take it before the request is sent. Once the cache has been reset it stores nothing, so a late
/// answer from before a restore cannot bring the old view back.
#[derive(Clone, Copy)]
pub(super) struct Feed<'a> {
    pub cache: &'a Cache,
    pub epoch: u64,
}

impl<'a> Feed<'a> {
    pub fn new(cache: &'a Cache) -> Self {
        let epoch = cache.epoch();
        Self { cache, epoch }
    }

    pub fn check(&self) -> Result<(), ApiError> {
        match self.cache.epoch() == self.epoch {
            true => Ok(()),
            false => Err(ApiError::Restored),
        }
    }

    pub fn amend(&self, amend: impl FnOnce(&mut World)) {
        self.cache.amend(|world| {
            if self.check().is_ok() {
                amend(world);
            }
        });
    }

    /// Like [`super::Api::list`], but it fails if the cluster has gone back.
    pub async fn list(
        &self,
        kind: Kind,
        query: &Query,
        mut page: impl FnMut(Vec<Object>, u64),
    ) -> Result<u64, ApiError> {
        let known = self.cache.world().table(kind).latest();
        let tested = |objects: Vec<Object>, at| {
            let has_gone_back = at < known || {
                let world = self.cache.world();
                (objects.iter()).any(|object| world.table(kind).has_gone_back(object, at))
            };
            match has_gone_back {
                true => self.cache.reset(self.epoch, kind.plural()),
                false => page(objects, at),
            }
        };
        let at = self.cache.api().list(kind, query, tested).await?;
        self.check().map(|()| at)
    }

    /// The kind's current version, from which a watch can start.
    pub async fn current_version(&self, kind: Kind, query: &Query) -> Result<u64, ApiError> {
        let known = self.cache.world().table(kind).latest();
        let at = self.cache.api().current_version(kind, query).await?;
        if at < known {
            self.cache.reset(self.epoch, kind.plural());
        }
        self.check().map(|()| at)
    }

    pub async fn read(&self, read: &Read) -> Result<(), ApiError> {
        match read {
            Read::One(kind, namespace, name) => self.read_one(*kind, namespace, name).await,
            Read::All(kind, namespace) => {
                self.relist(*kind, &Query::within(namespace)).await?;
                Ok(())
            }
            Read::Selected(kind, namespace, selector) => {
                let query = Query {
                    labels: selector.to_string(),
                    ..Query::within(namespace)
                };
                let (listed, _) = self.absorb(*kind, &query).await?;
                // Missing from this list may mean relabelled as well as deleted.
                let selected = |meta: &Meta| meta.matches(selector);
                for meta in self.unlisted(*kind, namespace, &listed, selected) {
                    self.read_one(*kind, &meta.0, &meta.1).await?;
                }
                Ok(())
            }
            Read::Probe(probe) => {
                let reply = self.cache.api().probe(probe).await?;
                self.amend(|world| world.record(probe, reply, Timestamp::now()));
                Ok(())
            }
            Read::Scale(namespace, owner) => {
                let scale = self.cache.api().scale(namespace, owner).await?;
                self.amend(|world| _ = world.scales.insert(owner.uid.clone(), scale));
                Ok(())
            }
        }
    }

    async fn read_one(&self, kind: Kind, namespace: &Text, name: &Text) -> Result<(), ApiError> {
        let (listed, at) = self.absorb(kind, &Query::named(namespace, name)).await?;
        if listed.is_empty() {
            self.edit(kind, namespace, |table| table.remove(namespace, name, at));
        }
        Ok(())
    }

    /// Lists everything that the table should hold of the query's namespace, so that what is
    /// missing counts as deleted. Returns the list's version.
    pub async fn relist(&self, kind: Kind, query: &Query) -> Result<u64, ApiError> {
        let (listed, at) = self.absorb(kind, query).await?;
        for (namespace, name) in self.unlisted(kind, &query.namespace, &listed, |_| true) {
            self.edit(kind, &namespace, |table| {
                table.remove(&namespace, &name, at)
            });
        }
        self.edit(kind, &query.namespace, |table| {
            table.complete(&query.namespace, at);
            None
        });
        Ok(at)
    }

    /// Stores a list page by page, so that no second copy exists. Returns its UIDs and version.
    async fn absorb(&self, kind: Kind, query: &Query) -> Result<(HashSet<Text>, u64), ApiError> {
        let mut listed = HashSet::new();
        let store = |objects: Vec<Object>, at| {
            for object in objects {
                listed.insert(object.meta().uid.clone());
                let namespace = object.meta().namespace.clone();
                self.edit(kind, &namespace, |table| table.put(object, at));
            }
        };
        let at = self.list(kind, query, store).await?;
        Ok((listed, at))
    }

    fn unlisted(
        &self,
        kind: Kind,
        namespace: &str,
        listed: &HashSet<Text>,
        expected: impl Fn(&Meta) -> bool,
    ) -> Vec<(Text, Text)> {
        let world = self.cache.world();
        (world.objects(kind, namespace).map(Object::meta))
            .filter(|meta| !listed.contains(&meta.uid) && expected(meta))
            .map(|meta| (meta.namespace.clone(), meta.name.clone()))
            .collect()
    }

    /// Stores the answer to a write or a watch event.
    pub fn observe(&self, object: Object) {
        let (namespace, at) = (object.meta().namespace.clone(), object.meta().version);
        self.edit(object.kind(), &namespace, |table| table.put(object, at));
    }

    /// Edits a table, unless the edit is about pods that no watch would keep current.
    pub fn edit(
        &self,
        kind: Kind,
        namespace: &str,
        edit: impl FnOnce(&mut Table) -> Option<Change>,
    ) {
        self.amend(|world| {
            if kind == Kind::Pod && !world.has_pods_of(namespace) {
                return;
            }
            let Some(change) = world.edit(kind, edit) else {
                return;
            };
            if let Some(Object::Undecodable(object)) = &change.new {
                let (namespace, name) = (&*object.meta.namespace, &*object.meta.name);
                let (kind, error) = (kind.name(), &object.error);
                tracing::warn!(kind, namespace, name, error, "cannot decode an object");
            }
            if let Some(listener) = self.cache.listener.get() {
                listener(world, &change);
            }
        });
    }
}
