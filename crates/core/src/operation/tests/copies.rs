//! Which replicas count as copies, and who may empty one that has none.

use super::*;
use crate::testing::builder::unready;

/// A StatefulSet of one replica for each name and role, and a request on b-0. With `!` before its
/// role, a pod is unready.
fn sets(roles: &[(&str, &str)]) -> Builder {
    let mut cluster = Builder::database(roles.len())
        .without(Kind::StatefulSet, "db")
        .patch(Kind::Policy, "db", json!({"spec": {"maxUnavailable": 3}}));
    for (n, (set, role)) in roles.iter().enumerate() {
        let (pod, pvc) = (format!("{set}-0"), format!("data-{set}-0"));
        let labels = json!({"app": "db", "role": role.trim_start_matches('!')});
        let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": set, "uid": format!("uid-{set}"), "controller": true});
        let request =
            json!({"storageClassName": "disks", "resources": {"requests": {"storage": "1Gi"}}});
        let ready = json!({"type": "Ready", "status": if role.starts_with('!') { "False" } else { "True" }});
        cluster = cluster
            .without(Kind::Pod, &format!("db-{n}"))
            .without(Kind::Claim, &format!("data-db-{n}"))
            .patch(Kind::StatefulSet, set, json!({"spec": {
                "replicas": 1,
                "template": {"metadata": {"labels": {"app": "db"}}},
                "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": request}],
            }}))
            .patch(Kind::Claim, &pvc, json!({"spec": request}))
            .patch(Kind::Claim, &pvc, json!({"spec": {"volumeName": format!("pv-{n}")}}))
            .patch(Kind::Volume, &format!("pv-{n}"), json!({"spec": {"claimRef": {"name": pvc, "uid": format!("uid-{pvc}")}}}))
            .patch(Kind::Pod, &pod, json!({
                "metadata": {"labels": labels, "ownerReferences": [owner]},
                "spec": {"nodeName": format!("node-{n}"), "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": pvc}}]},
                "status": {"phase": "Running", "conditions": [ready]},
            }));
    }
    cluster.operation("ask", "Replace", "b-0")
}

#[test]
#[rustfmt::skip]
fn stateful_sets_are_copies_only_where_one_primary_is_known_to_serve_them() {
    let pair = |a, b| sets(&[("a", a), ("b", b)]);
    let policy = |cluster: Builder, patch| cluster.patch(Kind::Policy, "db", patch);
    let known = |cluster, shards: &[&[&str]]| {
        let shards: Vec<_> = shards.iter().map(|sets| json!({"statefulSets": sets})).collect();
        policy(cluster, json!({"status": {"shards": shards}}))
    };
    let selected = |cluster| policy(cluster, json!({"spec": {"primary": {"selector": {"matchLabels": {"role": "w"}}}}}));
    let two_replicas = json!({"spec": {"replicas": 2}});
    let born_replica = json!({"spec": {"template": {"metadata": {"labels": {"role": "replica"}}}}});
    let (last, primary) = ("Queued LastCopy", "Queued IsPrimary");
    assert_table(fate, [
        ("no roles", pair("", ""), last),
        ("a primary and its replica", pair("primary", "replica"), "commits"),
        ("no known role beside a primary", pair("primary", ""), last),
        ("two replicas and no primary", pair("replica", "replica"), last),
        ("guessing is off", policy(pair("primary", "replica"), json!({"spec": {"primary": {"guess": false}}})), last),
        ("by a selector", selected(pair("w", "r")), "commits"),
        ("without the selector's label", selected(pair("w", "r")).patch(Kind::Pod, "b-0", json!({"metadata": {"labels": {"role": null}}})), last),
        ("either of two primaries may serve it", sets(&[("a", "primary"), ("b", "replica"), ("c", "primary")]), last),
        ("a third set may be its primary", sets(&[("a", "primary"), ("b", "replica"), ("c", "")]), last),
        ("its own primary may be missing", pair("primary", "replica").patch(Kind::StatefulSet, "b", two_replicas.clone()), last),
        ("its template says replica", pair("primary", "replica").patch(Kind::StatefulSet, "b", two_replicas).patch(Kind::StatefulSet, "b", born_replica), "commits"),
        ("it has had its own primary", known(pair("primary", "replica"), &[&["a"], &["b"]]), last),
        ("the same, before shards were recorded", policy(pair("primary", "!"), json!({"status": {"primaries": ["a-0", "b-0"]}})), primary),
        ("a known replica that is down", known(pair("primary", "!"), &[&["a", "b"]]), "commits"),
        ("a failover", known(pair("primary", "!primary"), &[&["a", "b"]]), "commits"),
        ("no failover between shards", pair("primary", "!primary"), primary),
        ("each has a primary now", known(pair("primary", "primary"), &[&["a", "b"]]).with_operation(json!({"spec": {"approved": ["primary"]}})), last),
        ("a Service marks a set's only pod", pair("", "w").patch(Kind::Service, "db-rw", json!({"spec": {"selector": {"role": "w"}}})), primary),
    ]);
}

#[test]
#[rustfmt::skip]
fn only_a_person_gives_up_an_only_copy() {
    let alone = |action| database(json!({"replace": "on-delete", "maxUnavailable": 3}))
        .patch(Kind::Pod, "db-0", unready()).patch(Kind::Pod, "db-2", unready()).asked_to(action);
    let approved = |entry| json!({"spec": {"approved": [entry]}});
    let renamed = json!({"metadata": {"labels": {keys::HOSTNAME: "renamed"}}});
    let last = "Queued LastCopy";
    assert_table(fate, [
        ("a request", alone("Replace"), last),
        ("a deletion under on-delete", alone("Delete"), last),
        ("a deletion that keeps the PVC", alone("Delete").with_claim(keep()), "commits"),
        ("over the budget", alone("Replace").with_operation(approved(keys::BUDGET)), last),
        ("approved", alone("Replace").with_operation(approved(keys::LAST_COPY)), "commits"),
        ("its pod is down", alone("Replace").with_pod(unready()), last),
        ("its node is not Ready", alone("Replace").with_node(unready()), last),
        ("its node has another hostname", alone("Replace").with_node(renamed), last),
        ("its node is gone", alone("Replace").without(Kind::Node, "node-1"), "commits"),
        ("its node is out of service", alone("Replace").with_node(taint(keys::OUT_OF_SERVICE)), "commits"),
        ("its network volume outlives the node", alone("Replace").without(Kind::Node, "node-1").patch(Kind::Volume, "pv-1", json!({"spec": {"nodeAffinity": null, "local": null}})), last),
        ("its PVC never had a volume", alone("Replace").with_claim(json!({"spec": {"volumeName": null}})).without(Kind::Volume, "pv-1"), "commits"),
    ]);
}
