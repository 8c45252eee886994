//! The settings that vary between schedules, and the healthy cluster that a schedule starts from.

use std::net::Ipv4Addr;
use std::sync::LazyLock;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::json;

use super::commands::{ACTIONS, switchover};
use super::objects::{self, GI, NAMES, RETIRE_TAINT, global, namespaced};
use super::storage::{bound_status, reference};
use super::{Cluster, Store};
use crate::random::Random;
use reseat_api::{Duration, Hook, HookPoint, MoveMode, PolicySpec, ReplaceMode, keys};
use reseat_core::world::views::{
    Budget, Claim, Class, Meta, Pod, PodPhase, Policy, StatefulSet, Volume, VolumePhase,
    VolumeRequest,
};
use reseat_core::world::{Pairs, Text};

pub const KEEP_FOR: Duration = Duration::seconds(600);
pub const MAX_MOVE_PAUSE: Duration = Duration::seconds(600);
pub const NODE_LOSS_AFTER: Duration = Duration::seconds(60);
pub const WIPE_AFTER: Duration = Duration::seconds(60);

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub replicas: usize,
    /// The number of PVCs per pod.
    pub claims: usize,
    pub ordered: bool,
    pub provisioned: bool,
    /// Whether the provisioner names a PV's folder after its PVC.
    pub shares_folders: bool,
    /// The classes' `allowVolumeExpansion`.
    pub expands: bool,
    /// The class's `reseat.dev/reclaim`.
    pub reclaim: Option<&'static str>,
    pub replace_mode: ReplaceMode,
    pub max_unavailable: usize,
    pub keeps: bool,
    pub gated: bool,
    pub holds: bool,
    /// Whether `drainFor` and `settleFor` are above zero.
    pub waits: bool,
    /// The hook's point, and whether it is an approval rather than an HTTP call.
    pub hook: Option<(HookPoint, bool)>,
    /// Whether a PodDisruptionBudget requires all replicas but one.
    pub pdb: bool,
    /// Whether the webhook labels new pods and PVCs.
    pub stamps: bool,
    /// Whether the webhook also rewrites a PVC that the StatefulSet creates during a hand-over.
    pub mutates_claims: bool,
    pub automatic_per_hour: usize,
    /// Whether the application has a primary, which is db-0 at first.
    pub roles: bool,
    /// Whether the policy also selects a pod without a disk.
    pub toolbox: bool,
    pub move_mode: MoveMode,
    /// Whether the PVCs are ReadWriteOncePod.
    pub single_pod: bool,
    /// Whether the policy has an action at BeforeRemove, BeforeStart and OnCancel.
    pub actions: bool,
    pub switches_over: bool,
    /// Whether the PVCs have a field manager other than Kubernetes' controllers.
    pub applies_claims: bool,
    pub declared: Option<super::Declared>,
}

impl Scenario {
    pub const PLAIN: Self = Self {
        replicas: 3,
        claims: 1,
        ordered: false,
        provisioned: true,
        shares_folders: false,
        expands: false,
        declared: None,
        reclaim: None,
        replace_mode: ReplaceMode::OnRequest,
        max_unavailable: 1,
        keeps: true,
        gated: false,
        holds: false,
        waits: false,
        hook: None,
        pdb: false,
        stamps: true,
        mutates_claims: true,
        automatic_per_hour: 10,
        roles: false,
        toolbox: false,
        move_mode: MoveMode::OnRequest,
        single_pod: false,
        actions: false,
        switches_over: false,
        applies_claims: false,
    };

