//! Finds policies that have no effect, or that may delete more data than intended.

use std::collections::{BTreeMap, BTreeSet};

use super::roles::RoleFinder;
use super::storage_index::{StorageIndex, size_of};
use super::{Finding, Severity, Subject};
use crate::explain::remedy::patch_policy;
use crate::operation::hooks::runnable;
use crate::operation::is_own_claim;
use crate::world::advice::on;
use crate::world::views::{Deployment, Meta, Node, Object, Pod, Policy, StatefulSet};
use crate::world::{Kind, Pairs, Text};
use reseat_api::{MoveMode, ReplaceMode, keys};

const KARPENTER_POOL: &str = "karpenter.sh/nodepool";
const KARPENTER_TAINT: &str = "karpenter.sh/disrupted";

struct PolicyCheck<'a> {
    index: &'a StorageIndex<'a>,
    policy: &'a Policy,
    pods: Vec<&'a Pod>,
}

pub fn check(index: &StorageIndex) -> Vec<Finding> {
    let (world, namespace) = (index.world, index.namespace);
    let selecting = |meta: &Meta, labels: &Pairs| {
        world.policies_selecting(&meta.namespace, |key| labels.get(key))
    };
    // A policy also counts as selecting a workload that is scaled to 0.
    let sets = (world.all::<StatefulSet>(namespace))
        .flat_map(|set| selecting(&set.meta, &set.pod_template.meta.labels));
    let deployments = (world.all::<Deployment>(namespace))
        .flat_map(|deployment| selecting(&deployment.meta, &deployment.pod_labels));
    let with_template: BTreeSet<&Text> = sets
        .chain(deployments)
        .map(|policy| &policy.meta.uid)
        .collect();
    let finder = RoleFinder::new(index);
    let (mut findings, mut instances) = (Vec::new(), BTreeSet::new());
    for object in world.objects(Kind::Policy, namespace) {
        let Object::Policy(policy) = object else {
            let subject = Subject::named(Kind::Policy, object.meta());
            let finding = subject.finding(
                Severity::Warning,
                "Undecodable",
                0,
                "reseat cannot read it, so it selects nothing",
            );
            findings.push(finding.fix("To fix it", on("kubectl edit rsp", object.meta())));
            continue;
        };
        let pods = index
            .pods
            .matching(&policy.meta.namespace, &policy.spec.selector);
        let checks = PolicyCheck {
            index,
            policy,
            pods: pods
                .filter(|pod| policy.selects(&pod.meta.labels))
                .collect(),
        };
        let has_template = with_template.contains(&policy.meta.uid);
        let is_first_of_instance = instances.insert(&policy.spec.controller_id);
        let found = [
            checks.selects_nothing().filter(|_| !has_template),
            checks.has_no_controller().filter(|_| is_first_of_instance),
            checks.overlaps(),
            checks.cannot_run_hooks(),
            checks.replaces_unconfirmed(&finder),
            checks.replaces_on_consolidation(),
        ];
        findings.extend(found.into_iter().flatten());
    }
    findings
}

