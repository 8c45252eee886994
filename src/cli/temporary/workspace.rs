//! One pod of a command, with the PVC through which it reads a kept PV. An [`Expiry`] owns both.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::Site;
use crate::cli::exit::refuse;
use crate::cli::reading::warnings_in;
use crate::cli::terminal::Progress;
use crate::cluster::{Expiry, Writer, retrying};
use reseat_api::keys;
use reseat_core::transfer::reading_claim;
use reseat_core::volume::loan;
use reseat_core::world::views::{Claim, Pod, PodPhase, View, Volume};
use reseat_core::world::{Effect, Kind, Read, Text, World, words};

const POLL: Duration = Duration::from_millis(200);
/// Enough for a new node, an attachment and an image.
const STARTS_WITHIN: Duration = Duration::from_secs(600);
const QUOTE_EVENTS_EVERY: Duration = Duration::from_secs(10);
const GONE_WITHIN: Duration = Duration::from_secs(60);
const IMAGE_FAULTS: [&str; 3] = ["ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"];

pub struct Workspace {
    site: Site,
    expiry: Option<Expiry>,
    /// Each is listed before its creation, which an interruption may leave undecided.
    created: Vec<(Kind, String)>,
    borrowed: Option<Text>,
}

fn name_of(manifest: &Value) -> &str {
    manifest["metadata"]["name"].as_str().unwrap_or_default()
}

impl Workspace {
    pub fn new(site: &Site) -> Self {
        Self {
            site: site.clone(),
            expiry: None,
            created: Vec::new(),
            borrowed: None,
        }
    }

    /// Creates the pod, and first lends it the `kept` PV.
    pub async fn open(
        &mut self,
        pod: &Value,
        kept: Option<&Text>,
        progress: &Progress,
    ) -> Result<()> {
        let verb = pod["metadata"]["labels"][keys::COMMAND]
            .as_str()
            .unwrap_or_default();
        self.expiry = Some(Expiry::start(self.site.api(), &self.site.namespace, verb, pod).await?);
        self.free_name(Kind::Pod, name_of(pod), progress).await?;
        if let Some(volume) = kept {
            self.borrow(volume, verb, progress).await?;
        }
        self.create(Kind::Pod, pod.clone()).await
    }

    /// A name is the lock: it stays taken for as long as another run of the command lives.
    async fn free_name(&self, kind: Kind, name: &str, progress: &Progress) -> Result<()> {
        let Some(earlier) = self.site.manifest(kind, name).await? else {
            return Ok(());
        };
        let what = words::object(kind, name);
        progress.step(&format!(
            "checking that the command that created {what} has ended"
        ));
        if !Expiry::end_abandoned(self.site.api(), &self.site.namespace, &earlier).await? {
            refuse!(
                "another reseat command is running on this volume, with {what} in namespace {}",
                self.site.namespace
            );
        }
        self.until_gone(kind, &earlier).await
    }

    async fn create(&mut self, kind: Kind, mut manifest: Value) -> Result<()> {
        self.expiry
            .iter()
            .for_each(|expiry| expiry.adopt(&mut manifest));
        self.created.push((kind, name_of(&manifest).into()));
        Ok(self
            .site
            .api()
            .create(kind, &self.site.namespace, &manifest, false)
            .await?)
    }

    /// Reads the PV and its PVC afresh, and performs the write that `decide` wants until it wants none.
    async fn settle(
        &self,
        name: &str,
        decide: impl Fn(&World, &Volume) -> Result<Option<Effect>>,
    ) -> Result<()> {
        // A writer refuses while a watch of its cache is broken, so this one has none.
        let site = Site::new(self.site.api(), &self.site.namespace);
        let writer = Writer::new(site.cache.clone());
        let refresh = async |read: Read| {
            retrying(async || site.cache.refresh(std::slice::from_ref(&read)).await).await
        };
        loop {
            refresh(Read::one(Kind::Volume, "", name)).await?;
            let volume = site
                .world()
                .get::<Volume>("", name)
                .cloned()
                .with_context(|| format!("volume {name} is gone"))?;
            refresh(Read::one(
                Kind::Claim,
                &site.namespace,
                &loan::claim_name(&volume),
            ))
            .await?;
            if let Some(pvc) = &volume.claim_ref {
                refresh(Read::one(Kind::Claim, &pvc.namespace, &pvc.name)).await?;
            }
            let Some(effect) = decide(&site.world(), &volume)? else {
                return Ok(());
            };
            match writer.perform(&effect).await {
                Err(error) if !error.is_stale() => return Err(error.into()),
                _ => sleep(POLL).await,
            }
        }
    }

