//! Fuzzes the receiver with what a sender that has the right key could say. The input is a row of
//! requests as they travel, each after a byte that picks its lane. Nothing outside the volume may
//! change, and the heap must stay small.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Lane, Receiver, Request, Settings, Spill};
use reseat_api::mover::{End, Pass};

/// The lanes' buffers and a survey's take 5 MiB of it.
const MOST_HEAP: usize = 16 << 20;
const VOLUME: &str = "tree/volume";

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn fuzz_receiver(data: *const u8, size: usize) -> i32 {
    check(unsafe { std::slice::from_raw_parts(data, size) });
    0
}

fn check(mut input: &[u8]) {
    plant_traps();
    let heap = HEAP.load(Relaxed);
    PEAK.store(heap, Relaxed);
    let settings = Settings {
        end: End::Receiver,
        operation: String::new(),
        controller_key: [0; 32].into(),
        listen: [127, 0, 0, 1].into(),
        folders: vec![("data".into(), VOLUME.into())],
        devices: vec![("disk".into(), "tree/disk".into())],
        fresh: false,
        silence: Settings::SILENCE,
        settle: Settings::SETTLE,
        longest_write: Settings::LONGEST_WRITE,
    };
    let volumes = settings.open_volumes().unwrap();
    let receiver = Receiver::new(&settings, volumes, Spill::new().unwrap());
    // Taking the volume over drops the hard link, which moves the ctime outside.
    play(&receiver, 1, &mut &[][..]);
    let before = outside(Path::new("tree"));
    // A refusal ends a pass, and the rest goes to the next.
    for number in 2..10 {
        if !input.is_empty() {
            play(&receiver, number, &mut input);
        }
    }
    assert_eq!(outside(Path::new("tree")), before);
    assert!(PEAK.load(Relaxed) - heap < MOST_HEAP);
}

fn play(receiver: &Receiver, number: u32, input: &mut &[u8]) {
    let pass = Pass {
        number,
        last: true,
        rehash: number == 4,
        rate: None,
    };
    let session = receiver.expect(pass, [0; 32]).unwrap();
    let mut lanes = [(); 2].map(|()| Lane::new(receiver, &session));
    let volumes = "folder data, device disk";
    lanes[0].handle(Request::Begin { volumes }).unwrap();
    while let Ok(((lane, request), rest)) = postcard::take_from_bytes::<(u8, Request)>(input) {
        *input = rest;
        if lanes[usize::from(lane % 2)].handle(request).is_err() {
            return;
        }
    }
    *input = &[];
}

/// In `tree`, a small file system that the script mounts.
fn plant_traps() {
    for folder in [VOLUME, "tree/o"] {
        fs::remove_dir_all(folder).ok();
        fs::create_dir_all(Path::new(folder).join("d")).unwrap();
    }
    fs::write("tree/disk", [1; 100_000]).unwrap();
    fs::write("tree/o/f", "precious").unwrap();
    fs::write("tree/volume/d/f", "old").unwrap();
    fs::hard_link("tree/o/f", "tree/volume/h").unwrap();
    let absolute = fs::canonicalize("tree/o").unwrap();
    for (link, target) in [
        ("l", Path::new("../o")),
        ("m", Path::new("../o/f")),
        ("d/u", Path::new("../..")),
        ("a", &absolute),
    ] {
        symlink(target, Path::new(VOLUME).join(link)).unwrap();
    }
}

/// All that can change about the paths that are not the receiver's.
fn outside(path: &Path) -> Vec<(PathBuf, String)> {
    let it = path.symlink_metadata().unwrap();
    if path == Path::new(VOLUME) {
        return vec![(path.into(), it.ino().to_string())];
    } else if path == Path::new("tree/disk") {
        return vec![(path.into(), format!("{} {:o}", it.len(), it.mode()))];
    }
    let times = (it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec());
    let attributes = rustix::fs::llistxattr(path, &mut [0; 1024]);
    let contents = it.is_file().then(|| fs::read(path).unwrap());
    let state = (it.ino(), it.mode(), it.nlink(), times, attributes, contents);
    let mut all = vec![(path.into(), format!("{state:?}"))];
    if it.is_dir() {
        all.extend(
            fs::read_dir(path)
                .unwrap()
                .flat_map(|it| outside(&it.unwrap().path())),
        );
    }
    all
}

static HEAP: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

/// libFuzzer's own limit sees only the pages that are touched.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(
            HEAP.fetch_add(layout.size(), Relaxed) + layout.size(),
            Relaxed,
        );
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}
