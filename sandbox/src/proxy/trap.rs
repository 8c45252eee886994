//! Holding one request until a test decides its handling.
//!
//! On a busy machine a client may give up on a request, at its deadline or with its Lease. A trap
//! does not depend on that: it catches the request anyway, and until its handling is
//! decided nothing passes by which the client could move on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::Call;
use crate::process::lock;
use crate::wait::eventually;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The API server has not seen the request. Its retries wait behind it.
    Before,
    /// The API server has accepted it, and the client does not know. Its further work waits.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handling {
    Pass,
    /// The connection closes without an answer.
    HangUp,
    /// The proxy answers with this status code instead of the API server.
    Answer(u16),
}

/// Catches one request. Dropping it lets that pass, or disarms it.
pub struct Trap {
    caught: Arc<AtomicBool>,
    handling: watch::Sender<Option<Handling>>,
}

impl Trap {
    pub fn has_caught(&self) -> bool {
        self.caught.load(Ordering::Acquire)
    }

    #[track_caller]
    pub fn await_caught(&self) {
        eventually("the proxy has caught the request", || self.has_caught());
    }

    /// Decides the handling of the request that it holds, or will catch.
    pub fn decide(&self, handling: Handling) {
        self.handling.send_replace(Some(handling));
    }
}

struct Armed {
    at: Moment,
    test: Box<dyn FnMut(&Call) -> bool + Send>,
    caught: Arc<AtomicBool>,
    handling: watch::Receiver<Option<Handling>>,
}

impl Armed {
    fn has_caught(&self) -> bool {
        self.caught.load(Ordering::Acquire)
    }

    fn is_dropped(&self) -> bool {
        self.handling.has_changed().is_err()
    }

    fn holds_back(&mut self, call: &Call) -> bool {
        self.has_caught()
            && match self.at {
                Moment::Before => (self.test)(call),
                Moment::After => call.is_write() && !call.is_housekeeping(),
            }
    }
}

#[derive(Default)]
pub(super) struct Traps(Mutex<Vec<Armed>>);

impl Traps {
    pub fn set(&self, at: Moment, test: impl FnMut(&Call) -> bool + Send + 'static) -> Trap {
        let (caught, handling) = (Arc::<AtomicBool>::default(), watch::Sender::default());
        lock(&self.0).push(Armed {
            at,
            test: Box::new(test),
            caught: caught.clone(),
            handling: handling.subscribe(),
        });
        Trap { caught, handling }
    }

    /// Waits for as long as the request is behind one that a trap holds.
    pub async fn await_turn(&self, call: &Call) {
        let ahead: Vec<_> = (lock(&self.0).iter_mut())
            .filter_map(|trap| trap.holds_back(call).then(|| trap.handling.clone()))
            .collect();
        for handling in ahead {
            decided(handling).await;
        }
    }

    /// Waits for as long as a trap holds the request.
    pub async fn handling_of(&self, call: &Call, now: Moment) -> Handling {
        match self.catch(call, now) {
            Some(handling) => decided(handling).await,
            None => Handling::Pass,
        }
    }

    fn catch(&self, call: &Call, now: Moment) -> Option<watch::Receiver<Option<Handling>>> {
        let mut traps = lock(&self.0);
        traps.retain(|trap| !trap.is_dropped());
        let mut set = (traps.iter_mut()).filter(|trap| trap.at == now && !trap.has_caught());
        let trap = set.find_map(|trap| (trap.test)(call).then_some(trap))?;
        trap.caught.store(true, Ordering::Release);
        Some(trap.handling.clone())
    }
}

async fn decided(mut handling: watch::Receiver<Option<Handling>>) -> Handling {
    let decided = handling.wait_for(Option::is_some).await;
    decided
        .ok()
        .and_then(|handling| *handling)
        .unwrap_or(Handling::Pass)
}
