//! Metrics that describe the controller's work. Gauges are counted afresh for each scrape.

use std::collections::HashMap;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Controller;
use crate::metrics;
use reseat_api::{CopyStatus, Phase, Reason};
use reseat_core::holder::{self, Holder};
use reseat_core::operation::storage;
use reseat_core::reconciler::Reconciler;
use reseat_core::stored::volume::{Transition, Wipe, replaced_by};
use reseat_core::world::views::{Assigned, Object, Operation, Policy, Volume};
use reseat_core::world::{Binding, Effect, Kind, World};

const VOLUME_STATES: [&str; 4] = ["kept", "wipe-pending", "wiping", "stuck"];

impl Controller {
    /// The text for /metrics.
    pub fn render_metrics(&self) -> String {
        // Two scrapes at once must not see each other's half-counted gauges.
        static SCRAPING: Mutex<()> = Mutex::new(());
        let _scraping = SCRAPING.lock();
        self.update_metrics();
        metrics::render()
    }

    fn update_metrics(&self) {
        let world = self.cache.world();
        for kind in Kind::ALL {
            let objects = || world.objects(kind, "");
            let undecodable = objects().filter(|object| matches!(object, Object::Undecodable(_)));
            let label = [kind.plural()];
            metrics::CACHED_OBJECTS
                .with_label_values(&label)
                .set(objects().count() as i64);
            metrics::UNDECODABLE_OBJECTS
                .with_label_values(&label)
                .set(undecodable.count() as i64);
        }
        for reconciler in Reconciler::ALL {
            let (label, depth) = ([reconciler.as_str()], self.queues.of(reconciler).depth());
            metrics::QUEUE_DEPTH
                .with_label_values(&label)
                .set(depth as i64);
            metrics::RECONCILE_ERRORS.with_label_values(&label);
        }
        metrics::CACHE_RESETS.inc_by(0);
        metrics::LEADER.set(self.leadership.is_leader().into());
        let runtime = tokio::runtime::Handle::current();
        metrics::TASKS.set(runtime.metrics().num_alive_tasks() as i64);
        metrics::AUTOMATION_HALTED.set(0);
        metrics::COPY_REMAINING_BYTES.set(0);
        for gauges in [
            &metrics::OPERATIONS,
            &metrics::OPERATION_OLDEST,
            &metrics::POLICY_REPLICAS,
            &metrics::POLICY_AVAILABLE_REPLICAS,
            &metrics::POLICY_OPERATIONS,
            &metrics::POLICY_OPERATION_OLDEST,
            &metrics::POLICY_VOLUMES,
            &metrics::POLICY_STORAGE_PROBLEMS,
            &metrics::NODE_HELD,
            &metrics::WAITS,
            &metrics::VOLUMES,
            &metrics::VOLUME_BYTES,
        ] {
            gauges.reset();
        }
        if self.queues.is_open() {
            self.count_replicas(&world);
            self.count_operations(&world);
            self.count_waits(&world);
            self.count_held_nodes(&world);
        }
    }

    fn count_replicas(&self, world: &World) {
        let policies = world.all::<Policy>("");
        for policy in policies.filter(|policy| policy.is_assigned_to(&self.settings.controller_id))
        {
            let (labels, status) = (
                [&*policy.meta.namespace, &*policy.meta.name],
                &policy.status,
            );
            metrics::POLICY_REPLICAS
                .with_label_values(&labels)
                .set(status.replicas);
            metrics::POLICY_AVAILABLE_REPLICAS
                .with_label_values(&labels)
                .set(status.available_replicas);
            let problems = status
                .conditions
                .iter()
                .filter(|condition| storage::is_problem(condition));
            let at_limit = status.storage.iter().filter(|storage| storage.at_limit);
            let states = (problems.map(|condition| (&*condition.type_, &*condition.reason)))
                .chain(at_limit.map(|_| (storage::GROWTH_CONDITION, storage::AT_LIMIT)));
            for (condition, reason) in states {
                metrics::POLICY_STORAGE_PROBLEMS
                    .with_label_values(&[labels[0], labels[1], condition, reason])
                    .set(1);
            }
        }
    }

    fn count_operations(&self, world: &World) {
        let (id, now) = (&self.settings.controller_id, Timestamp::now());
        for operation in world
            .all::<Operation>("")
            .filter(|op| op.is_assigned_to(id))
        {
            let (phase, reason) = (
                operation.phase().as_str(),
                Reason::parse(&operation.status.reason),
            );
            let why = reason.map_or("Other", Reason::as_str);
            metrics::OPERATIONS.with_label_values(&[phase, why]).inc();
            if let Some(copy) = operation
                .copy()
                .filter(|copy| operation.is_copying() && !copy.done)
            {
                metrics::COPY_REMAINING_BYTES.add(
                    copy.total_bytes
                        .saturating_sub(copy.done_bytes)
                        .min(1 << 56) as i64,
                );
            }
            if reason == Some(Reason::AutomationHalted) {
                metrics::AUTOMATION_HALTED.set(1);
            }
            if !operation.is_open() && !operation.has_failed_hand_over() {
                continue;
            }
            let (namespace, policy) = (&*operation.meta.namespace, policy_of(world, operation));
            let labels = [namespace, policy, phase, why];
            metrics::POLICY_OPERATIONS.with_label_values(&labels).inc();
            if let Some(since) = operation.status.phase_since {
                for oldest in [
                    metrics::OPERATION_OLDEST.with_label_values(&[phase]),
                    metrics::POLICY_OPERATION_OLDEST.with_label_values(&labels),
                ] {
                    oldest.set(oldest.get().max(now.duration_since(since).as_secs()));
                }
            }
        }
    }

