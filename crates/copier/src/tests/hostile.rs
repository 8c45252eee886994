//! A sender that is authenticated but sends invalid requests.

use serde_bytes::Bytes;

use super::*;
use crate::control::Line;
use crate::disk::flags::Flags;
use crate::disk::hash::Hash;
use crate::disk::layout::Space;
use crate::disk::omitted::Omitted;
use crate::disk::stat::{Kind, Meta};
use crate::net::commands::Command;
use crate::net::keys::Key;
use crate::net::link::{Link, MAX_MESSAGE_SIZE};
use crate::net::protocol::{At, Join, Listed, MAX_LANES, Reply, Request};

pub fn at(path: &[u8]) -> At<'_> {
    At { volume: 0, path }
}

/// Announces a new pass as the controller, and returns a function that joins it.
fn announce(pair: &mut Pair) -> impl Fn(usize) -> Link + use<> {
    pair.order.pass.number += 1;
    let (key, pass, address) = (Key::random().unwrap(), pair.order.pass, pair.order.receiver);
    let mut line = Line::open(&|_| dial(address), &pair.key, OPERATION, End::Receiver).unwrap();
    let sender = key.fingerprint();
    (line.ask(&Command::Expect { pass, sender }, PATIENCE)).unwrap();
    move |lane| {
        let mut link = Link::connect(dial(address).unwrap(), &key, None).unwrap();
        link.set_deadline(Some(PATIENCE)).unwrap();
        let (number, round) = (pass.number, 1);
        link.send_now(&Join {
            number,
            round,
            lane,
        })
        .unwrap();
        assert_eq!(
            matches!(link.receive(), Ok(Reply::Count(_))),
            lane < MAX_LANES
        );
        link
    }
}

const BEGIN: Request = Request::Begin {
    volumes: "folder data",
    is_tight: false,
};

pub fn open(at: At, size: u64) -> Request {
    Request::Open {
        at,
        size,
        origin: 1,
        flags: Flags::default(),
    }
}

fn is_done(link: &mut Link) -> bool {
    link.send_now(&Request::Flush).is_ok() && matches!(link.receive(), Ok(Reply::Done))
}

/// Sends the requests in a new pass. Returns whether the receiver accepted them all.
pub fn is_accepted(pair: &mut Pair, requests: &[Request]) -> bool {
    let mut link = announce(pair)(1);
    link.send(&BEGIN).unwrap();
    assert!(is_done(&mut link) && matches!(link.receive(), Ok(Reply::Done)));
    requests
        .iter()
        .for_each(|request| link.send(request).unwrap());
    link.send_now(&Request::Flush).is_ok()
        && loop {
            match link.receive() {
                Ok(Reply::Done) => break true,
                Ok(Reply::Failed(_)) | Err(_) => break false,
                Ok(_) => {}
            }
        }
}

fn meta() -> Meta {
    Meta {
        mode: 0o777,
        owner: (geteuid().as_raw(), rustix::process::getegid().as_raw()),
        mtime: (1, 0),
    }
}

/// Every request sequence that can modify the file at a path.
pub fn changes(path: &[u8]) -> Vec<Vec<Request<'_>>> {
    changes_with(path, meta())
}

pub fn changes_with(path: &[u8], meta: Meta) -> Vec<Vec<Request<'_>>> {
    let (at, none) = (at(path), Bytes::new(b""));
    let (xattrs, data, range) = (none, Bytes::new(b"owned"), (0, u64::MAX));
    let (flags, omitted) = (Flags::default(), Omitted::NOTHING);
    let overwrite = |at| {
        let (content, preallocated_to) = (Hash::ZERO, 0);
        vec![
            open(at, 5),
            Request::Write { offset: 0, data },
            Request::Seal {
                meta,
                xattrs,
                content,
                preallocated_to,
                omitted,
            },
        ]
    };
    let file = Listed {
        kind: Kind::File,
        size: 5,
        bytes: 5,
        origin: 2,
        state: None,
    };
    let mut by_rename = vec![
        Request::SetAside { at, origin: 2 },
        Request::Recall {
            at: self::at(b"renamed"),
            file,
            origin: 2,
        },
    ];
    by_rename.extend(overwrite(self::at(b"renamed")));
    let from = Bytes::new(path);
    let by_reflink = vec![
        open(self::at(b"clone"), 8),
        Request::Reflink {
            range: 0..8,
            from,
            from_offset: 0,
        },
    ];
    let mut by_link = overwrite(self::at(b"alias"));
    let (alias, to) = (self::at(b"alias"), Bytes::new(path));
    by_link.insert(0, Request::Link { at: alias, to });
    let (keep, kind, body) = (none, Kind::Fifo, none);
    vec![
        overwrite(at),
        by_link,
        by_rename,
        by_reflink,
        vec![Request::Folder {
            at,
            meta,
            xattrs,
            flags,
            omitted,
        }],
        vec![Request::Prune { at, range, keep }],
        vec![Request::Special {
            at,
            kind,
            body,
            meta,
            xattrs,
            omitted,
        }],
        vec![Request::Remove(at)],
    ]
}

#[test]
fn no_request_reaches_outside_the_volume() {
    unprivileged(send_paths_that_lead_outside);
}

