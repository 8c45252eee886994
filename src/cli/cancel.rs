//! `reseat cancel`: call an operation off, if its commit has not come first.

use anyhow::Result;

use super::exit::Stop;
use super::operations;
use super::reading::Session;
use super::target::{self, Target};
use super::terminal::{self, Question};

use reseat_core::operation::describe_subject;
use reseat_core::owner;
use reseat_core::world::views::Operation;
use reseat_core::world::{Kind, World};

#[derive(clap::Args)]
#[command(mut_arg("yes", |yes| yes.help("Has no effect: cancelling is safe, so it never asks")))]
pub struct Args {
    /// The pod; or pvc/NAME, podop/NAME, or sts/NAME for the rest of its roll
    #[arg(value_name = "POD", value_parser = target::of(&[Kind::Pod, Kind::Claim, Kind::Operation, Kind::StatefulSet]))]
    target: Target,
    #[command(flatten)]
    question: Question,
}

pub async fn run(session: &Session, Args { target, .. }: Args) -> Result<()> {
    let cancelled = all_in_time(session, &target).await?;
    if cancelled.is_empty() {
        let world = operations::list(session, &[Kind::Operation]).await?;
        return too_late(
            session,
            &world,
            operations::aimed_at(session, &world, &target)?[0],
        );
    }
    cancelled.iter().try_for_each(|operation| {
        let (name, subject) = (&operation.meta.name, describe_subject(&operation.spec));
        terminal::say(&match !operation.phase().is_before_commit() {
            true if operation.spec.in_place => {
                format!("Operation {name} turns back, unless its wipe has just begun.")
            }
            true => format!(
                "Operation {name} turns back; {subject} keeps its old volumes, or gets them again."
            ),
            false => format!("Operation {name} is cancelled; {subject} and its claims stay."),
        })
    })
}

/// Cancels those of the target's operations that still can be, and returns them.
pub async fn all_in_time(session: &Session, target: &Target) -> Result<Vec<Operation>> {
    let mut cancelled: Vec<Operation> = Vec::new();
    loop {
        let world = operations::list(session, &[Kind::Operation]).await?;
        let meant = operations::aimed_at(session, &world, target)?;
        let is_due = |op: &&&Operation| {
            op.can_be_cancelled() && cancelled.iter().all(|it| it.meta.uid != op.meta.uid)
        };
        let mut due: Vec<&Operation> = meant.iter().filter(is_due).copied().collect();
        // A replica's operation in a roll is meant only if it has no other.
        if target.kind != Kind::StatefulSet
            && meant.iter().any(|it| {
                it.is_open() && !it.is_dormant()
                    || cancelled.iter().any(|done| done.meta.uid == it.meta.uid)
            })
        {
            due.retain(|it| !it.is_dormant());
        }
        if due.is_empty() {
            return Ok(cancelled);
        }
        for operation in due {
            match session.api.cancel(operation).await {
                Err(error) if error.is_stale() => {}
                outcome => outcome.map(|()| cancelled.push(operation.clone()))?,
            }
        }
    }
}

fn too_late(session: &Session, world: &World, operation: &Operation) -> Result<()> {
    let (name, status) = (&operation.meta.name, &operation.status);
    if status.committed_at.is_none() {
        let phase = status.phase.as_str().to_lowercase();
        return terminal::say(&format!(
            "Operation {name} is already {phase}; nothing was deleted."
        ));
    }
    if status.rolled_back {
        return terminal::say(&format!(
            "Operation {name} has already turned back: {}",
            status.message
        ));
    }
    let state = match status.phase {
        phase if phase.is_open() => {
            format!("has passed its commit and is {}", status.phase.as_str())
        }
        _ => "is over".into(),
    };
    let undo = session.hint(&format!("reseat undo {}", operation.spec.subject()));
    let undo = owner::offers_undo(world, operation)
        .then(|| format!("; `{undo}` puts the old volumes back"));
    Err(Stop::Refused(format!(
        "too late: operation {name} {state}{}",
        undo.unwrap_or_default()
    ))
    .into())
}
