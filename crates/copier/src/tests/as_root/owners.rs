//! Movers that run as root, and files that only root can make.

use std::os::unix::fs::{chown, lchown, symlink};

use rustix::fs::{CWD, FileType, Mode, makedev, mknodat};

use super::*;
use crate::tests::copies::{patch, set};
use crate::tests::hostile::{changes, is_accepted};
use crate::tests::tree::chmod;

#[test]
#[ignore = "needs root"]
fn every_kind_of_file_keeps_its_metadata() {
    require_root();
    copies::copy_every_kind_of_file();
}

#[test]
#[ignore = "needs root"]
fn only_the_contents_of_lost_and_found_are_copied() {
    require_root();
    copies::copy_lost_and_found();
}

#[test]
#[ignore = "needs root"]
fn no_request_reaches_outside_the_volume() {
    require_root();
    hostile::send_paths_that_lead_outside();
}

#[test]
#[ignore = "needs root"]
fn a_tree_that_changes_during_warm_passes_is_copied_exactly() {
    require_root();
    random::play_some_seeds();
}

#[test]
#[ignore = "needs root"]
fn root_copies_owners_capabilities_and_device_nodes() {
    require_root();
    let mut pair = Pair::new();
    let (tool, link) = (pair.write("closed/tool", "x"), pair.old.join("link"));
    chown(&tool, Some(1000), Some(2000)).unwrap();
    chmod(&tool, 0o6000);
    let may_bind = [[1, 0, 0, 2], [0, 4, 0, 0], [0; 4], [0; 4], [0; 4]].concat();
    set(&tool, "security.capability", &may_bind);
    symlink("closed", &link).unwrap();
    lchown(&link, Some(3), Some(4)).unwrap();
    let (null, kind) = (pair.old.join("null"), FileType::CharacterDevice);
    mknodat(CWD, null, kind, Mode::RUSR, makedev(1, 3)).unwrap();
    sh(&pair.old, "chown 5:6 closed .; chmod 0 closed");
    pair.warm();
    // The write clears the capability on both volumes.
    patch(&tool, 0, b"y");
    set(&tool, "security.capability", &may_bind);
    pair.last();
}

#[test]
#[ignore = "needs root"]
fn root_folder_metadata_is_copied_only_if_the_workload_owns_it() {
    require_root();
    let mut pair = unprivileged(Pair::prepare);
    let top = pair.top.path().to_path_buf();
    sh(&top, "mkdir -m 700 old/lost+found new/lost+found");
    sh(&top, "chown 0:0 new; chmod 777 new");
    unprivileged(|| pair.write("folder/file", "data"));
    pair.settings.fresh = true;
    let mut pair = unprivileged(|| pair.started());
    pair.fails(false, Cause::Unwritable, "the root folder of volume data");

    sh(&top, "chown 0:65534 old; chmod 2775 old");
    let answer = pair.next(true, PATIENCE);
    assert!(matches!(answer, Answer::Done { .. }), "{answer:?}");
    tree::assert_same(&pair.old.join("folder"), &pair.new.join("folder"));
    assert_eq!(sh(&top, "stat -c '%a %u:%g' new"), "777 0:0");
}

#[test]
#[ignore = "needs root"]
fn an_owner_that_cannot_be_reproduced_fails_the_first_pass() {
    require_root();
    let mut pair = unprivileged(Pair::new);
    pair.write("roots", "x");
    let words = "\"roots\" of volume data cannot be reproduced on the new volume: owner 0:0";
    pair.fails(false, Cause::Unwritable, words);
}

#[test]
#[ignore = "needs root"]
fn a_device_node_is_never_opened() {
    require_root();
    let mut pair = Pair::new();
    sh(&pair.new, "mknod null c 1 3");
    assert!(!is_accepted(&mut pair, &changes(b"null")[0]));
    assert!(is_accepted(&mut pair, &changes(b"plain")[0]));
}
