//! What a plan reports about the data on a lost node.

use serde_json::{Value, json};

use super::database;
use crate::explain::forecast::{
    FailedList, Installation, Liveness, NodeEvent, Plan, Survey, of_node,
};
use crate::testing::builder::Builder;
use crate::world::Kind;
use reseat_api::keys;

fn plan(survey: &Survey, event: NodeEvent) -> Plan {
    of_node(survey, survey.world.get("", "node-2").unwrap(), event)
}

fn summary(plan: &Plan) -> String {
    let fates: Vec<_> = plan
        .data
        .iter()
        .map(|data| (data.fate, data.kept_for_seconds))
        .collect();
    format!("{:?} {fates:?}", plan.outcome)
}

fn tied_by(key: &str, value: &str) -> Value {
    let rule = json!({"key": key, "operator": "In", "values": [value]});
    json!({"spec": {"local": null, "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}}})
}

#[test]
#[rustfmt::skip]
fn data_on_a_lost_node_is_stranded_even_if_the_replica_is_replaced() {
    let mode = |mode: &str| database(json!({"replace": mode}));
    let labelled = |cluster: Builder, node: &str| cluster.patch(Kind::Node, node, json!({"metadata": {"labels": {"example.com/rack": "a"}}}));
    let in_rack = || labelled(mode("on-node-loss"), "node-2").patch(Kind::Volume, "pv-2", tied_by("example.com/rack", "a"));
    let host_path = json!({"spec": {"nodeAffinity": null, "local": null, "hostPath": {"path": "/data"}}});
    let remote = json!({"spec": {"nodeAffinity": null, "local": null}});
    for (name, cluster, event, expected) in [
        ("replaced", mode("on-node-loss"), NodeEvent::Loss, "Succeeds [(Stranded, None)]"),
        ("with no keep time", database(json!({"replace": "on-node-loss", "keepVolumesFor": "0s"})), NodeEvent::Loss, "Succeeds [(Stranded, None)]"),
        ("not replaced", mode("on-request"), NodeEvent::Loss, "Blocked [(Stranded, None)]"),
        ("tied by an unknown label", in_rack(), NodeEvent::Loss, "Blocked [(Stranded, None)]"),
        ("which another node has too", labelled(in_rack(), "node-1"), NodeEvent::Loss, "Succeeds [(Untouched, None)]"),
        ("a hostPath", mode("on-node-loss").patch(Kind::Volume, "pv-2", host_path), NodeEvent::Loss, "Succeeds [(Stranded, None)]"),
        ("remote", mode("on-node-loss").patch(Kind::Volume, "pv-2", remote), NodeEvent::Loss, "Succeeds [(Untouched, None)]"),
        ("retired, not dead", mode("on-node-retire"), NodeEvent::Retire, "Succeeds [(Kept, Some(86400))]"),
    ] {
        assert_eq!(summary(&plan(&Survey::built(&cluster), event)), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_retirement_is_blocked_by_live_data_and_by_nothing_else() {
    let retiring = || database(json!({"replace": "on-node-retire"}));
    let scaled_down = || retiring().without(Kind::Pod, "db-2").patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 2}}));
    let emptied = scaled_down().without(Kind::Claim, "data-db-2").without(Kind::Volume, "pv-2").kept_volume("old", "node-2");
    for (name, cluster, liveness, expected) in [
        ("a PVC with no pod", scaled_down(), Liveness::Running, "Succeeds [(Kept, Some(86400))]"),
        ("that no policy takes along", scaled_down().without(Kind::Policy, "db"), Liveness::Running, "Blocked [(Stranded, None)]"),
        ("a policy that waits to be asked", database(json!({})), Liveness::Running, "Blocked [(Stranded, None)]"),
        ("reseat is down", retiring(), Liveness::Stopped, "Blocked [(Stranded, None)]"),
        ("a policy is tried out with nothing installed", retiring(), Liveness::NotInstalled, "Succeeds [(Kept, Some(86400))]"),
        ("only a kept volume", emptied, Liveness::Running, "Succeeds [(Unused, None)]"),
    ] {
        let mut survey = Survey::built(&cluster);
        survey.installations.push(Installation { liveness, ..Installation::unknown("default") });

        let plan = plan(&survey, NodeEvent::Retire);

        assert_eq!(summary(&plan), expected, "{name}");
        for message in plan.pods.iter().filter_map(|pod| pod.message.as_ref()) {
            assert!(message.ends_with(": reseat move db-2 -n shop"), "{name}: {message}");
        }
    }
}

#[test]
fn the_outcome_is_unknown_without_permission_to_list_pvs() {
    let mut survey =
        Survey::built(&database(json!({"replace": "on-node-loss"})).without(Kind::Volume, "pv-2"));
    survey.failures.push(FailedList {
        kind: Kind::Volume,
        code: 403,
        message: String::new(),
    });
    survey.take(survey.world.clone(), survey.now, &[]);

    assert_eq!(summary(&plan(&survey, NodeEvent::Loss)), "Unknown []");
}

#[test]
fn node_loss_also_replaces_a_replica_that_is_queued_in_a_roll() {
    for (mode, reason) in [("on-node-loss", None), ("on-request", Some("Stranded"))] {
        let link = |after: Value| json!({"metadata": {"labels": {keys::ROLL: "db"}, "annotations": after}});
        let cluster = database(json!({"replace": mode}))
            .operation("first", "Replace", "db-1")
            .patch(Kind::Operation, "first", link(json!({})))
            .operation("second", "Replace", "db-2")
            .patch(
                Kind::Operation,
                "second",
                link(json!({keys::AFTER: "first"})),
            );

        let plan = plan(&Survey::built(&cluster), NodeEvent::Loss);

        assert_eq!(plan.pods[0].reason.as_deref(), reason, "{mode}");
        let replaces = plan.steps.iter().any(|step| step.action == "delete-claim");
        assert_eq!(replaces, reason.is_none(), "{mode}");
        assert!(plan.warnings[0].ends_with("reseat roll db --resume -n shop"));
    }
}
