//! A sender that is authenticated but sends invalid requests.

use serde_bytes::Bytes;

use super::*;
use crate::control::Line;
use crate::disk::hash::Hash;
use crate::disk::stat::{Kind, Meta};
use crate::net::keys::Key;
use crate::net::link::{Link, MAX_MESSAGE_SIZE};
use crate::net::protocol::{At, Command, Join, LANES, Reply, Request};

fn at(path: &[u8]) -> At<'_> {
    At { volume: 0, path }
}

/// Announces a new pass as the controller, and returns a function that joins it.
fn announce(pair: &mut Pair) -> impl Fn() -> Link + use<> {
    pair.order.pass.number += 1;
    let (key, pass, address) = (Key::random().unwrap(), pair.order.pass, pair.order.receiver);
    let mut line = Line::open(&pair.key, &pair.order, End::Receiver, address).unwrap();
    let sender = key.fingerprint();
    (line.ask(&Command::Expect { pass, sender }, PATIENCE)).unwrap();
    move || {
        let mut link = Link::connect(address, &key, None).unwrap();
        link.set_deadline(Some(PATIENCE)).unwrap();
        let (number, is_heartbeat) = (pass.number, false);
        link.send_now(&Join {
            number,
            is_heartbeat,
        })
        .unwrap();
        link
    }
}

fn is_done(link: &mut Link) -> bool {
    link.send_now(&Request::Flush).is_ok() && matches!(link.receive(), Ok(Reply::Done))
}

/// Sends the requests in a new pass. Returns whether the receiver accepted them all.
pub fn is_accepted(pair: &mut Pair, requests: &[Request]) -> bool {
    let (mut link, volumes) = (announce(pair)(), "folder data");
    link.send(&Request::Begin { volumes }).unwrap();
    assert!(is_done(&mut link) && matches!(link.receive(), Ok(Reply::Done)));
    requests
        .iter()
        .for_each(|request| link.send(request).unwrap());
    is_done(&mut link)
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
    let (at, meta, none) = (at(path), meta(), Bytes::new(b""));
    let (xattrs, data, range) = (none, Bytes::new(b"owned"), (0, u64::MAX));
    let overwrite = |at| {
        let (size, index, content) = (5, 0, Hash::ZERO);
        vec![
            Request::Open { at, size },
            Request::Block { index, data },
            Request::Seal {
                meta,
                xattrs,
                content,
            },
        ]
    };
    let mut by_link = overwrite(self::at(b"alias"));
    let (alias, to) = (self::at(b"alias"), Bytes::new(path));
    by_link.insert(0, Request::Link { at: alias, to });
    let (keep, kind, body) = (none, Kind::Fifo, none);
    vec![
        overwrite(at),
        by_link,
        vec![Request::Folder { at, meta, xattrs }],
        vec![Request::Prune { at, range, keep }],
        vec![Request::Special {
            at,
            kind,
            body,
            meta,
            xattrs,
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
    let open = |size| Request::Open { at, size };
    let block = |index| Request::Block { index, data };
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
        let mut link = announce(&mut pair)();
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
    let (mut link, volumes) = (announce(&mut pair)(), "folder data");
    for request in [Request::Begin { volumes }, Request::Survey] {
        link.send(&request).unwrap();
        assert!(is_done(&mut link) && matches!(link.receive(), Ok(Reply::Done)));
    }

    link.send(&Request::Agree(Bytes::new(&[0; 16]))).unwrap();
    link.send_now(&Request::Flush).unwrap();

    let answer = format!("{:?}", link.receive::<Reply>());
    assert!(answer.contains("different digests"), "{answer}");
}

#[test]
fn messages_and_connections_are_limited() {
    let mut pair = Pair::new();
    let mut link = announce(&mut pair)();
    let (at, range, keep) = (at(b""), (0, 0), vec![0; MAX_MESSAGE_SIZE]);
    let keep = Bytes::new(&keep);
    link.send_now(&Request::Prune { at, range, keep }).ok();
    let reply = link.receive::<Reply>();
    assert!(
        matches!(reply, Ok(Reply::Failed(failure)) if failure.message.contains("a message of"))
    );

    let (join, mut links) = (announce(&mut pair), Vec::new());
    for count in 1..=LANES + 2 {
        links.push(join());
        assert_eq!(is_done(&mut links[count - 1]), count <= LANES + 1);
    }
}
