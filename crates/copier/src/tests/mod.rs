//! Real movers on loopback addresses and real files. Each test has its own.

mod allocation;
mod as_root;
mod copies;
mod devices;
mod faults;
mod fuzz_seeds;
mod hostile;
mod map;
mod orders;
mod proxy;
mod random;
mod renames;
mod rescue;
mod streams;
mod tree;
mod workload;

use std::fs;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rustix::process::{Gid, Uid, geteuid};
use rustix::thread::{self, CapabilitySet, CapabilitySets};
use tempfile::TempDir;

use super::{ControllerKey, Mover, Settings, give, give_over};
use crate::net::link::dial;
use reseat_api::mover::{Answer, Cause, End, Order, Pass, Tally};
use reseat_api::{Findings, Omission};

const OPERATION: &str = "0b5e7a52-operation";
const PATIENCE: Duration = Duration::from_secs(120);
/// Longer than a tick of the kernel's clock, and short enough to wait for.
const SETTLE: Duration = Duration::from_millis(25);
const NOBODY: u32 = 65534;
const MIB: usize = 1 << 20;

/// A sender and a receiver of one volume named `data`.
struct Pair {
    old: PathBuf,
    new: PathBuf,
    key: ControllerKey,
    order: Order,
    /// The receiver's own address, if the order has a proxy's.
    behind_proxy: Option<IpAddr>,
    settings: Settings,
    top: TempDir,
}

impl Pair {
    /// Creates two empty folders and no movers. The temporary folder may be on tmpfs, where no file
    /// is ever skipped, so the folders are next to the test binary if this user may write there.
    fn prepare() -> Self {
        let binary = std::env::current_exe().unwrap();
        let top = (tempfile::tempdir_in(binary.parent().unwrap()))
            .or_else(|_| tempfile::tempdir_in("/var/tmp"))
            .unwrap();
        let [old, new] = ["old", "new"].map(|name| top.path().join(name));
        fs::create_dir(&old).unwrap();
        fs::create_dir(&new).unwrap();
        let key = ControllerKey::derive(b"secret", OPERATION).unwrap();
        let nowhere = address();
        Self {
            settings: Settings {
                end: End::Sender,
                operation: OPERATION.into(),
                controller_key: key.fingerprint().parse().unwrap(),
                listen: Vec::new(),
                folders: Vec::new(),
                devices: Vec::new(),
                fresh: false,
                silence: Settings::SILENCE,
                settle: SETTLE,
                longest_write: SETTLE,
            },
            order: Order {
                operation: OPERATION.into(),
                sender: nowhere,
                receiver: nowhere,
                pass: Pass::default(),
            },
            behind_proxy: None,
            old,
            new,
            key,
            top,
        }
    }

    fn new() -> Self {
        Self::prepare().started()
    }

    /// Starts new movers. Tests also use this to replace movers that were killed.
    fn started(mut self) -> Self {
        self.order.sender = self.start(End::Sender);
        (self.order.receiver, self.behind_proxy) = (self.start(End::Receiver), None);
        self
    }

    fn start(&self, end: End) -> IpAddr {
        let mut settings = self.settings.clone();
        (settings.end, settings.listen) = (end, vec![address()]);
        let path = [&self.old, &self.new][usize::from(end == End::Receiver)];
        match path.is_dir() {
            true => settings.folders.push(("data".into(), path.clone())),
            false => settings.devices.push(("data".into(), path.clone())),
        }
        // The capabilities that its pod has. Its threads inherit them.
        on_a_thread(|| {
            let mut allowed = CapabilitySet::DAC_OVERRIDE;
            if end == End::Receiver {
                allowed |= CapabilitySet::CHOWN | CapabilitySet::FOWNER | CapabilitySet::FSETID;
                allowed |= CapabilitySet::SETFCAP | CapabilitySet::MKNOD;
            }
            let effective = thread::capabilities(None).unwrap().effective & allowed;
            let sets = CapabilitySets {
                effective,
                permitted: effective,
                inheritable: CapabilitySet::empty(),
            };
            thread::set_capabilities(None, sets).unwrap();
            Mover::start(&settings).unwrap();
        });
        settings.listen[0]
    }

