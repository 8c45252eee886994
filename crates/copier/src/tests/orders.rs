//! Orders from the controller, and their authentication.

use super::*;
use crate::net::keys::Key;
use crate::net::link::{Link, is_refusal};

#[test]
fn a_key_is_derived_from_the_secret_and_the_operation() {
    let of = |secret: &[u8], uid| ControllerKey::derive(secret, uid).unwrap().fingerprint();
    assert_eq!(of(b"a", "bc"), of(b"a", "bc"));
    assert_ne!(of(b"a", "bc"), of(b"ab", "c"));
    assert_ne!(of(b"a", "bc"), of(b"a", "bd"));
    assert!(ControllerKey::derive(b"", "a").is_err());
}

#[test]
fn movers_accept_only_their_own_key_and_operation() {
    let mut pair = Pair::new();
    pair.write("file", "data");
    let other = ControllerKey::derive(b"other", OPERATION).unwrap();
    let stranger = Answer::Stranger;
    let mut order = pair.order.clone();
    // Pass 0 involves only the receiver.
    for (number, end) in [(0, End::Receiver), (1, End::Sender)] {
        order.pass.number = number;
        assert_eq!(give(&other, &order, PATIENCE), stranger(end));
    }

    let real = pair.order.receiver;
    pair.order.receiver = pair.order.sender;
    assert_eq!(pair.ask(PATIENCE), stranger(End::Receiver));
    pair.settings.operation = "another".into();
    pair.order.receiver = pair.start(End::Receiver);
    assert_eq!(pair.ask(PATIENCE), stranger(End::Receiver));
    pair.order.receiver = address();
    let answer = pair.ask(PATIENCE);
    assert!(matches!(answer, Answer::Unreachable { end, .. } if end == End::Receiver));
    assert!(!pair.new.join("file").exists());

    pair.order.receiver = real;
    pair.warm();
    let mut link = Link::connect(dial(real).unwrap(), &Key::random().unwrap(), None).unwrap();
    assert!(is_refusal(&link.receive::<u8>().unwrap_err()));
    assert!(Link::connect(dial(real).unwrap(), &pair.key.current, Some([0; 32])).is_err());
}

#[test]
fn an_answer_is_for_exactly_the_requested_pass() {
    let mut pair = Pair::new();
    pair.write("file", "one");
    pair.warm();
    let second = pair.next(false, PATIENCE);
    pair.write("file", "two");
    assert_eq!(pair.ask(PATIENCE), second);
    assert_eq!(fs::read(pair.new.join("file")).unwrap(), b"one");

    pair.order.pass.last = true;
    assert_failed(&pair.ask(PATIENCE), Cause::Disconnected, "another kind");
    pair.order.pass.number = 1;
    assert_failed(&pair.ask(PATIENCE), Cause::Disconnected, "superseded");
    pair.order.pass.number = 2;
    pair.last();
    pair.order.receiver = pair.start(End::Receiver);
    assert_failed(&pair.ask(PATIENCE), Cause::Disconnected, "replaced");
}

#[test]
fn a_failed_pass_stays_failed() {
    unprivileged(|| {
        let mut pair = Pair::new();
        tree::chmod(&pair.old, 0);
        pair.fails(false, Cause::Unreadable, "the root folder");
        tree::chmod(&pair.old, 0o700);
        assert_failed(&pair.ask(PATIENCE), Cause::Unreadable, "the root folder");
    });
}

#[test]
fn a_new_pass_interrupts_a_rate_limited_one() {
    let mut pair = Pair::new();
    pair.write("file", noise(1, 2 * MIB));
    pair.order.pass.rate = Some(10);
    let answer = pair.next(false, Duration::from_millis(300));
    assert!(matches!(answer, Answer::Running(tally) if tally.sent_bytes == 0));
    pair.order.pass.rate = None;
    pair.last();
}

#[test]
fn after_the_last_pass_the_receiver_answers_and_never_writes() {
    let mut pair = Pair::new();
    pair.write("file", "data");
    let (tally, digest) = pair.last();
    assert_eq!(assert_done(&pair.ask(Duration::ZERO)), tally);
    // As when the answer was lost, and the controller tries the next number.
    assert_eq!(pair.last().1, digest);

    let before = tree::describe(&pair.new);
    pair.write("file", "news");
    pair.fails(false, Cause::Unwritable, "takes no more writes");
    pair.fails(true, Cause::StillWritten, "has changed");
    assert_eq!(tree::describe(&pair.new), before);
}

#[test]
fn a_mover_does_not_start_with_invalid_volumes() {
    let pair = Pair::prepare();
    let file = pair.write("file", "");
    let named = |path: &Path| vec![("data".to_string(), path.to_path_buf())];
    for (folders, devices, words) in [
        (vec![], vec![], "give a --volume"),
        (named(&file), vec![], "Not a directory"),
        (vec![], named(&pair.old), "not a block device"),
        (named(&pair.old), named(&file), "given twice"),
    ] {
        let settings = Settings {
            folders,
            devices,
            ..pair.settings.clone()
        };
        let error = format!("{:#}", Mover::start(&settings).unwrap_err());
        assert!(error.contains(words), "{error}");
    }
}
