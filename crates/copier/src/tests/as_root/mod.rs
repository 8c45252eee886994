//! Tests that need root: `cargo test --lib as_root -- --ignored`. They also need Linux 6.5, loop
//! devices, `/dev/fuse`, and `mkfs` for ext4, XFS and btrfs, and fail without them.

mod bad_sectors;
mod faulty_disk;
mod file_systems;
mod mounts;
mod only_reads;
mod owners;
mod skipping;

use super::*;
use faulty_disk::FaultyDisk;

const FILE_SYSTEMS: [&str; 3] = ["ext4", "xfs", "btrfs"];

#[track_caller]
fn require_root() {
    assert!(geteuid().is_root(), "this test needs root");
}

/// Runs a command in a `drop`, where a panic could abort the process and skip the other clean-ups.
fn clean_up(command: &str, path: &Path) {
    let mut words = command.split(' ');
    let mut program = Command::new(words.next().unwrap_or_default());
    let status = program.args(words).arg(path).status();
    let is_clean = status.is_ok_and(|status| status.success());
    assert!(is_clean || std::thread::panicking(), "{command} {path:?}");
}

struct Loop(PathBuf);

impl Loop {
    fn over(file: &Path) -> Self {
        Self::with_options(file, "")
    }

    fn with_options(file: &Path, options: &str) -> Self {
        // Two at once would pick the same free device.
        let script = format!("flock /dev/loop-control losetup --find --show {options} {file:?}");
        Self(sh(Path::new("/"), &script).into())
    }

    fn format_and_mount(&self, kind: &str, folder: &Path) {
        let options = if kind == "ext4" { "-I 256 -b 4096" } else { "" };
        let device = &self.0;
        let script = format!("mkfs.{kind} -q {options} {device:?}; mount {device:?} {folder:?}");
        sh(Path::new("/"), &script);
    }
}

impl Drop for Loop {
    fn drop(&mut self) {
        // The device is detached when the movers close it, which is when the process exits.
        clean_up("losetup --detach", &self.0);
    }
}

/// Runs its command on the path when it is dropped.
struct CleanUp(&'static str, PathBuf);

impl Drop for CleanUp {
    fn drop(&mut self) {
        clean_up(self.0, &self.1);
    }
}

/// Creates both folders, and runs the test on a thread with its own mount namespace.
fn with_mounts(test: impl FnOnce(Pair) + Send) {
    require_root();
    let pair = Pair::prepare();
    // In this mount namespace nothing is mounted on the folder, so it can be removed.
    let top = CleanUp("rm -rf", pair.top.path().into());
    on_a_thread(|| {
        // SAFETY: this thread keeps the process's file descriptors.
        unsafe { thread::unshare_unsafe(thread::UnshareFlags::NEWNS) }.unwrap();
        sh(&top.1, "mount --make-rprivate /");
        test(pair);
    });
}

/// Makes a file system in a file, and mounts it on `old` or `new`.
fn mount(pair: &Pair, folder: &str, kind: &str, size: &str) -> Loop {
    let top = pair.top.path();
    sh(top, &format!("truncate -s {size} {folder}.img"));
    let device = Loop::over(&top.join(format!("{folder}.img")));
    device.format_and_mount(kind, &top.join(folder));
    device
}

/// Runs the test with the old volume on this kind of file system, and no movers yet.
fn on_a_faulty_disk(kind: &str, test: impl FnOnce(&mut Pair, &FaultyDisk) + Send) {
    println!("on {kind}");
    with_mounts(|mut pair| {
        let disk = FaultyDisk::new(pair.top.path());
        disk.device.format_and_mount(kind, &pair.old);
        let _mount = CleanUp("umount --lazy", pair.old.clone());
        test(&mut pair, &disk);
    });
}

/// Starts movers. The sender has a read-only mount of the old volume, as in its pod.
fn start_movers(pair: &mut Pair) {
    let top = pair.top.path().to_path_buf();
    sh(&top, "mkdir -p view; mount --bind -o ro old view");
    let view = CleanUp("umount --lazy", top.join("view"));
    let writable = std::mem::replace(&mut pair.old, view.1.clone());
    pair.order.sender = pair.start(End::Sender);
    pair.order.receiver = pair.start(End::Receiver);
    pair.old = writable;
}

/// Does what the kernel would do by itself within a minute.
fn start_writeback(path: &Path) {
    use std::os::fd::AsRawFd;
    let file = fs::File::open(path).unwrap();
    // SAFETY: it takes no pointer.
    let result =
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    assert_eq!(result, 0);
}

fn open_direct(path: &Path) -> fs::File {
    use std::os::unix::fs::OpenOptionsExt;
    let mut options = fs::File::options();
    options.read(true).write(true).custom_flags(libc::O_DIRECT);
    options.open(path).unwrap()
}

/// Aligned for `O_DIRECT`.
#[repr(align(4096))]
struct Page([u8; 4096]);
