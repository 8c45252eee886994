use super::*;
use crate::testing::builder::{Builder, NAMESPACE};
use crate::world::Kind;

#[test]
#[rustfmt::skip]
fn storage_that_depends_on_the_name_or_namespace_is_refused() {
    let provisioned = json!({"annotations": {"pv.kubernetes.io/provisioned-by": "example.com"}});
    let folder = |path: &str| json!({"metadata": provisioned, "spec": {"local": {"path": path}}});
    let secret = |namespace: &str| json!({"spec": {"csi": {"nodeStageSecretRef": {"name": "key", "namespace": namespace}}}});
    let by_name = json!({"csi.storage.k8s.io/node-stage-secret-name": "${pvc.name}"});
    let (same, other) = ((NAMESPACE, "new"), ("other", "data-db-0"));
    for (parameters, volume, to, expected) in [
        (json!({}), json!({}), other, None),
        (json!({}), json!({"spec": {"local": {"path": "/mnt/data-db-0"}}}), same, None),
        (json!({}), folder("/mnt/pv-0_data-db-0"), same, None),
        (json!({}), folder("/mnt/data-db-0"), same, Some("its folder")),
        (json!({}), folder(&format!("/mnt/{NAMESPACE}")), other, Some("its folder")),
        (json!({"pathPattern": "${.PVC.name}"}), json!({}), other, Some("its folder")),
        (json!({"subDir": "${pvc.metadata.name}-${pv.metadata.name}"}), json!({}), same, None),
        (by_name.clone(), json!({}), same, Some("its Secret")),
        (by_name, secret("kube-system"), other, None),
        (json!({}), secret(NAMESPACE), same, None),
        (json!({}), secret(NAMESPACE), other, Some("needs a Secret")),
        (json!({}), json!({"spec": {"azureFile": {"secretName": "key"}}}), other, Some("needs a Secret")),
        (json!({}), json!({"metadata": {"annotations": {keys::SUSPENDED_POLICY: "Delete"}}}), same, Some("reserved")),
    ] {
        let class = json!({"provisioner": "example.com", "parameters": parameters});
        let world = Builder::database(1).patch(Kind::Class, "disks", class).patch(Kind::Volume, "pv-0", volume.clone()).world();
        let rename = Rename::new(world.get(NAMESPACE, "data-db-0").unwrap(), &json!({}), to.0, to.1);

        let refusal = check_storage(&world, &rename, world.get("", "pv-0").unwrap(), &volume).err();

        assert_eq!(refusal.is_some(), expected.is_some(), "{volume} {refusal:?}");
        assert!(refusal.unwrap_or_default().contains(expected.unwrap_or_default()), "{volume}");
    }
}

#[test]
fn only_the_pvcs_of_the_named_stateful_set_are_renamed() {
    let renamed = |cluster: Builder, names: &[&'static str]| {
        let found = claims_of_set(
            &cluster.world(),
            NAMESPACE,
            names.iter().copied(),
            ("db", "new"),
        );
        found.map(|pairs| Vec::from_iter(pairs.into_iter().map(|(_, new)| new)))
    };
    let (present, deleted) = (
        || Builder::database(1),
        || Builder::database(1).without(Kind::StatefulSet, "db"),
    );
    let names = [
        "data-db-10",
        "data-db-2",
        "data-my-db-0",
        "data-db-02",
        "data-web-0",
    ];

    assert_eq!(
        renamed(present(), &names).unwrap(),
        ["data-new-2", "data-new-10"]
    );
    assert!(
        renamed(deleted(), &names)
            .unwrap_err()
            .contains("data-my-db-0")
    );
    assert_eq!(
        renamed(deleted(), &["wal-db-0", "data-db-0"]).unwrap(),
        ["data-new-0", "wal-new-0"]
    );
}
