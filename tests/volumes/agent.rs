//! A node's disks as real folders, and `reseat agent` over them under its shipped role.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use reseat_sandbox::process::Process;
use tempfile::TempDir;

use super::*;

/// A node, by default the fixture's first. Its root is the folder `disks`.
pub struct Host<'a> {
    t: &'a Fixture,
    node: &'a str,
    folder: TempDir,
    kubeconfig: PathBuf,
}

pub struct Agent(pub Process);

impl<'a> Host<'a> {
    pub fn of(t: &'a Fixture) -> Self {
        Self::on(t, &t.nodes[0])
    }

    pub fn on(t: &'a Fixture, node: &'a str) -> Self {
        Self::via(t, node, &t.cluster.url())
    }

    /// One whose agent reaches the API server at `url`.
    pub fn via(t: &'a Fixture, node: &'a str, url: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("disks")).unwrap();
        let token = t.agent_token(node);
        let kubeconfig = t.cluster.write_kubeconfig(url, &token, &t.namespace);
        Self {
            t,
            node,
            folder,
            kubeconfig: kubeconfig.unwrap(),
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// A `local` volume at a path that need not exist.
    pub fn volume_at(&self, name: &str, class: &str, path: &str) -> Value {
        volume(self.t, name, class).with_spec(json!({"local": {"path": self.path(path)}}))
    }

    /// A volume at `disks/NAME`, holding one file of six bytes.
    pub fn volume(&self, name: &str, class: &str) -> Value {
        self.write(&format!("disks/{name}/data"), "secret");
        self.volume_at(name, class, &format!("disks/{name}"))
    }

    pub fn start_agent(&self) -> Agent {
        let mut command = self.t.cluster.command(RESEAT, &self.kubeconfig);
        command
            .args(["agent", "--listen=127.0.0.1:0", "--log-format=json"])
            .args([
                "--node",
                self.node,
                "--controller-id",
                &self.t.controller_id,
            ])
            .arg("--root")
            .arg(self.path("disks"));
        let agent = Agent(
            self.t
                .cluster
                .scratch()
                .spawn("agent", &mut command)
                .unwrap(),
        );
        eventually("the agent is ready", || agent.get("/readyz").is_ok());
        agent
    }
}

pub fn folder_of(volume: &Value) -> &Path {
    Path::new(volume.text("/spec/local/path"))
}

pub fn is_empty(folder: &Path) -> bool {
    folder.read_dir().unwrap().next().is_none()
}

#[track_caller]
pub fn assert_intact(volume: &Value) {
    assert_eq!(
        fs::read_to_string(folder_of(volume).join("data")).unwrap(),
        "secret"
    );
}

/// The volume with a wipe that is due, as reseat would have ordered it.
pub fn ordered(t: &Fixture, volume: Value) -> Value {
    let volume = orphaned(t, volume);
    let claim = claim_uid(&volume).to_owned();
    volume
        .with_annotation(WIPE_AT, &ago(1))
        .with_annotation(WIPE_CLAIM, &claim)
}

#[track_caller]
pub fn await_receipt(t: &Fixture, volume: &str, claim_uid: &str) -> Value {
    eventually(&format!("{volume} has a receipt"), || {
        let receipt: Value = t.get(VOLUME, volume).annotation(WIPED)?.parse().unwrap();
        (receipt["claimUID"] == claim_uid).then_some(receipt)
    })
}

#[track_caller]
pub fn await_refusal(t: &Fixture, volume: &Value, cause: &str) {
    let refused = t.until(VOLUME, volume.name(), &format!("reports {cause:?}"), |pv| {
        pv.annotation(WIPE_ERROR)
            .is_some_and(|error| error.contains(cause))
    });
    assert_eq!(refused.annotation(WIPED), None);
    assert_eq!(claim_uid(&refused), claim_uid(volume));
}

#[track_caller]
pub fn await_disk_on_record(t: &Fixture, volume: &Value) {
    t.until(VOLUME, volume.name(), "has its disk on record", |pv| {
        pv.annotation("reseat.dev/disk").is_some()
    });
}

/// Waits until the agent says that the path may not lead to the data, and returns its words.
#[track_caller]
pub fn await_unconfirmed_disk(t: &Fixture, volume: &Value) -> String {
    eventually("the agent doubts the disk", || {
        let pv = t.get(VOLUME, volume.name());
        assert_eq!(pv.annotation(WIPED), None, "it was reported as wiped");
        let error = pv.annotation(WIPE_ERROR)?;
        error.contains("reseat.dev/disk=").then(|| error.to_owned())
    })
}

impl Agent {
    pub fn address(&self) -> SocketAddr {
        eventually("the agent listens", || {
            self.0.check_running().unwrap();
            let log = self.0.log();
            let line = log.lines().find(|line| line.contains("listening"))?;
            line.split('"').find_map(|word| word.parse().ok())
        })
    }

    pub fn get(&self, path: &str) -> Result<String, ureq::Error> {
        let request = ureq::get(format!("http://{}{path}", self.address()));
        request
            .config()
            .proxy(None)
            .build()
            .call()?
            .body_mut()
            .read_to_string()
    }

    #[track_caller]
    pub fn await_sample(&self, sample: &str) {
        eventually(sample, || {
            self.get("/metrics")
                .unwrap()
                .lines()
                .any(|line| line == sample)
        });
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("---- agent ----\n{}", self.0.log_tail(40));
        }
        self.0.kill();
    }
}