pub fn send_paths_that_lead_outside() {
    let mut pair = Pair::new();
    let (file, outside) = (pair.write("folder/file", "precious"), pair.old.clone());
    fs::hard_link(&file, pair.new.join("twin")).unwrap();
    let before = tree::describe(&outside);
    let absolute = file.to_str().unwrap();
    for (path, is_a_path) in [
        ("twin", true),
        ("to-folder", true),
        ("to-folder/file", true),
        ("to-file", true),
        ("../old/folder/file", false),
        ("a/../../old/folder", false),
        ("..", false),
        ("a//b", false),
        ("a\0b", false),
        (absolute, false),
    ] {
        for requests in changes(path.as_bytes()) {
            let plant = |name: &'static str, target: &'static str| Request::Special {
                at: at(name.as_bytes()),
                kind: Kind::Symlink,
                body: Bytes::new(target.as_bytes()),
                meta: meta(),
                xattrs: Bytes::new(b""),
                omitted: Omitted::NOTHING,
            };
            let links = [
                plant("to-folder", "../old/folder"),
                plant("to-file", "../old/folder/file"),
            ];
            assert!(is_accepted(&mut pair, &links));
            let accepted = is_accepted(&mut pair, &requests);
            assert!(is_a_path || !accepted, "{requests:?}");
            assert_eq!(tree::describe(&outside), before, "{requests:?}");
        }
    }
}

#[test]
fn sizes_and_offsets_are_validated() {
    let mut pair = Pair::new();
    let (at, data) = (at(b"file"), Bytes::new(b"data"));
    let open = |size| open(at, size);
    let block = |offset| Request::Write { offset, data };
    let zeros = |range| Request::Zeros {
        range,
        space: Space::Written,
        was: None,
    };
    let segment = |holes_from, segment| Request::Segment {
        at,
        holes_from,
        segment,
    };
    let deep = "a/".repeat(600) + "a";
    for requests in [
        vec![block(0)],
        vec![open(3), block(0)],
        vec![open(4), block(u64::MAX)],
        vec![open(100), block(1)],
        vec![open(4), zeros(0..5)],
        vec![open(4), zeros(0..0)],
        vec![open(4), Request::Read(1)],
        vec![open(4), Request::Pages(Bytes::new(&[0xff; 8]))],
        vec![open(1 << 30), segment(0, 0), zeros(0..1 << 30)],
        vec![open(1 << 30), Request::Reserve(0..1 << 30)],
        vec![open(u64::MAX)],
        vec![open(1 << 30), block(0)],
        vec![open(1 << 30), segment(0, u64::MAX)],
        vec![open(1 << 30), segment(2, 1)],
        vec![Request::Remove(At { volume: 1, ..at })],
        vec![Request::Remove(self::at(b""))],
        vec![Request::Remove(self::at(deep.as_bytes()))],
        vec![Request::Agree(data)],
        vec![
            open(2 << 20),
            segment(0, 0),
            Request::Remove(at),
            Request::Check(Hash::ZERO),
        ],
    ] {
        assert!(!is_accepted(&mut pair, &requests), "{requests:?}");
    }
    pair.last();
}

#[test]
fn nothing_is_written_before_a_pass_begins_or_after_the_last() {
    let mut pair = Pair::new();
    for _ in 0..2 {
        let mut link = announce(&mut pair)(1);
        link.send(&changes(b"file")[0][0]).unwrap();
        assert!(!is_done(&mut link) && !pair.new.join("file").exists());
        pair.last();
    }
    assert_eq!(tree::paths(&pair.new).len(), 1);
}

#[test]
fn a_last_pass_fails_unless_both_ends_have_the_same_digest() {
    let mut pair = Pair::new();
    pair.warm();
    pair.order.pass.last = true;
    let mut link = announce(&mut pair)(1);
    for request in [BEGIN, Request::Survey] {
        link.send_now(&request).unwrap();
        link.send_now(&Request::Flush).unwrap();
        assert!(matches!(
            link.receive(),
            Ok(Reply::Done | Reply::NotKept(_))
        ));
        assert!(matches!(link.receive(), Ok(Reply::Done)));
    }

    link.send(&Request::Agree(Bytes::new(&[0; 16]))).unwrap();
    link.send_now(&Request::Flush).unwrap();

    let answer = format!("{:?}", link.receive::<Reply>());
    assert!(answer.contains("different digests"), "{answer}");
}

#[test]
fn messages_and_connections_are_limited() {
    let mut pair = Pair::new();
    for is_compressed in [false, true] {
        let mut link = announce(&mut pair)(1);
        if is_compressed {
            link.compress().unwrap();
        }
        let (at, range, keep) = (at(b""), (0, 0), vec![0; MAX_MESSAGE_SIZE]);
        let keep = Bytes::new(&keep);
        link.send_now(&Request::Prune { at, range, keep }).ok();
        let reply = link.receive::<Reply>();
        assert!(
            matches!(reply, Ok(Reply::Failed(failure)) if failure.message.contains("a message of"))
        );
    }

    let join = announce(&mut pair);
    let (mut first, mut second) = (join(1), join(1));
    assert!(is_done(&mut second) && !is_done(&mut first));
    assert!(!is_done(&mut join(MAX_LANES)));
}
