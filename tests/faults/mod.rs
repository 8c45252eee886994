//! reseat behind the sandbox's fault proxy. docs/evidence/safety.md has the method and the figures.

mod etcd_restore;
mod flows;
mod matrix;
mod moves;
mod outcome;
mod races;
mod rig;
mod rolls;
mod stale;
mod traps;
mod trial;
mod upheavals;

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock};
use std::{env, thread};

use reseat_sandbox::proxy::{Break, Call, Fate, Moment, Proxy, Trap};

use self::rig::Rig;
use crate::support::*;
use crate::volumes::{bind, class, volume};

/// A run spends most of its time waiting for the control plane. `FAULT_JOBS` sets another number.
const AT_ONCE: usize = 4;

/// Runs all the cases, several at a time, and then fails with the names of those that did.
fn side_by_side<'a, C: Display + Sync, R: Send + Sync>(
    cases: &'a [C],
    run: impl Fn(&'a C) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = cases.iter().map(|_| OnceLock::new()).collect();
    let queue = Mutex::new(cases.iter().zip(&results));
    let next = || queue.lock().unwrap().next();
    let jobs = env::var("FAULT_JOBS").map_or(AT_ONCE, |it| it.parse().expect("a number"));
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some((case, result)) = next() {
                    match catch_unwind(AssertUnwindSafe(|| run(case))) {
                        Ok(value) => drop(result.set(value)),
                        Err(_) => eprintln!("FAILED {case}"),
                    }
                }
            });
        }
    });
    let failed = cases.iter().zip(&results).filter(|it| it.1.get().is_none());
    let failed: Vec<_> = failed.map(|(case, _)| case.to_string()).collect();
    assert!(failed.is_empty(), "these failed: {failed:#?}");
    results.into_iter().flat_map(OnceLock::into_inner).collect()
}
