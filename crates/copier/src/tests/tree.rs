//! Compares folders, with none of the copier's code.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rangemap::RangeMap;
use rustix::fs::{SeekFrom, ioctl_getflags, lgetxattr, llistxattr, seek};

pub const NO_DUMP: u32 = 0x40;
pub const NO_ATIME: u32 = 0x80;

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
        let flags = (meta.is_file() || meta.is_dir()).then(|| flags(&path) & (NO_DUMP | NO_ATIME));
        let text = format!("{mode:o} {owner:?} {mtime:?} {flags:?} {body} is {first:?} {xattrs:?}");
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

pub fn flags(path: &Path) -> u32 {
    ioctl_getflags(File::open(path).unwrap()).map_or(0, |flags| flags.bits())
}

/// The byte ranges that have space once the file is synced, and whether each is only preallocated.
pub fn allocation(path: &Path) -> RangeMap<u64, bool> {
    let file = File::open(path).unwrap();
    file.sync_all().unwrap();
    // A `struct fiemap` of four words, and its extents of seven.
    let mut map = vec![0_u64; 4 + 7 * 20_000];
    (map[1], map[3]) = (u64::MAX, 20_000);
    // SAFETY: the buffer has room for as many extents as it says.
    let result = unsafe { libc::ioctl(file.as_raw_fd(), 0xC020_660B_u32 as _, map.as_mut_ptr()) };
    assert_eq!(result, 0, "this test needs a file system with FIEMAP");
    let extents = map[4..].chunks(7).take((map[2] >> 32) as usize);
    let pages = |start: u64, length: u64| start..(start + length).next_multiple_of(4096);
    (extents.map(|extent| (pages(extent[0], extent[2]), extent[5] & 0x800 != 0))).collect()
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
