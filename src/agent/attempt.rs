//! One attempt to wipe a PV: check it, mark it as wiping, wipe it, and write a receipt.
//!
//! The cache is used only to reject wipe orders cheaply. The wipe itself depends on a fresh
//! snapshot, and the mark is a compare-and-swap on the PV's version in that snapshot. So if a wipe
//! races with a Restore, exactly one gets the PV.

use std::time::Duration;

use jiff::Timestamp;
use tokio::task::spawn_blocking;

use super::disk::{self, Removed, Target};
use super::{Agent, evidence};
use crate::cluster::{ApiError, Cache, Query};
use crate::controller::Outcome;
use crate::metrics;
use reseat_api::Reason;
use reseat_core::agent::{Job, Plan, decide};
use reseat_core::stored::volume::{Receipt, begin_wipe, wipe_failed};
use reseat_core::world::views::{View, Volume};
use reseat_core::world::{Edits, Effect, Kind, Notice, Read, Ref, Verdict, VolumeEdit, World};

/// Why an attempt ended without a receipt.
enum Incomplete {
    Idle(Outcome),
    Api(ApiError),
    Refused(Ref, String),
    Failed(Ref, String),
}

impl From<ApiError> for Incomplete {
    fn from(error: ApiError) -> Self {
        Self::Api(error)
    }
}

impl Agent {
    pub(super) async fn attempt(&self, volume: &str) -> Outcome {
        let (result, about, cause) = match self.check_and_wipe(volume).await {
            Ok(()) => return Outcome::Settled,
            Err(Incomplete::Idle(outcome)) => return outcome,
            Err(Incomplete::Api(error)) if error.is_stale() => return Outcome::Failed,
            Err(Incomplete::Api(error)) => {
                tracing::warn!(volume, %error, "cannot wipe; retrying");
                metrics::RECONCILE_ERRORS.with_label_values(&["wipe"]).inc();
                return Outcome::Failed;
            }
            Err(Incomplete::Refused(about, cause)) => ("refused", about, cause),
            Err(Incomplete::Failed(about, cause)) => ("failed", about, cause),
        };
        metrics::WIPES.with_label_values(&[result]).inc();
        self.report(about, &cause).await;
        Outcome::Failed
    }

    async fn check_and_wipe(&self, name: &str) -> Result<(), Incomplete> {
        let cached = self.job(&self.cache.world(), name)?;
        let (cached, target) = self.check(cached).await?;
        check_evidence(&self.cache.world(), &cached, &target)?;
        // The target holds a device exclusively, which would fail the second check.
        drop(target);
        let snapshot = self.snapshot(&cached).await?;
        let job = self.job(&snapshot, name)?;
        if job.claim != cached.claim {
            // The snapshot was read for a different PVC and its pods.
            return Err(Incomplete::Idle(Outcome::Failed));
        }
        let (job, target) = self.check(job).await?;
        check_evidence(&snapshot, &job, &target)?;
        drop(snapshot);
        let disk = target.info.id.clone();
        let mark = begin_wipe(&job.claim_uid, &disk);
        self.annotate(job.volume.clone(), mark).await?;
        tracing::info!(volume = name, path = ?job.place.path, "wiping");
        let removed = self.wipe(&job, target).await?;
        self.write_receipt(&job, disk, removed).await
    }

    fn job(&self, world: &World, name: &str) -> Result<Job, Incomplete> {
        let now = Timestamp::now();
        match decide(world, &self.identity, name, now) {
            Plan::Wipe(job) => Ok(job),
            Plan::Refuse(about, cause) => Err(Incomplete::Refused(about, cause)),
            Plan::Nothing => Err(Incomplete::Idle(Outcome::Settled)),
            Plan::WaitUntil(due) => Err(Incomplete::Idle(Outcome::AgainIn(
                due.duration_since(now).unsigned_abs(),
            ))),
        }
    }

    /// Fresh reads of everything that `decide` uses. They bypass the cache, which does not watch
    /// PVCs or pods.
    async fn snapshot(&self, job: &Job) -> Result<World, ApiError> {
        let (api, claim) = (self.cache.api(), &job.claim);
        let reads = [
            Read::all(Kind::Volume, ""),
            Read::all(Kind::Class, ""),
            Read::one(Kind::Node, "", &self.identity.node),
            Read::one(Kind::Claim, &claim.namespace, &claim.name),
        ];
        let mut world = Cache::snapshot(api, &reads).await?;
        let fields = format!("spec.nodeName={}", self.identity.node);
        let here = Query {
            fields,
            ..Query::within(&claim.namespace)
        };
        api.list(Kind::Pod, &here, |pods, _| {
            pods.into_iter().for_each(|pod| drop(world.put(pod)))
        })
        .await?;
        Ok(world)
    }