impl PolicyCheck<'_> {
    fn warn(&self, reason: &'static str, message: impl Into<String>) -> Finding {
        let disks = self.pods.iter().flat_map(|pod| self.index.disks_of(pod));
        let disks: BTreeMap<_, _> = disks.map(|disk| (&disk.claim.meta.name, disk)).collect();
        Subject::of(self.policy).finding(
            Severity::Warning,
            reason,
            size_of(disks.into_values()),
            message,
        )
    }

    fn edit(&self) -> String {
        on("kubectl edit rsp", &self.policy.meta)
    }

    fn selects_nothing(&self) -> Option<Finding> {
        self.pods.is_empty().then(|| {
            let (selector, namespace) = (&self.policy.spec.selector, &self.policy.meta.namespace);
            self.warn(
                "SelectsNothing",
                format!("no pod and no pod template has the labels {selector}"),
            )
            .fix(
                "To see the pods' labels",
                format!("kubectl get pods --show-labels -n {namespace}"),
            )
            .fix("To fix its selector", self.edit())
        })
    }

    fn has_no_controller(&self) -> Option<Finding> {
        let installation = self
            .index
            .survey
            .installation(&self.policy.spec.controller_id)?;
        let finding = self.warn(
            "NoController",
            format!(
                "{}, so none of its policies is in force",
                installation.not_running_warning()?
            ),
        );
        let (purpose, command) = installation.advice();
        Some(finding.fix(purpose, command))
    }

    /// Of two overlapping policies, reports the one whose name sorts last.
    fn overlaps(&self) -> Option<Finding> {
        let meta = &self.policy.meta;
        self.pods.iter().find_map(|pod| {
            let policies = (self.index.world)
                .policies_selecting(&meta.namespace, |key| pod.meta.labels.get(key));
            let first = policies
                .first()
                .filter(|policy| policy.meta.uid != meta.uid)?;
            let message = format!(
                "policy {} also selects pod {}, which is therefore never replaced or moved",
                first.meta.name, pod.meta.name
            );
            Some(
                self.warn("PoliciesOverlap", message)
                    .fix("To narrow its selector", self.edit()),
            )
        })
    }

    fn cannot_run_hooks(&self) -> Option<Finding> {
        const REASON: &str = "HooksCannotRun";
        let (spec, mut conditions) = (&self.policy.spec, self.policy.status.conditions.iter());
        if let Some(condition) = conditions
            .find(|condition| condition.type_ == runnable::CONDITION && condition.status == "False")
        {
            // The condition's message may end with "; to PURPOSE: COMMAND".
            let advice = (condition.message.rsplit_once("; to "))
                .and_then(|(message, rest)| Some((message, rest.split_once(": ")?)));
            return Some(match advice {
                Some((message, (purpose, command))) => self
                    .warn(REASON, message)
                    .fix(&format!("To {purpose}"), command.into()),
                None => self
                    .warn(REASON, &condition.message)
                    .fix("To change its hooks", self.edit()),
            });
        }
        let hook = spec.hooks.iter().find(|hook| hook.http.is_some())?;
        let pod = self.pods.iter().find(|pod| pod.host_network)?;
        let installation = self.index.survey.installation(&spec.controller_id)?;
        (installation.are_settings_known && !installation.settings.allow_host_network_hooks).then(|| {
            let message = format!(
                "pod {} uses the host's network, so hook {} fails until reseat runs with --allow-host-network-hooks",
                pod.meta.name, hook.name
            );
            self.warn(REASON, message).fix("Or to change the hook", self.edit())
        })
    }

    /// The pods whose PVCs the policy would replace automatically.
    fn replaceable_pods(&self) -> impl Iterator<Item = &Pod> {
        let (index, is_any_disk) = (
            self.index,
            self.policy.spec.replace == ReplaceMode::OnDelete,
        );
        self.pods.iter().copied().filter(move |pod| {
            !pod.meta.has_keep()
                && index.disks_of(pod).any(|disk| {
                    (is_any_disk || disk.volume.host.is_some())
                        && !disk.claim.meta.has_keep()
                        && is_own_claim(index.world, pod, disk.claim)
                })
        })
    }

    fn replaces_unconfirmed(&self, finder: &RoleFinder) -> Option<Finding> {
        let spec = &self.policy.spec;
        if spec.replace < ReplaceMode::OnNodeLoss || !spec.hooks.is_empty() {
            return None;
        }
        self.replaceable_pods().next()?;
        let lacks_primary = finder.with_roles(self.policy, &self.pods, |roles| {
            let known = roles.known_primaries();
            let primaries =
                (self.pods.iter()).filter(|pod| known.iter().any(|name| pod.meta.name == *name));
            let with_primary: BTreeSet<&str> = primaries.map(|pod| roles.shard_of(pod)).collect();
            self.replaceable_pods()
                .any(|pod| !with_primary.contains(roles.shard_of(pod)))
        });
        lacks_primary.then(|| {
            let message = format!(
                "with replace: {} it empties replicas automatically, but no primary or hook confirms that they are copies; if they are shards, their data is lost",
                spec.replace.as_str()
            );
            self.warn("CopiesUnconfirmed", message)
                .fix("To add a hook or a primary.selector", self.edit())
                .fix("Or to replace only when a person asks", patch_policy(&self.policy.meta, "replace", "on-request"))
        })
    }

    /// Karpenter drains healthy nodes to save money, and its taint can count as a retirement.
    fn replaces_on_consolidation(&self) -> Option<Finding> {
        let spec = &self.policy.spec;
        let is_trigger = spec
            .retire_taints
            .iter()
            .any(|taint| taint == KARPENTER_TAINT);
        if spec.replace < ReplaceMode::OnNodeRetire
            || spec.move_mode == MoveMode::OnNodeRetire
            || !is_trigger
        {
            return None;
        }
        let is_exempt = |meta: &Meta| meta.annotations.get(keys::DO_NOT_DISRUPT) == Some("true");
        let may_be_drained =
            |node: &&Node| node.meta.labels.has(KARPENTER_POOL) && !is_exempt(&node.meta);
        let mut pods = self.replaceable_pods().filter(|pod| !is_exempt(&pod.meta));
        let (pod, node) = pods
            .find_map(|pod| Some((pod, self.index.world.node_of(pod).filter(may_be_drained)?)))?;
        let message = format!(
            "Karpenter manages node {}, and may drain it only to save money; {} would then start on an empty disk",
            node.meta.name, pod.meta.name
        );
        let patch = |field, value| patch_policy(&self.policy.meta, field, value);
        Some(
            self.warn("ReplacedOnConsolidation", message)
                .fix("To move the data instead", patch("move", "on-node-retire"))
                .fix(
                    "Or to replace only after a node's loss",
                    patch("replace", "on-node-loss"),
                ),
        )
    }
}
