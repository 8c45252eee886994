//! Policies that do nothing, or more than their authors may have meant.

use std::collections::{BTreeMap, BTreeSet};

use super::estate::{Estate, patch_policy, size_of};
use super::roles::RoleFinder;
use super::{Finding, Severity, Subject};
use crate::explain::forecast::{INSTALL, Liveness};
use crate::operation::hooks::runnable;
use crate::operation::is_own_claim;
use crate::world::advice::on;
use crate::world::views::{Deployment, Meta, Node, Object, Pod, Policy, StatefulSet};
use crate::world::{Kind, Pairs, Text};
use reseat_api::{MoveMode, ReplaceMode, keys};

const KARPENTER_POOL: &str = "karpenter.sh/nodepool";
const KARPENTER_TAINT: &str = "karpenter.sh/disrupted";

struct Case<'a> {
    estate: &'a Estate<'a>,
    policy: &'a Policy,
    pods: Vec<&'a Pod>,
}

pub fn check(estate: &Estate) -> Vec<Finding> {
    let (world, namespace) = (estate.world, estate.namespace);
    let selecting = |meta: &Meta, labels: &Pairs| {
        world.policies_selecting(&meta.namespace, |key| labels.get(key))
    };
    // A workload that is scaled to 0 is selected all the same.
    let sets = (world.all::<StatefulSet>(namespace))
        .flat_map(|it| selecting(&it.meta, &it.pod_template.meta.labels));
    let deployments =
        (world.all::<Deployment>(namespace)).flat_map(|it| selecting(&it.meta, &it.pod_labels));
    let with_template: BTreeSet<&Text> = sets.chain(deployments).map(|it| &it.meta.uid).collect();
    let finder = RoleFinder::new(estate);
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
            findings.push(finding.fix("To mend it", on("kubectl edit rsp", object.meta())));
            continue;
        };
        let pods = estate
            .pods
            .matching(&policy.meta.namespace, &policy.spec.selector);
        let case = Case {
            estate,
            policy,
            pods: pods.filter(|it| policy.selects(&it.meta.labels)).collect(),
        };
        let found = [
            (!with_template.contains(&policy.meta.uid))
                .then(|| case.selects_nothing())
                .flatten(),
            instances
                .insert(&policy.spec.controller_id)
                .then(|| case.has_no_controller())
                .flatten(),
            case.overlaps(),
            case.cannot_run_hooks(),
            case.replaces_unconfirmed(&finder),
            case.replaces_on_consolidation(),
        ];
        findings.extend(found.into_iter().flatten());
    }
    findings
}

