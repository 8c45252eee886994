//! The settings of a mover process.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::disk::volume::Volume;
use reseat_api::mover::End;

#[derive(Clone)]
pub struct Settings {
    pub end: End,
    pub operation: String,
    pub controller_key: blake3::Hash,
    pub listen: Vec<IpAddr>,
    pub folders: Vec<(String, PathBuf)>,
    pub devices: Vec<(String, PathBuf)>,
    /// The receiver accepts only empty folders.
    pub fresh: bool,
    /// How long to wait for a heartbeat's answer, and for a new connection after one was lost.
    pub silence: Duration,
    /// How old a ctime must be before the next write is certain to change it.
    pub settle: Duration,
    /// The longest time that one write is assumed to be in progress.
    pub longest_write: Duration,
}

impl Settings {
    pub const SILENCE: Duration = Duration::from_secs(30);
    pub const SETTLE: Duration = Duration::from_secs(2);
    /// More than the three minutes for which Linux retries a SCSI command by default.
    pub const LONGEST_WRITE: Duration = Duration::from_secs(5 * 60);

    pub(super) fn open_volumes(&self) -> Result<Vec<Volume>> {
        let mut volumes = Vec::new();
        for (list, is_device) in [(&self.folders, false), (&self.devices, true)] {
            for (name, path) in list {
                let volume = Volume::open(name, path, is_device, self.end);
                volumes.push(volume.with_context(|| format!("volume {name} at {path:?}"))?);
            }
        }
        volumes.sort_by(|a, b| a.name.cmp(&b.name));
        ensure!(!volumes.is_empty(), "give a --volume or a --device");
        for pair in volumes.windows(2) {
            let name = &pair[0].name;
            ensure!(*name != pair[1].name, "volume {name} is given twice");
        }
        Ok(volumes)
    }
}
