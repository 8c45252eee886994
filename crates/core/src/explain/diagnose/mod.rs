//! Explains what blocks an object, and suggests commands that fix it.
//!
//! It reports the controller's own verdict where there is one. Common stuck states are derived
//! from Kubernetes objects alone, so they are explained even if reseat is not installed.

pub mod audit;
mod copy;
mod driver;
pub mod evacuation;
pub mod inventory;
mod new_volume;
mod node;
mod operation;
mod owner;
mod pod;
mod storage;
mod storage_identity;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use super::remedy::Fix;

use crate::explain::forecast::{Survey, Unread};
use crate::explain::remedy;
use crate::world::advice::on;
use crate::world::views::{Claim, View};
use crate::world::{Kind, words};

#[derive(Serialize)]
pub struct Why {
    pub object: String,
    pub namespace: Option<String>,
    /// A short description of its state.
    pub state: String,
    pub findings: Vec<Finding>,
    pub unread: Vec<Unread>,
}

#[derive(PartialEq, Serialize)]
pub struct Finding {
    pub object: String,
    pub reason: String,
    /// Whether it lasts until a person acts.
    pub blocking: bool,
    pub message: String,
    pub fixes: Vec<Fix>,
}

/// An object's state and the findings about it.
type Answer = (String, Vec<Finding>);

impl Finding {
    fn note<V: View>(about: &V, reason: &str, message: impl Into<String>) -> Self {
        Self {
            object: words::object(V::KIND, &about.meta().name),
            reason: reason.into(),
            blocking: false,
            message: message.into(),
            fixes: Vec::new(),
        }
    }

    fn block(about: &impl View, reason: &str, message: impl Into<String>) -> Self {
        Self {
            blocking: true,
            ..Self::note(about, reason, message)
        }
    }

    fn fix(mut self, purpose: &str, command: String) -> Self {
        self.fixes.push(Fix::new(purpose, command));
        self
    }

    fn fixes(mut self, fixes: Vec<Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }
}

/// The command that moves the PVC's data, and then what has to change before it is accepted.
fn moving(survey: &Survey, claim: &Claim, purpose: &str) -> Vec<Fix> {
    let mut fixes = vec![Fix::new(
        purpose,
        remedy::move_command(&survey.world, claim),
    )];
    fixes.extend(remedy::allow_move(&survey.world, claim));
    fixes
}

/// None if there is no such object.
pub fn why(survey: &Survey, kind: Kind, namespace: &str, name: &str) -> Option<Why> {
    let world = &survey.world;
    let (state, found) = match kind {
        Kind::Pod => pod::explain(survey, namespace, name)?,
        Kind::StatefulSet => owner::explain_set(survey, world.get(namespace, name)?),
        Kind::Claim => storage::explain_claim(survey, world.get(namespace, name)?),
        Kind::Volume => storage::explain_volume(survey, world.get("", name)?),
        Kind::Node => node::explain(survey, name)?,
        _ => operation::explain(survey, world.get(namespace, name)?),
    };
    let mut findings = Vec::new();
    for finding in found {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    let is_namespaced = !matches!(kind, Kind::Node | Kind::Volume);
    Some(Why {
        object: words::object(kind, name),
        namespace: is_namespaced.then(|| namespace.into()),
        state,
        findings,
        unread: survey.unread.clone(),
    })
}

/// Adds a finding that a migration has deleted the StatefulSet and not yet recreated it.
pub fn with_set_on_record(
    why: Option<Why>,
    namespace: &str,
    set: &str,
    record: &str,
    command: &str,
) -> Why {
    let object = words::object(Kind::StatefulSet, set);
    let finding = Finding {
        object: object.clone(),
        reason: "MigrationInterrupted".into(),
        blocking: true,
        message: format!(
            "reseat migrate has deleted it to change its claim templates; its pods and PVCs still exist, and it is saved in ConfigMap {record}"
        ),
        fixes: Vec::new(),
    };
    let mut why = why.unwrap_or_else(|| Why {
        object,
        namespace: Some(namespace.into()),
        state: "does not exist at the moment".into(),
        findings: Vec::new(),
        unread: Vec::new(),
    });
    let finish = format!("reseat {command} -n {namespace}");
    why.findings
        .insert(0, finding.fix("To recreate it and continue", finish));
    why
}
