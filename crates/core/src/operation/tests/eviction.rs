//! What a drain is told.

use super::*;
use crate::operation::{Answer, decide_eviction};
use crate::testing::outcome::describe;

fn answer(uid: Option<&str>) -> impl Fn(&Builder) -> String {
    move |cluster| match cluster
        .decide(|inputs| decide_eviction(inputs, NAMESPACE, "db-1", uid))
        .0
    {
        Answer::Allow => "allow".into(),
        Answer::Retry(_) => "retry".into(),
        Answer::Gone(_) => "gone".into(),
        Answer::Open(effect, _) => describe(&effect),
    }
}

fn retiring() -> Builder {
    replacing("on-node-retire").with_node(taint("karpenter.sh/disrupted"))
}

/// An operation removed the last db-1 and ended `seconds` ago; this one is its successor.
fn replaced(seconds: i64) -> Builder {
    let status = json!({"phase": "Succeeded", "committedAt": ago(600), "phaseSince": ago(seconds)});
    (replacing("on-node-retire").asked_to("Replace"))
        .with_operation(json!({"spec": {"podUID": "earlier"}, "status": status}))
}

#[test]
#[rustfmt::skip]
fn an_eviction_opens_an_operation_only_in_a_drain_that_leaves_work_to_do() {
    let gate = || json!({"spec": {"readinessGates": [{"conditionType": keys::GATE}]}});
    let hooks = json!({"hooks": [{"name": "dba", "at": "BeforeDrain", "approval": {}}]});
    let delete = "opens Eviction Delete";
    assert_table(answer(None), [
        ("a retire taint", retiring(), "opens NodeRetired Replace data-db-1"),
        ("a reboot", replacing("on-node-retire").with_node(cordon()), "allow"),
        ("not under on-node-retire", replacing("on-node-loss").with_node(retire()), "allow"),
        ("a kept claim", retiring().with_claim(keep()), "allow"),
        ("no policy", retiring().without(Kind::Policy, "db"), "allow"),
        ("another instance's", retiring().patch(Kind::Policy, "db", json!({"spec": {"controllerId": "other"}})), "allow"),
        ("already terminating", retiring().with_pod(json!({"metadata": {"deletionTimestamp": ago(1)}})), "allow"),
        ("a gate", replacing("never").with_pod(gate()).with_node(cordon()), delete),
        ("a hook", database(hooks).with_node(cordon()), delete),
        ("on-delete", replacing("on-delete").with_node(cordon()), delete),
        ("on-delete, with no drain", replacing("on-delete").with_pod(gate()), "allow"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_drain_waits_for_an_operation_and_spares_its_successor() {
    let ended = |phase: &str| retiring().asked_to("Replace")
        .with_operation(json!({"spec": {"trigger": "NodeRetired"}, "status": {"phase": phase}}));
    assert_table(answer(None), [
        ("open", retiring().asked_to("Replace"), "retry"),
        ("cancelled by a person", ended("Cancelled"), "retry"),
        ("refused", ended("Refused"), "allow"),
        ("a late retry", replaced(59), "gone"),
        ("before the successor exists", replaced(59).without(Kind::Pod, "db-1"), "gone"),
        ("a minute later", replaced(60), "allow"),
    ]);
    assert_table(answer(Some("uid-db-1")), [
        ("the successor, by its UID", replaced(0), "allow"),
        ("open", retiring().asked_to("Replace"), "retry"),
    ]);
    assert_table(answer(Some("earlier")), [("a pod that is gone", retiring(), "allow")]);
}
