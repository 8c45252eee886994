//! Changes to the receiver's directory tree: folders, deletions, links and special files.
//!
//! Every call takes an open folder and one name, and follows no symlink. Nothing is ever renamed, so
//! an open folder stays within the volume.

use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{self, AtFlags, FileType, Mode};
use rustix::io::Errno;

use super::lane::Place;
use super::meta::{apply, unlock};
use super::target::Target;
use crate::disk::blocks::SMALL;
use crate::disk::hash::{Hash, name_hash};
use crate::disk::ledger::{Record, Trust};
use crate::disk::node::{Node, is_gone};
use crate::disk::path::{self, LOST_AND_FOUND, MAX_DEPTH};
use crate::disk::stat::{Hashes, Kind, Meta, Stat};
use crate::disk::volume::Cursor;
use crate::disk::walk::read_names;
use crate::failure::{Failure, Result};
use crate::net::protocol::Verdict;

/// `None` if there is nothing of that name.
pub fn found<T>(result: rustix::io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(Errno::NOENT) => Ok(None),
        result => Ok(Some(result?)),
    }
}

impl Target {
    /// Gets a handle on a writable folder. Missing or non-folder path components become folders.
    pub fn ensure_folder(&self, folder: &[u8]) -> Result<OwnedFd> {
        let mut reached = Node::handle(&self.volume.root.fd, b".")?;
        for name in path::names(folder) {
            let mut next = found(Node::handle(&reached.fd, name))?;
            if next
                .as_ref()
                .is_none_or(|node| node.stat.kind != Kind::Folder)
            {
                unlock(&reached, 0o700)?;
                // Another lane may be doing the same.
                if let Some(old) = next {
                    self.release(&old.stat);
                    match fs::unlinkat(&reached.fd, name, AtFlags::empty()) {
                        Err(Errno::NOENT | Errno::ISDIR) => {}
                        result => result?,
                    }
                }
                match fs::mkdirat(&reached.fd, name, Mode::RWXU) {
                    Err(Errno::EXIST) => {}
                    result => result?,
                }
                next = Some(Node::handle(&reached.fd, name)?);
            }
            let next = next.filter(|node| node.stat.kind == Kind::Folder);
            reached = next.ok_or(Errno::NOTDIR)?;
            self.volume.refuse_mount(&reached.stat)?;
        }
        unlock(&reached, 0o700)?;
        Ok(reached.fd)
    }

    /// Deletes a file, or a folder and its contents.
    pub fn delete(&self, folder: &OwnedFd, name: &[u8], depth: usize) -> Result {
        let Some(stat) = found(Stat::at(folder, name))? else {
            return Ok(());
        };
        self.volume.refuse_mount(&stat)?;
        if stat.kind != Kind::Folder {
            self.release(&stat);
            return found(fs::unlinkat(folder, name, AtFlags::empty())).map(drop);
        }
        if depth > MAX_DEPTH {
            return Err(Errno::NAMETOOLONG.into());
        }
        let handle = Node::handle(folder, name)?;
        if handle.stat.kind == Kind::Folder {
            unlock(&handle, 0o700)?;
        }
        drop(handle);
        let inner = Node::read(folder, name, Kind::Folder)?;
        each_name(&inner.fd, |name| self.delete(&inner.fd, name, depth + 1))?;
        Ok(fs::unlinkat(folder, name, AtFlags::REMOVEDIR)?)
    }

    /// Call this before unlinking a file, because its inode number may then be reused.
    fn release(&self, stat: &Stat) {
        if !stat.has_hard_links() {
            self.forget(stat.inode);
        }
    }
}

fn each_name(folder: &OwnedFd, mut work: impl FnMut(&[u8]) -> Result) -> Result {
    loop {
        let (names, is_last_batch) = read_names(folder)?;
        names.iter().try_for_each(|name| work(name))?;
        if is_last_batch {
            return Ok(());
        }
    }
}

impl<'a> Place<'a> {
    /// The folder that holds the path, and the name in it.
    pub fn parent(&mut self) -> Result<(&OwnedFd, &'a [u8])> {
        let (target, (folder, name)) = (self.target, path::split(self.path));
        if name.is_empty() || target.volume.is_device {
            return Err(Failure::protocol("a file in place of the volume"));
        }
        Ok((
            self.cursor.go(folder, || target.ensure_folder(folder))?,
            name,
        ))
    }

    pub fn remove(&mut self) -> Result {
        let target = self.target;
        let (folder, name) = self.parent()?;
        target.delete(folder, name, 0)
    }

    pub fn prune(&mut self, (from, to): (u64, u64), keep: &[u8]) -> Result {
        let (target, path, keep) = (self.target, self.path, keep.as_chunks::<8>().0);
        let folder = if path == LOST_AND_FOUND && keep.is_empty() {
            // It may not exist, or this user may lack permission to open it.
            match target.volume.open_folder(&mut Cursor::default(), path) {
                Err(errno) if is_gone(errno) || errno == Errno::ACCESS => return Ok(()),
                folder => folder?,
            }
        } else {
            let handle = self.cursor.go(path, || target.ensure_folder(path))?;
            Node::read(handle, b".", Kind::Folder)?
        };
        if !path.is_empty() {
            target.volume.refuse_mount(&folder.stat)?;
        }
        each_name(&folder.fd, |name| {
            let hash = name_hash(self.pass, name);
            if hash < from || hash > to || keep.binary_search(&hash.to_be_bytes()).is_ok() {
                return Ok(());
            }
            self.stop.check()?;
            let path = path::join(path, name);
            target.volume.at(&path, || {
                if path == LOST_AND_FOUND && Stat::at(&folder.fd, name)?.kind == Kind::Folder {
                    return Ok(());
                }
                target.delete(&folder.fd, name, 0)
            })
        })
    }

