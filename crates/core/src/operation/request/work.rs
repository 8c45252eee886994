//! What an operation would do, gathered anew for every decision until its commit. So consent that
//! is withdrawn in time always counts.

use std::cell::OnceCell;
use std::cmp::Reverse;

use jiff::Timestamp;

use super::{choice, other_claims};
use crate::operation::hooks::Hooks;
use crate::operation::replica::consent::Consent;
use crate::operation::replica::subject::{Subject, describe};
use crate::operation::replica::targets::Target;
use crate::operation::replica::{defaults, triggers};
use crate::operation::{roll, storage};
use crate::world::views::{Operation, Policy};
use crate::world::{Inputs, Verdict, World};
use reseat_api::{Action, HookPoint, Phase, PinnedClaim, Reason, Trigger, UNTIL_DROPPED};

pub struct Work<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
    pub subject: Subject<'a>,
    pub policy: &'a Policy,
    pub targets: Vec<Target<'a>>,
    /// The successor's other PVCs that have no volume yet.
    pub other_claims: Vec<Target<'a>>,
}

/// The final phase that an operation must take instead of going on.
pub struct Ending(pub Phase, pub Verdict);

fn cancelled(reason: Reason, message: impl AsRef<str>) -> Ending {
    Ending(Phase::Cancelled, Verdict::new(reason, message))
}

fn refused(reason: Reason, message: impl AsRef<str>) -> Ending {
    Ending(Phase::Refused, Verdict::new(reason, message))
}

impl<'a> Work<'a> {
    /// If no policy selects the pod, `defaults` keeps the one that stands in for it.
    pub fn gather(
        inputs: Inputs<'a>,
        operation: &'a Operation,
        defaults: &'a OnceCell<Policy>,
    ) -> Result<Self, Ending> {
        let (world, spec, namespace) = (inputs.world, &operation.spec, &operation.meta.namespace);
        if is_called_off(operation) {
            return Err(cancelled(
                Reason::CancelRequested,
                "cancelled before the commit; nothing was deleted",
            ));
        }
        if let Some(verdict) = roll::why_stopped(world, operation) {
            return Err(Ending(Phase::Cancelled, verdict));
        }
        if !world.has_policies(namespace) && !operation.may_use_defaults() {
            return Err(no_policy(operation));
        }
        let subject = Subject::named(world, namespace, spec);
        check_pod(&subject, operation)?;
        let consent = find_consent(inputs, operation, &subject, defaults)?;
        let policy = consent.policy;
        let still_applies = match spec.trigger {
            Trigger::Request => true,
            Trigger::Declared | Trigger::Growth => {
                storage::still_applies(inputs, consent, &subject, operation)
            }
            _ => triggers::still_applies(world, consent, &subject, operation),
        };
        if !still_applies {
            let message = format!(
                "its trigger ({:?}) cleared before the commit; nothing was deleted",
                spec.trigger
            );
            return Err(cancelled(Reason::TriggerCleared, message));
        }
        check_rivals(world, &subject, operation)?;
        let mut targets = choice::choose(inputs, consent, &subject, spec)
            .map_err(|why| Ending(Phase::Refused, why))?;
        let action = match spec.action {
            Action::Delete => Action::Replace,
            action => action,
        };
        let mut hooks = policy
            .spec
            .hooks
            .iter()
            .filter(|hook| hook.at == HookPoint::BeforeStart);
        let holds_start = hooks.any(|hook| hook.applies_to(action) && !hook.is_approved(spec))
            && (subject.pod.is_some() || subject.workload.wants(&subject.replica));
        for target in &mut targets {
            let copy = operation
                .own_pin(&target.name)
                .and_then(|pin| pin.copy.as_ref());
            target.is_in_place = spec.in_place;
            target.is_held_for_hooks = holds_start;
            target.copy = copy.and_then(|pv| world.exact("", &pv.name, &pv.uid));
        }
        let work = Self {
            other_claims: other_claims::find(world, &subject, &targets),
            inputs,
            operation,
            subject,
            policy,
            targets,
        };
        if !work.is_as_pinned() {
            let message = "the claims or kept volumes in question are no longer the ones it pinned; nothing was deleted";
            return Err(refused(Reason::ClaimChanged, message));
        }
        check_no_rollback_waits(world, operation)?;
        Ok(work)
    }

