//! What is copied, and how little data is sent.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};

use rustix::fs::{CWD, FileType, Mode, XattrFlags, lsetxattr, mknodat};

use super::map::Map;
use super::tree::{acl, chmod};
use super::*;
use crate::disk::blocks::PAGE;

pub fn set(path: &Path, name: &str, value: &[u8]) {
    lsetxattr(path, name, value, XattrFlags::empty()).unwrap();
}

pub fn patch(path: &Path, at: u64, bytes: &[u8]) {
    let file = File::options().write(true).open(path).unwrap();
    file.write_all_at(bytes, at).unwrap();
}

#[test]
fn every_kind_of_file_keeps_its_metadata() {
    unprivileged(copy_every_kind_of_file);
}

pub fn copy_every_kind_of_file() {
    let mut pair = Pair::new();
    let old = pair.old.clone();
    let locked = pair.write("locked/inner/file", "one");
    pair.write("acl/older", "has no ACL, and must not take its folder's");
    set(&old.join("acl"), "system.posix_acl_default", &acl(7, 6));
    pair.write("acl/newer", "");
    fs::write(old.join(OsStr::from_bytes(b"\xff\xfe\n")), "odd").unwrap();
    sh(
        &old,
        "mkfifo fifo; ln -s /nowhere link; ln -P link link2; mkdir empty",
    );
    sh(
        &old,
        "ln locked/inner/file twin; touch -h -d @-1.5 link empty",
    );
    mknodat(CWD, old.join("socket"), FileType::Socket, Mode::RWXU, 0).unwrap();
    set(&old.join("fifo"), "system.posix_acl_access", &acl(8, 4));
    set(&locked, "user.colour", b"\0blue");
    set(&old, "user.empty", b"");
    set(&old, "user.long", &noise(1, 2000));
    chmod(&pair.write("tool", "#!/bin/sh"), 0o6755);
    chmod(&locked, 0o400);
    sh(&old, "chmod 500 locked/inner locked; chmod 3750 .");
    pair.warm();
    tree::assert_same(&old, &pair.new);
    assert!(!pair.new.join("socket").exists());

    sh(
        &old,
        "chmod -R u+w locked; echo two >twin; mkdir locked/more",
    );
    set(&locked, "user.colour", b"red");
    sh(&old, "chmod -R u-w locked");
    pair.warm();
    tree::assert_same(&old, &pair.new);
    sh(&old, "chmod -R u+w locked; rm -r locked; ln -s acl locked");
    pair.last();
}

#[test]
fn only_the_pages_that_differ_are_sent() {
    let mut pair = Pair::new();
    let large = pair.write("large", noise(1, 40 * MIB));
    let small = pair.write("small", noise(2, MIB / 2));
    let total = (40 * MIB + MIB / 2) as u64;
    let first = pair.warm();
    assert_eq!((first.total_bytes, first.done_bytes), (total, total));
    assert!(first.sent_bytes > total - 100 && first.files == 3);
    assert_eq!(pair.warm().sent_bytes, 0);
    for (file, at) in [(&large, 5), (&large, 33 << 20), (&small, 70_000)] {
        patch(file, at, b"changed");
    }
    assert_eq!(pair.last().0.sent_bytes.div_ceil(PAGE as u64), 3);
}

#[test]
fn a_one_terabyte_sparse_file_stays_sparse() {
    let mut pair = Pair::new();
    let path = pair.write("sparse", "start");
    let file = File::options().write(true).open(&path).unwrap();
    file.set_len(1 << 40).unwrap();
    patch(&path, 1 << 39, b"middle");
    patch(&path, 1 << 38, b"to be punched out");
    assert!(pair.warm().total_bytes < MIB as u64);
    sh(&pair.old, "fallocate -p -o 256GiB -l 1MiB sparse");
    pair.last();
    assert!(pair.new.join("sparse").metadata().unwrap().blocks() <= 32);
}

#[test]
fn a_folder_with_thousands_of_names_is_mirrored() {
    let mut pair = Pair::new();
    (0..5000).for_each(|n| _ = pair.write(&format!("file-{n}"), ""));
    assert_eq!(pair.warm().files, 5001);
    sh(&pair.old, "rm file-*7");
    assert_eq!(pair.last().0.files, 4501);
}

/// Writes to a dirty mapped page between passes, and checks that no pass misses a write.
pub fn write_through_a_memory_map(pair: &mut Pair) {
    let map = Map::of(&pair.write("mapped", vec![1; 4096]));
    for value in 2..6 {
        map.write(&[value]);
        wait_for_ctime_to_age();
        pair.warm();
        assert_eq!(fs::read(pair.new.join("mapped")).unwrap()[0], value);
    }
    map.write(&[9]);
    drop(map);
    pair.last();
}

#[test]
fn a_write_through_a_memory_map_is_not_missed() {
    write_through_a_memory_map(&mut Pair::new());
}

#[test]
fn a_write_through_a_memory_map_is_not_missed_on_tmpfs() {
    let (mut pair, tmpfs) = (Pair::prepare(), tempfile::tempdir_in("/dev/shm").unwrap());
    pair.old = tmpfs.path().into();
    write_through_a_memory_map(&mut pair.started());
}

#[test]
fn the_digest_covers_contents_names_links_and_metadata() {
    let mut pair = Pair::new();
    let (mut digests, old) = (std::collections::HashSet::new(), pair.old.clone());
    for script in [
        "echo 1 >a; echo 1 >b",
        "echo 2 >a",
        "ln -f a b",
        "rm b; cp a b",
        "mv b c",
        "chmod +x c",
        "truncate -s 10 c",
        "chmod 711 .",
    ] {
        sh(&old, &format!("{script}; touch -d @1 . *"));
        assert!(digests.insert(pair.last().1), "{script}");
        pair = pair.started();
    }
}

#[test]
fn several_volumes_are_paired_by_name() {
    let mut pair = Pair::prepare();
    sh(
        pair.top.path(),
        "mkdir old-wal new-wal; echo log >old-wal/log",
    );
    pair.write("table", "rows");
    let [old, new] = ["old-wal", "new-wal"].map(|name| pair.top.path().join(name));
    pair.order.receiver = pair.start(End::Receiver);
    pair.settings.folders = vec![("wal".into(), old.clone())];
    pair.order.sender = pair.start(End::Sender);
    pair.fails(false, Cause::Unwritable, "but the receiver has folder data");
    pair.settings.folders = vec![("wal".into(), new.clone())];
    pair.order.receiver = pair.start(End::Receiver);
    pair.last();
    tree::assert_same(&old, &new);
}

#[test]
fn only_the_contents_of_lost_and_found_are_copied() {
    unprivileged(copy_lost_and_found);
}

pub fn copy_lost_and_found() {
    let mut pair = Pair::prepare();
    sh(pair.top.path(), "mkdir old/lost+found");
    pair.settings.fresh = true;
    let mut pair = pair.started();
    pair.warm();
    assert!(!pair.new.join("lost+found").exists());
    pair.write("lost+found/#12", "recovered");
    pair.warm();
    assert!(pair.new.join("lost+found/#12").exists());
    sh(&pair.old, "rm -r lost+found");
    pair.last();
    assert!(pair.new.join("lost+found").exists());
}
