//! Admission control: a third-party policy that denies one kind of write, reseat's PVC webhook, and the
//! fence.

use std::sync::Arc;

use serde_json::{Value, json};

use super::objects::TEMPLATES;
use super::{Store, edited};
use reseat_api::keys;
use reseat_core::world::views::{Claim, Operation};
use reseat_core::world::{Effect, Kind, Pairs, Probe, Question, Reply};

pub const DENIED: &str = "a policy denied the request";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    DeleteClaim,
    RemovePod,
    /// Like a quota, this also applies to the StatefulSet controller.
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
    /// The expression in the chart's `fence.yaml`.
    pub fn is_fenced(&self, claim: &Claim) -> bool {
        let volume = claim.volume.as_deref().unwrap_or_default();
        self.all::<Operation>().any(|operation| {
            let is_labelled = claim.meta.labels.get(keys::CREATED_BY) == Some(&operation.meta.uid);
            (operation.status.fence.iter()).any(|entry| {
                claim.meta.name == entry.claim
                    && !(entry.volume == volume && (!volume.is_empty() || is_labelled))
            })
        })
    }

    pub fn answer(&self, probe: &Probe) -> Reply {
        if let (Question::Create(json) | Question::Fence(_, json), Kind::Claim) =
            (&probe.question, probe.kind)
            && self.is_fenced(&serde_json::from_str(json).unwrap())
        {
            return Reply::Fenced;
        }
        let write = match (&probe.question, probe.kind) {
            (Question::Manifest(..), _) => {
                return Reply::Manifest(Arc::new(self.manifest(probe.kind)));
            }
            (Question::Get(..), _) => return Reply::Passed,
            (Question::Create(_) | Question::MayExec, Kind::Pod) => return Reply::Passed,
            (Question::Create(_) | Question::Fence(..), _) => Denial::CreateClaim,
            (_, Kind::Pod) => Denial::RemovePod,
            _ => Denial::DeleteClaim,
        };
        match self.denial == Some(write) {
            true => Reply::Denied(DENIED.into()),
            false => Reply::Passed,
        }
    }

    /// The minimum that gives a new PVC the group's labels and the old PVC's field manager.
    fn manifest(&self, kind: Kind) -> Value {
        let labels = json!({"app": "db"});
        match kind {
            Kind::StatefulSet => json!({"spec": {
                "selector": {"matchLabels": labels},
                "volumeClaimTemplates": TEMPLATES.map(|name| json!({"metadata": {"name": name}})),
            }}),
            Kind::Claim if self.are_claims_applied => {
                json!({"metadata": {"labels": labels, "managedFields": [{"manager": "helm"}]}})
            }
            _ => json!({"metadata": {"labels": labels}}),
        }
    }
}

/// The webhook replaces the spec, and adds the labels and annotations.
pub fn mutated(claim: &Claim, replacement: &Value) -> Claim {
    let intended: Claim = serde_json::from_str(&replacement.to_string()).unwrap();
    let merged = |own: &Pairs, added: &Pairs| {
        let added: Vec<_> = added
            .iter()
            .map(|(key, value)| (key, Some(value)))
            .collect();
        edited(own, &added)
    };
    let mut meta = claim.meta.clone();
    meta.labels = merged(&claim.meta.labels, &intended.meta.labels);
    meta.annotations = merged(&claim.meta.annotations, &intended.meta.annotations);
    Claim { meta, ..intended }
}
