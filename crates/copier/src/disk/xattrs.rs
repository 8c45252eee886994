//! Extended attributes, including ACLs. A file's attributes are serialized in name order.

use std::io;

use rustix::fs::{self, XattrFlags};
use rustix::io::Errno;

use super::node::Node;
use super::path::shown;

const MAX_SIZE: usize = 1 << 20;
const ACCESS_ACL: &[u8] = b"system.posix_acl_access";

/// These are not copied, because they describe the node or the file system and not the data.
const NOT_COPIED: [&[u8]; 7] = [
    b"security.selinux",
    b"security.SMACK64",
    b"security.ima",
    b"security.evm",
    b"system.nfs4_",
    b"trusted.SGI_ACL_",
    b"btrfs.",
];

fn is_copied(name: &[u8]) -> bool {
    !name.is_empty() && !NOT_COPIED.iter().any(|start| name.starts_with(start))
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
    let list = match fetch(|buffer| match node.is_handle {
        true => fs::listxattr(node.path(), buffer),
        false => fs::flistxattr(&node.fd, buffer),
    }) {
        Err(Errno::NOTSUP) => Vec::new(),
        list => list?,
    };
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
    io::Error::new(errno.kind(), format!("attribute {}: {errno}", shown(name)))
}
