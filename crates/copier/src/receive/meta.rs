//! Sets a file's owner, attributes, mode and mtime, and verifies the result.

use std::io;

use rustix::fs::{self, AtFlags, CWD, Gid, Mode, Timespec, Timestamps, UTIME_OMIT, Uid};
use rustix::io::Errno;

use crate::disk::node::Node;
use crate::disk::stat::{Kind, Meta, Stat};
use crate::disk::xattrs;
use crate::failure::{Failure, Result};

/// Changes only what differs from `before`. Returns the stat afterwards.
pub fn apply(node: &Node, before: &Stat, meta: Meta, wanted: &[u8]) -> Result<Stat> {
    let (uid, gid) = meta.owner;
    if uid == u32::MAX || gid == u32::MAX || meta.mtime.1 >= 1_000_000_000 {
        return Err(Failure::protocol("an impossible owner or time"));
    }
    let mut mode_may_differ = before.meta.mode != meta.mode;
    // Change the owner first, because that clears setuid bits and capabilities.
    if before.meta.owner != meta.owner {
        let (user, group) = (Some(Uid::from_raw(uid)), Some(Gid::from_raw(gid)));
        fs::chownat(&node.fd, "", user, group, AtFlags::EMPTY_PATH)
            .map_err(|errno| about(format!("owner {uid}:{gid}"), errno))?;
        mode_may_differ = true;
    }
    let found = xattrs::read(node)?;
    if found != wanted {
        unlock(node, 0o600)?;
        xattrs::replace(node, &found, wanted)?;
        if xattrs::read(node)? != wanted {
            return Err(io::Error::other("its extended attributes are not kept").into());
        }
        mode_may_differ = true;
    }
    if mode_may_differ && before.kind != Kind::Symlink {
        chmod(node, meta.mode).map_err(|errno| about(format!("mode {:o}", meta.mode), errno))?;
    }
    if before.meta.mtime != meta.mtime {
        set_mtime(node, meta.mtime).map_err(|errno| about("its mtime".into(), errno))?;
    } else if !mode_may_differ {
        return Ok(*before);
    }
    let after = Stat::of(&node.fd)?;
    let lost = if after.meta.owner != meta.owner {
        format!("owner {uid}:{gid}")
    } else if after.meta.mode != meta.mode {
        format!("mode {:o}", meta.mode)
    } else if after.meta.mtime != meta.mtime {
        format!("mtime {}.{:09}", meta.mtime.0, meta.mtime.1)
    } else {
        return Ok(after);
    };
    Err(io::Error::other(format!("{lost} is not kept")).into())
}

/// Temporarily adds owner permissions. An unprivileged mover needs them for its own files.
pub fn unlock(node: &Node, rights: u16) -> rustix::io::Result<()> {
    let Meta { mode, owner, .. } = node.stat.meta;
    let user = rustix::process::geteuid();
    if mode & rights == rights || user.is_root() || user.as_raw() != owner.0 {
        return Ok(());
    }
    chmod(node, mode | rights)
}

fn chmod(node: &Node, mode: u16) -> rustix::io::Result<()> {
    let mode = Mode::from_raw_mode(u32::from(mode) & 0o7777);
    match node.is_handle {
        true => fs::chmod(node.path(), mode),
        false => fs::fchmod(&node.fd, mode),
    }
}

fn set_mtime(node: &Node, (seconds, nanoseconds): (i64, u32)) -> rustix::io::Result<()> {
    let time = |tv_sec, tv_nsec| Timespec { tv_sec, tv_nsec };
    let times = Timestamps {
        last_access: time(0, UTIME_OMIT),
        last_modification: time(seconds, nanoseconds.into()),
    };
    match node.is_handle {
        true => fs::utimensat(CWD, node.path(), &times, AtFlags::empty()),
        false => fs::futimens(&node.fd, &times),
    }
}

fn about(what: String, errno: Errno) -> io::Error {
    io::Error::new(errno.kind(), format!("{what}: {errno}"))
}