    pub fn hooks_without_pod(&self) -> Hooks<'a> {
        Hooks {
            inputs: self.inputs,
            operation: self.operation,
            policy: self.policy,
            pod: None,
            is_pod_dead: true,
        }
    }

    /// Whether it gives PVCs empty PVs.
    pub fn empties(&self) -> bool {
        matches!(self.operation.spec.action, Action::Delete | Action::Replace)
            && !self.targets.is_empty()
    }

    pub fn is_automatic_replace(&self) -> bool {
        self.operation.spec.trigger.is_automatic() && self.empties()
    }

    /// Until when a commit now would keep the old PVs. A move always keeps them, because it may roll back.
    pub fn keep_until(&self) -> Option<Timestamp> {
        let Inputs { settings, now, .. } = self.inputs;
        let time = self.policy.spec.keep_volumes_for.min(settings.max_keep);
        match self.operation.spec.in_place {
            true => None,
            false if settings.in_foreground => Some(UNTIL_DROPPED),
            false => (!time.is_zero() || self.operation.is_move()).then(|| time.after(now)),
        }
    }

    pub fn pins(&self) -> Vec<PinnedClaim> {
        self.targets.iter().map(Target::pinned).collect()
    }

    fn is_as_pinned(&self) -> bool {
        let (operation, pins) = (self.operation, self.pins());
        let identity = |pin: &PinnedClaim| (pin.uid.clone(), pin.restore.clone());
        // Without a fixed pod UID, only these UIDs stop a re-applied operation from deleting a later PVC.
        let is_meant =
            |pin: &PinnedClaim| pin.uid.is_empty() || operation.spec.claim_uids.contains(&pin.uid);
        (self.subject.pod.is_some()
            && operation.spec.claim_uids.is_empty()
            && operation.spec.roll.is_none()
            || pins.iter().all(is_meant))
            && (!operation.is_pinned()
                || (pins.iter().map(identity)).eq(operation.status.claims.iter().map(identity)))
    }
}

fn find_consent<'a>(
    inputs: Inputs<'a>,
    operation: &Operation,
    subject: &Subject<'a>,
    defaults: &'a OnceCell<Policy>,
) -> Result<Consent<'a>, Ending> {
    let (world, namespace, what) = (inputs.world, &subject.namespace, describe(&operation.spec));
    let Some(consent) = subject.consent() else {
        if !operation.may_use_defaults() {
            return Err(no_policy(operation));
        }
        if !operation.is_pinned() {
            defaults::check_admission_policy(inputs, namespace)
                .map_err(|why| Ending(Phase::Refused, why))?;
        }
        return Ok(Consent {
            policy: defaults
                .get_or_init(|| defaults::policy(world, namespace, subject.owner.as_ref())),
            rival: None,
        });
    };
    world.depend_on(consent.policy);
    let (name, pinned) = (&consent.policy.meta.name, &operation.status.policy);
    let message = match operation.is_pinned() {
        _ if operation.status.without_policy => {
            format!(
                "policy {name} now selects {what}; repeat the request to run it under that policy"
            )
        }
        true if name != pinned || !consent.is_for(inputs) => {
            format!("this instance no longer manages {what} under policy {pinned}")
        }
        _ => return Ok(consent),
    };
    Err(refused(Reason::NoPolicy, message))
}

fn no_policy(Operation { meta, spec, .. }: &Operation) -> Ending {
    let advice = match spec.is_allowed_without_policy() && spec.controller_id.is_none() {
        true => "; to run it with the defaults, name an instance in spec.controllerId",
        false => "",
    };
    let message = format!(
        "no ReseatPolicy in namespace {} selects {}{advice}",
        meta.namespace,
        describe(spec)
    );
    refused(Reason::NoPolicy, message)
}

/// The names of the kept PVs that an undo would put back. None if it would be refused.
pub fn volumes_restored_by(inputs: Inputs, undo: &Operation) -> Vec<String> {
    let defaults = OnceCell::new();
    let targets = Work::gather(inputs, undo, &defaults).map_or(Vec::new(), |work| work.targets);
    targets
        .iter()
        .filter_map(|target| Some(target.restore?.meta.name.to_string()))
        .collect()
}

