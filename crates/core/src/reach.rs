//! What a command reconciles in a cluster with no controller.
//!
//! It starts only the operations that its user has confirmed, and finishes those that an earlier command
//! has started in the same namespace. It ends no keep unless it is `reseat drop`.

use std::collections::BTreeSet;

use crate::operation::Subject;
use crate::reconciler::{Key, Reconciler};
use crate::stored::volume::{Content, keep_until};
use crate::volume::loan;
use crate::wake::all_keys;
use crate::world::views::{Assigned, Claim, Node, Operation, Volume, names_an_area};
use crate::world::{Decision, Effect, Inputs, Text, World};
use reseat_api::{Action, OperationSpec, Phase, Trigger, UNTIL_DROPPED};

#[derive(Clone, Default)]
pub struct Reach {
    /// Empty for all.
    pub namespace: Text,
    /// The names of the operations that the command has requested.
    pub operations: BTreeSet<Text>,
    /// The nodes that it evacuates.
    pub nodes: BTreeSet<Text>,
    /// The PV that it drops.
    pub dropped: Option<Text>,
    /// The command is about to exit, so no further pod may stop.
    pub is_ending: bool,
}

impl Reach {
    fn has_namespace(&self, namespace: &str) -> bool {
        self.namespace.is_empty() || self.namespace == namespace
    }

    /// Wider than `live_data`: a command also runs the move of a mirrored PV that has a copy on its nodes.
    fn evacuates(&self, world: &World, namespace: &Text, spec: &OperationSpec) -> bool {
        let is_local = |pv: &&Volume| {
            pv.path.is_some() || pv.affinity.is_some() && !pv.has_affinity_for(names_an_area)
        };
        let is_on_nodes = |pvc: &Claim| {
            let mut nodes = self
                .nodes
                .iter()
                .filter_map(|name| world.get::<Node>("", name));
            (world.volume_of(pvc).filter(is_local))
                .is_some_and(|pv| nodes.any(|node| pv.is_reachable_from(node)))
        };
        !self.nodes.is_empty()
            && (spec.action == Action::Move || spec.trigger == Trigger::NodeRetired)
            && Subject::named(world, namespace, spec)
                .existing_claims()
                .any(is_on_nodes)
    }

    fn has_requested(&self, world: &World, op: &Operation) -> bool {
        self.operations.contains(&op.meta.name)
            || self.evacuates(world, &op.meta.namespace, &op.spec)
    }

    /// Whether the command acts on this decision.
    pub fn allows(&self, world: &World, key: &Key, decision: &Decision) -> bool {
        self.includes(world, key)
            && decision
                .effect()
                .is_none_or(|effect| self.may_perform(world, effect))
    }

    fn includes(&self, world: &World, key: &Key) -> bool {
        match key.reconciler {
            Reconciler::Operation => {
                let is_included = |op: &Operation| match op.phase().is_waiting() {
                    true if op.is_cancel_requested() => true,
                    true => !self.is_ending && (op.is_pinned() || self.has_requested(world, op)),
                    false => true,
                };
                self.has_namespace(&key.namespace)
                    && world
                        .get(&key.namespace, &key.name)
                        .is_some_and(is_included)
            }
            Reconciler::Pod | Reconciler::Claim | Reconciler::Policy => {
                self.has_namespace(&key.namespace)
            }
            Reconciler::Volume => {
                self.dropped.as_ref() == Some(&key.name)
                    || (world.get("", &key.name)).is_some_and(|pv| self.includes_volume(world, pv))
            }
            Reconciler::Node => self.nodes.contains(&key.name),
            Reconciler::Guard => false,
        }
    }

    fn includes_volume(&self, world: &World, volume: &Volume) -> bool {
        volume.claim_ref.as_ref().is_some_and(|pvc| {
            let is_in_use = (world.get::<Claim>(&pvc.namespace, &pvc.name))
                .is_some_and(|pvc| volume.is_bound_to(pvc));
            let is_unsettled = volume.state().reservation.is_some() || loan::is_for_reading(pvc);
            self.has_namespace(&pvc.namespace)
                && (is_in_use || is_unsettled || keep_until(volume) == Some(UNTIL_DROPPED))
        })
    }

    /// A policy opens operations by itself only for the nodes that the command evacuates.
    fn may_perform(&self, world: &World, effect: &Effect) -> bool {
        match effect {
            Effect::CreateOperation {
                namespace, spec, ..
            } => {
                !self.is_ending
                    && spec.trigger == Trigger::NodeRetired
                    && self.evacuates(world, namespace, spec)
            }
            _ => true,
        }
    }

