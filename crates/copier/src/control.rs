//! The controller's side: connect to both movers, introduce them, and poll the pass.

use std::io;
use std::time::Duration;

use socket2::Socket;

use super::failure::Failure;
use super::net::commands::{Command, Hello, Report, VERSION};
use super::net::keys::{Fingerprint, Key};
use super::net::link::{Link, dial, is_refusal};
use reseat_api::mover::{Answer, Cause, End, Order};
use reseat_api::{Findings, Unreadable, printable};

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

/// Opens a byte stream to a mover's port. Any other kind of stream can be carried through a socket pair.
pub type Dial<'a> = dyn Fn(End) -> io::Result<Socket> + Send + Sync + 'a;

/// Starts the pass if it has not started yet, and blocks for up to `patience` until it ends.
pub fn give(key: &ControllerKey, order: &Order, patience: Duration) -> Answer {
    let direct = |end| match end {
        End::Sender => dial(order.sender),
        End::Receiver => dial(order.receiver),
    };
    give_over(&direct, key, order, patience)
}

/// Like [`give`], for movers that are not reached at their addresses.
pub fn give_over(dial: &Dial, key: &ControllerKey, order: &Order, patience: Duration) -> Answer {
    try_give(dial, key, order, patience).unwrap_or_else(|answer| answer)
}

fn try_give(
    dial: &Dial,
    key: &ControllerKey,
    order: &Order,
    patience: Duration,
) -> Result<Answer, Answer> {
    let (pass, number) = (order.pass, order.pass.number);
    let open = |end| Line::open(dial, key, &order.operation, end);
    let sender = (number > 0).then(|| open(End::Sender)).transpose()?;
    let mut receiver = open(End::Receiver)?;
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
        let (tally, digest, findings) = Default::default();
        return Ok(Answer::Done {
            tally,
            digest,
            findings,
        });
    };
    let run = Command::Run {
        pass,
        receiver: (order.receiver, receiver.key),
        patience,
    };
    let (tally, digest, findings) = match sender.ask(&run, patience)? {
        Report::Answer(Answer::Running(tally)) => return Ok(Answer::Running(tally)),
        Report::Answer(Answer::Failed { cause, message }) => return Err(failed(cause, &message)),
        Report::Answer(Answer::Done {
            tally,
            digest,
            findings,
        }) if digest.is_some() == pass.last => (tally, digest, bounded(findings)),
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
    Ok(Answer::Done {
        tally,
        digest,
        findings,
    })
}

/// A mover runs in the tenant's namespace, and its findings end up in a status and on terminals.
fn bounded(mut findings: Box<Findings>) -> Box<Findings> {
    let (not_kept, unreadable) = (&mut findings.not_kept, &mut findings.unreadable);
    // The API server accepts at most 63 bits.
    let limit = |count: &mut u64| *count = (*count).min(i64::MAX as u64);
    not_kept.sort_by_key(|entry| entry.what);
    not_kept.dedup_by_key(|entry| entry.what);
    for entry in not_kept {
        entry.example = printable(&entry.example, 700);
        limit(&mut entry.files);
    }
    unreadable.losses.truncate(Unreadable::MOST_LISTED);
    for loss in &mut unreadable.losses {
        loss.file = printable(&loss.file, 700);
        loss.bytes = printable(&loss.bytes, 50);
        loss.error = printable(&loss.error, 150);
    }
    limit(&mut unreadable.files);
    limit(&mut unreadable.more);
    findings
}

fn failed(cause: Cause, message: &str) -> Answer {
    Failure::new(cause, message).answer()
}

/// A connection to a mover whose operation, role and protocol version have been checked.
pub(super) struct Line {
    pub link: Link,
    end: End,
    pub key: Fingerprint,
}

impl Line {
    pub fn open(
        dial: &Dial,
        key: &ControllerKey,
        operation: &str,
        end: End,
    ) -> Result<Self, Answer> {
        let mut line = Self::open_with(dial, &key.current, operation, end);
        for earlier in &key.earlier {
            if matches!(line, Err(Answer::Stranger(_))) {
                line = Self::open_with(dial, earlier, operation, end);
            }
        }
        line
    }

    fn open_with(dial: &Dial, key: &Key, operation: &str, end: End) -> Result<Self, Answer> {
        let lost = |error| unreachable(end, error);
        let link = dial(end).and_then(|socket| Link::connect(socket, key, None));
        let mut link = link.map_err(lost)?;
        let hello: Hello = link.receive().map_err(lost)?;
        let is_ours = hello.operation == operation && hello.end == end;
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