    pub fn random(random: &mut Random) -> Self {
        use HookPoint::{AfterReady, BeforeDrain, BeforeRemove};
        use ReplaceMode::{OnDelete, OnNodeLoss, OnNodeRetire, OnRequest};
        let modes = ["reuse", "same-claim", "wipe", "wipe", "wipe-delete"];
        let pdb = random.one_in(5);
        Self {
            replicas: random.pick(&[1, 2, 2, 2, 2, 3, 3]),
            claims: random.pick(&[1, 1, 1, 2]),
            ordered: random.one_in(5),
            provisioned: !random.one_in(3),
            shares_folders: random.one_in(6),
            reclaim: random.one_in(2).then(|| random.pick(&modes)),
            replace_mode: random.pick(&[
                OnRequest,
                OnNodeLoss,
                OnNodeRetire,
                OnNodeRetire,
                OnDelete,
            ]),
            max_unavailable: random.pick(&[1, 1, 1, 1, 2]),
            keeps: !random.one_in(6),
            gated: random.one_in(4),
            holds: random.one_in(10),
            waits: random.one_in(5),
            hook: (random.one_in(8)).then(|| {
                (
                    random.pick(&[BeforeDrain, BeforeRemove, AfterReady]),
                    random.one_in(2),
                )
            }),
            pdb,
            stamps: !random.one_in(16),
            mutates_claims: random.one_in(2),
            automatic_per_hour: random.pick(&[1, 10, 10]),
            roles: random.one_in(3),
            applies_claims: random.one_in(3),
            // A PodDisruptionBudget would count it as a replica.
            toolbox: !pdb && random.one_in(5),
            ..Self::PLAIN
        }
    }

    pub fn needs_approval_to_commit(&self) -> bool {
        matches!(
            self.hook,
            Some((HookPoint::BeforeDrain | HookPoint::BeforeRemove, true))
        )
    }

    pub(super) fn policy(&self) -> Policy {
        static USUAL: LazyLock<PolicySpec> = LazyLock::new(|| {
            let spec =
                json!({"selector": {"matchLabels": {"app": "db"}}, "retireTaints": [RETIRE_TAINT]});
            serde_json::from_value(spec).unwrap()
        });
        static HOOKS: LazyLock<[Hook; 2]> = LazyLock::new(|| {
            let call =
                json!({"name": "check", "at": "BeforeDrain", "http": {"port": 80, "path": "/"}});
            let approval = json!({"name": "check", "at": "BeforeDrain", "approval": {}});
            serde_json::from_value(json!([call, approval])).unwrap()
        });
        let hook = |(at, is_approval): (HookPoint, bool)| Hook {
            at,
            ..HOOKS[usize::from(is_approval)].clone()
        };
        let wait = Duration::seconds(if self.waits { 5 } else { 0 });
        let mut spec = PolicySpec {
            replace: self.replace_mode,
            move_mode: self.move_mode,
            max_unavailable: IntOrString::Int(self.max_unavailable as i32),
            settle_for: wait,
            drain_for: wait,
            keep_volumes_for: if self.keeps {
                KEEP_FOR
            } else {
                Duration::seconds(0)
            },
            max_move_pause: MAX_MOVE_PAUSE,
            node_loss_after: NODE_LOSS_AFTER,
            traffic_gate: self.gated,
            hooks: self.hook.map(hook).into_iter().collect(),
            storage: self
                .declared
                .iter()
                .map(|declared| declared.entry())
                .collect(),
            ..USUAL.clone()
        };
        spec.hooks
            .extend(ACTIONS.iter().filter(|_| self.actions).cloned());
        spec.primary.switchover = self.switches_over.then(switchover);
        Policy {
            meta: namespaced(&NAMES.db),
            spec,
            status: Default::default(),
        }
    }

    fn class(&self, name: &Text) -> Class {
        let provisioner = if self.provisioned {
            "disk.example"
        } else {
            "kubernetes.io/no-provisioner"
        };
        let mut class = Class {
            meta: global(name),
            provisioner: provisioner.into(),
            allows_expansion: self.expands,
            ..Class::default()
        };
        if let Some(mode) = self.reclaim {
            let wipe_after = WIPE_AFTER.to_string();
            class.meta.annotations = Pairs::from_iter([
                (keys::CONTROLLER_ID, "default"),
                (keys::RECLAIM, mode),
                (keys::WIPE_AFTER, &wipe_after),
            ]);
        }
        class
    }
}

