//! What the audit finds in small clusters, and which policies it suggests.

use serde_json::{Value, json};

use super::{audit, suggest};
use crate::explain::forecast::{FailedList, Installation, Liveness, Survey};
use crate::testing::builder::{Builder, NAMESPACE, NOW, unready};
use crate::world::Kind;
use reseat_api::keys;

fn database(replicas: usize) -> Builder {
    Builder::database(replicas).patch(Kind::Policy, "db", spec(json!({"move": "on-node-retire"})))
}

fn db() -> Builder {
    database(3)
}

fn summary(survey: &Survey) -> String {
    let findings = audit(survey, NAMESPACE).findings;
    assert!(findings.iter().all(|finding| !finding.fixes.is_empty()));
    let summary = findings.iter().map(|finding| {
        format!(
            "{:?} {} {}",
            finding.severity, finding.reason, finding.object
        )
    });
    Vec::from_iter(summary).join(", ")
}

#[track_caller]
fn assert_table<const N: usize>(rows: [(&str, Builder, &str); N]) {
    let wrong = rows.iter().filter_map(|(name, cluster, expected)| {
        let mut survey = Survey::built(cluster);
        survey.installations.push(Installation::unknown("default"));
        let found = summary(&survey);
        (found != *expected).then(|| format!("{name}: {found:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn affinity(key: &str, value: &str) -> Value {
    let rule = json!({"key": key, "operator": "In", "values": [value]});
    json!({"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}}}})
}

fn labels(labels: Value) -> Value {
    json!({"metadata": {"labels": labels}})
}

fn spec(spec: Value) -> Value {
    json!({"spec": spec})
}

/// Moves replica `n` and its PV to the node of replica `with`.
fn beside(cluster: Builder, n: usize, with: usize) -> Builder {
    let node = format!("node-{with}");
    (cluster.patch(
        Kind::Volume,
        &format!("pv-{n}"),
        affinity(keys::HOSTNAME, &node),
    ))
    .patch(
        Kind::Pod,
        &format!("db-{n}"),
        spec(json!({"nodeName": node})),
    )
}

fn each(cluster: Builder, kind: Kind, stem: &str, patch: Value) -> Builder {
    (0..3).fold(cluster, |cluster, n| {
        cluster.patch(kind, &format!("{stem}-{n}"), patch.clone())
    })
}

fn remote(cluster: Builder) -> Builder {
    each(
        cluster,
        Kind::Volume,
        "pv",
        spec(json!({"local": null, "nodeAffinity": null})),
    )
}

fn policy(cluster: Builder, terms: Value) -> Builder {
    cluster.patch(Kind::Policy, "db", spec(terms))
}

/// Adds the Deployment `web`, without a pod, and its local PVC `files`.
fn with_web(cluster: Builder, replicas: usize) -> Builder {
    let volumes = json!([{"name": "files", "persistentVolumeClaim": {"claimName": "files"}}]);
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"volumes": volumes}});
    let claim = json!({"namespace": NAMESPACE, "name": "files", "uid": "uid-files"});
    cluster
        .patch(Kind::Deployment, "web", spec(json!({"replicas": replicas, "selector": {"matchLabels": {"app": "web"}}, "template": template})))
        .patch(Kind::Claim, "files", spec(json!({"volumeName": "pv-files", "accessModes": ["ReadWriteOnce"]})))
        .volume("pv-files", "node-0")
        .patch(Kind::Volume, "pv-files", json!({"spec": {"claimRef": claim}, "status": {"phase": "Bound"}}))
}

fn with_web_pod(cluster: Builder) -> Builder {
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-7f", "uid": "uid-rs", "controller": true});
    with_web(cluster, 1).patch(Kind::Pod, "web-7f-x", json!({
        "metadata": {"labels": {"app": "web", "pod-template-hash": "7f"}, "ownerReferences": [owner]},
        "spec": {"nodeName": "node-0", "volumes": [{"name": "files", "persistentVolumeClaim": {"claimName": "files"}}]},
    }))
}

#[test]
#[rustfmt::skip]
fn reports_only_copies_and_copies_that_share_a_node_or_zone() {
    let only = "Critical OnlyCopy sts/db";
    let one_zone = |cluster| each(cluster, Kind::Node, "node", labels(json!({keys::ZONE: "a"})));
    let two_zones = |cluster| one_zone(cluster).node("far").patch(Kind::Node, "far", labels(json!({keys::ZONE: "b"})));
    let other_image = spec(json!({"containers": [{"image": "cache", "volumeMounts": [{"name": "data"}]}]}));
    assert_table([
        ("three on three nodes", db(), ""),
        ("one", database(1), only),
        ("one, on purpose", database(1).annotate(Kind::StatefulSet, "db", keys::AUDIT_IGNORE, "Other, OnlyCopy"), ""),
        ("one, on a network disk", database(1).patch(Kind::Volume, "pv-0", spec(json!({"local": null, "nodeAffinity": null}))), ""),
        ("one, on a bare hostPath", database(1).patch(Kind::Volume, "pv-0", spec(json!({"nodeAffinity": null}))), only),
        ("its peer is not Ready", database(2).patch(Kind::Pod, "db-1", unready()), only),
        ("none is Ready", each(db(), Kind::Pod, "db", unready()), ""),
        ("another program is no copy", db().patch(Kind::Pod, "db-2", other_image), only),
        ("a Deployment's claim", with_web_pod(db()), "Critical OnlyCopy pvc/files, Info TiedToNode deployment/web"),
        ("two share a node", beside(db(), 1, 0), "Warning CopiesShareNode sts/db"),
        ("all share a node", beside(beside(db(), 1, 0), 2, 0), "Critical CopiesShareNode sts/db"),
        ("network disks outlive a shared node", remote(beside(db(), 1, 0)), ""),
        ("the cluster has one zone", one_zone(db()), ""),
        ("it has two", two_zones(db()), "Warning CopiesShareZone sts/db"),
        ("and uses both", two_zones(db()).patch(Kind::Node, "node-2", labels(json!({keys::ZONE: "b"}))), ""),
        ("zonal disks", each(two_zones(remote(db())), Kind::Volume, "pv", affinity("topology.gke.io/zone", "a")), "Warning CopiesShareZone sts/db"),
    ]);
}

#[test]
#[rustfmt::skip]
fn local_pvs_strand_replicas_and_block_drains() {
    let gone = "Critical NodeGone pvc/data-db-1";
    let node = |patch| db().patch(Kind::Node, "node-1", patch);
    let budget = |cluster: Builder, allowed: u32| cluster.patch(Kind::Budget, "db", json!({
        "spec": {"selector": {"matchLabels": {"app": "db"}}}, "status": {"disruptionsAllowed": allowed},
    }));
    assert_table([
        ("gone", db().without(Kind::Node, "node-1"), gone),
        ("gone, with no pod", db().without(Kind::Node, "node-1").without(Kind::Pod, "db-1"), gone),
        ("out of service", node(spec(json!({"taints": [{"key": keys::OUT_OF_SERVICE}]}))), gone),
        ("only relabelled", node(labels(json!({keys::HOSTNAME: "other"}))), ""),
        ("cordoned", node(spec(json!({"unschedulable": true}))), "Warning NodeCordoned pvc/data-db-1"),
        ("not Ready", node(unready()), "Warning NodeNotReady pvc/data-db-1"),
        ("a network disk moves on", remote(db()).without(Kind::Node, "node-1"), ""),
        ("a budget with room", budget(db(), 1), ""),
        ("one with none", budget(db(), 0), "Warning DrainBlocked pdb/db"),
        ("room for one of two", budget(beside(db(), 1, 0), 1), "Warning CopiesShareNode sts/db, Warning DrainBlocked pdb/db"),
        ("they could start elsewhere", budget(remote(beside(db(), 1, 0)), 1), ""),
        ("no policy", db().without(Kind::Policy, "db"), "Info TiedToNode sts/db"),
        ("a policy that waits to be asked", Builder::database(3), "Info TiedToNode sts/db"),
    ]);
}

#[test]
#[rustfmt::skip]
fn reports_why_storage_is_unused() {
    let idle = || db().without(Kind::Pod, "db-2").patch(Kind::StatefulSet, "db", spec(json!({"replicas": 2})));
    let released = |namespace| db().volume("old", "node-0").patch(Kind::Volume, "old", json!({
        "spec": {"persistentVolumeReclaimPolicy": "Retain", "claimRef": {"namespace": namespace, "name": "x", "uid": "gone"}},
        "status": {"phase": "Released"},
    }));
    let wiped_at = |at: jiff::Timestamp| released(NAMESPACE).annotate(Kind::Volume, "old", keys::WIPE_AT, &at.to_string());
    let deleted = database(1).without(Kind::Pod, "db-0").without(Kind::StatefulSet, "db").without(Kind::Policy, "db");
    let loose = || with_web(db(), 0).without(Kind::Deployment, "web");
    let of_pod = json!({"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "db-0", "uid": "uid-db-0", "controller": true}]}});
    assert_table([
        ("scaled down", idle(), "Info ScaledDown pvc/data-db-2"),
        ("scaled down, on a node that is gone", idle().without(Kind::Node, "node-2"), "Info ScaledDown pvc/data-db-2"),
        ("scaled down, on a cordoned node", idle().patch(Kind::Node, "node-2", spec(json!({"unschedulable": true}))), "Warning NodeCordoned pvc/data-db-2"),
        ("or on one that Karpenter removes", idle().patch(Kind::Node, "node-2", spec(json!({"taints": [{"key": "karpenter.sh/disrupted"}]}))), "Warning NodeCordoned pvc/data-db-2"),
        ("between two pods", db().without(Kind::Pod, "db-2"), ""),
        ("deleted", deleted, "Warning WorkloadGone pvc/data-db-0"),
        ("a Deployment at 0", with_web(db(), 0), "Info ScaledDown pvc/files"),
        ("a Deployment between two pods", with_web(db(), 1), ""),
        ("an unfinished copy", loose().annotate(Kind::Claim, "files", keys::INCOMPLETE_COPY, "uid"), "Warning IncompleteCopy pvc/files"),
        ("a pod on an unfinished copy", db().annotate(Kind::Claim, "data-db-0", keys::INCOMPLETE_COPY, "used"), "Warning IncompleteCopy pvc/data-db-0"),
        ("nobody's", loose(), "Info NotMounted pvc/files"),
        ("its pod has finished", with_web_pod(db()).without(Kind::Deployment, "web").patch(Kind::Pod, "web-7f-x", json!({"status": {"phase": "Succeeded"}})), "Info NotMounted pvc/files"),
        ("an ephemeral volume", loose().patch(Kind::Claim, "files", of_pod), ""),
        ("Released", released(NAMESPACE), "Warning VolumeReleased pv/old"),
        ("on a node that is gone", released(NAMESPACE).patch(Kind::Volume, "old", affinity(keys::HOSTNAME, "far")), "Warning VolumeReleased pv/old"),
        ("about to be wiped", wiped_at(NOW), ""),
        ("long since due", wiped_at(jiff::Timestamp::UNIX_EPOCH), "Warning VolumeReleased pv/old"),
        ("its wipe has failed", wiped_at(NOW).annotate(Kind::Volume, "old", keys::WIPE_ERROR, "busy"), "Warning VolumeReleased pv/old"),
        ("about to be deleted", released(NAMESPACE).patch(Kind::Volume, "old", json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}, "status": {"lastPhaseTransitionTime": NOW}})), ""),
        ("another namespace's", released("other"), ""),
        ("kept", db().kept_volume("old", "node-1"), "Info VolumeKept pv/old"),
    ]);
}

#[test]
#[rustfmt::skip]
fn reports_template_drift_empty_pools_and_wrong_node_keys() {
    const KEY: &str = "disks.example.com/machine";
    let claim = |patch| db().patch(Kind::Claim, "data-db-1", spec(patch));
    let size = |size| json!({"resources": {"requests": {"storage": size}}});
    let pool = |cluster: Builder| cluster.patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}));
    let spare = || pool(db()).node("extra").volume("spare", "extra");
    let named = |cluster: Builder, key| cluster.annotate(Kind::Class, "disks", keys::NODE_KEY, key);
    let (no_spare, wrong) = ("Warning NoSpareVolume storageclass/disks", "Warning NodeKeyWrong storageclass/disks");
    assert_table([
        ("expanded", claim(size("2Gi")), "Warning DiffersFromTemplate sts/db"),
        ("smaller", claim(size("1Mi")), "Info DiffersFromTemplate sts/db"),
        ("on a static disk that is large enough", pool(claim(size("1Mi"))).volume("spare", "node-0"), ""),
        ("another class", claim(json!({"storageClassName": "slow"})), "Info DiffersFromTemplate sts/db"),
        ("other modes", claim(json!({"accessModes": ["ReadWriteOncePod"]})), "Info DiffersFromTemplate sts/db"),
        ("a full pool", pool(db()), no_spare),
        ("a spare", spare(), ""),
        ("too small", spare().patch(Kind::Volume, "spare", spec(json!({"capacity": {"storage": "1Mi"}}))), no_spare),
        ("on a node that is gone", spare().without(Kind::Node, "extra"), no_spare),
        ("a driver's own key", db().keyed_by(KEY, 3), "Warning NodeKeyUnnamed storageclass/disks"),
        ("and a lost node", db().keyed_by(KEY, 3).without(Kind::Node, "node-1"), "Critical NodeGone pvc/data-db-1, Warning NodeKeyUnnamed storageclass/disks"),
        ("named", named(db().keyed_by(KEY, 3), KEY), ""),
        ("one node in each zone", db().keyed_by("disks.example.com/zone", 3), ""),
        ("a zone is named", named(db(), keys::ZONE), wrong),
        ("a label that nodes share", named(db().keyed_by(KEY, 3), KEY).node("twin").patch(Kind::Node, "twin", labels(json!({KEY: "m-1"}))), wrong),
        ("a misspelt one", named(remote(db()), KEY), wrong),
    ]);
}

