//! A proxy between the sender and the receiver. It pauses a pass, so that a test can act in the middle of it,
//! or keeps cutting its connections.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::*;
use reseat_api::mover::PORT;

#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Continue,
    FlipABit,
    /// Close every connection, and each new one.
    Cut,
}

pub struct Proxy {
    bytes_left: Mutex<usize>,
    then: OnceLock<Then>,
    carries_new: OnceLock<bool>,
}

/// Calls `serve` with each connection from the sender, and a new one to the receiver.
fn intercept(pair: &mut Pair, mut serve: impl FnMut(TcpStream, TcpStream) + Send + 'static) {
    let (real, own) = (
        *pair.behind_proxy.get_or_insert(pair.order.receiver),
        address(),
    );
    let listener = TcpListener::bind((own, PORT)).unwrap();
    pair.order.receiver = own;
    std::thread::spawn(move || {
        for near in listener.incoming() {
            serve(near.unwrap(), TcpStream::connect((real, PORT)).unwrap());
        }
    });
}

/// `pass` sees each chunk first, and returns false to close the connection.
fn carry(
    from: &TcpStream,
    to: &TcpStream,
    mut pass: impl FnMut(&mut [u8]) -> bool + Send + 'static,
) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        to.set_nodelay(true).ok();
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !pass(&mut buffer[..length]) {
                from.shutdown(Shutdown::Both).ok();
                break;
            }
            if to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Write).ok();
    });
}

impl Proxy {
    /// Starts a pass, and returns once this many bytes have reached the receiver. All connections then pause.
    pub fn hold(pair: &mut Pair, last: bool, bytes: usize) -> Arc<Self> {
        let proxy = Arc::new(Self {
            bytes_left: Mutex::new(bytes),
            then: OnceLock::new(),
            carries_new: OnceLock::new(),
        });
        let shared = proxy.clone();
        intercept(pair, move |near, far| {
            let mut holder = Some(shared.clone());
            if shared.is_holding()
                && holder
                    .take()
                    .is_some_and(|proxy| !*proxy.carries_new.wait())
            {
                return;
            }
            carry(&far, &near, |_| true);
            carry(&near, &far, move |chunk| {
                let proxy = holder.take_if(|proxy| !proxy.consume(chunk.len()));
                let then = proxy.map_or(Then::Continue, |proxy| *proxy.then.wait());
                chunk[chunk.len() - 1] ^= u8::from(then == Then::FlipABit);
                then != Then::Cut
            });
        });
        pair.next(last, Duration::ZERO);
        until(|| proxy.is_holding());
        proxy
    }

    pub fn release(&self, then: Then) {
        self.decide_on_new(then != Then::Cut);
        self.then.get_or_init(|| then);
    }

    /// The open connections stay paused.
    pub fn decide_on_new(&self, are_carried: bool) {
        self.carries_new.get_or_init(|| are_carried);
    }

    fn is_holding(&self) -> bool {
        *self.bytes_left.lock() == 0
    }

    fn consume(&self, length: usize) -> bool {
        let mut left = self.bytes_left.lock();
        *left = left.saturating_sub(length);
        *left > 0
    }
}

/// Cuts each connection once it has carried a number of bytes from this range, in either direction.
/// Returns the count of cuts.
pub fn keep_cutting(pair: &mut Pair, seed: u64, bytes: Range<usize>) -> Arc<AtomicU32> {
    let (mut random, cuts) = (fastrand::Rng::with_seed(seed), Arc::<AtomicU32>::default());
    let counter = cuts.clone();
    intercept(pair, move |near, far| {
        for (from, to) in [(&near, &far), (&far, &near)] {
            let (mut left, counter) = (random.usize(bytes.clone()), counter.clone());
            carry(from, to, move |chunk| {
                left = left.saturating_sub(chunk.len());
                counter.fetch_add((left == 0).into(), Relaxed);
                left > 0
            });
        }
    });
    cuts
}
