//! The command lines of the four control plane programs, tuned to start and react quickly.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use rustix::net::{self, AddressFamily, SocketType};
use serde_json::json;

use super::credentials::Credentials;
use super::stdout_of;
use crate::process::{Process, Scratch, lock};
use crate::tools::Programs;

/// A loopback port that is free now. It lies below the range that the kernel hands to outgoing
/// connections, so it also stays free while its server restarts.
pub fn free_port() -> Result<u16> {
    static HANDED_OUT: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let random = RandomState::new();
    (0..1000)
        .map(|attempt| 12_000 + (random.hash_one(attempt) % 20_000) as u16)
        .filter(|&port| try_bind(port).is_ok())
        .find(|&port| lock(&HANDED_OUT).insert(port))
        .context("no loopback port is free")
}

/// It does not listen, so a child process that inherits the socket does not block the port.
fn try_bind(port: u16) -> rustix::io::Result<()> {
    let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
    net::sockopt::set_socket_reuseaddr(&socket, true)?;
    net::bind(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, port))
}

pub(super) struct Components {
    pub programs: Programs,
    pub credentials: Credentials,
    pub api_port: u16,
    etcd_url: String,
    etcd_peer_url: String,
    pub scratch: Arc<Scratch>,
    /// Whether pods are scheduled and PVCs bound. Such a cluster holds few objects.
    pub is_live: bool,
}

impl Components {
    pub fn new(programs: Programs, is_live: bool) -> Result<Self> {
        let scratch = Arc::new(Scratch::new()?);
        Ok(Self {
            programs,
            credentials: Credentials::write(&scratch)?,
            api_port: free_port()?,
            etcd_url: format!("http://127.0.0.1:{}", free_port()?),
            etcd_peer_url: format!("http://127.0.0.1:{}", free_port()?),
            scratch,
            is_live,
        })
    }

    pub fn save_snapshot(&self) -> Result<PathBuf> {
        let (snapshot, endpoint) = (self.scratch.unique("snapshot.db"), &self.etcd_url);
        let save = ["--endpoints", endpoint, "snapshot", "save"];
        stdout_of(self.etcdctl()?.args(save).arg(&snapshot))?;
        Ok(snapshot)
    }

    /// Makes a data folder for [`Self::etcd`] from a snapshot.
    pub fn restore_snapshot(&self, snapshot: &Path) -> Result<PathBuf> {
        let (data, peer_url) = (self.scratch.unique("etcd"), &self.etcd_peer_url);
        let flags = [
            file("data-dir", &data),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
        ];
        let restore = ["snapshot", "restore"];
        stdout_of(self.etcdctl()?.args(restore).arg(snapshot).args(flags))?;
        Ok(data)
    }

    fn etcdctl(&self) -> Result<Command> {
        let mut command = self.scratch.command(crate::tools::etcdctl()?);
        command.env_clear();
        Ok(command)
    }

    pub fn etcd(&self, data: &Path) -> Result<Process> {
        let peer_url = &self.etcd_peer_url;
        let flags = [
            file("data-dir", data),
            format!("--listen-client-urls={}", self.etcd_url),
            format!("--advertise-client-urls={}", self.etcd_url),
            format!("--listen-peer-urls={peer_url}"),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
            "--quota-backend-bytes=8000000000".into(),
            "--unsafe-no-fsync".into(),
        ];
        self.spawn("etcd", &flags)
    }

    pub fn api_server(&self, extra_flags: &[String]) -> Result<Process> {
        let keys = &self.credentials;
        let flags = [
            format!("--etcd-servers={}", self.etcd_url),
            format!("--secure-port={}", self.api_port),
            "--bind-address=127.0.0.1".into(),
            "--advertise-address=127.0.0.1".into(),
            "--endpoint-reconciler-type=none".into(),
            "--service-cluster-ip-range=127.255.0.0/16".into(),
            file("cert-dir", self.scratch.path()),
            file("tls-cert-file", &keys.certificate_file),
            file("tls-private-key-file", &keys.key_file),
            file("token-auth-file", &keys.tokens_file),
            file("service-account-key-file", &keys.account_public_key_file),
            file("service-account-signing-key-file", &keys.account_key_file),
            "--service-account-issuer=https://kubernetes.default.svc".into(),
            "--authorization-mode=Node,RBAC".into(),
            "--enable-admission-plugins=NodeRestriction".into(),
            // Only the node lifecycle controller would lift the taint that this puts on new nodes.
            "--disable-admission-plugins=TaintNodesByCondition".into(),
            "--allow-privileged".into(),
            "--enable-priority-and-fairness=false".into(),
            // The stand-in for a kubelet's exec speaks WebSocket, and not SPDY.
            "--feature-gates=TranslateStreamCloseWebsocketRequests=false".into(),
        ];
        self.spawn("kube-apiserver", &[&flags, extra_flags].concat())
    }

    pub fn controller_manager(&self, kubeconfig: &Path, controllers: &str) -> Result<Process> {
        let keys = &self.credentials;
        let flags = [
            file("kubeconfig", kubeconfig),
            file("root-ca-file", &keys.ca_file),
            file("service-account-private-key-file", &keys.account_key_file),
            file("flex-volume-plugin-dir", &self.scratch.unique("flex")),
            format!("--controllers={controllers}"),
            "--secure-port=0".into(),
            "--leader-elect=false".into(),
            "--kube-api-qps=1000".into(),
            "--kube-api-burst=2000".into(),
            "--pvclaimbinder-sync-period=1s".into(),
        ];
        self.spawn("kube-controller-manager", &flags)
    }

    pub fn scheduler(&self, kubeconfig: &Path) -> Result<Process> {
        let config = json!({
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": kubeconfig, "qps": 1000, "burst": 2000},
            "leaderElection": {"leaderElect": false},
            "podInitialBackoffSeconds": 1,
            "podMaxBackoffSeconds": 1,
        });
        let config = self.scratch.write("scheduler.json", config.to_string())?;
        let flags = [file("config", &config), "--secure-port=0".into()];
        self.spawn("kube-scheduler", &flags)
    }

    fn spawn(&self, program: &str, flags: &[String]) -> Result<Process> {
        let mut command = self.scratch.command(self.programs.path(program));
        // The user's ETCD_* and proxy settings are meant for other clusters.
        command.env_clear().args(flags);
        // Go uses no proxy for a loopback address.
        command.env("HTTPS_PROXY", format!("http://{}", *super::tunnel::PROXY));
        if cfg!(target_arch = "aarch64") {
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        // Trade memory for the CPU time of Go's garbage collector, less so with many objects.
        let heap_growth = if self.is_live { "400" } else { "200" };
        (self.scratch).spawn(program, command.env("GOGC", heap_growth))
    }
}

fn file(flag: &str, path: &Path) -> String {
    format!("--{flag}={}", path.display())
}
