//! Resolves a path to the storage behind it, through any links and bind mounts.
//!
//! Two paths can name the same data. An [`Extent`] identifies the data itself: a file system and a
//! path within it, as the kernel's mount tables give them.

use std::{
    ffi::OsString,
    io,
    os::{fd::OwnedFd, unix::ffi::OsStringExt},
    path::{Path, PathBuf},
};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, StatxFlags};

use super::{Error, nested, path_to};

/// A subtree of one file system. A block device is its folder in sysfs, which holds its partitions.
#[derive(Clone, Debug, PartialEq)]
pub struct Extent {
    file_system: String,
    path: PathBuf,
}

impl Extent {
    pub fn contains(&self, other: &Self) -> bool {
        self.file_system == other.file_system && other.path.starts_with(&self.path)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.file_system == other.file_system && nested(&self.path, &other.path)
    }
}

/// One line of a mountinfo file: `source` is mounted at `point`.
#[derive(Debug, PartialEq)]
pub struct Mount {
    pub id: u64,
    pub parent: u64,
    pub source: Extent,
    pub point: PathBuf,
}

/// The mounts that one process sees.
pub struct MountTable(pub Vec<Mount>);

impl MountTable {
    pub fn own() -> Result<Self, Error> {
        let process = Path::new("/proc/self");
        Self::of(process).map_err(|error| Error::io("read the mounts of", process, error))
    }

    /// Reads the table of the process with this folder in /proc.
    pub fn of(process: &Path) -> io::Result<Self> {
        let text = std::fs::read(process.join("mountinfo"))?;
        Ok(Self(
            text.split(|&byte| byte == b'\n')
                .filter_map(parse)
                .collect(),
        ))
    }

    pub fn root(&self) -> Option<&Mount> {
        self.0.iter().rfind(|mount| mount.point == Path::new("/"))
    }

    /// The extent of whatever `path` leads to, if that can be seen from here.
    pub fn extent_at(&self, path: &Path) -> Option<Extent> {
        let handle = fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        self.extent_of(&handle).ok()
    }

    pub fn extent_of(&self, handle: &OwnedFd) -> Result<Extent, Error> {
        let path = real_path(handle)?;
        let wanted = StatxFlags::TYPE | StatxFlags::MNT_ID;
        let stat = fs::statx(
            handle,
            "",
            AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC,
            wanted,
        )
        .map_err(|error| Error::io("inspect", &path, error))?;
        if FileType::from_raw_mode(stat.stx_mode.into()) == FileType::BlockDevice {
            let link = format!(
                "/sys/dev/block/{}:{}",
                stat.stx_rdev_major, stat.stx_rdev_minor
            );
            let path =
                std::fs::canonicalize(&link).map_err(|error| Error::io("read", link, error))?;
            return Ok(Extent {
                file_system: "sysfs".into(),
                path,
            });
        }
        let within = |mount: &Mount| {
            let path = mount
                .source
                .path
                .join(path.strip_prefix(&mount.point).ok()?);
            Some(Extent {
                file_system: mount.source.file_system.clone(),
                path,
            })
        };
        self.0
            .iter()
            .find(|mount| mount.id == stat.stx_mnt_id)
            .and_then(within)
            .ok_or_else(|| {
                let cause =
                    io::Error::other("mounts have just changed, or Linux is older than 5.8");
                Error::io("find the mount of", &path, cause)
            })
    }

    /// A mount point strictly inside the folder.
    pub fn mounted_inside(&self, folder: &OwnedFd) -> Result<Option<PathBuf>, Error> {
        let path = real_path(folder)?;
        let mut points = self.0.iter().map(|mount| &mount.point);
        Ok(points
            .find(|&point| point.starts_with(&path) && *point != path)
            .cloned())
    }
}

fn real_path(handle: &OwnedFd) -> Result<PathBuf, Error> {
    let link = path_to(handle);
    link.read_link()
        .map_err(|error| Error::io("read", link, error))
}

fn parse(line: &[u8]) -> Option<Mount> {
    let mut fields = line.split(|&byte| byte == b' ');
    let mut text = || str::from_utf8(fields.next()?).ok();
    let (id, parent, file_system) = (text()?.parse().ok()?, text()?.parse().ok()?, text()?.into());
    let source = Extent {
        file_system,
        path: unescape(fields.next()?),
    };
    Some(Mount {
        id,
        parent,
        source,
        point: unescape(fields.next()?),
    })
}

/// The kernel writes white space and backslashes as three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at(piece.len().min(3));
        path.extend(
            str::from_utf8(digits)
                .ok()
                .and_then(|text| u8::from_str_radix(text, 8).ok()),
        );
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}
