//! One namespace of one cluster, as far as the user may read it.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures::future::join_all;
use parking_lot::RwLockReadGuard;
use serde_json::{Value, json};

use crate::cluster::{Api, ApiError, CONNECT, Cache, Query, Rights, retrying, watch};
use reseat_api::keys;
use reseat_core::owner::Templates;
use reseat_core::transfer::Mount;
use reseat_core::volume::users;
use reseat_core::world::views::{Claim, Deployment, Pod, StatefulSet};
use reseat_core::world::{Kind, Probe, Read, Text, World};

#[derive(Clone)]
pub struct Site {
    pub namespace: Text,
    pub cache: Arc<Cache>,
}

impl Site {
    pub fn new(api: &Api, namespace: &str) -> Self {
        Self {
            namespace: namespace.into(),
            cache: Arc::new(Cache::new(api.clone())),
        }
    }

    pub fn api(&self) -> &Api {
        self.cache.api()
    }

    pub fn world(&self) -> RwLockReadGuard<'_, World> {
        self.cache.world()
    }

    /// To run a pod here, and to connect to it through `subresource`.
    pub fn rights(&self, subresource: &str) -> Rights {
        (Rights::default().and(&self.namespace, "jobs.batch", "create delete get patch"))
            .and(&self.namespace, "persistentvolumeclaims", "get list")
            .and(&self.namespace, "pods", "create delete get list watch")
            .and(&self.namespace, subresource, CONNECT)
    }

    pub async fn read(&self) -> Result<(), ApiError> {
        let required = [Kind::Pod, Kind::Claim].map(|kind| Read::all(kind, &self.namespace));
        retrying(async || self.cache.refresh(&required).await).await?;
        self.read_if_allowed(&[
            Read::all(Kind::StatefulSet, &self.namespace),
            Read::all(Kind::Deployment, &self.namespace),
            Read::all(Kind::Volume, ""),
            Read::all(Kind::Class, ""),
            Read::Probe(Probe::get("v1", "limitranges", &self.namespace, "")),
        ])
        .await
    }

    pub async fn read_if_allowed(&self, reads: &[Read]) -> Result<(), ApiError> {
        let read =
            |read| retrying(async move || self.cache.refresh(std::slice::from_ref(read)).await);
        let mut errors = join_all(reads.iter().map(read))
            .await
            .into_iter()
            .filter_map(Result::err);
        errors
            .find(|error| !error.is_forbidden())
            .map_or(Ok(()), Err)
    }

    /// Keeps the pods and the workloads current, for ever.
    pub async fn watch(&self) {
        let kinds = [Kind::Pod, Kind::StatefulSet, Kind::Deployment];
        join_all(kinds.map(|kind| watch(&self.cache, kind, Query::within(&self.namespace)))).await;
    }

    pub async fn manifest(&self, kind: Kind, name: &str) -> Result<Option<Value>, ApiError> {
        let path = kind.object_path(&self.namespace, name);
        retrying(async || self.api().get(kind.plural(), &path).await).await
    }

    /// How to mount the PVC `claim`, which has the data that a workload knows as `data_name`.
    pub async fn mount(&self, claim: &Claim, data_name: &str) -> Result<Mount, ApiError> {
        let node = {
            let world = self.world();
            let mut pods = users::pods(&world, &self.namespace, &claim.meta.name)
                .filter(|pod| !pod.is_finished());
            pods.find_map(|pod| {
                pod.node
                    .clone()
                    .filter(|_| !pod.meta.labels.has(keys::COMMAND))
            })
        };
        let nodes = Vec::from_iter(node.iter().map(|name| Read::one(Kind::Node, "", name)));
        self.read_if_allowed(&nodes).await?;
        let workload = self.workload_of(data_name).await?;
        Ok(Mount {
            namespace: self.namespace.clone(),
            claim: claim.meta.name.clone(),
            data_name: data_name.into(),
            is_block: claim.request.block,
            is_bound: claim.volume.is_some(),
            volume: (claim.volume.as_ref()).and_then(|name| self.world().get("", name).cloned()),
            workload,
            node,
        })
    }

    /// The manifest of a pod that has the PVC, or would have it. Null if there is none.
    async fn workload_of(&self, claim: &str) -> Result<Value, ApiError> {
        let namespace = &self.namespace;
        let (probe, replica) = {
            let world = self.world();
            let is_workload =
                |pod: &&Pod| !pod.meta.labels.has(keys::COMMAND) && pod.meta.mover_of().is_none();
            let pod = users::pods(&world, namespace, claim)
                .filter(is_workload)
                .min_by_key(|pod| pod.is_finished());
            let replica = Templates::replica_of(&world, namespace, claim);
            let of_replica =
                || Some(Templates::of_replica(&world, namespace, replica.as_ref()?)?.probe());
            let set = world
                .all::<StatefulSet>(namespace)
                .find(|set| set.pod_template.mounts(claim));
            let deployment = world
                .all::<Deployment>(namespace)
                .find(|found| found.claims.iter().any(|name| name == claim));
            let probe = (pod.map(Probe::manifest).or_else(of_replica))
                .or(set.map(Probe::manifest))
                .or(deployment.map(Probe::manifest));
            (probe, replica.filter(|_| pod.is_none()))
        };
        let Some(probe) = probe else {
            return Ok(Value::Null);
        };
        self.read_if_allowed(&[Read::Probe(probe.clone())]).await?;
        let world = self.world();
        let manifest = world.manifest(&probe).cloned().unwrap_or_default();
        let of_replica = replica.and_then(|pod| {
            Templates::of_replica(&world, namespace, &pod)?.pod_manifest(&world, &pod)
        });
        Ok(match probe.kind {
            Kind::Pod => manifest,
            _ => of_replica.unwrap_or_else(|| manifest["spec"]["template"].clone()),
        })
    }

    /// The pod as root if that helps and admission allows it, and otherwise as the workload's user.
    pub async fn admitted_pod(
        &self,
        (verb, name): (&str, &str),
        prefers_root: bool,
        build: impl Fn(&World, bool) -> Value,
    ) -> Result<Value> {
        let dry_run = async |as_root| {
            let mut pod = build(&self.world(), as_root);
            json_patch::merge(
                &mut pod,
                &json!({"metadata": {"name": name, "labels": {keys::COMMAND: verb}}}),
            );
            retrying(async || {
                self.api()
                    .create(Kind::Pod, &self.namespace, &pod, true)
                    .await
            })
            .await?;
            Ok::<_, ApiError>(pod)
        };
        match dry_run(prefers_root).await {
            Err(error) if error.is_denial() && prefers_root => dry_run(false).await,
            outcome => outcome,
        }
        .map_err(|error| anyhow::anyhow!("{error}"))
        .with_context(|| format!("namespace {} does not admit the pod {name}", self.namespace))
    }
}
