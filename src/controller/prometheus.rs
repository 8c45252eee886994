//! Asks Prometheus how full the volumes are: three queries in each interval, however many there are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use http::{Request, Uri};
use http_body_util::{BodyExt, Limited};
use jiff::Timestamp;
use kube::client::Body;
use serde::Deserialize;

use super::Controller;
use crate::metrics;
use reseat_api::printable;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::views::{Assigned, Claim, Policy};
use reseat_core::world::{Inputs, Reading, Readings, Text, escape};

const TIMEOUT: Duration = Duration::from_secs(20);
/// Enough for 300,000 PVCs.
const LARGEST_ANSWER: usize = 64 << 20;
const IDLE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Prometheus {
    client: kube::Client,
    interval: Duration,
}

#[derive(Deserialize)]
struct Answer<'a> {
    #[serde(borrow)]
    data: Data<'a>,
}

#[derive(Deserialize)]
struct Data<'a> {
    #[serde(borrow)]
    result: Vec<Sample<'a>>,
}

#[derive(Deserialize)]
struct Sample<'a> {
    #[serde(borrow)]
    metric: Labels<'a>,
    value: (f64, &'a str),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labels<'a> {
    #[serde(borrow)]
    namespace: Cow<'a, str>,
    #[serde(borrow)]
    persistentvolumeclaim: Cow<'a, str>,
}

/// Parses `--prometheus-url`.
pub fn url(text: &str) -> Result<Uri> {
    let url: Uri = text.parse().context("it is not a URL")?;
    ensure!(
        matches!(url.scheme_str(), Some("http" | "https")),
        "it must start with http:// or https://"
    );
    ensure!(
        !text.contains(['@', '?', '#']),
        "it can have no login and no query; put a proxy that adds those in front of Prometheus"
    );
    Ok(url)
}

impl Prometheus {
    pub fn new(url: Uri, interval: Duration) -> Result<Self> {
        let mut config = kube::Config::new(url);
        // The image has no certificate authorities, and plain HTTP needs none.
        config.root_cert = (config.cluster_url.scheme_str() == Some("http")).then(Vec::new);
        let client = config.try_into().context(
            "cannot use --prometheus-url; for https, name its authority in SSL_CERT_FILE",
        )?;
        Ok(Self { client, interval })
    }

    /// Runs for ever, and asks only while this replica leads a policy that has `grow`.
    pub async fn run(self, controller: &Controller) -> Infallible {
        loop {
            let policies = controller.with_inputs(growing_policies);
            if policies.is_empty() || !controller.queues.is_open() {
                controller
                    .cache
                    .amend(|world| world.usage = Readings::Unasked);
                tokio::time::sleep(IDLE.min(self.interval)).await;
                continue;
            }
            let readings = self.read(controller).await.unwrap_or_else(|error| {
                tracing::warn!(
                    error = printable(&format!("{error:#}"), 600),
                    "cannot ask Prometheus, so no volume grows"
                );
                Readings::Failed
            });
            controller.cache.amend(|world| world.usage = readings);
            for key in policies {
                // A reconcile may read from the API server, so only those that have something to write are queued.
                if controller.with_inputs(|inputs| key.decide(inputs).effect().is_some()) {
                    controller.queues.add(key);
                }
                tokio::task::yield_now().await;
            }
            tokio::time::sleep(self.interval).await;
        }
    }

    /// After a move, the old node may still report a PVC. The largest capacity and the most free space are then
    /// both the new volume's. Capacity is read first, so that it is never newer than the free space.
    async fn read(&self, controller: &Controller) -> Result<Readings> {
        let (at, mut claims) = (Timestamp::now(), BTreeMap::new());
        let (capacity, age) = (
            "kubelet_volume_stats_capacity_bytes",
            Readings::MAX_AGE.to_std().as_secs(),
        );
        let recent = format!("{capacity} and timestamp({capacity}) > time() - {age}");
        let mut capacities = BTreeMap::new();
        self.ask(controller, &recent, |uid, bytes| {
            _ = capacities.insert(uid.clone(), bytes as u64)
        })
        .await?;
        let free_bytes = format!("kubelet_volume_stats_available_bytes / {capacity}");
        self.ask(controller, &free_bytes, |uid, free| {
            claims.extend(capacities.remove_entry(uid).map(|(uid, capacity)| {
                (
                    uid,
                    Reading {
                        capacity,
                        fullness: 1.0 - free,
                    },
                )
            }));
        })
        .await?;
        let free_inodes = "kubelet_volume_stats_inodes_free / kubelet_volume_stats_inodes";
        self.ask(controller, free_inodes, |uid, free| {
            if let Some(reading) = claims.get_mut(uid) {
                reading.fullness = reading.fullness.max(1.0 - free);
            }
        })
        .await?;
        Ok(Readings::Answered { at, claims })
    }

    /// Calls `take` with the UID of each PVC, and its largest value.
    async fn ask(
        &self,
        controller: &Controller,
        expression: &str,
        mut take: impl FnMut(&Text, f64),
    ) -> Result<()> {
        let query = format!("max by (namespace, persistentvolumeclaim) ({expression})");
        let body = tokio::time::timeout(TIMEOUT, self.get(&query))
            .await
            .context("it did not answer in time")
            .flatten();
        let answer = body.and_then(|body| {
            let answer: Answer =
                serde_json::from_slice(&body).context("its answer is not the result of a query")?;
            let world = controller.cache.world();
            for Sample { metric, value } in answer.data.result {
                let claim = world.get::<Claim>(&metric.namespace, &metric.persistentvolumeclaim);
                // A file system with no limit on inodes gives NaN.
                let value = value
                    .1
                    .parse::<f64>()
                    .ok()
                    .filter(|value| value.is_finite());
                if let Some((claim, value)) = claim
                    .filter(|_| world.has_pods_of(&metric.namespace))
                    .zip(value)
                {
                    take(&claim.meta.uid, value);
                }
            }
            Ok(())
        });
        metrics::PROMETHEUS_QUERIES
            .with_label_values(&[if answer.is_ok() { "answered" } else { "failed" }])
            .inc();
        answer
    }

    async fn get(&self, query: &str) -> Result<Vec<u8>> {
        let request =
            Request::get(format!("/api/v1/query?query={}", escape(query))).body(Body::empty())?;
        let response = self.client.send(request).await?;
        let (status, mut body, mut bytes) = (
            response.status(),
            Limited::new(response.into_body(), LARGEST_ANSWER),
            Vec::new(),
        );
        while let Some(frame) = body.frame().await {
            bytes.extend_from_slice(
                &frame
                    .map_err(anyhow::Error::from_boxed)?
                    .into_data()
                    .unwrap_or_default(),
            );
        }
        if !status.is_success() {
            bail!("it answered {status}: {}", String::from_utf8_lossy(&bytes));
        }
        Ok(bytes)
    }
}

fn growing_policies(inputs: Inputs) -> Vec<Key> {
    let grows = |policy: &&Policy| {
        policy.is_assigned_to(&inputs.settings.controller_id)
            && policy.spec.storage.iter().any(|entry| entry.grow.is_some())
    };
    (inputs.world.all::<Policy>("").filter(grows))
        .map(|policy| Reconciler::Policy.key(&policy.meta))
        .collect()
}
