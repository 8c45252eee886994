//! Carries the streams of movers that cannot reach each other. TLS runs from mover to mover, so the relay
//! can read nothing.
//!
//! The relay keeps a few connections open to the sender, which takes one whenever a lane needs it.

use std::io::{self, Write};
use std::net::Shutdown;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use socket2::Socket;

use super::control::{ControllerKey, Dial, Line};
use super::net::commands::{Command, Report};
use reseat_api::mover::End;

pub const SPARE_CONNECTIONS: usize = 4;
/// An unused connection is replaced this often, because it may have died unnoticed.
const RENEW: Duration = Duration::from_secs(10);
const AFTER_FAILURE: Duration = Duration::from_millis(100);

/// It offers connections until it is dropped.
pub struct Relay {
    _route: Arc<Route>,
}

struct Route {
    dial: Arc<Dial<'static>>,
    key: ControllerKey,
    operation: String,
}

impl Relay {
    pub fn start(
        dial: Arc<Dial<'static>>,
        key: ControllerKey,
        operation: &str,
    ) -> io::Result<Self> {
        let operation = operation.into();
        let route = Arc::new(Route {
            dial,
            key,
            operation,
        });
        for _ in 0..SPARE_CONNECTIONS {
            let route = Arc::downgrade(&route);
            thread::Builder::new().spawn(move || keep_offering(&route))?;
        }
        Ok(Self { _route: route })
    }
}

fn keep_offering(route: &Weak<Route>) {
    // No reference is held while it waits, or the threads would keep each other running.
    let copy = |route: Arc<Route>| {
        (
            route.dial.clone(),
            route.key.clone(),
            route.operation.clone(),
        )
    };
    while let Some((dial, key, operation)) = route.upgrade().map(copy) {
        let line = Line::open(&*dial, &key, &operation, End::Sender).ok();
        if line.is_none_or(|line| offer(line, &*dial).is_err()) {
            thread::sleep(AFTER_FAILURE);
        }
    }
}

fn offer(mut line: Line, dial: &Dial) -> io::Result<()> {
    let Ok(Report::Dial) = line.ask(&Command::Relay, RENEW) else {
        return Err(io::ErrorKind::NotConnected.into());
    };
    let (mut sender, receiver) = (line.link.into_socket()?, dial(End::Receiver)?);
    sender.write_all(&[0])?;
    carry(sender.try_clone()?, receiver.try_clone()?)?;
    carry(receiver, sender)
}

fn carry(from: Socket, mut to: Socket) -> io::Result<()> {
    let copy = move || {
        let mut buffered = io::BufReader::with_capacity(128 << 10, &from);
        io::copy(&mut buffered, &mut to).ok();
        for socket in [&from, &to] {
            socket.shutdown(Shutdown::Both).ok();
        }
    };
    thread::Builder::new().spawn(copy).map(drop)
}
