//! What `reseat roll`, `migrate`, `cancel` and `undo` write for a whole set.

use super::HandOverIncident;
use crate::model::Cluster;
use crate::model::objects::NAMES;
use reseat_api::{Action, OperationSpec, RollMember};
use reseat_core::world::views::{Operation, Volume, VolumePhase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RollCommand {
    Replace,
    InPlace,
    /// To the other class: with Move the data comes along, and with Replace it does not.
    Migrate(Action),
    Cancel,
    Undo,
}

impl Cluster {
    pub(super) fn roll(&mut self, command: RollCommand) -> Option<()> {
        let mut spec = OperationSpec::new(Action::Replace, "", "");
        match command {
            RollCommand::Replace => {}
            RollCommand::InPlace => spec.in_place = true,
            RollCommand::Migrate(action) => {
                self.change_hand_over(HandOverIncident::ChangeTemplateClass, 0)?;
                (spec.action, spec.destination.class) =
                    (action, Some(NAMES.classes[1].to_string()));
            }
            RollCommand::Cancel | RollCommand::Undo => {
                self.cancel_members(|op| op.phase().is_before_commit());
                spec.action = (command == RollCommand::Undo).then_some(Action::Restore)?;
            }
        }
        let members =
            (0..self.scenario.replicas).filter_map(|ordinal| self.member(spec.clone(), ordinal));
        let members: Vec<_> = members.collect();
        let roll = Some(RollMember {
            run: format!("run-{}", self.store.revision()),
            size: members.len() as u32,
        });
        for member in members {
            self.create_operation(OperationSpec {
                roll: roll.clone(),
                ..member
            });
        }
        Some(())
    }

    fn member(&self, mut spec: OperationSpec, ordinal: usize) -> Option<OperationSpec> {
        let name = &NAMES.pods[ordinal];
        if spec.action == Action::Restore {
            let rolled = self
                .members()
                .find(|op| *name == op.spec.pod && op.status.committed_at.is_some())?;
            let is_back = |name: &String| {
                self.store
                    .get::<Volume>(name)
                    .is_some_and(|pv| pv.phase == VolumePhase::Bound)
            };
            let displaced = rolled.status.claims.iter().flat_map(|pin| &pin.volume);
            spec.volumes = displaced
                .map(|pv| pv.name.clone())
                .filter(|name| !is_back(name))
                .collect();
            spec.volumes.first()?;
        }
        let request = self.request(spec.action, ordinal)?;
        Some(OperationSpec {
            pod: request.pod,
            pod_uid: request.pod_uid,
            claim_uids: self
                .present_claims(ordinal)
                .map(|pvc| pvc.meta.uid.to_string())
                .collect(),
            ..spec
        })
    }

    /// Cancels a roll that lost a member before it started, as the next `reseat roll` does.
    pub(super) fn cancel_broken_rolls(&mut self) {
        let is_short = |roll: &&RollMember| {
            let members = self
                .members()
                .filter(|op| op.spec.roll.as_ref() == Some(roll));
            members.count() < roll.size as usize
        };
        let broken = self
            .members()
            .flat_map(|op| &op.spec.roll)
            .find(is_short)
            .cloned();
        self.cancel_members(|op| op.is_dormant() && op.spec.roll == broken);
    }

    fn members(&self) -> impl Iterator<Item = &Operation> {
        self.store
            .all::<Operation>()
            .filter(|op| op.spec.roll.is_some())
    }

    fn cancel_members(&mut self, test: impl Fn(&Operation) -> bool) {
        for mut member in self
            .members()
            .filter(|op| test(op))
            .cloned()
            .collect::<Vec<_>>()
        {
            member.spec.cancel = true;
            self.store.put(member);
        }
    }
}
