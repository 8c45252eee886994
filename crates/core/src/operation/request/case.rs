//! An operation on a pod before its commit, with everything gathered that its checks look at.

use std::ops::Deref;

use super::work::Work;
use crate::operation::group::Group;
use crate::operation::group::roles::is_up;
use crate::operation::hooks::Hooks;
use crate::operation::replica::retirement;
use crate::operation::replica::targets::host_of;
use crate::world::views::Pod;
use reseat_api::{Action, keys};

pub struct Case<'a> {
    work: Work<'a>,
    pub pod: &'a Pod,
    pub group: Group<'a>,
}

impl<'a> Deref for Case<'a> {
    type Target = Work<'a>;

    fn deref(&self) -> &Work<'a> {
        &self.work
    }
}

impl<'a> Case<'a> {
    pub fn new(work: Work<'a>, pod: &'a Pod) -> Self {
        let mut group = Group::of(work.inputs.world, work.policy);
        // A pod that is being scaled away has left the group, but may still be its primary.
        if pod.meta.deleting
            && group
                .members
                .iter()
                .all(|member| member.meta.uid != pod.meta.uid)
        {
            group.members.push(pod);
        }
        Self { work, pod, group }
    }

    /// Whether it repairs a replica that is already down, which costs the group nothing more: by an undo, or by
    /// moving the data of a pod that a drain has left Pending.
    pub fn is_repair(&self) -> bool {
        let world = self.inputs.world;
        let is_stranded = || {
            let mut hosts = self
                .targets
                .iter()
                .filter_map(|target| target.volume?.host.as_ref());
            self.pod.node.is_none()
                && hosts.any(|host| {
                    world
                        .node_at(host)
                        .is_some_and(|node| retirement::is_leaving(node, self.policy))
                })
        };
        match self.operation.spec.action {
            Action::Restore => !is_up(world, self.pod),
            Action::Move => is_stranded(),
            Action::Delete | Action::Replace | Action::Expand => false,
        }
    }

    pub fn is_primary_approved(&self) -> bool {
        let entries = [self.policy.spec.primary_approval(), keys::PRIMARY_IN_FULL];
        entries
            .iter()
            .any(|entry| self.operation.spec.approves(entry))
    }

    /// Whether the pod's node is lost, so that it cannot leave traffic, release a hold or answer a hook.
    pub fn is_pod_dead(&self) -> bool {
        let world = self.inputs.world;
        let hosts = || {
            world
                .claims_of(self.pod)
                .filter_map(|claim| host_of(world, claim))
        };
        match world.node_of(self.pod) {
            Some(node) => node.is_out_of_service(),
            None => self.pod.node.is_some() || hosts().any(|host| world.is_host_lost(&host)),
        }
    }

    pub fn hooks(&self) -> Hooks<'a> {
        Hooks {
            inputs: self.inputs,
            operation: self.operation,
            policy: self.policy,
            pod: Some(self.pod),
            // A pod that is on no node can answer nothing, and a move takes nothing from it.
            is_pod_dead: self.is_pod_dead() || self.operation.is_move() && self.pod.node.is_none(),
        }
    }
}
