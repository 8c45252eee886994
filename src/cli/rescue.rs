//! `reseat move --skip-unreadable` for a move that is under way. A new move would read a failing disk again.

use anyhow::{Result, bail};

use super::exit::Stop;
use super::reading::Session;
use super::request::RequestOptions;
use super::terminal::{self, Tone};
use reseat_api::keys;
use reseat_core::explain::forecast::Survey;
use reseat_core::transfer::findings;
use reseat_core::world::views::Operation;
use reseat_core::world::words::count;
use reseat_core::world::{Kind, World};

const MOST_LOSSES_SHOWN: usize = 20;

/// The move that the request is about, if it asks to skip what is unreadable and for nothing else.
pub fn open_move<'a>(world: &'a World, request: &Operation) -> Option<&'a Operation> {
    let asked = &request.spec;
    let is_same = |op: &&Operation| {
        let is_copied = |name: &String| op.status.claims.iter().any(|pin| pin.name == *name);
        let has_subject = match asked.claims.is_empty() {
            true => op.replica() == asked.pod,
            false => asked.claims.iter().all(is_copied),
        };
        has_subject && (asked.destination.is_empty() || asked.destination == op.spec.destination)
    };
    (world.all::<Operation>(&request.meta.namespace))
        .filter(|op| asked.approves(keys::SKIP_UNREADABLE) && op.is_copying())
        .find(is_same)
}

pub async fn run(
    session: &Session,
    survey: &Survey,
    operation: &Operation,
    dry_run: bool,
    options: RequestOptions,
) -> Result<()> {
    let name = &operation.meta.name;
    if options.output.is_text() {
        show(operation)?;
    } else if dry_run || !options.question.is_skipped() {
        let message = format!(
            "move {name} is under way; with -o json or -o yaml, pass --yes and leave out --dry-run"
        );
        bail!(Stop::Usage(message));
    }
    if dry_run {
        return Ok(());
    }
    options
        .question
        .ask("Move it without what cannot be read?")?;
    let user = session.api.whoami().await?;
    let signature = [user.sign(keys::SKIP_UNREADABLE, [])];
    let mut current = operation.clone();
    loop {
        match session.api.approve(&current, &signature).await {
            Err(error) if error.is_stale() => {}
            outcome => break outcome?,
        }
        let world = session.list(&[Kind::Operation]).await?;
        match world.get::<Operation>(&operation.meta.namespace, name) {
            Some(found) if found.meta.uid == operation.meta.uid && found.is_copying() => {
                current = found.clone()
            }
            _ => bail!("move {name} has ended in the meantime"),
        }
    }
    options
        .follow(session, operation.spec.subject())
        .run(survey, vec![current])
        .await
}

fn show(operation: &Operation) -> Result<()> {
    let (name, Some(copy)) = (&operation.meta.name, operation.copy()) else {
        return Ok(());
    };
    terminal::print(|page| {
        let unreadable = copy.losses().cloned().unwrap_or_default();
        page.heading(&format!(
            "Move {name} cannot read {} so far",
            count(unreadable.files as usize, "file")
        ));
        for loss in unreadable.losses.iter().take(MOST_LOSSES_SHOWN) {
            page.item(Tone::Warn, &loss.to_string());
        }
        let all = unreadable.losses.len() as u64 + unreadable.more;
        if let rest @ 1.. = all.saturating_sub(MOST_LOSSES_SHOWN as u64) {
            page.note(&format!("and {rest} more: see status.copy.unreadable"));
        }
        page.gap();
        let loss = findings::SKIPPING;
        page.wrap("Warning: ", Tone::Bad, loss);
        let remount = format!(
            "{}, so a rollback or an undo may fail.",
            findings::remount_warning(copy)
        );
        page.wrap("Warning: ", Tone::Bad, &remount);
    })
}
