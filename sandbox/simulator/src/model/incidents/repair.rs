//! What people do at the end of a schedule, so that the cluster can converge.

use super::{HandOverIncident, Incident, MoverIncident, StorageIncident};
use crate::model::objects::NAMES;
use crate::model::{Author, Cluster, edited, storage};
use reseat_api::{Action, keys};
use reseat_core::world::views::{
    Claim, Instance, Namespace, Node, Operation, Pod, PodPhase, Policy, StatefulSet, Volume,
    VolumePhase,
};
use reseat_core::world::{Kind, Text};

impl Cluster {
    /// Removes the external causes for which reseat waits.
    pub fn repair(&mut self) {
        self.perform(Incident::RestoreReadiness, 0);
        self.perform(Incident::RepairNodes, 0);
        self.change_storage(StorageIncident::EndLoans, 0);
        self.change_hand_over(HandOverIncident::Allow, 0);
        self.change_hand_over(HandOverIncident::RemoveFinalizers, 0);
        self.change_movers(MoverIncident::Recover, 0);
        self.restore_set_and_labels();
        match self.store.get::<Policy>(&NAMES.db) {
            Some(policy) if policy.spec.paused => {
                self.edit_policy(|policy| policy.spec.paused = false);
            }
            Some(_) => {}
            None => self.store.put(self.scenario.policy()),
        }
        if let Some(instance) = self
            .store
            .get::<Instance>(&NAMES.instance)
            .filter(|instance| instance.paused)
        {
            self.store.put(Instance {
                paused: false,
                ..instance.clone()
            });
        }
    }

    /// Does what a person would do for a waiting operation or an unscheduled pod.
    pub fn unblock(&mut self) {
        self.store.author = Author::Person;
        self.confirm_successors();
        self.accept_machines();
        self.delete_a_duplicate_volume();
        self.delete_volumes_of_earlier_tenants();
        self.delete_volumes_found_not_empty();
        self.give_up_rescued_copies();
        self.skip_stuck_actions();
        self.cancel_broken_rolls();
        for (ordinal, name) in NAMES.pods.iter().enumerate() {
            self.reschedule(ordinal);
            self.finish_claim_deletion(ordinal);
            self.resolve_failed_hand_over(ordinal);
            let reason = self.open_operation(name).map(|op| &*op.status.reason);
            let is_unscheduled = self
                .store
                .get::<Pod>(name)
                .is_some_and(|pod| pod.node.is_none());
            let mut nodes: Vec<_> = self
                .present_claims(ordinal)
                .filter_map(|claim| storage::node_of(&self.store, claim))
                .collect();
            nodes.dedup();
            let node = nodes
                .first()
                .map_or(NAMES.nodes[0].clone(), |node| (*node).into());
            match reason {
                _ if is_unscheduled && (nodes.len() > 1 || self.has_unbindable_claim(ordinal)) => {
                    self.recreate_claims(ordinal)
                }
                _ if is_unscheduled && !self.scenario.provisioned => {
                    self.provide_spares(ordinal, &node)
                }
                Some("IsPrimary") => {
                    let mut peers = (0..self.scenario.replicas).filter(|peer| *peer != ordinal);
                    if !peers.any(|peer| self.promote(peer).is_some()) {
                        self.perform(Incident::ApprovePrimary, ordinal);
                    }
                }
                Some("NoSpareVolume") => self.provide_spares(ordinal, &node),
                Some("NoNodeForSuccessor" | "CannotMove" | "CannotWipe" | "Unreadable") => {
                    self.perform(Incident::Cancel, ordinal);
                }
                Some("ClaimHeld") => {
                    self.perform(Incident::ApproveRehearsal, ordinal);
                }
                Some("LastCopy") => {
                    self.perform(Incident::ApproveLastCopy, ordinal);
                }
                Some("ApprovalNeeded" | "PeersDown" | "AutomationHalted") => {
                    self.perform(Incident::Approve, ordinal);
                }
                Some("BudgetExceeded" | "DisruptionBudget") if self.is_short_of_replicas() => {
                    self.scale_up()
                }
                _ => {}
            }
        }
    }

