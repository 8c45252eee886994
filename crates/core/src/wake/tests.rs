use serde_json::{Value, json};

use super::*;
use crate::testing::builder::{Builder, NAMESPACE, NOW, unready};
use crate::world::{Inputs, Settings};

/// Decides every key of `cluster`, patches one object, and returns the keys of `reconciler` that are due.
fn due(
    cluster: Builder,
    (kind, name, patch): (Kind, &str, Value),
    reconciler: Reconciler,
) -> BTreeSet<String> {
    let (mut world, mut subscriptions) = (cluster.world(), Subscriptions::default());
    for key in all_keys(&world, "") {
        let inputs = Inputs {
            world: &world,
            settings: &Settings::default(),
            now: NOW,
        };
        subscriptions.subscribe(&world, &key, key.decide_and_record(inputs).2);
    }
    let patched = cluster.patch(kind, name, patch).world();
    let mut object = (patched
        .objects(kind, "")
        .find(|object| object.meta().name == name))
    .unwrap()
    .clone();
    object.meta_mut().version += 1;
    let change = world.put(object).unwrap();
    let keys = subscriptions.due_after(&world, &change).into_iter();
    (keys.filter(|key| key.reconciler == reconciler))
        .map(|key| key.name.to_string())
        .collect()
}

#[test]
#[rustfmt::skip]
fn a_change_queues_the_keys_that_looked_the_object_up_and_no_others() {
    let unlabelled = || json!({"metadata": {"labels": null}});
    let lost = || json!({"spec": {"taints": [{"key": reseat_api::keys::OUT_OF_SERVICE, "effect": "NoExecute"}]}});
    let database = || Builder::database(3);
    let replacing = |mode| database().patch(Kind::Policy, "db", json!({"spec": {"replace": mode}}));
    let other_policy = json!({"spec": {"selector": {"matchLabels": {"app": "other"}}}});
    let rows: [(&str, Builder, _, Reconciler, &[&str]); 6] = [
        ("a member", database().patch(Kind::Policy, "other", other_policy), (Kind::Pod, "db-0", unready()), Reconciler::Policy, &["db"]),
        ("a replica without labels", database().patch(Kind::Pod, "db-0", unlabelled()), (Kind::Pod, "db-0", unready()), Reconciler::Policy, &["db"]),
        ("a pod's PVC", database(), (Kind::Pod, "db-0", unready()), Reconciler::Claim, &["data-db-0"]),
        ("a node that matters", replacing("on-node-loss"), (Kind::Node, "node-1", lost()), Reconciler::Pod, &["db-1"]),
        ("a node that does not", replacing("on-request"), (Kind::Node, "node-1", lost()), Reconciler::Pod, &[]),
        ("a policy's spec", database(), (Kind::Policy, "db", json!({"metadata": {"generation": 9}})), Reconciler::Pod, &["db-0", "db-1", "db-2"]),
    ];
    for (name, cluster, change, reconciler, expected) in rows {
        assert_eq!(Vec::from_iter(due(cluster, change, reconciler)), expected, "{name}");
    }
}

#[test]
fn of_the_dormant_operations_of_a_roll_only_the_next_is_queued() {
    let dormant = json!({
        "spec": {"roll": {"run": "one", "size": 4}},
        "status": {"controllerId": "default", "policy": "db", "reason": "WaitingForTurn"},
    });
    let cluster = (0..4).fold(Builder::database(4), |cluster, ordinal| {
        let name = format!("roll-{ordinal}");
        (cluster.operation(&name, "Replace", &format!("db-{ordinal}"))).patch(
            Kind::Operation,
            &name,
            dormant.clone(),
        )
    });
    let phase = |phase| json!({"status": {"phase": phase, "reason": "Completed"}});
    let cluster = cluster.patch(Kind::Operation, "roll-0", phase("Recovering"));

    let due = due(
        cluster,
        (Kind::Operation, "roll-0", phase("Succeeded")),
        Reconciler::Operation,
    );

    assert_eq!(Vec::from_iter(due), ["roll-0", "roll-1"]);
}

#[test]
fn the_subscriptions_of_deleted_objects_are_pruned() {
    let (world, mut subscriptions) = (Builder::database(1).world(), Subscriptions::default());
    let key = Reconciler::Pod.named(&NAMESPACE.into(), &"db-0".into());
    subscriptions.subscribe(&world, &key, vec![Topic::Any(Kind::Node, "").id()]);

    subscriptions.prune(&world);
    assert_eq!(subscriptions.0.len(), 1);
    subscriptions.prune(&World::default());
    assert!(subscriptions.0.is_empty());
}
