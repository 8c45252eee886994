//! Walks a folder with several threads, a few thousand names at a time.
//!
//! The root's `lost+found` belongs to the file system. Only its contents are visited, if readable.

use std::collections::HashSet;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::fs::RawDir;
use rustix::io::Errno;

use super::hash::name_hash;
use super::node::{Node, is_gone};
use super::path::{self, LOST_AND_FOUND};
use super::stat::{Kind, Stat};
use super::volume::{Cursor, Volume};
use crate::failure::{Result, Stop};
use crate::pool::Pool;

const NAMES_AT_ONCE: usize = 2048;

/// Each thread has its own visitor. A failure without a path is attributed to the folder.
pub trait Visitor: Send {
    /// Called before the folder is listed.
    fn folder(&mut self, _path: &[u8], _node: &Node) -> Result {
        Ok(())
    }

    /// Called with a batch of a folder's entries, excluding subfolders.
    fn files(&mut self, folder: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result;

    /// Called for an entry that was deleted after it was listed.
    fn gone(&mut self, _path: &[u8]) -> Result {
        Ok(())
    }

    /// Called in place of `listed` for a folder that cannot be listed to its end.
    fn listed_in_part(&mut self, _path: &[u8], errno: Errno) -> Result {
        Err(errno.into())
    }

    /// Called for an entry that cannot be examined or opened.
    fn unreadable(&mut self, _path: &[u8], errno: Errno) -> Result {
        Err(errno.into())
    }

    fn skips(&self, _path: &[u8]) -> bool {
        false
    }

    /// Called with the sorted hashes of all names in a folder.
    fn listed(&mut self, _path: &[u8], _names: Vec<u64>) -> Result {
        Ok(())
    }
}

enum Job {
    Open(Vec<u8>),
    Continue(Listing),
}

struct Listing {
    path: Vec<u8>,
    node: Arc<Node>,
    seen: HashSet<u64>,
}

/// If `pass` is given, the walk also calls `listed`, and never visits a name twice.
pub fn walk(
    volume: &Volume,
    pass: Option<u32>,
    visitors: &mut [impl Visitor],
    stop: &Stop,
) -> Result {
    let mut workers: Vec<_> = (visitors
        .iter_mut()
        .map(|visitor| (visitor, Cursor::default())))
    .collect();
    let root = vec![Job::Open(Vec::new())];
    Pool::run(&mut workers, root, stop, |(visitor, cursor), job, pool| {
        let listing = match job {
            Job::Continue(listing) => listing,
            Job::Open(path) => match volume.at(&path, || open(volume, cursor, &path, *visitor))? {
                None => return Ok(()),
                Some(node) => Listing {
                    path,
                    node: Arc::new(node),
                    seen: HashSet::new(),
                },
            },
        };
        let path = listing.path.clone();
        volume.at(&path, || step(volume, pass, listing, *visitor, pool))
    })
}

fn open(
    volume: &Volume,
    cursor: &mut Cursor,
    path: &[u8],
    visitor: &mut impl Visitor,
) -> Result<Option<Node>> {
    match volume.open_folder(cursor, path) {
        Ok(node) if path == LOST_AND_FOUND => Ok(Some(node)),
        Ok(node) => visitor.folder(path, &node).map(|()| Some(node)),
        Err(Errno::ACCESS) if path == LOST_AND_FOUND => Ok(None),
        Err(errno) if path.is_empty() => Err(errno.into()),
        Err(errno) if is_gone(errno) => visitor.gone(path).map(|()| None),
        Err(errno) => visitor.unreadable(path, errno).map(|()| None),
    }
}

fn step(
    volume: &Volume,
    pass: Option<u32>,
    mut listing: Listing,
    visitor: &mut impl Visitor,
    pool: &Pool<Job>,
) -> Result {
    let (folder, node) = (listing.path.clone(), listing.node.clone());
    let (mut names, is_last_batch) = read_some_names(&node.fd);
    if let Some(pass) = pass {
        // A folder that changes while it is listed may return a name twice.
        names.retain(|name| listing.seen.insert(name_hash(pass, name)));
    }
    match is_last_batch {
        Err(errno) if folder.is_empty() => return Err(errno.into()),
        Err(errno) => visitor.listed_in_part(&folder, errno)?,
        Ok(false) => pool.push(Job::Continue(listing)),
        Ok(true) if pass.is_some() => {
            let mut all: Vec<u64> = listing.seen.into_iter().collect();
            all.sort_unstable();
            visitor.listed(&folder, all)?;
        }
        Ok(true) => {}
    }
    let mut files = Vec::with_capacity(names.len());
    for name in names {
        let path = path::join(&folder, &name);
        if visitor.skips(&path) {
            continue;
        }
        let stat = volume.at(&path, || match Stat::at(&node.fd, &name) {
            Ok(stat) => {
                path::check(&path)?;
                volume.refuse_mount(&stat).map(|()| Some(stat))
            }
            Err(errno) if is_gone(errno) && !is_dangling(&node, &name) => {
                visitor.gone(&path).map(|()| None)
            }
            Err(errno) => visitor.unreadable(&path, errno).map(|()| None),
        })?;
        match stat {
            Some(stat) if stat.kind == Kind::Folder => pool.push(Job::Open(path)),
            Some(stat) => files.push((path, stat)),
            None => {}
        }
    }
    visitor.files(&node.fd, files)
}

/// Whether a damaged file system lists a name that it cannot look up. A deletion would have changed the folder.
fn is_dangling(folder: &Node, name: &[u8]) -> bool {
    let is_unchanged = || Stat::of(&folder.fd).is_ok_and(|now| now.stamp == folder.stat.stamp);
    let is_listed = || {
        let again = Node::read(&folder.fd, b".", Kind::Folder).ok()?;
        loop {
            let (names, is_last_batch) = read_names(&again.fd).ok()?;
            if names.iter().any(|listed| listed == name) || is_last_batch {
                return names.iter().any(|listed| listed == name).then_some(());
            }
        }
    };
    is_unchanged() && is_listed().is_some() && Stat::at(&folder.fd, name).is_err() && is_unchanged()
}

/// Returns the next batch of names in inode order, and whether it is the last batch.
pub fn read_names(folder: &OwnedFd) -> Result<(Vec<Vec<u8>>, bool)> {
    let (names, is_last_batch) = read_some_names(folder);
    Ok((names, is_last_batch?))
}

/// After an error it still returns the names that came before.
fn read_some_names(folder: &OwnedFd) -> (Vec<Vec<u8>>, rustix::io::Result<bool>) {
    let mut buffer = [MaybeUninit::uninit(); 32 << 10];
    let mut entries = RawDir::new(folder, &mut buffer);
    let mut names = Vec::new();
    let is_last_batch = loop {
        match entries.next() {
            None | Some(Err(Errno::NOENT)) => break Ok(true),
            Some(Err(errno)) => break Err(errno),
            Some(Ok(entry)) => {
                let name = entry.file_name().to_bytes();
                if !matches!(name, b"." | b"..") {
                    names.push((entry.ino(), name.to_vec()));
                }
            }
        }
        if entries.is_buffer_empty() && names.len() >= NAMES_AT_ONCE {
            break Ok(false);
        }
    };
    names.sort_unstable_by_key(|(inode, _)| *inode);
    let names = names.into_iter().map(|(_, name)| name);
    (names.collect(), is_last_batch)
}
