//! Tables of what the reconcilers decide, each row a small cluster.

mod checks;
mod consent;
mod copies;
mod eviction;
mod hand_over;
mod moves;
mod rehearsal;
mod retirement;
mod roll;
mod triggers;

use serde_json::{Value, json};

use super::decide_operation;
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago};
use crate::world::views::Operation;
use crate::world::{Effect, Inputs, Kind, Settings, Step, World};
use reseat_api::keys;

/// Three replicas under a policy that says `spec`.
fn database(spec: Value) -> Builder {
    Builder::database(3).patch(Kind::Policy, "db", json!({"spec": spec}))
}

fn replacing(mode: &str) -> Builder {
    database(json!({"replace": mode}))
}

/// As `kubectl label` sets it, after the object was created.
fn label(key: &str, value: &str) -> Value {
    let fields = json!({"f:metadata": {"f:labels": {format!("f:{key}"): {}}}});
    json!({"metadata": {"labels": {key: value}, "managedFields": [{"fieldsV1": fields}]}})
}

fn keep() -> Value {
    json!({"metadata": {"annotations": {keys::KEEP: "true"}}})
}

fn taint(key: &str) -> Value {
    json!({"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}})
}

fn cordon() -> Value {
    json!({"spec": {"unschedulable": true}})
}

fn retire() -> Value {
    json!({"metadata": {"labels": {keys::RETIRE: "true"}}, "spec": {"unschedulable": true}})
}

/// The tables are about db-1, its PVC, its node and the operation `ask`.
impl Builder {
    fn with_pod(self, patch: Value) -> Self {
        self.patch(Kind::Pod, "db-1", patch)
    }

    fn with_claim(self, patch: Value) -> Self {
        self.patch(Kind::Claim, "data-db-1", patch)
    }

    fn with_node(self, patch: Value) -> Self {
        self.patch(Kind::Node, "node-1", patch)
    }

    fn with_operation(self, patch: Value) -> Self {
        self.patch(Kind::Operation, "ask", patch)
    }

    fn asked_to(self, action: &str) -> Self {
        self.operation("ask", action, "db-1")
    }

    fn with_second_policy(self) -> Self {
        let spec = json!({"selector": {"matchLabels": {"app": "db"}}, "replace": "on-delete"});
        self.patch(Kind::Policy, "other", json!({"spec": spec}))
    }
}

/// Carries out the operation's decisions, with nothing else moving, and says where that leads: to
/// the commit, or to the phase and reason that it stops at.
fn fate(cluster: &Builder) -> String {
    let (mut world, settings) = (cluster.world(), with_movers());
    for version in 2..20 {
        let inputs = Inputs {
            world: &world,
            settings: &settings,
            now: NOW,
        };
        let operation = world.get::<Operation>(NAMESPACE, "ask").unwrap();
        let status = &operation.status;
        if status.committed_at.is_some() {
            return "commits".into();
        }
        let Step::Act(effect, _) = decide_operation(inputs, NAMESPACE, "ask").step else {
            return format!("{:?} {}", status.phase, status.reason);
        };
        apply(&mut world, &effect, version);
    }
    panic!("it never comes to rest");
}

fn with_movers() -> Settings {
    Settings {
        mover_image: Some("reseat".into()),
        ..Settings::default()
    }
}

fn apply(world: &mut World, effect: &Effect, version: u64) {
    let (kind, namespace, name) = effect.target();
    let mut written = effect
        .apply(world.object(kind, namespace, name))
        .ok()
        .flatten()
        .expect("the write is taken");
    written.meta_mut().version = version;
    world.put(written);
}

#[track_caller]
fn assert_table<const N: usize>(
    decide: impl Fn(&Builder) -> String,
    rows: [(&str, Builder, &str); N],
) {
    let wrong = rows.iter().filter_map(|(name, cluster, expected)| {
        let found = decide(cluster);
        (found != *expected).then(|| format!("{name}: {found:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
