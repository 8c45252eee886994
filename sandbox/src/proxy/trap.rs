//! Stopping one request until a test says what becomes of it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::Call;
use crate::process::lock;
use crate::wait::eventually;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The API server has not seen the request.
    Before,
    /// The API server has accepted it, and the client does not know.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Pass,
    /// The connection closes without an answer.
    HangUp,
    /// The proxy answers with this status code in the API server's stead.
    Answer(u16),
}

/// Catches one request. Dropping it lets that pass, or disarms it.
pub struct Trap {
    sprung: Arc<AtomicBool>,
    fate: watch::Sender<Option<Fate>>,
}

impl Trap {
    pub fn is_sprung(&self) -> bool {
        self.sprung.load(Ordering::Acquire)
    }

    #[track_caller]
    pub fn await_sprung(&self) {
        eventually("the proxy has caught the request", || self.is_sprung());
    }

    /// Decides the fate of the request that it holds, or will catch.
    pub fn decide(&self, fate: Fate) {
        self.fate.send_replace(Some(fate));
    }
}

struct Armed {
    at: Moment,
    test: Box<dyn FnMut(&Call) -> bool + Send>,
    sprung: Arc<AtomicBool>,
    fate: watch::Receiver<Option<Fate>>,
}

#[derive(Default)]
pub(super) struct Traps(Mutex<Vec<Armed>>);

impl Traps {
    pub fn set(&self, at: Moment, test: impl FnMut(&Call) -> bool + Send + 'static) -> Trap {
        let (sprung, fate) = (Arc::<AtomicBool>::default(), watch::Sender::default());
        lock(&self.0).push(Armed {
            at,
            test: Box::new(test),
            sprung: sprung.clone(),
            fate: fate.subscribe(),
        });
        Trap { sprung, fate }
    }

    /// Waits for as long as a trap holds the request.
    pub async fn fate_of(&self, call: &Call, now: Moment) -> Fate {
        let is_set = |it: &Armed| it.fate.has_changed().is_ok();
        let catches = |it: &mut Armed| it.at == now && is_set(it) && (it.test)(call);
        let Some(mut trap) = lock(&self.0).extract_if(.., catches).next() else {
            return Fate::Pass;
        };
        trap.sprung.store(true, Ordering::Release);
        let decided = trap.fate.wait_for(Option::is_some).await;
        decided.ok().and_then(|fate| *fate).unwrap_or(Fate::Pass)
    }
}