    /// Deletes the PVCs of a pod that cannot be scheduled. Its `same-claim` PVs are deleted too, or the next
    /// PVCs would bind to them again.
    fn recreate_claims(&mut self, ordinal: usize) {
        let is_for_replica = |volume: &&Volume| {
            self.scenario.reclaim == Some("same-claim")
                && !volume.meta.annotations.has(keys::REPLACED_BY)
                && (volume.claim_ref.as_ref())
                    .is_some_and(|claim| self.claims_of(ordinal).contains(&claim.name))
        };
        let held = self.store.all().filter(is_for_replica);
        for name in held.map(|pv| pv.meta.name.clone()).collect::<Vec<_>>() {
            self.store.delete(Kind::Volume, &name);
        }
        self.perform(Incident::DeleteClaimsAndPod, ordinal);
    }

    fn is_short_of_replicas(&self) -> bool {
        self.store
            .all::<StatefulSet>()
            .any(|set| set.ordinals.len() < self.scenario.replicas)
    }

    /// Whether a PVC that no operation manages waits for a PV that it can never get.
    fn has_unbindable_claim(&self, ordinal: usize) -> bool {
        let has_pv_or_node = |claim: &Claim| {
            claim.volume.is_some()
                || !self.scenario.provisioned && claim.meta.annotations.has(keys::SELECTED_NODE)
        };
        let operation = self.open_operation(&NAMES.pods[ordinal]);
        operation.is_none_or(|op| {
            op.status.claims.iter().all(|pin| pin.chosen().is_none())
                || op.status.committed_at.is_none()
        }) && (self.present_claims(ordinal))
            .any(|pvc| has_pv_or_node(pvc) && self.store.volume_of(pvc).is_none())
    }

    /// Tries one undo, as a failed hand-over's message advises. If that fails, deletes the operation.
    fn resolve_failed_hand_over(&mut self, ordinal: usize) {
        let name = &NAMES.pods[ordinal];
        let on_replica = || (self.store.all::<Operation>()).filter(|op| *name == op.spec.pod);
        let Some(failed) = on_replica().find(|op| op.has_failed_hand_over()) else {
            return;
        };
        let is_later_undo = |op: &Operation| {
            op.spec.action == Action::Restore && Some(op.meta.created) >= failed.status.phase_since
        };
        let undo = self
            .request(Action::Restore, ordinal)
            .filter(|_| self.open_operation(name).is_none());
        let was_tried = on_replica().any(is_later_undo);
        let (is_deleted, failed) = (failed.meta.deleting, failed.meta.name.clone());
        match undo.filter(|_| !was_tried) {
            Some(spec) => self.create_operation(spec),
            None if is_deleted => self.store.remove(Kind::Operation, &failed),
            None => self.store.delete(Kind::Operation, &failed),
        }
    }

    /// Deletes a pod that was scheduled to a different node than its PV.
    fn reschedule(&mut self, ordinal: usize) {
        let cannot_mount =
            |pod: &Pod| pod.phase == PodPhase::Pending && !storage::can_mount(&self.store, pod);
        if self
            .store
            .get(&NAMES.pods[ordinal])
            .is_some_and(cannot_mount)
        {
            self.perform(Incident::DeletePod, ordinal);
        }
    }

    /// Deletes a pod that keeps a PVC Terminating, unless an operation is about to.
    fn finish_claim_deletion(&mut self, ordinal: usize) {
        let operation = self.open_operation(&NAMES.pods[ordinal]);
        if self.present_claims(ordinal).any(|pvc| pvc.meta.deleting)
            && operation.is_none_or(|op| !op.phase().is_removing())
        {
            self.perform(Incident::DeletePod, ordinal);
        }
    }

    /// Creates available PVs for the replica's PVCs, or for those that its waiting operation needs.
    fn provide_spares(&mut self, ordinal: usize, node: &str) {
        let waiting = (self.open_operation(&NAMES.pods[ordinal]))
            .filter(|op| op.status.reason == "NoSpareVolume");
        let class_for = |name: &Text| {
            let claim = self.store.get::<Claim>(name);
            let Some(operation) = waiting else {
                return claim?.request.class.clone();
            };
            match operation.spec.destination.class_of(name) {
                Some(class) => Some(class.into()),
                // Without `--class`, a move keeps the PV's class.
                None if operation.is_move() => {
                    let volume = claim?
                        .volume
                        .as_ref()
                        .and_then(|name| self.store.get::<Volume>(name));
                    (volume.map(|pv| pv.class.clone())).or(claim?.request.class.clone())
                }
                None => self.template.class.clone(),
            }
        };
        let classes: Vec<_> = self
            .claims_of(ordinal)
            .iter()
            .filter_map(class_for)
            .collect();
        let chosen = waiting.and_then(|op| op.spec.destination.node.clone());
        for class in &classes {
            self.add_spare(chosen.as_deref().unwrap_or(node), class);
        }
    }

