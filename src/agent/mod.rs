//! The node agent, which wipes the released PVs of its own node.
//!
//! Its only input is the API server. The controller orders a wipe by annotating a PV. The agent
//! validates the order (`reseat_core::agent`), checks the node (`disk`), wipes the PV and writes a
//! receipt (`attempt`). Before that, it records which disk is at the PV's path (`observe`), so that
//! it never wipes another (`evidence`). PVs are handled in parallel, each with its own backoff.

mod attempt;
mod disk;
mod evidence;
mod observe;
mod process;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use self::disk::Removed;
pub use self::disk::Roots;
pub use self::process::run;
use crate::cluster::{Api, Cache, Query, Writer, watch};
use crate::controller::Queue;
use crate::metrics;
pub use reseat_core::agent::Identity;
use reseat_core::stored::volume::differs_only_in_progress;
use reseat_core::world::views::{Object, Volume};
use reseat_core::world::{Change, Kind, Text, World};

const WATCHED: [Kind; 3] = [Kind::Volume, Kind::Class, Kind::Node];
const PARALLEL_WIPES: usize = 8;
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// How long a shutdown waits for wipes to stop and for receipts under way.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(20);

struct Agent {
    identity: Identity,
    roots: Arc<Roots>,
    cache: Arc<Cache>,
    writer: Writer,
    queue: Arc<Queue<Text>>,
    volume_changes: tokio::sync::watch::Sender<()>,
    /// What failed attempts have removed so far, for the receipt. The key is the UIDs of the PV and
    /// its PVC.
    unfinished: Mutex<HashMap<(Text, Text), Removed>>,
    /// The UID of each PV whose disk has been recorded, by PV name.
    recorded: Mutex<HashMap<Text, Text>>,
    shutdown: CancellationToken,
}

impl Agent {
    fn new(api: Api, identity: Identity, roots: Roots, shutdown: CancellationToken) -> Self {
        let cache = Arc::new(Cache::new(api));
        let queue = Arc::new(Queue::new(MAX_BACKOFF));
        let volume_changes = tokio::sync::watch::Sender::default();
        let (due, changes) = (queue.clone(), volume_changes.clone());
        cache.on_change(move |world, change| {
            wake(&due, world, change);
            changes.send_replace(());
        });
        // A series that starts at zero lets an alert see its first increase.
        metrics::WIPED_BYTES.inc_by(0);
        for result in ["wiped", "refused", "failed"] {
            metrics::WIPES.with_label_values(&[result]);
        }
        Self {
            identity,
            roots: Arc::new(roots),
            writer: Writer::new(cache.clone()),
            cache,
            queue,
            volume_changes,
            unfinished: Mutex::default(),
            recorded: Mutex::default(),
            shutdown,
        }
    }

    /// Why the agent is not ready, if it is not.
    fn unready(&self) -> Option<String> {
        let node = &self.identity.node;
        if let Some(kind) = self.cache.unsynced(&WATCHED).first() {
            return Some(format!("{} have not been listed yet", kind.plural()));
        }
        match self.cache.world().object(Kind::Node, "", node) {
            Some(_) => None,
            None => Some(format!("there is no node {node:?}; check --node")),
        }
    }

    async fn run(&self) {
        let watches = WATCHED.map(|kind| {
            let query = match kind {
                Kind::Node => Query::named("", &self.identity.node),
                _ => Query::default(),
            };
            watch(&self.cache, kind, query)
        });
        let overdue = async {
            self.shutdown.cancelled().await;
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        };
        tokio::select! {
            _ = join_all(watches) => {}
            _ = join_all((0..PARALLEL_WIPES).map(|_| self.work())) => {}
            () = overdue => {}
        }
    }

    async fn work(&self) {
        let next = || async {
            self.cache.until_synced(&WATCHED).await;
            let volume = self.queue.next().await;
            self.cache.until_current().await;
            volume
        };
        while let Some(volume) = self.shutdown.run_until_cancelled(next()).await {
            let outcome = match self.observed(&volume) {
                Some(observed) => self.observe(observed).await,
                None => self.attempt(&volume).await,
            };
            self.queue.finish(volume, outcome);
        }
    }
}

/// Queues the volumes that a change may concern.
fn wake(queue: &Queue<Text>, world: &World, change: &Change) {
    let is_local = |volume: &&Volume| volume.path.is_some() && volume.host.is_some();
    let add = |volume: &Volume| queue.add(volume.meta.name.clone());
    match (&change.old, &change.new) {
        // The agent's own annotations must not reset its backoff.
        (Some(Object::Volume(old)), Some(Object::Volume(new)))
            if differs_only_in_progress(old, new) => {}
        (_, Some(Object::Volume(new))) => Some(&**new).filter(is_local).into_iter().for_each(add),
        (Some(Object::Node(old)), Some(Object::Node(new)))
            if old.meta.labels == new.meta.labels && old.machine() == new.machine() => {}
        (_, Some(Object::Node(_) | Object::Class(_))) => {
            world.all("").filter(is_local).for_each(add);
        }
        _ => {}
    }
}
