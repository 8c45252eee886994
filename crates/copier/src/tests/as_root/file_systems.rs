//! What only some file systems have: NOCOW, extent-size hints, reflinks and hidden attributes.

use super::*;
use crate::tests::allocation::copy_each_kind_of_space;
use crate::tests::copies::{patch, set};

const NO_COW: u32 = 0x80_0000;

/// Runs the test with movers, from one kind of file system to another.
fn between(old: &str, new: &str, test: impl FnOnce(&mut Pair) + Send) {
    println!("from {old} to {new}");
    with_mounts(|pair| {
        let _devices = [
            mount(&pair, "old", old, "600M"),
            mount(&pair, "new", new, "400M"),
        ];
        test(&mut pair.started());
    });
}

fn used_mib(folder: &Path) -> u64 {
    sh(folder, "sync -f .; df -m --output=used . | tail -1")
        .parse()
        .unwrap()
}

#[test]
#[ignore = "needs root"]
fn each_kind_of_space_is_kept_from_any_file_system_to_the_next() {
    for (old, new) in [("ext4", "xfs"), ("xfs", "btrfs"), ("btrfs", "ext4")] {
        between(old, new, copy_each_kind_of_space);
    }
}

#[test]
#[ignore = "needs root"]
fn a_tree_that_changes_is_copied_exactly_on_xfs_and_btrfs() {
    for (seed, kind) in random::seeds().zip(["xfs", "btrfs"].into_iter().cycle()) {
        with_mounts(|pair| {
            let _devices = ["old", "new"].map(|folder| mount(&pair, folder, kind, "600M"));
            let _mounts =
                [&pair.old, &pair.new].map(|folder| CleanUp("umount --lazy", folder.clone()));
            random::play(pair, seed);
        });
    }
}

#[test]
#[ignore = "needs root"]
fn half_empty_pages_take_few_extents() {
    for kind in FILE_SYSTEMS {
        between("ext4", kind, |pair| {
            pair.write("table", [[1; 4096], [0; 4096]].concat().repeat(16 << 10));
            pair.last();
            let found = sh(&pair.new, "filefrag table | cut -d' ' -f2");
            assert!(found.parse::<u32>().unwrap() <= 16, "{found} extents");
        });
    }
}

#[test]
#[ignore = "needs root"]
fn nocow_is_kept_and_not_inherited_where_the_original_lacks_it() {
    between("btrfs", "btrfs", |pair| {
        sh(
            &pair.old,
            "mkdir db; chattr +C db; echo 1 >db/table; echo 2 >plain; echo 3 >later",
        );
        pair.warm();
        // The last becomes a file that has the same name, and can be NOCOW only from its start.
        sh(
            &pair.old,
            "echo 4 >moved; mv moved db; cat later >db/new; mv db/new later",
        );
        assert_eq!(pair.not_kept(true), []);
        for (name, is_nocow) in [
            ("db", true),
            ("db/table", true),
            ("plain", false),
            ("db/moved", false),
            ("later", true),
        ] {
            assert_eq!(
                tree::flags(&pair.new.join(name)) & NO_COW != 0,
                is_nocow,
                "{name}"
            );
        }
    });
    between("ext4", "btrfs", |pair| {
        sh(&pair.new, "chattr +C .");
        pair.write("table", "rows");
        pair.last();
        assert_ne!(tree::flags(&pair.new.join("table")) & NO_COW, 0);
    });
}

#[test]
#[ignore = "needs root"]
fn extent_size_hints_are_kept() {
    between("xfs", "xfs", |pair| {
        sh(
            &pair.old,
            "mkdir db; xfs_io -c 'extsize 1m' -c 'cowextsize 2m' db; echo 1 >db/table; echo 2 >plain",
        );
        assert_eq!(pair.not_kept(true), []);
        let hints = "xfs_io -r -c extsize -c cowextsize db db/table plain";
        assert_eq!(sh(&pair.new, hints), sh(&pair.old, hints));
        assert!(sh(&pair.new, hints).contains("[1048576] db/table"));
    });
}

#[test]
#[ignore = "needs root"]
fn reflinked_files_share_their_blocks_on_the_new_volume_too() {
    for (old, new) in [("xfs", "btrfs"), ("btrfs", "xfs")] {
        between(old, new, |pair| {
            let empty = used_mib(&pair.new);
            pair.write("0", noise(1, 100 * MIB + 5));
            pair.write("small", noise(2, 100_000));
            sh(
                &pair.old,
                "for n in 1 2 3 4; do cp --reflink 0 $n; done; cp --reflink small small-1",
            );
            patch(&pair.old.join("2"), 8 << 20, &noise(3, MIB));
            sh(&pair.old, "sync -f .");
            wait_for_ctime_to_age();
            assert!(pair.warm().sent_bytes < (101 * MIB + 120_000) as u64);

            sh(
                &pair.old,
                "cp --reflink 2 5; cp --reflink small small-2; rm 0",
            );
            patch(&pair.old.join("3"), 0, &[7; 4096]);
            sh(&pair.old, "sync -f .");
            assert_eq!(pair.last().0.sent_bytes, 4096);
            assert!(used_mib(&pair.new) - empty < 110);
        });
    }
}

#[test]
#[ignore = "needs root"]
fn what_cannot_be_kept_is_counted_and_named_in_every_pass() {
    use Omission::*;
    for (old, new, script, what, name) in [
        ("btrfs", "ext4", "touch a; chattr +C a", InodeFlags, "a"),
        ("ext4", "ext4", "echo 1 >a; chattr +i a", InodeFlags, "a"),
        ("ext4", "xfs", "mkdir a; chattr +a a", InodeFlags, "a"),
        (
            "xfs",
            "ext4",
            "touch a; xfs_io -c 'extsize 1m' a",
            ExtentSizeHints,
            "a",
        ),
        (
            "xfs",
            "ext4",
            "head -c 2M /dev/urandom >a; cp --reflink a b",
            Reflinks,
            "",
        ),
    ] {
        between(old, new, |pair| {
            sh(&pair.old, &format!("{script}; echo 1 >plain"));
            wait_for_ctime_to_age();
            for last in [false, false, true] {
                let found = pair.not_kept(last);
                assert!(
                    matches!(&found[..], [(kind, 1, example)] if *kind == what && example.ends_with(name)),
                    "{script}: {found:?}"
                );
            }
        });
    }
}

#[test]
#[ignore = "needs root"]
fn trusted_attributes_are_reported_although_no_mover_may_read_them() {
    for (kind, what) in [
        ("ext4", Omission::TrustedAttributes),
        ("btrfs", Omission::TrustedAttributes),
        ("xfs", Omission::TrustedAttributesIfAny),
    ] {
        between(kind, "ext4", |pair| {
            pair.write("plain", "1");
            set(&pair.write("marked", "1"), "trusted.gfid", b"id");
            let found = pair.findings(true).not_kept;
            let entry = found.iter().find(|entry| entry.what == what).unwrap();
            assert!(
                kind == "xfs" || (entry.files, &*entry.example) == (1, "data/marked"),
                "{found:?}"
            );
        });
    }
}
