//! The commands that take data to another volume, and those that must come before them.

use serde::Serialize;

use crate::operation::{Consent, Subject, owning_pod};
use crate::owner::Templates;
use crate::world::World;
use crate::world::advice::on;
use crate::world::views::{Claim, Meta};
use reseat_api::{Action, MoveMode, OperationSpec, keys};

#[derive(Clone, PartialEq, Serialize)]
pub struct Fix {
    pub purpose: String,
    pub command: String,
}

impl Fix {
    pub fn new(purpose: &str, command: String) -> Self {
        Self {
            purpose: purpose.into(),
            command,
        }
    }
}

/// The move that takes this PVC along with the other PVCs of its pod, which may be on the same node.
pub fn move_of(world: &World, claim: &Claim) -> OperationSpec {
    let Meta {
        namespace, name, ..
    } = &claim.meta;
    let sole_user = || {
        let is_alone = claim.request.modes.is_single_writer();
        world
            .pods_mounting(namespace, name)
            .find(|pod| is_alone && pod.is_live())
    };
    let pod = owning_pod(world, claim).or_else(sole_user);
    let replica = (pod.map(|pod| pod.meta.name.to_string()))
        .or_else(|| Templates::replica_of(world, namespace, name));
    OperationSpec {
        claims: Vec::from_iter(replica.is_none().then(|| name.to_string())),
        ..OperationSpec::new(Action::Move, &replica.unwrap_or_default(), "")
    }
}

pub fn move_command(world: &World, claim: &Claim) -> String {
    format!(
        "reseat move {} -n {}",
        move_of(world, claim).subject(),
        claim.meta.namespace
    )
}

/// What has to change before [`move_command`] is accepted.
pub fn allow_move(world: &World, claim: &Claim) -> Vec<Fix> {
    let namespace = &claim.meta.namespace;
    let subject = Subject::named(world, namespace, &move_of(world, claim));
    let kept = [
        ("pvc", Some(&claim.meta)),
        ("pod", subject.pod.map(|pod| &pod.meta)),
    ];
    let annotations = kept.into_iter().filter_map(|(kind, meta)| {
        let meta = meta.filter(|meta| meta.has_keep())?;
        let command = format!(
            "{} {}-",
            on(&format!("kubectl annotate {kind}"), meta),
            keys::KEEP
        );
        Some(Fix::new(
            "To remove the annotation that forbids a move",
            command,
        ))
    });
    allow_moves(subject.consent(), namespace)
        .into_iter()
        .chain(annotations)
        .collect()
}

/// None if the policy allows moves.
pub fn allow_moves(consent: Option<Consent>, namespace: &str) -> Option<Fix> {
    match consent.map(|consent| consent.policy) {
        None => Some(suggestion(namespace)),
        Some(policy) => (policy.spec.move_mode == MoveMode::Never).then(|| {
            Fix::new(
                "To allow moves",
                patch_policy(&policy.meta, "move", "on-request"),
            )
        }),
    }
}

pub fn suggestion(namespace: &str) -> Fix {
    Fix::new(
        "To get a policy that allows it",
        format!("reseat audit --suggest -n {namespace}"),
    )
}

pub fn patch_policy(policy: &Meta, field: &str, value: &str) -> String {
    format!(
        r#"{} --type merge -p '{{"spec":{{"{field}":"{value}"}}}}'"#,
        on("kubectl patch rsp", policy)
    )
}
