//! Fuzzes the receiver with requests from a sender that has the right key. The input is a sequence of
//! encoded requests, each after a byte that selects its lane. Nothing outside the volume may change,
//! and the heap must stay small.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Lane, Receiver, Request, Settings, Spill};
use reseat_api::mover::{End, Pass};

/// The buffers of the lanes and of a survey use 5 MiB of this.
const MAX_HEAP: usize = 16 << 20;
const VOLUME: &str = "tree/volume";

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn fuzz_receiver(data: *const u8, size: usize) -> i32 {
    check(unsafe { std::slice::from_raw_parts(data, size) });
    0
}

fn check(mut input: &[u8]) {
    create_tree();
    let heap = HEAP.load(Relaxed);
    PEAK.store(heap, Relaxed);
    let settings = Settings {
        end: End::Receiver,
        operation: String::new(),
        controller_key: [0; 32].into(),
        listen: Vec::new(),
        folders: vec![("data".into(), VOLUME.into())],
        devices: vec![("disk".into(), "tree/disk".into())],
        fresh: false,
        silence: Settings::SILENCE,
        settle: Settings::SETTLE,
        longest_write: Settings::LONGEST_WRITE,
    };
    let volumes = settings.open_volumes().unwrap();
    let receiver = Receiver::new(&settings, volumes, Spill::new().unwrap());
    // The first pass removes the hard link, which changes the ctime of the file outside.
    run_pass(&receiver, 1, &mut &[][..]);
    let before = outside(Path::new("tree"));
    // A refused request ends its pass, and the next pass gets the remaining input.
    for number in 2..10 {
        if !input.is_empty() {
            run_pass(&receiver, number, &mut input);
        }
    }
    assert_eq!(outside(Path::new("tree")), before);
    assert!(PEAK.load(Relaxed) - heap < MAX_HEAP);
}

fn run_pass(receiver: &Receiver, number: u32, input: &mut &[u8]) {
    let pass = Pass {
        number,
        last: true,
        rehash: number == 4,
        ..Pass::default()
    };
    let session = receiver.expect(pass, [0; 32]).unwrap();
    let round = session.round(1).unwrap();
    let mut lanes = [(); 2].map(|()| Lane::new(receiver, &session, &round));
    let (volumes, is_tight) = ("folder data, device disk", number == 3);
    lanes[0]
        .handle(Request::Begin { volumes, is_tight })
        .unwrap();
    while let Ok(((lane, request), rest)) = postcard::take_from_bytes::<(u8, Request)>(input) {
        *input = rest;
        if lanes[usize::from(lane % 2)].handle(request).is_err() {
            return;
        }
    }
    *input = &[];
}

/// Creates a volume with links to files outside it, in the small file system that the script mounts.
fn create_tree() {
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

/// The state of every path that the receiver must not change.
fn outside(path: &Path) -> Vec<(PathBuf, String)> {
    let meta = path.symlink_metadata().unwrap();
    if path == Path::new(VOLUME) {
        return vec![(path.into(), meta.ino().to_string())];
    } else if path == Path::new("tree/disk") {
        return vec![(path.into(), format!("{} {:o}", meta.len(), meta.mode()))];
    }
    let times = (
        meta.mtime(),
        meta.mtime_nsec(),
        meta.ctime(),
        meta.ctime_nsec(),
    );
    let attributes = rustix::fs::llistxattr(path, &mut [0; 1024]);
    let contents = meta.is_file().then(|| fs::read(path).unwrap());
    let state = (
        meta.ino(),
        meta.mode(),
        meta.nlink(),
        times,
        attributes,
        contents,
    );
    let mut all = vec![(path.into(), format!("{state:?}"))];
    if meta.is_dir() {
        all.extend(
            fs::read_dir(path)
                .unwrap()
                .flat_map(|entry| outside(&entry.unwrap().path())),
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

// SAFETY: every call is passed to the system's allocator unchanged.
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
