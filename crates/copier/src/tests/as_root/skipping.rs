//! Which files a pass may skip.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use super::faulty_disk::{Fault, MARKED};
use super::*;
use crate::tests::map::Map;

struct Watch(OwnedFd);

impl Watch {
    fn new(path: &Path, events: WatchFlags) -> Self {
        let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
        inotify::add_watch(&watch, path, events).unwrap();
        Self(watch)
    }

    fn has_fired(&self) -> bool {
        rustix::io::read(&self.0, &mut [0; 1024]).is_ok()
    }
}

fn is_read(pair: &mut Pair, last: bool, path: &Path) -> bool {
    let reads = Watch::new(path, WatchFlags::ACCESS);
    assert_done(&pair.next(last, PATIENCE));
    reads.has_fired()
}

/// Writes in a subprocess. A child forked by another test could inherit a descriptor opened here.
fn write_and_close(pair: &Pair, name: &str, size: usize) -> PathBuf {
    let script = format!("head -c {size} /dev/urandom >{name}; sync {name}");
    sh(&pair.old, &script);
    wait_for_ctime_to_age();
    pair.old.join(name)
}

/// Writes with Linux AIO, as InnoDB does. It sends no inotify event.
fn write_asynchronously(file: &File) {
    const PWRITE: u64 = 1;
    let (mut context, mut event) = (0_usize, [0_i64; 4]);
    // A little-endian `struct iocb`.
    let mut request = [0_u64; 8];
    request[2] = PWRITE | (file.as_raw_fd() as u64) << 32;
    (request[3], request[4]) = (MARKED.0.as_ptr() as u64, 4096);
    let (requests, no_timeout) = ([request.as_ptr()], std::ptr::null::<libc::timespec>());
    // SAFETY: each pointer is to memory of the kernel's layout, which outlives the write.
    unsafe {
        use libc::{SYS_io_destroy, SYS_io_getevents, SYS_io_setup, SYS_io_submit, syscall};
        let (one, event) = (1_usize, event.as_mut_ptr());
        assert_eq!(syscall(SYS_io_setup, one, &raw mut context), 0);
        assert_eq!(syscall(SYS_io_submit, context, one, requests.as_ptr()), 1);
        let events = syscall(SYS_io_getevents, context, one, one, event, no_timeout);
        assert_eq!((events, syscall(SYS_io_destroy, context)), (1, 0));
    }
    assert_eq!(event[2], 4096);
}

/// The disk holds `write` while a live pass reads the file. Returns the workload's descriptor.
fn stall_a_direct_write(pair: &mut Pair, disk: &FaultyDisk, size: usize, write: fn(&File)) -> File {
    pair.settings.longest_write = Settings::LONGEST_WRITE;
    start_movers(pair);
    let path = write_and_close(pair, "table", size);
    let file = open_direct(&path);
    std::thread::scope(|scope| {
        let outage = disk.start(Fault::Hold);
        scope.spawn(|| write(&file));
        outage.wait_for_a_request();
        wait_for_ctime_to_age();
        let opens = Watch::new(&path, WatchFlags::OPEN);
        // On btrfs a read waits for the write, so the pass cannot end yet.
        if sh(&pair.old, "stat -f -c %T .") == "btrfs" {
            pair.next(false, Duration::ZERO);
            until(|| opens.has_fired());
        } else {
            pair.warm();
        }
    });
    assert_done(&pair.ask(PATIENCE));
    file.sync_all().unwrap();
    file
}

#[test]
#[ignore = "needs root"]
fn a_direct_write_that_was_in_progress_during_a_live_pass_is_copied() {
    for kind in FILE_SYSTEMS {
        for size in [MIB / 2, 2 * MIB] {
            on_a_faulty_disk(kind, |pair, disk| {
                let write = |file: &File| file.write_all_at(&MARKED.0, 0).unwrap();
                let _still_open = stall_a_direct_write(pair, disk, size, write);
                pair.last();
            });
        }
    }
}

#[test]
#[ignore = "needs root"]
fn an_asynchronous_write_that_was_in_progress_during_a_live_pass_is_copied() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, disk| {
            let file = stall_a_direct_write(pair, disk, 2 * MIB, write_asynchronously);
            // The workload stops.
            let closes = Watch::new(&pair.old.join("table"), WatchFlags::CLOSE_WRITE);
            drop(file);
            until(|| closes.has_fired());
            pair.last();
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_write_through_a_memory_map_is_not_missed() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, _| {
            start_movers(pair);
            copies::write_through_a_memory_map(pair);
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_mapped_page_that_stays_dirty_behind_a_stalled_writeback_is_not_missed() {
    on_a_faulty_disk("ext4", |pair, disk| {
        start_movers(pair);
        let path = write_and_close(pair, "mapped", 4096);
        let (map, outage) = (Map::of(&path), disk.start(Fault::Hold));
        map.write(&MARKED.0);
        start_writeback(&path);
        outage.wait_for_a_request();
        map.write(b"dirty again");
        wait_for_ctime_to_age();
        pair.warm();
        map.write(b"moves no timestamp");
        drop((map, outage));
        pair.last();
    });
}

#[test]
#[ignore = "needs root"]
fn a_file_with_an_old_ctime_is_read_once() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, _| {
            start_movers(pair);
            let file = write_and_close(pair, "file", 2 * MIB);
            assert!(is_read(pair, false, &file));
            assert!(!is_read(pair, false, &file));
            pair.order.pass.rehash = true;
            assert!(is_read(pair, false, &file));
            pair.order.pass.rehash = false;
            assert!(!is_read(pair, true, &file));

            pair.settings.settle = Duration::from_secs(3600);
            start_movers(pair);
            assert!(is_read(pair, false, &file) && is_read(pair, false, &file));
            // The receiver has read its copy once, and does not read it again.
            let copy = pair.new.join("file");
            assert!(!is_read(pair, false, &copy));
            assert!(is_read(pair, true, &file));
        });
    }
}

#[test]
#[ignore = "needs root"]
fn the_last_pass_skips_a_recent_file_only_if_nothing_had_it_open_for_writing() {
    for kind in FILE_SYSTEMS {
        on_a_faulty_disk(kind, |pair, _| {
            pair.settings.longest_write = Settings::LONGEST_WRITE;
            let file = write_and_close(pair, "file", 2 * MIB);
            for (script, rehash, is_skipped) in [
                ("cat file >/dev/null", false, true),
                ("true >>file", false, false),
                ("true", true, false),
            ] {
                pair.order.pass.rehash = false;
                start_movers(pair);
                assert!(is_read(pair, false, &file) && is_read(pair, false, &file));
                sh(&pair.old, script);
                pair.order.pass.rehash = rehash;
                assert_eq!(!is_read(pair, true, &file), is_skipped, "{script}");
            }
        });
    }
}

#[test]
#[ignore = "needs root"]
fn a_deleted_file_frees_its_space_although_the_sender_watches_it() {
    on_a_faulty_disk("ext4", |pair, _| {
        pair.settings.longest_write = Settings::LONGEST_WRITE;
        start_movers(pair);
        let free_blocks = |pair: &Pair| sh(&pair.old, "sync -f .; stat -f -c %f .");
        let before = free_blocks(pair);
        let file = write_and_close(pair, "file", 2 * MIB);
        pair.warm();
        fs::remove_file(file).unwrap();
        until(|| free_blocks(pair) == before);
    });
}
