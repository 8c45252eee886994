//! What a retirement opens, with and without a pod, and how its moves go on after a failure.

use super::*;
use crate::operation::{decide_claim, decide_pod};
use crate::transfer::names;
use crate::world::Decision;
use reseat_api::CopyMode;
use reseat_api::mover::End;

const NONE: &str = "opens none";
const MOVE: &str = "opens NodeRetired Move data-db-1";
const DISRUPTED: &str = "karpenter.sh/disrupted";

fn moving() -> Builder {
    database(json!({"move": "on-node-retire"}))
}

fn opened_by(
    decide: fn(Inputs, &str, &str) -> Decision,
    name: &str,
) -> impl Fn(&Builder) -> String {
    move |cluster| {
        let outcome = cluster
            .decide(|inputs| decide(inputs, NAMESPACE, name))
            .outcome();
        if outcome.starts_with("opens") {
            outcome
        } else {
            NONE.into()
        }
    }
}

fn in_pool(cluster: Builder) -> Builder {
    cluster
        .with_node(label("cloud.google.com/gke-nodepool", "a"))
        .with_node(cordon())
}

fn held(cluster: Builder) -> Builder {
    let settings = Settings::default();
    cluster.patch(
        Kind::Budget,
        &settings.holder_name("node-1"),
        json!({"metadata": {"namespace": settings.namespace}, "spec": {}}),
    )
}

fn scaled_down(cluster: Builder) -> Builder {
    (cluster
        .without(Kind::Pod, "db-1")
        .without(Kind::Pod, "db-2"))
    .patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}))
}

fn decide_ask(cluster: &Builder) -> Decision {
    let (world, settings) = (cluster.world(), with_movers());
    decide_operation(
        Inputs {
            world: &world,
            settings: &settings,
            now: NOW,
        },
        NAMESPACE,
        "ask",
    )
}

