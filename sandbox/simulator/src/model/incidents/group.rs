//! Incidents that affect a replica's group: the StatefulSet, the policy, the labels and the peers.

use super::Incident;
use crate::model::objects::{HOLD, NAMES, namespaced};
use crate::model::{Cluster, edited};
use reseat_core::world::Kind;
use reseat_core::world::views::{Pod, StatefulSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupIncident {
    /// `kubectl delete --cascade=orphan`.
    OrphanPods,
    /// The same, and the StatefulSet is applied again at once.
    RecreateSet,
    RecreatePolicy,
    /// The pod fails, and loses its labels.
    Quarantine,
    /// A traffic controller holds the pod, and the next replica fails meanwhile.
    HoldAndFailPeer,
    FailPeer,
    /// The next replica's last PVC is deleted. It is Terminating for as long as its pod runs.
    DeletePeerClaim,
    /// Restores the StatefulSet, the policy, the labels and the replica count.
    Revert,
}

impl Cluster {
    pub(super) fn change_group(&mut self, incident: GroupIncident, ordinal: usize) -> Option<()> {
        let name = &NAMES.pods[ordinal];
        match incident {
            GroupIncident::OrphanPods => {
                let mut set = self.store.get::<StatefulSet>(&NAMES.db)?.clone();
                self.deleted_set = Some(set.clone());
                set.meta.deleting = true;
                self.store.put(set);
                self.edit_pods(|pod| pod.meta.owner = None);
                self.store.remove(Kind::StatefulSet, &NAMES.db);
            }
            GroupIncident::RecreateSet => {
                self.change_group(GroupIncident::OrphanPods, ordinal);
                self.apply_set();
            }
            GroupIncident::RecreatePolicy => {
                self.store.remove(Kind::Policy, &NAMES.db);
                self.store.put(self.scenario.policy());
            }
            GroupIncident::Quarantine => {
                let mut pod = self.store.get::<Pod>(name)?.clone();
                self.unready.push(pod.meta.uid.clone());
                pod.meta.labels = edited(&pod.meta.labels, &[("app", None::<&str>)]);
                self.store.put(pod);
            }
            GroupIncident::HoldAndFailPeer => {
                let mut pod = (self.store.get::<Pod>(name))
                    .filter(|pod| !pod.meta.deleting)?
                    .clone();
                let others = pod
                    .meta
                    .finalizers
                    .iter()
                    .filter(|finalizer| *finalizer != HOLD);
                pod.meta.finalizers = others.cloned().chain([HOLD.into()]).collect();
                self.store.put(pod);
                self.is_holding = true;
                self.change_group(GroupIncident::FailPeer, ordinal)?;
            }
            GroupIncident::FailPeer => self.perform(
                Incident::FailReadiness,
                (ordinal + 1) % self.scenario.replicas,
            )?,
            GroupIncident::DeletePeerClaim => {
                let peer = (ordinal + 1) % self.scenario.replicas;
                self.store.delete(Kind::Claim, self.claims_of(peer).last()?);
            }
            GroupIncident::Revert => {
                self.restore_set_and_labels();
                self.scale_up();
                if self.store.object(Kind::Policy, &NAMES.db).is_none() {
                    self.store.put(self.scenario.policy());
                }
            }
        }
        Some(())
    }

    /// Restores the StatefulSet and the labels. A scale-down may be intended, so it is not reverted.
    pub(super) fn restore_set_and_labels(&mut self) {
        self.is_holding = false;
        self.apply_set();
        self.edit_pods(|pod| {
            if !pod.meta.labels.has("app") {
                pod.meta.labels = edited(&pod.meta.labels, &[("app", Some("db"))]);
            }
        });
    }

    fn apply_set(&mut self) {
        if let Some(set) = self.deleted_set.take() {
            self.store.put(StatefulSet {
                meta: namespaced(&NAMES.db),
                claim_templates: self.claim_templates(),
                ..set
            });
        }
    }

    fn edit_pods(&mut self, edit: impl Fn(&mut Pod)) {
        let pods = (self.store.all::<Pod>()).filter(|pod| pod.meta.mover_of().is_none());
        for mut pod in pods.cloned().collect::<Vec<_>>() {
            edit(&mut pod);
            self.store.put(pod);
        }
    }
}
