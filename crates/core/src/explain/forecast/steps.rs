//! Describes the effects and waits of a forecast as plan steps.

use jiff::Timestamp;
use serde::Serialize;

use crate::stored::volume::Transition;
use crate::transfer::names;
use crate::world::views::{Operation, Pod, Policy, quantity};
use crate::world::words::{self, span};
use crate::world::{Effect, HookRequest, Kind, Text, Verdict, World};
use reseat_api::mover::End;
use reseat_api::{CopyMode, HookState, HookTarget, Phase, Reason, keys, printable};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub namespace: Text,
    pub pod: Text,
    /// None for a step that Kubernetes takes without reseat.
    pub phase: Option<Phase>,
    pub action: &'static str,
    pub object: Option<String>,
    /// The reason for a wait.
    pub reason: Option<Reason>,
    pub message: String,
    #[serde(skip)]
    pub at: Timestamp,
}

impl Step {
    pub fn on(pod: &Pod, at: Timestamp, action: &'static str, message: String) -> Self {
        Self {
            namespace: pod.meta.namespace.clone(),
            pod: pod.meta.name.clone(),
            phase: None,
            action,
            object: Some(words::object(Kind::Pod, &pod.meta.name)),
            reason: None,
            message,
            at,
        }
    }

    fn within(operation: &Operation, at: Timestamp, action: &'static str, message: String) -> Self {
        Self {
            namespace: operation.meta.namespace.clone(),
            pod: (operation.spec.claims.first())
                .filter(|_| operation.spec.pod.is_empty())
                .unwrap_or(&operation.spec.pod)
                .into(),
            phase: Some(operation.phase()),
            action,
            object: None,
            reason: None,
            message,
            at,
        }
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.namespace == other.namespace
            && self.pod == other.pod
            && self.action == other.action
            && self.object == other.object
            && self.reason == other.reason
    }
}

/// None for a write that only does bookkeeping.
pub fn of_effect(
    world: &World,
    now: Timestamp,
    operation: &Operation,
    effect: &Effect,
) -> Option<Step> {
    let (kind, namespace, name) = effect.target();
    let (action, message) = match effect {
        Effect::Order(_, order) if order.pass.number > 0 => {
            let (action, message) = match order.pass.last {
                false => (
                    "copy",
                    "copy the data while the pod runs, until few changes remain",
                ),
                true if operation.copy()?.mode == CopyMode::Live => {
                    ("last-pass", "copy what has changed, and verify the copy")
                }
                true => ("last-pass", "copy all the data, and verify the copy"),
            };
            return Some(Step::within(operation, now, action, message.into()));
        }
        Effect::CreateMover { manifest, .. } => {
            let end = manifest["metadata"]["labels"][keys::MOVER].as_str()?;
            let volumes = if end == End::Sender.as_str() {
                "old"
            } else {
                "new"
            };
            let message = format!("start a {end} pod on the {volumes} volumes");
            return Some(Step {
                object: Some(end.into()),
                ..Step::within(operation, now, effect.name(), message)
            });
        }
        Effect::Expand(_, bytes) => {
            let asked = (operation.spec.expand.iter()).find(|expansion| *name == expansion.name);
            let size = words::size_as_asked(*bytes, asked.map(|expansion| &*expansion.size));
            (effect.name(), format!("expand claim {name} to {size}"))
        }
        Effect::EditVolume(_, edit) if operation.spec.in_place => (Transition::of(edit)
            == Some(Transition::OrderWipe))
        .then(|| ("wipe-volume", format!("have the agent wipe volume {name}")))?,
        Effect::EditVolume(_, edit)
            if operation.is_move() && Transition::of(edit) != Some(Transition::Replace) =>
        {
            return None;
        }
        Effect::Delete(_)
            if world
                .object(kind, namespace, name)?
                .meta()
                .mover_of()
                .is_some() =>
        {
            return None;
        }
        Effect::SetPolicyStatus(_, status) => {
            let held = world.get::<Policy>(namespace, name)?.status.slots.len();
            let message = format!("take a slot in the budget of policy {name}");
            (status.slots.len() > held).then_some(("take-slot", message))?
        }
        Effect::SetOperationStatus(_, status)
            if status.phase == Phase::Removing && operation.phase().is_before_commit() =>
        {
            let message = match operation.is_move() {
                true => "commit: cancelling after this point restarts the pod",
                false if operation.spec.in_place => {
                    "commit: once the wipe has begun, it cannot be cancelled"
                }
                false => "commit: from here it cannot be cancelled",
            }
            .into();
            let step = Step::within(operation, now, "commit", message);
            return Some(Step {
                phase: Some(Phase::Removing),
                ..step
            });
        }
        Effect::CallHook(call) => {
            let (hook, verb) = (&call.hook, call.time_limit.map_or("run", |_| "ask"));
            let message = match &call.request {
                HookRequest::Http(_, http) => {
                    format!("{verb} hook {hook}: GET :{}{}", http.port, http.path)
                }
                HookRequest::Exec(exec) => {
                    let place = match exec.target {
                        HookTarget::Pod => format!("pod {}", call.callee.name),
                        HookTarget::Peer => "a peer".into(),
                    };
                    let command = exec.command.join(" ");
                    let command = command.split_whitespace().collect::<Vec<_>>().join(" ");
                    format!("{verb} hook {hook} in {place}: {}", printable(&command, 60))
                }
            };
            let step = Step::within(operation, now, "call-hook", message);
            return Some(Step {
                object: Some(format!("hook/{hook}")),
                ..step
            });
        }
        Effect::SetGate(_, open) => {
            let verb = if *open { "reopen" } else { "close" };
            let message = format!("{verb} the traffic gate of pod {name}");
            (effect.name(), message)
        }
        Effect::EditVolume(_, edit) if Transition::of(edit) == Some(Transition::ReserveKept) => {
            ("reserve-volume", format!("reserve kept volume {name}"))
        }
        Effect::EditVolume(_, edit) if Transition::of(edit) == Some(Transition::ReserveSpare) => {
            ("reserve-volume", format!("reserve spare volume {name}"))
        }
        Effect::CreateClaim { manifest, .. } => {
            let spec = &manifest["spec"];
            let (size, class) = (
                quantity::bytes(spec["resources"]["requests"]["storage"].as_str()?)?,
                &spec["storageClassName"],
            );
            let volume = spec["volumeName"].as_str();
            let size =
                |claim| words::size_as_asked(size, operation.spec.destination.size_of(claim));
            if manifest["metadata"]["labels"][keys::MOVER].is_string() {
                let mut pins = operation.status.claims.iter();
                let claim = &pins
                    .find(|pin| *name == names::staging_name(operation, &pin.name))?
                    .name;
                let message = match volume {
                    None => format!(
                        "provision a {} volume of class {class} for {claim}",
                        size(claim)
                    ),
                    Some(spare) => format!("take spare volume {spare} for {claim}"),
                };
                return Some(Step {
                    object: Some(words::object(kind, claim)),
                    ..Step::within(operation, now, "stage-volume", message)
                });
            }
            let message = match volume {
                _ if operation.is_move() => format!("create claim {name} on the new volume"),
                Some(volume) => format!("create claim {name} on volume {volume}"),
                None => format!("create claim {name} with {} of class {class}", size(name)),
            };
            (effect.name(), message)
        }
        Effect::EditVolume(..) => match operation.status.keep_until {
            Some(until) => (
                "keep-volume",
                format!("keep volume {name} {}", words::keep_time(now, until)),
            ),
            None => ("mark-volume", format!("mark volume {name} as replaced")),
        },
        Effect::Delete(_) if kind == Kind::Claim => (effect.name(), format!("delete claim {name}")),
        Effect::Delete(_) if kind == Kind::Pod => (effect.name(), format!("delete pod {name}")),
        Effect::Evict(_) => (effect.name(), format!("evict pod {name}")),
        _ => return None,
    };
    let object = Some(words::object(kind, name));
    Some(Step {
        object,
        ..Step::within(operation, now, action, message)
    })
}

