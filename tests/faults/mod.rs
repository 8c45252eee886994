//! reseat behind the sandbox's fault proxy. docs/evidence/safety.md has the method and the figures.

mod disruptions;
mod etcd_restore;
mod flows;
mod matrix;
mod moves;
mod outcome;
mod outcome_tests;
mod races;
mod rig;
mod rolls;
mod runner;
mod stale;
mod traps;

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock};
use std::{env, thread};

use reseat_sandbox::proxy::{Break, Call, Handling, Moment, Proxy, Trap};

use self::rig::Rig;
use crate::support::*;
use crate::volumes::{bind, class, volume};

fn number_from_env(variable: &str, default: usize) -> usize {
    env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

/// Runs all the cases on `jobs` threads, and then fails with the names of those that did. `run`
/// also gets the number of its thread.
fn in_parallel<'a, C: Display + Sync, R: Send + Sync>(
    jobs: usize,
    cases: &'a [C],
    run: impl Fn(usize, &'a C) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = cases.iter().map(|_| OnceLock::new()).collect();
    let queue = Mutex::new(cases.iter().zip(&results));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for job in 0..jobs {
            let run = &run;
            scope.spawn(move || {
                while let Some((case, result)) = next() {
                    match catch_unwind(AssertUnwindSafe(|| run(job, case))) {
                        Ok(value) => drop(result.set(value)),
                        Err(_) => eprintln!("FAILED {case}"),
                    }
                }
            });
        }
    });
    let failed = cases
        .iter()
        .zip(&results)
        .filter(|(_, result)| result.get().is_none());
    let failed: Vec<_> = failed.map(|(case, _)| case.to_string()).collect();
    assert!(failed.is_empty(), "these failed: {failed:#?}");
    results.into_iter().flat_map(OnceLock::into_inner).collect()
}
