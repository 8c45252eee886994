use serde_json::{Value, json};

use super::*;
use crate::operation::Answer;
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago, unready};
use crate::world::Step;

const NODE: &str = "node-1";
const POOL: &str = "eks.amazonaws.com/nodegroup";

fn settings() -> Settings {
    Settings {
        mover_image: Some("reseat".into()),
        ..Settings::default()
    }
}

fn db(spec: Value) -> Builder {
    Builder::database(3).patch(Kind::Policy, "db", json!({"spec": spec}))
}

fn moving() -> Builder {
    db(json!({"move": "on-node-retire"}))
}

fn labelled(cluster: Builder, key: &str, value: &str) -> Builder {
    cluster.patch(
        Kind::Node,
        NODE,
        json!({"metadata": {"labels": {key: value}}}),
    )
}

fn retired(cluster: Builder) -> Builder {
    labelled(cluster, keys::RETIRE, "true")
}

fn cordoned(cluster: Builder) -> Builder {
    cluster.patch(Kind::Node, NODE, json!({"spec": {"unschedulable": true}}))
}

fn tainted(cluster: Builder, key: &str) -> Builder {
    cluster.patch(
        Kind::Node,
        NODE,
        json!({"spec": {"taints": [{"key": key, "effect": "NoSchedule"}]}}),
    )
}

fn inputs<'a>(world: &'a World, settings: &'a Settings) -> Inputs<'a> {
    Inputs {
        world,
        settings,
        now: NOW,
    }
}

fn apply(world: &mut World, effect: &Effect) {
    let (kind, namespace, name) = effect.target();
    let version = world.table(kind).latest() + 1;
    match effect.apply(world.object(kind, namespace, name)).unwrap() {
        Some(mut object) => {
            let meta = object.meta_mut();
            (meta.version, meta.uid) = (version, name.clone());
            world.put(object)
        }
        None => world.remove(kind, namespace, name, version),
    };
}

/// Makes the reconciler's writes until it rests, and returns their names.
fn settle(world: &mut World) -> Vec<&'static str> {
    let (settings, mut writes) = (settings(), Vec::new());
    while let Step::Act(effect, _) = decide(inputs(world, &settings), NODE).step {
        apply(world, &effect);
        writes.push(effect.name());
        assert!(writes.len() < 10, "{writes:?}");
    }
    writes
}

/// `cluster`, with the holder that an earlier state of it has caused.
fn with_holder_of(earlier: &Builder, cluster: &Builder) -> World {
    let (mut before, mut world) = (earlier.world(), cluster.world());
    settle(&mut before);
    for object in [Kind::Budget, Kind::Pod]
        .into_iter()
        .flat_map(|kind| before.objects(kind, &settings().namespace))
    {
        world.put(object.clone());
    }
    world
}

fn is_held(mut world: World) -> bool {
    settle(&mut world);
    let settings = settings();
    let is_held = Holder::of(&world, &settings, NODE).pod().is_some();
    assert_eq!(held_nodes(&world, &settings).len(), usize::from(is_held));
    is_held
}

fn with_move(cluster: Builder, status: Value) -> Builder {
    let pin = json!({"name": "data-db-1", "uid": "uid-data-db-1", "volume": {"name": "pv-1", "uid": "uid-pv-1"}});
    let usual =
        json!({"controllerId": "default", "withoutPolicy": true, "node": NODE, "claims": [pin]});
    (cluster.operation("move", "Move", "db-1"))
        .patch(Kind::Operation, "move", json!({"status": usual}))
        .patch(Kind::Operation, "move", json!({"status": status}))
}

