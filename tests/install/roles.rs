//! What the shipped roles refuse. That they allow enough is shown by every other test, since each
//! runs reseat and the agent under them.

use super::*;

const ACCESS_REVIEWS: &str = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

/// Whether the token's owner may `verb group/resource[/subresource] namespace/name`.
fn may(t: &Fixture, token: &str, request: &str) -> bool {
    let words: Vec<_> = request.split([' ', '/']).collect();
    let (verb, group, resource, subresource, namespace, name) = match words[..] {
        [v, g, r, ns, n] => (v, g, r, "", ns, n),
        [v, g, r, s, ns, n] => (v, g, r, s, ns, n),
        _ => panic!("cannot read {request:?}"),
    };
    let review = json!({"spec": {"resourceAttributes": {
        "verb": verb, "group": group, "resource": resource, "subresource": subresource,
        "namespace": namespace, "name": name,
    }}});
    let api = t.cluster.api.with_token(token);
    api.post(ACCESS_REVIEWS, &review).unwrap()["status"]["allowed"] == true
}

#[test]
fn the_controller_reaches_its_own_secret_and_no_other_and_cannot_run_anything() {
    let t = setup().without_reseat().start();
    let (token, own, id) = (t.reseat_token(), &t.reseat_namespace, &t.controller_id);
    let webhooks = "admissionregistration.k8s.io/mutatingwebhookconfigurations";
    assert!(may(
        &t,
        &token,
        &format!("get /secrets {own}/reseat-{id}-tls")
    ));
    assert!(may(&t, &token, &format!("patch {webhooks} /reseat-{id}")));
    for request in [
        &format!("get /secrets {own}/other"),
        &format!("list /secrets {own}/"),
        &format!("get /secrets default/reseat-{id}-tls"),
        "create /secrets default/",
        "list /configmaps default/",
        &format!("patch {webhooks} /other"),
        "create /pods/exec default/db-0",
        "create /persistentvolumes /",
        "deletecollection /persistentvolumeclaims default/",
        "patch /nodes /a",
        "patch apps/statefulsets default/db",
        "patch apps/statefulsets/scale default/db",
        "patch apps.kruise.io/statefulsets default/db",
        "patch core.strimzi.io/strimzipodsets default/db",
        "patch reseat.dev/reseatpolicies default/db",
    ] {
        assert!(!may(&t, &token, request), "it may {request}");
    }
}

#[test]
fn the_agent_can_neither_delete_a_volume_nor_touch_a_pvc_or_pod() {
    let t = setup().without_reseat().start();
    let token = t.agent_token(&t.nodes[0]);
    assert!(may(&t, &token, "patch /persistentvolumes /a"));
    for request in [
        "delete /persistentvolumes /a",
        "create /persistentvolumes /",
        "patch /persistentvolumes/status /a",
        "patch /persistentvolumeclaims default/a",
        "delete /pods default/a",
        "patch /nodes /a",
        "list /secrets /",
    ] {
        assert!(!may(&t, &token, request), "it may {request}");
    }
}

#[test]
fn when_only_observing_the_controller_may_change_nothing_outside_its_namespace_but_its_webhooks() {
    let chart = render("--set observeOnly=true");
    let role = chart
        .iter()
        .find(|object| object["kind"] == "ClusterRole" && object.name() == "reseat:controller");
    let writes = |rule: &&Value| {
        let mut verbs = rule.items("/verbs").iter();
        verbs.any(|verb| !matches!(verb.as_str(), Some("get" | "list" | "watch")))
    };
    let writable: Vec<_> = role
        .unwrap()
        .items("/rules")
        .iter()
        .filter(writes)
        .collect();
    assert!(!writable.is_empty());
    for rule in writable {
        assert_eq!(rule["resourceNames"], json!(["reseat-default"]), "{rule}");
    }
}

#[test]
fn editors_write_policies_and_operations_in_their_namespace_but_never_their_status() {
    let t = setup().without_reseat().start();
    for role in all_of(
        &render("--show-only templates/user-roles.yaml"),
        "ClusterRole",
    ) {
        t.create(role.clone());
    }
    let [editor, viewer] = ["edit", "view"].map(|role| {
        t.create(t.object(SERVICE_ACCOUNT, role));
        let account = format!("{}:{role}", t.namespace);
        t.kubectl(&format!(
            "create rolebinding {role} --clusterrole={role} --serviceaccount={account}"
        ))
        .ok();
        let token = t.cluster.account_token(&t.namespace, role).unwrap();
        t.cluster.api.with_token(&token)
    });
    let code = |result: Result<Value, ApiError>| result.err().map(|error| error.code);
    let pod = t.create(t.pod("db-0", "db", &[]));

    for (object, change) in [
        (t.policy("db", json!({})), json!({"paused": true})),
        (t.operation("Delete", &pod), json!({"cancel": true})),
    ] {
        let path = eventually("the roles are aggregated", || editor.create(&object).ok()).path();
        eventually("the viewer reads it", || viewer.get(&path).is_ok());
        let change = json!({"spec": change});
        editor.patch(&path, &change).unwrap();
        assert_eq!(code(viewer.patch(&path, &change)), Some(403));

        let forged = json!({"type": "Forged", "status": "True", "reason": "Forged", "message": "",
            "lastTransitionTime": "2020-01-01T00:00:00Z"});
        let status = json!({"status": {"conditions": [forged]}});
        assert_eq!(
            code(editor.patch(&format!("{path}/status"), &status)),
            Some(403)
        );
        assert!(!editor.patch(&path, &status).unwrap().is("Forged"));
        let elsewhere = object.with(json!({"metadata": {"namespace": t.reseat_namespace}}));
        assert_eq!(code(editor.create(&elsewhere)), Some(403));
        editor.delete(&path).unwrap();
    }
}
