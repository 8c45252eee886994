//! Who may exec through a policy, under the shipped roles.

use super::*;

#[test]
fn without_the_role_binding_nothing_starts_and_status_and_plan_give_the_command() {
    let t = fixture();
    let console = Console::start(&t).unwrap();
    console.always("rejoin", passes());
    let pod = database(
        &t,
        json!({"hooks": [action("rejoin", "BeforeStart", json!({"target": "Peer"}))]}),
    )
    .remove(0);
    let condition = |policy: &Value| {
        let mut conditions = policy.items("/status/conditions").iter();
        conditions
            .find(|condition| condition["type"] == "HooksRunnable")
            .cloned()
            .unwrap()
    };
    let (role, home) = (format!("reseat-{}", t.controller_id), &t.reseat_namespace);
    let command = format!(
        "kubectl create rolebinding {role}-exec --clusterrole={role}-exec --serviceaccount={home}:{role} -n {}",
        t.namespace
    );

    let reported = condition(&t.get(POLICY, "db"));
    assert!(
        reported["status"] == "False" && reported.text("/message").ends_with(&command),
        "{reported}"
    );
    let plan = unwrapped(&t.cli("plan --pod db-0").stdout);
    assert!(
        plan.contains("Blocked: db-0 (HookCannotRun)") && plan.contains(&command),
        "{plan}"
    );
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "HookCannotRun");
    assert!(t.survives(&pod));

    t.allow_exec();
    t.await_phase(&operation, "Succeeded");
    assert_eq!(condition(&t.get(POLICY, "db"))["status"], "True");
}

#[test]
fn an_editor_who_may_not_exec_gains_nothing_through_a_policy_even_with_reseat_down() {
    let t = fixture();
    t.kill_reseat();
    let exec = json!({"apiGroups": [""], "resources": ["pods/exec"], "verbs": ["create"]});
    let [editor, operator] = [("editor", &[][..]), ("operator", &[exec])].map(|(name, rules)| {
        (t.cluster.api).with_token(&t.editor_token(&t.namespace, name, rules))
    });
    let hook =
        |program| json!({"hooks": [question("ask", "BeforeDrain", json!({"command": [program]}))]});
    let switchover = json!({"primary": {"switchover": {"exec": {"command": ["sh"]}}}});
    let is_denied = |outcome: Result<Value, ApiError>| {
        outcome.is_err_and(|error| error.to_string().contains("only someone who may exec"))
    };
    let dry_run = format!("{}?dryRun=All", POLICY.collection(&t.namespace));
    eventually("the admission policy is in force", || {
        is_denied(editor.post(&dry_run, &t.policy("db", hook("sh"))))
    });
    assert!(is_denied(
        editor.create(&t.policy("db", switchover.clone()))
    ));

    let plain = editor.create(&t.policy("plain", json!({}))).unwrap();
    assert!(is_denied(
        editor.patch(&plain.path(), &json!({"spec": hook("sh")}))
    ));

    let policy = operator.create(&t.policy("db", hook("check"))).unwrap();
    let elsewhere = json!({"selector": {"matchLabels": {"app": "vault"}}});
    for spec in [
        hook("sh"),
        switchover,
        elsewhere,
        json!({"controllerId": "other"}),
    ] {
        assert!(
            is_denied(editor.patch(&policy.path(), &json!({"spec": spec}))),
            "{spec}"
        );
    }
    for spec in [json!({"paused": true}), json!({"hooks": []})] {
        editor
            .patch(&policy.path(), &json!({"spec": spec}))
            .unwrap();
    }
    // An operation's status remembers hooks too.
    let operation = editor
        .create(&t.operation("Delete", &json!({"metadata": {"name": "db-0", "uid": "a"}})))
        .unwrap();
    let forged = editor.patch(
        &format!("{}/status", operation.path()),
        &json!({"status": {"policy": "db"}}),
    );
    assert_eq!(forged.unwrap_err().code, 403);
}
