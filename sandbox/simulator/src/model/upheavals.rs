//! The objects that describe a replica come and go, while the replica stays what it is.

use super::moves::{Move, put};
use super::objects::{HOLD, NAMES, namespaced};
use super::{Cluster, Incident, edited};
use reseat_api::keys;
use reseat_core::world::Kind;
use reseat_core::world::views::{Operation, Pod, StatefulSet, Volume};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Upheaval {
    /// `kubectl delete --cascade=orphan`.
    OrphanPods,
    /// The same, and the set is applied again at once.
    RecreateSet,
    RecreatePolicy,
    /// The pod fails, and loses its labels.
    Quarantine,
    /// A traffic controller holds the pod, and the next replica fails meanwhile.
    HoldAndFailPeer,
    FailPeer,
    /// Brings back the set, the policy, the labels and the replicas that were scaled away.
    TakeBack,
}

impl Cluster {
    pub(super) fn upheave(&mut self, upheaval: Upheaval, ordinal: usize) -> Option<()> {
        let name = &NAMES.pods[ordinal];
        match upheaval {
            Upheaval::OrphanPods => {
                let mut set = self.store.get::<StatefulSet>(&NAMES.db)?.clone();
                self.deleted_set = Some(set.clone());
                set.meta.deleting = true;
                self.store.put(set);
                self.edit_pods(|pod| pod.meta.owner = None);
                self.store.remove(Kind::StatefulSet, &NAMES.db);
            }
            Upheaval::RecreateSet => {
                self.upheave(Upheaval::OrphanPods, ordinal);
                self.apply_set();
            }
            Upheaval::RecreatePolicy => {
                self.store.remove(Kind::Policy, &NAMES.db);
                self.store.put(self.scenario.policy());
            }
            Upheaval::Quarantine => {
                let mut pod = self.store.get::<Pod>(name)?.clone();
                self.sick.push(pod.meta.uid.clone());
                pod.meta.labels = edited(&pod.meta.labels, &[("app", None::<&str>)]);
                self.store.put(pod);
            }
            Upheaval::HoldAndFailPeer => {
                let mut pod = (self.store.get::<Pod>(name))
                    .filter(|it| !it.meta.deleting)?
                    .clone();
                let others = pod.meta.finalizers.iter().filter(|it| *it != HOLD);
                pod.meta.finalizers = others.cloned().chain([HOLD.into()]).collect();
                self.store.put(pod);
                self.is_holding = true;
                self.upheave(Upheaval::FailPeer, ordinal)?;
            }
            Upheaval::FailPeer => {
                self.perform(Incident::Sicken, (ordinal + 1) % self.scenario.replicas)?
            }
            Upheaval::TakeBack => {
                self.put_back();
                self.scale_up();
                if self.store.object(Kind::Policy, &NAMES.db).is_none() {
                    self.store.put(self.scenario.policy());
                }
            }
        }
        Some(())
    }

    /// A scale-down may be meant, so it stays.
    pub(super) fn put_back(&mut self) {
        self.is_holding = false;
        self.apply_set();
        self.edit_pods(|pod| {
            if !pod.meta.labels.has("app") {
                pod.meta.labels = edited(&pod.meta.labels, &[("app", Some("db"))]);
            }
        });
    }

    /// A person vouches for each successor whose operation ended before its hooks had passed.
    pub(super) fn vouch_for_successors(&mut self) {
        if self.store.all().any(Operation::is_open) {
            return;
        }
        let awaiting = self
            .store
            .all::<Volume>()
            .filter(|it| it.meta.annotations.has(keys::AWAITS_HOOKS));
        for mut volume in awaiting.cloned().collect::<Vec<_>>() {
            volume.meta.annotations = edited(
                &volume.meta.annotations,
                &[(keys::AWAITS_HOOKS, None::<&str>)],
            );
            self.store.put(volume);
        }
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
        let pods = (self.store.all::<Pod>()).filter(|it| it.meta.mover_of().is_none());
        for mut pod in pods.cloned().collect::<Vec<_>>() {
            edit(&mut pod);
            self.store.put(pod);
        }
    }
}

/// A StatefulSet adopts the orphans that have its labels, and lets go of pods that have lost them.
pub fn claim_pods(cluster: &Cluster, set: &StatefulSet) -> Option<Move> {
    let is_misplaced = |pod: &&Pod| {
        NAMES.pods.contains(&pod.meta.name)
            && !pod.meta.deleting
            && pod.meta.owner.is_some() != pod.meta.labels.has("app")
    };
    let mut pod = cluster.store.all().find(is_misplaced)?.clone();
    pod.meta.owner = cluster
        .new_pod(set, 0)
        .meta
        .owner
        .filter(|_| pod.meta.labels.has("app"));
    put(pod)
}
