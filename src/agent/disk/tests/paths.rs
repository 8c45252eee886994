use std::path::{Path, PathBuf};

use proptest::{prelude::*, test_runner::RngSeed};

use super::{Error, Node, Roots, assert_refused, wipe};

#[test]
fn a_path_must_lie_strictly_beneath_a_root() {
    let node = Node::new();
    node.write("disks-old/a/data", "x");
    for path in ["disks", "disks/", "disks/.", "disks-old/a", "outside", ""] {
        assert_refused!(node.check(path), Error::OutsideRoots(_));
    }
    for path in [
        "disks/../outside",
        "disks/a/..",
        "disks/a/../a",
        "disks/a\0",
    ] {
        assert_refused!(node.check(path), Error::Malformed(_));
    }
    assert_refused!(node.roots.locate(Path::new("disks/a")), Error::Malformed(_));
    for path in ["disks/a", "disks//a/", "disks/./a/."] {
        node.check(path).unwrap();
    }
}

#[test]
fn a_volume_may_not_hold_another_root() {
    let node = Node::new();
    let roots = Roots::new(vec![node.path("disks"), node.make_folder("disks/a/more")]).unwrap();
    assert_refused!(roots.locate(&node.path("disks/a")), Error::HoldsRoot(_));
    assert_refused!(
        roots.locate(&node.path("disks/a/more")),
        Error::HoldsRoot(_)
    );
    roots.locate(&node.path("disks/a/more/b")).unwrap();
}

#[test]
fn a_bad_root_is_refused_with_its_cause() {
    let node = Node::new();
    node.link("everything", "/");
    for (root, cause) in [
        (PathBuf::from("/"), "whole node"),
        (node.path("everything"), "whole node"),
        ("disks".into(), "not an absolute path"),
        (node.path("absent"), "No such file"),
        (node.path("outside/precious"), "not a folder"),
    ] {
        let error = Roots::new(vec![root]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_symlink_to_anything_but_a_block_device_is_refused() {
    let node = Node::new();
    node.link("disks/out", node.path("outside"));
    node.link("disks/up", "..");
    node.link("disks/in", "a");
    node.link("disks/null", "/dev/null");
    for path in [
        "disks/out",
        "disks/out/",
        "disks/out/.",
        "disks/up/outside",
        "disks/in",
        "disks/null",
    ] {
        assert_refused!(node.check(path), Error::Symlink(_));
    }
}

#[test]
fn a_missing_path_or_a_regular_file_is_refused() {
    let node = Node::new();
    node.write("disks/file", "x");
    node.link("disks/dangling", "nowhere");
    for path in ["disks/b", "disks/b/c", "disks/dangling"] {
        assert_refused!(node.check(path), Error::Missing(_));
    }
    assert_refused!(node.check("disks/file"), Error::WrongKind(_));
}

#[test]
fn a_path_that_overlaps_another_volume_is_refused() {
    let node = Node::new();
    node.make_folder("disks/a/inner");
    node.link("alias", "disks/a/inner");
    for other in [
        "disks/a",
        "disks/a/",
        "disks",
        "disks/a/not-yet",
        "alias",
        "outside/../disks/a",
    ] {
        assert_refused!(node.check_beside("disks/a", &[other]), Error::Overlap(_));
    }
    node.make_folder("disks/ab");
    node.check_beside("disks/a", &["disks/ab", "outside", "disks/absent"])
        .unwrap();
}

#[test]
fn swapping_the_path_after_the_check_does_not_redirect_the_wipe() {
    let node = Node::new();
    node.write("disks/a/data", "x");
    let target = node.check("disks/a").unwrap();
    std::fs::rename(node.path("disks/a"), node.path("disks/moved")).unwrap();
    node.link("disks/a", node.path("outside"));
    wipe(target).unwrap();
    node.assert_emptied("disks/moved");
}

#[test]
fn every_accepted_path_resolves_beneath_the_root() {
    let node = Node::new();
    node.write("disks/a/a/data", "x");
    node.make_folder("disks-old/a");
    node.link("disks/out", "../outside");
    node.link("disks/a/out", "../..");
    let root = node.path("disks").canonicalize().unwrap();
    let part =
        prop::sample::select(&["disks", "disks-old", "a", "a", "out", "..", ".", "", "\0"][..]);
    let config = ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest!(config, |(parts in prop::collection::vec(part, 0..5))| {
        let path = node.path(&format!("disks/{}", parts.join("/")));
        if let Ok(found) = node.roots.open(&path) {
            let real = super::super::path_to(found.handle()).read_link().unwrap();
            prop_assert!(real.starts_with(&root) && real != root, "{path:?} reached {real:?}");
        }
    });
    assert!(node.path("disks/a/a/data").exists());
}
