//! The signals that ask a long-running command to stop. Each is caught from the moment that it is asked for.

use std::io;

#[cfg(unix)]
mod system {
    pub use tokio::signal::unix::{Signal as Interrupt, Signal as Terminate};
    use tokio::signal::unix::{SignalKind, signal};

    pub fn interrupt() -> std::io::Result<Interrupt> {
        signal(SignalKind::interrupt())
    }

    pub fn terminate() -> std::io::Result<Terminate> {
        signal(SignalKind::terminate())
    }
}

#[cfg(windows)]
mod system {
    pub use tokio::signal::windows::{CtrlBreak as Terminate, CtrlC as Interrupt};
    pub use tokio::signal::windows::{ctrl_break as terminate, ctrl_c as interrupt};
}

pub use system::interrupt;

pub struct Signals {
    terminate: system::Terminate,
    interrupt: system::Interrupt,
}

impl Signals {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            terminate: system::terminate()?,
            interrupt: system::interrupt()?,
        })
    }

    pub async fn next(&mut self) {
        tokio::select! { _ = self.terminate.recv() => {}, _ = self.interrupt.recv() => {} }
    }
}
