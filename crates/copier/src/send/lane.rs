//! One of the sender's connections to the receiver. It reconnects when it is lost.

use std::io;
use std::time::{Duration, Instant};

use super::{Round, Run, Sender};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::disk::layout::Layout;
use crate::failure::{Failure, Form, Result};
use crate::net::link::{Link, dial, lost};
use crate::net::protocol::{Join, Reply, Request, Verdict};

/// How often in a row a connection may be lost soon after it was made, with nothing written in between.
const FRUITLESS_ATTEMPTS: u32 = 30;
const BETWEEN_DIALS: Duration = Duration::from_millis(100);

pub struct Lane<'a> {
    sender: &'a Sender,
    run: &'a Run,
    round: &'a Round,
    number: usize,
    link: Option<Link>,
    /// What the receiver had written in this pass when the lane last connected.
    written_bytes: u64,
}

/// A lane with the buffer that it reads into.
pub struct Worker<'a> {
    pub lane: Lane<'a>,
    pub buffer: Buffer,
}

/// What the receiver has of a small file or a segment.
#[derive(Default)]
pub struct Theirs {
    pub leaves: Vec<Hash>,
    pub layout: Layout,
}

impl<'a> Lane<'a> {
    pub fn new(sender: &'a Sender, run: &'a Run, round: &'a Round, number: usize) -> Self {
        Self {
            sender,
            run,
            round,
            number,
            link: None,
            written_bytes: 0,
        }
    }

    fn connect(&mut self) -> Result {
        let ((address, key), is_relayed) = (self.run.receiver, self.run.pass.relayed);
        let unreachable = |error: io::Error| Failure {
            form: Form::LostConnection,
            ..Failure::disconnected(format!(
                "the sender cannot reach the receiver at {address}: {error}"
            ))
        };
        let socket = match is_relayed {
            true => self.sender.relayed.dial(),
            false => dial(address),
        };
        let socket = socket.map_err(unreachable)?;
        self.round.stop.watch(self.number, &socket)?;
        let mut link = Link::connect(socket, &self.sender.key, Some(key)).map_err(unreachable)?;
        if is_relayed {
            link.compress().map_err(lost)?;
        }
        let join = Join {
            number: self.run.pass.number,
            round: self.round.number,
            lane: self.number,
        };
        link.set_deadline(None).map_err(lost)?;
        link.send_now(&join).map_err(lost)?;
        self.link = Some(link);
        self.keep_time()?;
        self.written_bytes = self.count()?;
        Ok(())
    }

    /// Only the heartbeat has a timeout. The other lanes may wait for a slow disk.
    fn keep_time(&mut self) -> Result {
        let timeout = (self.number == 0).then_some(self.sender.silence);
        self.link()?.set_deadline(timeout).map_err(lost)
    }

    pub fn connect_within(&mut self, time: Duration) -> Result {
        let deadline = Instant::now() + time;
        loop {
            match self.connect() {
                Err(failure)
                    if failure.form == Form::LostConnection && Instant::now() < deadline =>
                {
                    self.round
                        .stop
                        .sleep_until(Instant::now() + BETWEEN_DIALS)?;
                }
                result => return result,
            }
        }
    }

    /// Runs `job`, which must end with a reply from the receiver, and runs it again on a new connection if
    /// the old one is lost. Its second argument says whether it has run before.
    pub fn retrying<T>(&mut self, mut job: impl FnMut(&mut Self, bool) -> Result<T>) -> Result<T> {
        let (mut fruitless, mut is_repeat) = (0, false);
        loop {
            let written_before = self.written_bytes;
            if self.link.is_none() {
                self.connect_within(self.sender.silence)?;
            }
            let started = Instant::now();
            let failure = match job(self, is_repeat) {
                Err(failure) if failure.form == Form::LostConnection => failure,
                result => return result,
            };
            self.round.stop.check()?;
            (self.link, is_repeat) = (None, true);
            let has_lasted = started.elapsed() > self.sender.silence / 10;
            fruitless = if has_lasted || self.written_bytes > written_before {
                0
            } else {
                fruitless + 1
            };
            if fruitless > FRUITLESS_ATTEMPTS {
                return Err(failure);
            }
            tracing::debug!("lane {} reconnects: {}", self.number, failure.message);
        }
    }

    /// Sends heartbeats until the round stops.
    pub fn send_heartbeats(mut self) -> Result {
        let (stop, silence) = (&self.round.stop, self.sender.silence);
        loop {
            self.retrying(|lane, _| {
                let started = Instant::now();
                lane.keep_time()?;
                lane.settle().inspect_err(|_| {
                    // The other connections are probably just as silent.
                    if started.elapsed() >= silence {
                        stop.close_sockets();
                    }
                })
            })?;
            stop.sleep_until(Instant::now() + silence / 10)?;
        }
    }

    fn link(&mut self) -> Result<&mut Link> {
        (self.link.as_mut()).ok_or_else(|| lost(io::ErrorKind::NotConnected.into()))
    }

    pub fn send(&mut self, request: &Request) -> Result {
        self.link()?.send(request).map_err(lost)
    }

    pub fn flush(&mut self) -> Result {
        self.link()?.send_now(&Request::Flush).map_err(lost)
    }

    fn reply(&mut self) -> Result<Reply> {
        match self.link()?.receive().map_err(lost)? {
            Reply::Failed(failure) => Err(Failure {
                form: Form::Sentence,
                ..failure
            }),
            reply => Ok(reply),
        }
    }

    fn count(&mut self) -> Result<u64> {
        match self.reply()? {
            Reply::Count(count) => Ok(count),
            _ => Err(Failure::protocol("no count")),
        }
    }

    pub fn verdict(&mut self) -> Result<Verdict> {
        match self.reply()? {
            Reply::Verdict(verdict) => Ok(verdict),
            _ => Err(Failure::protocol("no verdict")),
        }
    }

    pub fn theirs(&mut self) -> Result<Theirs> {
        match self.reply()? {
            Reply::Leaves(leaves, runs) => Ok(Theirs {
                leaves: Hash::unpack(&leaves),
                layout: Layout::from_runs(runs),
            }),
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

    pub fn ask_for_bytes(&mut self, request: &Request) -> Result<Vec<u8>> {
        match self.ask(request)? {
            Reply::Bytes(bytes) => Ok(bytes),
            _ => Err(Failure::protocol("no bytes")),
        }
    }

    /// A job that sends one request for each item.
    pub fn send_each<'r, T>(
        &mut self,
        items: &'r [T],
        request: impl Fn(&'r T) -> Request<'r>,
    ) -> Result {
        self.retrying(|lane, _| {
            (items.iter()).try_for_each(|item| lane.send(&request(item)))?;
            lane.settle()
        })
    }
}