    fn next(&mut self, last: bool, patience: Duration) -> Answer {
        self.order.pass.number += 1;
        self.order.pass.last = last;
        self.ask(patience)
    }

    fn ask(&self, patience: Duration) -> Answer {
        let direct = |end| match end {
            End::Sender => dial(self.order.sender),
            End::Receiver => dial(self.behind_proxy.unwrap_or(self.order.receiver)),
        };
        give_over(&direct, &self.key, &self.order, patience)
    }

    #[track_caller]
    fn findings(&mut self, last: bool) -> Findings {
        match self.next(last, PATIENCE) {
            Answer::Done { findings, .. } => *findings,
            other => panic!("{other:?}"),
        }
    }

    /// How many files lack each thing that people are told about, and one of them.
    #[track_caller]
    fn not_kept(&mut self, last: bool) -> Vec<(Omission, u64, String)> {
        let entries = self.findings(last).not_kept.into_iter();
        let notable = entries.filter(|entry| entry.what.in_words().is_some());
        notable
            .map(|entry| (entry.what, entry.files, entry.example))
            .collect()
    }

    #[track_caller]
    fn warm(&mut self) -> Tally {
        match self.next(false, PATIENCE) {
            Answer::Done {
                tally,
                digest: None,
                findings,
            } if findings.unreadable.files == 0 => tally,
            other => panic!("{other:?}"),
        }
    }

    /// Runs a last pass, and compares the folders independently of the copier.
    #[track_caller]
    fn last(&mut self) -> (Tally, String) {
        match self.next(true, PATIENCE) {
            Answer::Done {
                tally,
                digest,
                findings,
            } if findings.unreadable.files == 0 => {
                if self.old.is_dir() {
                    tree::assert_same(&self.old, &self.new);
                }
                (tally, digest.unwrap())
            }
            other => panic!("{other:?}"),
        }
    }

    #[track_caller]
    fn fails(&mut self, last: bool, cause: Cause, words: &str) {
        assert_failed(&self.next(last, PATIENCE), cause, words);
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.old.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        tree::unlock(self.top.path());
    }
}

#[track_caller]
fn assert_done(answer: &Answer) -> Tally {
    match answer {
        Answer::Done { tally, .. } => *tally,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_failed(answer: &Answer, expected: Cause, words: &str) {
    let is_expected = matches!(answer, Answer::Failed { cause, message }
        if *cause == expected && message.contains(words));
    assert!(is_expected, "{answer:?} is not {expected:?} with {words:?}");
}

/// The port is fixed, so each listener takes a loopback address that no other process uses.
fn address() -> IpAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(1);
    let process = 0x2000 + std::process::id() % 0x1fff;
    Ipv4Addr::from(127 << 24 | process << 10 | TAKEN.fetch_add(1, Relaxed)).into()
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    let mut hasher = blake3::Hasher::new();
    (hasher.update(&seed.to_le_bytes()).finalize_xof()).fill(&mut bytes);
    bytes
}

#[track_caller]
fn until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Waits until what has been written so far is old enough for the skip rule.
fn wait_for_ctime_to_age() {
    let written = Instant::now();
    until(|| written.elapsed() > 2 * SETTLE);
}

fn on_a_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let test_name = std::thread::current().name().unwrap_or_default().into();
    let thread = std::thread::Builder::new().name(test_name);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on a thread that has switched to the user nobody, if the test runs as root.
fn unprivileged<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    on_a_thread(|| {
        if geteuid().is_root() {
            let (user, group) = (Uid::from_raw(NOBODY), Gid::from_raw(NOBODY));
            thread::set_thread_groups(&[]).unwrap();
            thread::set_thread_res_gid(group, group, group).unwrap();
            thread::set_thread_res_uid(user, user, user).unwrap();
        }
        work()
    })
}

#[track_caller]
fn sh(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    let output = shell.args(["-ec", script]).current_dir(folder).output();
    let output = output.unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{script}: {stderr}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}
