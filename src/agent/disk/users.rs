//! Finds the processes and mounts that still use a volume.
//!
//! The API server is checked first, but it forgets a force-deleted pod whose containers still run.
//! The agent mounts only its roots, so other pods' mounts are not in its own mount table. It
//! therefore reads the table of every process that it can see, which with `hostPID` is all of them.
//! A process that exits or cannot be inspected is skipped.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use rustix::fs::{self, AtFlags, CWD, Dev, FileType, StatxFlags};

use super::mounts::{Extent, Mount, MountTable};

/// Where a pod has the volume at `path`, or part of it, mounted.
///
/// Not every mount means that a pod uses the volume: an admin may mount a disk twice, and
/// monitoring pods see the whole host. Only the kubelet's mounts count, and those made directly
/// into a container.
pub fn pod_mount(volume: &Extent, path: &Path) -> Option<PathBuf> {
    let host = MountTable::of(Path::new("/proc/1")).ok();
    let host_root = host.as_ref().and_then(MountTable::root);
    processes()
        .filter_map(|process| MountTable::of(&process).ok())
        .find_map(|table| {
            let container = (table.root())
                .filter(|root| host_root.is_some_and(|host| host.source != root.source))
                .map(|root| root.id);
            let for_pod = |mount: &Mount| {
                is_kubelet_mount(&mount.point)
                    || (Some(mount.parent) == container && mount.point != path)
            };
            let mut mounts = table.0.into_iter();
            mounts
                .find(|mount| volume.contains(&mount.source) && for_pod(mount))
                .map(|mount| mount.point)
        })
}

/// Matches `…/pods/UID/volumes/…` and `…/pods/UID/volume-subpaths/…`, wherever the kubelet lives.
fn is_kubelet_mount(point: &Path) -> bool {
    let parts: Vec<&OsStr> = point.iter().collect();
    (parts.array_windows())
        .any(|&[pods, _, kind]| pods == "pods" && (kind == "volumes" || kind == "volume-subpaths"))
}

/// Describes a user of the device that an exclusive open would not notice.
pub fn device_user(device: Dev, volume: &str) -> Option<String> {
    // For as long as a pod has a raw device, the kubelet pins it with a loop device.
    let pinned = format!("/volumeDevices/{volume}/");
    let pins = |disk: &PathBuf| {
        std::fs::read_to_string(disk.join("loop/backing_file"))
            .is_ok_and(|file| file.contains(&pinned))
    };
    if entries(Path::new("/sys/block")).any(|disk| pins(&disk)) {
        return Some("the kubelet still maps it into a pod".into());
    }
    let is_device = |file: PathBuf| {
        // DONT_SYNC, so that somebody's file on a dead network mount cannot hang the agent.
        fs::statx(CWD, file, AtFlags::STATX_DONT_SYNC, StatxFlags::TYPE).is_ok_and(|stat| {
            FileType::from_raw_mode(stat.stx_mode.into()) == FileType::BlockDevice
                && fs::makedev(stat.stx_rdev_major, stat.stx_rdev_minor) == device
        })
    };
    let own = Path::new("/proc/self").canonicalize().ok();
    let process = processes()
        .filter(|process| Some(process) != own.as_ref())
        .find(|process| entries(&process.join("fd")).any(is_device))?;
    Some(format!(
        "process {} has it open",
        process.file_name()?.display()
    ))
}

fn processes() -> impl Iterator<Item = PathBuf> {
    let is_number = |name: &OsStr| name.as_encoded_bytes().iter().all(u8::is_ascii_digit);
    entries(Path::new("/proc")).filter(move |path| path.file_name().is_some_and(is_number))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
