//! Compares folders, with none of the copier's code.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{SeekFrom, lgetxattr, llistxattr, seek};

/// Parents come first, and names in order.
pub fn paths(root: &Path) -> Vec<PathBuf> {
    let mut all = vec![root.to_path_buf()];
    if root.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
        let entries = fs::read_dir(root).into_iter().flatten();
        let mut inner: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        inner.sort();
        all.extend(inner.iter().flat_map(|path| paths(path)));
    }
    all
}

pub fn describe(root: &Path) -> BTreeMap<PathBuf, String> {
    let (mut all, mut first_names) = (BTreeMap::new(), HashMap::new());
    for path in paths(root) {
        let (meta, name) = (
            path.symlink_metadata().unwrap(),
            path.strip_prefix(root).unwrap(),
        );
        if meta.file_type().is_socket() || name == Path::new("lost+found") {
            continue;
        }
        let body = match meta.file_type() {
            kind if kind.is_file() => format!("{} bytes {}", meta.len(), contents(&path)),
            kind if kind.is_symlink() => format!("{:?}", fs::read_link(&path).unwrap()),
            _ => meta.rdev().to_string(),
        };
        let first: &PathBuf = first_names.entry(meta.ino()).or_insert(name.into());
        let (mode, owner) = (meta.mode(), (meta.uid(), meta.gid()));
        let (mtime, xattrs) = ((meta.mtime(), meta.mtime_nsec()), xattrs(&path));
        let text = format!("{mode:o} {owner:?} {mtime:?} {body} is {first:?} {xattrs:?}");
        all.insert(name.into(), text);
    }
    all
}

#[track_caller]
pub fn assert_same(old: &Path, new: &Path) {
    let (old, new) = (describe(old), describe(new));
    for name in old.keys().chain(new.keys()) {
        assert_eq!(old.get(name), new.get(name), "{name:?}");
    }
}

/// A hash of the chunks that are not all zeros, and of their offsets.
fn contents(path: &Path) -> blake3::Hash {
    const CHUNK: usize = 40 << 10;
    let (file, mut hasher, mut at) = (File::open(path).unwrap(), blake3::Hasher::new(), 0);
    let mut chunk = [0; CHUNK];
    while let Ok(data) = seek(&file, SeekFrom::Data(at)) {
        at = data - data % CHUNK as u64;
        let length = file.read_at(&mut chunk, at).unwrap();
        if chunk[..length] != [0; CHUNK][..length] {
            hasher.update(&at.to_le_bytes()).update(&chunk[..length]);
        }
        at += CHUNK as u64;
    }
    hasher.finalize()
}

fn xattrs(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut list, mut value) = ([0; 4096], [0; 4096]);
    let length = llistxattr(path, &mut list).unwrap();
    let names = list[..length].split(|byte| *byte == 0);
    let names = names.filter(|name| !matches!(*name, b"" | b"security.selinux"));
    let pairs = names.map(|name| {
        let length = lgetxattr(path, std::ffi::OsStr::from_bytes(name), &mut value).unwrap();
        (name.escape_ascii().to_string(), value[..length].to_vec())
    });
    pairs.collect()
}

pub fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// Makes every folder writable, so that the tree can be removed.
pub fn unlock(root: &Path) {
    for path in paths(root) {
        if path.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
            fs::set_permissions(path, Permissions::from_mode(0o700)).ok();
        }
    }
}

/// An ACL in the kernel's form, which gives one more user these rights.
pub fn acl(user: u32, rights: u16) -> Vec<u8> {
    let entries = [(1, 7), (2, rights), (4, 5), (0x10, 7), (0x20, 0)];
    let entry = |(tag, rights): (u16, u16)| {
        let id = if tag == 2 { user } else { u32::MAX };
        [
            &tag.to_le_bytes()[..],
            &rights.to_le_bytes(),
            &id.to_le_bytes(),
        ]
        .concat()
    };
    [vec![2, 0, 0, 0], entries.map(entry).concat()].concat()
}
