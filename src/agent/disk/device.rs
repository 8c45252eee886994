//! Zeroing a block device.
//!
//! The device is opened exclusively. That fails while it or one of its partitions is mounted or
//! part of an array, and prevents new mounts during the wipe. The device is discarded if the
//! hardware guarantees zeroes afterwards, and overwritten otherwise. Every byte is then read back,
//! bypassing the page cache.

use std::{
    fs::File,
    os::{fd::OwnedFd, unix::fs::FileExt},
    path::{Path, PathBuf},
};

use rustix::{
    fs::{self, FallocateFlags, Mode, OFlags, SeekFrom},
    io::Errno,
};
use tokio_util::sync::CancellationToken;

use super::{Error, Removed, path_to};

/// Small enough that a spinning disk notices a stop within a few seconds.
const ZERO_STEP: usize = 256 << 20;
const READ_STEP: usize = 1 << 20;
/// Direct reads need a buffer aligned to the device's blocks, and none are larger than this.
const ALIGNMENT: usize = 64 << 10;

#[derive(Debug)]
pub struct Device {
    file: File,
    path: PathBuf,
    size: u64,
}

impl Device {
    pub fn claim(handle: &OwnedFd, path: &Path) -> Result<Self, Error> {
        // Open it read-only: closing a writable device makes udev probe it, and the next check
        // would then find it in use.
        let flags = OFlags::RDONLY | OFlags::EXCL | OFlags::DIRECT | OFlags::CLOEXEC;
        let file =
            fs::open(path_to(handle), flags, Mode::empty()).map_err(|errno| match errno {
                Errno::BUSY => Error::DeviceInUse("it is mounted or held exclusively".into()),
                other => Error::io("open", path, other),
            })?;
        match fs::seek(&file, SeekFrom::End(0))
            .map_err(|error| Error::io("measure", path, error))?
        {
            // A device node with no disk behind it. The data still exists elsewhere.
            0 => Err(Error::Missing(path.into())),
            size => Ok(Self {
                file: file.into(),
                path: path.into(),
                size,
            }),
        }
    }

    pub fn zero(&self, stop: &CancellationToken, removed: &mut Removed) -> Result<(), Error> {
        let writable = File::options().write(true).open(path_to(&self.file));
        let writable = writable.map_err(|error| Error::io("write to", &self.path, error))?;
        self.in_steps(ZERO_STEP, stop, |offset, length| {
            let zero = |how| {
                fs::fallocate(
                    &writable,
                    how | FallocateFlags::KEEP_SIZE,
                    offset,
                    length as u64,
                )
            };
            zero(FallocateFlags::PUNCH_HOLE)
                .or_else(|_| zero(FallocateFlags::ZERO_RANGE))
                .map_err(|error| Error::io("zero", &self.path, error))
        })?;
        writable
            .sync_all()
            .map_err(|error| Error::io("flush", &self.path, error))?;
        self.verify(stop)?;
        removed.add(Removed {
            files: 0,
            bytes: self.size,
        });
        Ok(())
    }

    pub fn verify(&self, stop: &CancellationToken) -> Result<(), Error> {
        let zeroes = vec![0; READ_STEP];
        let mut space = vec![0u8; READ_STEP + ALIGNMENT];
        let start = space.as_ptr().align_offset(ALIGNMENT);
        self.in_steps(READ_STEP, stop, |offset, length| {
            let read = &mut space[start..start + length];
            self.file
                .read_exact_at(read, offset)
                .map_err(|error| Error::io("read", &self.path, error))?;
            if *read == zeroes[..length] {
                Ok(())
            } else {
                Err(Error::NotZeroed(offset))
            }
        })
    }

    fn in_steps(
        &self,
        step: usize,
        stop: &CancellationToken,
        mut each: impl FnMut(u64, usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (0..self.size).step_by(step).try_for_each(|offset| {
            if stop.is_cancelled() {
                return Err(Error::Stopped);
            }
            each(offset, (self.size - offset).min(step as u64) as usize)
        })
    }
}
