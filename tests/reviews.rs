//! AdmissionReviews posted straight to /mutate: the patch itself, and bodies that are no review.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

/// etcd's limit on one object.
const LARGEST_OBJECT: usize = 1536 * 1024;

fn request(operation: &str, object: &Value) -> Value {
    let resource = format!("{}s", object.text("/kind").to_lowercase());
    json!({
        "uid": "705ab4f5-6393-11e8-b7cc-42010a800002",
        "kind": {"group": "", "version": "v1", "kind": object["kind"]},
        "resource": {"group": "", "version": "v1", "resource": resource},
        "namespace": object.namespace(),
        "name": object.name(),
        "operation": operation,
        "userInfo": {"username": "someone"},
        "object": object,
        "oldObject": if operation == "UPDATE" { object } else { &Value::Null },
    })
}

/// The object as reseat would have it stored.
#[track_caller]
fn mutated(t: &Fixture, request: Value) -> Value {
    let mut object = request["object"].clone();
    let response = t.reseat().review(request.clone());
    assert_eq!(
        (&response["uid"], &response["allowed"]),
        (&request["uid"], &json!(true))
    );
    if let Some(encoded) = response["patch"].as_str() {
        assert_eq!(response["patchType"], "JSONPatch");
        let patch: json_patch::Patch =
            serde_json::from_slice(&BASE64_STANDARD.decode(encoded).unwrap()).unwrap();
        json_patch::patch(&mut object, &patch).unwrap();
    }
    object
}

fn gated() -> Fixture {
    let t = fixture();
    t.enforce(t.policy("db", json!({"replace": "on-request", "trafficGate": true})));
    t
}

#[test]
fn the_patch_changes_only_reseats_own_fields_on_its_own_pods() {
    let t = gated();
    let pod = t.pod("db-0", "db", &[]).with(json!({
        "metadata": {"labels": {"a/b~c": "kept"}, "fromTheFuture": 1},
        "spec": {"fromTheFuture": {"deep": [1, {"er": true}]}},
    }));

    let stored = mutated(
        &t,
        request("CREATE", &pod).with(json!({"fromTheFuture": []})),
    );

    let expected = (pod.with_label(CONTROLLER_ID, &t.controller_id))
        .with_label(REPLACE, "on-request")
        .with_spec(json!({"readinessGates": [{"conditionType": GATE}]}));
    assert_eq!(stored, expected);

    // A reinvocation changes nothing more.
    let once = mutated(&t, request("CREATE", &t.pod("db-0", "db", &[])));

    let response = t.reseat().review(request("CREATE", &once));

    assert_eq!(once.label(REPLACE), Some("on-request"));
    assert_eq!(response["patch"], Value::Null);

    // An update never changes the spec.
    let pod = t.pod("db-0", "db", &[]).with_label(TO_REPLACE, "true");

    let stored = mutated(&t, request("UPDATE", &pod));

    assert_eq!(stored["spec"], pod["spec"]);
    assert_eq!(stored.label(TO_REPLACE), Some("true"));

    // Another controller's pod, another namespace and another kind pass unchanged.
    t.create(t.policy(
        "theirs",
        json!({"controllerId": "someone-else", "trafficGate": true}),
    ));
    // Policies arrive in order, so with this one known the one before it is too.
    t.enforce(t.policy("later", json!({})));
    let theirs = (t.pod("theirs-0", "theirs", &[]))
        .with_label(CONTROLLER_ID, "someone-else")
        .with_label(REPLACE, "never");
    let elsewhere = t
        .pod("db-0", "db", &[])
        .with(json!({"metadata": {"namespace": "elsewhere"}}));
    let other_kind = t.object(CONFIG_MAP, "db").with_label("app", "db");

    for object in [theirs, elsewhere, other_kind] {
        assert_eq!(mutated(&t, request("CREATE", &object)), object);
    }
}

#[test]
fn the_largest_review_is_answered_and_any_other_body_gets_a_clear_4xx() {
    let t = gated();
    let pod = t.pod("db-0", "db", &[]);
    let pod = pod.with_spec(json!({"padding": "x".repeat(LARGEST_OBJECT)}));

    assert_eq!(t.reseat().review(request("UPDATE", &pod))["allowed"], true);

    // Bodies that are not a review.
    let pod = t.pod("db-0", "db", &[]);
    let review = json!({
        "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request("CREATE", &pod),
    });
    let altered = |patch| review.clone().with(patch).to_string().into_bytes();
    let whole = altered(json!({}));
    let reseat = t.reseat();

    for (body, hint) in [
        (Vec::new(), "empty"),
        (b"\xff\xfe not json".to_vec(), "review"),
        (whole[..whole.len() / 2].to_vec(), "review"),
        (b"[]".to_vec(), "review"),
        (b"[".repeat(100_000), "review"),
        (
            altered(json!({"apiVersion": "admission.k8s.io/v1beta1"})),
            "admission.k8s.io/v1",
        ),
        (altered(json!({"request": null})), "request"),
        (altered(json!({"request": {"uid": null}})), "uid"),
    ] {
        let reply = reseat.post("/mutate", &body);
        let shown = String::from_utf8_lossy(&body[..body.len().min(60)]);
        assert_eq!(reply.code, 400, "{shown}: {reply:?}");
        assert!(
            reply.body.to_lowercase().contains(hint),
            "{shown}: {reply:?}"
        );
    }
    assert_eq!(reseat.get("/mutate").code, 405);
    assert_eq!(reseat.post("/mutate", &whole).code, 200);

    // An oversized body is refused by its Content-Length.
    let reply = t
        .reseat()
        .https()
        .unwrap()
        .offer("/mutate", &vec![b' '; 32 << 20])
        .unwrap();

    assert_eq!(reply.code, 413);
    assert!(reply.body.contains("MiB"), "{reply:?}");
}
