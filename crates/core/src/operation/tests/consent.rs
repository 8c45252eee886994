//! Which requests a namespace has consented to.

use super::*;

#[test]
#[rustfmt::skip]
fn data_is_replaced_only_with_the_consent_of_one_policy_the_pod_and_the_claim() {
    let ask = |mode| replacing(mode).asked_to("Replace");
    let delete = |mode| replacing(mode).asked_to("Delete");
    let unselected = json!({"spec": {"selector": {"matchLabels": {"app": "cache"}}}});
    assert_table(fate, [
        ("on-request", ask("on-request"), "commits"),
        ("never", ask("never"), "Refused PolicyForbids"),
        ("no policy", ask("on-request").without(Kind::Policy, "db"), "Refused NoPolicy"),
        ("not selected", ask("on-request").patch(Kind::Policy, "db", unselected), "Refused NoPolicy"),
        ("two policies", ask("on-request").with_second_policy(), "Refused PolicyConflict"),
        ("a kept pod", ask("on-request").with_pod(keep()), "Refused KeepAnnotation"),
        ("a kept claim", ask("on-request").with_claim(keep()), "Refused KeepAnnotation"),
        ("a peer's claim", ask("on-request").with_operation(json!({"spec": {"claims": ["data-db-0"]}})), "Refused NotOwnClaim"),
        ("a later pod", ask("on-request").with_pod(json!({"metadata": {"uid": "later"}})), "Refused PodGone"),
        ("left to its instance", ask("on-request").patch(Kind::Policy, "db", json!({"spec": {"controllerId": "other"}})), "Queued "),
        ("a Delete under never", delete("never"), "commits"),
        ("a Delete of a kept pod", delete("on-delete").with_pod(keep()), "commits"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_delete_takes_the_claims_only_under_on_delete() {
    let pinned = |cluster: &Builder| match cluster.decide(|inputs| decide_operation(inputs, NAMESPACE, "ask")).step {
        Step::Act(Effect::SetOperationStatus(_, status), _) => format!("{:?} {}", status.phase, status.claims.len()),
        other => format!("{other:?}"),
    };
    let delete = |mode| replacing(mode).asked_to("Delete");
    assert_table(pinned, [
        ("on-delete", delete("on-delete"), "Queued 1"),
        ("on-node-retire", delete("on-node-retire"), "Queued 0"),
        ("a kept pod", delete("on-delete").with_pod(keep()), "Queued 0"),
        ("a kept claim", delete("on-delete").with_claim(keep()), "Queued 0"),
        ("two policies", delete("on-delete").with_second_policy(), "Queued 0"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_move_or_an_undo_that_names_an_instance_needs_no_policy() {
    let named = |id: &str| json!({"spec": {"controllerId": id}});
    let bare = |action| replacing("never").kept_volume("kept", "node-1").asked_to(action).without(Kind::Policy, "db");
    let ask = |action| bare(action).with_operation(named("default"));
    let peer = json!({"status": {"phase": "Draining", "withoutPolicy": true, "owner": {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "uid-db"}}});
    let budget = json!({"spec": {"selector": {"matchLabels": {"app": "db"}}}, "status": {"currentHealthy": 3, "desiredHealthy": 3}});
    assert_table(fate, [
        ("an undo", ask("Restore"), "commits"),
        ("no instance", bare("Restore"), "Refused NoPolicy"),
        ("another instance", bare("Restore").with_operation(named("other")), "Queued "),
        ("a replacement", ask("Replace"), "Refused NoPolicy"),
        ("a deletion", ask("Delete"), "Refused NoPolicy"),
        ("by a label", ask("Move").with_operation(json!({"spec": {"trigger": "Label"}})), "Refused NoPolicy"),
        ("a policy decides", replacing("never").asked_to("Move").with_operation(named("default")), "Refused PolicyForbids"),
        ("a kept claim", ask("Move").with_claim(keep()), "Refused KeepAnnotation"),
        ("a peer is down", ask("Restore").patch(Kind::Pod, "db-0", crate::testing::builder::unready()), "Queued BudgetExceeded"),
        ("a peer is in an operation", ask("Restore").operation("peer", "Move", "db-0").patch(Kind::Operation, "peer", peer), "Queued WaitingForSlot"),
        ("a PodDisruptionBudget", ask("Restore").patch(Kind::Budget, "db", budget), "Queued DisruptionBudget"),
    ]);
}
