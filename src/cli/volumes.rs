//! `reseat volumes`: what is kept, or on its way back to its pool.

use anyhow::Result;

use super::reading::Session;
use super::terminal::{Output, Page, Report, Tone};
use crate::cli::reading::survey;
use crate::cli::terminal::draw_unread;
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
    let namespace = session.namespace_unless(args.all_namespaces);
    let survey = survey::of(session, &[namespace], &[]).await?;
    survey::require(&survey, &[Kind::Volume])?;
    args.output.show(&Inventory::of(&survey, namespace))
}

fn row(inventory: &Inventory, held: &Held, is_wide: bool) -> Vec<String> {
    let state = match (held.state, held.keep_until) {
        (State::Kept, Some(until)) if is_wide => format!("kept until {}", words::time(until)),
        (State::Kept, Some(until)) if inventory.now < until => {
            format!("kept for {}", words::span(inventory.now, until))
        }
        (State::Kept, _) => "kept past its time".into(),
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
        let rows: Vec<_> = self
            .volumes
            .iter()
            .map(|it| row(self, it, page.wide))
            .collect();
        let widths: Vec<usize> = (head.iter().enumerate())
            .map(|(at, title)| {
                rows.iter()
                    .map(|row| row[at].len())
                    .fold(title.len(), usize::max)
            })
            .collect();
        let aligned = |row: &[String]| {
            let gaps = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| (cell, " ".repeat(width + 2 - cell.len())));
            String::from_iter(gaps.map(|(cell, gap)| format!("{cell}{gap}")))
        };
        match rows.is_empty() {
            true => {
                let place = (self.namespace.as_ref())
                    .map(|it| format!(" in namespace {it}; -A lists them all"));
                page.wrap(
                    "",
                    Tone::Plain,
                    &format!(
                        "No volume is kept or waits for reseat{}.",
                        place.unwrap_or_default()
                    ),
                );
            }
            false => page.line(&[(Tone::Strong, aligned(&head).trim_end())]),
        }
        for (held, row) in self.volumes.iter().zip(&rows) {
            page.line(&[(Tone::Plain, &aligned(row))]);
            let is_plain = matches!(held.reason, Some(Reason::VolumeKept | Reason::Wiping));
            if let Some((reason, message)) =
                held.reason.zip(held.message.as_ref()).filter(|_| !is_plain)
            {
                let tone = if reason.is_warning() {
                    Tone::Warn
                } else {
                    Tone::Faint
                };
                page.wrap("  ", tone, &format!("{}: {message}", reason.as_str()));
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
            page.wrap("  ", tone, &counts);
        }
        if self.volumes.iter().any(|it| it.state == State::Kept) {
            page.gap();
            page.wrap("", Tone::Faint, "To end a keep early: reseat drop pv/NAME");
        }
        for warning in &self.warnings {
            page.wrap("! ", Tone::Warn, warning);
        }
        draw_unread(&self.unread, page);
    }
}
