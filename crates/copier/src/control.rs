//! The controller's side: connect to both movers, introduce them, and poll the pass.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use super::failure::Failure;
use super::net::keys::{Fingerprint, Key};
use super::net::link::{Link, is_refusal};
use super::net::protocol::{Command, Hello, Report, VERSION};
use reseat_api::mover::{Answer, Cause, End, Order};
use reseat_api::printable;

/// The timeout for a mover's reply, on top of any wait that the command asks for.
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// The key that authenticates the controller to one operation's movers.
#[derive(Clone)]
pub struct ControllerKey {
    pub(super) current: Key,
    /// A mover accepts only the key that was current when it was created.
    earlier: Vec<Key>,
}

impl ControllerKey {
    /// The same inputs give the same key, so the movers still accept a restarted controller.
    pub fn derive(secret: &[u8], operation_uid: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(!secret.is_empty(), "the secret for movers' keys is empty");
        let material = [blake3::hash(secret).as_bytes(), operation_uid.as_bytes()].concat();
        let seed = blake3::derive_key("reseat.dev mover controller key 1", &material);
        Ok(Self {
            current: Key::from_seed(&seed)?,
            earlier: Vec::new(),
        })
    }

    /// This key, which falls back to `earlier` if a mover refuses it.
    pub fn or(mut self, earlier: Self) -> Self {
        self.earlier.push(earlier.current);
        self
    }

    pub fn fingerprint(&self) -> String {
        blake3::Hash::from(self.current.fingerprint()).to_string()
    }
}

/// Starts the pass if it has not started yet, and blocks for up to `patience` until it ends.
pub fn give(key: &ControllerKey, order: &Order, patience: Duration) -> Answer {
    try_give(key, order, patience).unwrap_or_else(|answer| answer)
}

fn try_give(key: &ControllerKey, order: &Order, patience: Duration) -> Result<Answer, Answer> {
    let (pass, number) = (order.pass, order.pass.number);
    let sender = (number > 0)
        .then(|| Line::open(key, order, End::Sender, order.sender))
        .transpose()?;
    let mut receiver = Line::open(key, order, End::Receiver, order.receiver)?;
    let expect = Command::Expect {
        pass,
        sender: sender.as_ref().map(|line| line.key).unwrap_or_default(),
    };
    match receiver.ask(&expect, Duration::ZERO)? {
        Report::Expecting => {}
        Report::Answer(Answer::Failed { cause, message }) => return Err(failed(cause, &message)),
        _ => return Err(receiver.unexpected_reply()),
    }
    let Some(mut sender) = sender else {
        let (tally, digest) = Default::default();
        return Ok(Answer::Done { tally, digest });
    };
    let run = Command::Run {
        pass,
        receiver: (order.receiver, receiver.key),
        patience,
    };
    let (tally, digest) = match sender.ask(&run, patience)? {
        Report::Answer(Answer::Running(tally)) => return Ok(Answer::Running(tally)),
        Report::Answer(Answer::Failed { cause, message }) => return Err(failed(cause, &message)),
        Report::Answer(Answer::Done { tally, digest }) if digest.is_some() == pass.last => {
            (tally, digest)
        }
        _ => return Err(sender.unexpected_reply()),
    };
    if pass.last {
        match receiver.ask(&Command::TellDigest { number }, Duration::ZERO)? {
            Report::Digest(found) if found == digest => {}
            Report::Digest(None) => {
                let message = format!("the receiver has not completed pass {number}");
                return Err(failed(Cause::Disconnected, &message));
            }
            Report::Digest(_) => {
                let message = "the two movers report different digests";
                return Err(failed(Cause::Corrupted, message));
            }
            _ => return Err(receiver.unexpected_reply()),
        }
    }
    let digest = digest.map(|digest| printable(&digest, 100));
    Ok(Answer::Done { tally, digest })
}

fn failed(cause: Cause, message: &str) -> Answer {
    Failure::new(cause, message).answer()
}

/// A connection to a mover whose operation, role and protocol version have been checked.
pub(super) struct Line {
    link: Link,
    end: End,
    pub key: Fingerprint,
}

impl Line {
    pub fn open(key: &ControllerKey, order: &Order, end: End, at: IpAddr) -> Result<Self, Answer> {
        let mut line = Self::open_with(&key.current, order, end, at);
        for earlier in &key.earlier {
            if matches!(line, Err(Answer::Stranger(_))) {
                line = Self::open_with(earlier, order, end, at);
            }
        }
        line
    }

    fn open_with(key: &Key, order: &Order, end: End, at: IpAddr) -> Result<Self, Answer> {
        let lost = |error| unreachable(end, error);
        let mut link = Link::connect(at, key, None).map_err(lost)?;
        let hello: Hello = link.receive().map_err(lost)?;
        let is_ours = hello.operation == order.operation && hello.end == end;
        match link.peer() {
            Some(key) if is_ours && hello.version == VERSION => Ok(Self { link, end, key }),
            _ => Err(Answer::Stranger(end)),
        }
    }

    pub fn ask(&mut self, command: &Command, patience: Duration) -> Result<Report, Answer> {
        (self
            .link
            .set_deadline(Some(patience.saturating_add(REPLY_TIMEOUT))))
        .and_then(|()| self.link.send_now(command))
        .and_then(|()| self.link.receive())
        .map_err(|error| unreachable(self.end, error))
    }

    fn unexpected_reply(&self) -> Answer {
        unreachable(self.end, io::Error::other("it sent an unexpected reply"))
    }
}

fn unreachable(end: End, error: io::Error) -> Answer {
    if is_refusal(&error) {
        return Answer::Stranger(end);
    }
    let why = printable(&error.to_string(), 200);
    Answer::Unreachable { end, why }
}
