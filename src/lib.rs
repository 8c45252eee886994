//! reseat gives a Kubernetes stateful pod a new disk, safely and with undo.
//!
//! The product is the `reseat` binary; this library exposes only its entry point.

mod agent;
pub mod api;
pub mod cli;
pub mod cluster;
pub mod controller;
pub mod guard;
pub mod lifecycle;
pub mod metrics;
mod server;
#[cfg(test)]
mod simulation;
pub mod volumes;
pub mod webhook;