    pub fn compare(&mut self, kind: Kind, size: u64, state: Option<Hash>) -> Result<Verdict> {
        let target = self.target;
        let (folder, name) = self.parent()?;
        if let Some(stat) = found(Stat::at(folder, name))? {
            target.volume.refuse_mount(&stat)?;
            if stat.kind == kind
                && let Some(record) = self.claim(&stat)
            {
                target.held_bytes.fetch_add(stat.bytes.min(size), Relaxed);
                let ours = record
                    .verified_hashes(&stat)
                    .map(|hashes| stat.state(hashes));
                if ours.is_some() && ours == state {
                    return Ok(Verdict::Same);
                }
                if stat.size > size.saturating_add(SMALL) {
                    // Truncate it now, because other files may need the space first.
                    self.open(size)?;
                }
                return Ok(Verdict::MayDiffer);
            }
            self.remove()?;
        }
        target.missing_files.fetch_add(1, Relaxed);
        Ok(Verdict::Missing)
    }

    /// Assigns the inode to this path for this pass. None if it is already assigned to another of the
    /// sender's files, which happens when the sender's hard link has become two files.
    fn claim(&self, stat: &Stat) -> Option<Record> {
        let mut ledger = self.target.ledger.lock();
        let Some(record) = ledger.get(stat.inode) else {
            let record = Record::new(stat, Hashes::default(), self.pass, Trust::Unverified);
            ledger.put(record);
            return Some(record);
        };
        let is_taken = record.pass == self.pass;
        record.pass = self.pass;
        (!is_taken).then_some(*record)
    }

    pub fn special(&mut self, kind: Kind, body: &[u8], meta: Meta, xattrs: &[u8]) -> Result {
        let (target, pass) = (self.target, self.pass);
        let (folder, name) = self.parent()?;
        let file_type = match kind {
            Kind::Symlink => FileType::Symlink,
            Kind::Fifo => FileType::Fifo,
            Kind::CharacterDevice => FileType::CharacterDevice,
            Kind::BlockDevice => FileType::BlockDevice,
            _ => return Err(Failure::protocol("a special file of an ordinary kind")),
        };
        let old = found(Node::handle(folder, name))?;
        let is_same = |node: &Node| {
            node.stat.kind == kind && node.body().is_ok_and(|old_body| old_body == body)
        };
        let node = match old.filter(is_same) {
            Some(node) => node,
            None => {
                target.delete(folder, name, 0)?;
                let device = body.try_into().map_or(0, u64::from_le_bytes);
                match kind {
                    Kind::Symlink => fs::symlinkat(body, folder, name),
                    _ => fs::mknodat(folder, name, file_type, Mode::RUSR | Mode::WUSR, device),
                }?;
                Node::read(folder, name, kind)?
            }
        };
        target.volume.refuse_mount(&node.stat)?;
        let stat = apply(&node, &node.stat, meta, xattrs)?;
        let hashes = Hashes {
            content: Hash::of(&[body]),
            xattrs: Hash::of(&[xattrs]),
        };
        (target.ledger.lock()).put(Record::new(&stat, hashes, pass, Trust::Written));
        Ok(())
    }

    pub fn link(&mut self, to: &[u8]) -> Result {
        path::check(to)?;
        let (target, (to_folder, to_name)) = (self.target, path::split(to));
        let (folder, name) = self.parent()?;
        let original = target.volume.descend(to_folder);
        let (to_folder, before) =
            match original.and_then(|parent| Ok((Stat::at(&parent, to_name)?, parent))) {
                Ok((stat, to_folder)) => (to_folder, stat),
                // The sender's file was deleted. The next pass sends it under a remaining name.
                Err(errno) if is_gone(errno) => return target.delete(folder, name, 0),
                Err(errno) => return Err(errno.into()),
            };
        if found(Stat::at(folder, name))?.is_some_and(|stat| stat.inode == before.inode) {
            return Ok(());
        }
        target.delete(folder, name, 0)?;
        fs::linkat(&to_folder, to_name, folder, name, AtFlags::empty())?;
        let after = Stat::at(folder, name)?;
        if let Some(record) = target.ledger.lock().get(before.inode)
            && record.stamp == before.stamp
        {
            record.stamp = after.stamp;
        }
        Ok(())
    }

    pub fn folder(&mut self, meta: Meta, xattrs: &[u8]) -> Result {
        let volume = &self.target.volume;
        let node = volume.open_folder(self.cursor, self.path)?;
        if !self.path.is_empty() {
            volume.refuse_mount(&node.stat)?;
        }
        apply(&node, &node.stat, meta, xattrs).map(drop)
    }
}
