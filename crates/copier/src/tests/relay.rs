//! A proxy in front of the receiver. It pauses a pass, so that a test can act in the middle of it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::*;
use reseat_api::mover::PORT;

#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Continue,
    FlipABit,
    Cut,
}

pub struct Relay {
    bytes_left: Mutex<usize>,
    then: OnceLock<Then>,
}

impl Relay {
    /// Starts a pass, and returns once this many bytes have reached the receiver. Open connections
    /// then pause. New ones still work, so the controller can reach the receiver.
    pub fn hold(pair: &mut Pair, last: bool, bytes: usize) -> Arc<Self> {
        let (real, own) = (pair.order.receiver, address());
        let listener = TcpListener::bind((own, PORT)).unwrap();
        pair.order.receiver = own;
        let relay = Arc::new(Self {
            bytes_left: Mutex::new(bytes),
            then: OnceLock::new(),
        });
        let shared = relay.clone();
        std::thread::spawn(move || {
            for near in listener.incoming() {
                let (near, far) = (near.unwrap(), TcpStream::connect((real, PORT)).unwrap());
                let back = (far.try_clone().unwrap(), near.try_clone().unwrap());
                let holder = (!shared.is_holding()).then(|| shared.clone());
                std::thread::spawn(move || carry(near, far, holder));
                std::thread::spawn(move || carry(back.0, back.1, None));
            }
        });
        pair.next(last, Duration::ZERO);
        until(|| relay.is_holding());
        relay
    }

    pub fn release(&self, then: Then) {
        self.then.get_or_init(|| then);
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

fn carry(mut from: TcpStream, mut to: TcpStream, mut holder: Option<Arc<Relay>>) {
    let mut buffer = vec![0; 64 << 10];
    to.set_nodelay(true).unwrap();
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        if let Some(relay) = holder.take_if(|relay| !relay.consume(length)) {
            match relay.then.wait() {
                Then::Continue => {}
                Then::FlipABit => buffer[length - 1] ^= 1,
                Then::Cut => break,
            }
        }
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    to.shutdown(Shutdown::Write).ok();
}
