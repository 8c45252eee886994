//! The real `decide` functions against a small model cluster, under seeded random schedules.
//!
//! The [`model`] holds the real state: an API server, the Kubernetes controllers that matter here, and what
//! people do. The [`reseat`] processes see that state only through lagging watches and fresh reads, and each
//! read and write is a separate step. A [`schedule`] interleaves the steps and injects faults. After every
//! step, the [`invariants`] check what changed, without calling the code under test.
//!
//! `RESEAT_SEEDS=7` or `RESEAT_SEEDS=0..1000000` selects the seeds for `cargo test -p reseat-simulator`. Each
//! seed gives one schedule in each of `random_schedules`, `random_moves` and `random_rolls`.

#![cfg(test)]

mod clean_runs;
mod invariants;
mod model;
mod random;
mod regressions;
mod reseat;
mod schedule;
mod story;
mod tests;