#[test]
#[rustfmt::skip]
fn a_node_is_held_while_it_is_retired_and_has_data_that_is_to_leave() {
    let replacing = || db(json!({"replace": "on-node-retire"}));
    let no_policy = || moving().without(Kind::Policy, "db");
    let scaled_down = |cluster: Builder| cluster.without(Kind::Pod, "db-1").patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}));
    let ended = |phase: &str| with_move(retired(no_policy()), json!({"phase": phase}));
    for (name, cluster, expected) in [
        ("in service", moving(), false),
        ("only cordoned", cordoned(moving()), false),
        ("labelled", retired(moving()), true),
        ("a retire taint", tainted(moving(), "karpenter.sh/disrupted"), true),
        ("a policy's own taint", tainted(moving().patch(Kind::Policy, "db", json!({"spec": {"retireTaints": ["leaving"]}})), "leaving"), true),
        ("another taint", tainted(moving(), "dedicated"), false),
        ("opted out", labelled(tainted(moving(), "karpenter.sh/disrupted"), keys::RETIRE, "false"), false),
        ("a cordon in a managed pool is no drain yet", cordoned(labelled(moving(), POOL, "a")), false),
        ("to be replaced", retired(replacing()), true),
        ("scaled down", retired(scaled_down(moving())), true),
        ("scaled down, to be replaced", retired(scaled_down(replacing())), true),
        ("between two pods", retired(moving().without(Kind::Pod, "db-1")), true),
        ("its pod is Pending", retired(moving().patch(Kind::Pod, "db-1", json!({"spec": {"nodeName": null}}))), true),
        ("only on request", retired(db(json!({"move": "on-request"}))), false),
        ("a kept PVC", retired(moving().annotate(Kind::Claim, "data-db-1", keys::KEEP, "true")), false),
        ("another instance's", retired(moving().patch(Kind::Policy, "db", json!({"spec": {"controllerId": "other"}}))), false),
        ("no policy", retired(no_policy()), false),
        ("no policy, evacuated", labelled(retired(no_policy()), keys::EVACUATED_BY, "default"), true),
        ("evacuated by another instance", labelled(retired(no_policy()), keys::EVACUATED_BY, "other"), false),
        ("a person's move", ended("Copying"), true),
        ("a person's move that failed", ended("Cancelled"), true),
        ("that they cancelled", ended("Cancelled").patch(Kind::Operation, "move", json!({"spec": {"cancel": true}})), false),
        ("a move off a node in service", with_move(no_policy(), json!({"phase": "Copying"})), false),
        ("not Ready", retired(moving()).patch(Kind::Node, NODE, unready()), true),
    ] {
        assert_eq!(is_held(cluster.world()), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_held_node_is_released_only_when_nothing_on_it_is_needed() {
    let held = || retired(moving());
    let moved = || held().without(Kind::Volume, "pv-1").kept_volume("kept", NODE);
    let pin = json!({"name": "data-db-1", "uid": "gone", "volume": {"name": "kept", "uid": "uid-kept"}});
    let recovering = |copy: Value| with_move(moved(), json!({"phase": "Recovering", "claims": [pin], "copy": copy}));
    for (name, cluster, expected) in [
        ("nothing has changed", held(), true),
        ("the label is gone", cordoned(moving()), false),
        ("the label is gone in a managed pool", cordoned(labelled(moving(), POOL, "a")), true),
        ("opted out", labelled(cordoned(labelled(moving(), POOL, "a")), keys::RETIRE, "false"), false),
        ("the node is gone", held().without(Kind::Node, NODE), false),
        ("out of service", tainted(held(), keys::OUT_OF_SERVICE), false),
        ("kept only for undo", moved(), false),
        ("the move can still roll back", recovering(json!({})), true),
        ("the successor has used the copy", recovering(json!({"used": true})), false),
    ] {
        assert_eq!(is_held(with_holder_of(&held(), &cluster)), expected, "{name}");
    }
    let bare = held().without(Kind::StatefulSet, "db")
        .patch(Kind::Pod, "db-1", json!({"metadata": {"ownerReferences": null}}))
        .patch(Kind::Claim, "data-db-1", json!({"metadata": {"labels": null}}));
    assert!(is_held(with_holder_of(&bare, &bare.clone().without(Kind::Pod, "db-1"))), "a bare pod was evicted");
}

#[test]
fn a_holder_that_has_ended_keeps_its_finalizer_and_is_followed_with_backoff() {
    let (mut world, settings) = (retired(moving()).world(), settings());
    settle(&mut world);
    let mut first = Holder::of(&world, &settings, NODE).pod().unwrap().clone();
    (first.meta.deleting, first.meta.created, first.meta.version) = (true, NOW, 50);
    world.put(first.clone());
    assert_eq!(settle(&mut world), [] as [&str; 0]);

    (first.meta.created, first.meta.version) = (ago(2).parse().unwrap(), 51);
    world.put(first);

    assert_eq!(settle(&mut world), ["create-holder"]);
    let pods = Holder::of(&world, &settings, NODE).pods;
    assert!(pods.len() == 2 && pods.iter().all(|pod| pod.meta.finalizers.len() == 1));
}

#[test]
#[rustfmt::skip]
fn evictions_are_held_only_if_the_drain_may_have_missed_the_holder() {
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "uid-web", "controller": true});
    let web = |cluster: Builder| cluster.patch(Kind::Pod, "web", json!({"metadata": {"ownerReferences": [owner]}, "spec": {"nodeName": NODE}}));
    let (pooled, drained) = (|cluster| cordoned(labelled(web(cluster), POOL, "a")), cordoned(retired(web(moving()))));
    let cluster_api = cordoned(web(moving())).annotate(Kind::Node, NODE, keys::CLUSTER_API_MACHINE, "m");
    let removed = with_move(drained.clone(), json!({"phase": "Succeeded", "committedAt": ago(900), "claims": null}))
        .patch(Kind::Operation, "move", json!({"spec": {"pod": "web"}}));
    let pending = json!({"spec": {"nodeName": null, "volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "data-db-1"}}]}});
    let bare = json!({"metadata": {"ownerReferences": null}, "spec": {"volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "a"}}]}});
    for (name, world, expected) in [
        ("a reboot", cordoned(web(moving())).world(), "allow"),
        ("a managed pool", pooled(moving()).world(), "hold the node"),
        ("Cluster API", cluster_api.world(), "hold the node"),
        ("a managed pool empties nothing", pooled(db(json!({"replace": "on-node-retire"}))).world(), "allow"),
        ("opted out", labelled(pooled(moving()), keys::RETIRE, "false").world(), "allow"),
        ("labelled, with no drain", retired(web(moving())).world(), "allow"),
        ("the holder came first", with_holder_of(&retired(moving()), &drained), "allow"),
        ("the drain came first", with_holder_of(&drained, &drained), "retry"),
        ("the pod has left already", with_holder_of(&drained, &removed.without(Kind::Pod, "web")), "retry"),
        ("its successor is Pending", with_holder_of(&drained, &drained.clone().patch(Kind::Pod, "web", pending)), "retry"),
        ("a finished pod", with_holder_of(&drained, &drained.clone().patch(Kind::Pod, "web", json!({"status": {"phase": "Failed"}}))), "allow"),
        ("a bare pod with a PVC", with_holder_of(&drained, &drained.clone().patch(Kind::Pod, "web", bare)), "allow"),
    ] {
        let (answer, _) = hold_eviction(inputs(&world, &settings()), (NAMESPACE, "web"), None, world.get(NAMESPACE, "web"));
        let answer = match answer {
            Answer::Open(..) => "hold the node",
            Answer::Retry(_) => "retry",
            Answer::Allow | Answer::Gone(_) => "allow",
        };
        assert_eq!(answer, expected, "{name}");
    }
}