    fn count_held_nodes(&self, world: &World) {
        for node in holder::held_nodes(world, &self.settings) {
            if let Some(budget) = Holder::of(world, &self.settings, &node).budget {
                let held = Timestamp::now().duration_since(budget.meta.created);
                metrics::NODE_HELD
                    .with_label_values(&[&*node])
                    .set(held.as_secs());
            }
        }
    }

    fn count_waits(&self, world: &World) {
        for state in VOLUME_STATES {
            metrics::VOLUMES.with_label_values(&[state]);
            metrics::VOLUME_BYTES.with_label_values(&[state]);
        }
        let operations: HashMap<&str, &Operation> = world
            .all::<Operation>("")
            .map(|op| (&*op.meta.uid, op))
            .collect();
        for (key, verdict) in self.waits.lock().iter() {
            metrics::WAITS
                .with_label_values(&[key.reconciler.as_str(), verdict.reason.as_str()])
                .inc();
            let volume = world
                .get::<Volume>("", &key.name)
                .filter(|_| key.reconciler == Reconciler::Volume);
            if let (Some(volume), Some(state)) = (volume, volume_state(verdict.reason)) {
                metrics::VOLUMES.with_label_values(&[state]).inc();
                metrics::VOLUME_BYTES
                    .with_label_values(&[state])
                    .add(volume.bytes.min(1 << 56) as i64);
                let namespace = volume.claim_ref.as_ref().map_or("", |pvc| &pvc.namespace);
                let operation = replaced_by(volume).and_then(|uid| operations.get(uid));
                let policy = operation.map_or("", |op| policy_of(world, op));
                metrics::POLICY_VOLUMES
                    .with_label_values(&[namespace, policy, state])
                    .inc();
            }
        }
    }
}

/// Empty once the policy is deleted: its series end, and what it left behind still counts.
fn policy_of<'a>(world: &'a World, operation: &Operation) -> &'a str {
    let policy = world.get::<Policy>(&operation.meta.namespace, &operation.status.policy);
    policy.map_or("", |policy| &policy.meta.name)
}

fn volume_state(reason: Reason) -> Option<&'static str> {
    match reason {
        Reason::VolumeKept
        | Reason::KeptForSuccessor
        | Reason::VolumeReserved
        | Reason::VolumeBorrowed => Some("kept"),
        Reason::WipeScheduled | Reason::WaitingForAgent => Some("wipe-pending"),
        Reason::Wiping => Some("wiping"),
        _ => reason.is_warning().then_some("stuck"),
    }
}

/// Counts a write that succeeded. `before` is its target as it was.
pub fn count(effect: &Effect, before: Option<&Object>) {
    if let (Effect::SetOperationStatus(_, status), Some(Object::Operation(operation))) =
        (effect, before)
        && let Some((old, new)) = operation.copy().zip(status.copy.as_ref())
    {
        count_copy(old, new);
    }
    match (effect, before) {
        (Effect::SetOperationStatus(_, status), Some(Object::Operation(operation)))
            if operation.is_open() && !status.phase.is_open() =>
        {
            let action = format!("{:?}", operation.spec.action);
            let labels = [&action, status.phase.as_str(), &status.reason];
            metrics::OPERATIONS_FINISHED
                .with_label_values(&labels)
                .inc();
            if status.phase == Phase::Succeeded {
                let took = Timestamp::now().duration_since(operation.meta.created);
                metrics::OPERATION_DURATION
                    .with_label_values(&[&action])
                    .observe(took.as_secs_f64());
            }
        }
        (_, Some(Object::Volume(volume))) => {
            if let Some(mode) = release_mode(effect, volume) {
                metrics::VOLUMES_RELEASED.with_label_values(&[mode]).inc();
                metrics::RELEASED_BYTES
                    .with_label_values(&[mode])
                    .inc_by(volume.bytes);
            }
        }
        _ => {}
    }
}

fn count_copy(old: &CopyStatus, new: &CopyStatus) {
    metrics::COPY_SENT_BYTES.inc_by(new.sent_bytes.saturating_sub(old.sent_bytes));
    if new.passes > old.passes {
        metrics::COPY_PASSES
            .with_label_values(&[if new.last { "last" } else { "warm" }])
            .inc();
    }
    if let Some(millis) = new.pause_millis.filter(|_| old.pause_millis.is_none()) {
        metrics::MOVE_PAUSE.observe(millis as f64 / 1000.0);
    }
}

fn release_mode(effect: &Effect, volume: &Volume) -> Option<&'static str> {
    let is_wiped = volume.state().wipe == Wipe::Done;
    match effect {
        Effect::Delete(_) => Some(if is_wiped { "wipe-delete" } else { "node-gone" }),
        Effect::EditVolume(_, edit) => match edit.binding {
            Binding::Free => Some(if is_wiped { "wipe" } else { "reuse" }),
            Binding::Reserve if Transition::of(edit) == Some(Transition::ReserveForSameClaim) => {
                Some("same-claim")
            }
            _ => None,
        },
        _ => None,
    }
}
