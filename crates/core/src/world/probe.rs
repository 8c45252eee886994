//! Questions to the API server that no view can answer: an object's whole manifest, and what
//! admission would say to a write. Asking changes nothing.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::views::{Meta, View};
use super::{Kind, Text, World};

const FORGET_AFTER: SignedDuration = SignedDuration::from_mins(1);

/// Equal probes have equal answers, as far as the objects in them go.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe {
    pub kind: Kind,
    pub namespace: Text,
    pub name: Text,
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// The manifest of the object with this UID, no older than this revision of it.
    Manifest(Text, u64),
    /// A dry run of creating this JSON.
    Create(String),
    /// Whether the fence of the operation with this UID refuses a dry run of creating this JSON.
    Fence(Text, String),
    /// A dry run of deleting the object with this UID.
    Delete(Text),
    Evict(Text),
    /// Whether whoever asks may exec in the namespace's pods.
    MayExec,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub at: Timestamp,
    pub reply: Reply,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Manifest(Arc<Value>),
    /// Nothing speaks against it.
    Passed,
    /// In the API server's words.
    Denied(String),
    /// The fence refused it.
    Fenced,
    /// Whoever asked has no right to make that write.
    NotAllowed,
}

impl Probe {
    pub fn on<V: View>(view: &V, question: impl FnOnce(&Meta) -> Question) -> Self {
        let meta = view.meta();
        Self {
            kind: V::KIND,
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
            question: question(meta),
        }
    }

    pub fn may_exec(namespace: &Text) -> Self {
        Self {
            kind: Kind::Pod,
            namespace: namespace.clone(),
            name: Text::default(),
            question: Question::MayExec,
        }
    }

    /// A claim's metadata matters, so every version counts; of the others only the spec does.
    pub fn manifest<V: View>(view: &V) -> Self {
        Self::on(view, |meta| {
            let revision = match V::KIND {
                Kind::Claim => meta.version,
                _ => meta.generation.unsigned_abs(),
            };
            Question::Manifest(meta.uid.clone(), revision)
        })
    }
}

impl World {
    pub fn record(&mut self, probe: &Probe, reply: Reply, at: Timestamp) {
        (self.answers).retain(|_, answer| at.duration_since(answer.at) < FORGET_AFTER);
        self.answers.insert(probe.clone(), Answer { at, reply });
    }

    pub fn manifest(&self, probe: &Probe) -> Option<&Value> {
        match &self.answers.get(probe)?.reply {
            Reply::Manifest(manifest) => Some(manifest),
            _ => None,
        }
    }
}
