//! The running controller: watches always, and the reconcilers while this replica leads.
//!
//! A change in the cache queues the keys that subscribed to it. A worker takes a key, and the [`driver`]
//! decides and performs effects until the key waits or is done.

mod driver;
pub mod hooks;
mod mover_call;
pub mod prometheus;
mod queue;
mod queues;
mod report;
mod scope;

pub use queue::{Outcome, Queue};

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::anyhow;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use tokio::task::JoinSet;

use crate::cluster::{self, Api, Cache, Leadership, MoverRoute, Query, Writer};
use queues::Queues;
use reseat_core::reach::Reach;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::{Inputs, Kind, Settings, Text, Verdict, World};

pub struct Controller {
    pub settings: Settings,
    pub observe_only: bool,
    leadership: Arc<Leadership>,
    cache: Arc<Cache>,
    queues: Arc<Queues>,
    /// Writes only while this replica leads.
    writer: Writer,
    /// The cache's epoch in which everything needed has been listed.
    ready_in: Mutex<Option<u64>>,
    /// What each waiting key last waited for, so that only a change is published.
    waits: Mutex<HashMap<Key, Verdict>>,
    /// Under --observe-only, the effect that each key was last logged as wanting.
    observed: Mutex<HashMap<Key, &'static str>>,
    hook_calls: Mutex<hooks::Calls>,
    /// The calls in flight to movers, by the operation's UID and the pass.
    calling: Mutex<HashSet<Text>>,
    /// Held while an exclusive write is made.
    exclusive: tokio::sync::Mutex<()>,
    /// What only reseat's replicas know, once this one does.
    secrets: Box<dyn Fn() -> Vec<[u8; 32]> + Send + Sync>,
    /// None unless a command runs it. Lock the world first.
    reach: RwLock<Option<Reach>>,
    /// A command's routes to movers, by the receiver's name.
    routes: Mutex<HashMap<String, Arc<MoverRoute>>>,
}

impl Controller {
    pub fn new(
        api: Api,
        settings: Settings,
        leadership: Arc<Leadership>,
        observe_only: bool,
        secrets: impl Fn() -> Vec<[u8; 32]> + Send + Sync + 'static,
    ) -> Arc<Self> {
        let cache = Arc::new(Cache::selective(api));
        let queues = Arc::new(Queues::new(&settings.controller_id));
        let listener = queues.clone();
        cache.on_change(move |world, change| listener.wake(world, change));
        let permit = leadership.clone();
        Arc::new(Self {
            writer: Writer::permitted_by(cache.clone(), move || {
                !observe_only && permit.is_leader()
            }),
            settings,
            observe_only,
            leadership,
            cache,
            queues,
            ready_in: Mutex::default(),
            waits: Mutex::default(),
            observed: Mutex::default(),
            hook_calls: Mutex::default(),
            calling: Mutex::default(),
            exclusive: tokio::sync::Mutex::default(),
            secrets: Box::new(secrets),
            reach: RwLock::default(),
            routes: Mutex::default(),
        })
    }

    /// From now on it reconciles nothing else.
    pub fn limit_to(&self, reach: Reach) {
        *self.reach.write() = Some(reach);
    }

    pub fn cache(&self) -> Arc<Cache> {
        self.cache.clone()
    }

    pub fn is_ready(&self) -> bool {
        *self.ready_in.lock() == Some(self.cache.epoch())
    }

    /// Why nothing is decided yet.
    pub fn unready(&self) -> Option<String> {
        let kinds: Vec<&str> = self
            .cache
            .unsynced(&Kind::ALL)
            .into_iter()
            .map(Kind::plural)
            .collect();
        let kinds = if kinds.is_empty() {
            "pods".into()
        } else {
            kinds.join(", ")
        };
        (!self.is_ready()).then(|| format!("caches not synced: {kinds}"))
    }

    /// Whether there is a leader to carry out what the webhook starts.
    pub fn is_leader_alive(&self) -> bool {
        self.leadership.is_leader_alive()
    }

    /// Calls a pure function with the world as it is now.
    pub fn with_inputs<T>(&self, decide: impl FnOnce(Inputs) -> T) -> T {
        let world: &World = &self.cache.world();
        decide(Inputs {
            world,
            settings: &self.settings,
            now: Timestamp::now(),
        })
    }

    /// Runs until it is dropped, or until one of its parts dies.
    pub async fn run(self: Arc<Self>) -> anyhow::Error {
        let mut parts = JoinSet::new();
        for kind in Kind::ALL {
            let query = match kind {
                Kind::Instance => {
                    Query::named(&self.settings.namespace, &self.settings.instance_name())
                }
                _ => Query::default(),
            };
            let cache = self.cache();
            parts.spawn(async move { cluster::watch(&cache, kind, query).await });
        }
        let (cache, queues) = (self.cache(), self.queues.clone());
        parts.spawn(async move { queues.wake_for_changes(&cache).await });

        tokio::select! {
            death = first_death(&mut parts) => death,
            death = self.serve_each_epoch() => death,
        }
    }

    /// Whenever the cache is reset, the controller begins again as if it had just started.
    async fn serve_each_epoch(self: &Arc<Self>) -> anyhow::Error {
        let mut workers = JoinSet::new();
        loop {
            let epoch = self.cache.epoch();
            tokio::select! {
                biased;
                () = self.cache.until_reset(epoch) => {}
                death = self.lead_when_elected(epoch, &mut workers) => return death,
                () = self.keep_scope() => {}
            }
            self.end_term(&mut workers).await;
        }
    }

    async fn lead_when_elected(
        self: &Arc<Self>,
        epoch: u64,
        workers: &mut JoinSet<()>,
    ) -> anyhow::Error {
        self.until_scope_is_held().await;
        *self.ready_in.lock() = Some(epoch);
        tracing::info!("caches synced");
        loop {
            // An observer writes nothing, so it needs no Lease.
            if !self.observe_only {
                self.leadership.until_leader().await;
            }
            *workers = self.start_term();
            tokio::select! {
                death = first_death(workers) => return death,
                () = self.leadership.until_deposed(), if !self.observe_only => {}
            }
            self.end_term(workers).await;
        }
    }

    async fn end_term(&self, workers: &mut JoinSet<()>) {
        if self.queues.is_open() {
            workers.shutdown().await;
            self.abort_hook_calls();
            self.queues.close();
            self.waits.lock().clear();
            tracing::info!("reconcilers stopped");
        }
    }

    fn start_term(self: &Arc<Self>) -> JoinSet<()> {
        tracing::info!("reconcilers started");
        (self.cache).amend(|world| world.leading_since = Timestamp::now());
        self.queues.open(&self.cache.world());
        let mut workers = JoinSet::new();
        for reconciler in Reconciler::ALL {
            for _ in 0..reconciler.workers() {
                workers.spawn(self.clone().work(reconciler));
            }
        }
        workers
    }
}

async fn first_death(parts: &mut JoinSet<()>) -> anyhow::Error {
    match parts.join_next().await {
        Some(Err(panic)) => anyhow!(panic).context("a part of the controller died"),
        _ => anyhow!("a part of the controller stopped"),
    }
}
