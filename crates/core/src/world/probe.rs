//! Questions to the API server that no view can answer: an object's whole manifest, and what
//! admission would say to a write. Asking changes nothing.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::views::{Meta, View};
use super::{Inputs, Kind, Read, Text, World, api_root, escape, record};

/// How the message of a ResourceQuota's denial begins.
pub const QUOTA_EXCEEDED: &str = "exceeded quota: ";

const FORGET_AFTER: SignedDuration = SignedDuration::from_mins(1);
/// One dry run serves for a start and a commit that follow each other at once, and a wait causes few.
const REPLY_COUNTS_FOR: SignedDuration = SignedDuration::from_secs(5);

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
    /// What is at this path, for a resource that reseat does not watch.
    Get(&'static str, String),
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
    /// The API server would admit it, or there is no such manifest.
    Passed,
    /// With the API server's message.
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

    /// An object of the namespace or, with an empty name, their list.
    pub fn get(api_version: &str, resource: &'static str, namespace: &Text, name: &str) -> Self {
        let (root, within) = (api_root(api_version), escape(namespace));
        let path = format!("{root}/namespaces/{within}/{resource}/{}", escape(name));
        Self {
            kind: Kind::Namespace,
            namespace: namespace.clone(),
            name: name.into(),
            question: Question::Get(resource, path.trim_end_matches('/').into()),
        }
    }

    /// For a PVC every version counts, because its metadata matters. For other kinds only the spec does.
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

    /// None until it has been read, or if the object is gone.
    pub fn manifest(&self, probe: &Probe) -> Option<&Value> {
        match self.answers.get(probe).map(|answer| &answer.reply) {
            Some(Reply::Manifest(manifest)) => return Some(manifest),
            Some(_) => {}
            None => record::poll(|| Read::Probe(probe.clone())),
        }
        None
    }
}

impl<'a> Inputs<'a> {
    /// The last reply, if there is one. A confirmed write needs a recent one.
    pub fn reply(&self, probe: &Probe) -> Option<&'a Reply> {
        if !self.has_recent_reply(probe) {
            record::require_fresh(|| Read::Probe(probe.clone()));
        }
        self.world.answers.get(probe).map(|answer| &answer.reply)
    }

    /// For a wait. Only asking again can show that a denial has been lifted.
    pub fn ask_again(&self, probe: &Probe) {
        if !self.has_recent_reply(probe) {
            record::poll(|| Read::Probe(probe.clone()));
        }
    }

    fn has_recent_reply(&self, probe: &Probe) -> bool {
        (self.world.answers.get(probe))
            .is_some_and(|answer| self.now.duration_since(answer.at) < REPLY_COUNTS_FOR)
    }
}
