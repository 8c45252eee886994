//! Finding the programs that the sandbox runs.
//!
//! The first of these that has all of Kubernetes wins: the folder in `SANDBOX_BIN_DIR`, the PATH,
//! the cache, conda-forge, the official releases. `SANDBOX_KUBERNETES_VERSION` picks a version, and
//! then the PATH is passed over. `SANDBOX_CACHE_DIR` moves the cache.

mod conda;
mod download;

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const KUBERNETES_VERSION: &str = "1.34.3";
const KUBERNETES_PROGRAMS: [&str; 4] = [
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubectl",
];

/// The path of `program` from a pinned conda-forge package, installed into the cache on first use:
/// `conda_tool("prometheus", "prometheus=2.34.0")`.
pub fn conda_tool(program: &str, package: &str) -> Result<PathBuf> {
    Sources::from_env()?.conda_tool(program, package)
}

pub fn helm() -> Result<PathBuf> {
    conda_tool("helm", "kubernetes-helm=4.2.0")
}

/// In this version it both saves and restores a snapshot.
pub fn etcdctl() -> Result<PathBuf> {
    conda_tool("etcdctl", "etcd=3.4.16")
}

/// Where programs may come from.
#[derive(Clone, Debug)]
pub struct Sources {
    pub folder: Option<PathBuf>,
    pub path: Vec<PathBuf>,
    pub cache: PathBuf,
    pub version: Option<String>,
    pub kubernetes_releases: String,
    pub etcd_releases: String,
}

/// Folders that between them hold etcd and the Kubernetes programs.
#[derive(Clone, Debug)]
pub struct Programs(Vec<PathBuf>);

impl Programs {
    /// The path of `etcd`, `kubectl` or a control plane component.
    pub fn path(&self, program: &str) -> PathBuf {
        find(&self.0, program).unwrap_or_else(|| self.0[0].join(program))
    }

    fn within(folders: Vec<PathBuf>) -> Result<Self> {
        for program in KUBERNETES_PROGRAMS.into_iter().chain(["etcd"]) {
            ensure!(find(&folders, program).is_some(), "{program} is missing");
        }
        Ok(Self(folders))
    }
}

impl Sources {
    pub fn from_env() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folder = |name| variable(name).and_then(|value| std::path::absolute(value).ok());
        let cache = folder("SANDBOX_CACHE_DIR")
            .or_else(|| Some(folder("XDG_CACHE_HOME")?.join("reseat-sandbox")))
            .or_else(|| Some(env::home_dir()?.join(".cache/reseat-sandbox")))
            .context("there is no home folder for the cache: set SANDBOX_CACHE_DIR")?;
        Ok(Self {
            folder: folder("SANDBOX_BIN_DIR"),
            path: env::split_paths(&variable("PATH").unwrap_or_default()).collect(),
            cache,
            version: variable("SANDBOX_KUBERNETES_VERSION")
                .map(|version| version.to_string_lossy().trim_start_matches('v').to_owned()),
            kubernetes_releases: "https://dl.k8s.io/release".into(),
            etcd_releases: "https://github.com/etcd-io/etcd/releases/download".into(),
        })
    }

    pub fn kubernetes(&self) -> Result<Programs> {
        if let Some(folder) = &self.folder {
            return Programs::within(vec![folder.clone()])
                .with_context(|| format!("SANDBOX_BIN_DIR is {}", folder.display()));
        }
        if let (None, Ok(programs)) = (&self.version, Programs::within(self.path.clone())) {
            return Ok(programs);
        }
        let version = self.version.as_deref().unwrap_or(KUBERNETES_VERSION);
        let numbers: Vec<_> = version.split('.').map(str::parse::<u16>).collect();
        ensure!(
            matches!(numbers[..], [Ok(_), Ok(_), Ok(_)]),
            "SANDBOX_KUBERNETES_VERSION is {version:?}, not a version such as {KUBERNETES_VERSION}"
        );
        let bin = self.cached(&format!("kubernetes-{version}"), |prefix| {
            conda::install_kubernetes(&self.path, prefix, version).or_else(|error| {
                eprintln!("Falling back on the official releases: {error:#}");
                download::install_kubernetes(self, prefix, version)
            })
        })?;
        Programs::within(vec![bin.clone()])
            .with_context(|| format!("the cache in {} is damaged: remove it", bin.display()))
    }

    pub fn conda_tool(&self, program: &str, package: &str) -> Result<PathBuf> {
        if let Some(found) = find(self.folder.as_slice(), program) {
            return Ok(found);
        }
        let bin = self.cached(&package.replace('=', "-"), |prefix| {
            conda::install(&self.path, prefix, &[package.to_owned()])
                .with_context(|| format!("cannot install {program}, nor is it in SANDBOX_BIN_DIR"))
        })?;
        find(&[bin], program).with_context(|| format!("{package} has no program {program}"))
    }

    /// The `bin` folder of a cache entry, which `install` fills once however many processes ask.
    fn cached(&self, name: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        fs::create_dir_all(&self.cache)
            .with_context(|| format!("cannot create the cache in {}", self.cache.display()))?;
        let lock = File::create(self.cache.join(format!("{name}.lock")))?;
        lock.lock()?;
        // A conda prefix cannot be moved into place, so a marker tells a whole one from a torn one.
        let prefix = self.cache.join(name);
        let marker = prefix.join(".complete");
        if !marker.exists() {
            let _ = fs::remove_dir_all(&prefix);
            install(&prefix).inspect_err(|_| drop(fs::remove_dir_all(&prefix)))?;
            File::create(marker)?;
        }
        Ok(prefix.join("bin"))
    }
}

fn find(folders: &[PathBuf], program: &str) -> Option<PathBuf> {
    let mut candidates = folders.iter().map(|folder| folder.join(program));
    candidates.find(|path| path.is_file())
}
