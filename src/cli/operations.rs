//! Finds the pod and the operations that a command targets, and summarizes operations for output.

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use serde::Serialize;

use super::reading::Session;
use super::target::Target;
use super::terminal::{Page, Report, Tone};
use reseat_api::{Action, CopyStatus, HookStatus, Phase, Reason, Signature, Trigger};
use reseat_core::world::views::{Operation, Pod};
use reseat_core::world::{Kind, Text, World, words};

/// The targeted pod, or the pod that mounts the targeted PVC.
pub fn pod_of<'a>(session: &Session, world: &'a World, target: &Target) -> Result<&'a Pod> {
    let (namespace, name) = (Text::from(&session.namespace), Text::from(&target.name));
    if world.object(target.kind, &namespace, &name).is_none() {
        return Err(session.not_found(target.kind, &name));
    }
    if target.kind == Kind::Pod {
        return (world.get(&namespace, &name))
            .ok_or_else(|| anyhow!("pod {name} cannot be decoded"));
    }
    let is_owner = |pod: &&Pod| {
        (world.get(&namespace, &name))
            .is_some_and(|claim| reseat_core::operation::is_own_claim(world, pod, claim))
    };
    let users = world.pods_mounting(&namespace, &name);
    let pod = users.max_by_key(|pod| (is_owner(pod), !pod.is_finished(), !pod.meta.deleting));
    pod.ok_or_else(|| anyhow!("no pod mounts PVC {name}, and this command needs one"))
}

/// The namespace's operations, and what [`matching`] needs besides.
pub async fn read(session: &Session, target: &Target, others: &[Kind]) -> Result<World> {
    let of_target = match target.kind {
        Kind::Deployment => &[Kind::Operation, Kind::Deployment, Kind::Pod][..],
        _ => &[Kind::Operation],
    };
    session.list(&[of_target, others].concat()).await
}

/// The target's operations: open ones first, then newest first. Fails if there are none.
pub fn matching<'a>(
    session: &Session,
    world: &'a World,
    target: &Target,
) -> Result<Vec<&'a Operation>> {
    let name = &target.name;
    let is_match = |op: &&Operation| match target.kind {
        Kind::Operation => op.meta.name == *name,
        Kind::StatefulSet => super::roll::record::set_of(op) == Some(name),
        Kind::Deployment => target.is_subject_of(world, op),
        Kind::Claim => {
            op.spec.claims.contains(name) || op.status.claims.iter().any(|pin| pin.name == *name)
        }
        _ => op.spec.pod == *name || op.replica() == name,
    };
    let mut operations: Vec<&Operation> = world.all(&session.namespace).filter(is_match).collect();
    operations.sort_by_key(|op| {
        std::cmp::Reverse((
            op.is_open(),
            !op.is_dormant(),
            op.meta.created,
            op.status.phase_since,
        ))
    });
    if operations.is_empty() {
        let what = words::object(target.kind, name);
        bail!(
            "there is no operation for {what} in namespace {}",
            session.namespace
        );
    }
    Ok(operations)
}

pub fn tone(phase: Phase, reason: &str) -> Tone {
    match phase {
        Phase::Succeeded => Tone::Good,
        Phase::Refused => Tone::Bad,
        _ if Reason::parse(reason).is_some_and(Reason::is_warning) => Tone::Bad,
        _ => Tone::Warn,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub namespace: Text,
    pub name: Text,
    pub pod: String,
    pub action: Action,
    pub trigger: Trigger,
    pub phase: Phase,
    /// Empty, like the message, until a controller has seen the operation.
    pub reason: String,
    pub message: String,
    /// When the phase began.
    #[serde(serialize_with = "words::serialize_time")]
    pub since: Timestamp,
    pub copy: Option<CopyStatus>,
    pub requested_by: Option<String>,
    pub approvals: Vec<Signature>,
    pub hooks: Vec<HookStatus>,
}

impl From<&Operation> for Summary {
    fn from(Operation { meta, spec, status }: &Operation) -> Self {
        Self {
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
            pod: spec.pod.clone(),
            action: spec.action,
            trigger: spec.trigger,
            phase: status.phase,
            reason: status.reason.clone(),
            message: status.message.clone(),
            since: status.phase_since.unwrap_or(meta.created),
            copy: status.copy.clone(),
            requested_by: spec.requester().map(Into::into),
            approvals: spec.approvals.clone(),
            hooks: status.hooks.clone(),
        }
    }
}

/// The JSON or YAML output of a command that creates operations. It has no text form, because
/// progress was already printed.
#[derive(Serialize)]
pub struct Created {
    pub operations: Vec<Summary>,
}

impl Report for Created {
    const KIND: &str = "Operations";

    fn draw(&self, _: &mut Page) {}
}
