//! The new PVC and PV are the old ones, apart from what was asked for.

use super::*;

const SIZE: &str = "/spec/resources/requests/storage";
const POLICY_OF_VOLUME: &str = "/spec/persistentVolumeReclaimPolicy";

fn mount_store(t: &Fixture) -> Files {
    allow_moves(t, json!({}));
    let spec = t.pod("", "db", &["store"])["spec"].take();
    t.deploy(with_pod_spec(t.deployment("db", 1), spec));
    fill(t, "store")
}

#[test]
fn a_manifest_that_applied_before_a_move_applies_after_it_and_after_an_undo() {
    let t = fixture();
    let file = tempfile::NamedTempFile::new().unwrap();
    let spec = json!({
        "storageClassName": null,
        "resources": {"requests": {"storage": "1073741824"}, "limits": {"storage": "9Gi"}},
        "dataSource": {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "seed"},
    });
    let claim = (t.claim("store").with_spec(spec))
        .with_annotation("volume.beta.kubernetes.io/storage-class", &t.namespace);
    let apply = |version: &str| {
        fs::write(
            &file,
            claim
                .clone()
                .with_label("helm.sh/chart", version)
                .to_string(),
        )
        .unwrap();
        t.kubectl(&format!(
            "apply --server-side --field-manager=helm -f {}",
            file.path().display()
        ))
        .ok();
    };
    apply("db-1");
    let data = mount_store(&t);

    run(&t, "move deploy/db");
    apply("db-2");
    assert_holds(&t, "store", &data);

    run(&t, "undo pvc/store");
    apply("db-1");
}

#[test]
fn the_new_volume_has_the_old_ones_policy_and_capacity_and_the_access_mode_asked_for() {
    let t = fixture();
    let (_, data) = single_replica(&t, json!({}));
    let patched =
        json!({"persistentVolumeReclaimPolicy": "Retain", "capacity": {"storage": "100Gi"}});
    t.patch(VOLUME, &disk(&t, "db-0"), json!({"spec": patched}));

    assert_says(
        &unwrapped(&run(&t, "move db-0 --access-mode RWX")),
        "at least 100Gi",
    );

    let volume = t.until(VOLUME, &disk(&t, "db-0"), "has no mark", |pv| {
        pv.annotation("reseat.dev/copy-for").is_none()
    });
    assert_eq!(
        [
            volume.text(POLICY_OF_VOLUME),
            volume.text("/spec/capacity/storage")
        ],
        ["Retain", "100Gi"]
    );
    let claim = t.get(CLAIM, DATA);
    assert_eq!(
        [claim.text(SIZE), claim.text("/spec/accessModes/0")],
        ["1Gi", "ReadWriteMany"]
    );
    assert_holds(&t, DATA, &data);

    run(&t, "undo db-0");
    let claim = t.get(CLAIM, DATA);
    assert_eq!(
        [claim.text(SIZE), claim.text("/spec/accessModes/0")],
        ["1Gi", "ReadWriteOnce"]
    );
}

#[test]
fn the_provisioner_sees_the_pvcs_annotations_but_never_hands_out_the_live_folder() {
    let t = fixture();
    let parameters =
        json!({"parameters": {"topology": "none", "pathPattern": "${.PVC.annotations.folder}"}});
    let filer = t.create(t.class(&t.scoped("filer")).with(parameters));
    t.create(
        (t.claim("store").with_annotation("folder", "shop"))
            .with_annotation("meta.helm.sh/release-name", "shop"),
    );
    let (data, history) = (mount_store(&t), t.record());

    run(&t, &format!("move deploy/db --class {}", filer.name()));

    let volume = t.until(
        VOLUME,
        t.get(CLAIM, "store").volume(),
        "has its own policy",
        |pv| pv.text(POLICY_OF_VOLUME) == "Delete",
    );
    assert_eq!(
        volume.text("/spec/nfs/path"),
        format!("/{}/shop", filer.name())
    );
    assert_holds(&t, "store", &data);
    history.assert_never("Helm could adopt the staging PVC", |world| {
        (world.all(CLAIM)).any(|pvc| {
            pvc.label(MOVER).is_some() && pvc.annotation("meta.helm.sh/release-name").is_some()
        })
    });
    assert_says(
        &exits(3, t.cli("move deploy/db --yes")),
        "the folder that has the live data",
    );
}
