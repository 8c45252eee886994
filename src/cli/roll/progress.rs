//! How far a roll is.

use jiff::Timestamp;
use serde::Serialize;

use super::record;
use reseat_api::{Action, Duration, Phase, keys};
use reseat_core::operation::roll;
use reseat_core::world::views::Operation;
use reseat_core::world::{Text, words};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RollProgress {
    pub namespace: Text,
    pub stateful_set: String,
    pub name: String,
    /// Roll, Migration or Undo.
    pub purpose: &'static str,
    pub paused: bool,
    pub total: usize,
    /// Those that were skipped count too.
    pub done: usize,
    pub skipped: Vec<String>,
    /// At the pace so far. None before the first replica is done.
    pub seconds_left: Option<u64>,
}

impl RollProgress {
    pub fn of(members: &[&Operation]) -> Option<Self> {
        let first = members.first()?;
        let done = members.iter().filter(|it| roll::has_passed(it)).count();
        Some(Self {
            namespace: first.meta.namespace.clone(),
            stateful_set: record::set_of(first)?.into(),
            name: record::name_of(first)?.into(),
            purpose: match first.spec.action {
                Action::Restore => "Undo",
                _ if record::is_migration(first) => "Migration",
                _ => "Roll",
            },
            paused: members
                .iter()
                .any(|it| it.meta.annotations.has(keys::ROLL_PAUSED)),
            total: members.len(),
            done,
            skipped: members
                .iter()
                .filter(|it| roll::is_skipped(it))
                .map(|it| it.spec.pod.clone())
                .collect(),
            seconds_left: pace(members).map(|it| it.saturating_mul((members.len() - done) as u64)),
        })
    }

    /// Such as `3 of 10 done, about 14m left`.
    pub fn describe(&self) -> String {
        let mut text = format!("{} of {} done", self.done, self.total);
        if !self.skipped.is_empty() {
            text += &format!(", {} of them skipped", self.skipped.len());
        }
        let epoch = Timestamp::UNIX_EPOCH;
        match self.seconds_left {
            _ if self.paused => text + ", paused",
            Some(left) => {
                let end = Duration::seconds(left.min(u32::MAX.into())).after(epoch);
                format!("{text}, about {} left", words::span(epoch, end))
            }
            None => text,
        }
    }
}

/// The median of the seconds from one success to the next, which a pause does not distort.
fn pace(members: &[&Operation]) -> Option<u64> {
    let succeeded = members.iter().filter(|it| it.phase() == Phase::Succeeded);
    let start = members.iter().map(|it| it.meta.created).max();
    let mut times: Vec<Timestamp> = succeeded
        .filter_map(|it| it.status.phase_since)
        .chain(start)
        .collect();
    times.sort();
    let mut gaps: Vec<u64> = times
        .windows(2)
        .map(|it| it[1].duration_since(it[0]).as_secs().unsigned_abs())
        .collect();
    gaps.sort();
    gaps.get(gaps.len().checked_sub(1)? / 2).copied()
}
