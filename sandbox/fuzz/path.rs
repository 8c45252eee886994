//! Fuzzes the agent's path check, which opens a handle and changes nothing. The input is a path
//! within a scratch tree with many symlinks. An accepted path must be beneath a root, contain no
//! root, and be reached without a symlink.

use std::ffi::OsString;
use std::fs;
use std::os::unix::{ffi::OsStringExt, fs::symlink};
use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Roots, path_to};

const ROOTS: [&str; 2] = ["root", "root/pool/inner"];

/// In the working directory, which the script creates and removes.
static TREE: LazyLock<(PathBuf, Roots)> = LazyLock::new(|| {
    let top = std::env::current_dir().unwrap().join("tree");
    for folder in ["root/a/b", "root/pool/inner/a", "root-2/a", "outside/a"] {
        fs::create_dir_all(top.join(folder)).unwrap();
    }
    fs::write(top.join("root/file"), "").unwrap();
    for (link, target) in [
        ("root/out", "../outside"),
        ("root/in", "a"),
        ("root/a/up", ".."),
        ("root/loop", "loop"),
        ("outside/back", "../root"),
    ] {
        symlink(target, top.join(link)).unwrap();
    }
    symlink(top.join("outside"), top.join("root/absolute")).unwrap();
    let roots = Roots::new(ROOTS.map(|root| top.join(root)).into()).unwrap();
    (top, roots)
});

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn fuzz_path(data: *const u8, size: usize) -> i32 {
    check(unsafe { std::slice::from_raw_parts(data, size) });
    0
}

fn check(input: &[u8]) {
    let (top, roots) = &*TREE;
    let path = [top.as_os_str().as_encoded_bytes(), b"/", input].concat();
    let path = PathBuf::from(OsString::from_vec(path));
    let found = match roots.open(&path) {
        Ok(found) => found,
        Err(error) => return assert!(!error.to_string().contains(char::is_control)),
    };
    let real = fs::read_link(path_to(found.handle())).unwrap();
    assert_eq!(real, path, "the path has a symlink or `..`");
    assert!(real.is_dir() && real.starts_with(top.join(ROOTS[0])));
    assert!(ROOTS.iter().all(|root| !top.join(root).starts_with(&real)));
}