    async fn borrow(&mut self, name: &Text, verb: &str, progress: &Progress) -> Result<()> {
        let namespace = self.site.namespace.clone();
        let volume = self
            .site
            .world()
            .get::<Volume>("", name)
            .cloned()
            .with_context(|| format!("volume {name} is gone"))?;
        let claim = loan::claim_name(&volume);
        self.free_name(Kind::Claim, &claim, progress).await?;
        let metadata = json!({"name": claim, "labels": {keys::COMMAND: verb}});
        let manifest = reading_claim(&self.site.world(), &namespace, metadata, &volume);
        self.borrowed = Some(name.clone());
        self.create(Kind::Claim, manifest).await?;
        let started = Instant::now();
        self.settle(name, |world, volume| {
            let pvc = world
                .get::<Claim>(&namespace, &claim)
                .with_context(|| format!("claim {claim} was deleted"))?;
            if volume.is_bound_to(pvc) {
                anyhow::ensure!(
                    started.elapsed() < GONE_WITHIN,
                    "claim {claim} does not bind volume {name}"
                );
                // The volume binder would look at the PVC again only after 15 seconds.
                return Ok((!pvc.status.is_bound)
                    .then(|| Effect::Nudge(pvc.pin(), Some(Timestamp::now()))));
            }
            let holder = volume.claim_ref.clone().unwrap_or_default();
            match loan::check(world, volume) {
                Err(why) => refuse!("{why}"),
                Ok(()) if loan::is_for_reading(&holder) && loan::end(world, volume).is_none() => {
                    refuse!("another reseat command has volume {name}, through claim {holder}")
                }
                Ok(()) => Ok(Some(loan::begin(volume, pvc))),
            }
        })
        .await
    }

    pub async fn until_running(&self, manifest: &Value, progress: &Progress) -> Result<Pod> {
        let (name, started, mut quoted) = (name_of(manifest), Instant::now(), Instant::now());
        progress.step(&format!("waiting for pod {name} to start"));
        let mut cause = String::new();
        while started.elapsed() < STARTS_WITHIN {
            let found = self.site.manifest(Kind::Pod, name).await?;
            let pod: Pod = serde_json::from_str(
                &found
                    .with_context(|| format!("pod {name} was deleted"))?
                    .to_string(),
            )?;
            match &pod.fault {
                _ if pod.is_finished() => bail!(
                    "pod {name} has ended ({})",
                    pod.exit
                        .as_deref()
                        .unwrap_or("check that its image has the sleep command")
                ),
                _ if pod.phase == PodPhase::Running && pod.ip.is_some() => return Ok(pod),
                Some(fault) if IMAGE_FAULTS.contains(&&*fault.reason) => {
                    bail!(
                        "pod {name} cannot start ({}): {}; name another image with --image",
                        fault.reason,
                        fault.detail
                    )
                }
                _ => {}
            }
            if quoted.elapsed() > QUOTE_EVENTS_EVERY {
                quoted = Instant::now();
                cause = self
                    .latest_warning(&pod)
                    .await
                    .map_or(cause, |warning| format!(": {warning}"));
                progress.step(&format!("waiting for pod {name} to start{cause}"));
            }
            sleep(POLL).await;
        }
        bail!("pod {name} has not started in 10 minutes{cause}")
    }

    /// A PVC's own warning says more than the scheduler's about that PVC.
    async fn latest_warning(&self, pod: &Pod) -> Option<String> {
        let events = warnings_in(self.site.api(), &self.site.namespace)
            .await
            .unwrap_or_default();
        let is_of_claim = |kind: &str, name: &str| kind == Kind::Claim.name() && pod.mounts(name);
        let own = events.into_iter().filter(|event| {
            pod.meta.uid == event.uid
                || is_of_claim(&event.kind, &event.name) && event.at >= pod.meta.created
        });
        let latest = own.max_by_key(|event| (event.reason != "FailedScheduling", event.at));
        (latest.map(|event| event.message))
            .or_else(|| pod.unschedulable.as_deref().map(String::from))
    }

    async fn until_gone(&self, kind: Kind, object: &Value) -> Result<()> {
        let (name, started) = (name_of(object), Instant::now());
        while (self.site.manifest(kind, name).await?)
            .is_some_and(|now| now["metadata"]["uid"] == object["metadata"]["uid"])
        {
            let what = words::object(kind, name);
            anyhow::ensure!(
                started.elapsed() < GONE_WITHIN,
                "{what} in namespace {} is still there after a minute",
                self.site.namespace
            );
            sleep(POLL).await;
        }
        Ok(())
    }

    /// Deletes what it has created, and locks a kept PV again. It can be opened again afterwards.
    pub async fn close(&mut self) -> Result<()> {
        let (site, Some(expiry)) = (&self.site, &self.expiry) else {
            return Ok(());
        };
        for (kind, name) in self.created.iter().rev() {
            let Some(own) = site
                .manifest(*kind, name)
                .await?
                .filter(|found| expiry.owns(found))
            else {
                continue;
            };
            let options = json!({"preconditions": {"uid": own["metadata"]["uid"]}});
            match retrying(async || {
                site.api()
                    .delete(*kind, &site.namespace, name, &options)
                    .await
            })
            .await
            {
                Err(error) if !error.is_stale() => return Err(error.into()),
                _ => self.until_gone(*kind, &own).await?,
            }
        }
        if let Some(name) = &self.borrowed {
            self.settle(name, |world, volume| Ok(loan::end(world, volume)))
                .await?;
        }
        retrying(async || expiry.end().await).await?;
        *self = Self::new(site);
        Ok(())
    }
}
