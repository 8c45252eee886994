//! `reseat status` as text.

use jiff::Timestamp;

use super::report::{Group, Kept, Replica, State, Status};
use crate::cli::operations::{Summary, tone};
use crate::cli::terminal::{Page, Report, Tone, pad};
use reseat_api::MoveMode;
use reseat_core::explain::forecast::Used;
use reseat_core::world::words;

/// Enough of a provisioned volume's name, `pvc-` and a UID, to tell it from the others.
const SHORT_NAME: usize = 12;

impl Report for Status {
    const KIND: &str = "Status";

    fn draw(&self, page: &mut Page) {
        if self.groups.is_empty() {
            let place = match &*self.namespace {
                "" => "any namespace".into(),
                name => format!("namespace {name}; -A looks in all"),
            };
            page.text(&format!("No replica group found in {place}."));
        }
        for group in &self.groups {
            draw_group(page, group, self.now);
        }
        for roll in &self.rolls {
            page.gap();
            let lead = format!(
                "{} of {}/{}: ",
                roll.purpose, roll.namespace, roll.stateful_set
            );
            page.wrap(&lead, Tone::Plain, &roll.describe());
        }
        if !self.other_operations.is_empty() || !self.other_kept_volumes.is_empty() {
            page.heading("In no group");
        }
        for operation in &self.other_operations {
            let lead = format!("  {}/{}  ", operation.namespace, operation.pod);
            draw_operation(page, &lead, "    ", operation, self.now);
        }
        for kept in &self.other_kept_volumes {
            draw_kept(page, &format!("  {}/", kept.namespace), 0, kept, self.now);
        }
        page.footer(Tone::Bad, &self.warnings, &self.unread);
    }
}

fn draw_group(page: &mut Page, group: &Group, now: Timestamp) {
    let free = group.max_unavailable.saturating_sub(group.unavailable);
    let tone = |is_good| if is_good { Tone::Good } else { Tone::Warn };
    let name = format!("{}/{}", group.namespace, group.policy);
    let available = format!("  {}/{} available", group.available, group.size);
    let budget = format!("  budget {free} of {} free", group.max_unavailable);
    let replace = format!("  replace: {}", group.replace.as_str());
    let move_mode = match group.move_mode {
        MoveMode::Never => "",
        MoveMode::OnRequest => "  move: on-request",
        MoveMode::OnNodeRetire => "  move: on-node-retire",
    };
    let controller = wide(page, format!("  controller: {}", group.controller_id));
    page.gap();
    page.line(&[
        (Tone::Strong, &name),
        (tone(group.available == group.size), &available),
        (tone(free > 0), &budget),
        (Tone::Plain, &replace),
        (Tone::Plain, move_mode),
        (Tone::Faint, &controller),
    ]);
    for warning in &group.warnings {
        page.wrap("! ", Tone::Bad, warning);
    }
    let names = group.replicas.iter().map(|replica| replica.name.len());
    let width = names.max().unwrap_or(0);
    for (index, replica) in group.replicas.iter().enumerate() {
        let (branch, stem) = branch(index + 1 == group.replicas.len());
        let tone = match replica.state {
            State::Ready => Tone::Good,
            State::Pending | State::Terminating => Tone::Warn,
            State::Unready | State::Missing => Tone::Bad,
        };
        page.line(&[
            (Tone::Plain, branch),
            (Tone::Strong, &pad(&replica.name, width + 2)),
            (tone, &format!("{:?}", replica.state)),
            (Tone::Plain, &on_node(replica.node.as_deref())),
        ]);
        draw_leaves(page, stem, replica, now);
    }
}

/// The prefixes of a tree entry and of the lines under it.
fn branch(is_last: bool) -> (&'static str, &'static str) {
    if is_last {
        ("└─ ", "   ")
    } else {
        ("├─ ", "│  ")
    }
}

/// `text`, but only with `-o wide`.
fn wide(page: &Page, text: String) -> String {
    if page.wide { text } else { String::new() }
}

fn on_node(node: Option<&str>) -> String {
    node.map_or(String::new(), |node| format!(" on {node}"))
}

