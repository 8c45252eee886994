//! The sender and the receiver of a copy.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures::future::{join, try_join};
use serde_json::Value;

use super::destination::Destination;
use crate::cli::temporary::{Site, Source, Workspace};
use crate::cli::terminal::Progress;
use crate::cluster::{MoverAddress, MoverRoute};
use reseat_api::derived_name;
use reseat_api::mover::{End, Order, Pass};
use reseat_copier::ControllerKey;
use reseat_core::transfer::Mount;
use reseat_core::world::views::Pod;
use reseat_core::world::{Settings, World};

pub struct Movers<'a> {
    pub source: &'a Source,
    pub destination: &'a Destination,
    settings: Settings,
    is_other_cluster: bool,
    /// Identifies this run to its movers.
    id: String,
    key: ControllerKey,
    of_sender: Workspace,
    of_receiver: Workspace,
}

/// Two movers that run.
pub struct Pair {
    pub sender: Pod,
    pub receiver: Pod,
    pub route: Arc<MoverRoute>,
    /// For pass 0.
    pub order: Order,
}

impl<'a> Movers<'a> {
    pub fn new(
        source: &'a Source,
        destination: &'a Destination,
        image: String,
        is_other_cluster: bool,
    ) -> Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret)?;
        let id = format!("{:016x}", getrandom::u64()?);
        Ok(Self {
            settings: Settings {
                mover_image: Some(image),
                in_foreground: true,
                ..Settings::default()
            },
            key: ControllerKey::derive(&secret, &id)?,
            of_sender: Workspace::new(&source.site),
            of_receiver: Workspace::new(&destination.site),
            source,
            destination,
            is_other_cluster,
            id,
        })
    }

    pub fn image(&self) -> &str {
        self.settings.mover_image.as_deref().unwrap_or_default()
    }

    /// The sender's and the receiver's, which admission accepts.
    pub async fn manifests(&self) -> Result<(Value, Value)> {
        let (source, destination) = (self.source, self.destination);
        let from = source.mount().await?;
        let to = destination.mount(&from, self.is_other_cluster).await?;
        // The receiver's name depends only on its PVC, so that no two can write to that.
        let target = format!("{}/{}", destination.site.namespace, destination.name);
        let sender = derived_name(
            &format!("reseat-sender-{}", from.data_name),
            &format!("{}/{target}/{}", source.uid, self.is_other_cluster),
        );
        let receiver = derived_name(&format!("reseat-receiver-{}", destination.name), &target);
        let both = |prefer_root| {
            try_join(
                self.manifest(&source.site, &from, (End::Sender, &sender), prefer_root),
                self.manifest(
                    &destination.site,
                    &to,
                    (End::Receiver, &receiver),
                    prefer_root,
                ),
            )
        };
        // Both are root or neither is. Otherwise the root folder would get neither the source's owner
        // nor the fsGroup, and the kubelet would change the mode of every file at the first mount.
        let is_root = |pod: &Value| pod["spec"]["securityContext"]["runAsUser"] == 0;
        match both(from.prefers_root() && to.prefers_root()).await? {
            (sender, receiver) if is_root(&sender) != is_root(&receiver) => both(false).await,
            pods => Ok(pods),
        }
    }

    async fn manifest(
        &self,
        site: &Site,
        mount: &Mount,
        (end, name): (End, &str),
        prefers_root: bool,
    ) -> Result<Value> {
        let build = |world: &World, as_root| {
            let mut pod = mount.mover(
                world,
                &self.settings,
                (&self.id, end),
                self.destination.must_be_empty(),
                as_root,
            );
            if let Some(args) = pod["spec"]["containers"][0]["args"].as_array_mut() {
                args.push(format!("--controller-key={}", self.key.fingerprint()).into());
            }
            pod
        };
        site.admitted_pod(("copy", name), prefers_root, build).await
    }

    pub async fn start(&mut self, progress: &Progress) -> Result<Pair> {
        let (of_sender, of_receiver) = self.manifests().await?;
        try_join(
            self.of_receiver.open(&of_receiver, None, progress),
            self.of_sender
                .open(&of_sender, self.source.kept.as_ref(), progress),
        )
        .await?;
        let receiver = self
            .of_receiver
            .until_running(&of_receiver, progress)
            .await?;
        let sender = self.of_sender.until_running(&of_sender, progress).await?;
        let address = |site: &Site, pod: &Pod| {
            site.cache.amend(|world| drop(world.put(pod.clone())));
            MoverAddress {
                api: site.api().clone(),
                namespace: site.namespace.to_string(),
                pod: pod.meta.name.to_string(),
            }
        };
        let (from, to) = (
            address(&self.source.site, &sender),
            address(&self.destination.site, &receiver),
        );
        Ok(Pair {
            route: Arc::new(MoverRoute::new(
                from,
                to,
                self.key.clone(),
                self.is_other_cluster,
            )),
            order: Order {
                operation: self.id.clone(),
                sender: sender.ip.context("the sender has no address")?,
                receiver: receiver.ip.context("the receiver has no address")?,
                pass: Pass::default(),
            },
            sender,
            receiver,
        })
    }

    pub async fn close(&mut self) -> Result<()> {
        let (receiver, sender) = join(self.of_receiver.close(), self.of_sender.close()).await;
        receiver.and(sender)
    }
}
