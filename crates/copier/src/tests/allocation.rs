//! Holes stay holes, preallocated space stays preallocated, and written zeros stay written.

use super::*;

#[track_caller]
pub fn assert_same_allocation(pair: &Pair) {
    for path in tree::paths(&pair.old)
        .into_iter()
        .filter(|path| path.is_file())
    {
        let copy = pair.new.join(path.strip_prefix(&pair.old).unwrap());
        assert_eq!(tree::allocation(&path), tree::allocation(&copy), "{path:?}");
    }
}

pub fn copy_each_kind_of_space(pair: &mut Pair) {
    let zeros = |name, size| format!("dd if=/dev/zero of={name} bs={size} count=1 conv=notrunc");
    for script in [
        format!("{}; {}", zeros("zeros", "3M"), zeros("small-zeros", "9000")),
        "fallocate -l 70M preallocated; fallocate -l 200K small-preallocated".into(),
        "truncate -s 70M sparse; fallocate -o 40M -l 1M sparse; truncate -s 200K small-sparse".into(),
        "touch log; fallocate -n -l 8M log".into(),
        // Now each changes its kind, and no byte.
        "fallocate -p -o 1M -l 1M zeros; fallocate -p -o 30M -l 36M preallocated".into(),
        "fallocate -o 1M -l 1M zeros; fallocate -l 100K small-sparse; fallocate -p -l 4K small-zeros".into(),
        format!("{}; {}", zeros("preallocated", "1M"), zeros("sparse", "2M")),
        "truncate -s 1M log; truncate -s 0 log".into(),
    ] {
        sh(&pair.old, &format!("{script}; sync *"));
        assert_eq!(pair.warm().sent_bytes, 0, "{script}");
        assert_same_allocation(pair);
    }
    // Data becomes each kind of zeros.
    pair.write("data", noise(1, 4 * MIB));
    pair.warm();
    let script = "fallocate -p -o 1M -l 2M data; fallocate -o 2M -l 1M data; sync data";
    sh(&pair.old, &format!("{}; {script}", zeros("data", "1M")));
    assert_eq!(pair.not_kept(true), []);
    tree::assert_same(&pair.old, &pair.new);
    assert_same_allocation(pair);
}

#[test]
fn each_kind_of_space_is_kept_and_no_zeros_travel() {
    copy_each_kind_of_space(&mut Pair::new());
}

#[test]
fn half_empty_pages_are_written_whole_and_only_their_data_travels() {
    let mut pair = Pair::new();
    pair.write("table", [[1; 4096], [0; 4096]].concat().repeat(1000));
    assert_eq!(pair.last().0.sent_bytes, 1000 * 4096);
    let whole = Vec::from_iter(tree::allocation(&pair.new.join("table")));
    assert_eq!(whole, [(0..1000 * 8192, false)]);
}

#[test]
fn zeros_that_have_yet_to_reach_the_disk_count_as_written() {
    let mut pair = Pair::new();
    sh(
        &pair.old,
        "fallocate -l 8M wal; dd if=/dev/zero of=wal bs=4M count=1 conv=notrunc",
    );
    pair.last();
    assert_same_allocation(&pair);
}

#[test]
fn a_file_system_without_fiemap_keeps_its_space_too() {
    let (mut pair, tmpfs) = (Pair::prepare(), tempfile::tempdir_in("/dev/shm").unwrap());
    pair.old = tmpfs.path().into();
    let script =
        "fallocate -l 40M preallocated; head -c 8192 /dev/zero >sparse; truncate -s 40M sparse";
    sh(&pair.old, script);
    let mut pair = pair.started();
    pair.last();
    let found = |name| Vec::from_iter(tree::allocation(&pair.new.join(name)));
    assert_eq!(found("preallocated"), [(0..40 << 20, true)]);
    assert_eq!(found("sparse"), [(0..8192, false)]);
}
