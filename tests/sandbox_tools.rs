//! Where the sandbox gets its programs, with a loopback mirror in place of the official releases.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use reseat_sandbox::process::Ran;
use reseat_sandbox::tools::Sources;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const PROGRAMS: [&str; 5] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubectl",
];

/// Release files in a folder, served on loopback, and sources that know only that server.
struct Mirror {
    root: TempDir,
    sources: Sources,
    kubernetes: PathBuf,
    etcd_archive: PathBuf,
}

impl Mirror {
    fn start() -> Self {
        let root = TempDir::new().unwrap();
        let arch = if cfg!(target_arch = "aarch64") {
            "arm64"
        } else {
            "amd64"
        };
        let kubernetes = root.path().join(format!("k8s/v1.2.3/bin/linux/{arch}"));
        write_programs(&kubernetes);
        for program in PROGRAMS {
            let path = kubernetes.join(program);
            fs::write(path.with_extension("sha256"), sha256(&path)).unwrap();
        }
        let (etcd, name) = (
            root.path().join("etcd/v3.6.4"),
            format!("etcd-v3.6.4-linux-{arch}"),
        );
        write_programs(&etcd.join(&name));
        let archive = format!("{name}.tar.gz");
        Ran::from(
            Command::new("tar")
                .current_dir(&etcd)
                .args(["-czf", &archive, &name]),
        )
        .ok();
        let etcd_archive = etcd.join(&archive);
        let sums = format!(
            "{:064}  other.zip\n{}  {archive}\n",
            0,
            sha256(&etcd_archive)
        );
        fs::write(etcd.join("SHA256SUMS"), sums).unwrap();

        let url = serve(root.path().to_owned());
        let sources = Sources {
            folder: None,
            path: Vec::new(),
            cache: root.path().join("cache"),
            version: Some("1.2.3".into()),
            kubernetes_releases: format!("{url}/k8s"),
            etcd_releases: format!("{url}/etcd"),
        };
        Self {
            root,
            sources,
            kubernetes,
            etcd_archive,
        }
    }

    fn error(&self) -> String {
        format!("{:#}", self.sources.kubernetes().unwrap_err())
    }
}

fn write_programs(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for program in PROGRAMS {
        fs::write(folder.join(program), format!("the real {program}")).unwrap();
    }
}

fn sha256(path: &Path) -> String {
    let digest = Sha256::digest(fs::read(path).unwrap());
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn serve(root: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head
                .first()
                .and_then(|line| line.split(' ').nth(1))
                .unwrap_or("/");
            let (code, body) =
                fs::read(root.join(&path[1..])).map_or((404, vec![]), |body| (200, body));
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {code} \r\ncontent-length: {length}\r\nconnection: close\r\n\r\n"
            );
            let _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    url
}

#[test]
fn releases_are_downloaded_once_and_made_executable() {
    let mirror = Mirror::start();

    mirror.sources.kubernetes().unwrap();
    fs::remove_dir_all(&mirror.kubernetes).unwrap();
    let programs = mirror.sources.kubernetes().unwrap();

    for program in PROGRAMS {
        let path = programs.path(program);
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            format!("the real {program}")
        );
        rustix::fs::access(&path, rustix::fs::Access::EXEC_OK).unwrap();
    }
}

#[test]
fn a_download_that_fails_its_checksum_is_refused_and_not_cached() {
    let mirror = Mirror::start();

    for file in [
        &mirror.kubernetes.join("kube-scheduler"),
        &mirror.etcd_archive,
    ] {
        let genuine = fs::read(file).unwrap();
        fs::write(file, "something else").unwrap();
        let (error, name) = (mirror.error(), file.file_name().unwrap().display());
        assert!(
            error.contains(&format!("{name} has the checksum")),
            "{error}"
        );
        assert!(!mirror.sources.cache.join("kubernetes-1.2.3").exists());
        fs::write(file, genuine).unwrap();
    }

    mirror.sources.kubernetes().unwrap();
}

#[test]
fn a_version_that_is_unknown_or_malformed_is_named() {
    let mut mirror = Mirror::start();

    mirror.sources.version = Some("9.9.9".into());
    let error = mirror.error();
    assert!(error.contains("v9.9.9") && error.contains("404"), "{error}");

    mirror.sources.version = Some("../latest".into());
    assert!(mirror.error().contains("not a version"));
}

#[test]
fn a_named_folder_comes_before_the_path_and_a_named_version_passes_the_path_over() {
    let mut mirror = Mirror::start();
    let (named, on_path) = (
        mirror.root.path().join("named"),
        mirror.root.path().join("path"),
    );
    write_programs(&named);
    write_programs(&on_path);
    let etcd = |mirror: &Mirror| mirror.sources.kubernetes().unwrap().path("etcd");

    mirror.sources.path = vec![on_path.clone()];
    assert!(etcd(&mirror).starts_with(&mirror.sources.cache));
    mirror.sources.version = None;
    assert_eq!(etcd(&mirror), on_path.join("etcd"));
    mirror.sources.folder = Some(named.clone());
    assert_eq!(etcd(&mirror), named.join("etcd"));

    fs::remove_file(named.join("kubectl")).unwrap();
    assert!(mirror.error().contains("kubectl is missing"));
}