    async fn check(&self, job: Job) -> Result<(Job, Target), Incomplete> {
        let roots = self.roots.clone();
        blocking(
            move || match Target::check(&roots, &job.place, &job.neighbours) {
                Ok(target) => Ok((job, target)),
                Err(error) => Err(Incomplete::Refused(job.volume, error.to_string())),
            },
        )
        .await
    }

    /// Stops early at shutdown, or as soon as someone removes the wiping mark or frees the PV.
    async fn wipe(&self, job: &Job, target: Target) -> Result<Removed, Incomplete> {
        let stop = self.shutdown.child_token();
        let signal = stop.clone();
        let mut wipe = std::pin::pin!(blocking(move || {
            let mut removed = Removed::default();
            (target.wipe(&signal, &mut removed), removed)
        }));
        let mut changes = self.volume_changes.subscribe();
        let (result, removed) = loop {
            if job.marked(&self.cache.world()).is_none() {
                stop.cancel();
            }
            tokio::select! {
                ended = &mut wipe => break ended,
                _ = changes.changed() => {}
            }
        };
        metrics::WIPED_BYTES.inc_by(removed.bytes);
        let key = (job.volume.uid.clone(), job.claim_uid.clone());
        let mut total = self.unfinished.lock().remove(&key).unwrap_or_default();
        total.add(removed);
        let Err(error) = result else { return Ok(total) };
        let marked = job.marked(&self.cache.world()).map(View::pin);
        match marked {
            Some(about) if !matches!(error, disk::Error::Stopped) => {
                self.unfinished.lock().insert(key, total);
                Err(Incomplete::Failed(about, error.to_string()))
            }
            _ => {
                tracing::info!(volume = job.place.name, "wipe stopped");
                Err(Incomplete::Idle(Outcome::Failed))
            }
        }
    }

    /// Retries until it succeeds. Giving up would mean wiping again, which takes hours on a large
    /// device.
    async fn write_receipt(
        &self,
        job: &Job,
        disk: String,
        Removed { files, bytes }: Removed,
    ) -> Result<(), Incomplete> {
        let (volume, claim) = (&job.place.name, &job.claim);
        let receipt = Receipt {
            volume_uid: job.volume.uid.to_string(),
            claim_uid: job.claim_uid.to_string(),
            at: Timestamp::now(),
            files,
            bytes,
            disk: Some(disk),
        };
        loop {
            let marked = job.marked(&self.cache.world()).map(View::pin);
            let marked = marked.ok_or(Incomplete::Idle(Outcome::Failed))?;
            match self.annotate(marked, receipt.edits()).await {
                Ok(()) => break,
                Err(error) if self.shutdown.is_cancelled() => return Err(error.into()),
                Err(error) if error.is_stale() => {}
                Err(error) => {
                    tracing::warn!(volume, %error, "cannot write the receipt; retrying");
                    tokio::time::sleep(Duration::from_secs(2)).await;
                }
            }
        }
        tracing::info!(volume, files, bytes, "wiped");
        metrics::WIPES.with_label_values(&["wiped"]).inc();
        let message = format!(
            "wiped the data of claim {}/{} on node {}: {files} files, {bytes} bytes",
            claim.namespace, claim.name, self.identity.node
        );
        let verdict = Verdict::new(Reason::Wiped, message);
        self.writer
            .publish(&Notice {
                about: job.volume.clone(),
                verdict,
            })
            .await;
        Ok(())
    }

    /// Reports why the PV is not wiped, once for each new cause.
    async fn report(&self, about: Ref, cause: &str) {
        let verdict = Verdict::new(Reason::WipeFailed, cause);
        let (volume, cause) = (&*about.name, &*verdict.message);
        let is_known = |known: &Volume| known.state().wipe_error == Some(cause);
        if self
            .cache
            .world()
            .exact("", volume, &about.uid)
            .is_some_and(is_known)
        {
            return;
        }
        tracing::warn!(volume, cause, "not wiped");
        match self.annotate(about.clone(), wipe_failed(cause)).await {
            Ok(()) => self.writer.publish(&Notice { about, verdict }).await,
            Err(error) if error.is_stale() => {}
            Err(error) => tracing::warn!(volume, %error, "cannot record the wipe error"),
        }
    }

    pub(super) async fn annotate(&self, volume: Ref, annotations: Edits) -> Result<(), ApiError> {
        let edit = VolumeEdit {
            annotations,
            ..VolumeEdit::default()
        };
        self.writer.perform(&Effect::EditVolume(volume, edit)).await
    }
}

fn check_evidence(world: &World, job: &Job, target: &Target) -> Result<(), Incomplete> {
    let volume = world.exact("", &job.volume.name, &job.volume.uid);
    evidence::check(
        volume.ok_or(Incomplete::Idle(Outcome::Failed))?,
        &target.info,
    )
    .map_err(|problem| Incomplete::Refused(job.volume.clone(), problem))
}

pub(super) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    (spawn_blocking(work).await)
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
