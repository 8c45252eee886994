//! A file that only gets other names is not sent again.

use std::os::unix::fs::MetadataExt;

use super::copies::patch;
use super::proxy::{Proxy, Then};
use super::*;

fn filled() -> Pair {
    let pair = Pair::new();
    for (seed, name) in (0..).zip(["wal/1", "wal/2", "wal/3", "base/deep/table"]) {
        pair.write(name, noise(seed, 2 * MIB));
    }
    (0..20).for_each(|n| _ = pair.write(&format!("base/small-{n}"), noise(10 + n, 9000)));
    wait_for_ctime_to_age();
    pair
}

#[test]
fn no_change_of_names_sends_data() {
    let mut pair = filled();
    pair.warm();
    for script in [
        "mv wal/1 wal/4",
        "mv wal/3 wal/5; mv wal/2 wal/3",
        "mv wal/3 x; mv wal/4 wal/3; mv x wal/4",
        "mv base moved",
        "mv wal/5 x; mkdir wal/5; mv x wal/5/inner",
        "mv wal/5/inner x; rmdir wal/5; mv x wal/5",
        "mv moved/deep x; mv moved x/base; mv x moved",
        // Snapshots by hard links, whichever name the walk meets first.
        "cp -al moved a; cp -al moved z; mkdir wal/s; ln wal/3 wal/s/3; ln wal/4 4",
        "rm -r moved; mv a b",
        "rm -r z",
    ] {
        sh(&pair.old, script);
        assert_eq!(pair.warm().sent_bytes, 0, "{script}");
        tree::assert_same(&pair.old, &pair.new);
    }
    sh(&pair.old, "mv wal log");
    pair.order.pass.rehash = true;
    assert_eq!(pair.last().0.sent_bytes, 0);
}

#[test]
fn a_recycled_file_sends_only_its_new_pages() {
    let mut pair = filled();
    pair.warm();
    sh(&pair.old, "mv wal/1 wal/4");
    patch(&pair.old.join("wal/4"), 8192, &[7; 8192]);
    assert_eq!(pair.last().0.sent_bytes, 8192);
}

#[test]
fn a_file_that_is_replaced_by_its_edited_copy_sends_only_the_edit() {
    let mut pair = filled();
    pair.warm();
    sh(&pair.old, "cat wal/1 >new; mv new wal/1");
    patch(&pair.old.join("wal/1"), 0, &[7; 4096]);
    assert_eq!(pair.last().0.sent_bytes, 4096);
}

#[test]
fn new_movers_find_a_file_under_its_earlier_hard_link() {
    let mut pair = filled();
    pair.warm();
    let inode = |pair: &Pair| pair.new.join("wal/1").metadata().unwrap().ino();
    let before = inode(&pair);
    sh(
        &pair.old,
        "ln wal/1 top; mkdir -p wal/z/z; ln wal/1 wal/z/z/z",
    );
    let mut pair = pair.started();
    assert_eq!((pair.last().0.sent_bytes, inode(&pair)), (0, before));
}

#[test]
fn a_folder_that_is_renamed_during_a_pass_is_not_sent_again() {
    let mut pair = filled();
    (0..1500).for_each(|n| _ = pair.write(&format!("many/{n}"), noise(n, 4096)));
    pair.warm();
    (0..1500).for_each(|n| patch(&pair.old.join(format!("many/{n}")), 0, b"changed"));
    let proxy = Proxy::hold(&mut pair, false, MIB / 4);
    sh(&pair.old, "mv many moved");
    proxy.release(Then::Continue);
    assert_done(&pair.ask(PATIENCE));
    assert_eq!(tree::paths(&pair.new.join("many")).len(), 1501);
    pair.last();
}
