//! Asks Prometheus how full the volumes are: three queries in each interval, however many there are.

use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use http::{Request, Uri};
use http_body_util::{BodyExt, Limited};
use hyper::body::Bytes;
use jiff::Timestamp;
use kube::client::Body;
use serde::Deserialize;

use super::Controller;
use crate::metrics;
use reseat_api::printable;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::world::views::{Assigned, Claim, Policy};
use reseat_core::world::{Inputs, Reading, Readings, escape};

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
struct Answer {
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    result: Values,
}

/// One query's result, sorted by PVC.
#[derive(Deserialize)]
struct Values(Vec<Value>);

/// It has a hash in place of the PVC's names, which would take most of the memory.
#[derive(Deserialize)]
#[serde(from = "Sample")]
struct Value {
    pvc: u64,
    number: f64,
}

#[derive(Deserialize)]
struct Sample {
    metric: Labels,
    value: (f64, String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labels {
    namespace: String,
    persistentvolumeclaim: String,
}

fn hash_of(namespace: &str, name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((namespace, name))
}

impl From<Sample> for Value {
    fn from(Sample { metric, value }: Sample) -> Self {
        Self {
            pvc: hash_of(&metric.namespace, &metric.persistentvolumeclaim),
            number: value.1.parse().unwrap_or(f64::NAN),
        }
    }
}

impl Values {
    fn of(&self, claim: &Claim) -> Option<f64> {
        let pvc = hash_of(&claim.meta.namespace, &claim.meta.name);
        let index = self.0.binary_search_by_key(&pvc, |value| value.pvc).ok()?;
        // A file system with no limit on inodes gives NaN.
        Some(self.0[index].number).filter(|number| number.is_finite())
    }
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
        let at = Timestamp::now();
        let (capacity, age) = (
            "kubelet_volume_stats_capacity_bytes",
            Readings::MAX_AGE.to_std().as_secs(),
        );
        let recent = format!("{capacity} and timestamp({capacity}) > time() - {age}");
        let capacities = self.ask(&recent).await?;
        let free_bytes = format!("kubelet_volume_stats_available_bytes / {capacity}");
        let free_bytes = self.ask(&free_bytes).await?;
        let free_inodes = "kubelet_volume_stats_inodes_free / kubelet_volume_stats_inodes";
        let free_inodes = self.ask(free_inodes).await?;
        let reading_of = |claim: &Claim| {
            let free = free_bytes
                .of(claim)?
                .min(free_inodes.of(claim).unwrap_or(1.0));
            let reading = Reading {
                capacity: capacities.of(claim)? as u64,
                fullness: 1.0 - free,
            };
            Some((claim.meta.uid.clone(), reading))
        };
        let world = controller.cache.world();
        let managed = (world.all::<Claim>("")).filter(|pvc| world.has_pods_of(&pvc.meta.namespace));
        let claims = managed.filter_map(reading_of).collect();
        Ok(Readings::Answered { at, claims })
    }

    /// The largest value for each PVC.
    async fn ask(&self, expression: &str) -> Result<Values> {
        let query = format!("max by (namespace, persistentvolumeclaim) ({expression})");
        let received = tokio::time::timeout(TIMEOUT, self.get(&query))
            .await
            .context("it did not answer in time")
            .flatten();
        let answer = received.and_then(|bytes| {
            let answer: Answer = serde_json::from_slice(&bytes)
                .context("its answer is not the result of a query")?;
            let mut values = answer.data.result;
            values.0.sort_unstable_by_key(|value| value.pvc);
            Ok(values)
        });
        metrics::PROMETHEUS_QUERIES
            .with_label_values(&[if answer.is_ok() { "answered" } else { "failed" }])
            .inc();
        answer
    }

    async fn get(&self, query: &str) -> Result<Bytes> {
        let request =
            Request::get(format!("/api/v1/query?query={}", escape(query))).body(Body::empty())?;
        let response = self.client.send(request).await?;
        let status = response.status();
        let body = Limited::new(response.into_body(), LARGEST_ANSWER).collect();
        let bytes = body.await.map_err(anyhow::Error::from_boxed)?.to_bytes();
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
