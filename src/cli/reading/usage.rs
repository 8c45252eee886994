//! Reads how full the volumes are from the kubelets, through the API server and with the user's credentials.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde::Deserialize;

use super::Session;
use reseat_core::explain::forecast::{Survey, Used};
use reseat_core::world::views::{Claim, Pod};
use reseat_core::world::{Text, World, escape};

/// A kubelet that cannot be reached must not hold up a report.
const TIMEOUT: Duration = Duration::from_secs(5);
const AT_ONCE: usize = 32;
/// After this many failures with no success, the other kubelets are unlikely to answer.
const MOST_FAILURES: usize = AT_ONCE;

#[derive(Deserialize)]
struct Summary {
    pods: Option<Vec<PodStats>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodStats {
    pod_ref: Reference,
    #[serde(default)]
    volume: Vec<VolumeStats>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    namespace: String,
    name: String,
    uid: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VolumeStats {
    pvc_ref: Option<Reference>,
    used_bytes: Option<u64>,
    available_bytes: Option<u64>,
    capacity_bytes: Option<u64>,
    inodes: Option<u64>,
    inodes_used: Option<u64>,
}

/// Asks the kubelets of the pods that `is_wanted` picks.
pub async fn read_usage(survey: &mut Survey, session: &Session, is_wanted: impl Fn(&Pod) -> bool) {
    let world = &survey.world;
    let has_mounted = |pod: &&Pod| !pod.claims.is_empty() && pod.has_mounted();
    let pods = world
        .all::<Pod>("")
        .filter(has_mounted)
        .filter(|pod| is_wanted(pod));
    let nodes = BTreeSet::from_iter(
        pods.filter_map(|pod| world.node_of(pod))
            .filter(|node| node.ready)
            .map(|node| &node.meta.name),
    );
    let mut answers = stream::iter(nodes)
        .map(|node| summary(session, node))
        .buffer_unordered(AT_ONCE);
    let (mut usage, mut failures, mut has_answer) = (Vec::new(), Vec::new(), false);
    while let Some(answer) = answers
        .next()
        .await
        .filter(|_| has_answer || failures.len() < MOST_FAILURES)
    {
        match answer {
            Ok(summary) => {
                has_answer = true;
                usage.extend(
                    summary
                        .pods
                        .iter()
                        .flatten()
                        .flat_map(|pod| claims_of(world, pod)),
                );
            }
            Err(cause) => failures.push(cause),
        }
    }
    drop(answers);
    (survey.usage, survey.usage_failure) =
        (usage.into_iter().collect(), failures.into_iter().min());
}

async fn summary(session: &Session, node: &str) -> Result<Summary, String> {
    let path = format!("/api/v1/nodes/{}/proxy/stats/summary", escape(node));
    match tokio::time::timeout(TIMEOUT, session.api.get("nodes/proxy", &path)).await {
        Ok(Ok(Some(summary))) => serde_json::from_value(summary)
            .map_err(|_| format!("node {node} sent no valid statistics")),
        Ok(Err(error)) if error.is_forbidden() => Err("you may not get nodes/proxy".into()),
        _ => Err(format!("node {node} sent no statistics")),
    }
}

/// A pod that is gone may have had an earlier PVC of the same name.
fn claims_of<'a>(world: &'a World, stats: &'a PodStats) -> impl Iterator<Item = (Text, Used)> + 'a {
    let Reference {
        namespace,
        name,
        uid,
    } = &stats.pod_ref;
    let is_current = world.exact::<Pod>(namespace, name, uid).is_some();
    stats
        .volume
        .iter()
        .filter(move |_| is_current)
        .filter_map(|volume| {
            let claim = world.get::<Claim>(namespace, &volume.pvc_ref.as_ref()?.name)?;
            let used = Used {
                bytes: volume.used_bytes?,
                available_bytes: volume.available_bytes?,
                capacity_bytes: volume.capacity_bytes?,
                inodes: volume.inodes_used.unwrap_or(0),
                capacity_inodes: volume.inodes.unwrap_or(0),
            };
            Some((claim.meta.uid.clone(), used))
        })
}
