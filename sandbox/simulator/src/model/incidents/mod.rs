//! Incidents: what people and failures do to the cluster.

mod group;
mod hand_over;
mod movers;
mod repair;
mod requests;
mod rolls;
mod storage;

pub use group::GroupIncident;
pub use hand_over::HandOverIncident;
pub use movers::MoverIncident;
pub use requests::Flags;
pub use rolls::RollCommand;
pub use storage::StorageIncident;

use super::objects::{NAMES, RETIRE_TAINT, namespaced};
use super::{Author, Cluster, edited};
use reseat_api::{Action, MoveMode, OperationSpec, ReplaceMode, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::{Instance, Meta, Node, Operation, Pod, Policy, StatefulSet};

/// Each incident affects one replica: its pod, its first PVC, its node or its open operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incident {
    Request(Action),
    RequestWith(Action, Flags),
    Label(Kind, &'static str),
    Unlabel(Kind),
    Keep(Kind),
    Cancel,
    Approve,
    ApprovePrimary,
    ApproveLastCopy,
    ApproveRehearsal,
    Promote,
    DeleteOperation,
    DeletePod,
    DeleteClaimsAndPod,
    FailReadiness,
    FailReadinessOfSuccessors,
    RestoreReadiness,
    DisconnectNode,
    DeleteNode,
    TaintOutOfService,
    Retire,
    Drain {
        retiring: bool,
    },
    RepairNodes,
    ScaleDown,
    WithdrawConsent,
    PausePolicy,
    PauseInstance,
    DeletePolicy,
    Declare(super::Declared),
    /// The application fills 90% of its first volume.
    Fill,
    Group(GroupIncident),
    Storage(StorageIncident),
    HandOver(HandOverIncident),

    Mover(MoverIncident),
    Roll(RollCommand),
}

impl Cluster {
    /// Returns None if the affected object does not exist.
    pub fn perform(&mut self, incident: Incident, ordinal: usize) -> Option<()> {
        self.store.author = Author::Person;
        let (pod, claim) = (&NAMES.pods[ordinal], &NAMES.claims[ordinal][0]);
        let of = |kind| if kind == Kind::Pod { pod } else { claim };
        match incident {
            Incident::Request(action) => self.submit(action, Flags::NONE, ordinal)?,
            Incident::RequestWith(action, flags) => self.submit(action, flags, ordinal)?,
            Incident::Label(kind, key) => self.edit_meta(kind, of(kind), |meta| {
                meta.labels = edited(&meta.labels, &[(key, Some("true"))])
            })?,
            Incident::Unlabel(kind) => self.edit_meta(kind, of(kind), |meta| {
                meta.labels = edited(&meta.labels, &keys::REQUESTS.map(|key| (key, None::<&str>)));
            })?,
            Incident::Keep(kind) => self.edit_meta(kind, of(kind), |meta| {
                meta.annotations = edited(&meta.annotations, &[(keys::KEEP, Some("true"))]);
            })?,
            Incident::Cancel => self.edit_operation(pod, |spec| spec.cancel = true)?,
            Incident::Approve => self.approve(pod, &[keys::BUDGET, "check"])?,
            Incident::ApprovePrimary => self.approve(pod, &[keys::PRIMARY])?,
            Incident::ApproveLastCopy => self.approve(pod, &[keys::LAST_COPY])?,
            Incident::ApproveRehearsal => self.approve(pod, &[keys::PAST_REHEARSAL])?,
            Incident::Promote => self.promote(ordinal)?,
            Incident::DeleteOperation => {
                let name = self.open_operation(pod)?.meta.name.clone();
                self.store.delete(Kind::Operation, &name);
            }
            Incident::DeletePod => self.store.delete(Kind::Pod, pod),
            Incident::DeleteClaimsAndPod => {
                for claim in self.claims_of(ordinal) {
                    self.store.delete(Kind::Claim, claim);
                }
                self.store.delete(Kind::Pod, pod);
            }
            Incident::FailReadiness => self
                .unready
                .push(self.store.get::<Pod>(pod)?.meta.uid.clone()),
            Incident::FailReadinessOfSuccessors => self.unready.push(pod.clone()),
            Incident::RestoreReadiness => self.unready.clear(),
            Incident::DisconnectNode => self.store.put(Node {
                ready: false,
                ..self.node_of_pod(pod)?
            }),
            Incident::DeleteNode => self
                .store
                .remove(Kind::Node, &self.node_of_pod(pod)?.meta.name),
            Incident::TaintOutOfService => self.store.put(Node {
                ready: false,
                ..tainted(self.node_of_pod(pod)?, keys::OUT_OF_SERVICE)
            }),
            Incident::Retire => {
                let mut node = Node {
                    cordoned: true,
                    ..self.node_of_pod(pod)?
                };
                node.meta.labels = edited(&node.meta.labels, &[(keys::RETIRE, Some("true"))]);
                self.store.put(node);
            }
            Incident::Drain { retiring } => self.drain(self.node_of_pod(pod)?, retiring),
            Incident::RepairNodes => {
                self.full_nodes.clear();
                for name in &NAMES.nodes {
                    let mut node = self.repaired_node(name);
                    if let Some(Node { meta, .. }) = self.store.get(name) {
                        node.meta = Meta {
                            labels: node.meta.labels,
                            ..meta.clone()
                        };
                    }
                    self.store.put(node);
                }
            }
            Incident::ScaleDown => {
                let set = self.store.get::<StatefulSet>(&NAMES.db)?.clone();
                self.store.put(StatefulSet {
                    ordinals: 0..ordinal as u32,
                    ..set
                });
            }
            Incident::WithdrawConsent => self.edit_policy(|policy| {
                (policy.spec.replace, policy.spec.move_mode) = (ReplaceMode::Never, MoveMode::Never)
            })?,
            Incident::PausePolicy => self.edit_policy(|policy| policy.spec.paused = true)?,
            Incident::PauseInstance => {
                let meta = Meta {
                    namespace: "reseat-system".into(),
                    ..namespaced(&NAMES.instance)
                };
                let instance = self
                    .store
                    .get(&NAMES.instance)
                    .cloned()
                    .unwrap_or(Instance {
                        meta,
                        ..Instance::default()
                    });
                self.store.put(Instance {
                    paused: true,
                    ..instance
                });
            }
            Incident::Group(incident) => self.change_group(incident, ordinal)?,
            Incident::Storage(incident) => self.change_storage(incident, ordinal)?,
            Incident::HandOver(incident) => self.change_hand_over(incident, ordinal)?,

            Incident::Mover(incident) => self.change_movers(incident, ordinal)?,
            Incident::Roll(command) => self.roll(command)?,
            Incident::Declare(declared) => {
                self.scenario.declared = Some(declared);
                self.edit_policy(|policy| policy.spec.storage = vec![declared.entry()])?
            }
            Incident::Fill => self.fill(claim)?,
            Incident::DeletePolicy => self.store.remove(Kind::Policy, &NAMES.db),
        }
        Some(())
    }

    fn drain(&mut self, mut node: Node, is_retiring: bool) {
        node.cordoned = true;
        let evicted =
            (self.store.all::<Pod>()).filter(|pod| pod.node.as_ref() == Some(&node.meta.name));
        self.to_evict
            .extend(evicted.map(|pod| pod.meta.name.clone()));
        self.store.put(if is_retiring {
            tainted(node, RETIRE_TAINT)
        } else {
            node
        });
    }

    fn scale_up(&mut self) {
        let set = self.store.get::<StatefulSet>(&NAMES.db).unwrap().clone();
        self.store.put(StatefulSet {
            ordinals: 0..self.scenario.replicas as u32,
            ..set
        });
    }

    fn node_of_pod(&self, pod: &str) -> Option<Node> {
        self.store
            .get(self.store.get::<Pod>(pod)?.node.as_ref()?)
            .cloned()
    }

    /// The replica's most advanced open operation, unless a later one is taking over.
    fn open_operation(&self, pod: &str) -> Option<&Operation> {
        let open = self
            .store
            .all::<Operation>()
            .filter(|op| op.spec.pod == pod && op.is_open());
        open.max_by_key(|op| {
            (
                !op.is_dormant(),
                op.phase().holds_replica(),
                op.phase().precedence(),
            )
        })
    }

    fn edit_operation(&mut self, pod: &str, edit: impl FnOnce(&mut OperationSpec)) -> Option<()> {
        let mut operation = self.open_operation(pod)?.clone();
        edit(&mut operation.spec);
        self.store.put(operation);
        Some(())
    }

    fn approve(&mut self, pod: &str, entries: &[&str]) -> Option<()> {
        self.edit_operation(pod, |spec| {
            spec.approved.retain(|entry| !entries.contains(&&**entry));
            spec.approved
                .extend(entries.iter().map(|entry| entry.to_string()));
        })
    }

    fn edit_policy(&mut self, edit: impl FnOnce(&mut Policy)) -> Option<()> {
        let mut policy = self.store.get::<Policy>(&NAMES.db)?.clone();
        edit(&mut policy);
        policy.meta.generation += 1;
        self.store.put(policy);
        Some(())
    }

    fn edit_meta(&mut self, kind: Kind, name: &str, edit: impl FnOnce(&mut Meta)) -> Option<()> {
        let mut object = self.store.object(kind, name)?.clone();
        edit(object.meta_mut());
        self.store.put(object);
        Some(())
    }
}

fn tainted(mut node: Node, key: &str) -> Node {
    node.taints = [Default::default()].into();
    node.taints[0].key = key.into();
    node
}
