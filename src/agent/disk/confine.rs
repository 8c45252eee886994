//! Confines the agent to the paths beneath its roots.
//!
//! A path is first checked as text. The kernel then opens it relative to its root, with symlinks
//! and escapes forbidden. It may cross mounts, since a volume is often a mount point.
//!
//! The only symlink that is followed is a last component that points to a block device, which is
//! how discovery folders name disks. A link or device node could name any disk of the node, so it
//! is trusted only if nobody but root or the agent's user could have created it.

use std::{
    os::fd::OwnedFd,
    path::{Component, Path, PathBuf},
};

use rustix::{
    fs::{self, Dev, FileType, Mode, OFlags, ResolveFlags, Stat},
    io::Errno,
    process::geteuid,
};

use super::Error;

const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// The folders beneath which volumes may be wiped.
#[derive(Debug)]
pub struct Roots(Vec<PathBuf>);

/// An `O_PATH` handle on what a path names.
#[derive(Debug)]
pub(super) enum Found {
    Folder(OwnedFd),
    Device(OwnedFd, Dev),
}

impl Found {
    pub fn handle(&self) -> &OwnedFd {
        let (Self::Folder(handle) | Self::Device(handle, _)) = self;
        handle
    }
}

impl Roots {
    /// Refuses a root that is relative, is `/`, or is not a folder.
    pub fn new(roots: Vec<PathBuf>) -> anyhow::Result<Self> {
        for root in &roots {
            anyhow::ensure!(is_plain(root), "--root {}", Error::Malformed(root.clone()));
            let real = root
                .canonicalize()
                .map_err(|error| Error::io("open --root", root, error))?;
            anyhow::ensure!(real.is_dir(), "--root {root:?} is not a folder");
            anyhow::ensure!(
                real.parent().is_some(),
                "--root {root:?} would allow the whole node"
            );
        }
        Ok(Self(roots))
    }

    /// Checks the path as text. Returns the innermost root that it lies strictly beneath, and the
    /// remainder.
    pub fn locate<'a>(&'a self, path: &'a Path) -> Result<(&'a Path, &'a Path), Error> {
        if !is_plain(path) {
            return Err(Error::Malformed(path.into()));
        }
        let (root, rest) = (self.0.iter())
            .filter_map(|root| Some((root.as_path(), path.strip_prefix(root).ok()?)))
            .filter(|(_, rest)| rest.file_name().is_some())
            .min_by_key(|(_, rest)| rest.components().count())
            .ok_or_else(|| Error::OutsideRoots(path.into()))?;
        if self.0.iter().any(|root| root.starts_with(path)) {
            return Err(Error::HoldsRoot(path.into()));
        }
        Ok((root, rest))
    }

    /// The whole path check. It neither reads nor changes what it finds.
    pub(super) fn open(&self, path: &Path) -> Result<Found, Error> {
        let (root, rest) = self.locate(path)?;
        let failed = |errno| match errno {
            Errno::NOENT | Errno::NOTDIR => Error::Missing(path.into()),
            Errno::LOOP => Error::Symlink(path.into()),
            other => Error::io("open", path, other),
        };
        let step = |from: &OwnedFd, name: &Path, flags| {
            let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
            fs::openat2(from, name, HANDLE | flags, Mode::empty(), resolve).map_err(failed)
        };
        let mut folder = fs::open(root, HANDLE, Mode::empty()).map_err(failed)?;
        let mut names = rest.iter().map(Path::new);
        let last = names
            .next_back()
            .ok_or_else(|| Error::OutsideRoots(path.into()))?;
        for name in names {
            folder = step(&folder, name, OFlags::DIRECTORY)?;
        }

        let mut handle = step(&folder, last, OFlags::NOFOLLOW)?;
        let entry = fs::fstat(&handle).map_err(failed)?;
        match kind(&entry) {
            FileType::Directory => return Ok(Found::Folder(handle)),
            FileType::BlockDevice => {}
            FileType::Symlink => {
                let resolve = ResolveFlags::NO_MAGICLINKS;
                handle =
                    fs::openat2(&folder, last, HANDLE, Mode::empty(), resolve).map_err(failed)?;
            }
            _ => return Err(Error::WrongKind(path.into())),
        }
        let device = fs::fstat(&handle).map_err(failed)?;
        if kind(&device) != FileType::BlockDevice {
            return Err(Error::Symlink(path.into()));
        }
        let folder = fs::fstat(&folder).map_err(failed)?;
        let shared = Mode::from_raw_mode(folder.st_mode).intersects(Mode::WGRP | Mode::WOTH);
        if shared || !is_ours(&folder) || !is_ours(&entry) {
            return Err(Error::UntrustedDevice(path.into()));
        }
        Ok(Found::Device(handle, device.st_rdev))
    }
}

fn is_plain(path: &Path) -> bool {
    path.is_absolute()
        && !path.as_os_str().as_encoded_bytes().contains(&0)
        && path.components().all(|part| part != Component::ParentDir)
}

fn kind(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

fn is_ours(stat: &Stat) -> bool {
    stat.st_uid == 0 || stat.st_uid == geteuid().as_raw()
}