impl Case<'_> {
    fn warn(&self, reason: &'static str, message: impl Into<String>) -> Finding {
        let disks = self.pods.iter().flat_map(|pod| self.estate.disks_of(pod));
        let disks: BTreeMap<_, _> = disks.map(|it| (&it.claim.meta.name, it)).collect();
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
            .fix("To mend its selector", self.edit())
        })
    }

    fn has_no_controller(&self) -> Option<Finding> {
        let installation = self
            .estate
            .survey
            .installation(&self.policy.spec.controller_id)?;
        let finding = self.warn(
            "NoController",
            format!(
                "{}, so none of its policies is in force",
                installation.absence()?
            ),
        );
        Some(match installation.liveness {
            Liveness::NotInstalled => finding.fix("To install it", INSTALL.into()),
            _ => finding.fix(
                "To see its pods",
                format!("kubectl get pods -n {}", installation.settings.namespace),
            ),
        })
    }

    /// Told of the later of two policies by name.
    fn overlaps(&self) -> Option<Finding> {
        let meta = &self.policy.meta;
        self.pods.iter().find_map(|pod| {
            let policies = (self.estate.world)
                .policies_selecting(&meta.namespace, |key| pod.meta.labels.get(key));
            let first = policies.first().filter(|it| it.meta.uid != meta.uid)?;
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
        if let Some(condition) =
            conditions.find(|it| it.type_ == runnable::CONDITION && it.status == "False")
        {
            // A message ends with a purpose, a colon and a command.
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
        let hook = spec.hooks.iter().find(|it| it.http.is_some())?;
        let pod = self.pods.iter().find(|it| it.host_network)?;
        let installation = self.estate.survey.installation(&spec.controller_id)?;
        (installation.are_settings_known && !installation.settings.allow_host_network_hooks).then(|| {
            let message = format!(
                "pod {} uses the host's network, so hook {} fails until reseat runs with --allow-host-network-hooks",
                pod.meta.name, hook.name
            );
            self.warn(REASON, message).fix("Or to change the hook", self.edit())
        })
    }

    /// The pods with claims that the policy would replace of its own accord.
    fn exposed(&self) -> impl Iterator<Item = &Pod> {
        let (estate, is_any_disk) = (
            self.estate,
            self.policy.spec.replace == ReplaceMode::OnDelete,
        );
        self.pods.iter().copied().filter(move |pod| {
            !pod.meta.has_keep()
                && estate.disks_of(pod).any(|disk| {
                    (is_any_disk || disk.volume.host.is_some())
                        && !disk.claim.meta.has_keep()
                        && is_own_claim(estate.world, pod, disk.claim)
                })
        })
    }

    fn replaces_unconfirmed(&self, finder: &RoleFinder) -> Option<Finding> {
        let spec = &self.policy.spec;
        if spec.replace < ReplaceMode::OnNodeLoss || !spec.hooks.is_empty() {
            return None;
        }
        self.exposed().next()?;
        let lacks_primary = finder.with_roles(self.policy, &self.pods, |roles| {
            let known = roles.known_primaries();
            let primaries =
                (self.pods.iter()).filter(|pod| known.iter().any(|name| pod.meta.name == *name));
            let led: BTreeSet<&str> = primaries.map(|pod| roles.shard_of(pod)).collect();
            self.exposed().any(|pod| !led.contains(roles.shard_of(pod)))
        });
        lacks_primary.then(|| {
            let message = format!(
                "with replace: {} it empties replicas unattended, but no primary and no hook speaks for their data; if they are shards, that data is gone",
                spec.replace.as_str()
            );
            self.warn("CopiesUnconfirmed", message)
                .fix("To add a hook or a primary.selector", self.edit())
                .fix("Or to replace only when a person asks", patch_policy(&self.policy.meta, "replace", "on-request"))
        })
    }

    /// Karpenter drains healthy nodes to save money, with a taint that reads as retirement.
    fn replaces_on_consolidation(&self) -> Option<Finding> {
        let spec = &self.policy.spec;
        let is_trigger = spec.retire_taints.iter().any(|it| it == KARPENTER_TAINT);
        if spec.replace < ReplaceMode::OnNodeRetire
            || spec.move_mode == MoveMode::OnNodeRetire
            || !is_trigger
        {
            return None;
        }
        let is_spared = |meta: &Meta| meta.annotations.get(keys::DO_NOT_DISRUPT) == Some("true");
        let is_at_stake =
            |node: &&Node| node.meta.labels.has(KARPENTER_POOL) && !is_spared(&node.meta);
        let mut pods = self.exposed().filter(|pod| !is_spared(&pod.meta));
        let (pod, node) =
            pods.find_map(|pod| Some((pod, self.estate.world.node_of(pod).filter(is_at_stake)?)))?;
        let message = format!(
            "Karpenter manages node {}, and may drain it only to save money; {} would then start on an empty disk",
            node.meta.name, pod.meta.name
        );
        let patch = |field, value| patch_policy(&self.policy.meta, field, value);
        Some(
            self.warn("ReplacedOnConsolidation", message)
                .fix(
                    "To take the data along instead",
                    patch("move", "on-node-retire"),
                )
                .fix(
                    "Or to replace only after a node's loss",
                    patch("replace", "on-node-loss"),
                ),
        )
    }
}
