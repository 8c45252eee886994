//! Changes to the receiver's directory tree: folders, deletions, links and special files.
//!
//! Every call takes an open folder and one name, and follows no symlink. No folder is ever renamed, so
//! an open folder stays within the volume.

use std::os::fd::OwnedFd;

use rustix::fs::{self, AtFlags, FileType, Mode};
use rustix::io::Errno;

use super::lane::Place;
use super::meta::{apply, unlock};
use super::target::Target;
use crate::disk::flags::Flags;
use crate::disk::hash::{Hash, name_hash};
use crate::disk::ledger::Trust;
use crate::disk::node::{Node, is_gone};
use crate::disk::omitted::Omitted;
use crate::disk::path::{self, LOST_AND_FOUND, MAX_DEPTH};
use crate::disk::stat::{Hashes, Kind, Meta, Stat};
use crate::disk::volume::Cursor;
use crate::disk::walk::read_names;
use crate::failure::{Failure, Result};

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
                    let _one_at_a_time = self.replacing.lock();
                    if found(Stat::at(&reached.fd, name))?
                        .is_some_and(|stat| stat.kind != Kind::Folder)
                    {
                        self.unlink(&reached.fd, name, &old.stat)?;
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

    /// Removes a file, or a folder and its contents. Returns the origin of a file that it has set aside.
    pub fn delete(&self, folder: &OwnedFd, name: &[u8], depth: usize) -> Result<Option<u64>> {
        let Some(stat) = found(Stat::at(folder, name))? else {
            return Ok(None);
        };
        self.volume.refuse_mount(&stat)?;
        if stat.kind != Kind::Folder {
            return self.unlink(folder, name, &stat);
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
        each_name(&inner.fd, |name| {
            self.delete(&inner.fd, name, depth + 1).map(drop)
        })?;
        self.forget(stat.inode);
        fs::unlinkat(folder, name, AtFlags::REMOVEDIR)?;
        Ok(None)
    }

    fn unlink(&self, folder: &OwnedFd, name: &[u8], stat: &Stat) -> Result<Option<u64>> {
        if let Some(origin) = self.set_aside(folder, name, stat) {
            return Ok(Some(origin));
        }
        let unlink = || fs::unlinkat(folder, name, AtFlags::empty());
        found(if stat.has_hard_links() {
            self.keeping_hashes(folder, name, unlink)
        } else {
            // Before, because its inode number may be reused at once.
            self.forget(stat.inode);
            unlink()
        })?;
        Ok(None)
    }

    /// Changes a file's names. That moves its ctime, but what was verified of it stays true.
    pub fn keeping_hashes(
        &self,
        folder: &OwnedFd,
        name: &[u8],
        change: impl FnOnce() -> rustix::io::Result<()>,
    ) -> rustix::io::Result<()> {
        let _one_at_a_time = self.naming.lock();
        let file = Node::handle(folder, name)?;
        change()?;
        let after = Stat::of(&file.fd);
        match after {
            Ok(after) if after.links > 0 => {
                if let Some(record) = self.ledger.lock().get(after.inode)
                    && record.stamp == file.stat.stamp
                {
                    record.stamp = after.stamp;
                }
            }
            _ => self.forget(file.stat.inode),
        }
        Ok(())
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
        target.delete(folder, name, 0).map(drop)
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
                let is_special = path == LOST_AND_FOUND || path == target.aside.name;
                if is_special && Stat::at(&folder.fd, name)?.kind == Kind::Folder {
                    return Ok(());
                }
                target.delete(&folder.fd, name, 0).map(drop)
            })
        })
    }

    pub fn special(
        &mut self,
        kind: Kind,
        body: &[u8],
        meta: Meta,
        xattrs: &[u8],
        omitted: Omitted,
    ) -> Result {
        let target = self.target;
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
        (target.ledger.lock())
            .put(&stat, hashes, target.round(), Trust::Written)
            .omitted = omitted;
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
                Err(errno) if is_gone(errno) => return target.delete(folder, name, 0).map(drop),
                Err(errno) => return Err(errno.into()),
            };
        if found(Stat::at(folder, name))?.is_some_and(|stat| stat.inode == before.inode) {
            return Ok(());
        }
        target.delete(folder, name, 0)?;
        let link = || fs::linkat(&to_folder, to_name, folder, name, AtFlags::empty());
        Ok(target.keeping_hashes(&to_folder, to_name, link)?)
    }

    pub fn folder(
        &mut self,
        meta: Meta,
        xattrs: &[u8],
        flags: Flags,
        mut omitted: Omitted,
    ) -> Result {
        let volume = &self.target.volume;
        let node = volume.open_folder(self.cursor, self.path)?;
        if !self.path.is_empty() {
            volume.refuse_mount(&node.stat)?;
        }
        omitted |= flags.apply(&node.fd, volume.file_system);
        let mut ledger = self.target.ledger.lock();
        match omitted {
            Omitted::NOTHING => ledger.remove(node.stat.inode),
            _ => ledger.entry(node.stat.inode).omitted = omitted,
        }
        drop(ledger);
        apply(&node, &node.stat, meta, xattrs).map(drop)
    }
}
