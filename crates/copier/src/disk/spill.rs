//! Stores long lists compactly in an anonymous in-memory file. A mover has no scratch volume,
//! because `kubectl drain` refuses to evict a pod with an emptyDir.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Serialize, de::DeserializeOwned};

use crate::failure::{Failure, Result};
use reseat_api::mover::Cause;

pub struct Spill {
    file: File,
    end: AtomicU64,
}

/// The offset of a stored value.
#[derive(Clone, Copy, Serialize, serde::Deserialize)]
pub struct Spilled(u64);

impl Spill {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            file: memfd_create("spill", MemfdFlags::CLOEXEC)?.into(),
            end: AtomicU64::new(0),
        })
    }

    pub fn clear(&self) -> Result {
        self.end.store(0, Relaxed);
        self.file.set_len(0).map_err(failed)
    }

    /// None if the spill would grow past `limit`.
    pub fn reserve_within(&self, length: usize, limit: u64) -> Option<u64> {
        let grow = |end| Some(end + length as u64).filter(|end| *end <= limit);
        self.end.fetch_update(Relaxed, Relaxed, grow).ok()
    }

    pub fn write(&self, at: u64, bytes: &[u8]) -> Result {
        self.file.write_all_at(bytes, at).map_err(failed)
    }

    pub fn read(&self, at: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, at).map_err(failed)?;
        Ok(bytes)
    }

    pub fn put(&self, value: &[u8]) -> Result<Spilled> {
        let bytes = [&(value.len() as u32).to_le_bytes(), value].concat();
        let at = self.end.fetch_add(bytes.len() as u64, Relaxed);
        self.write(at, &bytes).map(|()| Spilled(at))
    }

    pub fn get(&self, Spilled(at): Spilled) -> Result<Vec<u8>> {
        let mut length = [0; 4];
        self.file.read_exact_at(&mut length, at).map_err(failed)?;
        self.read(at + 4, u32::from_le_bytes(length) as usize)
    }

    /// None for an empty list. The paths in a list are much alike, so it is compressed.
    pub fn put_list(&self, list: &[impl Serialize]) -> Result<Option<Spilled>> {
        if list.is_empty() {
            return Ok(None);
        }
        let bytes = postcard::to_stdvec(list).map_err(failed)?;
        (self.put(&zstd::bulk::compress(&bytes, 1).map_err(failed)?)).map(Some)
    }

    pub fn get_list<T: DeserializeOwned>(&self, list: Spilled) -> Result<Vec<T>> {
        let bytes = zstd::decode_all(&*self.get(list)?).map_err(failed)?;
        postcard::from_bytes(&bytes).map_err(failed)
    }
}

fn failed(error: impl std::fmt::Display) -> Failure {
    let sentence = format!("a mover cannot store its file lists in memory: {error}");
    Failure::new(Cause::Unwritable, sentence)
}