/// None for a wait that is very short or never ends.
pub fn of_wait(
    world: &World,
    now: Timestamp,
    operation: &Operation,
    verdict: &Verdict,
) -> Option<Step> {
    let time = verdict
        .until
        .map(|until| span(now, until))
        .unwrap_or_default();
    let hook = operation.awaited_hook().map(|hook| &hook.name);
    let message = match verdict.reason {
        Reason::NodeLossPending => format!("wait {time} in case the node returns"),
        Reason::AutomationHalted if verdict.until.is_some() => {
            format!("wait {time} for the hourly limit on automatic replacements")
        }
        Reason::DrainDelay => format!("wait {time} for connections to drain"),
        Reason::Settling => format!("wait {time} to check that it stays Ready"),
        Reason::WaitingToCopy => format!("wait: {}", verdict.message),
        Reason::WaitingForSlot => format!("wait for a slot: {}", verdict.message),
        Reason::ApprovalNeeded | Reason::HookBeforeStart => {
            let awaited = operation
                .awaited_hook()
                .filter(|hook| hook.state == HookState::ApprovalNeeded)?;
            format!("wait for a person to approve hook {}", awaited.name)
        }
        Reason::SwitchingOver => "wait for another Ready replica to be the primary".into(),
        Reason::OutsideWindow => format!(
            "wait {time} for the window that opens at {:.0}",
            verdict.until?
        ),
        Reason::Held => {
            let pod = world.get::<Pod>(&operation.meta.namespace, &operation.spec.pod)?;
            format!(
                "wait for {} to be removed",
                pod.holds().collect::<Vec<_>>().join(", ")
            )
        }
        _ => return None,
    };
    Some(Step {
        object: hook.map(|hook| format!("hook/{hook}")),
        reason: Some(verdict.reason),
        ..Step::within(operation, now, "wait", message)
    })
}

pub fn of_start(
    world: &World,
    now: Timestamp,
    successor: &Pod,
    operation: Option<&Operation>,
) -> Step {
    let pins = operation.map_or(&[][..], |operation| &operation.status.claims);
    let disks = match pins.first() {
        _ if successor.claims.is_empty() => "",
        None => " on the same volumes",
        Some(pin) if pin.restore.is_some() => " on the restored data",
        Some(pin) if pin.is_in_place() => " on the wiped volume",
        Some(pin) if pin.copy.is_some() => " on the copied data",
        Some(_)
            if world
                .claims_of(successor)
                .any(|pvc| pvc.request.source.is_some()) =>
        {
            " on a volume filled from its data source"
        }
        Some(_) if pins.len() == 1 => " on a new, empty volume",
        Some(_) => " on new, empty volumes",
    };
    let message = format!("a successor starts{disks}");
    Step {
        phase: operation.map(|_| Phase::Recovering),
        ..Step::on(successor, now, "start-successor", message)
    }
}
