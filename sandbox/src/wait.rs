//! Waiting on a condition, with one deadline generous enough for a heavily loaded machine.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

pub const DEADLINE: Duration = Duration::from_secs(150);

/// What a probe answers: `true` or `Some(value)` ends the wait.
pub trait Outcome {
    type Value;
    fn reached(self) -> Option<Self::Value>;
}

impl Outcome for bool {
    type Value = ();
    fn reached(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Outcome for Option<T> {
    type Value = T;
    fn reached(self) -> Option<T> {
        self
    }
}

/// Polls until `probe` is satisfied or fails. `what` completes "waiting until ...".
pub fn until<O: Outcome>(what: &str, mut probe: impl FnMut() -> Result<O>) -> Result<O::Value> {
    let started = Instant::now();
    loop {
        if let Some(value) = probe()?.reached() {
            return Ok(value);
        }
        let waited = started.elapsed();
        if waited > DEADLINE {
            bail!("gave up after {DEADLINE:?} of waiting until {what}");
        }
        sleep((waited / 6).clamp(Duration::from_millis(50), Duration::from_millis(500)));
    }
}

/// [`until`] for tests: panics at the deadline.
#[track_caller]
pub fn eventually<O: Outcome>(what: &str, mut probe: impl FnMut() -> O) -> O::Value {
    match until(what, || Ok(probe())) {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
