//! `reseat cancel`: cancel an operation, or roll it back, while that is still possible.

use std::slice;

use anyhow::Result;

use super::exit::refuse;
use super::follow::WaitLimit;
use super::foreground::{self, Driver, Image};
use super::operations;
use super::reading::{self, Session};
use super::target::{self, Target};
use super::terminal::{self, Question};
use reseat_core::operation::describe_subject;
use reseat_core::owner;
use reseat_core::world::views::{Assigned, Operation};
use reseat_core::world::{Inputs, Kind, World};

#[derive(clap::Args)]
#[command(mut_arg("yes", |yes| yes.help("Has no effect: cancelling is safe, so it never asks")))]
pub struct Args {
    /// The pod; or pvc/NAME, deploy/NAME, podop/NAME, or sts/NAME for the rest of its roll
    #[arg(value_name = "POD", value_parser = target::of(&[Kind::Pod, Kind::Claim, Kind::Deployment, Kind::Operation, Kind::StatefulSet]))]
    target: Target,
    #[command(flatten)]
    question: Question,
}

pub async fn run(session: &Session, Args { target, .. }: Args) -> Result<()> {
    let cancelled = cancel_all(session, &target).await?;
    if cancelled.is_empty() {
        let world = operations::read(session, &target, &[]).await?;
        let operation = operations::matching(session, &world, &target)?[0];
        if operation.is_cancel_requested() {
            finish_without_controller(session, slice::from_ref(operation)).await?;
        }
        return explain_not_cancelled(session, &world, operation);
    }
    cancelled.iter().try_for_each(|operation| {
        let (name, subject) = (&operation.meta.name, describe_subject(&operation.spec));
        terminal::say(&if operation.phase().is_before_commit() {
            format!("Operation {name} is cancelled; {subject} and its PVCs are unchanged.")
        } else if operation.spec.in_place {
            format!("Operation {name} rolls back, unless its wipe has already started.")
        } else if operation.is_copy_verified() {
            format!("Operation {name} rolls back, unless one of its old PVCs is already gone.")
        } else {
            format!("Operation {name} rolls back; {subject} will use its old volumes.")
        })
    })?;
    finish_without_controller(session, &cancelled).await
}

/// Where commands run the operations, nothing else would act on a cancellation.
pub async fn finish_without_controller(session: &Session, operations: &[Operation]) -> Result<()> {
    let open = Vec::from_iter(operations.iter().filter(|op| op.is_open()));
    let Some(id) = open
        .iter()
        .find_map(|op| op.controller_id().or(op.spec.controller_id.as_deref()))
    else {
        return Ok(());
    };
    let found = reading::find_installation(session, id).await.ok();
    let Some(found) = found.filter(|found| found.command_lease.is_some()) else {
        return Ok(());
    };
    let have_ended = |inputs: Inputs| {
        let mut now = (open.iter()).filter_map(|Operation { meta, .. }| {
            inputs
                .world
                .exact::<Operation>(&meta.namespace, &meta.name, &meta.uid)
        });
        now.all(|op| !op.phase().holds_replica())
    };
    let work = async |driver: &Driver| {
        driver.until(have_ended).await;
        Ok(())
    };
    let instance = (
        &Image::default().settings(&found),
        foreground::reach_of(operations),
    );
    foreground::drive(session, instance, WaitLimit::default(), work).await
}

/// Cancels the target's operations that can still be cancelled, and returns them.
pub async fn cancel_all(session: &Session, target: &Target) -> Result<Vec<Operation>> {
    let mut cancelled: Vec<Operation> = Vec::new();
    loop {
        let world = operations::read(session, target, &[]).await?;
        let mut pending = operations::matching(session, &world, target)?;
        let is_cancelled =
            |op: &Operation| cancelled.iter().any(|done| done.meta.uid == op.meta.uid);
        // A replica's waiting operation in a roll is cancelled only if the replica has no other.
        let skips_roll = target.kind != Kind::StatefulSet
            && (pending.iter()).any(|op| op.is_open() && !op.is_dormant() || is_cancelled(op));
        pending.retain(|op| {
            op.can_be_cancelled() && !is_cancelled(op) && !(skips_roll && op.is_dormant())
        });
        if pending.is_empty() {
            return Ok(cancelled);
        }
        for operation in pending {
            match session.api.cancel(operation).await {
                Err(error) if error.is_stale() => {}
                outcome => outcome.map(|()| cancelled.push(operation.clone()))?,
            }
        }
    }
}

fn explain_not_cancelled(session: &Session, world: &World, operation: &Operation) -> Result<()> {
    let (name, status) = (&operation.meta.name, &operation.status);
    if status.committed_at.is_none() {
        let phase = status.phase.as_str().to_lowercase();
        return terminal::say(&format!(
            "Operation {name} is already {phase}; nothing was deleted."
        ));
    }
    if status.rolled_back {
        return terminal::say(&format!(
            "Operation {name} has already rolled back: {}",
            status.message
        ));
    }
    let state = match status.phase {
        phase if phase.is_open() => {
            format!("has passed its commit and is {}", status.phase.as_str())
        }
        _ => "has finished".into(),
    };
    let undo = session.with_namespace(&format!("reseat undo {}", operation.spec.subject()));
    let undo = owner::offers_undo(world, operation).then(|| match status.phase.is_removing() {
        true => format!("; once it is Recovering, `{undo}` restores the old volumes"),
        false => format!("; `{undo}` restores the old volumes"),
    });
    refuse!(
        "too late: operation {name} {state}{}",
        undo.unwrap_or_default()
    )
}
