//! Volumes that are too small, contain mounts, or lose data.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::*;
use crate::tests::proxy::{Proxy, Then};

#[test]
#[ignore = "needs root"]
fn data_that_does_not_fit_is_refused_before_it_is_sent() {
    with_mounts(|pair| {
        sh(
            pair.top.path(),
            "mount -t tmpfs -o size=4m,nr_inodes=20 x new",
        );
        let mut pair = pair.started();
        pair.write("large", noise(1, 5 * MIB));
        pair.fails(false, Cause::DoesNotFit, "volume data has 5Mi of data");
        assert!(!pair.new.join("large").exists());
        sh(&pair.old, "rm large; touch $(seq 30)");
        pair.fails(false, Cause::DoesNotFit, "has 30 files");

        // Each step fits only if the receiver frees the old data first.
        for script in [
            "rm *; head -c 3M /dev/urandom >a",
            "mv a b",
            "truncate -s 10 b; head -c 3M /dev/urandom >a",
            "mkdir s; ln a s/a; ln a 0",
            "rm -r s 0; truncate -s 3M b z",
            "fallocate -p -l 3M a; head -c 3M /dev/urandom | dd of=b conv=notrunc",
            "fallocate -p -l 3M b; head -c 3M /dev/urandom | dd of=a conv=notrunc",
        ] {
            sh(&pair.old, script);
            pair.warm();
        }
        pair.last();
    });
}

#[test]
#[ignore = "needs root"]
fn a_volume_that_fills_up_during_a_pass_fails_it_only_if_the_data_does_not_fit() {
    for (script, fits) in [
        ("head -c 3M /dev/urandom >ballast", true),
        ("mount -o remount,size=8m .", false),
    ] {
        with_mounts(|pair| {
            sh(pair.top.path(), "mount -t tmpfs -o size=12m x new");
            let mut pair = pair.started();
            (0..20).for_each(|n| _ = pair.write(&format!("file-{n}"), noise(n, MIB / 2)));
            let proxy = Proxy::hold(&mut pair, false, MIB);
            sh(&pair.new, script);
            proxy.release(Then::Continue);
            match fits {
                true => _ = assert_done(&pair.ask(PATIENCE)),
                false => assert_failed(&pair.ask(PATIENCE), Cause::DoesNotFit, "has 10Mi of data"),
            }
        });
    }
}

#[test]
#[ignore = "needs root"]
fn what_a_larger_volume_would_not_help_is_not_called_too_large() {
    let changes: [fn(&Pair); 2] = [
        |pair| _ = sh(&pair.old, "truncate -s 20T huge"),
        |pair| copies::set(&pair.write("file", ""), "user.a", &noise(1, 9000)),
    ];
    for change in changes {
        with_mounts(|pair| {
            let _devices = [
                mount(&pair, "old", "xfs", "300M"),
                mount(&pair, "new", "ext4", "64M"),
            ];
            change(&pair);
            pair.started()
                .fails(false, Cause::Unwritable, "cannot be reproduced");
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_mount_within_a_volume_is_refused_at_either_end() {
    with_mounts(|pair| {
        let top = pair.top.path().to_path_buf();
        sh(
            &top,
            "mkdir old/inner new/extra other; echo kept >other/file",
        );
        sh(&top, "mount --bind other old/inner");
        let mut pair = pair.started();
        let words = "\"inner\" of volume data is a mount point";
        pair.fails(false, Cause::Unwritable, words);
        sh(
            &top,
            "umount -l old/inner; mkdir -p new/extra; mount --bind other new/extra",
        );
        pair.fails(false, Cause::Unwritable, "\"extra\" of volume data");
        assert!(top.join("other/file").exists());
    });
}

#[test]
#[ignore = "needs root"]
fn an_error_of_the_new_disk_fails_the_pass() {
    with_mounts(|pair| {
        let device = mount(&pair, "new", "ext4", "64M");
        pair.write("file", noise(1, 24 * MIB));
        let shrink = format!("truncate -s 16M new.img; losetup -c {:?}", device.0);
        sh(pair.top.path(), &shrink);
        let words = "\"file\" of volume data cannot be reproduced";
        pair.started().fails(false, Cause::Unwritable, words);
    });
}

#[test]
#[ignore = "needs root"]
fn rehash_finds_corruption_on_the_device() {
    with_mounts(|pair| {
        let _device = mount(&pair, "new", "ext4", "16M");
        let mut pair = pair.started();
        let data = noise(1, 4096);
        pair.write("file", &data);
        pair.warm();
        let image = pair.top.path().join("new.img");
        let at = fs::read(&image)
            .unwrap()
            .chunks(4096)
            .position(|block| block == data);
        let image = File::options().write(true).open(image).unwrap();
        (image.write_all_at(b"rot", at.unwrap() as u64 * 4096)).unwrap();
        pair.order.pass.rehash = true;
        assert!(pair.last().0.sent_bytes > 0);
    });
}

#[test]
#[ignore = "needs root"]
fn a_real_block_device_is_copied() {
    require_root();
    let mut pair = devices::prepare(devices::SIZE + 1024);
    let (old, new) = (Loop::over(&pair.old), Loop::over(&pair.new));
    (pair.old, pair.new) = (old.0.clone(), new.0.clone());
    devices::copy_onto_a_dirty_disk(pair);
}
