//! A pass runs over any stream, and outlasts the loss of one.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::copies::patch;
use super::proxy::{Proxy, Then, keep_cutting};
use super::*;
use crate::{Dial, Relay, Socket};

#[test]
fn a_pass_that_makes_progress_outlasts_any_number_of_lost_connections() {
    let mut pair = Pair::new();
    let large = pair.write("large", noise(1, 12 * MIB));
    (0..300).for_each(|n| _ = pair.write(&format!("folder/{n}"), noise(n, 20_000)));
    let cuts = keep_cutting(&mut pair, 1, 100_000..300_000);
    let first = pair.warm();
    assert!(cuts.load(Relaxed) > 50, "{cuts:?}");
    assert_eq!((first.files, first.done_bytes), (303, first.total_bytes));
    sh(&pair.old, "mv folder moved; ln large twin");
    patch(&large, 0, &noise(2, MIB));
    pair.last();
}

#[test]
fn a_pass_ends_if_no_connection_lasts_long_enough_to_get_anywhere() {
    let mut pair = Pair::new();
    pair.write("large", noise(1, 2 * MIB));
    keep_cutting(&mut pair, 1, 5000..6000);
    pair.fails(false, Cause::Disconnected, "between the movers");
}

fn impatient() -> Pair {
    let mut pair = Pair::prepare();
    pair.settings.silence = Duration::from_secs(2);
    pair.started()
}

#[test]
fn silent_connections_are_replaced_if_that_is_possible() {
    for is_possible in [true, false] {
        let mut pair = impatient();
        pair.write("file", noise(1, MIB));
        Proxy::hold(&mut pair, false, MIB / 2).decide_on_new(is_possible);
        match is_possible {
            true => _ = assert_done(&pair.ask(PATIENCE)),
            false => assert_failed(&pair.ask(PATIENCE), Cause::Disconnected, "cannot reach"),
        }
    }
}

#[test]
fn new_movers_resume_a_pass_that_was_cut_off() {
    for (files, size) in [(1, 8 * MIB), (16, MIB / 2)] {
        let mut pair = impatient();
        (0..files).for_each(|n| _ = pair.write(&format!("file-{n}"), noise(n, size)));
        Proxy::hold(&mut pair, false, 6 * MIB).release(Then::Cut);
        assert_failed(&pair.ask(PATIENCE), Cause::Disconnected, "");
        // This waits for what the receiver is still writing.
        pair.order.pass.rate = Some(1);
        pair.order.receiver = pair.behind_proxy.take().unwrap();
        pair.next(false, Duration::ZERO);
        until(|| matches!(pair.ask(Duration::ZERO), Answer::Running(tally) if tally.files > 0));
        pair.order.pass.rate = None;
        let mut pair = pair.started();
        assert!((2 << 20..4 << 20).contains(&pair.warm().sent_bytes));
        assert_eq!(pair.last().0.sent_bytes, 0);
    }
}

/// Reaches the movers through Unix sockets, as a port forward might. Counts the bytes to the receiver.
fn tunnel(pair: &Pair, bytes: Arc<AtomicU64>) -> Arc<Dial<'static>> {
    let (sender, receiver) = (pair.order.sender, pair.order.receiver);
    Arc::new(move |end| {
        let far = dial(if end == End::Sender { sender } else { receiver })?;
        let (ours, near) = UnixStream::pair()?;
        let near = Socket::from(near);
        let counters = [(end == End::Receiver).then(|| bytes.clone()), None];
        for ((from, to), counter) in [(&near, &far), (&far, &near)].into_iter().zip(counters) {
            let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
            std::thread::spawn(move || {
                let mut buffer = vec![0; 64 << 10];
                while let Ok(length @ 1..) = io::Read::read(&mut from, &mut buffer) {
                    counter
                        .iter()
                        .for_each(|bytes| _ = bytes.fetch_add(length as u64, Relaxed));
                    if io::Write::write_all(&mut to, &buffer[..length]).is_err() {
                        break;
                    }
                }
                to.shutdown(std::net::Shutdown::Both).ok();
            });
        }
        Ok(ours.into())
    })
}

#[test]
fn movers_that_cannot_reach_each_other_copy_through_a_relay_and_compress() {
    let (pair, bytes) = (Pair::new(), Arc::<AtomicU64>::default());
    pair.write("text", "a row of a table\n".repeat(500_000));
    pair.write("noise", noise(1, MIB));
    let tunnel = tunnel(&pair, bytes.clone());
    let mut order = Order {
        receiver: address(),
        ..pair.order.clone()
    };
    for (number, last) in [(1, false), (2, true)] {
        // The second takes over from the first, as after a restart of the command.
        let _relay = Relay::start(tunnel.clone(), pair.key.clone(), OPERATION).unwrap();
        order.pass = Pass {
            number,
            last,
            relayed: true,
            ..Pass::default()
        };
        assert_done(&give_over(&*tunnel, &pair.key, &order, PATIENCE));
    }
    tree::assert_same(&pair.old, &pair.new);
    assert!(
        (1 << 20..3 << 19).contains(&bytes.load(Relaxed)),
        "{bytes:?}"
    );
}
