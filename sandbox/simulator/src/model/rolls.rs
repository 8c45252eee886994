//! What `reseat roll`, `migrate`, `cancel` and `undo` write for a whole set.

use super::objects::NAMES;
use super::{Cluster, Twist};
use reseat_api::{Action, OperationSpec, RollMember};
use reseat_core::world::views::{Operation, Volume, VolumePhase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rolling {
    Replace,
    InPlace,
    /// To the other class: with Move the data comes along, and with Replace it does not.
    Migrate(Action),
    Cancel,
    Undo,
}

impl Cluster {
    pub(super) fn roll(&mut self, rolling: Rolling) -> Option<()> {
        let mut spec = OperationSpec::new(Action::Replace, "", "");
        match rolling {
            Rolling::Replace => {}
            Rolling::InPlace => spec.in_place = true,
            Rolling::Migrate(action) => {
                self.twist(Twist::ChangeTemplateClass, 0)?;
                (spec.action, spec.destination.class) =
                    (action, Some(NAMES.classes[1].to_string()));
            }
            Rolling::Cancel | Rolling::Undo => {
                self.cancel_members(|it| it.phase().is_before_commit());
                spec.action = (rolling == Rolling::Undo).then_some(Action::Restore)?;
            }
        }
        let members = (0..self.scenario.replicas).filter_map(|it| self.member(spec.clone(), it));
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
                .find(|it| *name == it.spec.pod && it.status.committed_at.is_some())?;
            let is_back = |name: &String| {
                self.store
                    .get::<Volume>(name)
                    .is_some_and(|it| it.phase == VolumePhase::Bound)
            };
            let displaced = rolled.status.claims.iter().flat_map(|pin| &pin.volume);
            spec.volumes = displaced
                .map(|it| it.name.clone())
                .filter(|it| !is_back(it))
                .collect();
            spec.volumes.first()?;
        }
        let request = self.request(spec.action, ordinal)?;
        Some(OperationSpec {
            pod: request.pod,
            pod_uid: request.pod_uid,
            claim_uids: self
                .present_claims(ordinal)
                .map(|it| it.meta.uid.to_string())
                .collect(),
            ..spec
        })
    }

    /// A roll that has lost a member before it began never does, and the next command cancels it.
    pub(super) fn cancel_broken_rolls(&mut self) {
        let is_short = |roll: &&RollMember| {
            let members = self
                .members()
                .filter(|it| it.spec.roll.as_ref() == Some(roll));
            members.count() < roll.size as usize
        };
        let broken = self
            .members()
            .flat_map(|it| &it.spec.roll)
            .find(is_short)
            .cloned();
        self.cancel_members(|it| it.is_dormant() && it.spec.roll == broken);
    }

    fn members(&self) -> impl Iterator<Item = &Operation> {
        self.store
            .all::<Operation>()
            .filter(|it| it.spec.roll.is_some())
    }

    fn cancel_members(&mut self, test: impl Fn(&Operation) -> bool) {
        for mut member in self
            .members()
            .filter(|it| test(it))
            .cloned()
            .collect::<Vec<_>>()
        {
            member.spec.cancel = true;
            self.store.put(member);
        }
    }
}
