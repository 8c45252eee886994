//! `reseat volumes`: list the PVs that are kept for undo or wait to be released.

use anyhow::Result;

use super::reading::{Session, survey};
use super::terminal::{Output, Page, Report, Tone, pad};
use reseat_api::Reason;
use reseat_core::explain::diagnose::inventory::{Held, Inventory, Pool, State};
use reseat_core::world::{Kind, words};

#[derive(clap::Args)]
pub struct Args {
    /// Every namespace, and those that were deleted
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let namespace = session.namespace_or_all(args.all_namespaces);
    let survey = survey::of(session, &[namespace], &[]).await?;
    survey::require(&survey, &[Kind::Volume])?;
    args.output.show(&Inventory::of(&survey, namespace))
}

fn row(inventory: &Inventory, held: &Held, is_wide: bool) -> Vec<String> {
    let state = match (held.state, held.keep_until) {
        (State::Kept, Some(until)) if is_wide => format!("kept {}", words::keep_end(until)),
        (State::Kept, Some(until)) if inventory.now < until => {
            format!("kept {}", words::keep_time(inventory.now, until))
        }
        (State::Kept, _) => "kept past its expiry".into(),
        (State::WipePending, _) => "to be wiped".into(),
        (State::Wiping, _) => "being wiped".into(),
        (State::Released, _) => "released".into(),
        (State::Stuck, _) => "stuck".into(),
    };
    vec![
        held.volume.to_string(),
        format!("{}/{}", held.namespace, held.claim),
        words::size(held.bytes),
        held.class.to_string(),
        held.node.as_deref().unwrap_or("-").into(),
        state,
    ]
}

impl Report for Inventory {
    const KIND: &str = "Volumes";

    fn draw(&self, page: &mut Page) {
        let head = ["VOLUME", "CLAIM", "SIZE", "CLASS", "NODE", "STATE"].map(String::from);
        let rows = Vec::from_iter(self.volumes.iter().map(|held| row(self, held, page.wide)));
        let width = |column: usize| {
            let cells = rows.iter().map(|row| row[column].len());
            cells.fold(head[column].len(), usize::max) + 2
        };
        let widths = Vec::from_iter((0..head.len()).map(width));
        let aligned = |row: &[String]| {
            let cells = row.iter().zip(&widths);
            String::from_iter(cells.map(|(cell, &width)| pad(cell, width)))
        };
        match (rows.is_empty(), &self.namespace) {
            (true, None) => page.text("No volume is kept or waits for reseat."),
            (true, Some(name)) => page.text(&format!(
                "No volume is kept or waits for reseat in namespace {name}; -A lists them all."
            )),
            (false, _) => page.line(&[(Tone::Strong, aligned(&head).trim_end())]),
        }
        for (held, row) in self.volumes.iter().zip(&rows) {
            page.line(&[(Tone::Plain, &aligned(row))]);
            let is_plain = matches!(held.reason, Some(Reason::VolumeKept | Reason::Wiping));
            if let Some((reason, message)) =
                held.reason.zip(held.message.as_ref()).filter(|_| !is_plain)
            {
                let tone = match reason.is_warning() {
                    true => Tone::Warn,
                    false => Tone::Faint,
                };
                page.item(tone, &format!("{}: {message}", reason.as_str()));
            }
        }
        if !self.pools.is_empty() {
            page.heading("Static pools");
        }
        for Pool {
            class,
            in_use,
            kept,
            spare,
            other,
        } in &self.pools
        {
            let tone = if *spare == 0 { Tone::Warn } else { Tone::Plain };
            let counts =
                format!("{class:?}: {in_use} in use, {kept} kept, {spare} spare, {other} other");
            page.item(tone, &counts);
        }
        if self.volumes.iter().any(|held| held.state == State::Kept) {
            page.gap();
            page.note("To stop keeping a volume: reseat drop pv/NAME");
        }
        page.footer(Tone::Warn, &self.warnings, &self.unread);
    }
}
