//! The ValidatingAdmissionPolicy that confines each agent, tried with the tokens that agents get.

use super::*;

fn annotate(key: &str, value: Value) -> Value {
    json!({"metadata": {"annotations": {key: value}}})
}

/// A volume of `node`, and that node's agent once the policy is in force.
fn agent_with_volume(t: &Fixture, node: &str) -> (Api, String) {
    let volume = t.local_volume(&t.scoped("own"), "none", node);
    let path = t
        .create(volume.with_annotation("reseat.dev/wipe-claim", "a"))
        .path();
    let agent = t.cluster.api.with_token(&t.agent_token(node));
    eventually("the policy is in force", || {
        let trial = agent.patch(&format!("{path}?dryRun=All"), &annotate("a", json!("b")));
        trial.is_err_and(|error| error.message.contains("ValidatingAdmissionPolicy"))
    });
    (agent, path)
}

#[test]
fn an_agent_writes_its_own_annotations_and_nothing_else() {
    let t = setup().without_crds().start();
    let (agent, path) = agent_with_volume(&t, &t.nodes[0]);
    for key in [
        "reseat.dev/disk",
        WIPING,
        "reseat.dev/wiped",
        "reseat.dev/wipe-error",
    ] {
        for value in [json!("a"), json!("b"), Value::Null] {
            agent.patch(&path, &annotate(key, value)).unwrap();
        }
    }
    let owner = json!({"apiVersion": "v1", "kind": "Node", "name": "gone", "uid": "gone"});
    for patch in [
        annotate("reseat.dev/wipe-at", json!("2020-01-01T00:00:00Z")),
        annotate("reseat.dev/wipe-claim", json!("b")),
        annotate("reseat.dev/wipe-claim", Value::Null),
        json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}),
        json!({"spec": {"claimRef": {"namespace": "other", "name": "data"}}}),
        json!({"metadata": {"labels": {"a": "b"}}}),
        json!({"metadata": {"finalizers": ["example.com/hold"]}}),
        json!({"metadata": {"ownerReferences": [owner]}}),
    ] {
        assert_refused(
            agent.patch(&path, &patch),
            "may change only the annotations",
        );
    }
}

#[test]
fn an_agent_writes_only_to_volumes_that_are_on_its_node_alone() {
    let t = setup().without_crds().start();
    let (short, other) = (t.scoped("host"), &t.nodes[0]);
    let own = format!("{short}.cloud.internal");
    t.create(t.node(&own));
    let (agent, _) = agent_with_volume(&t, &own);

    let rule = |key, operator, values: &[&str]| json!([{"key": key, "operator": operator, "values": values}]);
    let label = |key, values: &[&str]| json!({"matchExpressions": rule(key, "In", values)});
    let field = |node| json!({"matchFields": rule("metadata.name", "In", &[node])});
    let cases = [
        (true, json!([label(HOSTNAME, &[&short])])),
        (true, json!([label("openebs.io/nodename", &[&own])])),
        (true, json!([field(&own)])),
        (false, json!([field(other)])),
        (false, json!([label(HOSTNAME, &[other])])),
        (false, json!([label(HOSTNAME, &[&own, other])])),
        (
            false,
            json!([label(HOSTNAME, &[&own]), label(HOSTNAME, &[other])]),
        ),
        (false, json!([label(ZONE, &[&own])])),
        (
            false,
            json!([{"matchExpressions": rule(HOSTNAME, "NotIn", &[&own])}]),
        ),
        (false, Value::Null),
    ];
    for (number, (allowed, terms)) in cases.into_iter().enumerate() {
        let affinity =
            (!terms.is_null()).then(|| json!({"required": {"nodeSelectorTerms": terms}}));
        let source =
            json!({"local": null, "hostPath": {"path": "/nonexistent"}, "nodeAffinity": affinity});
        let volume = t.local_volume(&t.scoped(&number.to_string()), "none", &own);
        let result = agent.patch(
            &t.create(volume.with_spec(source)).path(),
            &annotate(WIPING, json!("a")),
        );
        if allowed {
            result.unwrap();
        } else {
            assert_refused(result, "only to volumes of that node");
        }
    }
}

#[test]
fn a_token_of_the_agents_account_that_names_no_node_writes_nothing() {
    let t = setup().without_crds().start();
    let (agent, path) = agent_with_volume(&t, &t.nodes[0]);
    let unbound = t
        .cluster
        .account_token("reseat-agent", "reseat-agent")
        .unwrap();
    let result = agent
        .with_token(&unbound)
        .patch(&path, &annotate(WIPING, json!("a")));
    assert_refused(result, "needs the token of a pod");
}
