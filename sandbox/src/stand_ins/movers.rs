//! The only pods that really run: each mover is a process of the reseat binary under test, with the
//! pod's arguments, at the pod's address, on the storage of the pod's claims.
//!
//! It runs as the present user, and nothing makes a read-only mount so.

use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::process::CommandExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
use serde_json::Value;

use super::addresses::loopback_of;
use super::disks::Disks;
use crate::client::kinds::{CLAIM, VOLUME};
use crate::client::{Object, World};
use crate::process::{Process, Scratch};

/// The label of a mover pod, with the value `sender` or `receiver`.
pub const MOVER: &str = "reseat.dev/mover";
pub const MOVER_PORT: u16 = 8444;

pub(super) enum State {
    Waiting(&'static str, String),
    Running(Ipv4Addr),
    Exited(i32, String),
}

pub(super) struct Movers {
    pub binary: Option<PathBuf>,
    /// The namespaces whose movers no other pod can reach, as under a NetworkPolicy.
    pub isolated: Vec<String>,
    /// Those that have ended stay, for their logs.
    pub runs: Vec<Run>,
    /// Weak, so that the cluster's end is the end of its processes.
    scratch: Weak<Scratch>,
    disks: Disks,
}

pub(super) struct Run {
    pub pod: Value,
    pub process: Arc<Process>,
    address: Ipv4Addr,
    listens_at: Ipv4Addr,
    has_listened: bool,
    has_ended: bool,
}

impl Movers {
    pub fn new(scratch: &Arc<Scratch>, disks: Disks) -> Self {
        Self {
            binary: None,
            isolated: Vec::new(),
            runs: Vec::new(),
            scratch: Arc::downgrade(scratch),
            disks,
        }
    }

    /// None if its process was never started.
    pub fn state(&self, pod: &Value) -> Option<State> {
        let run = self.runs.iter().find(|run| run.pod.uid() == pod.uid())?;
        Some(match run.process.exit_status() {
            Some(status) => {
                let code = (status.code()).unwrap_or(128 + status.signal().unwrap_or(0));
                State::Exited(code, run.process.log_tail(1))
            }
            None if run.has_listened => State::Running(run.address),
            None => State::creating(),
        })
    }

    pub fn start(&mut self, pod: &Value, mounts: &[Mount], address: Ipv4Addr) -> Result<()> {
        let scratch = self.scratch.upgrade().context("the cluster has ended")?;
        let mut command = scratch.command(self.binary.as_ref().context("no fixture has started")?);
        let is_isolated = self
            .isolated
            .iter()
            .any(|namespace| namespace == pod.namespace());
        for argument in pod.items("/spec/containers/0/args") {
            let argument = match argument.text("") {
                "--listen=127.0.0.1" => format!("--listen={}", loopback_of(address)),
                "--listen=$(POD_IP)" if is_isolated => continue,
                other => other.replace("$(POD_IP)", &address.to_string()),
            };
            let mounted = argument.rsplit_once('=').and_then(|(flag, path)| {
                Some((flag, mounts.iter().find(|mount| mount.path == path)?.volume))
            });
            command.arg(match mounted {
                Some((flag, volume)) => format!("{flag}={}", self.disks.open(volume)?.display()),
                None => argument,
            });
        }
        command.env_clear().env("POD_IP", address.to_string());
        // So that a file's mode has the same effect whether or not the tests run as root.
        let obey_modes = || {
            for capability in [CapabilitySet::DAC_OVERRIDE, CapabilitySet::DAC_READ_SEARCH] {
                remove_capability_from_bounding_set(capability).ok();
            }
            Ok(())
        };
        // SAFETY: it makes only system calls.
        unsafe { command.pre_exec(obey_modes) };
        self.runs.push(Run {
            pod: pod.clone(),
            process: Arc::new(scratch.spawn("mover", &mut command)?),
            address,
            listens_at: if is_isolated {
                loopback_of(address)
            } else {
                address
            },
            has_listened: false,
            has_ended: false,
        });
        Ok(())
    }

    pub fn stop(&self, pod: &Value) {
        let runs = self.runs.iter().filter(|run| run.pod.uid() == pod.uid());
        runs.for_each(|run| run.process.kill());
    }

    /// The paths of the pods whose process has begun to listen, or ended, since the last call.
    pub fn poll(&mut self) -> Vec<String> {
        let mut changed = Vec::new();
        for run in self.runs.iter_mut().filter(|run| !run.has_ended) {
            if run.process.exit_status().is_some() {
                run.has_ended = true;
            } else if !run.has_listened && TcpStream::connect((run.listens_at, MOVER_PORT)).is_ok()
            {
                run.has_listened = true;
            } else {
                continue;
            }
            changed.push(run.pod.path());
        }
        changed
    }

    pub fn is_starting(&self) -> bool {
        (self.runs.iter()).any(|run| !run.has_listened && !run.has_ended)
    }
}

impl State {
    pub fn creating() -> Self {
        Self::Waiting("ContainerCreating", String::new())
    }
}

pub(super) struct Mount<'a> {
    path: &'a str,
    volume: &'a Value,
}

/// None while a kubelet would not mount one of the claims.
pub(super) fn mounts<'a>(world: &'a World, pod: &'a Value) -> Option<Vec<Mount<'a>>> {
    let mount = |usage: &'a Value| {
        let mut sources = pod.items("/spec/volumes").iter();
        let source = sources.find(|source| source["name"] == usage["name"])?;
        let name = source.text("/persistentVolumeClaim/claimName");
        let claim = world.at(&CLAIM.path(pod.namespace(), name))?;
        let volume = world.at(&VOLUME.path("", claim.volume()))?;
        let is_bound = claim.phase() == "Bound" && volume.text("/spec/claimRef/uid") == claim.uid();
        let path = (usage["mountPath"].as_str()).or(usage["devicePath"].as_str())?;
        (is_bound && !claim.is_terminating()).then_some(Mount { path, volume })
    };
    let folders = pod.items("/spec/containers/0/volumeMounts");
    let devices = pod.items("/spec/containers/0/volumeDevices");
    folders.iter().chain(devices).map(mount).collect()
}
