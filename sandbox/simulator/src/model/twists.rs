//! What calls for a hand-over or gets in the way of one, and how people clear up after it.

use super::objects::{GI, NAMES};
use super::{Cluster, Denial, Incident, Upheaval, storage};
use reseat_api::{Action, Destination, OperationSpec, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::{Claim, Operation, Pod, PodPhase, Volume, VolumePhase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Twist {
    /// A replacement to the node of this number, the other class, or this many Gi.
    Choose {
        node: Option<usize>,
        class: bool,
        size: Option<u64>,
    },
    /// An undo that names the volume that was lost first.
    UndoOldest,
    GrowTemplate,
    ChangeTemplateClass,
    ExpandClaim,
    Deny(Denial),
    Allow,
    DeleteChosenVolume,
}

impl Cluster {
    pub(super) fn twist(&mut self, twist: Twist, ordinal: usize) -> Option<()> {
        match twist {
            Twist::Choose { node, class, size } => {
                let destination = Destination {
                    node: node.map(|it| NAMES.nodes[it].to_string()),
                    zone: None,
                    claims: Vec::new(),
                    class: class.then(|| NAMES.classes[1].to_string()),
                    size: size.map(|it| format!("{it}Gi")),
                };
                let spec = self.request(Action::Replace, ordinal)?;
                self.create_operation(OperationSpec {
                    destination,
                    ..spec
                });
            }
            Twist::UndoOldest => {
                let oldest = self.kept_for(ordinal).next()?.meta.name.to_string();
                let spec = self.request(Action::Restore, ordinal)?;
                self.create_operation(OperationSpec {
                    volumes: vec![oldest],
                    ..spec
                });
            }
            Twist::GrowTemplate => {
                self.template.bytes = 2 * GI;
                self.upheave(Upheaval::RecreateSet, ordinal)?;
            }
            Twist::ChangeTemplateClass => {
                self.template.class = Some(NAMES.classes[1].clone());
                self.upheave(Upheaval::RecreateSet, ordinal)?;
            }
            Twist::ExpandClaim => {
                let mut claim = self.store.get::<Claim>(&NAMES.claims[ordinal][0])?.clone();
                let mut volume = self.store.volume_of(&claim)?.clone();
                (claim.request.bytes, volume.bytes) = (3 * GI, volume.bytes.max(3 * GI));
                self.store.put(claim);
                self.store.put(volume);
            }
            Twist::Deny(denial) => self.store.denial = Some(denial),
            Twist::Allow => self.store.denial = None,
            Twist::DeleteChosenVolume => {
                let pins = &self.open_operation(&NAMES.pods[ordinal])?.status.claims;
                let chosen = pins.iter().rev().find_map(|pin| pin.chosen())?;
                let is_idle = |volume: &&Volume| {
                    volume.phase != VolumePhase::Bound
                        && !self.store.all().any(|claim| volume.is_bound_to(claim))
                };
                let name = self
                    .store
                    .get(&chosen.name)
                    .filter(is_idle)?
                    .meta
                    .name
                    .clone();
                self.store.delete(Kind::Volume, &name);
            }
        }
        Some(())
    }

    /// As the commands would put it. Only an undo and a move can do without a pod.
    pub(super) fn request(&self, action: Action, ordinal: usize) -> Option<OperationSpec> {
        let name = &NAMES.pods[ordinal];
        if let Some(pod) = self.store.get::<Pod>(name) {
            return Some(OperationSpec::new(action, name, &pod.meta.uid));
        }
        let volumes = match action {
            Action::Restore => vec![self.kept_for(ordinal).last()?.meta.name.to_string()],
            Action::Move => self.present_claims(ordinal).next().map(|_| Vec::new())?,
            _ => return None,
        };
        Some(OperationSpec {
            volumes,
            claim_uids: (self.present_claims(ordinal))
                .map(|it| it.meta.uid.to_string())
                .collect(),
            ..OperationSpec::new(action, name, "")
        })
    }

    fn kept_for(&self, ordinal: usize) -> impl Iterator<Item = &Volume> {
        self.store.all::<Volume>().filter(move |it| {
            it.meta.annotations.has(keys::ORIGINAL_POLICY)
                && it.names(&NAMES.namespace, &NAMES.claims[ordinal][0])
        })
    }

    pub(super) fn present_claims(&self, ordinal: usize) -> impl Iterator<Item = &Claim> {
        (self.claims_of(ordinal).iter()).filter_map(|name| self.store.get(name))
    }

    /// Whether a claim that no operation looks after waits for a volume that will never come.
    pub(super) fn has_hopeless_claim(&self, ordinal: usize) -> bool {
        let is_tied = |claim: &Claim| {
            claim.volume.is_some()
                || !self.scenario.provisioned && claim.meta.annotations.has(keys::SELECTED_NODE)
        };
        let operation = self.open_operation(&NAMES.pods[ordinal]);
        operation.is_none_or(|it| {
            it.status.claims.iter().all(|pin| pin.chosen().is_none())
                || it.status.committed_at.is_none()
        }) && (self.present_claims(ordinal))
            .any(|it| is_tied(it) && self.store.volume_of(it).is_none())
    }

    /// Tries one undo, as the message of a failed hand-over advises. If that does not help, deletes the operation.
    pub(super) fn resolve_failed_hand_over(&mut self, ordinal: usize) {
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
        let failed = failed.meta.name.clone();
        match undo.filter(|_| !was_tried) {
            Some(spec) => self.create_operation(spec),
            None => self.store.delete(Kind::Operation, &failed),
        }
    }

    /// Deletes a pod that was sent to another node than its volume is on.
    pub(super) fn reschedule(&mut self, ordinal: usize) {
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

    /// Spares for the claims that the replica has, or that its waiting operation would give it.
    pub(super) fn provide_spares(&mut self, ordinal: usize, node: &str) {
        let waiting = (self.open_operation(&NAMES.pods[ordinal]))
            .filter(|it| it.status.reason == "NoSpareVolume");
        let destination = waiting.map(|it| it.spec.destination.clone());
        let stays_in_class =
            waiting.is_some_and(|it| it.is_move() && it.spec.destination.class.is_none());
        let classes: Vec<_> = match destination.as_ref().filter(|_| !stays_in_class) {
            Some(it) => vec![
                (it.class.as_ref().map(Into::into)).or(self.template.class.clone());
                self.scenario.claims
            ],
            // A move stays in the class of the volume.
            None => (self.present_claims(ordinal))
                .map(|claim| {
                    let volume = claim.volume.as_ref().filter(|_| stays_in_class);
                    let volume = volume.and_then(|it| self.store.get::<Volume>(it));
                    (volume.map(|it| it.class.clone())).or(claim.request.class.clone())
                })
                .collect(),
        };
        let chosen = destination.and_then(|it| it.node);
        for class in classes.iter().flatten() {
            self.add_spare(chosen.as_deref().unwrap_or(node), class);
        }
    }
}
