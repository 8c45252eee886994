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
    pub fn join(sender: &Sender, run: &Run, is_pulse: bool) -> Result<Self> {
        let (address, key) = run.receiver;
        let mut link = Link::connect(address, &sender.key, Some(key)).map_err(|error| {
            let sentence = format!("the sender cannot reach the receiver at {address}: {error}");
            Failure::disconnected(sentence)
        })?;
        run.stop.watch(link.socket())?;
        link.allow(None).map_err(lost)?;
        let number = run.pass.number;
        link.say(&Join { number, is_pulse }).map_err(lost)?;
        Ok(Self(link))
    }

    /// Until the pass stops. The other lanes may wait as long as a disk takes, so they have no
    /// timeout of their own.
    pub fn keep_pulse(mut self, sender: &Sender, run: &Run) -> Result {
        loop {
            self.0.allow(Some(sender.silence)).map_err(lost)?;
            self.settle()?;
            run.stop.sleep_until(Instant::now() + sender.silence / 10)?;
        }
    }

    pub fn send(&mut self, request: &Request) -> Result {
        self.0.send(request).map_err(lost)
    }

    pub fn flush(&mut self) -> Result {
        self.0.say(&Request::Flush).map_err(lost)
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

    /// Waits until the receiver has done all that was sent.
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