fn draw_leaves(page: &mut Page, stem: &str, replica: &Replica, now: Timestamp) {
    let mut left = replica.claims.len() + replica.kept_volumes.len() + replica.operations.len();
    if let Some(primary) = &replica.primary {
        let bar = if left == 0 { "   " } else { "│  " };
        page.wrap(&format!("{stem}{bar}"), Tone::Strong, &primary.message);
    }
    let mut next = || {
        left -= 1;
        let (branch, below) = branch(left == 0);
        (format!("{stem}{branch}"), format!("{stem}{below}"))
    };
    let names = replica.claims.iter().map(|pvc| pvc.name.len());
    let width = names.max().unwrap_or(0);
    for pvc in &replica.claims {
        let class = pvc.class.as_deref().unwrap_or("none");
        let class = wide(page, format!("  class {class}"));
        let (tone, note) = match pvc.state {
            "Bound" => (
                Tone::Faint,
                format!("  {}{class}", Used::describe(pvc.used)),
            ),
            state => (Tone::Warn, format!("  {state}{class}")),
        };
        let lead = next().0 + &pad(&pvc.name, width);
        let volume = pvc.volume.as_deref().unwrap_or("-");
        draw_volume(page, &lead, pvc.bytes, volume, (tone, &note));
    }
    for kept in &replica.kept_volumes {
        draw_kept(page, &next().0, width, kept, now);
    }
    for operation in &replica.operations {
        let (lead, below) = next();
        draw_operation(page, &lead, &below, operation, now);
    }
}

fn draw_kept(page: &mut Page, lead: &str, width: usize, kept: &Kept, now: Timestamp) {
    let time = match now < kept.keep_until {
        _ if page.wide => format!("kept {}", words::keep_end(kept.keep_until)),
        true => format!("kept {}", words::keep_time(now, kept.keep_until)),
        false => "kept past its expiry".into(),
    };
    let note = format!("  {time}{}", wide(page, on_node(kept.node.as_deref())));
    let lead = format!("{lead}{}", pad(&kept.claim, width));
    draw_volume(
        page,
        &lead,
        kept.bytes,
        &kept.volume,
        (Tone::Command, &note),
    );
}

fn draw_volume(page: &mut Page, lead: &str, bytes: u64, volume: &str, note: (Tone, &str)) {
    let lead = format!("{lead}  {}  ", words::size(bytes));
    let fits = page.wide || page.fits(lead.chars().count() + volume.len() + note.1.len());
    let short = volume
        .get(..SHORT_NAME)
        .filter(|_| !fits && volume.starts_with("pvc-"));
    let volume = short.map_or(volume.into(), |short| format!("{short}…"));
    page.line(&[(Tone::Plain, &lead), (Tone::Faint, &volume), note]);
}

fn draw_operation(page: &mut Page, lead: &str, below: &str, operation: &Summary, now: Timestamp) {
    let (action, phase) = (operation.action, operation.phase);
    let (reason, message) = (&operation.reason, &operation.message);
    let age = words::span(operation.since, now);
    let state = match &**reason {
        "" => format!("{action:?}: not picked up for {age}"),
        _ => format!("{action:?}: {phase:?} for {age} ({reason})"),
    };
    let (name, trigger) = (&operation.name, operation.trigger);
    let name = wide(page, format!("  podop/{name}, trigger {trigger:?}"));
    page.line(&[
        (Tone::Plain, lead),
        (tone(phase, reason), &state),
        (Tone::Faint, &name),
    ]);
    if !message.is_empty() {
        page.wrap(below, Tone::Plain, message);
    }
    let mut details = Vec::new();
    details.extend((operation.requested_by.iter()).map(|user| format!("{user} asked for it")));
    for approval in &operation.approvals {
        details.push(format!("{} approved {}", approval.user, approval.name));
    }
    details.extend(operation.hooks.iter().map(ToString::to_string));
    let copy = operation.copy.as_ref().filter(|_| phase.is_open());
    details.extend(copy.and_then(words::copied).map(|(_, copied)| copied));
    for line in details {
        page.wrap(below, Tone::Faint, &line);
    }
}
