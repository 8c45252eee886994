//! Simulates hooks, approvals and switchovers in a forecast.

use jiff::Timestamp;
use serde::Serialize;

use super::run::Run;
use crate::operation::hooks::runnable;
use crate::operation::{Consent, Group, Roles};
use crate::world::views::{Operation, Pod, Policy, View};
use crate::world::{HookOutcome, HookResult, Text, World, advice};
use reseat_api::{HookPoint, HookState, User, keys};

/// The result of trying a question hook.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookCheck {
    pub name: String,
    pub at: HookPoint,
    /// The pod that the hook was called on.
    pub pod: Option<Text>,
    pub passed: bool,
    pub message: Option<String>,
    pub exit_code: Option<i32>,
    pub output: String,
}

/// Assumes that running action hooks succeed. Only the leader learns their real results.
pub(super) fn with_actions_passed(mut world: World, now: Timestamp) -> World {
    let mut results = Vec::new();
    for op in world.all::<Operation>("") {
        for hook in
            (op.status.hooks.iter()).filter(|hook| hook.is_running() && !hook.is_outcome_unknown())
        {
            let passed = HookResult {
                at: now,
                attempt: hook.attempts,
                subject: Text::default(),
                outcome: HookOutcome::default(),
                failures: 0,
            };
            results.push(((op.meta.uid.clone(), Text::from(&hook.name)), passed));
        }
    }
    world.hook_results.extend(results);
    world
}

impl Run<'_> {
    /// Simulates approval by two people who belong to every group in the policy.
    pub(super) fn approve_hook(&mut self, operation: &Operation) -> bool {
        let awaited = operation
            .awaited_hook()
            .filter(|hook| hook.state == HookState::ApprovalNeeded);
        let policy =
            (self.model.world).get::<Policy>(&operation.meta.namespace, &operation.status.policy);
        let Some((hook, policy)) = awaited.zip(policy) else {
            return false;
        };
        let approvals = policy.spec.hooks.iter().flat_map(|hook| &hook.approval);
        let groups: Vec<String> = approvals
            .flat_map(|approval| approval.groups.clone())
            .collect();
        let signatures = ["an approver", "another approver"].map(|name| {
            let (username, groups) = (name.into(), groups.clone());
            User { username, groups }.sign(&hook.name, [&policy.spec])
        });
        self.model.edit(&operation.pin(), |op: &mut Operation| {
            op.spec.approved.push(hook.name.clone());
            op.spec.approvals.extend(signatures);
        });
        true
    }

    /// Simulates a successful switchover: the pod and a peer swap all labels except reseat's.
    pub(super) fn switch_over(&mut self, operation: &Operation) -> bool {
        let (world, namespace) = (&self.model.world, &operation.meta.namespace);
        let pod = world.get::<Pod>(namespace, &operation.spec.pod);
        let policy = world.get::<Policy>(namespace, &operation.status.policy);
        let peer = policy.and_then(|policy| {
            let group = Group::of(world, policy);
            let roles = Roles::of(world, policy, &group);
            (group.available_besides(&operation.spec.pod))
                .find(|peer| roles.is_peer_of(operation, peer))
        });
        let Some((pod, peer)) = pod.cloned().zip(peer.cloned()) else {
            return false;
        };
        for (to, from) in [(&pod, &peer), (&peer, &pod)] {
            let is_reseat_label = |(key, _): &(&str, &str)| key.starts_with(keys::PREFIX);
            let own = to.meta.labels.iter().filter(is_reseat_label);
            let labels = own.chain(
                from.meta
                    .labels
                    .iter()
                    .filter(|label| !is_reseat_label(label)),
            );
            self.model.edit(&to.pin(), |pod: &mut Pod| {
                pod.meta.labels = labels.collect()
            });
        }
        true
    }

    /// Warns about exec hooks when no running controller has reported whether it may exec.
    pub(super) fn unknown_exec_rights(&self) -> Vec<String> {
        let warning = |pod: &Pod| {
            let policy = Consent::of(&self.survey.world, &pod.meta)?.policy;
            let settings = &self.survey.installation_of(&pod.meta)?.settings;
            let is_unknown = runnable::may_exec(self.inputs(settings), policy).is_none();
            (policy.spec.uses_exec() && is_unknown).then(|| {
                format!(
                    "policy {} has exec hooks, which run only in a namespace that lets reseat exec; if this one does not yet: {}",
                    policy.meta.name,
                    advice::allow_exec(settings, &policy.meta.namespace)
                )
            })
        };
        self.subjects
            .iter()
            .filter_map(|subject| warning(subject.pod))
            .collect()
    }
}
