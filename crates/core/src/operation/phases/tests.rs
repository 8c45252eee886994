//! What an operation does when the objects around its replica change.

use serde_json::{Value, json};

use crate::operation::{Group, decide_operation, decide_policy};
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago, unready};
use crate::world::views::Policy;
use crate::world::{Effect, Inputs, Kind, Scale, Settings, Step};
use reseat_api::OperationStatus;

fn owned_by(api_version: &str, kind: &str, uid: &str) -> Value {
    json!({"metadata": {"ownerReferences": [{"apiVersion": api_version, "kind": kind, "name": "db", "uid": uid, "controller": true}]}})
}

fn orphan() -> Value {
    json!({"metadata": {"ownerReferences": []}})
}

fn status(builder: Builder, status: Value) -> Builder {
    builder.patch(Kind::Operation, "ask", json!({"status": status}))
}

/// A Replace of db-1 that has its slot, in this phase.
fn replacing(phase: &str) -> Builder {
    let slots =
        json!({"status": {"slots": [{"operation": "ask", "uid": "uid-ask", "pod": "db-1"}]}});
    let builder = Builder::database(3).operation("ask", "Replace", "db-1");
    status(
        builder.patch(Kind::Policy, "db", slots),
        json!({
            "phase": phase, "controllerId": "default", "policy": "db",
            "owner": {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "uid-db"},
            "claims": [{"name": "data-db-1", "uid": "uid-data-db-1"}],
        }),
    )
}

/// Its successor has been Ready for `seconds`, of the minute that the policy asks for.
fn recovering(seconds: i64) -> Builder {
    let builder =
        replacing("Recovering").patch(Kind::Pod, "db-1", json!({"metadata": {"uid": "new"}}));
    status(
        builder,
        json!({
            "committedAt": ago(600), "downAtCommit": [],
            "terms": {"selector": {"matchLabels": {"app": "db"}}, "settleFor": "1m"},
            "successor": {"name": "db-1", "uid": "new", "readySince": ago(seconds)},
        }),
    )
}

#[track_caller]
fn assert_outcomes<const N: usize>(cases: [(&str, Builder, &str); N]) {
    for (name, builder, expected) in cases {
        let outcome = match builder
            .decide(|inputs| decide_operation(inputs, NAMESPACE, "ask"))
            .step
        {
            Step::Act(Effect::SetOperationStatus(_, status), _) => {
                let OperationStatus { phase, reason, .. } = *status;
                format!("{phase:?} {reason}")
            }
            Step::Act(Effect::SetPolicyStatus(_, status), _) => {
                format!("{} slot", status.slots.len())
            }
            other => format!("{other:?}"),
        };
        assert_eq!(outcome, expected, "{name}");
    }
}

fn waited(builder: Builder, reason: &str, seconds: i64) -> Builder {
    status(
        builder,
        json!({"reason": reason, "absent": reason.strip_suffix("Absent"), "absentSince": ago(seconds)}),
    )
}

#[test]
#[rustfmt::skip]
fn before_the_commit_it_waits_a_minute_for_its_owner_or_policy() {
    let draining = || replacing("Draining");
    let orphaned = || draining().without(Kind::StatefulSet, "db").patch(Kind::Pod, "db-1", orphan());
    let no_policy = || draining().without(Kind::Policy, "db");
    let adopted = draining()
        .patch(Kind::StatefulSet, "db", json!({"metadata": {"uid": "again"}}))
        .patch(Kind::Pod, "db-0", owned_by("apps/v1", "StatefulSet", "again"))
        .patch(Kind::Pod, "db-1", owned_by("apps/v1", "StatefulSet", "again"));
    let delete = json!({"spec": {"action": "Delete"}, "status": {"claims": null}});
    assert_outcomes([
        ("an orphan", orphaned(), "Queued OwnerAbsent"),
        ("a Delete of an orphan", orphaned().patch(Kind::Operation, "ask", delete), "Queued OwnerAbsent"),
        ("an orphan for 59 s", waited(orphaned(), "OwnerAbsent", 59), "Queued OwnerAbsent"),
        ("an orphan for 60 s", waited(orphaned(), "OwnerAbsent", 60), "Refused NoSuccessorDue"),
        ("cancelled meanwhile", orphaned().patch(Kind::Operation, "ask", json!({"spec": {"cancel": true}})), "Cancelled CancelRequested"),
        ("adopted", adopted, "Removing Committed"),
        ("no policy", no_policy(), "Queued PolicyAbsent"),
        ("no policy for 60 s", waited(no_policy(), "PolicyAbsent", 60), "Refused NoPolicy"),
        ("no labels", draining().patch(Kind::Pod, "db-1", json!({"metadata": {"labels": null}})), "Queued PolicyAbsent"),
        ("a new policy", draining().patch(Kind::Policy, "db", json!({"status": null})), "1 slot"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_peer_that_fails_interrupts_every_wait_of_draining() {
    let delayed = || replacing("Draining").patch(Kind::Policy, "db", json!({"spec": {"drainFor": "1h"}}));
    let held = || replacing("Draining").patch(Kind::Pod, "db-1", json!({"metadata": {"finalizers": ["hold.reseat.dev/lb"]}}));
    assert_outcomes([
        ("drainFor", delayed(), "Draining DrainDelay"),
        ("a peer fails in it", delayed().patch(Kind::Pod, "db-0", unready()), "Queued BudgetExceeded"),
        ("a hold", held(), "Draining Held"),
        ("a peer fails in that", held().patch(Kind::Pod, "db-0", unready()), "Queued BudgetExceeded"),
    ]);
}

#[test]
#[rustfmt::skip]
fn after_the_commit_only_a_settled_successor_is_a_success() {
    let orphaned = |seconds| recovering(seconds).without(Kind::StatefulSet, "db").patch(Kind::Pod, "db-1", orphan());
    let scaled_down = || recovering(60).patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}}));
    let no_policy = |seconds| recovering(seconds).without(Kind::Policy, "db");
    let hooks = json!({"terms": {"hooks": [{"name": "dba", "at": "AfterReady", "approval": {}}]}});
    assert_outcomes([
        ("settled", recovering(60), "Succeeded Completed"),
        ("an unready orphan", orphaned(60).patch(Kind::Pod, "db-1", unready()), "Recovering SuccessorNotReady"),
        ("a settling orphan", orphaned(10), "Recovering Settling"),
        ("a settled orphan", orphaned(60), "Succeeded Completed"),
        ("no set and no pod", orphaned(60).without(Kind::Pod, "db-1"), "Recovering OwnerAbsent"),
        ("scaled down", scaled_down(), "Recovering OwnerAbsent"),
        ("scaled down for 60 s", waited(scaled_down(), "OwnerAbsent", 60), "Cancelled NoSuccessorDue"),
        ("scaled up again", waited(recovering(0), "OwnerAbsent", 600).without(Kind::Pod, "db-1"), "Recovering WaitingForSuccessor"),
        ("settleFor of a deleted policy", no_policy(10), "Recovering Settling"),
        ("its hooks", status(no_policy(60), hooks), "Recovering ApprovalNeeded"),
        ("its terms met", no_policy(60), "Succeeded Completed"),
        ("its terms unknown", status(no_policy(60), json!({"terms": null})), "Recovering PolicyAbsent"),
    ]);
}

