//! What `reseat roll`, `migrate`, `cancel` and `undo` write for a whole StatefulSet.

use super::{Flags, GroupIncident};
use crate::model::Cluster;
use crate::model::objects::{GI, NAMES};
use reseat_api::{Action, OperationSpec, RollMember};
use reseat_core::explain::forecast::Migration;
use reseat_core::world::views::{Operation, Pod, Volume, VolumePhase};
use reseat_core::world::{Kind, Text, World};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RollCommand {
    Replace,
    InPlace,
    /// With `--class`, `--size` or both. Move copies the data, and Replace is `--empty`.
    Migrate(Action, Flags),
    Cancel,
    Undo,
}

impl Cluster {
    pub(super) fn roll(&mut self, command: RollCommand) -> Option<()> {
        if matches!(command, RollCommand::Cancel | RollCommand::Undo) {
            self.cancel_members(|op| op.phase().is_before_commit());
        }
        let pods = &NAMES.pods[..self.scenario.replicas];
        let replace = |pod: &Text| OperationSpec {
            in_place: command == RollCommand::InPlace,
            ..OperationSpec::new(Action::Replace, pod, "")
        };
        let specs: Vec<OperationSpec> = match command {
            RollCommand::Replace | RollCommand::InPlace => pods.iter().map(replace).collect(),
            RollCommand::Migrate(action, flags) => self.migrate(action, flags)?,
            RollCommand::Undo => pods.iter().filter_map(|pod| self.undo_of(pod)).collect(),
            RollCommand::Cancel => return Some(()),
        };
        let members: Vec<_> = specs
            .into_iter()
            .filter_map(|spec| self.with_uids(spec))
            .collect();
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

    /// Recreates the StatefulSet with new templates, and returns the requests that the CLI's own code makes.
    fn migrate(&mut self, action: Action, flags: Flags) -> Option<Vec<OperationSpec>> {
        if flags.class {
            self.template.class = Some(NAMES.classes[1].clone());
        }
        if let Some(size) = flags.size {
            self.template.bytes = size * GI;
        }
        self.change_group(GroupIncident::RecreateSet, 0)?;
        let mut world = World::default();
        for object in Kind::ALL
            .into_iter()
            .flat_map(|kind| self.store.objects(kind))
        {
            world.put(object.clone());
        }
        let size = flags.size.map(|size| format!("{size}Gi"));
        let migration = Migration {
            templates: &[],
            action,
            shrinks: flags.size.is_some(),
            size: size.as_deref(),
            from_class: None,
        };
        Some(migration.requests(&world, self.store.get(&NAMES.db)?).0)
    }

    /// None if the roll has not replaced any PV of the replica, or all of them are bound again.
    fn undo_of(&self, pod: &str) -> Option<OperationSpec> {
        let rolled = self
            .members()
            .find(|op| op.spec.pod == pod && op.status.committed_at.is_some())?;
        let is_bound = |name: &String| {
            (self.store.get::<Volume>(name)).is_some_and(|pv| pv.phase == VolumePhase::Bound)
        };
        let replaced = rolled.status.claims.iter().flat_map(|pin| &pin.volume);
        let volumes: Vec<_> = replaced
            .map(|pv| pv.name.clone())
            .filter(|name| !is_bound(name))
            .collect();
        (!volumes.is_empty()).then(|| OperationSpec {
            volumes,
            ..OperationSpec::new(Action::Restore, pod, "")
        })
    }

    /// Adds the UIDs of the replica's pod and PVCs.
    fn with_uids(&self, spec: OperationSpec) -> Option<OperationSpec> {
        let ordinal = NAMES.pods.iter().position(|name| *name == spec.pod)?;
        let pod = self.store.get::<Pod>(&spec.pod);
        Some(OperationSpec {
            pod_uid: pod.map(|pod| pod.meta.uid.to_string()).unwrap_or_default(),
            claim_uids: (self.present_claims(ordinal))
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
