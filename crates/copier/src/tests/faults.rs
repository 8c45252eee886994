//! Each failure reports its cause, and a later pass recovers once the cause is gone.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::proxy::{Proxy, Then};
use super::*;

#[test]
fn a_fresh_receiver_refuses_a_volume_that_is_not_empty() {
    for (script, name) in [
        ("echo precious >file", "\"file\""),
        ("mkdir lost+found; echo x >lost+found/#5", "\"lost+found\""),
        ("echo x >lost+found", "\"lost+found\""),
    ] {
        let mut pair = Pair::prepare();
        sh(&pair.new, script);
        pair.write("other", "data");
        pair.settings.fresh = true;
        let (before, mut pair) = (tree::describe(&pair.new), pair.started());
        pair.fails(false, Cause::NotEmpty, name);
        pair.fails(true, Cause::NotEmpty, name);
        assert_eq!(tree::describe(&pair.new), before);
    }
}

#[test]
fn a_bit_that_flips_in_transit_fails_the_pass() {
    let mut pair = Pair::new();
    pair.write("file", noise(1, 2 * MIB));
    Proxy::hold(&mut pair, false, MIB).release(Then::FlipABit);
    assert_failed(&pair.ask(PATIENCE), Cause::Corrupted, "between the movers");
    pair.last();
}

#[test]
fn a_block_that_changes_on_the_target_is_found_by_reading_back() {
    // A large file is read back at once, and small ones at the end of the pass.
    for (files, size) in [(1, 6 * MIB), (48, MIB / 8)] {
        let mut pair = Pair::new();
        (0..files).for_each(|n| _ = pair.write(&format!("file-{n}"), noise(n, size)));
        // Enough for one lane to fill its write buffer, or to finish a file.
        let proxy = Proxy::hold(&mut pair, false, 4 * MIB);
        let is_written = |path: &PathBuf| {
            let mut start = [0; 16];
            let read = File::open(path).and_then(|file| file.read_exact_at(&mut start, 0));
            read.is_ok() && start != [0; 16]
        };
        let written = || tree::paths(&pair.new).into_iter().find(is_written);
        until(|| written().is_some());
        let copy = File::options().write(true).open(written().unwrap());
        copy.unwrap().write_all_at(b"rot", 5).unwrap();
        proxy.release(Then::Continue);
        assert_failed(&pair.ask(PATIENCE), Cause::Corrupted, "\"file-");
        pair.last();
    }
}

#[test]
fn a_target_that_was_tampered_with_between_passes_is_repaired() {
    let mut pair = Pair::new();
    pair.write("large", noise(1, 2 * MIB));
    pair.write("small", "data");
    wait_for_ctime_to_age();
    pair.warm();
    wait_for_ctime_to_age();
    let script = "for f in *; do echo X | dd of=$f conv=notrunc; touch -r ../old/$f $f; done";
    sh(&pair.new, &format!("{script}; mkdir -p extra/deep"));
    pair.last();
}

#[test]
fn a_writer_during_the_last_pass_fails_it() {
    for script in ["echo more >>quiet/file", "rm quiet/file", "touch quiet/new"] {
        let mut pair = Pair::new();
        pair.write("quiet/file", "data");
        wait_for_ctime_to_age();
        pair.warm();
        pair.write("large", noise(1, MIB));
        let proxy = Proxy::hold(&mut pair, true, MIB / 2);
        sh(&pair.old, script);
        proxy.release(Then::Continue);
        assert_failed(&pair.ask(PATIENCE), Cause::StillWritten, "\"quiet");
        pair.last();
    }
}

#[test]
fn a_live_pass_tolerates_files_that_change_or_vanish() {
    let mut pair = Pair::new();
    let large = pair.write("large", noise(1, 2 * MIB));
    // More than the lanes have open at once.
    (0..700).for_each(|n| _ = pair.write(&format!("folder/{n}"), noise(n, 2000)));
    sh(&pair.old, "ln folder/699 twin");
    let proxy = Proxy::hold(&mut pair, false, MIB / 8);
    fs::write(large, "short").unwrap();
    sh(&pair.old, "mv folder moved; ln -s moved folder");
    proxy.release(Then::Continue);
    let answer = pair.ask(PATIENCE);
    assert!(matches!(answer, Answer::Done { .. }), "{answer:?}");
    pair.last();
}
