//! What `plan`, `why` and `audit` report.

pub mod diagnose;
pub mod forecast;
