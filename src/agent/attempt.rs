//! One attempt at one volume: check, mark, wipe, leave a receipt.
//!
//! The watched world only says what is worth a look, and spares the API server the orders that
//! plainly fail. A wipe rests on a snapshot read just before it, and the mark is a compare-and-swap on
//! that snapshot's version: of a wipe and a Restore that race, exactly one gets the volume.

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

/// Why an attempt ended short of a receipt.
enum Short {
    Idle(Outcome),
    Api(ApiError),
    Refused(Ref, String),
    Failed(Ref, String),
}

impl From<ApiError> for Short {
    fn from(error: ApiError) -> Self {
        Self::Api(error)
    }
}

impl Agent {
    pub(super) async fn attempt(&self, volume: &str) -> Outcome {
        let (result, about, cause) = match self.carry_out(volume).await {
            Ok(()) => return Outcome::Settled,
            Err(Short::Idle(outcome)) => return outcome,
            Err(Short::Api(error)) if error.is_stale() => return Outcome::Failed,
            Err(Short::Api(error)) => {
                tracing::warn!(volume, %error, "cannot wipe; retrying");
                metrics::RECONCILE_ERRORS.with_label_values(&["wipe"]).inc();
                return Outcome::Failed;
            }
            Err(Short::Refused(about, cause)) => ("refused", about, cause),
            Err(Short::Failed(about, cause)) => ("failed", about, cause),
        };
        metrics::WIPES.with_label_values(&[result]).inc();
        self.report(about, &cause).await;
        Outcome::Failed
    }

    async fn carry_out(&self, name: &str) -> Result<(), Short> {
        let likely = self.job(&self.cache.world(), name)?;
        let (likely, target) = self.check(likely).await?;
        check_evidence(&self.cache.world(), &likely, &target)?;
        // It holds a device exclusively, which the second check would find.
        drop(target);
        let snapshot = self.snapshot(&likely).await?;
        let job = self.job(&snapshot, name)?;
        if job.claim != likely.claim {
            // The snapshot holds the wrong claim and pods.
            return Err(Short::Idle(Outcome::Failed));
        }
        let (job, target) = self.check(job).await?;
        check_evidence(&snapshot, &job, &target)?;
        drop(snapshot);
        let disk = target.sighting.id.clone();
        let mark = begin_wipe(&job.claim_uid, &disk);
        self.annotate(job.volume.clone(), mark).await?;
        tracing::info!(volume = name, path = ?job.place.path, "wiping");
        let removed = self.wipe(&job, target).await?;
        self.leave_receipt(&job, disk, removed).await
    }

    fn job(&self, world: &World, name: &str) -> Result<Job, Short> {
        let now = Timestamp::now();
        match decide(world, &self.identity, name, now) {
            Plan::Wipe(job) => Ok(job),
            Plan::Refuse(about, cause) => Err(Short::Refused(about, cause)),
            Plan::Nothing => Err(Short::Idle(Outcome::Settled)),
            Plan::WaitUntil(due) => Err(Short::Idle(Outcome::AgainIn(
                due.duration_since(now).unsigned_abs(),
            ))),
        }
    }

    /// Fresh reads of all that `decide` looks at. They stay out of the cache, where no watch would
    /// keep claims and pods current.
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

    async fn check(&self, job: Job) -> Result<(Job, Target), Short> {
        let roots = self.roots.clone();
        blocking(
            move || match Target::check(&roots, &job.place, &job.neighbours) {
                Ok(target) => Ok((job, target)),
                Err(error) => Err(Short::Refused(job.volume, error.to_string())),
            },
        )
        .await
    }

    /// Stops early at shutdown, and as soon as someone takes the mark off or frees the volume.
    async fn wipe(&self, job: &Job, target: Target) -> Result<Removed, Short> {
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
                Err(Short::Failed(about, error.to_string()))
            }
            _ => {
                tracing::info!(volume = job.place.name, "wipe stopped");
                Err(Short::Idle(Outcome::Failed))
            }
        }
    }

    /// Insists, because giving up would mean wiping again, which takes hours on a large device.
    async fn leave_receipt(
        &self,
        job: &Job,
        disk: String,
        Removed { files, bytes }: Removed,
    ) -> Result<(), Short> {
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
            let marked = marked.ok_or(Short::Idle(Outcome::Failed))?;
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

    /// Says once why the volume is not wiped, and again only when the cause changes.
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
            Err(error) => tracing::warn!(volume, %error, "cannot report that"),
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

fn check_evidence(world: &World, job: &Job, target: &Target) -> Result<(), Short> {
    let volume = world.exact("", &job.volume.name, &job.volume.uid);
    evidence::check(
        volume.ok_or(Short::Idle(Outcome::Failed))?,
        &target.sighting,
    )
    .map_err(|doubt| Short::Refused(job.volume.clone(), doubt))
}

pub(super) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    (spawn_blocking(work).await)
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
