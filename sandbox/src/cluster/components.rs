//! The command lines of the four control plane programs, tuned to start and react quickly.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::json;

use super::credentials::Credentials;
use crate::process::{Process, Scratch, lock};
use crate::tools::Programs;

/// A loopback port that is free now. It lies below the range that the kernel hands to outgoing
/// connections, so it also stays free while its server restarts.
pub fn free_port() -> Result<u16> {
    static HANDED_OUT: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let random = RandomState::new();
    (0..1000)
        .map(|attempt| 12_000 + (random.hash_one(attempt) % 20_000) as u16)
        .filter(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
        .find(|&port| lock(&HANDED_OUT).insert(port))
        .context("no loopback port is free")
}

pub(super) struct Components {
    pub programs: Programs,
    pub credentials: Credentials,
    pub api_port: u16,
    etcd_url: String,
    pub scratch: Scratch,
}

impl Components {
    pub fn new(programs: Programs) -> Result<Self> {
        let scratch = Scratch::new()?;
        Ok(Self {
            programs,
            credentials: Credentials::write(&scratch)?,
            api_port: free_port()?,
            etcd_url: format!("http://127.0.0.1:{}", free_port()?),
            scratch,
        })
    }

    pub fn etcd(&self) -> Result<Process> {
        let peer_url = format!("http://127.0.0.1:{}", free_port()?);
        let flags = [
            file("data-dir", &self.scratch.unique("etcd")),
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
        if cfg!(target_arch = "aarch64") {
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        // Memory is cheaper than the processor time that Go's collector takes.
        self.scratch.spawn(program, command.env("GOGC", "200"))
    }
}

fn file(flag: &str, path: &Path) -> String {
    format!("--{flag}={}", path.display())
}