    /// A person removes `awaits-hooks` from the PVs of operations that ended before their hooks passed.
    fn confirm_successors(&mut self) {
        if self.store.all().any(Operation::is_open) {
            return;
        }
        let awaiting = self
            .store
            .all::<Volume>()
            .filter(|pv| pv.meta.annotations.has(keys::AWAITS_HOOKS));
        for mut volume in awaiting.cloned().collect::<Vec<_>>() {
            volume.meta.annotations = edited(
                &volume.meta.annotations,
                &[(keys::AWAITS_HOOKS, None::<&str>)],
            );
            self.store.put(volume);
        }
    }

    /// A person accepts the disks of nodes that have registered again.
    fn accept_machines(&mut self) {
        let has_left = |node: &&Node| {
            (self.store.log.iter()).any(|entry| entry.name == node.meta.name && entry.new.is_none())
        };
        let accepted = |volume: &Volume| {
            volume.claim_uid()?;
            let node = self
                .store
                .get(&volume.host.as_ref()?.value)
                .filter(has_left)?;
            let mut volume = volume.clone();
            let mark = [(keys::MACHINE, Some(node.machine()))];
            volume.meta.annotations = edited(&volume.meta.annotations, &mark);
            Some(volume)
        };
        for volume in self.store.all().filter_map(accepted).collect::<Vec<_>>() {
            self.store.put(volume);
        }
    }

    /// A person deletes the `same-claim` PVs that reseat does not give to a recreated namespace.
    fn delete_volumes_of_earlier_tenants(&mut self) {
        let namespace = self
            .store
            .get::<Namespace>(&NAMES.namespace)
            .map(|namespace| &namespace.meta);
        let Some(namespace) = namespace.filter(|_| self.scenario.reclaim == Some("same-claim"))
        else {
            return;
        };
        let is_withheld = |volume: &&Volume| {
            volume.phase == VolumePhase::Released
                && !volume.meta.annotations.has(keys::REPLACED_BY)
                && (volume.claim_uid())
                    .is_some_and(|pvc| self.store.is_of_earlier_namespace(pvc, namespace))
        };
        let withheld = self.store.all().filter(is_withheld);
        for name in withheld
            .map(|volume| volume.meta.name.clone())
            .collect::<Vec<_>>()
        {
            self.store.remove(Kind::Volume, &name);
        }
    }

    /// A person deletes the PVs that a move found not empty, as their Events advise.
    fn delete_volumes_found_not_empty(&mut self) {
        let found = self.store.all::<Volume>().filter(|pv| {
            pv.phase == VolumePhase::Released
                && pv.meta.annotations.get(keys::COPY_CONTENT) == Some("foreign")
        });
        for name in found.map(|pv| pv.meta.name.clone()).collect::<Vec<_>>() {
            self.store.remove(Kind::Volume, &name);
        }
    }

    /// A person gives up the copies that failed moves have rescued.
    fn give_up_rescued_copies(&mut self) {
        let is_rescued = |pv: &&Volume| {
            pv.meta.annotations.get(keys::COPY_CONTENT) == Some("rescued")
                && pv.phase == VolumePhase::Released
        };
        for mut pv in Vec::from_iter(self.store.all().filter(is_rescued).cloned()) {
            pv.meta.annotations =
                edited(&pv.meta.annotations, &[(keys::COPY_CONTENT, None::<&str>)]);
            self.store.put(pv);
        }
    }

    /// A person deletes one unbound PV whose storage another PV also uses.
    fn delete_a_duplicate_volume(&mut self) {
        let is_under_way = |op: &Operation| op.is_open() && op.status.committed_at.is_some();
        let is_unbound_duplicate = |pv: &&Volume| {
            pv.phase != VolumePhase::Bound && self.store.with_same_storage(pv).next().is_some()
        };
        let duplicate = self.store.all().find(is_unbound_duplicate).cloned();
        if let Some(duplicate) = duplicate.filter(|_| !self.store.all().any(is_under_way)) {
            self.store.remove(Kind::Volume, &duplicate.meta.name);
        }
    }
}
