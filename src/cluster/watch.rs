//! Keeps the cache current by listing and then watching.
//!
//! A watch is resumed only if the server closed it at its timeout. After any other end, etcd may
//! have been restored, so the kind is listed again. Resuming would not detect a restore: a watch
//! from a version that the restored cluster has not reached is silent, and one from a version that
//! it has passed omits the reverted changes.
//!
//! One watch covers all namespaces. Pod events from unwanted namespaces are dropped before they are
//! decoded, and a namespace is listed when it becomes wanted.

use std::time::Duration;

use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout_at};

use super::client::parse_version;
use super::feed::Feed;
use super::{Api, ApiError, Cache, Query};
use reseat_core::world::views::Object;
use reseat_core::world::{Kind, Text, World};

/// The server closes each watch after this long, so one that lasts longer is dead. It is below the
/// 30 s after which some load balancers drop an idle connection, which would force a list.
pub(super) const WATCH_SECONDS: u64 = 25;
/// The server's clock may run a little faster.
const MIN_WATCH: Duration = Duration::from_secs(WATCH_SECONDS - 1);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const PAUSE_AFTER_RESET: Duration = Duration::from_millis(500);
const GONE: u16 = 410;

/// Keeps `cache` current for the objects of `kind` that match `query`. It never returns.
pub async fn watch(cache: &Cache, kind: Kind, query: Query) {
    let filters_by_namespace = kind == Kind::Pod && cache.world().pod_namespaces.is_some();
    loop {
        let watcher = Watcher {
            cache,
            feed: Feed::new(cache),
            kind,
            query: &query,
            filters_by_namespace,
        };
        tokio::select! {
            biased;
            () = cache.until_reset(watcher.feed.epoch) => sleep(PAUSE_AFTER_RESET).await,
            () = watcher.run_with_retries() => {}
        }
    }
}

/// One kind's lists and watches within one epoch of the cache.
struct Watcher<'a> {
    cache: &'a Cache,
    feed: Feed<'a>,
    kind: Kind,
    query: &'a Query,
    filters_by_namespace: bool,
}

/// Where the next watch resumes.
struct Position {
    version: u64,
    /// The next watch must be open by then. After a longer gap, etcd may have been restored.
    expires: Instant,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    object: &'a RawValue,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head<'a> {
    #[serde(borrow)]
    metadata: HeadMeta<'a>,
    code: u16,
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HeadMeta<'a> {
    namespace: &'a str,
    name: std::borrow::Cow<'a, str>,
    resource_version: &'a str,
}

impl Watcher<'_> {
    fn api(&self) -> &Api {
        self.cache.api()
    }

    async fn run_with_retries(&self) {
        let (resource, mut pause) = (self.kind.plural(), Duration::ZERO);
        self.cache.doubt(self.kind);
        loop {
            let started = Instant::now();
            let outcome = self.run().await;
            self.cache.doubt(self.kind);
            match outcome {
                Ok(()) | Err(ApiError::Restored) => tracing::debug!(resource, "watch interrupted"),
                Err(error) => match error.code() {
                    Some(GONE) => tracing::debug!(resource, "watch expired"),
                    Some(404) => tracing::warn!(
                        resource,
                        "not served; install the CRDs: reseat manifests --crds | kubectl apply -f -"
                    ),
                    _ => tracing::warn!(resource, %error, "watch failed; retrying"),
                },
            }
            pause = match started.elapsed() < MAX_BACKOFF {
                true => (pause * 2).clamp(Duration::from_millis(100), MAX_BACKOFF),
                false => Duration::ZERO,
            };
            sleep(pause).await;
        }
    }

    /// Lists, and then watches until the first break.
    async fn run(&self) -> Result<(), ApiError> {
        let mut next = Some(Position {
            version: self.list().await?,
            expires: Instant::now() + SILENCE_TIMEOUT,
        });
        self.cache.listed(self.feed.epoch, self.kind);
        while let Some(position) = next {
            next = self.watch_once(position).await?;
            // A restore under a running API server breaks no watch, so also check the version of
            // one kind. StorageClasses are the cheapest to list.
            if next.is_some() && self.kind == Kind::Class {
                self.feed.current_version(self.kind, self.query).await?;
            }
        }
        Ok(())
    }

    async fn list(&self) -> Result<u64, ApiError> {
        if !self.filters_by_namespace {
            let version = self.feed.relist(self.kind, self.query).await?;
            self.advance(version);
            return Ok(version);
        }
        let version = self.feed.current_version(self.kind, self.query).await?;
        let cached = self.cache.world().pod_namespaces.clone();
        for namespace in cached.iter().flatten() {
            (self.feed.relist(Kind::Pod, &Query::within(namespace))).await?;
        }
        self.advance(version);
        self.sync_namespaces().await?;
        Ok(version)
    }

