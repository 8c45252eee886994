//! What people and accidents do to the cluster, and how people put it right in the end.

use super::objects::{NAMES, RETIRE_TAINT, namespaced};
use super::{Author, Cluster, Journey, Mishap, Rolling, Setback, Twist, Upheaval, edited, storage};
use reseat_api::{Action, MoveMode, OperationSpec, ReplaceMode, keys};
use reseat_core::world::views::{
    Instance, Meta, Node, Operation, Pod, Policy, StatefulSet, Volume,
};
use reseat_core::world::{Kind, Text};

/// Each is done to one replica: its pod, its first claim, its node or its open operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incident {
    Ask(Action),
    Label(Kind, &'static str),
    Unlabel(Kind),
    Keep(Kind),
    Cancel,
    Approve,
    ApprovePrimary,
    ApproveLastCopy,
    Promote,
    DeleteOperation,
    DeletePod,
    DeleteClaimsAndPod,
    Sicken,
    SpoilSuccessors,
    Cure,
    SilenceNode,
    DeleteNode,
    TaintOutOfService,
    Retire,
    Drain { retiring: bool },
    MendNodes,
    ScaleDown,
    Forbid,
    PausePolicy,
    PauseInstance,
    DeletePolicy,
    Upheave(Upheaval),
    Suffer(Mishap),
    Twist(Twist),
    Move(Journey),
    SetBack(Setback),
    Roll(Rolling),
}

