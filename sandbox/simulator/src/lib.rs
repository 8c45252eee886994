//! The real `decide` functions against a small model cluster, under seeded random schedules.
//!
//! The [`model`] is the truth: an API server, the controllers of Kubernetes that matter here, and
//! people. The [`reseat`] processes see it only through lagging watches and fresh reads, and each
//! read and write is a step of its own. A [`schedule`] interleaves all of them and injects faults.
//! After every step the [`invariants`] judge what changed, without calling the code under test.
//!
//! `RESEAT_SEEDS=7` or `RESEAT_SEEDS=0..1000000` chooses the schedules of `cargo test -p reseat-simulator`.
//! A seed stands for three: around a move (`random_moves`), a roll (`random_rolls`) and the rest (`random_schedules`).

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
