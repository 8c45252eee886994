//! Real admissions: what the API server stores, and says, with reseat's webhook in its path.

use crate::support::*;

fn stamps(object: &Value) -> (Option<&str>, Option<&str>) {
    (object.label(CONTROLLER_ID), object.label(REPLACE))
}

/// Creates a namespaced object, and returns the whole reply with its warnings.
fn admit(t: &Fixture, object: &Value, query: &str) -> Reply {
    let path = format!("{}{query}", t.collection(Kind::of(object)));
    t.cluster.api.send("POST", &path, Some(object)).unwrap()
}

/// A fixture with a policy for `db`.
fn with_policy(spec: Value) -> Fixture {
    let t = fixture();
    t.enforce(t.policy("db", spec));
    t
}

#[test]
fn pods_and_pvcs_are_stamped_at_creation() {
    let t = with_policy(json!({"replace": "on-node-loss"}));
    let history = t.record();

    t.deploy(t.stateful_set("db", 1));

    for object in [t.get(POD, "db-0"), t.get(CLAIM, "data-db-0")] {
        let born = history.versions(&object).remove(0).object;
        assert_eq!(
            stamps(&born),
            (Some(&*t.controller_id), Some("on-node-loss"))
        );
        assert!(born.items("/spec/readinessGates").is_empty());
    }
}

#[test]
fn generated_and_very_long_names_are_stamped_and_handled() {
    let t = with_policy(json!({}));
    let generated = json!({"metadata": {"name": null, "generateName": "db-"}});
    let longest = vec!["a".repeat(63); 4].join(".")[..253].to_owned();

    for pod in [
        t.pod("", "db", &[]).with(generated),
        t.pod(&longest, "db", &[]),
    ] {
        let pod = t.create(pod);
        assert_eq!(stamps(&pod), (Some(&*t.controller_id), Some("never")));
        t.await_ready(pod.name());
    }

    t.await_phase(&t.request(POD, &longest, TO_DELETE), "Succeeded");
}

#[test]
fn a_pod_without_labels_is_stamped_when_a_policy_selects_it() {
    let all_but = json!([{"key": "exempt", "operator": "DoesNotExist"}]);
    let t = with_policy(json!({"selector": {"matchLabels": null, "matchExpressions": all_but}}));

    let bare = t.create(
        t.pod("bare", "db", &[])
            .with(json!({"metadata": {"labels": null}})),
    );
    let exempt = t.create(t.pod("exempt", "db", &[]).with_label("exempt", "true"));

    assert_eq!(stamps(&bare), (Some(&*t.controller_id), Some("never")));
    assert_eq!(stamps(&exempt), (None, None));
}

#[test]
fn a_dry_run_shows_the_stamps_and_stores_nothing() {
    let t = with_policy(json!({"replace": "on-request"}));

    let shown = admit(&t, &t.pod("db-0", "db", &[]), "?dryRun=All").json();

    assert_eq!(shown.label(REPLACE), Some("on-request"));
    assert!(t.list(POD).is_empty());
}

#[test]
fn the_gate_is_added_beside_other_gates_and_then_opened() {
    let t = with_policy(json!({"trafficGate": true}));
    let theirs = json!({"conditionType": "example.com/registered"});

    let pod = t.create(
        t.pod("db-0", "db", &[])
            .with_spec(json!({"readinessGates": [theirs]})),
    );

    assert_eq!(
        pod["spec"]["readinessGates"],
        json!([theirs, {"conditionType": GATE}])
    );
    t.until(POD, "db-0", "has its gate open", |pod| pod.is(GATE));
}

#[test]
fn a_request_label_is_removed_at_creation_with_a_warning() {
    let t = with_policy(json!({"replace": "on-request"}));
    let pod = t.pod("db-0", "db", &[]).with_label(TO_DELETE, "true");

    for object in [pod, t.claim("data-db-0").with_label("app", "db")] {
        let reply = admit(&t, &object.with_label(TO_REPLACE, "true"), "");

        let stored = reply.json();
        assert_eq!(
            (stored.label(TO_REPLACE), stored.label(TO_DELETE)),
            (None, None)
        );
        assert!(
            reply.warnings.concat().contains(TO_REPLACE),
            "{:?}",
            reply.warnings
        );
    }
}

#[test]
fn kubectl_warns_about_a_request_that_cannot_be_honoured() {
    let t = with_policy(json!({"replace": "never"}));
    t.deploy(t.stateful_set("db", 1));
    t.create(t.pod("stray", "stray", &[]));

    let forbidden = t
        .kubectl(&format!("label pod db-0 {TO_REPLACE}=true"))
        .stderr;
    let unselected = t
        .kubectl(&format!("label pod stray {TO_DELETE}=true"))
        .stderr;

    assert!(
        forbidden.starts_with("Warning: ") && forbidden.contains("never"),
        "{forbidden}"
    );
    assert!(unselected.to_lowercase().contains("policy"), "{unselected}");
}

#[test]
fn a_request_that_can_be_honoured_draws_no_warning() {
    let t = with_policy(json!({"replace": "on-request"}));
    t.deploy(t.stateful_set("db", 1));

    let ran = t.kubectl(&format!("label pod db-0 {TO_REPLACE}=true"));

    assert_eq!((ran.code, &*ran.stderr), (Some(0), ""));
}

#[test]
fn updating_a_pod_older_than_its_policy_leaves_its_spec_alone() {
    let t = fixture();
    let old = t.deploy(t.stateful_set("db", 1)).remove(0);
    t.enforce(t.policy("db", json!({"trafficGate": true, "paused": true})));

    let updated = t.label(POD, "db-0", TO_DELETE, "true");

    assert_eq!(updated["spec"], old["spec"]);
}

#[test]
fn stamps_follow_the_policy_and_cannot_be_forged() {
    let t = with_policy(json!({"replace": "on-request"}));
    t.deploy(t.stateful_set("db", 1));
    let both_read = |id: Option<&str>, replace: Option<&str>| {
        eventually(&format!("the stamps read {replace:?}"), || {
            let objects = [t.get(POD, "db-0"), t.get(CLAIM, "data-db-0")];
            objects.iter().all(|object| stamps(object) == (id, replace))
        });
    };
    let id = Some(&*t.controller_id);

    t.label(POD, "db-0", REPLACE, "on-delete");
    t.unlabel(CLAIM, "data-db-0", CONTROLLER_ID);
    both_read(id, Some("on-request"));

    t.patch(POLICY, "db", json!({"spec": {"replace": "on-node-loss"}}));
    both_read(id, Some("on-node-loss"));

    t.annotate(POD, "db-0", KEEP, "true");
    both_read(id, Some("never"));

    t.delete(POLICY, "db");
    both_read(None, None);
}

#[test]
fn the_webhooks_fail_open_and_skip_the_namespaces_that_reseat_depends_on() {
    let t = self_registering_setup().start();

    let configuration = t.get(WEBHOOKS, &format!("reseat-{}", t.controller_id));

    let webhooks = configuration.items("/webhooks");
    assert_eq!(webhooks.len(), 4);
    for webhook in webhooks {
        assert_eq!(webhook["failurePolicy"], "Ignore");
        let rule = &webhook["namespaceSelector"]["matchExpressions"][0];
        assert_eq!(rule["operator"], "NotIn");
        for namespace in ["kube-system", &t.reseat_namespace] {
            assert!(rule.items("/values").contains(&json!(namespace)), "{rule}");
        }
    }
}
