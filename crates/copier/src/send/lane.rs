//! One of the sender's connections to the receiver.

use std::time::Instant;

use super::{Run, Sender};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::failure::{Failure, Form, Result};
use crate::net::link::{Link, lost};
use crate::net::protocol::{Join, Reply, Request};

pub struct Lane {
    pub line: Line,
    pub buffer: Buffer,
}

pub struct Line(Link);

impl Line {
    pub fn join(sender: &Sender, run: &Run, is_heartbeat: bool) -> Result<Self> {
        let (address, key) = run.receiver;
        let mut link = Link::connect(address, &sender.key, Some(key)).map_err(|error| {
            let sentence = format!("the sender cannot reach the receiver at {address}: {error}");
            Failure::disconnected(sentence)
        })?;
        run.stop.watch(link.socket())?;
        link.set_deadline(None).map_err(lost)?;
        let number = run.pass.number;
        link.send_now(&Join {
            number,
            is_heartbeat,
        })
        .map_err(lost)?;
        Ok(Self(link))
    }

    /// Sends heartbeats until the pass stops. The other lanes have no timeout, because they may
    /// wait for a slow disk.
    pub fn send_heartbeats(mut self, sender: &Sender, run: &Run) -> Result {
        loop {
            self.0.set_deadline(Some(sender.silence)).map_err(lost)?;
            self.settle()?;
            run.stop.sleep_until(Instant::now() + sender.silence / 10)?;
        }
    }

    pub fn send(&mut self, request: &Request) -> Result {
        self.0.send(request).map_err(lost)
    }

    pub fn flush(&mut self) -> Result {
        self.0.send_now(&Request::Flush).map_err(lost)
    }

    pub fn reply(&mut self) -> Result<Reply> {
        match self.0.receive().map_err(lost)? {
            Reply::Failed(failure) => Err(Failure {
                form: Form::Sentence,
                ..failure
            }),
            reply => Ok(reply),
        }
    }

    pub fn leaves(&mut self) -> Result<Vec<Hash>> {
        match self.reply()? {
            Reply::Leaves(bytes) => Ok(Hash::unpack(&bytes)),
            _ => Err(Failure::protocol("no leaves")),
        }
    }

    pub fn done(&mut self) -> Result {
        match self.reply()? {
            Reply::Done => Ok(()),
            _ => Err(Failure::protocol("a reply out of turn")),
        }
    }

    /// Waits until the receiver has processed everything that was sent.
    pub fn settle(&mut self) -> Result {
        self.flush()?;
        self.done()
    }

    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        self.send(request)?;
        self.flush()?;
        let reply = self.reply()?;
        self.done().map(|()| reply)
    }
}
