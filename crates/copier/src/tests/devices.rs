//! Block volumes.

use std::fs::File;
use std::os::unix::fs::FileExt;

use super::*;

/// Not a multiple of a page, and more than a segment.
pub const SIZE: usize = 34 * MIB + 512;

pub fn prepare(new_size: usize) -> Pair {
    let mut pair = Pair::prepare();
    let (old, new) = (pair.write("disk", ""), pair.new.join("disk"));
    let disk = File::options().write(true).open(&old).unwrap();
    disk.set_len(SIZE as u64).unwrap();
    disk.write_all_at(b"end", SIZE as u64 - 100).unwrap();
    fs::write(&new, vec![0xee; new_size]).unwrap();
    (pair.old, pair.new) = (old, new);
    pair
}

pub fn copy_onto_a_dirty_disk(pair: Pair) {
    let mut pair = pair.started();
    let assert_copied = |pair: &Pair| {
        let (old, new) = (fs::read(&pair.old).unwrap(), fs::read(&pair.new).unwrap());
        assert!(old == new[..SIZE] && new[SIZE..] == [0xee; 1024]);
    };
    let tally = pair.warm();
    assert!(tally.total_bytes == SIZE as u64 && tally.sent_bytes < MIB as u64);
    assert_copied(&pair);
    let disk = File::options().write(true).open(&pair.old).unwrap();
    disk.write_all_at(&noise(1, 100_000), 5000).unwrap();
    disk.write_all_at(&[0; 3], SIZE as u64 - 100).unwrap();
    assert!(pair.last().0.sent_bytes < MIB as u64);
    assert_copied(&pair);
}

#[test]
fn zeros_read_as_zeros_on_a_dirty_target() {
    copy_onto_a_dirty_disk(prepare(SIZE + 1024));
}

#[test]
fn a_smaller_device_is_refused_and_not_written() {
    let mut pair = prepare(SIZE - 512).started();
    pair.fails(false, Cause::DoesNotFit, &format!("data has {SIZE} bytes"));
    assert!(fs::read(&pair.new).unwrap() == vec![0xee; SIZE - 512]);
}
