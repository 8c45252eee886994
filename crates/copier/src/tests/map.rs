//! A shared, writable memory map of a file's first page.

use std::ffi::c_void;
use std::fs::File;
use std::path::Path;

use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

use crate::disk::blocks::PAGE;

pub struct Map(*mut c_void);

impl Map {
    pub fn of(path: &Path) -> Self {
        let file = File::options().read(true).write(true).open(path).unwrap();
        let (rights, null) = (ProtFlags::READ | ProtFlags::WRITE, std::ptr::null_mut());
        // SAFETY: the kernel chooses the address, so the map replaces nothing.
        Self(unsafe { mmap(null, PAGE, rights, MapFlags::SHARED, &file, 0) }.unwrap())
    }

    pub fn write(&self, bytes: &[u8]) {
        for (at, byte) in (0..PAGE).zip(bytes) {
            // SAFETY: it is within the map, and the tests do not shrink a mapped file.
            unsafe { self.0.cast::<u8>().add(at).write_volatile(*byte) };
        }
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        // SAFETY: nothing else points into the map.
        unsafe { munmap(self.0, PAGE) }.ok();
    }
}
