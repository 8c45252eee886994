//! Finds data that is at risk, and storage that is unused.
//!
//! The checks share one [`StorageIndex`], so the time is linear in the number of objects, even if
//! they are all in one namespace.

mod classes;
mod copies;
mod label_index;
mod nodes;
mod policies;
mod roles;
mod storage_index;
mod suggest;
mod templates;
#[cfg(test)]
mod tests;
mod unused;
mod usage;
mod workload;

use std::cmp::Reverse;

use serde::Serialize;

pub use suggest::{Suggestion, suggest};
pub use usage::Usage;

use super::Fix;
use crate::explain::forecast::{Survey, Unread};
use crate::world::views::{Meta, View};
use crate::world::{Kind, Text, words};
use reseat_api::keys;
use storage_index::StorageIndex;

const CHECKS: [fn(&StorageIndex) -> Vec<Finding>; 11] = [
    copies::check,
    nodes::stranded,
    nodes::drains,
    unused::volumes,
    unused::claims,
    usage::nearly_full,
    usage::oversized,
    templates::check,
    classes::spares,
    classes::node_keys,
    policies::check,
];

#[derive(Serialize)]
pub struct Audit {
    /// None means all namespaces.
    pub namespace: Option<String>,
    /// Whether the cluster has reseat's CRDs.
    pub installed: bool,
    pub claims: usize,
    pub bytes: u64,
    pub usage: Usage,
    /// Sorted by severity and then size, both descending.
    pub findings: Vec<Finding>,
    /// How many findings are suppressed by an annotation on their object.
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
    /// The total size of the affected PVs.
    pub bytes: u64,
    pub message: String,
    pub fixes: Vec<Fix>,
    #[serde(skip)]
    is_ignored: bool,
    #[serde(skip)]
    could_save: u64,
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
            .and_then(|meta| meta.annotations.get(keys::AUDIT_IGNORE));
        Finding {
            severity,
            reason,
            namespace: Some(self.namespace.clone()).filter(|name| !name.is_empty()),
            object: self.object.clone(),
            bytes,
            message: message.into(),
            fixes: Vec::new(),
            could_save: 0,
            is_ignored: ignored
                .is_some_and(|all| all.split(',').any(|entry| entry.trim() == reason)),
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

/// An empty namespace means all namespaces.
pub fn audit(survey: &Survey, namespace: &str) -> Audit {
    let index = StorageIndex::of(survey, namespace);
    let found = CHECKS
        .iter()
        .flat_map(|check| check(&index))
        .chain(incomplete_audit(&index));
    let (ignored, mut findings): (Vec<_>, Vec<_>) = found.partition(|finding| finding.is_ignored);
    findings.sort_by_key(|finding| Reverse((finding.severity, finding.bytes)));
    let installed = survey.has_read(Kind::Policy) || survey.is_forbidden(Kind::Policy);
    let ours = [Kind::Policy, Kind::Operation].map(Kind::plural);
    let unread = survey
        .unread
        .iter()
        .filter(|unread| installed || !ours.contains(&unread.resource));
    Audit {
        namespace: Some(namespace.to_owned()).filter(|name| !name.is_empty()),
        installed,
        claims: index.disks.len(),
        bytes: index.bytes(),
        usage: Usage::of(&index, &findings),
        findings,
        ignored: ignored.len(),
        unread: unread.cloned().collect(),
    }
}

/// Warns if the PVs or nodes could not be listed, so that an incomplete audit does not look clean.
fn incomplete_audit(index: &StorageIndex) -> Option<Finding> {
    let kind = [Kind::Volume, Kind::Node]
        .into_iter()
        .find(|kind| !index.survey.has_read(*kind))?;
    let (resource, bytes) = (kind.plural(), index.bytes());
    let message = format!(
        "you may not list {resource}, so data may be at risk that this report does not show"
    );
    let finding =
        Subject::unread(resource.into()).finding(Severity::Warning, "NotAudited", bytes, message);
    let role = "kubectl create clusterrole reseat-audit --verb list --resource persistentvolumes,nodes,storageclasses";
    (!index.disks.is_empty()).then(|| {
        finding.fix(
            "For an administrator to create, and bind to you",
            role.into(),
        )
    })
}
