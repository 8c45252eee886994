//! How people ask for a move, and what befalls its movers, their claims and the node they copy to.

use super::objects::NAMES;
use super::people::tainted;
use super::{Cluster, Incident};
use reseat_api::mover::{Cause, End};
use reseat_api::{Action, Destination, OperationSpec, keys};
use reseat_core::world::views::{Claim, Meta, Node, Pod, PodPhase, View};
use reseat_core::world::{Kind, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Journey {
    /// The number of the node to move to.
    pub node: Option<usize>,
    /// Whether to the other class.
    pub class: bool,
    /// In Gi.
    pub size: Option<u64>,
    pub cold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    KillMover(End),
    DeleteMover(End),
    DeleteStagingClaim,
    DeleteTargetNode,
    TargetOutOfService,
    SilenceTargetNode,
    DrainTargetNode,
    FailPass(Cause),
    SlowDown,
    SlowToStop,
    CutOff,
    /// reseat's certificate is renewed, so the movers that exist obey another key.
    RenewKey,
    /// Pods and movers are quick, and can be reached again.
    Recover,
}

impl Cluster {
    pub(super) fn ask_to_move(&mut self, journey: Journey, ordinal: usize) -> Option<()> {
        let destination = Destination {
            claims: Vec::new(),
            node: journey.node.map(|it| NAMES.nodes[it].to_string()),
            zone: None,
            class: journey.class.then(|| NAMES.classes[1].to_string()),
            size: journey.size.map(|it| format!("{it}Gi")),
        };
        self.create_operation(OperationSpec {
            destination,
            cold: journey.cold,
            ..self.request(Action::Move, ordinal)?
        });
        Some(())
    }

    pub(super) fn set_back(&mut self, setback: Setback, ordinal: usize) -> Option<()> {
        match setback {
            Setback::KillMover(end) => {
                let mover: &Pod = self.made_for(ordinal, end.as_str())?;
                self.store.put(Pod {
                    phase: PodPhase::Failed,
                    ..Some(mover).filter(|it| it.node.is_some())?.clone()
                });
            }
            Setback::DeleteMover(end) => self.delete_made::<Pod>(ordinal, end.as_str())?,
            Setback::DeleteStagingClaim => self.delete_made::<Claim>(ordinal, "staging")?,
            Setback::DeleteTargetNode => {
                let node = self.target_node(ordinal)?;
                self.store.remove(Kind::Node, &node.meta.name);
            }
            Setback::TargetOutOfService => self.store.put(Node {
                ready: false,
                ..tainted(self.target_node(ordinal)?, keys::OUT_OF_SERVICE)
            }),
            Setback::SilenceTargetNode => self.store.put(Node {
                ready: false,
                ..self.target_node(ordinal)?
            }),
            Setback::DrainTargetNode => self.drain(self.target_node(ordinal)?, false),
            Setback::FailPass(cause) => self.store.movers.next_failure = Some(cause),
            Setback::SlowDown => self.store.movers.are_slow = true,
            Setback::CutOff => self.store.movers.are_cut_off = true,
            Setback::RenewKey => {
                let pods = self.store.all::<Pod>().map(|it| it.meta.uid.clone());
                self.store.movers.strangers = pods.collect();
            }
            Setback::SlowToStop => self.is_slow_to_stop = true,
            Setback::Recover => {
                self.is_slow_to_stop = false;
                (self.store.movers.are_slow, self.store.movers.are_cut_off) = (false, false)
            }
        }
        Some(())
    }

    /// The pod or claim with this role in the replica's open move.
    fn made_for<V: View>(&self, ordinal: usize, role: &str) -> Option<&V> {
        let operation = self.open_operation(&NAMES.pods[ordinal])?;
        let is_it = |meta: &Meta| {
            meta.is_owned_by(&operation.meta.uid) && meta.labels.get(keys::MOVER) == Some(role)
        };
        self.store.all::<V>().find(|it| is_it(it.meta()))
    }

    fn delete_made<V: View>(&mut self, ordinal: usize, role: &str) -> Option<()> {
        let name: Text = self.made_for::<V>(ordinal, role)?.meta().name.clone();
        self.store.delete(V::KIND, &name);
        Some(())
    }

    fn target_node(&self, ordinal: usize) -> Option<Node> {
        let copy = self.open_operation(&NAMES.pods[ordinal])?.copy()?;
        self.store.get(copy.to.as_ref()?).cloned()
    }
}

impl From<Setback> for Incident {
    fn from(setback: Setback) -> Self {
        Self::SetBack(setback)
    }
}
