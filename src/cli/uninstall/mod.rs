//! `reseat uninstall`: stop the controller and leave nothing in the cluster waiting for it.
//!
//! The instance is paused first, so that no operation commits between the check and the stop. The
//! controller must be down before the cleanup, or it would undo it. Every step is idempotent, so an
//! interrupted run can be repeated.

mod cleanup;
mod leftovers;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::exit::{Stop, lacks_crds, refuse};
use super::foreground::objects;
use super::reading::{self, Session};
use super::terminal::{self, Output, Question, Tone};
use crate::cluster::{Cache, Writer};
use leftovers::Leftovers;
use reseat_api::Phase;
use reseat_core::explain::forecast::{CommandLease, Installation, Liveness};
use reseat_core::holder;
use reseat_core::world::views::{Assigned, Deployment, Instance, Operation, Pod};
use reseat_core::world::{Kind, Read, Settings, World, advice};

const STOP_TIMEOUT: Duration = Duration::from_secs(180);
const MAX_PASSES: usize = 10;
/// The kinds of object that an instance creates or modifies.
const MODIFIED_KINDS: [Kind; 6] = [
    Kind::Pod,
    Kind::Claim,
    Kind::StatefulSet,
    Kind::Volume,
    Kind::Budget,
    Kind::Operation,
];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let id = session
        .controller_id
        .clone()
        .unwrap_or(Settings::default().controller_id);
    let Args { question, output } = args;
    let found = reading::find_installation(session, &id).await?;
    let (settings, cache) = (&found.settings, Arc::new(Cache::new(session.api.clone())));
    read(&cache, &MODIFIED_KINDS).await?;
    read(&cache, &[Kind::Class, Kind::Policy]).await?;
    check_none_committed(&cache.world(), &id)?;
    if found.liveness == Liveness::Running && found.deployment.is_none() {
        refuse!(
            "reseat {id} is running, and has no Deployment to scale down; stop it, then run this again"
        );
    }
    check_no_command_runs(&found)?;
    let installed = match found.liveness {
        Liveness::NotInstalled => objects::installed(&session.api, settings).await?,
        _ => Vec::new(),
    };
    if output.is_text() {
        let changes = cleanup::summary(&cleanup::find(&cache.world(), settings));
        terminal::print(|page| {
            page.heading(&format!("Uninstall the reseat instance {id}"));
            if found.liveness == Liveness::NotInstalled && installed.is_empty() {
                page.item(Tone::Warn, "It has no Lease and no Deployment: it is gone already, or has another --controller-id.");
            }
            if let Some(name) = &found.deployment {
                let scale = format!("scale Deployment {}/{name} to zero", settings.namespace);
                page.item(Tone::Plain, &scale);
            }
            for change in &changes {
                page.item(Tone::Plain, change);
            }
            for node in holder::held_nodes(&cache.world(), settings) {
                page.item(
                    Tone::Warn,
                    &format!("release node {node}, although live data may still be on it"),
                );
            }
            let own = "delete its Lease, ConfigMap and self-issued certificate, if they exist";
            page.item(Tone::Plain, own);
            if !installed.is_empty() {
                page.item(Tone::Plain, "delete what commands have installed, unless a policy, another instance or something in that namespace needs it:");
            }
            objects::describe(&installed)
                .iter()
                .for_each(|line| page.item(Tone::Plain, line));
        })?;
    }
    question.ask("None of your pods, claims or volumes is deleted. Go ahead?")?;

    if let Some(name) = &found.deployment {
        stop(session, &cache, settings, name).await?;
    } else {
        // A command may have begun while the question was open.
        check_no_command_runs(&reading::find_installation(session, &id).await?)?;
        read(&cache, &[Kind::Operation]).await?;
        check_none_committed(&cache.world(), &id)?;
    }
    let gated = leftovers::gated_pods(&cache.world(), &id);
    clean_up(&cache, settings).await?;
    let mut deleted = session.api.delete_own(settings).await?;
    deleted.extend(objects::remove(&session.api, &installed).await?);
    let mut leftovers = Leftovers::of(&cache.world(), settings, gated, deleted);
    leftovers.has_installer = installed.is_empty();
    output.show(&leftovers)
}

