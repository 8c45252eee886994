//! What holds an object up, and the command that would free it.
//!
//! Where reseat has something to say, its own verdict is passed on. The classic stuck states are
//! worked out from Kubernetes' objects alone, so they are explained without reseat installed too.

pub mod audit;
pub mod inventory;
mod node;
mod operation;
mod owner;
mod pod;
mod storage;
mod storage_identity;
#[cfg(test)]
mod tests;

use serde::Serialize;

use crate::explain::forecast::{Survey, Unread, volumes_on};
use crate::world::advice::on;
use crate::world::views::View;
use crate::world::{Kind, words};

#[derive(Serialize)]
pub struct Why {
    pub object: String,
    pub namespace: Option<String>,
    /// How it stands, in a few words.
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

#[derive(PartialEq, Serialize)]
pub struct Fix {
    pub purpose: String,
    pub command: String,
}

/// How an object stands, and what was found about it.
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
        self.fixes.push(Fix {
            purpose: purpose.into(),
            command,
        });
        self
    }
}

/// None if there is no such object.
pub fn why(survey: &Survey, kind: Kind, namespace: &str, name: &str) -> Option<Why> {
    let world = &survey.world;
    let answer = match kind {
        Kind::Pod => pod::explain(survey, namespace, name),
        Kind::StatefulSet => world
            .get(namespace, name)
            .map(|it| owner::explain_set(survey, it)),
        Kind::Claim => world
            .get(namespace, name)
            .map(|it| storage::explain_claim(survey, it)),
        Kind::Volume => world
            .get("", name)
            .map(|it| storage::explain_volume(survey, it)),
        Kind::Node => (world.object(kind, "", name).is_some()
            || volumes_on(world, name).next().is_some())
        .then(|| node::explain(survey, name)),
        _ => world
            .get(namespace, name)
            .map(|it| operation::explain(survey, it)),
    };
    let (state, found) = answer?;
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

/// Adds that a migration has deleted the set, and has yet to create it again.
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
            "reseat migrate has deleted it to change its claim templates; its pods and claims stay, and it is on record in ConfigMap {record}"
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
        .insert(0, finding.fix("To create it again, and go on", finish));
    why
}