#[test]
#[rustfmt::skip]
fn a_move_takes_less_evidence_of_a_retirement_than_a_replacement() {
    let (replaced, pending) = (|| replacing("on-node-retire"), || json!({"spec": {"nodeName": null}}));
    assert_table(opened_by(decide_pod, "db-1"), [
        ("retired", moving().with_node(retire()), MOVE),
        ("a taint", moving().with_node(taint(DISRUPTED)), MOVE),
        ("a taint, opted out", moving().with_node(taint(DISRUPTED)).with_node(label(keys::RETIRE, "false")), NONE),
        ("a taint, and evicted already", replaced().with_node(taint(DISRUPTED)).with_pod(pending()), "opens NodeRetired Replace data-db-1"),
        ("a cordon, and evicted already", moving().with_node(cordon()).with_pod(pending()), NONE),
        ("a managed pool, only cordoned", in_pool(moving()), NONE),
        ("a managed pool, drained", held(in_pool(moving())), MOVE),
        ("a managed pool, evicted already", in_pool(moving()).with_pod(pending()), MOVE),
        ("a managed pool, opted out", held(in_pool(moving())).with_node(label(keys::RETIRE, "false")), NONE),
        ("a managed pool empties nothing", held(in_pool(replaced())).with_pod(pending()), NONE),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_pvc_without_a_pod_leaves_too() {
    assert_table(opened_by(decide_claim, "data-db-1"), [
        ("scaled down", scaled_down(moving()).with_node(retire()), MOVE),
        ("under a taint", scaled_down(moving()).with_node(taint(DISRUPTED)), MOVE),
        ("replaced", scaled_down(replacing("on-node-retire")).with_node(retire()), "opens NodeRetired Replace data-db-1"),
        ("a reboot", scaled_down(moving()).with_node(cordon()), NONE),
        ("kept", scaled_down(moving()).with_node(retire()).with_claim(keep()), NONE),
        ("kept by its template", scaled_down(replacing("on-node-retire")).with_node(retire()).patch(Kind::StatefulSet, "db", json!({"spec": {"template": keep()}})), NONE),
        ("its pod is about to be created", moving().without(Kind::Pod, "db-1").with_node(retire()), NONE),
        ("it has a pod", moving().with_node(retire()), NONE),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_pvcs_of_a_deployment_without_pods_move_together_under_its_templates_policy() {
    let with_claim = |cluster: Builder, name: &str| {
        let claim_ref = json!({"namespace": NAMESPACE, "name": name, "uid": format!("uid-{name}")});
        (cluster.patch(Kind::Claim, name, json!({"spec": {"volumeName": name, "accessModes": ["ReadWriteOnce"]}})))
            .volume(name, "node-1").patch(Kind::Volume, name, json!({"spec": {"claimRef": claim_ref}}))
    };
    let volumes = ["files", "index"].map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    let shop = |app: &str, cluster| ["files", "index"].into_iter().fold(cluster, with_claim).with_node(retire()).patch(Kind::Deployment, "shop",
        json!({"spec": {"replicas": 0, "template": {"metadata": {"labels": {"app": app}}, "spec": {"volumes": volumes}}}}));
    assert_table(opened_by(decide_claim, "index"), [
        ("selected", shop("db", moving()), "opens NodeRetired Move files index"),
        ("not selected", shop("other", moving()), NONE),
        ("never replaced", shop("db", replacing("on-node-retire")), NONE),
        ("kept by its template", shop("db", moving()).patch(Kind::Deployment, "shop", json!({"spec": {"template": keep()}})), NONE),
        ("only the other is selected", shop("other", moving()).patch(Kind::Claim, "files", label("app", "db")), NONE),
    ]);
    let both = json!({"pod": null, "podUID": null, "claims": ["files", "index"], "claimUIDs": ["uid-files", "uid-index"], "controllerId": "default"});
    let ask = |selected| shop("other", moving()).patch(Kind::Claim, selected, label("app", "db")).asked_to("Move").with_operation(json!({"spec": both}));
    assert_table(fate, [
        ("a policy cannot consent for the second", ask("files"), "Refused NotOwnClaim"),
        ("nor can the defaults", ask("index"), "Refused NotOwnClaim"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_replica_without_a_pod_is_emptied_only_if_it_has_a_copy_and_within_the_hourly_limit() {
    let spec = json!({"podUID": null, "trigger": "NodeRetired", "claims": ["data-db-1"], "claimUIDs": ["uid-data-db-1"]});
    let ask = |cluster: Builder| cluster.with_node(retire()).asked_to("Replace").with_operation(json!({"spec": spec}));
    let db = || ask(scaled_down(replacing("on-node-retire")));
    let ledger = json!(Vec::from_iter((0..10).map(|n| json!({"uid": n.to_string(), "at": ago(1)})))).to_string();
    let instance = json!({"metadata": {"namespace": "reseat-system"}, "data": {"automatic": ledger}});
    assert_table(fate, [
        ("a peer is Ready", db(), "commits"),
        ("no peer", db().without(Kind::Pod, "db-0"), "Queued LastCopy"),
        ("too many this hour", db().patch(Kind::Instance, "reseat-default", instance), "Queued AutomationHalted"),
        ("scaled up again", ask(replacing("on-node-retire")), "Cancelled TriggerCleared"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_failed_move_is_tried_again_with_backoff_unless_a_person_cancelled_it() {
    let failed = |cluster: Builder, name: &str, seconds| cluster.operation(name, "Move", "db-1").patch(Kind::Operation, name, json!({
        "metadata": {"finalizers": null},
        "spec": {"trigger": "NodeRetired", "claims": ["data-db-1"]},
        "status": {"phase": "Cancelled", "reason": "CopyFailed", "policy": "db", "controllerId": "default", "phaseSince": ago(seconds)},
    }));
    let first = |seconds| failed(moving().with_node(retire()), "ask", seconds);
    let without_pod = json!({"spec": {"podUID": null, "claimUIDs": ["uid-data-db-1"]}});
    let backup = json!({"spec": {"volumes": [{"name": "a", "persistentVolumeClaim": {"claimName": "data-db-1"}}]}, "status": {"phase": "Succeeded"}});
    let retry = |cluster: &Builder| {
        let decision = decide_ask(cluster);
        match decision.effect() {
            Some(Effect::SetOperationStatus(_, status)) if status.trigger_cleared => "now".into(),
            _ => decision.recheck.map_or("never".into(), |at| format!("in {}s", at.duration_since(NOW).as_secs())),
        }
    };
    assert_table(retry, [
        ("just failed", first(0), "in 30s"),
        ("a while ago", first(30), "now"),
        ("rolled back", first(30).with_operation(json!({"status": {"committedAt": ago(90), "rolledBack": true}})), "now"),
        ("a finished pod names its PVC", scaled_down(first(0)).with_operation(without_pod).patch(Kind::Pod, "backup", backup), "in 30s"),
        ("the second failure", failed(first(0), "earlier", 60), "in 120s"),
        ("cancelled", first(3600).with_operation(json!({"spec": {"cancel": true}})), "never"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_primary_starts_its_move_after_the_other_replicas() {
    let status = |reason: &str| json!({"status": {"policy": "db", "controllerId": "default", "reason": reason}});
    let db = |reason| moving().with_node(retire()).with_pod(label("role", "primary")).asked_to("Move")
        .patch(Kind::Pod, "db-0", label("role", "replica")).patch(Kind::Pod, "db-2", label("role", "replica"))
        .operation("peer", "Move", "db-2").patch(Kind::Operation, "peer", status(reason));
    let has_to_wait = |cluster: &Builder| {
        let mut world = cluster.world();
        let settings = with_movers();
        let next = |world: &World| decide_operation(Inputs { world, settings: &settings, now: NOW }, NAMESPACE, "ask");
        let pin = next(&world).effect().unwrap().clone();
        apply(&mut world, &pin, 2);
        next(&world).outcome()
    };
    assert_table(has_to_wait, [
        ("a replica is queued", db("WaitingToCopy"), "Queued WaitingForTurn"),
        ("a replica is blocked", db("NoSpareVolume"), "Copying Started"),
        ("it is no primary", db("WaitingToCopy").with_pod(label("role", "replica")), "Copying Started"),
    ]);
}

#[test]
fn a_move_off_a_retired_node_goes_cold_if_only_its_sender_cannot_start() {
    let mode = |node: Value, seconds, receiver: &str| {
        let pin = json!({"name": "data-db-1", "uid": "uid-data-db-1"});
        let copy = json!({"mode": "Live", "from": "node-1", "updatedAt": ago(seconds)});
        let status = json!({"phase": "Copying", "policy": "db", "controllerId": "default", "claims": [pin], "copy": copy});
        let mut cluster = moving()
            .with_node(node)
            .asked_to("Move")
            .with_operation(json!({"status": status}));
        let owner = json!({"apiVersion": reseat_api::API_VERSION, "kind": "PodOperation", "name": "ask", "uid": "uid-ask", "controller": true});
        for (end, phase) in [(End::Sender, "Pending"), (End::Receiver, receiver)] {
            let name = names::pod_name(cluster.world().get(NAMESPACE, "ask").unwrap(), end);
            let pod = json!({
                "metadata": {"creationTimestamp": ago(seconds), "ownerReferences": [owner]},
                "spec": {"nodeName": "node-1"},
                "status": {"phase": phase},
            });
            cluster = cluster.patch(Kind::Pod, &name, pod);
        }
        match decide_ask(&cluster).effect() {
            Some(Effect::SetOperationStatus(_, status)) => status.copy.as_ref().unwrap().mode,
            _ => CopyMode::Live,
        }
    };

    assert_eq!(mode(retire(), 120, "Running"), CopyMode::Cold);
    assert_eq!(mode(retire(), 119, "Running"), CopyMode::Live);
    assert_eq!(mode(retire(), 120, "Pending"), CopyMode::Live);
    assert_eq!(mode(cordon(), 120, "Running"), CopyMode::Live);
}

#[test]
fn a_move_off_a_retired_node_is_cancelled_if_its_destination_is_retired_too() {
    let copy = json!({"mode": "Live", "from": "node-1", "to": "node-2", "updatedAt": ago(1)});
    let pin = json!({"name": "data-db-1", "uid": "uid-data-db-1"});
    let status = json!({"phase": "Copying", "policy": "db", "controllerId": "default", "claims": [pin], "copy": copy});
    let copying = moving()
        .with_node(retire())
        .asked_to("Move")
        .with_operation(json!({"status": status}));

    assert_eq!(decide_ask(&copying).outcome(), "create-claim");
    let next = copying.patch(Kind::Node, "node-2", retire());
    assert_eq!(decide_ask(&next).outcome(), "Cancelled NoNodeForSuccessor");
}
