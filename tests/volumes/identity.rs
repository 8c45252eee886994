//! A volume's name and marks do not say whose data it is: storage is shared, a `claimRef` is
//! edited, and a namespace's name passes on.

use super::agent::*;
use super::*;

/// A class whose provisioner names each folder after its claim.
fn folder_class(t: &Fixture) -> String {
    let parameters = json!({"topology": "none", "pathPattern": "${.PVC.name}"});
    let class = t.class(&t.scoped("folders"));
    t.create(class.with(json!({"parameters": parameters})))
        .name()
        .into()
}

#[test]
fn a_folder_that_the_successor_got_too_is_never_handed_to_delete() {
    let t = fixture();
    single_replica(&t, &folder_class(&t), json!({}));
    let old = disk(&t);
    let plan = unwrapped(&t.cli("plan --pod db-0").stdout);
    assert!(
        plan.contains("The successor gets the same storage"),
        "{plan}"
    );

    let ended = t.await_reason(&begin(&t, "Replace"), "StorageShared");
    assert_eq!(ended.phase(), "Cancelled");
    let (new, history) = (disk(&t), t.record());
    assert_eq!(new["spec"]["nfs"], old["spec"]["nfs"]);
    assert!(await_event(&t, &old, "StorageShared").contains(new.name()));
    let await_policy = |policy| {
        t.until(VOLUME, new.name(), policy, |pv| {
            reclaim_policy(pv) == policy
        })
    };
    await_policy("Retain");
    let undo = t.await_phase(&begin(&t, "Restore"), "Refused");
    assert_eq!(undo.reason(), "StorageShared");

    expire(&t, &old);
    await_policy("Delete");
    catch_up(&t);
    assert_always_retained(&history, &old);
    let why = t.cli(&format!("why pv/{}", old.name())).stdout;
    assert!(
        why.contains(&format!("kubectl delete pv {}", old.name())),
        "{why}"
    );
}

#[test]
fn uninstall_does_not_advise_deleting_a_shared_folder() {
    let t = fixture();
    single_replica(&t, &folder_class(&t), json!({}));
    t.await_reason(&begin(&t, "Replace"), "StorageShared");
    t.until(VOLUME, disk(&t).name(), "is protected", |pv| {
        reclaim_policy(pv) == "Retain"
    });
    t.kill_reseat();
    let told = unwrapped(
        &t.cli(&format!("uninstall -y --controller-id {}", t.controller_id))
            .ok(),
    );
    assert!(
        told.contains("stays at Retain until you set Delete again"),
        "{told}"
    );
    assert!(!told.contains("kubectl patch"), "{told}");
}

#[test]
fn a_shared_folder_is_held_even_with_no_keep_time() {
    let t = fixture();
    single_replica(&t, &folder_class(&t), json!({"keepVolumesFor": "0s"}));
    let old = disk(&t);
    t.await_reason(&begin(&t, "Replace"), "StorageShared");
    catch_up(&t);
    assert_eq!(reclaim_policy(&t.get(VOLUME, old.name())), "Retain");
}

#[test]
fn a_folder_that_another_volume_has_is_wiped_only_once_that_is_gone() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let _agent = host.start_agent();
    let twin = t.create(host.volume_at("twin", &class, "disks/a"));
    let old = t.create(orphaned(&t, host.volume("a", &class)));
    await_event(&t, &old, "StorageShared");
    assert_eq!(t.get(VOLUME, old.name()).annotation(WIPE_AT), None);
    assert_intact(&old);

    t.delete(VOLUME, twin.name());
    await_receipt(&t, old.name(), claim_uid(&old));
}

#[test]
fn a_kept_volume_from_a_backup_is_no_empty_disk_and_expires() {
    let (t, old) = replaced_replica();
    let mut backup = await_volume(&t, old.name(), "Released");
    t.kill_reseat();
    t.delete(VOLUME, old.name());
    t.await_gone(&old);
    let fresh = json!({"uid": null, "resourceVersion": null});
    backup = backup.with(json!({"metadata": fresh, "spec": {"claimRef": fresh}}));
    let restored = t.create(backup);
    await_volume(&t, restored.name(), "Available");

    let operation = begin(&t, "Replace");
    t.start_reseat(&[]);
    t.await_phase(&operation, "Succeeded");
    assert_ne!(disk(&t).name(), restored.name());
    await_locked(&t, &old);
    expire(&t, &restored);
    t.await_gone(&restored);
}

#[test]
fn a_later_tenant_of_the_namespaces_name_cannot_undo_onto_the_first_ones_volume() {
    let (t, old) = replaced_replica();
    recreate_namespace(&t);
    single_replica(&t, &t.namespace, json!({}));

    t.await_reason(&begin(&t, "Restore"), "NothingToRestore");
    await_locked(&t, &old);
    let why = t.cli(&format!("why pv/{}", old.name())).stdout;
    assert!(
        why.contains("kept for undo") && !why.contains("reseat undo"),
        "{why}"
    );
}
