//! A pair of movers and an rsync daemon, each on a loopback address of its own.

use std::fs;
use std::net::{IpAddr, Ipv4Addr, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use reseat_api::mover::{Answer, Order, PORT, Pass};
use reseat_copier::{ControllerKey, give};
use reseat_sandbox::process::{Process, Scratch};
use reseat_sandbox::wait;

use crate::usage::peak_mib;

const OPERATION: &str = "bench";

fn address() -> IpAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(1);
    let process = std::process::id() % 0xff00 + 1;
    Ipv4Addr::from(127 << 24 | process << 8 | TAKEN.fetch_add(1, Relaxed)).into()
}

fn await_listening(process: &Process, at: IpAddr) -> Result<()> {
    wait::until("the process listens", || {
        process.check_running()?;
        Ok(TcpStream::connect((at, PORT)).is_ok())
    })
}

pub struct Movers {
    processes: [Process; 2],
    key: ControllerKey,
    order: Order,
    spilled_mib: [f64; 2],
    /// What the latest pass has sent.
    pub sent_bytes: u64,
}

impl Movers {
    pub fn start(scratch: &Scratch, old: &Path, new: &Path) -> Result<Self> {
        fs::create_dir_all(new)?;
        let key = ControllerKey::derive(b"bench", OPERATION)?;
        let start = |role: &str, at: IpAddr, folder: &Path| -> Result<Process> {
            let mut command = scratch.command(crate::binary());
            command.args(["mover", role, "--operation", OPERATION]);
            command.args(["--controller-key", &key.fingerprint()]);
            command.arg(format!("--listen={at}"));
            command.arg(format!("--volume=data={}", folder.display()));
            let process = scratch.spawn(role, &mut command)?;
            await_listening(&process, at).map(|()| process)
        };
        let (sender, receiver) = (address(), address());
        Ok(Self {
            processes: [
                start("send", sender, old)?,
                start("receive", receiver, new)?,
            ],
            order: Order {
                operation: OPERATION.into(),
                sender,
                receiver,
                pass: Pass::default(),
            },
            spilled_mib: [0.0; 2],
            sent_bytes: 0,
            key,
        })
    }

    pub fn warm_pass(&mut self) -> Result<f64> {
        self.pass(false)
    }

    pub fn last_pass(&mut self) -> Result<f64> {
        self.pass(true)
    }

    /// The seconds from the controller's order to its answer.
    fn pass(&mut self, last: bool) -> Result<f64> {
        self.order.pass.number += 1;
        self.order.pass.last = last;
        let started = Instant::now();
        match give(&self.key, &self.order, Duration::from_secs(3600)) {
            Answer::Done { tally, .. } => self.sent_bytes = tally.sent_bytes,
            other => bail!("the pass ended as {other:?}"),
        }
        let seconds = started.elapsed().as_secs_f64();
        // The lists only grow until the next pass starts.
        for (peak, process) in self.spilled_mib.iter_mut().zip(&self.processes) {
            *peak = peak.max(memory_files_mib(process)?);
        }
        Ok(seconds)
    }

    /// The peak memory of the sender and of the receiver, including the lists in their memfd files.
    pub fn peaks_mib(&self) -> Result<[f64; 2]> {
        let peak = |end: usize| anyhow::Ok(peak_mib(&self.processes[end])? + self.spilled_mib[end]);
        Ok([peak(0)?, peak(1)?])
    }
}

fn memory_files_mib(process: &Process) -> Result<f64> {
    let mut bytes = 0;
    for entry in fs::read_dir(format!("/proc/{}/fd", process.id()))? {
        let path = entry?.path();
        if fs::read_link(&path).is_ok_and(|target| target.to_string_lossy().starts_with("/memfd:"))
        {
            bytes += path.metadata()?.blocks() * 512;
        }
    }
    Ok(bytes as f64 / f64::from(1 << 20))
}

/// rsync uses plain TCP, so it spends no time on encryption.
pub struct Rsync<'a> {
    scratch: &'a Scratch,
    at: IpAddr,
    _daemon: Process,
}

impl<'a> Rsync<'a> {
    pub fn serve(scratch: &'a Scratch, folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let mut config = format!(
            "use chroot = no\nreverse lookup = no\n[new]\npath = {}\nread only = no\n",
            folder.display()
        );
        if rustix::process::geteuid().is_root() {
            config += "uid = 0\ngid = 0\n";
        }
        let (config, at) = (scratch.write("rsyncd.conf", config)?, address());
        let mut command = scratch.command("rsync");
        command.args(["--daemon", "--no-detach", "--log-file=/dev/stderr"]);
        command.args([format!("--address={at}"), format!("--port={PORT}")]);
        command.arg(format!("--config={}", config.display()));
        let _daemon = scratch.spawn("rsync", &mut command)?;
        await_listening(&_daemon, at)?;
        Ok(Self {
            scratch,
            at,
            _daemon,
        })
    }

    /// The seconds that it takes to mirror `old` as `name` in the daemon's folder.
    pub fn copy(&self, old: &Path, name: &str, options: &[&str]) -> Result<f64> {
        let mut command = self.scratch.command("rsync");
        command.arg("-aHAXS").args(options).arg(old.join(""));
        command.arg(format!("rsync://{}:{PORT}/new/{name}", self.at));
        let started = Instant::now();
        ensure!(command.status()?.success(), "rsync failed");
        Ok(started.elapsed().as_secs_f64())
    }
}
