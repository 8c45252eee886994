//! Zeroing a block device.
//!
//! The device is opened exclusively, which fails while it or a partition of it is mounted or part of
//! an array, and which keeps anyone from mounting it meanwhile. It is discarded where the hardware
//! promises zeroes afterwards and overwritten elsewhere; a plain discard promises nothing. Then every
//! byte is read back past the page cache.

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
        // Read-only: closing a writable device sets udev probing it, which the next check would see.
        let flags = OFlags::RDONLY | OFlags::EXCL | OFlags::DIRECT | OFlags::CLOEXEC;
        let file =
            fs::open(path_to(handle), flags, Mode::empty()).map_err(|errno| match errno {
                Errno::BUSY => Error::DeviceInUse("it is mounted or held exclusively".into()),
                other => Error::io("open", path, other),
            })?;
        match fs::seek(&file, SeekFrom::End(0)).map_err(|e| Error::io("measure", path, e))? {
            // A node with no disk behind it: the data is elsewhere, not gone.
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
        let writable = writable.map_err(|e| Error::io("write to", &self.path, e))?;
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
                .map_err(|e| Error::io("zero", &self.path, e))
        })?;
        writable
            .sync_all()
            .map_err(|e| Error::io("flush", &self.path, e))?;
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
                .map_err(|e| Error::io("read", &self.path, e))?;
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
