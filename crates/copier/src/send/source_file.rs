//! Opens the sender's files, and reads what their copies get besides their contents.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::time::SystemTime;

use rustix::fs::{MemfdFlags, Mode, OFlags, fchmod, memfd_create};

use super::pass::Task;
use super::plan::File;
use super::skip::Skip;
use crate::disk::blocks::{PAGE, SMALL};
use crate::disk::flags::{Flags, XfsInode};
use crate::disk::node::{Node, is_gone};
use crate::disk::omitted::Omitted;
use crate::disk::stat::Kind;
use crate::disk::volume::Cursor;
use crate::disk::{layout, path, xattrs};
use crate::failure::Result;
use crate::net::protocol::Listed;

pub struct Opened {
    pub file: File,
    pub node: Node,
    pub size: u64,
    pub flags: Flags,
    /// None if it is not one of the volume's files.
    pub skip: Option<Skip>,
    /// For reading a large file without the cache.
    pub direct: Option<OwnedFd>,
}

impl Opened {
    fn whole(path: Vec<u8>, node: Node, size: u64) -> Self {
        let (kind, origin) = (Kind::File, node.stat.origin);
        let listed = Listed {
            kind,
            size,
            bytes: size,
            origin,
            state: None,
        };
        let (file, flags) = (File::new(path, listed, false), Flags::default());
        Self {
            file,
            node,
            size,
            flags,
            skip: None,
            direct: None,
        }
    }

    /// A file that exists only in the sender's memory.
    pub fn in_memory(path: Vec<u8>, text: &str) -> Result<Self> {
        let mut file = std::fs::File::from(memfd_create("text", MemfdFlags::CLOEXEC)?);
        file.write_all(text.as_bytes())?;
        fchmod(&file, Mode::from_raw_mode(0o644))?;
        Ok(Self::whole(
            path,
            Node::new(file.into())?,
            text.len() as u64,
        ))
    }
}

fn open_direct(node: &Node) -> Option<OwnedFd> {
    Some(node.reopen(OFlags::RDONLY | OFlags::DIRECT).ok()?.fd)
}

impl Task<'_> {
    /// None if it is gone or unreadable.
    pub fn open(&self, file: File, cursor: &mut Cursor) -> Result<Option<Opened>> {
        let (volume, now) = (&self.source.volume, SystemTime::now());
        let (folder, name) = path::split(&file.path);
        let folder = cursor.go(folder, || volume.descend(folder));
        let node = match folder.and_then(|folder| Node::read(folder, name, file.listed.kind)) {
            Ok(node) => node,
            Err(errno) if is_gone(errno) => return self.allow_vanished().map(|()| None),
            Err(errno) => {
                return self
                    .losses
                    .add_file(&file.path, &errno.into())
                    .map(|()| None);
            }
        };
        Ok(Some(Opened {
            file,
            size: node.stat.size,
            flags: match node.is_handle {
                true => Flags::default(),
                false => Flags::of(&node.fd, volume.file_system),
            },
            skip: Some(self.prepare_to_skip(&node, now)),
            direct: (node.stat.size > SMALL)
                .then(|| open_direct(&node))
                .flatten(),
            node,
        }))
    }

    pub fn open_device(&self) -> Result<Opened> {
        let volume = &self.source.volume;
        let (node, size) = (volume.root.reopen(OFlags::RDONLY)?, volume.device_size()?);
        // The workload's direct writes may have bypassed the cache. Do not evict the cache while the
        // workload runs, because it may hold the only copy of a page that the disk failed to write.
        if self.run.pass.last {
            node.evict();
        }
        Ok(Opened {
            skip: Some(Skip::Never),
            direct: open_direct(&node),
            ..Opened::whole(Vec::new(), node, size)
        })
    }

    /// The extended attributes that are copied, and which are not.
    pub fn attributes(&self, path: &[u8], node: &Node) -> Result<(Vec<u8>, Omitted)> {
        let volume = &self.source.volume;
        if volume.is_device {
            return Ok(Default::default());
        }
        xattrs::read_source(node, volume.file_system).or_else(|error| {
            if path.is_empty() {
                return Err(error.into());
            }
            let error = std::io::Error::other(format!("only its extended attributes: {error}"));
            self.losses
                .add_file(path, &error)
                .map(|()| Default::default())
        })
    }

    pub fn preallocated_to(&self, Opened { node, size, .. }: &Opened) -> u64 {
        let is_sparse_or_larger = node.stat.allocated != size.next_multiple_of(PAGE as u64);
        let is_wanted = || {
            XfsInode::of(&node.fd, self.source.volume.file_system)
                .is_none_or(|inode| inode.was_preallocated())
        };
        match (is_sparse_or_larger || *size > SMALL) && is_wanted() {
            true => layout::preallocated_to(&node.fd, *size),
            false => 0,
        }
    }
}
