//! Threads that share a stack of jobs, where a job may add more.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::{Condvar, Mutex};

use super::failure::{Failure, Result, Stop};

/// The newest job runs first, so that a walk is depth-first and its stack stays short.
pub struct Pool<J> {
    state: Mutex<State<J>>,
    changed: Condvar,
}

struct State<J> {
    jobs: Vec<J>,
    busy: usize,
}

impl<J: Send> Pool<J> {
    /// Runs each worker on its own thread, until no job is left or one has failed.
    pub fn run<W: Send>(
        workers: &mut [W],
        jobs: Vec<J>,
        stop: &Stop,
        work: impl Fn(&mut W, J, &Self) -> Result + Sync,
    ) -> Result {
        if jobs.is_empty() {
            return stop.check();
        }
        let pool = Self {
            state: Mutex::new(State { jobs, busy: 0 }),
            changed: Condvar::new(),
        };
        std::thread::scope(|scope| {
            for worker in workers {
                scope.spawn(|| {
                    while let Some(job) = pool.take(stop) {
                        if let Err(failure) = guarded(|| work(worker, job, &pool)) {
                            stop.raise(failure);
                        }
                        pool.state.lock().busy -= 1;
                    }
                    pool.changed.notify_all();
                });
            }
        });
        stop.check()
    }

    pub fn push(&self, job: J) {
        self.state.lock().jobs.push(job);
        self.changed.notify_one();
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().jobs.is_empty()
    }

    fn take(&self, stop: &Stop) -> Option<J> {
        let mut state = self.state.lock();
        loop {
            stop.check().ok()?;
            if let Some(job) = state.jobs.pop() {
                state.busy += 1;
                return Some(job);
            }
            if state.busy == 0 {
                return None;
            }
            self.changed.wait(&mut state);
        }
    }
}

/// Turns a panic into a failure. Otherwise the pass would appear to run forever.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Failure::disconnected("a mover panicked; see its log")))
}