impl Cluster {
    /// Replica n is Ready on node n. A static class has spares for one replica, on the last node.
    pub fn new(scenario: Scenario) -> Self {
        let mut cluster = Self {
            scenario,
            store: Store::default(),
            commands: Vec::new(),
            unready: Vec::new(),
            to_evict: Vec::new(),
            full_nodes: Vec::new(),
            template: VolumeRequest {
                class: Some(NAMES.classes[0].clone()),
                bytes: GI,
                modes: Vec::from_iter(scenario.single_pod.then(|| "ReadWriteOncePod".to_owned()))
                    .into(),
                ..VolumeRequest::default()
            },
            usage: Default::default(),
            deleted_set: None,
            is_holding: false,
            is_slow_to_stop: false,
            primary: scenario.roles.then_some(0),
        };
        cluster.store.now = jiff::Timestamp::constant(1_800_000_000, 0);
        cluster.store.are_claims_applied = scenario.applies_claims;
        let policy = scenario.policy();
        if scenario.pdb {
            let mut budget = Budget {
                meta: namespaced(&NAMES.db),
                ..Budget::default()
            };
            budget.spec.selector = Some(policy.spec.selector.clone());
            budget.status.observed_generation = 1;
            budget.status.desired_healthy = scenario.replicas as i64 - 1;
            cluster.store.put(budget);
        }
        cluster.store.put(policy);
        for name in &NAMES.classes {
            cluster.store.put(scenario.class(name));
        }
        NAMES
            .nodes
            .iter()
            .for_each(|name| cluster.store.put(objects::node(name)));

        cluster.store.put(StatefulSet {
            deletes_scaled_claims: false,
            selector: Default::default(),
            meta: namespaced(&NAMES.db),
            ordinals: 0..scenario.replicas as u32,
            ordered: scenario.ordered,
            pod_template: Pod {
                meta: Meta {
                    labels: NAMES.labels.clone(),
                    ..Meta::default()
                },
                ..Pod::default()
            },
            revision: None,
            partition: 0,
            claim_templates: cluster.claim_templates(),
        });
        (0..scenario.replicas).for_each(|ordinal| cluster.start_replica(ordinal));
        if scenario.toolbox {
            cluster.start_toolbox();
        }
        if !scenario.provisioned {
            (0..scenario.claims)
                .for_each(|_| cluster.add_spare(&NAMES.nodes[2], &NAMES.classes[0]));
        }
        cluster.create_namespace();
        cluster
    }

    fn start_replica(&mut self, ordinal: usize) {
        let node = &NAMES.nodes[ordinal];
        for name in self.claims_of(ordinal) {
            let claim = self.new_claim(name);
            let volume = self.new_volume_for(&claim, node);
            self.store.put(Claim {
                volume: Some(volume.meta.name.clone()),
                status: bound_status(&volume),
                ..claim
            });
            let claim_ref = self.store.get(name).map(reference);
            self.store.put(Volume {
                claim_ref,
                phase: VolumePhase::Bound,
                ..volume
            });
        }
        let pod = self.new_pod(self.store.get(&NAMES.db).unwrap(), ordinal);
        self.store.put(Pod {
            node: Some(node.clone()),
            phase: PodPhase::Running,
            containers_ready: true,
            ready_since: Some(self.store.now),
            ip: Some(Ipv4Addr::LOCALHOST.into()),
            gate_open: pod.gated.then_some(true),
            ..pod
        });
    }

    pub(super) fn add_spare(&mut self, node: &str, class: &Text) {
        self.store.put(Volume {
            phase: VolumePhase::Available,
            ..self.new_volume(node, class, 4 * GI)
        });
    }
}
