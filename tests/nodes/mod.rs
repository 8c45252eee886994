//! Automatic handling of nodes: drains, lost nodes, and outages in which reseat does nothing.

mod drains;
mod limits;
mod loss;
mod node_key;
mod outages;

use crate::support::*;
use crate::volumes::await_event;

/// One of a policy's default `retireTaints`.
const DISRUPTED: &str = "karpenter.sh/disrupted";

/// A StatefulSet that never has two replicas on one node.
fn one_per_node(set: Value) -> Value {
    let peers = json!({"labelSelector": set["spec"]["selector"], "topologyKey": HOSTNAME});
    let rule = json!({"requiredDuringSchedulingIgnoredDuringExecution": [peers]});
    with_pod_spec(set, json!({"affinity": {"podAntiAffinity": rule}}))
}

fn with_pod_spec(set: Value, spec: Value) -> Value {
    set.with_spec(json!({"template": {"spec": spec}}))
}

/// Ready replicas of `db`, each on a node of its own. Unless `spec` says otherwise, they move when
/// their node is retired, and at once when it is lost.
#[track_caller]
fn replicas(t: &Fixture, count: usize, spec: Value) -> Vec<Value> {
    let usual = json!({"replace": "on-node-retire", "nodeLossAfter": "0s"});
    t.enforce(t.policy("db", usual.with(spec)));
    t.deploy(one_per_node(t.stateful_set("db", count)))
}

#[track_caller]
fn claim_of(t: &Fixture, pod: &Value) -> Value {
    t.get(CLAIM, &format!("data-{}", pod.name()))
}

#[track_caller]
fn taint(t: &Fixture, node: &str, key: &str) {
    let taint = json!({"key": key, "effect": "NoSchedule"});
    t.patch(NODE, node, json!({"spec": {"taints": [taint]}}));
}

#[track_caller]
fn set_policy(t: &Fixture, spec: Value) {
    t.patch(POLICY, "db", json!({"spec": spec}));
}

/// Waits for the pod that has taken this one's name and that the scheduler has given up on.
#[track_caller]
fn await_stranded(t: &Fixture, pod: &Value) -> Value {
    t.until(POD, pod.name(), "has no node to go to", |current| {
        let scheduled = current.condition("PodScheduled");
        current.uid() != pod.uid()
            && scheduled.is_some_and(|condition| condition["status"] == "False")
    })
}

/// Takes the pod's node away, and returns the operation on the Pending pod that follows.
#[track_caller]
fn lose_node_of(t: &Fixture, pod: &Value) -> Value {
    t.lose_node(pod.node());
    t.await_operation(&await_stranded(t, pod))
}

/// Waits until the replica runs on another node and volume, after exactly one operation.
#[track_caller]
fn await_rebuilt(t: &Fixture, pod: &Value, old_claim: &Value) -> Value {
    let committed = || {
        let mut operations = t.list(OPERATION);
        operations.retain(|op| op.text("/spec/pod") == pod.name() && op.is("Committed"));
        operations
    };
    let operation = eventually("an operation commits", || committed().pop());
    let operation = t.await_phase(&operation, "Succeeded");
    assert_ne!(t.await_successor(pod).node(), pod.node());
    assert_ne!(claim_of(t, pod).volume(), old_claim.volume());
    assert_eq!(committed().len(), 1);
    operation
}
