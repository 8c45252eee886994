//! A move, a migration and an undo that no policy selects.

use super::*;

fn request(t: &Fixture, command: &str) -> Value {
    ask(t, &format!("{command} --controller-id {}", t.controller_id))
}

/// The defaults wait a minute for a successor to settle.
#[track_caller]
pub fn skip_settling(t: &Fixture, operation: &Value) {
    let settling = t.await_reason(operation, "Settling");
    let (successor, long_ago) = (
        settling.text("/status/successor/name"),
        "2020-01-01T00:00:00Z",
    );
    let mut conditions = t.get(POD, successor).items("/status/conditions").to_vec();
    conditions
        .iter_mut()
        .for_each(|condition| condition["lastTransitionTime"] = long_ago.into());
    t.patch_status(POD, successor, json!({"conditions": conditions}));
    t.patch_status(
        OPERATION,
        operation.name(),
        json!({"successor": {"readySince": long_ago}}),
    );
    t.await_phase(operation, "Succeeded");
}

#[test]
fn replicas_move_one_at_a_time_and_can_be_undone_but_not_replaced() {
    let t = fixture();
    let pods = t.deploy(t.stateful_set("db", 2));
    let (data, old) = (fill(&t, DATA), disk(&t, "db-0"));
    let history = t.record();

    let first = request(&t, "move db-0");
    t.await_reason(&first, "Settling");
    // The webhook names the instance.
    let second = t.create(t.operation("Move", &pods[1]));

    t.await_reason(&second, "WaitingForSlot");
    skip_settling(&t, &first);
    skip_settling(&t, &second);
    assert_holds(&t, DATA, &data);
    assert_ne!(disk(&t, "db-0"), old);
    skip_settling(&t, &request(&t, "undo db-0"));
    assert_eq!(disk(&t, "db-0"), old);
    history.assert_never("both were down", |world| replicas_down(world, "db", 2) > 1);
    assert_says(&exits(3, t.cli("replace db-0 --yes")), "NoPolicy");
    eventually("reseat's labels are gone", || {
        t.pods("db")
            .iter()
            .all(|pod| pod.label(CONTROLLER_ID).is_none())
    });
}

#[test]
fn a_stateful_set_migrates() {
    let t = fixture();
    t.deploy(t.stateful_set("db", 1));
    let (data, class) = (fill(&t, DATA), t.create(t.class(&t.scoped("fast"))));

    let migration = request(&t, &format!("migrate db --class {} --detach", class.name()));

    skip_settling(&t, &migration);
    assert_eq!(
        t.get(CLAIM, DATA).text("/spec/storageClassName"),
        class.name()
    );
    assert_holds(&t, DATA, &data);
}

#[test]
fn only_someone_who_may_delete_pods_and_pvcs_can_ask_and_nobody_without_the_admission_policy() {
    let t = private_setup().nodes(2).start();
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);
    let operation = t
        .operation("Move", &pod)
        .with_spec(json!({"controllerId": t.controller_id}));
    let create_as = |name: &str, resources: &[&str]| {
        let rule = json!({"apiGroups": [""], "resources": resources, "verbs": ["delete"]});
        let api = t
            .cluster
            .api
            .with_token(&t.editor_token(&t.namespace, name, &[rule]));
        api.post(
            &format!("{}?dryRun=All", t.collection(OPERATION)),
            &operation,
        )
    };

    create_as("owner", &["pods", "persistentvolumeclaims"]).unwrap();
    for (name, resource) in [("pods", "pods"), ("claims", "persistentvolumeclaims")] {
        assert_says(
            &create_as(name, &[resource]).unwrap_err().message,
            "only someone who may delete",
        );
    }

    t.kubectl("delete validatingadmissionpolicybinding reseat-shared-requests")
        .ok();
    eventually("it is no longer in force", || {
        create_as("pods", &["pods"]).is_ok()
    });
    assert_says(&exits(3, t.cli("move db-0 --yes")), "is not in force");
    let refused = t.await_phase(&t.create(operation), "Refused");
    assert_says(refused.text("/status/message"), "-requests");
    assert!(t.survives(&pod));
}