impl Cluster {
    /// None if there was nothing to do it to.
    pub fn perform(&mut self, incident: Incident, ordinal: usize) -> Option<()> {
        self.store.author = Author::Person;
        let (pod, claim) = (&NAMES.pods[ordinal], &NAMES.claims[ordinal][0]);
        let of = |kind| if kind == Kind::Pod { pod } else { claim };
        match incident {
            Incident::Ask(action) => self.create_operation(self.request(action, ordinal)?),
            Incident::Label(kind, key) => self.edit_meta(kind, of(kind), |it| {
                it.labels = edited(&it.labels, &[(key, Some("true"))])
            })?,
            Incident::Unlabel(kind) => self.edit_meta(kind, of(kind), |it| {
                it.labels = edited(&it.labels, &keys::REQUESTS.map(|key| (key, None::<&str>)));
            })?,
            Incident::Keep(kind) => self.edit_meta(kind, of(kind), |it| {
                it.annotations = edited(&it.annotations, &[(keys::KEEP, Some("true"))]);
            })?,
            Incident::Cancel => self.edit_operation(pod, |spec| spec.cancel = true)?,
            Incident::Approve => self.approve(pod, &[keys::BUDGET, "check"])?,
            Incident::ApprovePrimary => self.approve(pod, &[keys::PRIMARY])?,
            Incident::ApproveLastCopy => self.approve(pod, &[keys::LAST_COPY])?,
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
            Incident::Sicken => self.sick.push(self.store.get::<Pod>(pod)?.meta.uid.clone()),
            Incident::SpoilSuccessors => self.sick.push(pod.clone()),
            Incident::Cure => self.sick.clear(),
            Incident::SilenceNode => self.store.put(Node {
                ready: false,
                ..self.node_under(pod)?
            }),
            Incident::DeleteNode => self
                .store
                .remove(Kind::Node, &self.node_under(pod)?.meta.name),
            Incident::TaintOutOfService => self.store.put(Node {
                ready: false,
                ..tainted(self.node_under(pod)?, keys::OUT_OF_SERVICE)
            }),
            Incident::Retire => {
                let mut node = Node {
                    cordoned: true,
                    ..self.node_under(pod)?
                };
                node.meta.labels = edited(&node.meta.labels, &[(keys::RETIRE, Some("true"))]);
                self.store.put(node);
            }
            Incident::Drain { retiring } => self.drain(self.node_under(pod)?, retiring),
            Incident::MendNodes => {
                for name in &NAMES.nodes {
                    let mut node = self.mended_node(name);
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
            Incident::Forbid => self.edit_policy(|it| {
                (it.spec.replace, it.spec.move_mode) = (ReplaceMode::Never, MoveMode::Never)
            })?,
            Incident::PausePolicy => self.edit_policy(|it| it.spec.paused = true)?,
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
            Incident::Upheave(upheaval) => self.upheave(upheaval, ordinal)?,
            Incident::Suffer(mishap) => self.suffer(mishap, ordinal)?,
            Incident::Twist(twist) => self.twist(twist, ordinal)?,
            Incident::Move(journey) => self.ask_to_move(journey, ordinal)?,
            Incident::SetBack(setback) => self.set_back(setback, ordinal)?,
            Incident::Roll(rolling) => self.roll(rolling)?,
            Incident::DeletePolicy => self.store.remove(Kind::Policy, &NAMES.db),
        }
        Some(())
    }

    pub(super) fn drain(&mut self, mut node: Node, is_retiring: bool) {
        node.cordoned = true;
        let evicted =
            (self.store.all::<Pod>()).filter(|it| it.node.as_ref() == Some(&node.meta.name));
        self.to_evict.extend(evicted.map(|it| it.meta.name.clone()));
        self.store.put(if is_retiring {
            tainted(node, RETIRE_TAINT)
        } else {
            node
        });
    }

    /// Takes away every cause that reseat is right to wait for.
    pub fn mend(&mut self) {
        self.perform(Incident::Cure, 0);
        self.perform(Incident::MendNodes, 0);
        self.suffer(Mishap::GiveBack, 0);
        self.twist(Twist::Allow, 0);
        self.set_back(Setback::Recover, 0);
        self.put_back();
        match self.store.get::<Policy>(&NAMES.db) {
            Some(policy) if policy.spec.paused => {
                self.edit_policy(|it| it.spec.paused = false);
            }
            Some(_) => {}
            None => self.store.put(self.scenario.policy()),
        }
        if let Some(instance) = self
            .store
            .get::<Instance>(&NAMES.instance)
            .filter(|it| it.paused)
        {
            self.store.put(Instance {
                paused: false,
                ..instance.clone()
            });
        }
    }

    /// Does what the status of a waiting operation, or of a pod without a node, asks a person to do.
    pub fn unblock(&mut self) {
        self.store.author = Author::Person;
        self.vouch_for_successors();
        self.accept_machines();
        self.forget_a_twin();
        self.forget_earlier_tenants();
        self.skip_stuck_actions();
        self.cancel_broken_rolls();
        for (ordinal, name) in NAMES.pods.iter().enumerate() {
            self.reschedule(ordinal);
            self.resolve_failed_hand_over(ordinal);
            let reason = self.open_operation(name).map(|it| &*it.status.reason);
            let is_homeless = self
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
                _ if is_homeless && (nodes.len() > 1 || self.has_hopeless_claim(ordinal)) => {
                    self.start_afresh(ordinal)
                }
                _ if is_homeless && !self.scenario.provisioned => {
                    self.provide_spares(ordinal, &node)
                }
                Some("IsPrimary") => {
                    let mut peers = (0..self.scenario.replicas).filter(|it| *it != ordinal);
                    if !peers.any(|peer| self.promote(peer).is_some()) {
                        self.perform(Incident::ApprovePrimary, ordinal);
                    }
                }
                Some("NoSpareVolume") => self.provide_spares(ordinal, &node),
                Some("NoNodeForSuccessor" | "CannotMove" | "CannotWipe") => {
                    self.perform(Incident::Cancel, ordinal);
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

    /// For a pod whose volumes are on different nodes. Those that `same-claim` holds for its claims
    /// must go too, or the next claims would take them and be split again.
    fn start_afresh(&mut self, ordinal: usize) {
        let is_held_for_it = |volume: &&Volume| {
            self.scenario.reclaim == Some("same-claim")
                && !volume.meta.annotations.has(keys::REPLACED_BY)
                && (volume.claim_ref.as_ref())
                    .is_some_and(|claim| self.claims_of(ordinal).contains(&claim.name))
        };
        let held = self.store.all().filter(is_held_for_it);
        for name in held.map(|it| it.meta.name.clone()).collect::<Vec<_>>() {
            self.store.delete(Kind::Volume, &name);
        }
        self.perform(Incident::DeleteClaimsAndPod, ordinal);
    }

    fn is_short_of_replicas(&self) -> bool {
        self.store
            .all::<StatefulSet>()
            .any(|set| set.ordinals.len() < self.scenario.replicas)
    }

    pub(super) fn scale_up(&mut self) {
        let set = self.store.get::<StatefulSet>(&NAMES.db).unwrap().clone();
        self.store.put(StatefulSet {
            ordinals: 0..self.scenario.replicas as u32,
            ..set
        });
    }

    pub(super) fn create_operation(&mut self, spec: OperationSpec) {
        let meta = namespaced(&Text::from(&format!("ask-{}", self.store.revision() + 1)));
        self.store.put(Operation {
            meta,
            spec,
            status: Default::default(),
        });
    }

    fn node_under(&self, pod: &str) -> Option<Node> {
        self.store
            .get(self.store.get::<Pod>(pod)?.node.as_ref()?)
            .cloned()
    }

    /// The one that is furthest along, unless that is being taken over.
    pub(super) fn open_operation(&self, pod: &str) -> Option<&Operation> {
        let open = self
            .store
            .all::<Operation>()
            .filter(|it| it.spec.pod == pod && it.is_open());
        open.max_by_key(|it| {
            (
                !it.is_dormant(),
                it.phase().holds_replica(),
                it.phase().precedence(),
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
            spec.approved.retain(|it| !entries.contains(&&**it));
            spec.approved
                .extend(entries.iter().map(|it| it.to_string()));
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

pub(super) fn tainted(mut node: Node, key: &str) -> Node {
    node.taints = [Default::default()].into();
    node.taints[0].key = key.into();
    node
}