#[test]
#[rustfmt::skip]
fn reports_ineffective_and_risky_policies() {
    let second = |app| db().patch(Kind::Policy, "other", spec(json!({"selector": {"matchLabels": {"app": app}}})));
    let unattended = |mode| policy(db(), json!({"replace": mode}));
    let with_primary = |cluster: Builder| cluster.patch(Kind::Pod, "db-0", labels(json!({"role": "primary"})));
    let by_service = unattended("on-node-loss").patch(Kind::Pod, "db-0", labels(json!({"writes": "yes"})))
        .patch(Kind::Service, "db-rw", spec(json!({"selector": {"writes": "yes"}})));
    let hooks = json!({"hooks": [{"name": "synced", "at": "AfterReady", "http": {"port": 80, "path": "/"}}]});
    let karpenter = |mode| each(with_primary(policy(unattended(mode), json!({"move": "never"}))), Kind::Node, "node", labels(json!({"karpenter.sh/nodepool": "default"})));
    let condition = |status| db().patch(Kind::Policy, "db", json!({"status": {"conditions": [{
        "type": "HooksRunnable", "status": status, "reason": "NoRight", "message": "no right; to let it: kubectl create rolebinding x",
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }]}}));
    assert_table([
        ("a typo", second("bd"), "Warning SelectsNothing rsp/other"),
        ("a workload at 0", with_web(second("web"), 0), "Info ScaledDown pvc/files"),
        ("two", second("db"), "Warning PoliciesOverlap rsp/other"),
        ("no right to exec", condition("False"), "Warning HooksCannotRun rsp/db"),
        ("the right", condition("True"), ""),
        ("unattended", unattended("on-node-loss"), "Warning CopiesUnconfirmed rsp/db"),
        ("with a primary", with_primary(unattended("on-node-loss")), ""),
        ("with one by its Service", by_service, ""),
        ("with a hook", policy(unattended("on-node-loss"), hooks), ""),
        ("with disks that no node takes along", remote(unattended("on-node-loss")), ""),
        ("under Karpenter", karpenter("on-node-retire"), "Warning ReplacedOnConsolidation rsp/db"),
        ("only after a loss", karpenter("on-node-loss"), "Info TiedToNode sts/db"),
        ("moved instead", policy(karpenter("on-node-retire"), json!({"move": "on-node-retire"})), ""),
        ("without its taint", policy(karpenter("on-node-retire"), json!({"retireTaints": []})), ""),
        ("spared", each(karpenter("on-node-retire"), Kind::Pod, "db", json!({"metadata": {"annotations": {keys::DO_NOT_DISRUPT: "true"}}})), ""),
    ]);
    let hooks = audit(&Survey::built(&condition("False")), "").findings.remove(0);
    assert_eq!(hooks.fixes[0].command, "kubectl create rolebinding x");
    let mut survey = Survey::built(&db());
    survey.installations.push(Installation { liveness: Liveness::Stopped, ..Installation::unknown("default") });
    assert_eq!(summary(&survey), "Warning NoController rsp/db");
}

