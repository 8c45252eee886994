//! The first inputs of `sandbox/fuzz/run.sh receiver`. After a change to the protocol, `UPDATE_SEEDS=1`
//! writes them again.

use serde_bytes::Bytes;

use super::hostile::{at, changes_with, open};
use super::*;
use crate::disk::flags::Flags;
use crate::disk::hash::Hash;
use crate::disk::layout::Space;
use crate::disk::stat::{Kind, Meta};
use crate::net::protocol::{At, Demand, Listed, Request};

const SEEDS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../sandbox/fuzz/receiver.seeds"
);

#[rustfmt::skip]
fn sequences() -> Vec<Vec<Request<'static>>> {
    use Request::*;
    let meta = Meta { mode: 0o640, owner: (0, 0), mtime: (1, 0) };
    let (file, disk, data) = (at(b"d/f"), At { volume: 1, path: b"" }, Bytes::new(b"data"));
    let listed = Listed { kind: Kind::File, size: 3, bytes: 3, origin: 7, state: None };
    let fit = |volume, bytes| Fit { volume, demand: Demand { bytes, ..Demand::default() }, root_is_data: true };
    let zeros = |space, was| Zeros { range: 4096..8192, space, was };
    let segment = |at, segment| Segment { at, holes_from: 0, segment };
    let paths = [&b"d/f"[..], b"l/f", b"m", b"h", b"d/u/o/f"].into_iter();
    let mut all = Vec::from_iter(paths.flat_map(|path| changes_with(path, meta)));
    all.extend([
        vec![Compare { at: file, file: listed, is_repeat: false }, Remove(at(b"d")), CountSetAside(0), Recall { at: at(b"n"), file: listed, origin: 7 }, fit(0, 3)],
        vec![Prepare { at: file, flags: Flags::default() }, Ask(file), open(file, 9000), Pages(Bytes::new(&[0; 8])), Read(0), zeros(Space::Preallocated, None)],
        vec![open(file, 1 << 40), segment(file, 2), Check(Hash::ZERO), segment(file, 0), Reserve(0..1 << 20), Write { offset: 0, data }, zeros(Space::Written, Some(Space::Hole)), Flush, Check(Hash::ZERO)],
        vec![fit(1, 70_000), open(disk, 70_000), segment(disk, 0), zeros(Space::Hole, None), Write { offset: 0, data }, Check(Hash::ZERO)],
        vec![LeaveOut(file), fit(0, 0), Survey, Agree(Bytes::new(&[0; 32]))],
    ]);
    all
}

#[test]
fn the_seeds_are_requests_of_the_present_protocol() {
    let line = |requests: &Vec<Request>| {
        let bytes = requests
            .iter()
            .flat_map(|request| postcard::to_stdvec(&(0_u8, request)).unwrap());
        bytes
            .map(|byte| format!("\\x{byte:02x}"))
            .collect::<String>()
            + "\n"
    };
    let seeds: String = sequences().iter().map(line).collect();
    if std::env::var_os("UPDATE_SEEDS").is_some() {
        fs::write(SEEDS, &seeds).unwrap();
    }
    assert!(
        fs::read_to_string(SEEDS).unwrap() == seeds,
        "run this with UPDATE_SEEDS=1"
    );
}
