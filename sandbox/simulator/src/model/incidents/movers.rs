//! Faults that affect a move's pods, staging PVCs and target node.

use super::tainted;
use crate::model::Cluster;
use crate::model::objects::NAMES;
use reseat_api::keys;
use reseat_api::mover::{Cause, End};
use reseat_core::world::views::{Claim, Meta, Node, Pod, PodPhase, View};
use reseat_core::world::{Kind, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoverIncident {
    KillMover(End),
    DeleteMover(End),
    DeleteStagingClaim,
    DeleteTargetNode,
    TargetOutOfService,
    DisconnectTargetNode,
    DrainTargetNode,
    CordonTargetNode,
    /// Other pods take the room that the successor needs.
    FillTargetNode,
    /// The next new PV is not empty.
    TakeNextTarget,
    FailPass(Cause),
    FailReads,
    SlowDown,
    SlowToStop,
    CutOff,
    /// reseat's certificate is renewed, so existing movers reject its requests.
    RenewKey,
    /// Ends `SlowDown`, `SlowToStop` and `CutOff`.
    Recover,
}

impl Cluster {
    pub(super) fn change_movers(&mut self, incident: MoverIncident, ordinal: usize) -> Option<()> {
        match incident {
            MoverIncident::KillMover(end) => {
                let mover: &Pod = self.mover_object(ordinal, end.as_str())?;
                self.store.put(Pod {
                    phase: PodPhase::Failed,
                    ..Some(mover).filter(|pod| pod.node.is_some())?.clone()
                });
            }
            MoverIncident::DeleteMover(end) => {
                self.delete_mover_object::<Pod>(ordinal, end.as_str())?
            }
            MoverIncident::DeleteStagingClaim => {
                self.delete_mover_object::<Claim>(ordinal, "staging")?
            }
            MoverIncident::DeleteTargetNode => {
                let node = self.target_node(ordinal)?;
                self.store.remove(Kind::Node, &node.meta.name);
            }
            MoverIncident::TargetOutOfService => self.store.put(Node {
                ready: false,
                ..tainted(self.target_node(ordinal)?, keys::OUT_OF_SERVICE)
            }),
            MoverIncident::DisconnectTargetNode => self.store.put(Node {
                ready: false,
                ..self.target_node(ordinal)?
            }),
            MoverIncident::DrainTargetNode => self.drain(self.target_node(ordinal)?, false),
            MoverIncident::CordonTargetNode => self.store.put(Node {
                cordoned: true,
                ..self.target_node(ordinal)?
            }),
            MoverIncident::FillTargetNode => {
                let node = self.target_node(ordinal)?;
                self.full_nodes.push(node.meta.name);
            }
            MoverIncident::TakeNextTarget => self.store.movers.is_next_target_taken = true,
            MoverIncident::FailPass(cause) => self.store.movers.next_failure = Some(cause),
            MoverIncident::FailReads => self.store.movers.has_read_errors = true,
            MoverIncident::SlowDown => self.store.movers.are_slow = true,
            MoverIncident::CutOff => self.store.movers.are_cut_off = true,
            MoverIncident::RenewKey => {
                let pods = self.store.all::<Pod>().map(|pod| pod.meta.uid.clone());
                self.store.movers.with_outdated_key = pods.collect();
            }
            MoverIncident::SlowToStop => self.is_slow_to_stop = true,
            MoverIncident::Recover => {
                (self.is_slow_to_stop, self.store.movers.has_read_errors) = (false, false);
                (self.store.movers.are_slow, self.store.movers.are_cut_off) = (false, false)
            }
        }
        Some(())
    }

    /// The pod or PVC with this role in the replica's open move.
    fn mover_object<V: View>(&self, ordinal: usize, role: &str) -> Option<&V> {
        let operation = self.open_operation(&NAMES.pods[ordinal])?;
        let matches = |meta: &Meta| {
            meta.is_owned_by(&operation.meta.uid) && meta.labels.get(keys::MOVER) == Some(role)
        };
        self.store.all::<V>().find(|view| matches(view.meta()))
    }

    fn delete_mover_object<V: View>(&mut self, ordinal: usize, role: &str) -> Option<()> {
        let name: Text = self.mover_object::<V>(ordinal, role)?.meta().name.clone();
        self.store.delete(V::KIND, &name);
        Some(())
    }

    fn target_node(&self, ordinal: usize) -> Option<Node> {
        let copy = self.open_operation(&NAMES.pods[ordinal])?.copy()?;
        self.store.get(copy.to.as_ref()?).cloned()
    }
}
