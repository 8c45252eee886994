//! A work queue: each key is held once, worked on by one worker at a time, and backs off by itself.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

pub struct Queue<K> {
    state: Mutex<State<K>>,
    changed: Notify,
    longest_backoff: Duration,
}

/// How the work on a key ended.
pub enum Outcome {
    Settled,
    AgainIn(Duration),
    Failed,
}

struct State<K> {
    due: VecDeque<K>,
    timers: BTreeSet<(Instant, K)>,
    entries: HashMap<K, Entry>,
}

#[derive(Default)]
struct Entry {
    /// In `due`, or added to it as soon as its worker is done.
    due: bool,
    running: bool,
    timer: Option<Instant>,
    failures: u32,
}

impl<K: Clone + Ord + Hash> Queue<K> {
    pub fn new(longest_backoff: Duration) -> Self {
        let state = State {
            due: VecDeque::new(),
            timers: BTreeSet::new(),
            entries: HashMap::new(),
        };
        Self {
            state: Mutex::new(state),
            changed: Notify::new(),
            longest_backoff,
        }
    }

    pub fn add(&self, key: K) {
        self.state.lock().add(key);
        self.changed.notify_one();
    }

    pub fn depth(&self) -> usize {
        self.state.lock().due.len()
    }

    /// Forgets everything. Call it only while no worker runs.
    pub fn clear(&self) {
        let mut state = self.state.lock();
        state.due.clear();
        state.timers.clear();
        state.entries.clear();
    }

    /// The next key to work on. The worker must hand it back to [`Self::finish`].
    pub async fn next(&self) -> K {
        loop {
            let changed = self.changed.notified();
            match self.take() {
                Ok(key) => {
                    // Another worker takes over the rest, and the watch on the timers.
                    self.changed.notify_one();
                    return key;
                }
                Err(next_timer) => timeout_at(next_timer, changed).await.ok(),
            };
        }
    }

    fn take(&self) -> Result<K, Instant> {
        let (mut state, now) = (self.state.lock(), Instant::now());
        while let Some((_, key)) = state.timers.first().filter(|(at, _)| *at <= now).cloned() {
            state.add(key);
        }
        let Some(key) = state.due.pop_front() else {
            let next_timer = state.timers.first().map(|(at, _)| *at);
            return Err(next_timer.unwrap_or(now + LONGEST_SLEEP));
        };
        let entry = state.entries.entry(key.clone()).or_default();
        (entry.due, entry.running) = (false, true);
        Ok(key)
    }

    pub fn finish(&self, key: K, outcome: Outcome) {
        let mut state = self.state.lock();
        let mut entry = state.entries.remove(&key).unwrap_or_default();
        let failures = std::mem::take(&mut entry.failures);
        let delay = match outcome {
            Outcome::Settled => None,
            Outcome::AgainIn(delay) => Some(delay.min(LONGEST_SLEEP)),
            Outcome::Failed => {
                entry.failures = failures.saturating_add(1);
                Some((FIRST_BACKOFF * (1 << failures.min(20))).min(self.longest_backoff))
            }
        };
        entry.running = false;
        if entry.due {
            state.due.push_back(key.clone());
        } else if let Some(delay) = delay {
            let at = Instant::now() + delay;
            entry.timer = Some(at);
            state.timers.insert((at, key.clone()));
        } else {
            return;
        }
        state.entries.insert(key, entry);
        self.changed.notify_one();
    }
}

impl<K: Clone + Ord + Hash> State<K> {
    fn add(&mut self, key: K) {
        let entry = self.entries.entry(key.clone()).or_default();
        if let Some(at) = entry.timer.take() {
            self.timers.remove(&(at, key.clone()));
        }
        if !std::mem::replace(&mut entry.due, true) && !entry.running {
            self.due.push_back(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue() -> Queue<&'static str> {
        Queue::new(Duration::from_secs(3600))
    }

    #[test]
    fn a_key_added_while_it_runs_runs_once_more_and_never_twice_at_once() {
        let queue = queue();
        queue.add("a");
        assert_eq!(queue.take(), Ok("a"));
        queue.add("a");
        queue.add("a");
        assert!(queue.take().is_err());
        queue.finish("a", Outcome::Settled);
        assert_eq!(queue.take(), Ok("a"));
        queue.finish("a", Outcome::Settled);
        assert!(queue.state.lock().entries.is_empty());
    }

    #[test]
    fn a_failing_key_backs_off_further_each_time_and_holds_up_no_other() {
        let queue = queue();
        for _ in 0..12 {
            queue.add("failing");
            assert_eq!(queue.take(), Ok("failing"));
            queue.finish("failing", Outcome::Failed);
        }
        queue.add("healthy");
        assert_eq!(queue.take(), Ok("healthy"));
        assert!(queue.take().unwrap_err() > Instant::now() + Duration::from_secs(300));
    }
}
