//! Identifies the folder or device at a PV's path, by an ID that survives reboots and renumbering.

use std::{
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use rustix::fs::{
    self, AtFlags, Dev, Dir, Mode, OFlags, Statx, StatxAttributes, StatxFlags, StatxTimestamp,
};

use super::{Error, confine::Found, path_to};

const WANTED: StatxFlags = StatxFlags::BASIC_STATS.union(StatxFlags::BTIME);
/// A folder can hold millions of entries, and is inspected every minute until its ID is recorded.
const MAX_ENTRIES: usize = 1000;
/// The sysfs files that identify the physical medium, best first.
const DEVICE_NAMES: [&str; 7] = [
    "wwid",
    "device/wwid",
    "dm/uuid",
    "md/uuid",
    "serial",
    "device/serial",
    "loop/backing_file",
];
const STABLE_LINKS: [&str; 3] = [
    "/dev/disk/by-id",
    "/dev/disk/by-uuid",
    "/dev/disk/by-partuuid",
];

#[derive(Clone, Debug, PartialEq)]
pub struct DiskInfo {
    /// Only letters, digits and `:._-`, because the ID appears in a suggested shell command.
    pub id: String,
    pub medium: Medium,
    pub booted: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Medium {
    /// A file system is mounted right at the path.
    Mount,
    /// An ordinary folder. A mount point whose disk is not mounted also looks like this.
    Folder {
        own: Times,
        entries: Vec<Times>,
    },
    Device {
        is_linked_by_id: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Times {
    /// None where the file system does not record it.
    pub created_at: Option<Timestamp>,
    pub modified: Timestamp,
}

impl DiskInfo {
    pub(super) fn of(found: &Found, path: &Path) -> Result<Self, Error> {
        let (id, medium) = match found {
            Found::Folder(handle) => {
                folder(handle).map_err(|errno| Error::io("inspect", path, errno))?
            }
            Found::Device(_, number) => device(*number, path)?,
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ":._-".contains(c);
        Ok(Self {
            id: id.replace(|c| !is_plain(c), "_"),
            medium,
            booted: boot_time()?,
        })
    }

    /// Whether this is the ID of a [`Medium::Folder`].
    pub fn is_plain_folder(id: &str) -> bool {
        id.starts_with("folder:")
    }
}

fn folder(handle: &OwnedFd) -> rustix::io::Result<(String, Medium)> {
    let stat = fs::statx(handle, "", AtFlags::EMPTY_PATH, WANTED)?;
    let own = times(&stat);
    // ext4 and btrfs derive this from their UUID. XFS gives the device number, which can change.
    let file_system = match fs::fstatvfs(handle)?.f_fsid {
        id if id == fs::makedev(stat.stx_dev_major, stat.stx_dev_minor) => 0,
        id => id,
    };
    let created_at = own.created_at.map_or(0, Timestamp::as_nanosecond);
    let id = format!("{file_system:x}-{}-{created_at}", stat.stx_ino);
    if stat.stx_attributes.contains(StatxAttributes::MOUNT_ROOT) {
        return Ok((format!("mount:{id}"), Medium::Mount));
    }
    // This can fail only for an agent that is not root, which then has less evidence.
    let entries = entries(handle).unwrap_or_default();
    Ok((format!("folder:{id}"), Medium::Folder { own, entries }))
}

fn entries(handle: &OwnedFd) -> rustix::io::Result<Vec<Times>> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let open = |flags| fs::open(path_to(handle), flags, Mode::empty());
    let listing = Dir::new(open(flags | OFlags::NOATIME).or_else(|_| open(flags))?)?;
    let no_follow = AtFlags::SYMLINK_NOFOLLOW | AtFlags::STATX_DONT_SYNC;
    Ok((listing.map_while(Result::ok))
        .filter(|entry| ![c".", c".."].contains(&entry.file_name()))
        .take(MAX_ENTRIES)
        .filter_map(|entry| fs::statx(handle, entry.file_name(), no_follow, WANTED).ok())
        .map(|stat| times(&stat))
        .collect())
}

fn times(stat: &Statx) -> Times {
    let time = |at: StatxTimestamp| Timestamp::new(at.tv_sec, at.tv_nsec.cast_signed()).ok();
    let has_birth = stat.stx_mask & StatxFlags::BTIME.bits() != 0;
    Times {
        created_at: time(stat.stx_btime).filter(|_| has_birth),
        modified: time(stat.stx_mtime).unwrap_or_default(),
    }
}

fn device(number: Dev, path: &Path) -> Result<(String, Medium), Error> {
    let number = format!("{}:{}", fs::major(number), fs::minor(number));
    let own = PathBuf::from(format!("/sys/dev/block/{number}"));
    let start = text(&own.join("start"));
    let disk = own.join(if start.is_some() { ".." } else { "." });
    let link = path.read_link().ok();
    let link = link.filter(|to| STABLE_LINKS.iter().any(|folder| to.starts_with(folder)));
    let name = (DEVICE_NAMES.iter().find_map(|file| text(&disk.join(file))))
        .or_else(|| Some(link.as_ref()?.display().to_string()));
    let name = match name {
        Some(name) => name,
        // A device number names one disk only until the next boot.
        None => format!("{}-{number}", required("/proc/sys/kernel/random/boot_id")?),
    };
    let id = format!("device:{name}-{}", start.as_deref().unwrap_or("0"));
    let is_linked_by_id = link.is_some();
    Ok((id, Medium::Device { is_linked_by_id }))
}

fn boot_time() -> Result<Timestamp, Error> {
    const FILE: &str = "/proc/stat";
    let stat = required(FILE)?;
    let seconds = (stat.lines()).find_map(|line| line.strip_prefix("btime ")?.parse().ok());
    (seconds.and_then(|seconds| Timestamp::from_second(seconds).ok()))
        .ok_or_else(|| Error::io("read", FILE, std::io::Error::other("it has no boot time")))
}

fn required(file: &str) -> Result<String, Error> {
    let text = std::fs::read_to_string(file).map_err(|error| Error::io("read", file, error))?;
    Ok(text.trim().into())
}

fn text(file: &Path) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
