//! A disk that cannot read some of its pages.

use super::faulty_disk::{Fault, MARKED};
use super::*;
use crate::tests::copies::patch;
use crate::tests::rescue::losses;

fn drop_caches(pair: &Pair) {
    sh(
        &pair.old,
        "sync -f .; for f in *; do [ -d $f ] || dd if=$f iflag=nocache count=0; done",
    );
}

/// A file with bad pages. Returns what can be read of it.
fn damaged(pair: &Pair, name: &str, size: usize, pages: &[usize]) -> Vec<u8> {
    let (mut written, mut readable) = (noise(1, size), noise(1, size));
    for page in pages {
        written[page * 4096..][..4096].copy_from_slice(&MARKED.0);
        readable[page * 4096..][..4096].fill(0);
    }
    pair.write(name, written);
    readable
}

#[test]
#[ignore = "needs root"]
fn everything_but_the_bad_pages_is_copied_and_each_of_those_is_listed() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, disk| {
            (0..197).for_each(|n| _ = pair.write(&format!("good-{n}"), noise(n, 20_000)));
            let expected = [
                ("large", damaged(pair, "large", 40 * MIB, &[1, 2, 9000])),
                ("page", damaged(pair, "page", 4096, &[0])),
                ("small", damaged(pair, "small", 100_000, &[20])),
            ];
            drop_caches(pair);
            start_movers(pair);
            let _outage = disk.start(Fault::RefuseReads);
            let ranges = [
                "large, bytes 4096-12287",
                "large, bytes 36864000-36868095",
                "page, bytes 0-4095",
                "small, bytes 81920-86015",
            ];
            let ranges =
                ranges.map(|range| format!("data/{range}: Input/output error (os error 5)"));
            for last in [false, true] {
                let unreadable = pair.findings(last).unreadable;
                assert_eq!(
                    (unreadable.files, losses(&unreadable)),
                    (3, ranges.to_vec())
                );
            }
            for (name, readable) in expected {
                assert!(fs::read(pair.new.join(name)).unwrap() == readable, "{name}");
            }
            sh(&pair.old, "for f in good-*; do cmp $f ../new/$f; done");
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_page_that_goes_bad_later_keeps_what_an_earlier_pass_read() {
    on_a_faulty_disk("ext4", |pair, disk| {
        damaged(pair, "table", 2 * MIB, &[5]);
        start_movers(pair);
        pair.warm();
        patch(&pair.old.join("table"), 4096, b"in the same block");
        let expected = fs::read(pair.old.join("table")).unwrap();
        drop_caches(pair);
        let _outage = disk.start(Fault::RefuseReads);
        assert_eq!(pair.findings(false).unreadable.files, 1);
        start_movers(pair);
        assert_eq!(pair.findings(true).unreadable.files, 1);
        // As when the answer was lost, and the controller tries the next number.
        assert_eq!(pair.findings(true).unreadable.files, 1);
        assert!(fs::read(pair.new.join("table")).unwrap() == expected);
    });
}

#[test]
#[ignore = "needs root"]
fn a_name_whose_inode_is_lost_is_listed_and_not_taken_for_a_deleted_file() {
    with_mounts(|pair| {
        let device = mount(&pair, "old", "xfs", "300M");
        sh(
            &pair.old,
            "mkdir folder; echo 1 >folder/good; echo 2 >folder/lost",
        );
        let inode = sh(&pair.old, "stat -c %i folder/lost");
        let damage = format!(
            "xfs_db -x -c 'inode {inode}' -c 'write -d core.mode 0' {:?}",
            device.0
        );
        sh(
            pair.top.path(),
            &format!("umount old; {damage}; mount {:?} old", device.0),
        );
        let mut pair = pair.started();
        for last in [false, true] {
            let found = losses(&pair.findings(last).unreadable);
            assert!(
                matches!(&found[..], [loss] if loss.starts_with("data/folder/lost: ")),
                "{found:?}"
            );
        }
        assert_eq!(sh(&pair.new, "cat folder/*"), "1");
    });
}

#[test]
#[ignore = "needs root"]
fn a_read_error_that_passes_loses_nothing() {
    on_a_faulty_disk("ext4", |pair, disk| {
        damaged(pair, "table", 2 * MIB, &[5]);
        drop_caches(pair);
        start_movers(pair);
        let outage = disk.start(Fault::RefuseReads);
        // It is held after the bad page, and before the end of the first round.
        let proxy = proxy::Proxy::hold(pair, true, 2 * MIB);
        outage.wait_for_a_request();
        drop(outage);
        proxy.release(proxy::Then::Continue);
        let answer = pair.ask(PATIENCE);
        assert!(
            matches!(&answer, Answer::Done { findings, .. } if findings.unreadable.files == 0),
            "{answer:?}"
        );
        tree::assert_same(&pair.old, &pair.new);
    });
}

#[test]
#[ignore = "needs root"]
fn the_bad_pages_of_a_block_volume_become_zeros_and_all_are_within_the_listed_ranges() {
    with_mounts(|mut pair| {
        let disk = FaultyDisk::new(pair.top.path());
        let bad = Vec::from_iter((0..210).map(|n| 4096 * (n * 2 + n / 10 * 100)));
        bad.iter()
            .for_each(|at| patch(&disk.device.0, *at, &MARKED.0));
        patch(&disk.device.0, 4096, b"readable");
        sh(
            &pair.new,
            "head -c 1M /dev/urandom >disk; truncate -s 300M disk",
        );
        (pair.old, pair.new) = (disk.device.0.clone(), pair.new.join("disk"));
        fs::File::open(&pair.old).unwrap().sync_all().unwrap();
        let (mut pair, _outage) = (pair.started(), disk.start(Fault::RefuseReads));
        let unreadable = pair.findings(true).unreadable;
        assert_eq!((unreadable.losses.len(), unreadable.more), (21, 0));
        assert_eq!(unreadable.losses[0].bytes, "0-77823");
        let copy = fs::read(&pair.new).unwrap();
        assert!(copy[..4096] == [0; 4096] && copy[4096..].starts_with(b"readable"));
    });
}
