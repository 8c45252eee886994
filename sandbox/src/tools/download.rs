//! Downloading the official releases. Nothing is made executable or unpacked until it matches the
//! SHA-256 published beside it.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};
use ureq::tls::RootCerts;
use ureq::{Body, Proxy};

use super::{KUBERNETES_PROGRAMS, Sources};
use crate::{client, progress};

const ETCD_VERSION: &str = "3.6.4";

pub(super) fn install_kubernetes(sources: &Sources, prefix: &Path, version: &str) -> Result<()> {
    let arch = match (OS, ARCH) {
        ("linux", "x86_64") => "amd64",
        ("linux", "aarch64") => "arm64",
        _ => bail!("Kubernetes releases no control plane for {OS} on {ARCH}: set SANDBOX_BIN_DIR"),
    };
    let bin = prefix.join("bin");
    fs::create_dir_all(&bin)?;
    for program in KUBERNETES_PROGRAMS {
        let releases = &sources.kubernetes_releases;
        let url = format!("{releases}/v{version}/bin/linux/{arch}/{program}");
        let checksum = open(&format!("{url}.sha256"))?.read_to_string()?;
        fetch(&url, &checksum, &bin.join(program))?;
        make_executable(&bin.join(program))?;
    }

    let release = format!("{}/v{ETCD_VERSION}", sources.etcd_releases);
    let name = format!("etcd-v{ETCD_VERSION}-linux-{arch}.tar.gz");
    let checksums = open(&format!("{release}/SHA256SUMS"))?.read_to_string()?;
    let checksum = (checksums.lines().find(|line| line.ends_with(&name)))
        .with_context(|| format!("{release}/SHA256SUMS does not list {name}"))?;
    let archive = prefix.join(&name);
    fetch(&format!("{release}/{name}"), checksum, &archive)?;
    unpack_etcd(&archive, &bin.join("etcd"))?;
    Ok(fs::remove_file(archive)?)
}

fn open(url: &str) -> Result<Body> {
    let proxy = Proxy::try_from_env().filter(|_| url.starts_with("https:"));
    let response = client::agent(RootCerts::PlatformVerifier, proxy)
        .get(url)
        .call()
        .with_context(|| format!("cannot download {url}"))?;
    let status = response.status();
    ensure!(status.is_success(), "cannot download {url}: {status}");
    Ok(response.into_body())
}

/// Saves `url` as `target`. `checksum` is a line as sha256sum prints it.
fn fetch(url: &str, checksum: &str, target: &Path) -> Result<()> {
    let body = open(url)?;
    let bar = progress::transfer(format!("Downloading {url}"), body.content_length());
    let mut reader = bar.wrap_read(body.into_reader());
    let mut file = File::create(target)?;
    let mut hash = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let read = reader.read(&mut buffer);
        let length = read.with_context(|| format!("the download of {url} broke off"))?;
        if length == 0 {
            break;
        }
        hash.update(&buffer[..length]);
        file.write_all(&buffer[..length])?;
    }
    let actual: String = hash.finalize().iter().map(|b| format!("{b:02x}")).collect();
    let expected = checksum.split_whitespace().next().unwrap_or_default();
    ensure!(
        actual.eq_ignore_ascii_case(expected),
        "{url} has the checksum {actual}, but {expected:?} was published"
    );
    Ok(())
}

fn unpack_etcd(archive: &Path, target: &Path) -> Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.ends_with("etcd") {
            io::copy(&mut entry, &mut File::create(target)?)?;
            return make_executable(target);
        }
    }
    bail!("{} holds no etcd", archive.display())
}

fn make_executable(path: &Path) -> Result<()> {
    Ok(fs::set_permissions(path, Permissions::from_mode(0o755))?)
}
