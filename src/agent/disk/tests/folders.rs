use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    os::fd::OwnedFd,
    os::unix::{
        ffi::OsStrExt,
        fs::{MetadataExt, PermissionsExt},
    },
};

use rustix::fs::{CWD, Mode, OFlags, XattrFlags, getxattr, mkdirat, mkfifoat, openat, setxattr};
use tokio_util::sync::CancellationToken;

use super::{Error, Node, Removed, assert_refused, in_own_process, without_root};

#[test]
fn a_wipe_keeps_the_folder_and_counts_the_removed_files() {
    let node = Node::new();
    node.write("disks/a/.hidden", "123");
    node.write("disks/a/x/y/z", "4567");
    node.make_folder("disks/a/empty");
    mkfifoat(CWD, node.path("disks/a/pipe"), Mode::RWXU).unwrap();
    let before = node.path("disks/a").metadata().unwrap();
    assert_eq!(
        node.wipe("disks/a").unwrap(),
        Removed { files: 3, bytes: 7 }
    );
    node.assert_emptied("disks/a");
    let after = node.path("disks/a").metadata().unwrap();
    assert_eq!((before.ino(), before.mode()), (after.ino(), after.mode()));
    assert_eq!(node.wipe("disks/a").unwrap(), Removed::default());
}

#[test]
fn links_are_removed_and_what_they_point_to_is_not() {
    let node = Node::new();
    node.link("disks/a/folder", node.path("outside"));
    node.link("disks/a/file", "../../outside/precious");
    node.link("disks/a/loop", "loop");
    fs::hard_link(node.path("outside/precious"), node.path("disks/a/hard")).unwrap();
    assert_eq!(node.wipe("disks/a").unwrap().files, 4);
    node.assert_emptied("disks/a");
}

#[test]
fn files_with_unusual_names_are_removed() {
    let node = Node::new();
    for name in [
        &b"\xff\xfe"[..],
        b"line\nbreak",
        b"-rf",
        b"...",
        &[b'n'; 255],
    ] {
        let folder = node.path("disks/a").join(OsStr::from_bytes(name));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join(OsStr::from_bytes(name)), "x").unwrap();
    }
    assert_eq!(
        node.wipe("disks/a").unwrap(),
        Removed { files: 5, bytes: 5 }
    );
    node.assert_emptied("disks/a");
}

#[test]
fn extended_attributes_of_the_top_folder_are_removed() {
    let node = Node::new();
    let top = node.path("disks/a");
    setxattr(&top, "user.secret", b"x", XattrFlags::empty())
        .expect("the temporary folder takes extended attributes");
    node.wipe("disks/a").unwrap();
    assert_eq!(
        getxattr(&top, "user.secret", &mut [0u8; 8]),
        Err(rustix::io::Errno::NODATA)
    );
}

#[test]
fn acls_of_the_top_folder_are_removed() {
    const ACLS: [&str; 2] = ["system.posix_acl_default", "system.posix_acl_access"];
    // The kernel's form of `u::rwx,u:4242:rwx,g::r-x,m::rwx,o::---`: a version, then tag, rights and ID.
    let entries = [
        (1, 7, !0),
        (2, 7, 4242),
        (4, 5, !0),
        (16, 7, !0),
        (32, 0, !0),
    ];
    let words = entries
        .into_iter()
        .flat_map(|(tag, rights, id)| [tag | rights << 16, id]);
    let acl: Vec<u8> = [2]
        .into_iter()
        .chain(words)
        .flat_map(u32::to_le_bytes)
        .collect();
    let node = Node::new();
    let top = node.path("disks/a");
    for name in ACLS {
        setxattr(&top, name, &acl, XattrFlags::empty()).expect("the temporary folder takes ACLs");
    }
    let has = |path: &str, name: &str| getxattr(node.path(path), name, &mut [0u8; 64]).is_ok();
    node.write("disks/a/first", "x");
    assert!(has("disks/a/first", ACLS[1]));

    node.wipe("disks/a").unwrap();
    node.write("disks/a/second", "x");
    assert_eq!(ACLS.map(|name| has("disks/a", name)), [false; 2]);
    assert!(!has("disks/a/second", ACLS[1]));
}

#[test]
fn read_only_folders_are_removed_without_root() {
    without_root(|| {
        let node = Node::new();
        node.write("disks/a/sealed/unsearchable/read-only/data", "x");
        for (path, mode) in [
            ("disks/a/sealed/unsearchable/read-only", 0o555),
            ("disks/a/sealed/unsearchable", 0o600),
            ("disks/a/sealed", 0),
            ("disks/a", 0o500),
        ] {
            fs::set_permissions(node.path(path), Permissions::from_mode(mode)).unwrap();
        }
        assert_eq!(node.wipe("disks/a").unwrap().files, 1);
        node.assert_emptied("disks/a");
        assert_eq!(
            node.path("disks/a").metadata().unwrap().mode() & 0o7777,
            0o500
        );
    });
}

#[test]
fn ten_thousand_levels_need_few_file_descriptors() {
    in_own_process(&["prlimit", "--nofile=100"], || {
        let node = Node::new();
        let mut folder: OwnedFd = File::open(node.path("disks/a")).unwrap().into();
        for level in 0..10_000 {
            let create = OFlags::CREATE | OFlags::WRONLY;
            openat(&folder, "file", create, Mode::RWXU).unwrap();
            if level % 100 == 0 {
                mkdirat(&folder, format!("side{level}"), Mode::RWXU).unwrap();
            }
            mkdirat(&folder, "down", Mode::RWXU).unwrap();
            folder = openat(&folder, "down", OFlags::RDONLY, Mode::empty()).unwrap();
        }
        drop(folder);
        assert_eq!(node.wipe("disks/a").unwrap().files, 10_000);
        node.assert_emptied("disks/a");
    });
}

#[test]
fn a_stopped_wipe_is_finished_by_the_next_and_each_file_counts_once() {
    let node = Node::new();
    node.write("seed", "x");
    for folder in 0..20 {
        node.make_folder(&format!("disks/a/{folder}"));
    }
    for file in 0..20_000 {
        let folder = if file < 10_000 { 0 } else { file % 20 };
        fs::hard_link(
            node.path("seed"),
            node.path(&format!("disks/a/{folder}/{file}")),
        )
        .unwrap();
    }
    let links = || node.path("seed").metadata().unwrap().nlink() - 1;
    let mut removed = Removed::default();

    let stop = CancellationToken::new();
    stop.cancel();
    assert_refused!(
        node.check("disks/a").unwrap().wipe(&stop, &mut removed),
        Error::Stopped
    );
    assert_eq!(links(), 20_000);

    let stop = CancellationToken::new();
    let target = node.check("disks/a").unwrap();
    std::thread::scope(|scope| {
        let wipe = scope.spawn(|| target.wipe(&stop, &mut removed));
        while links() == 20_000 && !wipe.is_finished() {
            std::thread::yield_now();
        }
        stop.cancel();
    });
    assert_eq!(removed.files, 20_000 - links());

    removed.add(node.wipe("disks/a").unwrap());
    assert_eq!(
        removed,
        Removed {
            files: 20_000,
            bytes: 20_000
        }
    );
    node.assert_emptied("disks/a");
}
