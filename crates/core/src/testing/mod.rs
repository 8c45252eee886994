//! Support for tests, here and in the crates that depend on this one.

pub mod builder;
pub mod outcome;
pub mod traces;
