//! What a forecast takes people and the application to do about hooks, and what it says of them.

use jiff::Timestamp;
use serde::Serialize;

use super::run::Run;
use crate::operation::hooks::runnable;
use crate::operation::{Consent, Group, Roles};
use crate::world::views::{Operation, Pod, Policy, View};
use crate::world::{HookOutcome, HookResult, Text, World, advice};
use reseat_api::{HookPoint, HookState, User, keys};

/// What a question answered when it was tried.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookCheck {
    pub name: String,
    pub at: HookPoint,
    /// The pod that was asked.
    pub pod: Option<Text>,
    pub passed: bool,
    pub message: Option<String>,
    pub exit_code: Option<i32>,
    pub output: String,
}

/// The leader hears of the actions that it runs now, and a forecast takes them to pass.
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
    /// Two people of every group that the policy names agree.
    pub(super) fn approve_hook(&mut self, operation: &Operation) -> bool {
        let awaited = operation
            .awaited_hook()
            .filter(|it| it.state == HookState::ApprovalNeeded);
        let policy =
            (self.model.world).get::<Policy>(&operation.meta.namespace, &operation.status.policy);
        let Some((hook, policy)) = awaited.zip(policy) else {
            return false;
        };
        let approvals = policy.spec.hooks.iter().flat_map(|it| &it.approval);
        let groups: Vec<String> = approvals.flat_map(|it| it.groups.clone()).collect();
        let signatures = ["an approver", "another approver"].map(|name| {
            let (username, groups) = (name.into(), groups.clone());
            User { username, groups }.sign(&hook.name, [&policy.spec])
        });
        self.model.edit(&operation.pin(), |it: &mut Operation| {
            it.spec.approved.push(hook.name.clone());
            it.spec.approvals.extend(signatures);
        });
        true
    }

    /// The switchover works: the pod and a peer trade the labels that are the application's.
    pub(super) fn move_role(&mut self, operation: &Operation) -> bool {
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
            let is_reseats = |(key, _): &(&str, &str)| key.starts_with(keys::PREFIX);
            let own = to.meta.labels.iter().filter(is_reseats);
            let labels = own.chain(from.meta.labels.iter().filter(|it| !is_reseats(it)));
            self.model
                .edit(&to.pin(), |it: &mut Pod| it.meta.labels = labels.collect());
        }
        true
    }

    /// Only a running reseat can find out whether it may exec.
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
            .filter_map(|it| warning(it.pod))
            .collect()
    }
}
