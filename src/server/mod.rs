//! Starts and stops one replica of `reseat run`.
//!
//! On every replica, the listener serves the webhook, the probes and the metrics, and [`Rotation`]
//! maintains the certificate and the webhook configuration. The election decides when the
//! controller may reconcile. A signal or a failed task stops the replica: it releases the Lease,
//! and then answers the requests in flight.

mod connections;
mod health;
mod listener;
mod registration;
mod rotation;
mod tls;
mod webhook_url;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use self::health::Health;
pub use self::listener::{bind, serve};
use self::registration::Registration;
use self::rotation::{Readiness, Rotation};
use self::tls::{Issuer, Served, Source};
pub use self::webhook_url::WebhookUrl;
use crate::cluster::{Api, ApiError, Election, Leadership, OwnObject};
use crate::controller::Controller;
use crate::controller::prometheus::Prometheus;
use crate::signals::Signals;
use crate::webhook;
use reseat_core::world::Settings;

/// How long a Service may go on sending requests to a pod that has begun to stop.
const LINGER: Duration = Duration::from_secs(5);

pub struct Options {
    pub listen: SocketAddr,
    pub tls_dir: Option<PathBuf>,
    pub webhook_url: Option<WebhookUrl>,
    pub service: String,
    pub observe_only: bool,
    pub prometheus: Option<Prometheus>,
}

pub async fn run(api: Api, settings: Settings, mut options: Options) -> Result<()> {
    let mut signals = Signals::new()?;
    let socket = bind(options.listen)?;
    let address = socket.local_addr()?;
    options.webhook_url = (options.webhook_url).map(|url| url.listening_on(address.port()));

    let mut replica = Replica::start(&api, &settings, &options, socket)?;
    let (id, namespace) = (&settings.controller_id, &settings.namespace);
    tracing::info!(%address, controller_id = id, namespace, observe_only = options.observe_only, "listening");

    let failure = tokio::select! {
        () = signals.next() => None,
        error = replica.first_exit() => Some(error),
    };
    let in_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
    let behind_service = in_pod && options.webhook_url.is_none();
    tokio::select! {
        () = replica.stop(failure.as_ref(), behind_service) => {}
        () = signals.next() => tracing::warn!("stopping at once"),
    }
    match failure {
        Some(error) if error.downcast_ref().is_some_and(ApiError::lacks_namespace) => Err(anyhow!(
            "the namespace {namespace} does not exist: create it, or name another with --namespace"
        )),
        Some(error) => Err(error),
        None => Ok(()),
    }
}

struct Replica {
    health: Arc<Health>,
    election: Arc<Election>,
    closing: CancellationToken,
    // Separate sets, because they stop at different times.
    campaign: JoinSet<Error>,
    listener: JoinSet<()>,
    others: JoinSet<Error>,
}

impl Replica {
    fn start(
        api: &Api,
        settings: &Settings,
        options: &Options,
        socket: TcpListener,
    ) -> Result<Self> {
        let observe_only = options.observe_only;
        let leadership = Arc::new(Leadership::default());
        let served = Served::placeholder()?;
        let serving = served.clone();
        let controller = Controller::new(
            api.clone(),
            settings.clone(),
            leadership.clone(),
            observe_only,
            move || serving.secrets(),
        );
        let election = Arc::new(Election::new(
            controller.cache(),
            settings,
            leadership.clone(),
            observe_only,
        ));
        let rotation = Rotation {
            source: certificate_source(api, settings, options),
            served,
            registration: Registration::new(api, settings, options.webhook_url.clone()),
            leadership,
            observe_only,
            certificate: Readiness::not_ready("not loaded yet"),
            webhook: Readiness::not_ready("not registered yet"),
        };

        let (caches, lease) = (controller.clone(), election.clone());
        let (certificate, registration) = (rotation.certificate.clone(), rotation.webhook.clone());
        let health = Health::default()
            .requires("controller", move || caches.unready())
            .requires("lease", move || lease.unready())
            .requires("certificate", move || certificate.unready())
            .requires("webhook", move || registration.unready());
        let health = Arc::new(health);
        let metrics = controller.clone();
        let routes = webhook::router(controller.clone())
            .merge(health.routes(move || metrics.render_metrics()));

        let mut replica = Self {
            health,
            election: election.clone(),
            closing: CancellationToken::new(),
            campaign: JoinSet::new(),
            listener: JoinSet::new(),
            others: JoinSet::new(),
        };
        let (tls, closing) = (rotation.served.acceptor()?, replica.closing.clone());
        (replica.listener).spawn(serve(socket, Some(tls), routes, closing));
        replica.others.spawn(controller.clone().run());
        if let Some(prometheus) = options.prometheus.clone() {
            let controller = controller.clone();
            replica
                .others
                .spawn(async move { match prometheus.run(&controller).await {} });
        }
        let follower = election.clone();
        replica.others.spawn(async move {
            // An observe-only replica must know whether a leader is alive before it registers its
            // URL.
            until(|| !observe_only || follower.unready().is_none()).await;
            rotation.run().await
        });
        replica.campaign.spawn(async move {
            // Do not take the Lease before the caches have synced: the replica could not reconcile.
            until(|| observe_only || controller.unready().is_none()).await;
            election.run().await.into()
        });
        Ok(replica)
    }

    /// Waits for the first task to end.
    async fn first_exit(&mut self) -> Error {
        let ended = tokio::select! {
            Some(ended) = self.campaign.join_next() => ended,
            Some(ended) = self.others.join_next() => ended,
            Some(ended) = self.listener.join_next() => ended.map(|()| anyhow!("the listener ended")),
        };
        ended.unwrap_or_else(|panic| Error::from(panic).context("a task of reseat failed"))
    }

    async fn stop(mut self, failure: Option<&Error>, behind_service: bool) {
        let cause = failure.map(|error| format!("{error:#}"));
        tracing::info!(cause, "shutting down");
        self.health.end(cause);
        self.campaign.shutdown().await;
        self.election.resign().await;
        if behind_service {
            // The webhook still needs to know whether a leader is alive.
            timeout(LINGER, self.election.run()).await.ok();
        }
        self.closing.cancel();
        self.listener.join_next().await;
        self.others.shutdown().await;
    }
}

fn certificate_source(api: &Api, settings: &Settings, options: &Options) -> Source {
    let url_host = options.webhook_url.iter().map(|url| url.server_name());
    let mut names: Vec<_> = url_host.map(str::to_owned).collect();
    if let Some(folder) = &options.tls_dir {
        return Source::Folder(folder.clone(), names);
    }
    let service = format!("{}.{}.svc", options.service, settings.namespace);
    // Loopback is for `kubectl port-forward`.
    let loopback = ["localhost".into(), "127.0.0.1".into()];
    names.extend([format!("{service}.cluster.local"), service]);
    names.extend(loopback);
    let secret = OwnObject::secret(api, settings);
    Source::SelfIssued(Issuer { secret, names })
}

async fn until(holds: impl Fn() -> bool) {
    while !holds() {
        sleep(Duration::from_millis(25)).await;
    }
}
