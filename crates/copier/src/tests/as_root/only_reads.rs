//! The sender leaves the volume, its cached pages and its pending errors as they are.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rustix::fs::syncfs;
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use super::faulty_disk::{Fault, MARKED};
use super::*;
use crate::tests::copies::patch;

#[track_caller]
fn assert_reports_eio<T: std::fmt::Debug>(call: &str, result: io::Result<T>) {
    let errno = result.err().and_then(|error| error.raw_os_error());
    assert_eq!(errno, Some(libc::EIO), "{call} does not report the error");
}

/// The disk refuses a buffered write to the first page during `write_back`, and then recovers.
fn lose_a_write(disk: &FaultyDisk, path: &Path, write_back: impl FnOnce()) {
    let outage = disk.start(Fault::Refuse);
    patch(path, 0, &MARKED.0);
    wait_for_ctime_to_age();
    write_back();
    outage.wait_for_a_request();
}

fn first_page(file: &File) -> io::Result<[u8; 4096]> {
    let mut page = Page([0; 4096]);
    file.read_exact_at(&mut page.0, 0).map(|()| page.0)
}

/// Each call has its own record of the error. PostgreSQL's checkpointer, too, opens a file only
/// when it is about to sync it.
fn assert_workload_sees_the_error(path: &Path) {
    assert_reports_eio("a direct read", first_page(&open_direct(path)));
    let file = File::open(path).unwrap();
    assert_reports_eio("syncfs", syncfs(&file).map_err(Into::into));
    assert_reports_eio("fsync", file.sync_all());
}

fn write_a_table(pair: &Pair, other_files: usize) -> PathBuf {
    (0..other_files).for_each(|n| _ = pair.write(&format!("other-{n}"), ""));
    let path = pair.write("table", noise(1, 2 * MIB));
    sh(&pair.old, "sync -f .");
    path
}

#[test]
#[ignore = "needs root"]
fn a_pending_writeback_error_is_left_for_the_workload() {
    for kind in FILE_SYSTEMS {
        for other_files in [0, 300] {
            on_a_faulty_disk(kind, |pair, disk| {
                let path = write_a_table(pair, other_files);
                lose_a_write(disk, &path, || start_writeback(&path));
                start_movers(pair);
                let answers = [false, true].map(|last| pair.next(last, PATIENCE));
                assert_workload_sees_the_error(&path);
                answers.iter().for_each(|answer| _ = assert_done(answer));
            });
        }
    }
}

#[test]
#[ignore = "needs root"]
fn an_error_of_writeback_that_the_sender_starts_is_left_for_the_workload() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, disk| {
            let path = write_a_table(pair, 0);
            start_movers(pair);
            lose_a_write(disk, &path, || _ = pair.next(false, PATIENCE));
            assert_workload_sees_the_error(&path);
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_repeated_last_pass_does_not_evict_a_page_that_the_disk_refused() {
    on_a_faulty_disk("ext4", |pair, disk| {
        let path = write_a_table(pair, 0);
        lose_a_write(disk, &path, || start_writeback(&path));
        start_movers(pair);
        assert_eq!(pair.last().1, pair.last().1);
        assert!(first_page(&File::open(path).unwrap()).unwrap() == MARKED.0);
    });
}

fn is_cached(file: &File, at: u64) -> bool {
    let (null, mut state) = (std::ptr::null_mut(), 0_u8);
    // SAFETY: the map is new and never dereferenced, and `mincore` writes one byte for its one page.
    unsafe {
        let map = mmap(null, 4096, ProtFlags::READ, MapFlags::SHARED, file, at).unwrap();
        assert_eq!(libc::mincore(map, 4096, &raw mut state), 0);
        munmap(map, 4096).unwrap();
    }
    state & 1 == 1
}

/// The test gets the workload's descriptor, without which the kernel would empty the device's cache.
fn on_a_block_volume(test: impl FnOnce(&mut Pair, &FaultyDisk, &File) + Send) {
    with_mounts(|mut pair| {
        let disk = FaultyDisk::new(pair.top.path());
        let device = File::open(&disk.device.0).unwrap();
        sh(&pair.new, "truncate -s 300M disk");
        (pair.old, pair.new) = (disk.device.0.clone(), pair.new.join("disk"));
        test(&mut pair.started(), &disk, &device);
    });
}

#[test]
#[ignore = "needs root"]
fn a_block_volume_keeps_its_pending_error_and_the_page_that_the_disk_refused() {
    on_a_block_volume(|pair, disk, device| {
        let path = &disk.device.0;
        lose_a_write(disk, path, || start_writeback(path));
        pair.warm();
        assert!(first_page(device).unwrap() == MARKED.0, "it was evicted");
        assert_reports_eio("a direct read", first_page(&open_direct(path)));
        assert_reports_eio("fsync", File::open(path).unwrap().sync_all());
    });
}

#[test]
#[ignore = "needs root"]
fn a_live_pass_reads_a_block_volume_without_caching_it() {
    on_a_block_volume(|pair, disk, device| {
        let (direct, at) = (open_direct(&disk.device.0), 100 << 20);
        direct.write_all_at(&MARKED.0, at).unwrap();
        // The workload's buffered writes are seen too.
        patch(&disk.device.0, 0, &MARKED.0);
        assert_eq!(pair.warm().sent_bytes, 2 * 4096);
        assert!(is_cached(device, 0) && !is_cached(device, at));
    });
}

#[test]
#[ignore = "needs root"]
fn no_timestamp_of_the_old_volume_changes() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, _| {
            let names = ". folder folder/file large link fifo";
            pair.write("folder/file", "data");
            pair.write("large", noise(1, 2 * MIB));
            // Only an owner may use O_NOATIME, and `relatime` updates an atime that is this old.
            let script = "ln -s large link; mkfifo fifo; chown -hR 5 .; touch -h -a -d @1";
            sh(&pair.old, &format!("{script} {names}"));
            let timestamps = format!("stat -c '%n %x %y %z' {names}");
            let before = sh(&pair.old, &timestamps);
            start_movers(pair);
            wait_for_ctime_to_age();
            for last in [false, true, true] {
                assert_done(&pair.next(last, PATIENCE));
            }
            assert_eq!(sh(&pair.old, &timestamps), before);
        });
    }
}
