//! How a move would copy, or why it is refused.

use super::*;
use crate::operation::rehearsal::{self, MoveManifests};
use crate::operation::request::work::{Ending, Work};
use crate::transfer::Manifests;
use crate::world::views::{Pod, View};
use crate::world::{Probe, Reply};
use reseat_api::CopyStatus;
use reseat_api::mover::End;

fn ask() -> Builder {
    database(json!({"move": "on-request"})).asked_to("Move")
}

/// `spec` is added to the pod, and to the StatefulSet's template.
fn with_spec(cluster: Builder, spec: &Value) -> Builder {
    (cluster.with_pod(json!({"spec": spec}))).patch(
        Kind::StatefulSet,
        "db",
        json!({"spec": {"template": {"spec": spec}}}),
    )
}

fn with_work(
    cluster: &Builder,
    spec: &Value,
    look: impl FnOnce(&Work, CopyStatus) -> String,
) -> String {
    let mut world = with_spec(cluster.clone(), spec).world();
    let pod: &Pod = world.get(NAMESPACE, "db-1").unwrap();
    let (probe, labels) = (Probe::manifest(pod), json!({"app": "db"}));
    let manifest = json!({"metadata": {"name": pod.meta().name, "labels": labels}, "spec": spec});
    world.record(&probe, Reply::Manifest(manifest.into()), NOW);
    let settings = Settings {
        mover_image: Some("reseat".into()),
        ..Settings::default()
    };
    let inputs = Inputs {
        world: &world,
        settings: &settings,
        now: NOW,
    };
    let defaults = Default::default();
    match Work::gather(inputs, world.get(NAMESPACE, "ask").unwrap(), &defaults) {
        Ok(work) => look(&work, rehearsal::first_record(&work)),
        Err(Ending(_, verdict)) => verdict.reason.as_str().into(),
    }
}

#[test]
#[rustfmt::skip]
fn a_move_is_cold_or_refused_where_a_mover_or_a_staging_pvc_would_do_harm() {
    let class = |provisioner: &str, parameters: Value| ask().patch(Kind::Class, "disks", json!({"provisioner": provisioner, "parameters": parameters}));
    let enforcing = || ask().with_node(json!({"status": {"nodeInfo": {"osImage": "Bottlerocket OS 1.30"}}}));
    let (plain, level) = (json!({}), json!({"securityContext": {"seLinuxOptions": {"level": "s0:c1,c2"}}}));
    for (name, cluster, spec, expected) in [
        ("nothing special", ask(), &plain, "Live"),
        ("OpenEBS", class("local.csi.openebs.io", json!({})), &plain, "Cold"),
        ("OpenEBS, shared", class("zfs.csi.openebs.io", json!({"shared": "yes"})), &plain, "Live"),
        ("SELinux", enforcing(), &plain, "Cold"),
        ("SELinux, with a level", enforcing(), &level, "Live"),
        ("SELinux, on a hostPath", enforcing().patch(Kind::Volume, "pv-1", json!({"spec": {"local": null, "hostPath": {"path": "/a"}}})), &plain, "Live"),
        ("a Windows pod", ask(), &json!({"os": {"name": "windows"}}), "CannotMove"),
        ("a Windows node", ask().with_node(json!({"metadata": {"labels": {keys::OS: "windows"}}})), &plain, "CannotMove"),
        ("a Secret by name", class("a", json!({"csi.storage.k8s.io/node-stage-secret-name": "${pvc.name}-key"})), &plain, "CannotMove"),
        ("by namespace", class("a", json!({"csi.storage.k8s.io/node-stage-secret-name": "${pvc.namespace}"})), &plain, "Live"),
        ("by annotation", class("a", json!({"csi.storage.k8s.io/node-stage-secret-name": "${pvc.annotations['a/key']}"})), &plain, "Live"),
        ("a folder by label", class("a", json!({"pathPattern": "${.PVC.labels.app}/${.PVC.name}"})), &plain, "CannotMove"),
        ("by namespace alone", class("a", json!({"subDir": "${pvc.metadata.namespace}"})), &plain, "CannotMove"),
        ("by name", class("a", json!({"pathPattern": "{{ .PVC.Namespace }}/{{ .PVC.Name }}"})), &plain, "Live"),
    ] {
        assert_eq!(with_work(&cluster, spec, |_, copy| format!("{:?}", copy.mode)), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_receiver_is_kept_by_name_only_from_nodes_that_its_rules_would_not_exclude() {
    let zoned = |zones: [&str; 4]| (zones.iter().enumerate()).fold(ask().node("node-3"), |cluster, (n, zone)| {
        cluster.patch(Kind::Node, &format!("node-{n}"), json!({"metadata": {"labels": {keys::ZONE: zone}}}))
    });
    let spread = |key| json!({"topologySpreadConstraints": [{"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": "db"}}}]});
    let apart = json!({"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": keys::HOSTNAME, "labelSelector": {"matchLabels": {"app": "db"}}}]}}});
    let tolerant = json!({"tolerations": [{"operator": "Exists"}]});
    let exclusions = |work: &Work, copy: CopyStatus| {
        let receiver = MoveManifests { work, copy: &copy }.mover(End::Receiver);
        let term = &receiver["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"][0];
        let rules = ["matchExpressions", "matchFields"].map(|list| term[list].as_array().unwrap());
        let rules = rules.into_iter().flatten().filter(|rule| rule["key"] != keys::OS);
        Vec::from_iter(rules.map(|rule| format!("{} {}", rule["operator"].as_str().unwrap(), rule["values"][0].as_str().unwrap()))).join(", ")
    };
    for (name, cluster, spec, expected) in [
        ("a plain move", ask(), &json!({}), ""),
        ("anti-affinity", zoned(["a", "a", "a", "a"]), &apart, ""),
        ("no other node", ask(), &apart, "In node-1"),
        ("a retired node", ask().with_node(retire()), &json!({}), ""),
        ("a cordon that it tolerates", ask().patch(Kind::Node, "node-0", cordon()), &tolerant, "NotIn node-0"),
        ("a retire taint that it tolerates", ask().patch(Kind::Node, "node-0", taint("karpenter.sh/disrupted")), &tolerant, "NotIn node-0"),
        ("spread over zones", zoned(["a", "b", "c", "b"]), &spread(keys::ZONE), "NotIn a, NotIn c"),
        ("spread over nodes", zoned(["a", "a", "a", "a"]), &spread(keys::HOSTNAME), "NotIn node-0, NotIn node-2"),
    ] {
        assert_eq!(with_work(&cluster, spec, exclusions), expected, "{name}");
    }
}

#[test]
fn the_node_that_reseat_chooses_has_the_fewest_peers() {
    let eager = json!({"volumeBindingMode": "Immediate"});
    let cluster = ask().node("node-3").patch(Kind::Class, "disks", eager);
    assert_eq!(
        with_work(&cluster, &json!({}), |_, copy| copy.to.unwrap()),
        "node-3"
    );
}
