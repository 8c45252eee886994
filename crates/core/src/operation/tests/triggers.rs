//! What opens an operation by itself, and what calls it off again.

use super::*;
use crate::operation::decide_pod;
use crate::testing::builder::unready;

const NONE: &str = "opens none";

fn opened(cluster: &Builder) -> String {
    let outcome = cluster
        .decide(|inputs| decide_pod(inputs, NAMESPACE, "db-1"))
        .outcome();
    if outcome.starts_with("opens") {
        outcome
    } else {
        NONE.into()
    }
}

#[test]
#[rustfmt::skip]
fn a_label_asks_for_what_it_names() {
    let db = || replacing("on-request");
    let (replace, delete) = (|| label(keys::TO_REPLACE, "true"), || label(keys::TO_DELETE, "true"));
    let cancelled = |cleared: bool| db().with_pod(replace()).asked_to("Replace").with_operation(
        json!({"spec": {"trigger": "Label"}, "status": {"phase": "Cancelled", "triggerCleared": cleared}}));
    assert_table(opened, [
        ("no label", db(), NONE),
        ("on the pod", db().with_pod(replace()), "opens Label Replace"),
        ("on a claim", db().with_claim(replace()), "opens Label Replace data-db-1"),
        ("to delete", db().with_pod(delete()), "opens Label Delete"),
        ("both", db().with_pod(delete()).with_claim(replace()), "opens Label Replace data-db-1"),
        ("from a template", db().with_pod(json!({"metadata": {"labels": {keys::TO_REPLACE: "true"}}})), NONE),
        ("false", db().with_pod(label(keys::TO_REPLACE, "False")), NONE),
        ("with no policy", db().with_pod(replace()).without(Kind::Policy, "db"), NONE),
        ("of another instance", database(json!({"controllerId": "other"})).with_pod(replace()), NONE),
        ("while one is open", db().with_pod(replace()).asked_to("Replace"), NONE),
        ("after a cancel", cancelled(false), NONE),
        ("set again after a cancel", cancelled(true), "opens Label Replace"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_node_is_lost_once_it_is_deleted_or_out_of_service() {
    let gone = |mode| replacing(mode).without(Kind::Node, "node-1");
    let opens = "opens NodeLost Replace data-db-1";
    assert_table(opened, [
        ("deleted", gone("on-node-loss"), opens),
        ("out of service", replacing("on-node-loss").with_node(taint(keys::OUT_OF_SERVICE)), opens),
        ("only not Ready", replacing("on-node-loss").with_node(unready()), NONE),
        ("under on-request", gone("on-request"), NONE),
        ("under a later step", gone("on-delete"), opens),
        ("a kept pod", gone("on-node-loss").with_pod(keep()), NONE),
        ("a kept claim", gone("on-node-loss").with_claim(keep()), NONE),
        ("two policies", gone("on-node-loss").with_second_policy(), NONE),
        ("its pod runs elsewhere", gone("on-node-loss").with_pod(json!({"spec": {"nodeName": "node-0"}})), NONE),
        ("a remote volume", gone("on-node-loss").patch(Kind::Volume, "pv-1", json!({"spec": {"nodeAffinity": null}})), NONE),
    ]);
}

#[test]
#[rustfmt::skip]
fn only_the_retire_label_with_a_cordon_moves_a_replica_unasked() {
    let db = || replacing("on-node-retire");
    assert_table(opened, [
        ("retired", db().with_node(retire()), "opens NodeRetired Replace data-db-1"),
        ("only labelled", db().with_node(label(keys::RETIRE, "true")), NONE),
        ("only cordoned", db().with_node(cordon()), NONE),
        ("a taint waits for an eviction", db().with_node(taint("karpenter.sh/disrupted")), NONE),
        ("under on-node-loss", replacing("on-node-loss").with_node(retire()), NONE),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_operation_goes_on_only_while_its_trigger_stands() {
    let by = |trigger: &str, claims: Value| replacing("on-node-retire").asked_to("Replace")
        .with_operation(json!({"spec": {"trigger": trigger, "claims": claims}}));
    let own = || json!(["data-db-1"]);
    let cleared = "Cancelled TriggerCleared";
    assert_table(fate, [
        ("labelled", by("Label", Value::Null).with_pod(label(keys::TO_REPLACE, "true")), "commits"),
        ("the label is gone", by("Label", Value::Null), cleared),
        ("retired", by("NodeRetired", own()).with_node(retire()), "commits"),
        ("uncordoned", by("NodeRetired", own()).with_node(label(keys::RETIRE, "true")), cleared),
        ("lost", by("NodeLost", own()).without(Kind::Node, "node-1"), "commits"),
        ("back", by("NodeLost", own()), cleared),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_drivers_own_label_names_a_node_once_the_class_says_so() {
    const KEY: &str = "disks.example.com/machine";
    let db = |key| replacing("on-node-retire").keyed_by(key, 3);
    let named = |key| db(key).annotate(Kind::Class, "disks", keys::NODE_KEY, key);
    assert_table(opened, [
        ("not named", db(KEY).without(Kind::Node, "node-1"), NONE),
        ("lost", named(KEY).without(Kind::Node, "node-1"), "opens NodeLost Replace data-db-1"),
        ("there", named(KEY), NONE),
        ("retired", named(KEY).with_node(retire()), "opens NodeRetired Replace data-db-1"),
        ("another node has the value too", named(KEY).patch(Kind::Node, "node-0", retire()).patch(Kind::Node, "node-0", label(KEY, "m-1")), NONE),
        ("a zone is no node", named(keys::ZONE).without(Kind::Node, "node-1"), NONE),
    ]);
}

#[test]
fn a_volumes_host_follows_its_class_in_whichever_order_they_arrive() {
    use crate::world::views::Volume;

    const KEY: &str = "disks.example.com/machine";
    let unnamed = Builder::database(1).keyed_by(KEY, 1);
    let named = unnamed
        .clone()
        .annotate(Kind::Class, "disks", keys::NODE_KEY, KEY);
    let read =
        |cluster: &Builder, kind, name| cluster.world().object(kind, "", name).cloned().unwrap();
    let host = |world: &World| {
        world
            .get::<Volume>("", "pv-0")
            .unwrap()
            .host
            .clone()
            .map(|host| host.value)
    };
    let mut world = World::default();

    world.put(read(&named, Kind::Class, "disks"));
    world.put(read(&unnamed, Kind::Volume, "pv-0"));
    assert_eq!(host(&world), Some("m-0".into()));
    let again = world.put(read(&unnamed, Kind::Volume, "pv-0"));
    assert!(again.is_none(), "a fresh read would wake its readers");
    world.put(read(&unnamed, Kind::Class, "disks"));
    assert_eq!(host(&world), None);
    world.put(read(&named, Kind::Class, "disks"));
    assert_eq!(host(&world), Some("m-0".into()));
}
