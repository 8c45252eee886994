//! What holds an operation back: the budget, a PodDisruptionBudget, and the limits on automation.

use super::*;
use crate::testing::builder::unready;
use crate::world::disruption;

fn approved() -> Value {
    json!({"spec": {"approved": ["budget"]}})
}

fn with_pdb(cluster: Builder, name: &str, [healthy, desired]: [i64; 2]) -> Builder {
    let status = json!({"currentHealthy": healthy, "desiredHealthy": desired, "disruptionsAllowed": (healthy - desired).max(0)});
    cluster.patch(
        Kind::Budget,
        name,
        json!({"spec": {"selector": {"matchLabels": {"app": "db"}}}, "status": status}),
    )
}

/// An operation on db-0 has the first slot, and its pod still serves.
fn after_another(cluster: Builder) -> Builder {
    let slots = json!([{"operation": "first", "uid": "uid-first", "pod": "db-0"}]);
    (cluster.operation("first", "Replace", "db-0"))
        .patch(
            Kind::Operation,
            "first",
            json!({"status": {"phase": "Draining", "policy": "db"}}),
        )
        .patch(Kind::Policy, "db", json!({"status": {"slots": slots}}))
}

#[test]
#[rustfmt::skip]
fn an_operation_starts_only_while_the_group_can_spare_its_replica() {
    let ask = |budget: Value| database(json!({"maxUnavailable": budget})).asked_to("Replace");
    let one_down = |budget| ask(budget).patch(Kind::Pod, "db-2", unready());
    let exceeded = "Queued BudgetExceeded";
    assert_table(fate, [
        ("all up", ask(json!(1)), "commits"),
        ("itself down", ask(json!(1)).with_pod(unready()), "commits"),
        ("a peer unready", one_down(json!(1)), exceeded),
        ("a terminating peer that its set has not adopted", ask(json!(1)).patch(Kind::Pod, "db-2", json!({"metadata": {"deletionTimestamp": ago(1), "ownerReferences": null}})), exceeded),
        ("a peer missing", ask(json!(1)).without(Kind::Pod, "db-2"), exceeded),
        ("a Ready peer on a dead node", ask(json!(1)).patch(Kind::Node, "node-2", unready()), exceeded),
        ("a peer scaled away", ask(json!(1)).without(Kind::Pod, "db-2").patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 2}})), "commits"),
        ("a budget of two", one_down(json!(2)), "commits"),
        ("66% is one", one_down(json!("66%")), exceeded),
        ("67% is two", one_down(json!("67%")), "commits"),
        ("1% is still one", ask(json!("1%")), "commits"),
        ("approved", one_down(json!(1)).with_operation(approved()), "commits"),
        ("a peer in an operation", after_another(ask(json!(1))), "Queued WaitingForSlot"),
        ("a second slot", after_another(ask(json!(2))), "commits"),
        ("paused", ask(json!(1)).patch(Kind::Policy, "db", json!({"spec": {"paused": true}})), "Queued Paused"),
    ]);
}

#[test]
#[rustfmt::skip]
fn no_approval_gets_past_a_disruption_budget() {
    let ask = || database(json!({"maxUnavailable": 2})).asked_to("Replace").with_operation(approved());
    assert_table(fate, [
        ("one to spare", with_pdb(ask(), "db", [3, 2]), "commits"),
        ("none to spare", with_pdb(ask(), "db", [3, 3]), "Queued DisruptionBudget"),
        ("the one is spoken for", with_pdb(after_another(ask()), "db", [3, 2]), "Queued DisruptionBudget"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_pod_is_evicted_unless_only_its_own_closed_gate_keeps_the_eviction_from_passing() {
    let route = |cluster: &Builder| {
        let world = cluster.world();
        match disruption::route(&world, world.get(NAMESPACE, "db-1").unwrap()) {
            Ok(route) => format!("{route:?}"),
            Err(verdict) => format!("{:?}", verdict.reason),
        }
    };
    let pdb = |counts| with_pdb(Builder::database(3), "db", counts);
    let gate = json!({"spec": {"readinessGates": [{"conditionType": keys::GATE}]}});
    let always = json!({"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}});
    let none_wanted = || pdb([0, 0]).with_pod(unready());
    let held = "DisruptionBudget";
    assert_table(route, [
        ("no PDB", Builder::database(3), "Evict"),
        ("one to spare", pdb([3, 2]), "Evict"),
        ("none to spare", pdb([3, 3]), held),
        ("its status lags the pods", pdb([3, 2]).patch(Kind::Pod, "db-0", unready()), held),
        ("its status lags its spec", pdb([3, 2]).patch(Kind::Budget, "db", json!({"metadata": {"generation": 2}})), held),
        ("unready, and it holds", pdb([2, 2]).with_pod(unready()), "Evict"),
        ("unready, and it does not", pdb([2, 3]).with_pod(unready()), held),
        ("AlwaysAllow", pdb([2, 3]).with_pod(unready()).patch(Kind::Budget, "db", always), "Evict"),
        ("Pending", pdb([2, 3]).with_pod(json!({"status": {"phase": "Pending"}})), "Evict"),
        ("unready, and it wants none", none_wanted(), held),
        ("the same behind its gate", none_wanted().with_pod(gate), "Delete"),
        ("two PDBs", with_pdb(pdb([3, 1]), "second", [3, 1]), "MultipleBudgets"),
    ]);
}

#[test]
#[rustfmt::skip]
fn automation_waits_for_the_node_spares_the_last_copy_and_keeps_to_its_hourly_limit() {
    let lost = |seconds| replacing("on-node-loss").without(Kind::Node, "node-1").asked_to("Replace").with_operation(json!({
        "metadata": {"creationTimestamp": ago(seconds)},
        "spec": {"trigger": "NodeLost", "claims": ["data-db-1"]},
    }));
    let alone = |cluster: Builder| cluster.patch(Kind::Policy, "db", json!({"spec": {"maxUnavailable": 3}}))
        .patch(Kind::Pod, "db-0", unready()).patch(Kind::Pod, "db-2", unready());
    let instance = |cluster: Builder, data: Value| cluster.patch(Kind::Instance, "reseat-default", json!({"metadata": {"namespace": "reseat-system"}, "data": data}));
    let after = |cluster, count: usize, seconds| {
        let ledger: Value = (0..count).map(|uid| json!({"uid": uid.to_string(), "at": ago(seconds)})).collect();
        instance(cluster, json!({"automatic": ledger.to_string()}))
    };
    let asked = || replacing("on-request").asked_to("Replace");
    assert_table(fate, [
        ("lost for 599 s", lost(599), "Queued NodeLossPending"),
        ("lost for 601 s", lost(601), "commits"),
        ("approval does not shorten that", lost(599).with_operation(approved()), "Queued NodeLossPending"),
        ("the last copy", alone(lost(601)), "Queued LastCopy"),
        ("the last copy, approved", alone(lost(601)).with_operation(json!({"spec": {"approved": [keys::LAST_COPY]}})), "commits"),
        ("the tenth this hour", after(lost(601), 9, 3599), "commits"),
        ("the eleventh", after(lost(601), 10, 3599), "Queued AutomationHalted"),
        ("the eleventh, an hour on", after(lost(601), 10, 3600), "commits"),
        ("the eleventh, approved", after(lost(601), 10, 0).with_operation(approved()), "commits"),
        ("a request is not counted", after(asked(), 10, 0), "commits"),
        ("a paused instance", instance(asked(), json!({"paused": "true"})), "Queued Paused"),
    ]);
}
