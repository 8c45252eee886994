//! Who asked, who approved, and whose approval counts.

use reseat_sandbox::process::Ran;

use crate::support::*;

struct Person {
    name: String,
    api: Api,
    kubeconfig: String,
}

impl Person {
    /// A service account is in the group of its namespace.
    fn new(t: &Fixture, namespace: &str, name: &str) -> Self {
        let token = t.editor_token(namespace, name, &[]);
        let kubeconfig = t
            .cluster
            .write_kubeconfig(&t.cluster.url(), &token, &t.namespace);
        Self {
            name: format!("system:serviceaccount:{namespace}:{name}"),
            api: t.cluster.api.with_token(&token),
            kubeconfig: kubeconfig.unwrap().display().to_string(),
        }
    }

    fn cli(&self, t: &Fixture, arguments: &str) -> Ran {
        t.cli(&format!("{arguments} --kubeconfig {}", self.kubeconfig))
    }

    fn patch(&self, operation: &Value, spec: Value) -> Result<Value, ApiError> {
        self.api.patch(&operation.path(), &json!({"spec": spec}))
    }
}

/// The group that must approve, two of its members, and someone else.
fn guarded(t: &Fixture) -> (String, [Person; 3], Value) {
    let group = format!("system:serviceaccounts:{}", t.reseat_namespace);
    let approval = json!({"groups": [group], "notRequester": true});
    let pod = database(
        t,
        json!({"hooks": [{"name": "dba", "at": "BeforeRemove", "approval": approval}]}),
    )
    .remove(0);
    let people = [
        (&t.reseat_namespace, "ann"),
        (&t.reseat_namespace, "bob"),
        (&t.namespace, "eve"),
    ];
    (
        group,
        people.map(|(namespace, name)| Person::new(t, namespace, name)),
        pod,
    )
}

#[test]
fn only_another_member_of_the_group_can_approve_and_both_are_recorded() {
    let t = fixture();
    let (group, [ann, bob, eve], pod) = guarded(&t);
    assert!(t.cli("plan --pod db-0").ok().contains("Nothing blocks it"));
    let operation = ann.api.create(&t.operation("Replace", &pod)).unwrap();
    assert_eq!(operation["spec"]["requestedBy"], ann.name);
    let waiting = t.await_reason(&operation, "ApprovalNeeded");
    assert!(waiting.message().contains(&format!(
        "a person in group {group} other than {}",
        ann.name
    )));

    for person in [&ann, &eve] {
        let refusal = person.cli(&t, "approve db-0 --hook dba");
        assert!(
            refusal.code == Some(3) && refusal.stderr.contains(&person.name),
            "{}",
            refusal.stderr
        );
        person
            .patch(&operation, json!({"approved": ["dba"]}))
            .unwrap();
        t.linger();
        assert_eq!(t.current(&operation).unwrap().reason(), "ApprovalNeeded");
        person.patch(&operation, json!({"approved": []})).unwrap();
    }
    let status = t
        .cli("status")
        .ok()
        .split_whitespace()
        .filter(|word| *word != "│")
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        status.contains(&format!("{} asked for it", ann.name)),
        "{status}"
    );
    assert!(
        status.contains(&format!("{} approved dba", eve.name)),
        "{status}"
    );

    // Like a client that does not know these fields.
    bob.patch(
        &operation,
        json!({"approved": ["dba"], "approvals": null, "requestedBy": null}),
    )
    .unwrap();
    let done = t.await_phase(&operation, "Succeeded");
    assert_eq!(
        done["spec"]["approvals"][2],
        json!({"name": "dba", "user": bob.name, "groups": [group]})
    );
    let events = json!(t.events(&operation)).to_string();
    assert!(
        events.contains(&format!("asked for by {}", ann.name)),
        "{events}"
    );
    assert!(
        events.contains(&format!("{} approved dba", bob.name)),
        "{events}"
    );
}

#[test]
fn with_the_webhook_down_the_command_still_signs_and_nothing_can_be_forged() {
    // Any instance's webhook signs any operation, and some tests register theirs for all namespaces.
    let t = private_setup().start();
    let (group, [ann, bob, eve], pod) = guarded(&t);
    t.kill_reseat();
    let is_denied =
        |outcome: Result<Value, ApiError>| outcome.is_err_and(|error| error.code == 403);
    let framing = t
        .operation("Replace", &pod)
        .with_spec(json!({"requestedBy": bob.name}));
    let dry_run = format!("{}?dryRun=All", OPERATION.collection(&t.namespace));
    eventually("the admission policy is in force", || {
        is_denied(ann.api.post(&dry_run, &framing))
    });

    ann.cli(&t, "replace db-0 --yes").ok();
    let operation = t.await_operation(&pod);
    assert_eq!(operation["spec"]["requestedBy"], ann.name);
    let signed =
        |by: &Person| json!({"approvals": [{"name": "dba", "user": by.name, "groups": [group]}]});
    assert!(is_denied(
        ann.patch(&operation, json!({"requestedBy": null}))
    ));
    assert!(is_denied(ann.patch(&operation, signed(&bob))));
    assert!(is_denied(eve.patch(&operation, signed(&eve))));
    bob.cli(&t, "approve db-0 --hook dba").ok();
    assert!(is_denied(ann.patch(&operation, json!({"approvals": []}))));

    t.start_reseat(&[]);
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_label_does_not_say_who_asked_so_two_must_approve() {
    let t = fixture();
    let (_, [ann, bob, _], _) = guarded(&t);
    let operation = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "ApprovalNeeded");

    assert!(
        ann.cli(&t, "approve db-0 --yes")
            .ok()
            .contains("needs two people")
    );
    t.linger();
    assert_eq!(t.current(&operation).unwrap().reason(), "ApprovalNeeded");

    bob.cli(&t, "approve db-0 --yes").ok();
    t.await_phase(&operation, "Succeeded");
}
