//! Extended attributes, including ACLs. A file's attributes are serialized in name order.

use std::io;

use rustix::fs::{self, XattrFlags};
use rustix::io::Errno;

use super::extents::has_attribute_space;
use super::flags::XfsInode;
use super::node::Node;
use super::omitted::Omitted;
use super::path::shown;
use super::volume::FileSystem;
use reseat_api::Omission;

const MAX_SIZE: usize = 1 << 20;
const ACCESS_ACL: &[u8] = b"system.posix_acl_access";

/// These are not copied. Some describe the node or the file system and not the data, and `trusted.*` needs
/// a capability that no mover has.
const NOT_COPIED: [(&[u8], Option<Omission>); 8] = [
    (b"security.selinux", Some(Omission::SecurityLabels)),
    (b"security.SMACK64", Some(Omission::SecurityLabels)),
    (b"security.ima", Some(Omission::SecurityLabels)),
    (b"security.evm", Some(Omission::SecurityLabels)),
    (b"system.nfs4_", Some(Omission::Nfs4Acls)),
    // These two repeat an ACL and an inode flag.
    (b"trusted.SGI_ACL_", None),
    (b"btrfs.", None),
    (b"trusted.", Some(Omission::TrustedAttributes)),
];

fn is_copied(name: &[u8]) -> bool {
    !name.is_empty() && !NOT_COPIED.iter().any(|(start, _)| name.starts_with(start))
}

/// Tries a small buffer first, and then one of the kernel's maximum size.
fn fetch(call: impl Fn(&mut [u8]) -> Result<usize, Errno>) -> Result<Vec<u8>, Errno> {
    let within = |buffer: &mut [u8]| call(buffer).map(|length| buffer[..length].to_vec());
    match within(&mut [0; 256]) {
        Err(Errno::RANGE) => within(&mut vec![0; 64 << 10]),
        result => result,
    }
}

pub fn read(node: &Node) -> io::Result<Vec<u8>> {
    read_listed(node, &list(node)?)
}

/// Also says which attributes it leaves out.
pub fn read_source(node: &Node, file_system: FileSystem) -> io::Result<(Vec<u8>, Omitted)> {
    let list = list(node)?;
    // Only btrfs lists `trusted.*` without CAP_SYS_ADMIN. ext4 and XFS show that a file has attributes.
    let hidden = match file_system {
        FileSystem::Btrfs | FileSystem::Nfs => None,
        FileSystem::Ext4 if !node.is_handle => {
            has_attribute_space(&node.fd).then_some(match list.is_empty() {
                true => Omission::TrustedAttributes,
                false => Omission::TrustedAttributesIfAny,
            })
        }
        _ => (XfsInode::of(&node.fd, file_system).is_none_or(|inode| inode.may_have_attributes()))
            .then_some(Omission::TrustedAttributesIfAny),
    };
    let listed = list
        .split(|byte| *byte == 0)
        .filter_map(|name| (NOT_COPIED.iter().find(|(start, _)| name.starts_with(start)))?.1);
    let mut omitted = Omitted::NOTHING;
    listed.chain(hidden).for_each(|what| omitted |= what.into());
    Ok((read_listed(node, &list)?, omitted))
}

fn list(node: &Node) -> io::Result<Vec<u8>> {
    match fetch(|buffer| match node.is_handle {
        true => fs::listxattr(node.path(), buffer),
        false => fs::flistxattr(&node.fd, buffer),
    }) {
        Err(Errno::NOTSUP) => Ok(Vec::new()),
        list => Ok(list?),
    }
}

fn read_listed(node: &Node, list: &[u8]) -> io::Result<Vec<u8>> {
    let names = list.split(|byte| *byte == 0);
    let mut names: Vec<_> = names.filter(|name| is_copied(name)).collect();
    names.sort_unstable();
    let mut packed = Vec::new();
    for name in names {
        let value = match fetch(|buffer| match node.is_handle {
            true => fs::getxattr(node.path(), name, buffer),
            false => fs::fgetxattr(&node.fd, name, buffer),
        }) {
            Err(Errno::NODATA) => continue,
            value => value.map_err(|errno| about(name, errno))?,
        };
        postcard::to_io(&(name, value), &mut packed).map_err(io::Error::other)?;
        if packed.len() > MAX_SIZE {
            return Err(io::Error::other("its extended attributes exceed 1 MiB"));
        }
    }
    Ok(packed)
}

fn unpack(mut packed: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let pairs = std::iter::from_fn(move || {
        let pair: (&[u8], &[u8]);
        (pair, packed) = postcard::take_from_bytes(packed).ok()?;
        Some(pair)
    });
    pairs.filter(|(name, _)| is_copied(name))
}

/// Replaces `old`, which includes any ACL that a new file inherited from its folder.
pub fn replace(node: &Node, old: &[u8], new: &[u8]) -> io::Result<()> {
    for (name, _) in unpack(old) {
        fs::removexattr(node.path(), name).map_err(|errno| about(name, errno))?;
    }
    // Set the ACL last, because it may remove the permission to set the others.
    for is_acl in [false, true] {
        for (name, value) in unpack(new).filter(|(name, _)| (*name == ACCESS_ACL) == is_acl) {
            fs::setxattr(node.path(), name, value, XattrFlags::empty())
                .map_err(|errno| about(name, errno))?;
        }
    }
    Ok(())
}

fn about(name: &[u8], errno: Errno) -> io::Error {
    // ext4 reports ENOSPC for attributes that exceed one block, which a larger volume would not change.
    io::Error::other(format!("attribute {}: {errno}", shown(name)))
}