fn check_pod(subject: &Subject, operation: &Operation) -> Result<(), Ending> {
    let (name, uid) = (&operation.spec.pod, &operation.spec.pod_uid);
    match subject.pod.map_or("", |pod| &pod.meta.uid) {
        // Only a pod shows whether its replica is the primary.
        "" if uid.is_empty()
            && operation.spec.action == Action::Replace
            && subject.workload.wants(name) =>
        {
            Err(refused(
                Reason::PodGone,
                format!(
                    "replica {name} has no pod just now; nothing was deleted, so ask again once it has"
                ),
            ))
        }
        found if found == uid => Ok(()),
        _ if uid.is_empty() && operation.spec.trigger != Trigger::Request => Err(cancelled(
            Reason::TriggerCleared,
            format!("replica {name} has a pod now, which gets an operation of its own"),
        )),
        _ if uid.is_empty() => Err(refused(
            Reason::ClaimChanged,
            format!(
                "replica {name} has a pod now, which it lacked when this was requested; nothing was deleted, so ask again"
            ),
        )),
        _ => Err(refused(
            Reason::PodGone,
            format!("there is no pod {name} with UID {uid}; nothing was deleted"),
        )),
    }
}

/// A move's sender would block the deletion of a PVC that an earlier move's rollback is withdrawing.
fn check_no_rollback_waits(world: &World, operation: &Operation) -> Result<(), Ending> {
    if operation.copy().is_none() {
        return Ok(());
    }
    let withdraws_a_claim = |other: &&Operation| {
        other.meta.uid != operation.meta.uid
            && other.phase() == Phase::RollingBack
            && (operation.status.claims.iter()).any(|pin| {
                other
                    .own_pin(&pin.name)
                    .is_some_and(|own| own.uid == pin.uid)
            })
    };
    let earlier = world.all(&operation.meta.namespace).find(withdraws_a_claim);
    earlier.map_or(Ok(()), |earlier| {
        let message = format!(
            "operation {} is putting the old volumes back; ask again once it has",
            earlier.meta.name
        );
        Err(refused(Reason::ClaimChanged, message))
    })
}

fn is_called_off(operation: &Operation) -> bool {
    operation.phase().is_before_commit() && operation.is_cancel_requested()
}

/// An automatic operation that has not started gives way to a person's.
pub fn yields_to_request(world: &World, operation: &Operation) -> bool {
    operation.spec.trigger.is_automatic()
        && operation.phase() == Phase::Queued
        && !world.has_slot(operation)
}

/// One operation is open per subject: the one that is furthest along, else the older.
fn check_rivals(world: &World, subject: &Subject, operation: &Operation) -> Result<(), Ending> {
    let rank = |op: &Operation| {
        let progress = (
            op.phase().precedence(),
            world.has_slot(op),
            !yields_to_request(world, op),
            op.is_pinned(),
        );
        (progress, Reverse((op.meta.created, op.meta.name.clone())))
    };
    let spec = &operation.spec;
    // In a roll it waits for the other one instead.
    if roll::yields_to_others(world, operation) {
        return Ok(());
    }
    let is_rival = |op: &&Operation| {
        // During a hand-over, an undo would wrongly find that no PV is kept.
        let is_in_progress = spec.action == Action::Restore && op.phase().is_removing();
        op.phase().holds_replica()
            && (op.spec.pod_uid == spec.pod_uid || is_in_progress)
            && op.spec.subject() == spec.subject()
            && !is_called_off(op)
            && !roll::yields_to_others(world, op)
    };
    let mut rivals = (world.operations_on(&subject.namespace, &subject.replica)).filter(is_rival);
    let Some(winner) = rivals.find(|rival| rank(rival) > rank(operation)) else {
        return Ok(());
    };
    let message = format!(
        "operation {} is open on {}",
        winner.meta.name,
        describe(spec)
    );
    let advice = match winner.can_be_cancelled() {
        _ if winner.status.rolled_back => "it is putting the old volumes back",
        true => "wait for it or cancel it",
        false => "it is past its commit, so ask again once it is Recovering",
    };
    Err(match spec.trigger {
        Trigger::Request => refused(Reason::AnotherOperationOpen, format!("{message}; {advice}")),
        _ => cancelled(Reason::Superseded, message),
    })
}
