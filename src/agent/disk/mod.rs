//! Wipes folders and block devices on the node. Nothing here uses the API server.
//!
//! [`Target::check`] decides whether a volume may be wiped and changes nothing. What it returns
//! holds the folder or device open, so [`Target::wipe`] destroys exactly what was checked, whatever
//! happens to the path in between. A wipe keeps no state: after a stop, a failure or a kill, running
//! it again finishes the job.

mod confine;
mod device;
mod folder;
#[cfg(fuzzing)]
#[path = "../../../sandbox/fuzz/path.rs"]
mod fuzz;
mod identify;
mod mounts;
#[cfg(test)]
mod tests;
mod users;

use std::{
    ffi::OsString,
    io,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

pub use reseat_core::agent::NamedPath;

use tokio_util::sync::CancellationToken;

use confine::Found;
pub use confine::Roots;
pub use identify::{DiskInfo, Medium, Times};
use mounts::MountTable;

/// Why a volume was not wiped. Paths are printed quoted, since a tenant may have chosen them.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not an absolute path free of \"..\"")]
    Malformed(PathBuf),
    #[error("{0:?} is not strictly beneath a --root of the agent")]
    OutsideRoots(PathBuf),
    #[error("{0:?} holds a --root of the agent")]
    HoldsRoot(PathBuf),
    #[error("{0:?} does not exist on this node")]
    Missing(PathBuf),
    #[error("{0:?} leads through a symlink, and not one straight to a block device")]
    Symlink(PathBuf),
    #[error("{0:?} leads to a device, but another user owns it or can write to its folder")]
    UntrustedDevice(PathBuf),
    #[error("{0:?} is neither a folder nor a block device")]
    WrongKind(PathBuf),
    #[error("its path overlaps that of volume {0}")]
    Overlap(String),
    #[error("something is mounted inside it, at {0:?}")]
    NestedMount(PathBuf),
    #[error("a pod still has it mounted, at {0:?}")]
    Mounted(PathBuf),
    #[error("the device is in use: {0}")]
    DeviceInUse(String),
    #[error("something keeps writing to it or moving its folders")]
    Changing,
    #[error("the device still holds data near byte {0} after being zeroed")]
    NotZeroed(u64),
    #[error("the wipe was stopped")]
    Stopped,
    #[error("cannot {action} {name:?}: {cause}")]
    Io {
        action: &'static str,
        name: OsString,
        cause: io::Error,
    },
}

impl Error {
    fn io(action: &'static str, name: impl Into<OsString>, cause: impl Into<io::Error>) -> Self {
        Self::Io {
            action,
            name: name.into(),
            cause: cause.into(),
        }
    }
}

/// What one run of a wipe removed. Folders are not counted; a device counts as its size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Removed {
    pub files: u64,
    pub bytes: u64,
}

impl Removed {
    /// Saturates, because a few sparse files can claim more bytes than a `u64` holds.
    pub fn add(&mut self, other: Self) {
        self.files = self.files.saturating_add(other.files);
        self.bytes = self.bytes.saturating_add(other.bytes);
    }
}

/// A volume that passed every check on the node.
#[derive(Debug)]
pub struct Target {
    checked: Checked,
    /// Identifies what a wipe would destroy.
    pub info: DiskInfo,
}

#[derive(Debug)]
enum Checked {
    Folder(OwnedFd),
    Device(device::Device),
}

impl Target {
    /// Checks that `volume` is confined to `roots`, shares nothing with `others` and is not in use.
    pub fn check(roots: &Roots, volume: &NamedPath, others: &[NamedPath]) -> Result<Self, Error> {
        let found = roots.open(&volume.path)?;
        let mounts = MountTable::own()?;
        let extent = mounts.extent_of(found.handle())?;
        let overlaps = |other: &&NamedPath| {
            nested(&volume.path, &other.path)
                || mounts
                    .extent_at(&other.path)
                    .is_some_and(|theirs| theirs.overlaps(&extent))
        };
        if let Some(other) = others.iter().find(overlaps) {
            return Err(Error::Overlap(other.name.clone()));
        }
        let info = DiskInfo::of(&found, &volume.path)?;
        let checked = match found {
            Found::Folder(handle) => {
                if let Some(point) = mounts.mounted_inside(&handle)? {
                    return Err(Error::NestedMount(point));
                }
                if let Some(point) = users::pod_mount(&extent, &volume.path) {
                    return Err(Error::Mounted(point));
                }
                Checked::Folder(handle)
            }
            Found::Device(handle, number) => {
                if let Some(user) = users::device_user(number, &volume.name) {
                    return Err(Error::DeviceInUse(user));
                }
                Checked::Device(device::Device::claim(&handle, &volume.path)?)
            }
        };
        Ok(Self { checked, info })
    }

    /// Destroys the contents, adding to `removed` even if it fails part way. Blocks until done.
    pub fn wipe(self, stop: &CancellationToken, removed: &mut Removed) -> Result<(), Error> {
        match self.checked {
            Checked::Folder(handle) => folder::empty(&handle, stop, removed),
            Checked::Device(device) => device.zero(stop, removed),
        }
    }
}

/// Identifies what is at a path beneath `roots`. The volume may be in use, and is not changed.
pub fn inspect(roots: &Roots, path: &Path) -> Result<DiskInfo, Error> {
    DiskInfo::of(&roots.open(path)?, path)
}

/// Whether either path is, or lies inside, the other, by whole components.
pub fn nested(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

/// A path to the very file that `handle` refers to, for calls that take no `O_PATH` descriptor.
fn path_to(handle: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
}