    fn own_operations<'a>(&self, inputs: Inputs<'a>) -> impl Iterator<Item = &'a Operation> {
        let id = &inputs.settings.controller_id;
        (inputs.world.all::<Operation>(&self.namespace))
            .filter(|op| op.controller_id().is_none() || op.is_assigned_to(id))
    }

    /// What to cancel before the command exits. A copy from a failing disk may not be possible again, so
    /// that move stays. So does one that a policy has opened, which would not open again.
    pub fn unfinished<'a>(&self, inputs: Inputs<'a>) -> Vec<&'a Operation> {
        let is_rescue = |op: &Operation| op.copy().is_some_and(|copy| copy.unreadable.is_some());
        (self.own_operations(inputs))
            .filter(|op| op.can_be_cancelled() && !op.is_cancel_requested() && !is_rescue(op))
            .filter(|op| {
                op.spec.trigger == Trigger::Request && self.has_requested(inputs.world, op)
            })
            .collect()
    }

    /// An operation whose pod may stay down if the command exits now.
    pub fn critical_operation<'a>(&self, inputs: Inputs<'a>) -> Option<&'a Operation> {
        (self.own_operations(inputs))
            .find(|op| op.phase() == Phase::Draining || op.phase().is_removing())
    }

    /// An operation that only waits for its successor. While it is open, its namespace cannot be deleted.
    pub fn recovering_operation<'a>(&self, inputs: Inputs<'a>) -> Option<&'a Operation> {
        (self.own_operations(inputs)).find(|op| op.phase() == Phase::Recovering && !op.is_blocked())
    }

    /// Whether a write is due, or will be once a pod or a PVC is gone.
    pub fn has_work(&self, inputs: Inputs) -> bool {
        let world = inputs.world;
        let is_unsettled = |op: &Operation| {
            let is_reserved = |pv: &Volume| {
                let state = pv.state();
                // A person decides on a copy that is rescued or foreign.
                !matches!(
                    state.copy_content,
                    Some(Content::Rescued | Content::Foreign)
                ) && (state.reservation).is_some_and(|held| op.meta.uid == held.operation)
            };
            match op.phase() {
                Phase::Recovering => op.status.successor.is_none(),
                phase if phase.is_open() => op.is_cancel_requested(),
                _ => op.has_work_left() || world.all("").any(is_reserved),
            }
        };
        let has_write = |key: &Key| {
            self.includes(world, key)
                && (key.decide(inputs).effect())
                    .is_some_and(|effect| self.may_perform(world, effect))
        };
        self.own_operations(inputs).any(is_unsettled) || all_keys(world, "").iter().any(has_write)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::builder::{Builder, NAMESPACE};
    use crate::world::Kind;
    use reseat_api::keys;

    fn reach() -> Reach {
        Reach {
            namespace: NAMESPACE.into(),
            operations: ["asked".into()].into(),
            ..Reach::default()
        }
    }

    #[test]
    #[rustfmt::skip]
    fn a_command_starts_only_its_own_operations_and_finishes_those_that_have_begun() {
        let begun = |phase: &str| json!({"status": {"phase": phase, "withoutPolicy": true}});
        for (name, patch, is_ending, expected) in [
            ("asked", json!({}), false, true),
            ("asked", begun("Copying"), true, false),
            ("other", json!({}), false, false),
            ("other", json!({"spec": {"cancel": true}}), true, true),
            ("other", begun("Copying"), false, true),
            ("other", begun("Removing"), true, true),
        ] {
            let cluster = Builder::database(1).operation(name, "Replace", "db-0");
            let world = cluster.patch(Kind::Operation, name, patch.clone()).world();
            let key = Reconciler::Operation.named(&NAMESPACE.into(), &name.into());

            assert_eq!(Reach { is_ending, ..reach() }.includes(&world, &key), expected, "{name} {patch}");
            assert!(!Reach { namespace: "elsewhere".into(), ..reach() }.includes(&world, &key));
        }
    }

    #[test]
    fn only_a_drop_reconciles_a_pv_whose_keep_could_end() {
        let cluster = || Builder::database(2).kept_volume("old", "node-1");
        let key = Reconciler::Volume.named(&Text::default(), &"old".into());
        let for_ever = cluster().annotate(
            Kind::Volume,
            "old",
            keys::KEEP_UNTIL,
            &UNTIL_DROPPED.to_string(),
        );
        let drop = Reach {
            dropped: Some("old".into()),
            ..reach()
        };

        assert!(!reach().includes(&cluster().world(), &key));
        assert!(reach().includes(&for_ever.world(), &key));
        assert!(drop.includes(&cluster().world(), &key));
    }

    #[test]
    fn a_policy_opens_an_operation_only_for_a_node_that_is_evacuated() {
        let world = Builder::database(2).world();
        let opening = |pod: &str, trigger| Effect::CreateOperation {
            namespace: NAMESPACE.into(),
            name: "new".into(),
            spec: Box::new(OperationSpec {
                trigger,
                ..OperationSpec::new(Action::Replace, pod, &format!("uid-{pod}"))
            }),
        };
        let evacuation = Reach {
            nodes: ["node-0".into()].into(),
            ..Reach::default()
        };

        assert!(evacuation.may_perform(&world, &opening("db-0", Trigger::NodeRetired)));
        assert!(!evacuation.may_perform(&world, &opening("db-1", Trigger::NodeRetired)));
        assert!(!evacuation.may_perform(&world, &opening("db-0", Trigger::NodeLost)));
        assert!(!reach().may_perform(&world, &opening("db-0", Trigger::NodeRetired)));
    }
}
