//! Which data is at risk, and which storage is paid for and unused.
//!
//! The checks share one [`Estate`], whose indexes answer each question about a claim without a
//! search. So the time grows with the number of objects, however they are spread over namespaces.

mod classes;
mod copies;
mod estate;
mod label_index;
mod nodes;
mod policies;
mod roles;
mod suggest;
mod templates;
#[cfg(test)]
mod tests;
mod unused;
mod workload;

use std::cmp::Reverse;

use serde::Serialize;

pub use suggest::{Suggestion, suggest};

use super::Fix;
use crate::explain::forecast::{Survey, Unread};
use crate::world::views::{Meta, View};
use crate::world::{Kind, Text, words};
use estate::Estate;
use reseat_api::keys;

const CHECKS: [fn(&Estate) -> Vec<Finding>; 9] = [
    copies::check,
    nodes::stranded,
    nodes::drains,
    unused::volumes,
    unused::claims,
    templates::check,
    classes::spares,
    classes::node_keys,
    policies::check,
];

#[derive(Serialize)]
pub struct Audit {
    /// None: every namespace.
    pub namespace: Option<String>,
    /// Whether the cluster has reseat's CRDs.
    pub installed: bool,
    pub claims: usize,
    pub bytes: u64,
    /// The worst first, and of those the largest.
    pub findings: Vec<Finding>,
    /// How many more an annotation on their object leaves out.
    pub ignored: usize,
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

#[derive(Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub reason: &'static str,
    pub namespace: Option<Text>,
    pub object: String,
    /// The size of the volumes that it is about.
    pub bytes: u64,
    pub message: String,
    pub fixes: Vec<Fix>,
    #[serde(skip)]
    is_ignored: bool,
}

/// The object that a finding is about.
#[derive(Clone)]
struct Subject<'a> {
    object: String,
    namespace: Text,
    /// None if the object itself was not read.
    meta: Option<&'a Meta>,
}

impl<'a> Subject<'a> {
    fn of<V: View>(view: &'a V) -> Self {
        Self::named(V::KIND, view.meta())
    }

    fn named(kind: Kind, meta: &'a Meta) -> Self {
        Self {
            object: words::object(kind, &meta.name),
            namespace: meta.namespace.clone(),
            meta: Some(meta),
        }
    }

    fn unread(object: String) -> Self {
        Self {
            object,
            namespace: Text::default(),
            meta: None,
        }
    }

    fn finding(
        &self,
        severity: Severity,
        reason: &'static str,
        bytes: u64,
        message: impl Into<String>,
    ) -> Finding {
        let ignored = self
            .meta
            .and_then(|it| it.annotations.get(keys::AUDIT_IGNORE));
        Finding {
            severity,
            reason,
            namespace: Some(self.namespace.clone()).filter(|it| !it.is_empty()),
            object: self.object.clone(),
            bytes,
            message: message.into(),
            fixes: Vec::new(),
            is_ignored: ignored.is_some_and(|all| all.split(',').any(|it| it.trim() == reason)),
        }
    }
}

impl Finding {
    fn fix(self, purpose: &str, command: String) -> Self {
        self.fixes([Fix {
            purpose: purpose.into(),
            command,
        }])
    }

    fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}

pub fn total(sizes: impl IntoIterator<Item = u64>) -> u64 {
    sizes.into_iter().fold(0, u64::saturating_add)
}

/// An empty namespace is the whole cluster.
pub fn audit(survey: &Survey, namespace: &str) -> Audit {
    let estate = Estate::of(survey, namespace);
    let found = CHECKS
        .iter()
        .flat_map(|check| check(&estate))
        .chain(blindness(&estate));
    let (ignored, mut findings): (Vec<_>, Vec<_>) = found.partition(|it| it.is_ignored);
    findings.sort_by_key(|it| Reverse((it.severity, it.bytes)));
    let installed = survey.has_read(Kind::Policy) || survey.is_forbidden(Kind::Policy);
    let ours = [Kind::Policy, Kind::Operation].map(Kind::plural);
    let unread = survey
        .unread
        .iter()
        .filter(|it| installed || !ours.contains(&it.resource));
    Audit {
        namespace: Some(namespace.to_owned()).filter(|it| !it.is_empty()),
        installed,
        claims: estate.disks.len(),
        bytes: total(estate.disks.values().map(|it| it.volume.bytes)),
        findings,
        ignored: ignored.len(),
        unread: unread.cloned().collect(),
    }
}

/// A report that could not see where the data is must not pass for a clean one.
fn blindness(estate: &Estate) -> Option<Finding> {
    let kind = [Kind::Volume, Kind::Node]
        .into_iter()
        .find(|it| !estate.survey.has_read(*it))?;
    let (resource, bytes) = (
        kind.plural(),
        total(estate.disks.values().map(|it| it.volume.bytes)),
    );
    let message = format!(
        "you may not list {resource}, so data may be at risk that this report does not show"
    );
    let finding =
        Subject::unread(resource.into()).finding(Severity::Warning, "NotAudited", bytes, message);
    let role = "kubectl create clusterrole reseat-audit --verb list --resource persistentvolumes,nodes,storageclasses";
    (!estate.disks.is_empty()).then(|| {
        finding.fix(
            "For an administrator to create, and bind to you",
            role.into(),
        )
    })
}
