//! The progress of a roll.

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
    /// Includes the skipped replicas.
    pub done: usize,
    pub skipped: Vec<String>,
    /// An estimate. None until the first replica is done.
    pub seconds_left: Option<u64>,
}

impl RollProgress {
    pub fn of(members: &[&Operation]) -> Option<Self> {
        let first = members.first()?;
        let done = members.iter().filter(|op| roll::has_passed(op)).count();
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
                .any(|op| op.meta.annotations.has(keys::ROLL_PAUSED)),
            total: members.len(),
            done,
            skipped: members
                .iter()
                .filter(|op| roll::is_skipped(op))
                .map(|op| op.spec.pod.clone())
                .collect(),
            seconds_left: seconds_per_replica(members)
                .map(|seconds| seconds.saturating_mul((members.len() - done) as u64)),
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

/// The median seconds per replica. Unlike the mean, it is not distorted by a pause.
fn seconds_per_replica(members: &[&Operation]) -> Option<u64> {
    let succeeded = members.iter().filter(|op| op.phase() == Phase::Succeeded);
    let start = members.iter().map(|op| op.meta.created).max();
    let mut times: Vec<Timestamp> = succeeded
        .filter_map(|op| op.status.phase_since)
        .chain(start)
        .collect();
    times.sort();
    let mut gaps: Vec<u64> = times
        .windows(2)
        .map(|pair| pair[1].duration_since(pair[0]).as_secs().unsigned_abs())
        .collect();
    gaps.sort();
    gaps.get(gaps.len().checked_sub(1)? / 2).copied()
}
