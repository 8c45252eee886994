//! Short descriptions of decisions, for table tests to compare.

use crate::world::{Binding, Decision, Effect, Step};

impl Decision {
    /// What it waits for, or the write that it makes.
    pub fn outcome(&self) -> String {
        match &self.step {
            Step::Done => "nothing".into(),
            Step::Wait(notice) => format!("waits: {:?}", notice.verdict.reason),
            Step::Act(effect, _) => describe(effect),
        }
    }
}

pub fn describe(effect: &Effect) -> String {
    match effect {
        Effect::CreateOperation { spec, .. } => format!(
            "opens {:?} {:?} {}",
            spec.trigger,
            spec.action,
            spec.claims.join(" ")
        )
        .trim()
        .into(),
        Effect::SetOperationStatus(_, status) => format!("{:?} {}", status.phase, status.reason),
        Effect::EditVolume(_, edit) if edit.binding != Binding::Unchanged => {
            format!("binding: {:?}", edit.binding)
        }
        Effect::EditVolume(_, edit) => {
            let keys = edit.annotations.iter();
            let mut keys = keys.map(|(key, value)| {
                format!("{} {key}", if value.is_some() { "sets" } else { "clears" })
            });
            keys.next().unwrap_or_default()
        }
        other => other.name().into(),
    }
}
