//! The wipe on real files. A test that changes its user, limits or mounts runs again in a process of
//! its own, so that it disturbs neither the other tests nor the machine.

mod as_root;
mod folders;
mod paths;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use reseat_sandbox::wait::eventually;
use rustix::process::geteuid;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::{Error, NamedPath, Removed, Roots, Target};

/// A temporary folder with the root `disks`, the volume `disks/a`, and `outside/precious`.
struct Node {
    folder: TempDir,
    roots: Roots,
}

impl Node {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("disks/a")).unwrap();
        let roots = Roots::new(vec![folder.path().join("disks")]).unwrap();
        let node = Self { folder, roots };
        node.write("outside/precious", "keep me");
        node
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn make_folder(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.path(path)).unwrap();
        self.path(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn link(&self, path: &str, to: impl AsRef<Path>) {
        std::os::unix::fs::symlink(to, self.path(path)).unwrap();
    }

    /// Retries, as the agent would, while another process such as udev has the device open.
    fn check_beside(&self, path: &str, others: &[&str]) -> Result<Target, Error> {
        eventually("no other process has the device open", || {
            match self.check_once(path, others) {
                Err(Error::DeviceInUse(user)) if user.ends_with("has it open") => None,
                settled => Some(settled),
            }
        })
    }

    fn check_once(&self, path: &str, others: &[&str]) -> Result<Target, Error> {
        let named = |name: &str, path| NamedPath {
            name: name.into(),
            path: self.path(path),
        };
        let others: Vec<_> = others.iter().map(|path| named("other", path)).collect();
        Target::check(&self.roots, &named(&self.volume_name(), path), &others)
    }

    /// Unique, because loop devices are seen by every test on the machine.
    fn volume_name(&self) -> String {
        format!("pv{}", self.folder.path().file_name().unwrap().display())
    }

    fn check(&self, path: &str) -> Result<Target, Error> {
        self.check_beside(path, &[])
    }

    fn wipe(&self, path: &str) -> Result<Removed, Error> {
        wipe(self.check(path)?)
    }

    #[track_caller]
    fn assert_emptied(&self, path: &str) {
        assert_eq!(self.path(path).read_dir().unwrap().count(), 0);
        self.assert_outside_intact();
    }

    #[track_caller]
    fn assert_outside_intact(&self) {
        assert_eq!(
            fs::read_to_string(self.path("outside/precious")).unwrap(),
            "keep me"
        );
    }
}

fn wipe(target: Target) -> Result<Removed, Error> {
    let mut removed = Removed::default();
    target
        .wipe(&CancellationToken::new(), &mut removed)
        .map(|()| removed)
}

macro_rules! assert_refused {
    ($result:expr, $error:pat) => {
        match $result {
            Err($error) => {}
            other => panic!("expected {}, got {other:?}", stringify!($error)),
        }
    };
}
use assert_refused;

const CHILD: &str = "RESEAT_TEST_CHILD";

/// Runs `test` in a new process, started through the command `wrapper`.
fn in_own_process(wrapper: &[&str], test: impl FnOnce()) {
    if std::env::var_os(CHILD).is_some() {
        return test();
    }
    let thread = std::thread::current();
    // Pass the test binary as standard input, so that a user without access to its folder can run
    // it.
    let output = Command::new(wrapper[0])
        .args(&wrapper[1..])
        .args([
            "/proc/self/fd/0",
            "--include-ignored",
            "--exact",
            thread.name().unwrap(),
        ])
        .stdin(fs::File::open(std::env::current_exe().unwrap()).unwrap())
        .env(CHILD, "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && said.contains("1 passed"),
        "{said}"
    );
}

fn without_root(test: impl FnOnce()) {
    if geteuid().is_root() {
        in_own_process(
            &[
                "setpriv",
                "--reuid=65534",
                "--regid=65534",
                "--clear-groups",
            ],
            test,
        );
    } else {
        test();
    }
}
