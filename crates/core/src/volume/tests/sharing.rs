use super::*;
use crate::world::views::Class;

fn local(path: &str) -> Value {
    json!({"local": {"path": path}})
}

fn nfs(server: &str, path: &str) -> Value {
    json!({"local": null, "nfs": {"server": server, "path": path}})
}

fn csi(driver: &str, handle: &str, attributes: Value) -> Value {
    json!({"local": null, "csi": {"driver": driver, "volumeHandle": handle, "volumeAttributes": attributes}})
}

fn placed(builder: Builder, name: &str, spec: Value) -> Builder {
    builder.patch(Kind::Volume, name, json!({"spec": spec}))
}

#[test]
#[rustfmt::skip]
fn two_volumes_share_storage_if_one_lies_in_the_other() {
    let anywhere = |path| json!({"local": null, "hostPath": {"path": path}, "nodeAffinity": null});
    let handle = |driver, handle| csi(driver, handle, json!({}));
    let export = |handle, folder| csi("nfs.csi.k8s.io", handle, json!({"server": "filer", "share": "/export", "subDir": folder}));
    let share = |handle| csi("smb.csi.k8s.io", handle, json!({"source": "//filer/share", "subdir": "db"}));
    let cases = [
        ("one path", "a", local("/d/db"), local("/d//db/./"), true),
        ("a folder inside", "a", local("/d"), local("/d/db"), true),
        ("the root", "a", local("/"), local("/d/db"), true),
        ("a longer name", "a", local("/d/db"), local("/d/db-1"), false),
        ("another node", "b", local("/d/db"), local("/d/db"), false),
        ("a path on any node", "b", local("/d/db"), anywhere("/d/db"), true),
        ("a folder around it on any node", "b", local("/d/db"), anywhere("/d"), true),
        ("one export", "b", nfs("filer", "/e/db"), nfs("FILER", "/e/db/"), true),
        ("another server", "a", nfs("filer", "/e/db"), nfs("other", "/e/db"), false),
        ("a server and a node of one name", "a", nfs("a", "/d/db"), local("/d/db"), false),
        ("one handle", "b", handle("x", "vol-1"), handle("x", "vol-1"), true),
        ("another handle", "a", handle("x", "vol-1"), handle("x", "vol-10"), false),
        ("another driver", "a", handle("x", "vol-1"), handle("y", "vol-1"), false),
        ("two handles of one folder", "a", export("1", "db"), export("2", "db"), true),
        ("two folders", "a", export("1", "db"), export("2", "web"), false),
        ("a driver and plain NFS", "a", export("1", "db"), nfs("filer", "/export/db"), true),
        ("one SMB folder", "a", share("1"), share("2"), true),
    ];
    for (name, second_node, first, second, expected) in cases {
        let builder = Builder::default().volume("first", "a").volume("second", second_node);
        let world = placed(placed(builder, "first", first), "second", second).world();
        let shares = ["first", "second"].map(|name| check_alone(&world, volume(&world, name)).is_err());
        assert_eq!(shares, [expected; 2], "{name}");
    }
}

fn shared() -> Builder {
    placed(kept(), "old", local("/disks/pv-1"))
}

#[test]
#[rustfmt::skip]
fn shared_storage_is_not_deleted_wiped_or_offered() {
    let in_pool = |class| {
        let builder = placed(kept().volume("pool", "node-1"), "old", nfs("filer", "/export/db"));
        placed(placed(builder, "pool", nfs("filer", "/export")), "pool", json!({"storageClassName": class})).expired()
    };
    let never_replaced = |mode| shared().released(mode).old(json!({"metadata": {"annotations": null}}));
    check("old", [
        ("kept", shared(), "StorageShared"),
        ("at its time", shared().expired(), "StorageShared"),
        ("to wipe", shared().released("wipe"), "StorageShared"),
        ("never replaced, to wipe", never_replaced("wipe-delete"), "StorageShared"),
        ("never replaced, to reuse", never_replaced("reuse"), "offer"),
        ("alone again", shared().expired().without(Kind::Volume, "pv-1"), "set Delete"),
        ("in its provisioner's export", in_pool(""), "set Delete"),
        ("in a tenant's export", in_pool("disks"), "StorageShared"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_volume_on_kept_storage_has_retain_for_the_keep_time() {
    let suspended = || shared().patch(Kind::Volume, "pv-1", json!({
        "metadata": {"annotations": {keys::CONTROLLER_ID: "default", keys::SUSPENDED_POLICY: "Delete"}},
        "spec": {"persistentVolumeReclaimPolicy": "Retain"},
    }));
    check("pv-1", [
        ("on its own", kept(), "nothing"),
        ("shared", shared(), "set Retain"),
        ("with another instance's", shared().mark(json!({keys::CONTROLLER_ID: "other"})), "nothing"),
        ("meanwhile", suspended(), "nothing"),
        ("afterwards", suspended().expired(), "set Delete"),
        ("on another machine", suspended().expired().patch(Kind::Volume, "pv-1", json!({"metadata": {"annotations": {keys::MACHINE: "first/earlier"}}})), "MachineChanged"),
        ("once the kept one is forgotten", suspended().without(Kind::Volume, "old"), "set Delete"),
    ]);
}

#[test]
#[rustfmt::skip]
fn with_no_keep_time_a_folder_that_the_successor_may_get_is_still_held() {
    let cases = [
        (local("/d/pv-1_shop_data-db-1"), "Delete"),
        (local("/d/uid-data-db-1"), "Delete"),
        (csi("x", "vol-7", json!({})), "Delete"),
        (local("/d/shop/data-db-1"), "Retain"),
        (nfs("filer", "/e/by-some-label"), "Retain"),
        (csi("x", "shop-data-db-1", json!({})), "Retain"),
    ];
    for (spec, expected) in cases {
        let builder = placed(Builder::database(2), "pv-1", spec.clone());
        assert_eq!(marking(&builder, keys::KEEP_UNTIL).1, expected, "{spec}");
    }
}

#[test]
fn a_class_shows_that_it_names_folders_after_claims() {
    let cases = [
        ("pathPattern", "{{ .PVC.Namespace }}/{{ .PVC.Name }}", true),
        ("pathPattern", "{{ .PVC.Name }}/{{ .PVName }}", false),
        ("pathPattern", "${.PVC.namespace}/${.PVC.name}", true),
        ("subDir", "${pvc.metadata.name}", true),
        ("subdir", "${pv.metadata.name}", false),
        ("fsType", "ext4", false),
    ];
    for (key, pattern, expected) in cases {
        let parameters = json!({"parameters": {key: pattern}});
        let world = Builder::database(0)
            .patch(Kind::Class, "disks", parameters)
            .world();
        let found = world
            .get::<Class>("", "disks")
            .unwrap()
            .shared_folder_pattern();
        assert_eq!(found.is_some(), expected, "{pattern}");
    }
}
