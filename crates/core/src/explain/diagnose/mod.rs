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
mod usage;

use serde::Serialize;

pub use super::remedy::Fix;

use crate::explain::forecast::{Survey, Unread, Used};
use crate::explain::remedy;
use crate::world::advice::on;
use crate::world::views::{Claim, Pod, View, Volume, split_ordinal};
use crate::world::{Kind, Text, World, words};

#[derive(Serialize)]
pub struct Why {
    pub object: String,
    pub namespace: Option<String>,
    /// A short description of its state.
    pub state: String,
    pub usage: Vec<ClaimUsage>,
    pub findings: Vec<Finding>,
    pub unread: Vec<Unread>,
}

#[derive(Serialize)]
pub struct ClaimUsage {
    pub claim: Text,
    /// None if it is unknown.
    pub used: Option<Used>,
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
    let mut fixes = remedy::allow_move(&survey.world, claim);
    fixes.push(Fix::new(
        purpose,
        remedy::move_command(&survey.world, claim),
    ));
    fixes
}

/// The bound PVCs whose usage is part of the answer.
pub fn claims_of<'a>(world: &'a World, kind: Kind, namespace: &str, name: &str) -> Vec<&'a Claim> {
    let of_pod = |pod: &'a Pod| world.claims_of(pod);
    let mut claims: Vec<&Claim> = match kind {
        Kind::Claim => world.get(namespace, name).into_iter().collect(),
        Kind::Pod => world
            .get(namespace, name)
            .into_iter()
            .flat_map(of_pod)
            .collect(),
        Kind::StatefulSet => {
            let is_replica =
                |pod: &&Pod| split_ordinal(&pod.meta.name).is_some_and(|(set, _)| set == name);
            world
                .all(namespace)
                .filter(is_replica)
                .flat_map(of_pod)
                .collect()
        }
        Kind::Volume => {
            let volume = world.get::<Volume>("", name);
            let claim = volume
                .and_then(|pv| pv.claim_ref.as_ref())
                .and_then(|pvc| world.get::<Claim>(&pvc.namespace, &pvc.name));
            claim
                .filter(|pvc| pvc.volume.as_deref() == Some(name))
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    };
    claims.retain(|pvc| pvc.status.is_bound);
    claims.sort_by_key(|pvc| words::by_ordinal(&pvc.meta.name));
    claims.dedup_by_key(|pvc| &pvc.meta.name);
    claims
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
    let (claims, mut findings) = (claims_of(world, kind, namespace, name), Vec::new());
    for finding in found.into_iter().chain(
        claims
            .iter()
            .filter_map(|pvc| usage::nearly_full(survey, pvc)),
    ) {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    let is_namespaced = !matches!(kind, Kind::Node | Kind::Volume);
    Some(Why {
        object: words::object(kind, name),
        namespace: is_namespaced.then(|| namespace.into()),
        state,
        usage: (claims.iter())
            .map(|pvc| ClaimUsage {
                claim: pvc.meta.name.clone(),
                used: survey.used(pvc),
            })
            .collect(),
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
        usage: Vec::new(),
        findings: Vec::new(),
        unread: Vec::new(),
    });
    let finish = format!("reseat {command} -n {namespace}");
    why.findings
        .insert(0, finding.fix("To recreate it and continue", finish));
    why
}
