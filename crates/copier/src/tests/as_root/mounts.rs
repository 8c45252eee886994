//! Volumes that are too small, contain mounts, or lose data.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::*;
use crate::tests::relay::{Relay, Then};

/// Makes an ext4 file system in a file, and mounts it on `old` or `new`.
fn mount(pair: &Pair, folder: &str, size: &str) -> Loop {
    let top = pair.top.path();
    sh(top, &format!("truncate -s {size} {folder}.img"));
    let device = Loop::over(&top.join(format!("{folder}.img")));
    device.format_and_mount("ext4", &top.join(folder));
    device
}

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
        ] {
            sh(&pair.old, script);
            pair.warm();
        }
        pair.last();
    });
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_error_names_the_file() {
    with_mounts(|pair| {
        sh(pair.top.path(), "mount -t tmpfs -o size=12m x new");
        let mut pair = pair.started();
        pair.write("large", noise(1, 10 * MIB));
        let relay = Relay::hold(&mut pair, false, MIB);
        sh(&pair.new, "head -c 3M /dev/urandom >ballast");
        relay.release(Then::Continue);
        let words = "\"large\" of volume data does not fit";
        assert_failed(&pair.ask(PATIENCE), Cause::DoesNotFit, words);
        pair.last();
    });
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
        pair.fails(false, Cause::Unreadable, words);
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
fn an_error_of_the_old_disk_names_the_file() {
    with_mounts(|pair| {
        let device = mount(&pair, "old", "64M");
        pair.write("file", noise(1, 24 * MIB));
        // Drop the cached pages, and then truncate the disk.
        sh(&pair.old, "sync -f .; dd if=file iflag=nocache count=0");
        let shrink = format!("truncate -s 16M old.img; losetup -c {:?}", device.0);
        sh(pair.top.path(), &shrink);
        let words = "\"file\" of volume data cannot be read: Input/output error";
        pair.started().fails(false, Cause::Unreadable, words);
    });
}

#[test]
#[ignore = "needs root"]
fn an_error_of_the_new_disk_fails_the_pass() {
    with_mounts(|pair| {
        let device = mount(&pair, "new", "64M");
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
        let _device = mount(&pair, "new", "16M");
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
