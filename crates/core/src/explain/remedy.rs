//! The commands that take data to another volume, and those that must come before them.

use serde::Serialize;

use crate::operation::{Consent, Subject, owning_pod};
use crate::world::World;
use crate::world::advice::on;
use crate::world::views::{Claim, Meta};
use reseat_api::{MoveMode, keys};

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

/// The move that takes this PVC along with the other PVCs of its workload, which may be on the same node.
pub fn move_command(world: &World, claim: &Claim) -> String {
    let (
        subject,
        Meta {
            namespace, name, ..
        },
    ) = (Subject::of_claim(world, claim), &claim.meta);
    let target = match &*subject.replica {
        "" => {
            let is_beside = |other: &&Claim| {
                let host = |pvc| world.volume_of(pvc).map(|pv| &pv.host);
                other.meta.name != *name && host(other) == host(claim)
            };
            let others = (subject.existing_claims().filter(is_beside))
                .map(|pvc| format!(" --claim {}", pvc.meta.name));
            format!("pvc/{name}{}", String::from_iter(others))
        }
        // A move of the whole pod leaves out a PVC that many pods may write.
        _ if subject.pod.is_some()
            && !claim.request.modes.is_single_writer()
            && owning_pod(world, claim).is_none() =>
        {
            format!("pvc/{name}")
        }
        replica => replica.into(),
    };
    format!("reseat move {target} -n {namespace}")
}

/// What has to change before [`move_command`] is accepted.
pub fn allow_move(world: &World, claim: &Claim) -> Vec<Fix> {
    let subject = Subject::of_claim(world, claim);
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
    allow_moves(subject.consent())
        .into_iter()
        .chain(annotations)
        .collect()
}

/// None unless a policy forbids moves.
pub fn allow_moves(consent: Option<Consent>) -> Option<Fix> {
    let policy = consent?.policy;
    (policy.spec.move_mode == MoveMode::Never).then(|| {
        Fix::new(
            "To allow moves",
            patch_policy(&policy.meta, "move", "on-request"),
        )
    })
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
