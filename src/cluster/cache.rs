//! A shared [`World`], and how far it can be trusted.
//!
//! It is current while every watch follows on from a list without a break. When the cluster turns
//! out to have gone back in time, the cache is reset: it is emptied, and a new epoch begins.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use futures::future::try_join_all;
use parking_lot::{RwLock, RwLockReadGuard};
use tokio::sync::watch;

use super::feed::Feed;
use super::shared_reads::SharedReads;
use super::{Api, ApiError};
use crate::metrics;
use reseat_core::world::{Change, Kind, Read, Text, World};

type Listener = Box<dyn Fn(&World, &Change) + Send + Sync>;

pub struct Cache {
    api: Api,
    world: RwLock<World>,
    pub(super) listener: OnceLock<Listener>,
    shared_reads: SharedReads,
    standing: watch::Sender<Standing>,
    /// The namespaces whose pods should be held.
    pub(super) wanted: watch::Sender<BTreeSet<Text>>,
    /// Ticks whenever the pods of another namespace have been listed.
    pub(super) pods_listed: watch::Sender<()>,
}

#[derive(Default)]
struct Standing {
    /// How often the cache has been reset.
    epoch: u64,
    /// The kinds whose first list of this epoch is complete.
    synced: BTreeSet<Kind>,
    /// The watched kinds that may have missed something, and have yet to be listed.
    in_doubt: BTreeSet<Kind>,
}

impl Cache {
    /// An empty cache. It fills through [`Self::refresh`] and [`super::watch`].
    pub fn new(api: Api) -> Self {
        Self {
            api,
            world: RwLock::default(),
            listener: OnceLock::new(),
            shared_reads: SharedReads::default(),
            standing: watch::Sender::default(),
            wanted: watch::Sender::default(),
            pods_listed: watch::Sender::default(),
        }
    }

    /// A cache whose pod watch holds only the namespaces given to [`Self::want_pods_of`].
    pub fn selective(api: Api) -> Self {
        let cache = Self::new(api);
        cache.world.write().pod_namespaces = Some(BTreeSet::new());
        cache
    }

    /// A world that holds just these reads.
    pub async fn snapshot(api: &Api, reads: &[Read]) -> Result<World, ApiError> {
        let cache = Self::new(api.clone());
        cache.refresh(reads).await?;
        Ok(cache.world.into_inner())
    }

    pub fn api(&self) -> &Api {
        &self.api
    }

    /// Never take it twice at once: a writer that arrives in between deadlocks both.
    pub fn world(&self) -> RwLockReadGuard<'_, World> {
        self.world.read()
    }

    /// Changes what the world holds besides objects.
    pub fn amend(&self, amend: impl FnOnce(&mut World)) {
        amend(&mut self.world.write());
    }

    /// Calls `listener` after each change, with the world locked: it must be quick and must not
    /// use the cache's world.
    pub fn on_change(&self, listener: impl Fn(&World, &Change) + Send + Sync + 'static) {
        self.listener.get_or_init(|| Box::new(listener));
    }

    /// Those of `kinds` whose first list is not complete.
    pub fn unsynced(&self, kinds: &[Kind]) -> Vec<Kind> {
        let synced = &self.standing.borrow().synced;
        let kinds = kinds.iter().copied();
        kinds.filter(|kind| !synced.contains(kind)).collect()
    }

    pub async fn until_synced(&self, kinds: &[Kind]) {
        (self.until(|state| kinds.iter().all(|kind| state.synced.contains(kind)))).await;
    }

    /// Fails while a watch is broken. Nothing is written then.
    pub fn check_current(&self) -> Result<(), ApiError> {
        let standing = self.standing.borrow();
        let in_doubt = standing.in_doubt.first();
        in_doubt.map_or(Ok(()), |kind| Err(ApiError::NotCurrent(kind.plural())))
    }

    pub async fn until_current(&self) {
        self.until(|state| state.in_doubt.is_empty()).await;
    }

    pub fn epoch(&self) -> u64 {
        self.standing.borrow().epoch
    }

    /// Resolves once `epoch` is over.
    pub async fn until_reset(&self, epoch: u64) {
        self.until(|state| state.epoch != epoch).await;
    }

    async fn until(&self, holds: impl FnMut(&Standing) -> bool) {
        self.standing.subscribe().wait_for(holds).await.ok();
    }

    pub(super) fn doubt(&self, kind: Kind) {
        (self.standing).send_if_modified(|state| state.in_doubt.insert(kind));
    }

    pub(super) fn listed(&self, epoch: u64, kind: Kind) {
        self.standing.send_modify(|state| {
            if state.epoch == epoch {
                state.synced.insert(kind);
                state.in_doubt.remove(&kind);
            }
        });
    }

    /// Forgets everything, unless that has been done since `epoch`. The listener is not told: nothing
    /// was deleted. `resource` is the one that showed the cluster to have gone back.
    pub(super) fn reset(&self, epoch: u64, resource: &str) {
        let mut world = self.world.write();
        if self.epoch() != epoch {
            return;
        }
        let is_selective = std::mem::take(&mut *world).pod_namespaces.is_some();
        world.pod_namespaces = is_selective.then(BTreeSet::new);
        self.standing.send_modify(|state| {
            state.epoch += 1;
            state.in_doubt.append(&mut state.synced);
        });
        metrics::CACHE_RESETS.inc();
        tracing::warn!(
            resource,
            "the cluster went back in time, as after a restore of etcd; listing everything again"
        );
    }

    pub fn want_pods_of(&self, namespace: &Text, wanted: bool) {
        self.wanted.send_if_modified(|namespaces| match wanted {
            true => namespaces.insert(namespace.clone()),
            false => namespaces.remove(namespace),
        });
    }

    pub fn wanted_namespaces(&self) -> Vec<Text> {
        self.wanted.borrow().iter().cloned().collect()
    }

    /// Resolves whenever the pods of a newly wanted namespace have become known.
    pub fn pod_lists(&self) -> watch::Receiver<()> {
        self.pods_listed.subscribe()
    }

    /// Performs the reads at once; afterwards the world is at least as new as this call.
    pub async fn refresh(&self, reads: &[Read]) -> Result<(), ApiError> {
        let feed = Feed::new(self);
        for batch in reads.chunks(16) {
            try_join_all(
                batch
                    .iter()
                    .map(|read| self.shared_reads.make(read, feed.read(read))),
            )
            .await?;
        }
        feed.check()
    }
}
