//! Installing pinned packages from conda-forge with whichever conda client the PATH has.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::progress;

const ETCD_VERSION: &str = "3.4.16";

pub(super) fn install_kubernetes(path: &[PathBuf], prefix: &Path, version: &str) -> Result<()> {
    let packages = [
        format!("kubernetes-server={version}"),
        format!("kubernetes-client={version}"),
        format!("etcd={ETCD_VERSION}"),
    ];
    install(path, prefix, &packages)
}

pub(super) fn install(path: &[PathBuf], prefix: &Path, packages: &[String]) -> Result<()> {
    let client = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find_map(|client| super::find(path, client))
        .context("none of micromamba, mamba and conda is on the PATH")?;
    let _progress = progress::spinner(format!(
        "Installing {} from conda-forge into {}",
        packages.join(", "),
        prefix.display()
    ));
    let output = Command::new(&client)
        .args(["create", "--yes", "--quiet", "--override-channels"])
        .args(["--channel", "conda-forge", "--prefix"])
        .arg(prefix)
        .args(packages)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {}", client.display()))?;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        client.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