    /// Forgets objects without telling the listener: they were not deleted.
    fn drop_objects(&self, world: &mut World, namespace: &str) {
        let cached: Vec<Object> = world.objects(self.kind, namespace).cloned().collect();
        for meta in cached.iter().map(Object::meta) {
            world.edit(self.kind, |table| table.evict(&meta.namespace, &meta.name));
        }
    }

    /// Lists the namespaces that became wanted and forgets those that no longer are. The watch is
    /// not read meanwhile, so each list is at least as new as every event that was dropped.
    async fn sync_namespaces(&self) -> Result<(), ApiError> {
        let wanted = self.cache.wanted.borrow().clone();
        let cached = self
            .cache
            .world()
            .pod_namespaces
            .clone()
            .unwrap_or_default();
        for namespace in cached.difference(&wanted) {
            self.feed.amend(|world| {
                world
                    .pod_namespaces
                    .get_or_insert_default()
                    .remove(namespace);
                self.drop_objects(world, namespace);
            });
        }
        for namespace in wanted.difference(&cached) {
            self.add_namespace(namespace).await?;
            self.cache.pods_listed.send_replace(());
        }
        Ok(())
    }

    async fn add_namespace(&self, namespace: &Text) -> Result<(), ApiError> {
        let mut pods = Vec::new();
        let query = Query::within(namespace);
        let at = (self
            .feed
            .list(Kind::Pod, &query, |page, _| pods.extend(page)))
        .await?;
        self.feed.amend(|world| {
            for pod in pods {
                world.edit(Kind::Pod, |table| table.insert(pod));
            }
            world.edit(Kind::Pod, |table| {
                table.complete(namespace, at);
                None
            });
            let cached = world.pod_namespaces.get_or_insert_default();
            cached.insert(namespace.clone());
        });
        Ok(())
    }

    /// Runs one watch. Returns where to resume, if the server closed it at its timeout.
    async fn watch_once(&self, from: Position) -> Result<Option<Position>, ApiError> {
        let (started, mut version) = (Instant::now(), from.version);
        let path = format!(
            "{}&watch=true&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={version}",
            self.query.path(self.kind)
        );
        let silent = |_| ApiError::Unreachable("the watch timed out".into());
        let opening = self.api().open("watch", self.kind.plural(), &path, None);
        let mut body =
            (timeout_at(Instant::now() + SILENCE_TIMEOUT, opening).await).map_err(silent)??;
        if Instant::now() > from.expires {
            return Ok(None);
        }
        let mut deadline = Instant::now() + Duration::from_secs(WATCH_SECONDS) + SILENCE_TIMEOUT;
        let mut wanted = self.cache.wanted.subscribe();
        wanted.mark_changed();
        let mut pending = Vec::new();
        loop {
            let frame = tokio::select! {
                frame = timeout_at(deadline, body.frame()) => frame.map_err(silent)?,
                _ = wanted.changed(), if self.filters_by_namespace => {
                    self.sync_namespaces().await?;
                    deadline = deadline.max(Instant::now() + SILENCE_TIMEOUT);
                    continue;
                }
            };
            let Some(frame) = frame else {
                let is_on_time = pending.is_empty() && started.elapsed() >= MIN_WATCH;
                let expires = deadline.min(Instant::now() + SILENCE_TIMEOUT);
                return Ok(is_on_time.then_some(Position { version, expires }));
            };
            let frame = frame.map_err(ApiError::unreachable)?;
            let data = frame.data_ref().map_or(&[][..], |data| data);
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                pending.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    version = self.handle(&pending)?;
                    pending.clear();
                }
            }
        }
    }

    /// Stores an event, and returns its version.
    fn handle(&self, line: &[u8]) -> Result<u64, ApiError> {
        let event: Event = serde_json::from_slice(line)?;
        let head: Head = serde_json::from_str(event.object.get())?;
        if event.kind == "ERROR" {
            return Err(ApiError::Refused {
                verb: "watch",
                resource: self.kind.plural(),
                code: head.code,
                message: head.message,
            });
        }
        let (meta, kind) = (head.metadata, self.kind);
        let at = parse_version(meta.resource_version)?;
        let wanted = !self.filters_by_namespace || self.cache.world().has_pods_of(meta.namespace);
        match event.kind {
            "ADDED" | "MODIFIED" if wanted => {
                self.feed.observe(Object::decode(kind, event.object.get())?);
            }
            "DELETED" if wanted => {
                let (namespace, name) = (meta.namespace.into(), Text::from(&*meta.name));
                (self.feed).edit(kind, meta.namespace, |table| {
                    table.remove(&namespace, &name, at)
                });
            }
            _ => {}
        }
        self.advance(at);
        Ok(at)
    }

    fn advance(&self, to: u64) {
        self.feed.amend(|world| {
            world.edit(self.kind, |table| {
                table.complete("", to);
                None
            });
        });
    }
}
