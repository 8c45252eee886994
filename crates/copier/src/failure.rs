//! Why a pass failed, and the flag that stops all its threads.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::net::Shutdown;
use std::sync::OnceLock;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};
use socket2::Socket;

use reseat_api::mover::{Answer, Cause};
use reseat_api::printable;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
    pub form: Form,
}

/// Whether the message is a full sentence. If not, `Volume::with_path` completes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    SystemError,
    Predicate,
    Sentence,
    /// A full sentence about one connection, which a new connection may not have.
    LostConnection,
}

impl Failure {
    pub fn new(cause: Cause, sentence: impl Display) -> Self {
        Self {
            cause,
            message: sentence.to_string(),
            form: Form::Sentence,
        }
    }

    /// A failure whose message lacks its subject. The caller adds the file's path.
    pub fn of_file(cause: Cause, predicate: impl Display) -> Self {
        Self {
            form: Form::Predicate,
            ..Self::new(cause, predicate)
        }
    }

    pub fn disconnected(sentence: impl Display) -> Self {
        Self::new(Cause::Disconnected, sentence)
    }

    pub fn protocol(what: impl Display) -> Self {
        Self::disconnected(format!("the other mover broke the protocol: {what}"))
    }

    pub fn still_written() -> Self {
        let predicate = "changed during the last pass, so something still writes to it";
        Self::of_file(Cause::StillWritten, predicate)
    }

    pub fn read_back_mismatch() -> Self {
        let predicate = "does not read back from the new volume as it was sent";
        Self::of_file(Cause::Corrupted, predicate)
    }

    pub fn answer(&self) -> Answer {
        Answer::Failed {
            cause: self.cause,
            message: printable(&self.message, 1000),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        let cause = match error.kind() {
            StorageFull | QuotaExceeded => Cause::DoesNotFit,
            _ => Cause::Unwritable,
        };
        Self {
            form: Form::SystemError,
            ..Self::new(cause, error)
        }
    }
}

#[cfg(target_os = "linux")]
impl From<rustix::io::Errno> for Failure {
    fn from(errno: rustix::io::Errno) -> Self {
        io::Error::from(errno).into()
    }
}

/// Records the first failure of a round. Later failures are only its consequences.
#[derive(Default)]
pub struct Stop {
    failure: OnceLock<Failure>,
    /// By lane.
    sockets: Mutex<BTreeMap<usize, Socket>>,
    raised: Condvar,
}

impl Stop {
    pub fn raise(&self, failure: Failure) -> Failure {
        let first = self.failure.get_or_init(|| failure).clone();
        let _sleepers = self.sockets.lock();
        self.raised.notify_all();
        first
    }

    /// Like `raise`, but also closes the sockets, which wakes threads that wait for the other mover.
    pub fn hang_up(&self, failure: Failure) -> Failure {
        let first = self.raise(failure);
        self.close_sockets();
        first
    }

    pub fn close_sockets(&self) {
        for socket in std::mem::take(&mut *self.sockets.lock()).into_values() {
            socket.shutdown(Shutdown::Both).ok();
        }
    }

    pub fn check(&self) -> Result {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Registers a lane's socket for `hang_up` to close, and closes its earlier one.
    pub fn watch(&self, lane: usize, socket: &Socket) -> Result {
        let mut sockets = self.sockets.lock();
        self.check()?;
        let socket = socket.try_clone().map_err(Failure::disconnected)?;
        if let Some(earlier) = sockets.insert(lane, socket) {
            earlier.shutdown(Shutdown::Both).ok();
        }
        Ok(())
    }

    pub fn sleep_until(&self, time: Instant) -> Result {
        let mut lock = self.sockets.lock();
        let is_running = |_: &mut _| self.failure.get().is_none();
        self.raised.wait_while_until(&mut lock, is_running, time);
        self.check()
    }
}
