//! The connections that a [`Relay`](crate::Relay) keeps ready for the sender's lanes.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use socket2::Socket;

use crate::net::commands::Report;
use crate::net::link::Link;
use crate::relay::SPARE_CONNECTIONS;

/// Enough for the relay to open a stream through an API server.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Relayed {
    spares: Mutex<VecDeque<Link>>,
    offered: Condvar,
}

impl Relayed {
    pub fn offer(&self, link: Link) {
        let mut spares = self.spares.lock();
        spares.push_front(link);
        spares.truncate(SPARE_CONNECTIONS);
        self.offered.notify_one();
    }

    /// A stream to the receiver.
    pub fn dial(&self) -> io::Result<Socket> {
        let mut stale = 0;
        loop {
            match self.use_a_spare() {
                // The spares may all be those of a relay that has ended.
                Err(error)
                    if error.kind() != ErrorKind::NotConnected && stale < SPARE_CONNECTIONS =>
                {
                    stale += 1
                }
                result => return result,
            }
        }
    }

    fn use_a_spare(&self) -> io::Result<Socket> {
        let mut spares = self.spares.lock();
        (self.offered).wait_while_for(&mut spares, |spares| spares.is_empty(), PATIENCE);
        let none = || io::Error::new(ErrorKind::NotConnected, "no relay offers a connection");
        let mut link = spares.pop_front().ok_or_else(none)?;
        drop(spares);
        link.set_deadline(Some(PATIENCE))?;
        link.send_now(&Report::Dial)?;
        let mut socket = link.into_socket()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.read_exact(&mut [0])?;
        Ok(socket)
    }
}