fn check_no_command_runs(found: &Installation) -> Result<()> {
    if found.command_lease == Some(CommandLease::Held) {
        refuse!(
            "another reseat command is running, or was killed less than 15 s ago; run this again once it has ended"
        );
    }
    Ok(())
}

async fn read(cache: &Cache, kinds: &[Kind]) -> Result<()> {
    for kind in kinds {
        match cache.refresh(&[Read::all(*kind, "")]).await {
            Err(error) if lacks_crds(&error) => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Fails if an operation still needs the controller. A deleted operation in Recovering does not.
fn check_none_committed(world: &World, id: &str) -> Result<()> {
    let own = || (world.all::<Operation>("")).filter(|op| op.is_assigned_to(id));
    if let Some(operation) = own().find(|op| op.is_copying())
        && let Some(cancel) = advice::cancel(operation)
    {
        refuse!(
            "operation {} is copying, and only reseat can clean up after it; wait for it, or cancel it: {cancel}",
            operation.meta.name
        );
    }
    if let Some(Operation { meta, status, .. }) = own().find(|op| op.has_failed_hand_over()) {
        refuse!(
            "operation {} failed to rebind a PVC, and only its fence stops a pod from starting on an empty volume: {}",
            meta.name,
            status.message
        );
    }
    let is_committed = |op: &&Operation| {
        op.is_open()
            && !op.phase().is_before_commit()
            && !(op.meta.deleting && op.phase() == Phase::Recovering)
    };
    let Some(Operation { meta, spec, status }) = own().find(is_committed) else {
        return Ok(());
    };
    refuse!(
        "operation {} is past its commit ({:?}), and only reseat can finish it; wait for it, or see what blocks it: reseat why {} -n {}",
        meta.name,
        status.phase,
        spec.subject(),
        meta.namespace
    )
}

async fn stop(session: &Session, cache: &Cache, settings: &Settings, name: &str) -> Result<()> {
    let (api, namespace, id) = (&session.api, &settings.namespace, &settings.controller_id);
    let deployment = Read::one(Kind::Deployment, namespace, name);
    (cache.refresh(&[settings.read_instance(), deployment])).await?;
    let was_paused = (cache
        .world()
        .get::<Instance>(namespace, &settings.instance_name()))
    .is_some_and(|instance| instance.paused);
    api.pause_instance(settings, true).await?;
    read(cache, &[Kind::Operation]).await?;
    let checked = check_none_committed(&cache.world(), id);
    if checked.is_err() {
        api.pause_instance(settings, was_paused).await?;
        return checked;
    }
    api.scale_to_zero(namespace, name).await?;
    let selector = (cache.world().get::<Deployment>(namespace, name))
        .map(|deployment| deployment.selector.clone());
    let is_replica = |pod: &Pod| {
        selector
            .as_ref()
            .is_some_and(|selector| pod.meta.matches(selector))
            && !pod.is_finished()
    };
    let started = Instant::now();
    loop {
        cache.refresh(&[Read::all(Kind::Pod, namespace)]).await?;
        let has_pods = cache.world().all(namespace).any(is_replica);
        if !has_pods && reading::find_installation(session, id).await?.liveness != Liveness::Running
        {
            break;
        }
        if started.elapsed() > STOP_TIMEOUT {
            return Err(Stop::TimedOut(format!(
                "Deployment {namespace}/{name} still runs, and reseat is left paused; if GitOps scales it back up, suspend that and run this again"
            ))
            .into());
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    read(cache, &[Kind::Operation]).await?;
    let checked = check_none_committed(&cache.world(), id);
    checked.map_err(|error| error.context(format!("scale Deployment {namespace}/{name} up again")))
}

async fn clean_up(cache: &Arc<Cache>, settings: &Settings) -> Result<()> {
    let writer = Writer::new(cache.clone());
    read(cache, &MODIFIED_KINDS).await?;
    for _ in 0..MAX_PASSES {
        let effects = cleanup::find(&cache.world(), settings);
        if effects.is_empty() {
            return Ok(());
        }
        for effect in effects {
            match writer.perform(&effect).await {
                Err(error) if !error.is_stale() => return Err(error.into()),
                _ => {}
            }
        }
    }
    bail!(
        "reseat's labels and finalizers keep reappearing; is another replica of reseat {} still running?",
        settings.controller_id
    )
}
