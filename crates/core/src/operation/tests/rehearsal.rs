//! Whether the successor could come, and which PVC it gets.

use super::*;
use crate::operation::rehearsal;
use crate::operation::request::work::Work;
use crate::testing::builder::unready;

fn ask() -> Builder {
    database(json!({})).asked_to("Replace")
}

fn to(destination: Value) -> Builder {
    ask().with_operation(json!({"spec": {"destination": destination}}))
}

fn template(cluster: Builder, spec: Value) -> Builder {
    let mut claim = json!({"storageClassName": "disks", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json_patch::merge(&mut claim, &spec);
    let templates = json!([{"metadata": {"name": "data"}, "spec": claim}]);
    cluster.patch(
        Kind::StatefulSet,
        "db",
        json!({"spec": {"volumeClaimTemplates": templates}}),
    )
}

fn size(size: &str) -> Value {
    json!({"resources": {"requests": {"storage": size}}})
}

/// db-1 also mounts a local PV that is not its own.
fn with_log(cluster: Builder) -> Builder {
    let volumes = ["data-db-1", "log"]
        .map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    let bound =
        json!({"spec": {"claimRef": {"namespace": NAMESPACE, "name": "log", "uid": "uid-log"}}});
    let shared = json!({"spec": {"template": {"spec": {"volumes": [volumes[1]]}}}});
    (cluster
        .with_pod(json!({"spec": {"volumes": volumes}}))
        .patch(Kind::StatefulSet, "db", shared))
    .patch(
        Kind::Claim,
        "log",
        json!({"spec": {"volumeName": "pv-log"}}),
    )
    .volume("pv-log", "node-1")
    .patch(Kind::Volume, "pv-log", bound)
}

fn is_static(cluster: Builder) -> Builder {
    cluster.patch(
        Kind::Class,
        "disks",
        json!({"provisioner": "kubernetes.io/no-provisioner"}),
    )
}

#[test]
#[rustfmt::skip]
fn an_operation_commits_only_if_its_successor_could_come() {
    let selecting = |cluster: Builder| cluster.patch(Kind::StatefulSet, "db", json!({"spec": {"template": {"spec": {"nodeSelector": {"pool": "new"}}}}}));
    let pool = |cluster: Builder, capacity| cluster.patch(Kind::Capacity, "pool", json!({"storageClassName": "disks", "nodeTopology": {}, "capacity": capacity}));
    let picking = |cluster| template(cluster, json!({"selector": {"matchLabels": {"disk": "ssd"}}}));
    let no_class = || template(ask(), json!({"storageClassName": null}));
    let default = json!({"metadata": {"annotations": {keys::DEFAULT_CLASS: "true"}}});
    let approved = json!({"spec": {"approved": [keys::PAST_REHEARSAL]}});
    let reserved = json!({"spec": {"claimRef": {"namespace": "other", "name": "data"}}});
    let (no_node, no_spare) = ("Queued NoNodeForSuccessor", "Queued NoSpareVolume");
    assert_table(fate, [
        ("another pool", selecting(ask()), no_node),
        ("a node in it", selecting(ask()).with_node(json!({"metadata": {"labels": {"pool": "new"}}})), "commits"),
        ("approved", selecting(ask()).with_operation(approved.clone()), "commits"),
        ("down, so an autoscaler may help", selecting(ask()).with_pod(unready()), "commits"),
        ("down, but tied to a node", selecting(to(json!({"node": "node-0"}))).with_pod(unready()), no_node),
        ("the chosen node is cordoned", to(json!({"node": "node-1"})).with_node(cordon()), no_node),
        ("the chosen node is unknown", to(json!({"node": "node-9"})), no_node),
        ("an unknown class", to(json!({"class": "gold"})), "Queued NoStorageClass"),
        ("no default class", no_class(), "Queued NoStorageClass"),
        ("a default class", no_class().patch(Kind::Class, "disks", default), "commits"),
        ("a full pool", pool(ask(), "1023Mi"), "Queued NoCapacity"),
        ("full, and it is down", pool(ask(), "0").with_pod(unready()), "Queued NoCapacity"),
        ("full, and its node is being scaled away", pool(ask(), "0").with_node(taint("karpenter.sh/disrupted")), "commits"),
        ("no provisioner serves a selector", picking(ask()), no_spare),
        ("another class drops it", picking(to(json!({"class": "gold"}))).patch(Kind::Class, "gold", json!({"provisioner": "gold"})), "commits"),
        ("down, with a disk that stays on a cordoned node", with_log(ask()).with_pod(unready()).with_node(cordon()).with_operation(json!({"spec": {"approved": [keys::LAST_COPY]}})), no_node),
        ("just enough", pool(ask(), "1Gi"), "commits"),
        ("full, but nothing is kept", pool(ask(), "0").patch(Kind::Policy, "db", json!({"spec": {"keepVolumesFor": "0s"}})), "commits"),
        ("no spare", is_static(ask()), no_spare),
        ("no approval makes one", is_static(ask()).with_operation(approved), no_spare),
        ("a spare", is_static(ask()).volume("spare", "node-0"), "commits"),
        ("a reserved one", is_static(ask()).volume("spare", "node-0").patch(Kind::Volume, "spare", reserved), no_spare),
        ("one elsewhere", is_static(to(json!({"node": "node-2"}))).volume("spare", "node-0"), no_spare),
        ("elsewhere, with no pod due", is_static(to(json!({"node": "node-2"}))).patch(Kind::StatefulSet, "db", json!({"spec": {"replicas": 1}})), no_spare),
        ("one too small", is_static(to(json!({"size": "2Gi"}))).volume("spare", "node-0"), no_spare),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_rehearsal_sees_the_whole_successor() {
    let claim = |name: &str, class: &str| json!({"metadata": {"name": name}, "spec": {"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
    let pod = |cluster: Builder, spec: Value| cluster.patch(Kind::StatefulSet, "db", json!({"spec": {"template": {"spec": spec}}}));
    let added = |class| ask().patch(Kind::StatefulSet, "db", json!({"spec": {"volumeClaimTemplates": [claim("data", "disks"), claim("wal", class)]}}));
    let ephemeral = |class| pod(ask(), json!({"volumes": [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": claim("", class)}}]}));
    let cloning = |cluster, name: &str| template(cluster, json!({"dataSource": {"kind": "PersistentVolumeClaim", "name": name}}));
    let limited = |count: usize| {
        let attachment = json!({"spec": {"attacher": "disks.example.com", "nodeName": "node-0", "source": {"persistentVolumeName": "other"}}});
        let drivers = json!({"spec": {"drivers": [{"name": "disks.example.com", "allocatable": {"count": count}}]}});
        to(json!({"node": "node-0"})).patch(Kind::CsiNode, "node-0", drivers).patch(Kind::Attachment, "other", attachment)
    };
    let repelling = json!({"spec": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": keys::HOSTNAME, "labelSelector": {"matchLabels": {"app": "db"}}}]}}}});
    let held = |finalizer: &str| ask().with_claim(json!({"metadata": {"finalizers": [keys::CLAIM_PROTECTION, finalizer]}}));
    let (no_node, failed) = ("Queued NoNodeForSuccessor", "Queued RehearsalFailed");
    assert_table(fate, [
        ("an added template", added("disks"), "commits"),
        ("of an unknown class", added("gold"), "Queued NoStorageClass"),
        ("an ephemeral volume", ephemeral("disks"), "commits"),
        ("one of an unknown class", ephemeral("gold"), "Queued NoStorageClass"),
        ("a PVC that does not exist", pod(ask(), json!({"volumes": [{"name": "log", "persistentVolumeClaim": {"claimName": "log"}}]})), failed),
        ("a clone", cloning(ask(), "data-db-0"), "commits"),
        ("of a PVC that is gone", cloning(ask(), "seed"), failed),
        ("of one on a cordoned node", cloning(ask(), "data-db-0").patch(Kind::Node, "node-0", cordon()), no_node),
        ("of one on another node than was chosen", cloning(to(json!({"node": "node-2"})), "data-db-0"), no_node),
        ("below the attach limit", limited(2), "commits"),
        ("at the attach limit", limited(1), no_node),
        ("another pod's anti-affinity", to(json!({"node": "node-0"})).patch(Kind::Pod, "db-0", repelling), no_node),
        ("a nodeName", pod(ask(), json!({"nodeName": "node-1"})).with_node(cordon()), "commits"),
        ("another node than that", pod(to(json!({"node": "node-0"})), json!({"nodeName": "node-1"})), no_node),
        ("a pending clone of its PVC", held("provisioner.storage.kubernetes.io/cloning-protection"), "Queued ClaimHeld"),
        ("TopoLVM's finalizer", held("topolvm.io/pvc"), "commits"),
    ]);
}

/// The PVC that reseat would create, or that the owner does.
fn new_claim(cluster: &Builder) -> String {
    cluster.decide(|inputs| {
        let defaults = Default::default();
        let work = Work::gather(
            inputs,
            inputs.world.get(NAMESPACE, "ask").unwrap(),
            &defaults,
        )
        .ok()
        .unwrap();
        let Some(claim) = rehearsal::pins(&work).remove(0).replacement else {
            return "the owner's".into();
        };
        let (spec, annotations) = (&claim["spec"], &claim["metadata"]["annotations"]);
        let facts = [
            &spec["resources"]["requests"]["storage"],
            &spec["storageClassName"],
            &spec["volumeName"],
            &annotations[keys::SELECTED_NODE],
        ];
        Vec::from_iter(facts.into_iter().filter_map(Value::as_str)).join(" ")
    })
}

#[test]
#[rustfmt::skip]
fn a_replacement_hands_over_only_where_the_owner_would_create_another_claim() {
    let expanded = |cluster: Builder| cluster.with_claim(json!({"spec": size("500Gi")}));
    assert_table(new_claim, [
        ("nothing to choose", ask(), "the owner's"),
        ("the template has grown", template(ask(), size("2Gi")), "the owner's"),
        ("the claim was expanded", expanded(ask()), "500Gi disks"),
        ("and a size is chosen", expanded(to(json!({"size": "1536Mi"}))), "1536Mi disks"),
        ("and a class", expanded(to(json!({"class": "gold"}))), "500Gi gold"),
        ("a node", to(json!({"node": "node-2"})), "1Gi disks node-2"),
        ("a node, in a static class", is_static(to(json!({"node": "node-2"}))).volume("a", "node-0").volume("b", "node-2"), "1Gi disks b"),
    ]);
}

/// What an operation that lacks a spare says of kept PVs.
fn kept_advice(cluster: &Builder) -> String {
    cluster.decide(|inputs| {
        let defaults = Default::default();
        let work = Work::gather(
            inputs,
            inputs.world.get(NAMESPACE, "ask").unwrap(),
            &defaults,
        )
        .ok()
        .unwrap();
        let verdict = rehearsal::check(&work).unwrap_err();
        assert_eq!(verdict.reason.as_str(), "NoSpareVolume");
        let advice = verdict.message.split_once("kept volume ");
        advice.map_or("none", |(_, rest)| rest).into()
    })
}

#[test]
#[rustfmt::skip]
fn an_operation_that_lacks_a_spare_names_the_kept_volumes_that_would_be_one() {
    let kept = || is_static(ask()).kept_volume("old", "node-0");
    let retained = || kept().annotate(Kind::Volume, "old", keys::ORIGINAL_POLICY, "Retain");
    let wiping = |cluster: Builder| cluster.annotate(Kind::Class, "disks", keys::CONTROLLER_ID, "default").annotate(Kind::Class, "disks", keys::RECLAIM, "wipe");
    let old = |patch| kept().patch(Kind::Volume, "old", json!({"spec": patch}));
    assert_table(kept_advice, [
        ("nothing is kept", is_static(ask()), "none"),
        ("its provisioner erases it", kept(), "(old): reseat drop pv/old"),
        ("the agent wipes it", wiping(retained()), "(old): reseat drop pv/old"),
        ("nothing wipes it", retained(), "(old), once class disks has reseat.dev/reclaim: wipe and this instance's reseat.dev/controller-id: reseat drop pv/old"),
        ("two, and one is erased", retained().kept_volume("older", "node-2"), "(older, old): reseat drop pv/older"),
        ("too small", old(json!({"capacity": {"storage": "1Mi"}})), "none"),
        ("of another class", old(json!({"storageClassName": "slow"})), "none"),
        ("on a cordoned node", kept().patch(Kind::Node, "node-0", cordon()), "none"),
        ("its own successor is down", kept().with_pod(unready()), "none"),
        ("it shares its storage", old(json!({"local": {"path": "/disks/pv-0"}})), "none"),
    ]);
}
