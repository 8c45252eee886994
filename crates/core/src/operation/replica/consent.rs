//! Which policy applies to an object, and what it allows.

use crate::world::views::{Assigned, Meta, Policy};
use crate::world::{Inputs, Verdict, World};
use reseat_api::{Action, MoveMode, Reason, ReplaceMode};

#[derive(Clone, Copy)]
pub struct Consent<'a> {
    /// Of the policies that select the object, the first by name. Its instance manages the object.
    pub policy: &'a Policy,
    /// A second one, which makes the replace mode read `never`.
    pub rival: Option<&'a Policy>,
}

impl<'a> Consent<'a> {
    pub fn for_labels<'l>(
        world: &'a World,
        namespace: &str,
        label: impl Fn(&str) -> Option<&'l str>,
    ) -> Option<Self> {
        let policies = world.policies_selecting(namespace, label).into_iter();
        let mut policies = policies.filter(|policy| !policy.meta.deleting);
        Some(Self {
            policy: policies.next()?,
            rival: policies.next(),
        })
    }

    pub fn of(world: &'a World, meta: &Meta) -> Option<Self> {
        Self::for_labels(world, &meta.namespace, |key| meta.labels.get(key))
    }

    pub fn is_for(&self, inputs: Inputs) -> bool {
        self.policy.is_assigned_to(&inputs.settings.controller_id)
    }

    /// The policy names the instance that manages a pod or PVC. Without a policy, the instance in its label
    /// cleans it up.
    pub fn manages(consent: Option<Self>, object: &impl Assigned, controller_id: &str) -> bool {
        match consent {
            Some(consent) => consent.policy.is_assigned_to(controller_id),
            None => object.is_assigned_to(controller_id),
        }
    }

    /// The replace mode in force for an object that has, or lacks, the keep annotation.
    pub fn replace_mode(&self, keep: bool) -> ReplaceMode {
        match keep || self.rival.is_some() {
            true => ReplaceMode::Never,
            false => self.policy.spec.replace,
        }
    }

    pub fn move_mode(&self, keep: bool) -> MoveMode {
        match keep || self.rival.is_some() {
            true => MoveMode::Never,
            false => self.policy.spec.move_mode,
        }
    }

    /// Whether a node's retirement replaces or moves the group's PVs.
    pub fn acts_on_retirement(&self) -> bool {
        self.replace_mode(false) >= ReplaceMode::OnNodeRetire
            || self.move_mode(false) == MoveMode::OnNodeRetire
    }

    /// Whether a request to replace may be honoured for `what`, such as "pod db-0".
    pub fn check_replace(&self, what: &str, keep: bool) -> Result<(), Verdict> {
        self.check(Action::Replace, what, keep)
    }

    /// The same for any action that replaces a PVC's PV. A policy that allows a replacement or a move also
    /// allows its undo.
    pub fn check(&self, action: Action, what: &str, keep: bool) -> Result<(), Verdict> {
        let (policy, spec) = (&self.policy.meta.name, &self.policy.spec);
        let (replaces, moves) = (
            spec.replace != ReplaceMode::Never,
            spec.move_mode != MoveMode::Never,
        );
        let (field, done, is_allowed) = match action {
            Action::Move => ("move", "moved", moves),
            Action::Restore | Action::Expand => ("replace", "replaced", replaces || moves),
            Action::Delete | Action::Replace => ("replace", "replaced", replaces),
        };
        let (reason, message) = match self.rival {
            Some(rival) => (
                Reason::PolicyConflict,
                format!(
                    "policies {policy} and {} both select {what}, so it is never {done}; narrow one selector",
                    rival.meta.name
                ),
            ),
            None if !is_allowed => (
                Reason::PolicyForbids,
                format!("policy {policy} has {field}: never; set it to on-request to allow this"),
            ),
            None if keep => (
                Reason::KeepAnnotation,
                format!("{what} has the annotation reseat.dev/keep; remove it to allow this"),
            ),
            None => return Ok(()),
        };
        Err(Verdict::new(reason, message))
    }
}