#[test]
fn unreadable_kinds_cause_neither_false_findings_nor_a_clean_report() {
    let unmanaged = || db().without(Kind::Policy, "db");
    for (kind, cluster, expected) in [
        (Kind::Policy, unmanaged(), ""),
        (Kind::StatefulSet, db().without(Kind::StatefulSet, "db"), ""),
        (
            Kind::Node,
            db().without(Kind::Node, "node-1"),
            "Warning NotAudited nodes",
        ),
        (Kind::Volume, db(), "Warning NotAudited persistentvolumes"),
    ] {
        let mut survey = Survey::built(&cluster);
        survey.failures.push(FailedList {
            kind,
            code: 403,
            message: String::new(),
        });
        survey.take(cluster.world(), survey.now, &[]);
        assert_eq!(summary(&survey), expected, "{kind:?}");
    }
}

#[test]
#[rustfmt::skip]
fn a_suggested_policy_selects_one_workload_and_never_replaces_an_only_copy() {
    let bare = |replicas| database(replicas).without(Kind::Policy, "db");
    let set = |cluster: Builder, name, selector: Value, labels: Value| cluster.patch(Kind::StatefulSet, name, spec(json!({
        "selector": {"matchLabels": selector}, "template": {"metadata": {"labels": labels}}, "volumeClaimTemplates": [{"metadata": {"name": "data"}}],
    })));
    let (app, hot, cold) = (json!({"app": "db"}), json!({"app": "db", "tier": "hot", "version": "1"}), json!({"app": "db", "tier": "cold"}));
    let owner = json!({"apiVersion": "pg.example/v1", "kind": "Cluster", "name": "Main_DB", "uid": "uid-main", "controller": true});
    let owned = json!({"metadata": {"ownerReferences": [owner]}});
    let operated = each(each(bare(3).without(Kind::StatefulSet, "db"), Kind::Pod, "db", owned.clone()), Kind::Claim, "data-db", owned);
    let name_taken = db().patch(Kind::Policy, "db", spec(json!({"selector": {"matchLabels": {"app": "other"}}})));
    for (name, cluster, expected) in [
        ("it has one", db(), ""),
        ("three replicas", bare(3), "db app=db on-request"),
        ("one", bare(1), "db app=db never"),
        ("a Deployment", with_web_pod(db()), "web app=web never"),
        ("one without a claim", with_web(db(), 1), ""),
        ("sets with one selector", set(set(Builder::default(), "a", app.clone(), hot), "b", app.clone(), cold.clone()), "a app=db,tier=hot never; b app=db,tier=cold never"),
        ("one that nothing sets apart", set(bare(3), "more", cold.clone(), cold), "none; more app=db,tier=cold never"),
        ("an operator's", each(operated, Kind::Pod, "db", labels(json!({"role": "replica"}))), "main-db app=db on-request"),
        ("its name is taken", name_taken, &format!("{} app=db on-request", reseat_api::derived_name("db", "sts/db/db"))),
    ] {
        let summary = suggest(&Survey::built(&cluster), "").into_iter().map(|suggestion| suggestion.policy.map_or("none".into(), |policy| {
            let spec: reseat_api::PolicySpec = serde_json::from_value(policy["spec"].clone()).unwrap();
            format!("{} {} {}", policy["metadata"]["name"].as_str().unwrap(), spec.selector, spec.replace.as_str())
        }));
        assert_eq!(Vec::from_iter(summary).join("; "), expected, "{name}");
    }
}
