//! What a running workload observes of a live pass.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;

use rustix::io::Errno;

use super::copies::patch;
use super::proxy::{Proxy, Then};
use super::*;
use crate::disk::blocks::SEGMENT;
use crate::disk::node::Node;
use crate::disk::stat::Kind;

#[test]
fn a_fifo_that_replaces_a_listed_file_is_not_opened() {
    unprivileged(|| {
        let pair = Pair::prepare();
        // An attempt to open it would fail with EACCES.
        sh(&pair.old, "mkfifo -m 0 file");
        let found = Node::read(File::open(&pair.old).unwrap(), b"file", Kind::File);
        assert_eq!(found.err(), Some(Errno::NOENT));
    });
}

#[test]
fn a_pass_waits_for_the_workload_to_give_up_a_lease() {
    let mut pair = Pair::new();
    let mut file = File::create(pair.old.join("file")).unwrap();
    let fd = file.as_raw_fd();
    // SAFETY: these commands take an integer.
    let fcntl = |command, value: i32| unsafe { libc::fcntl(fd, command, value) };
    assert_eq!(fcntl(libc::F_SETLEASE, libc::F_WRLCK), 0);
    // Otherwise SIGIO would end this process.
    assert_eq!(fcntl(libc::F_SETOWN, 0), 0);
    pair.next(false, Duration::ZERO);
    until(|| fcntl(libc::F_GETLEASE, 0) != libc::F_WRLCK);
    file.write_all(b"cached under the lease").unwrap();
    assert_eq!(fcntl(libc::F_SETLEASE, libc::F_UNLCK), 0);
    assert_done(&pair.ask(PATIENCE));
    tree::assert_same(&pair.old, &pair.new);
}

#[test]
fn a_deleted_file_is_not_kept_open_until_it_is_copied() {
    let mut pair = Pair::new();
    let path = pair.write("file", "");
    (0..40).for_each(|segment| patch(&path, segment * SEGMENT, &noise(segment, MIB / 4)));
    let proxy = Proxy::hold(&mut pair, false, MIB / 8);
    fs::remove_file(path).unwrap();
    proxy.release(Then::Continue);
    // Each lane finishes the segment that it has started.
    assert!(assert_done(&pair.ask(PATIENCE)).sent_bytes < 5 * MIB as u64);
    assert!(!pair.new.join("file").exists());
    pair.last();
}
