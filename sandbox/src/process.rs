//! Child processes and temporary files that cannot outlive their owner.
//!
//! Destructors do not run after SIGKILL or Ctrl-C, nor for a static. So a [`Scratch`] has a
//! janitor: a shell in a process group of its own, reading a pipe that only the owner holds. However
//! the owner ends, the kernel closes the pipe, and the janitor kills the group that all the
//! children joined and removes the folder.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::fs::{Mode, OFlags};
pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};
use rustix::pty::{self, OpenptFlags};

use crate::wait;

/// Longer than any `--timeout` that a test passes.
const COMMAND_DEADLINE: Duration = Duration::from_secs(600);

// A dying child may still be writing during the first removal, and a volume may hold read-only folders.
const JANITOR: &str = r#"read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; chmod -R u+rwx "$2"; rm -rf -- "$2"; }"#;

/// A temporary folder, and the processes started in it.
pub struct Scratch {
    folder: PathBuf,
    /// Leads the children's process group, which keeps its id reserved.
    anchor: Child,
    janitor: Child,
    entries: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("reseat-sandbox-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()
            .context("cannot create a temporary folder")?;
        let anchor = shell("read -r _").spawn().context("cannot run /bin/sh")?;
        let janitor = shell(JANITOR)
            .args(["janitor", &anchor.id().to_string()])
            .arg(folder.path())
            .spawn()
            .context("cannot run /bin/sh")?;
        Ok(Self {
            folder: folder.keep(),
            anchor,
            janitor,
            entries: AtomicUsize::new(0),
        })
    }

    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// A path in the folder that ends in `name` and has not been handed out before.
    pub fn unique(&self, name: &str) -> PathBuf {
        let number = self.entries.fetch_add(1, Ordering::Relaxed);
        self.folder.join(format!("{number}-{name}"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.unique(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// A command whose process the janitor will end.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        self.adopt(&mut command).stdin(Stdio::null());
        command
    }

    /// Starts `command` in the background, with its output in a log file.
    pub fn spawn(&self, name: &str, command: &mut Command) -> Result<Process> {
        let log = self.unique(&format!("{name}.log"));
        let file = File::create(&log)?;
        let child = self
            .adopt(command)
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file)
            .spawn()
            .with_context(|| format!("cannot start {name}"))?;
        Ok(Process {
            name: name.to_owned(),
            child: Mutex::new(child),
            log,
        })
    }

    fn adopt<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.process_group(self.anchor.id().cast_signed())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.janitor.wait();
        let _ = self.anchor.wait();
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script])
        .env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// A background process, killed when dropped.
pub struct Process {
    name: String,
    child: Mutex<Child>,
    log: PathBuf,
}

impl Process {
    pub fn id(&self) -> u32 {
        lock(&self.child).id()
    }

    /// Everything it has written to standard output and standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    pub fn log_tail(&self, lines: usize) -> String {
        let log = self.log();
        let all: Vec<_> = log.lines().collect();
        all[all.len().saturating_sub(lines)..].join("\n")
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        lock(&self.child).try_wait().ok().flatten()
    }

    /// Fails, quoting the log, if it has exited.
    pub fn check_running(&self) -> Result<()> {
        match self.exit_status() {
            Some(status) => bail!("{} ended ({status}):\n{}", self.name, self.log_tail(20)),
            None => Ok(()),
        }
    }

    pub fn signal(&self, signal: Signal) {
        let mut child = lock(&self.child);
        // The id of a child that has been reaped may be someone else's by now.
        if let Ok(None) = child.try_wait() {
            let _ = kill_process(Pid::from_child(&child), signal);
        }
    }

    /// Sends SIGKILL and waits for the end.
    pub fn kill(&self) {
        let mut child = lock(&self.child);
        let _ = child.kill();
        let _ = child.wait();
    }

    /// Sends SIGTERM and waits for the end.
    #[track_caller]
    pub fn stop(&self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }

    #[track_caller]
    pub fn wait(&self) -> ExitStatus {
        wait::eventually(&format!("{} exits", self.name), || self.exit_status())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` to its end. One that hangs fails the test, and is left to the janitor.
    #[track_caller]
    pub fn from(command: &mut Command) -> Self {
        let (name, (done, outcome)) = (format!("{command:?}"), mpsc::channel());
        let mut running = std::mem::replace(command, Command::new(""));
        std::thread::spawn(move || done.send((running.output(), running)).ok());
        let Ok((output, ended)) = outcome.recv_timeout(COMMAND_DEADLINE) else {
            panic!("{name} is still running after {COMMAND_DEADLINE:?}");
        };
        *command = ended;
        let output = match output {
            Ok(output) => output,
            Err(error) => panic!("cannot run {command:?}: {error}"),
        };
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Runs `command` to its end, with a terminal for its input on which `line` has been typed.
    #[track_caller]
    pub fn on_terminal(command: &mut Command, line: &str) -> Self {
        let (_keyboard, input) = terminal(line).expect("a pseudo-terminal opens");
        Self::from(command.stdin(input))
    }

    /// Standard output, of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.code == Some(0), "the command failed: {self:#?}");
        self.stdout
    }

    /// Standard error, of a command that must have failed.
    #[track_caller]
    pub fn failed(self) -> String {
        assert!(self.code != Some(0), "the command succeeded: {self:#?}");
        self.stderr
    }
}

/// The two ends of a pseudo-terminal.
fn terminal(line: &str) -> Result<(File, File)> {
    let mut keyboard = File::from(pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?);
    pty::grantpt(&keyboard)?;
    pty::unlockpt(&keyboard)?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let input = rustix::fs::open(pty::ptsname(&keyboard, [])?, flags, Mode::empty())?;
    writeln!(keyboard, "{line}")?;
    Ok((keyboard, input.into()))
}

/// Locks in spite of poison: one test's panic must not fail the others.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