#[test]
#[rustfmt::skip]
fn peers_that_fell_since_the_commit_hold_the_operation() {
    let fallen = || recovering(60).patch(Kind::Pod, "db-0", unready());
    let queued = || fallen().operation("mend", "Replace", "db-0");
    let in_roll = || json!({"spec": {"roll": {"run": "one", "size": 2}}});
    let started = json!({"status": {"phase": "Draining", "policy": "db"}});
    let slot_of_mend = json!({"status": {"slots": [{"operation": "mend", "uid": "uid-mend", "pod": "db-0"}]}});
    let (held, done) = ("Recovering PeersDown", "Succeeded Completed");
    assert_outcomes([
        ("unready", fallen(), held),
        ("missing", recovering(60).without(Kind::Pod, "db-0"), held),
        ("without a policy", fallen().without(Kind::Policy, "db"), held),
        ("down at the commit", status(fallen(), json!({"downAtCommit": ["db-0"]})), done),
        ("committed by v0.1.0", status(fallen(), json!({"downAtCommit": null})), done),
        ("approved", fallen().patch(Kind::Operation, "ask", json!({"spec": {"approved": ["budget"]}})), done),
        ("in an operation", queued().patch(Kind::Operation, "mend", started), done),
        ("in an operation that is gone", fallen().patch(Kind::Policy, "db", slot_of_mend), held),
        ("waiting for this slot", queued(), done),
        ("next in a roll", queued().patch(Kind::Operation, "ask", in_roll()).patch(Kind::Operation, "mend", in_roll()), held),
        ("too many to mend", queued().operation("too", "Replace", "db-2").patch(Kind::Pod, "db-2", unready()), held),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_budget_counts_replicas_that_have_lost_their_labels_or_their_pod() {
    let unlabelled = || Builder::database(3).patch(Kind::Pod, "db-2", json!({"metadata": {"labels": null}}));
    let custom = || ["db-0", "db-1", "db-2"].iter().fold(Builder::database(3).without(Kind::StatefulSet, "db"), |cluster, pod| {
        let owner = owned_by("example.com/v1", "Cache", "cache");
        cluster.patch(Kind::Pod, pod, owner.clone()).patch(Kind::Claim, &format!("data-{pod}"), owner)
    });
    let short_for = |seconds| custom().without(Kind::Pod, "db-2").patch(Kind::Policy, "db", json!({"status": {"owners": [{
        "owner": {"apiVersion": "example.com/v1", "kind": "Cache", "name": "db", "uid": "cache"},
        "replicas": 3, "shortSince": ago(seconds),
    }]}}));
    let cases = [
        ("healthy under other labels", unlabelled(), 0),
        ("broken under other labels", unlabelled().patch(Kind::Pod, "db-2", unready()), 1),
        ("let go by its set", unlabelled().patch(Kind::Pod, "db-2", orphan()), 1),
        ("no scale subresource", custom(), 0),
        ("only its claim tells", custom().without(Kind::Pod, "db-2"), 1),
        ("only the status tells", short_for(599).without(Kind::Claim, "data-db-2"), 1),
        ("gone for ten minutes", short_for(600).without(Kind::Claim, "data-db-2"), 0),
        ("its claim is left", short_for(600).patch(Kind::Claim, "data-db-2", json!({"metadata": {"labels": null}})), 1),
    ];
    for (name, builder, down) in cases {
        let mut world = builder.world();
        world.scales.insert("cache".into(), Scale::Unknown);
        let mut policy = world.get::<Policy>(NAMESPACE, "db").unwrap().clone();
        let inputs = Inputs { world: &world, settings: &Settings::default(), now: NOW };
        if let Step::Act(Effect::SetPolicyStatus(_, status), _) = decide_policy(inputs, NAMESPACE, "db").step {
            policy.status = *status;
        }
        assert_eq!(Group::of(&world, &policy).outages.len(), down, "{name}");
    }
}
