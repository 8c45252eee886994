//! The text of an evacuation's plan, and of the live data that is left.

use serde::Serialize;

use crate::cli::foreground::Preparation;
use crate::cli::plan::draw::draw_without_controller;
use crate::cli::terminal::{Page, Report, Tone, pad};
use crate::cli::why::draw_fixes;
use reseat_api::Action;
use reseat_core::explain::diagnose::evacuation::{Departure, Evacuation, Progress, Remaining};
use reseat_core::world::{Kind, words};

impl Report for Evacuation {
    const KIND: &str = "Evacuation";

    fn draw(&self, page: &mut Page) {
        draw_with_causes(self.volumes.iter(), "Live data on", page);
        if self.volumes.is_empty() {
            let done = format!("No live data is on {}.", words::listing(&self.nodes));
            page.wrap("", Tone::Good, &done);
        }
        page.footer(Tone::Warn, &self.warnings, &self.unread);
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan<'a> {
    #[serde(flatten)]
    evacuation: &'a Evacuation,
    without_controller: &'a [String],
    pub missing_permissions: &'a [String],
}

impl<'a> Plan<'a> {
    pub fn of(evacuation: &'a Evacuation, prepared: Option<&'a Preparation>) -> Self {
        Self {
            evacuation,
            without_controller: prepared.map_or(&[], |prepared| &prepared.notes),
            missing_permissions: prepared.map_or(&[], |prepared| &prepared.missing_permissions),
        }
    }
}

impl Report for Plan<'_> {
    const KIND: &'static str = Evacuation::KIND;

    fn draw(&self, page: &mut Page) {
        let Evacuation {
            nodes,
            volumes,
            warnings,
            unread,
        } = self.evacuation;
        page.heading(&format!(
            "Evacuate {}: {}, {}",
            words::listing(nodes),
            words::count(volumes.len(), "volume"),
            words::size(bytes_of(volumes))
        ));
        let leaving = Vec::from_iter(
            volumes
                .iter()
                .filter_map(|volume| Some((volume, volume.departure.as_ref()?))),
        );
        let header = ["PVC", "SIZE", "FROM", "TO", "PAUSE"].map(String::from);
        let rows = Vec::from_iter(
            leaving
                .iter()
                .map(|(volume, departure)| row(volume, departure)),
        );
        let widths: [usize; 5] = std::array::from_fn(|at| {
            rows.iter()
                .chain([&header])
                .map(|row| row[at].len())
                .max()
                .unwrap_or(0)
        });
        let line = |row: &[String; 5]| {
            String::from_iter(
                row.iter()
                    .zip(widths)
                    .map(|(cell, width)| format!("  {}", pad(cell, width))),
            )
        };
        if !rows.is_empty() {
            page.gap();
            page.line(&[(Tone::Faint, &line(&header))]);
            for (row, (_, departure)) in rows.iter().zip(&leaving) {
                let is_plain = departure.action == Action::Move && departure.to.is_some();
                page.line(&[(if is_plain { Tone::Plain } else { Tone::Warn }, &line(row))]);
            }
            page.gap();
            page.note("The scheduler may choose other nodes. A move keeps its old volume for undo, until that node is destroyed.");
        }
        let is_held_up = |volume: &&Remaining| {
            (volume.departure.as_ref())
                .is_none_or(|departure| departure.progress == Progress::Blocked)
        };
        draw_with_causes(volumes.iter().filter(is_held_up), "Cannot leave", page);
        draw_without_controller(self.without_controller, self.missing_permissions, page);
        page.footer(Tone::Warn, warnings, unread);
    }
}

pub fn bytes_of(volumes: &[Remaining]) -> u64 {
    volumes
        .iter()
        .fold(0, |sum, volume| volume.bytes.saturating_add(sum))
}

pub fn name_of(volume: &Remaining) -> String {
    format!("{}/{}", volume.namespace, volume.claim)
}

fn row(volume: &Remaining, departure: &Departure) -> [String; 5] {
    let node = match (&departure.to, departure.progress) {
        (Some(node), _) => node,
        (None, Progress::Planned) => "no node fits now",
        (None, _) => "not chosen yet",
    };
    let to = match departure.action {
        Action::Move => node.into(),
        _ => format!("{node}, EMPTY as its policy says"),
    };
    let from = volume.node.as_deref().unwrap_or_default().into();
    [
        name_of(volume),
        words::size(volume.bytes),
        from,
        to,
        departure.pause.into(),
    ]
}

fn draw_with_causes<'a>(
    volumes: impl Iterator<Item = &'a Remaining>,
    title: &str,
    page: &mut Page,
) {
    for volumes in Vec::from_iter(volumes).chunk_by(|a, b| a.node == b.node) {
        page.heading(&match &volumes[0].node {
            Some(node) => format!("{title} {}", words::object(Kind::Node, node)),
            None => format!("{title} an unknown node"),
        });
        for volume in volumes {
            let details = format!("  {}  {}", words::size(volume.bytes), volume.volume);
            page.gap();
            page.line(&[(Tone::Bad, &name_of(volume)), (Tone::Faint, &details)]);
            page.item(Tone::Plain, &volume.message);
            draw_fixes(&volume.fixes, page);
        }
    }
}
