//! What `plan`, `why`, `audit` and `evacuate` report.

pub mod diagnose;
pub mod forecast;
mod remedy;
