//! What stands between a write and the store: someone's policy that denies one kind of write, and
//! reseat's webhook, which steers a new claim.

use std::sync::Arc;

use serde_json::{Value, json};

use super::objects::TEMPLATES;
use super::{Store, edited};
use crate::model::views::{Claim, Object};
use crate::model::{Effect, Kind, Probe, Question, Reply};

pub const DENIED: &str = "a policy denied the request";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    DeleteClaim,
    RemovePod,
    /// Like a quota, it stops the StatefulSet too.
    CreateClaim,
    EditClaim,
    EditVolume,
}

impl Denial {
    pub(super) fn of(effect: &Effect) -> Option<Self> {
        Some(match (effect, effect.target().0) {
            (Effect::Delete(_), Kind::Claim) => Self::DeleteClaim,
            (Effect::Delete(_) | Effect::Evict(_), Kind::Pod) => Self::RemovePod,
            (Effect::CreateClaim { .. }, _) => Self::CreateClaim,
            (_, Kind::Claim) => Self::EditClaim,
            (Effect::EditVolume(..), _) => Self::EditVolume,
            _ => return None,
        })
    }
}

impl Store {
    pub fn answer(&self, probe: &Probe) -> Reply {
        let write = match (&probe.question, probe.kind) {
            (Question::Manifest(..), _) => return Reply::Manifest(Arc::new(manifest(probe.kind))),
            (Question::Create(_) | Question::MayExec, Kind::Pod) => return Reply::Passed,
            (Question::Create(_), _) => Denial::CreateClaim,
            (_, Kind::Pod) => Denial::RemovePod,
            _ => Denial::DeleteClaim,
        };
        match self.denial == Some(write) {
            true => Reply::Denied(DENIED.into()),
            false => Reply::Passed,
        }
    }
}

/// Just enough for a new claim to get the group's labels.
fn manifest(kind: Kind) -> Value {
    let labels = json!({"app": "db"});
    match kind {
        Kind::StatefulSet => json!({"spec": {
            "selector": {"matchLabels": labels},
            "volumeClaimTemplates": TEMPLATES.map(|name| json!({"metadata": {"name": name}})),
        }}),
        _ => json!({"metadata": {"labels": labels}}),
    }
}

/// The webhook replaces the spec and adds the annotations.
pub fn steered(claim: &Claim, replacement: &Value) -> Object {
    let meant: Claim = serde_json::from_str(&replacement.to_string()).unwrap();
    let added: Vec<_> = (meant.meta.annotations.iter())
        .map(|(key, value)| (key, Some(value)))
        .collect();
    let mut meta = claim.meta.clone();
    meta.annotations = edited(&claim.meta.annotations, &added);
    Claim { meta, ..meant }.into()
}
