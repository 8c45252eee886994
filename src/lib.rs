//! reseat gives a Kubernetes stateful pod a new disk, safely and with undo.
//!
//! The product is the `reseat` binary; this library exposes only its entry point.

mod agent;
mod api;
mod cli;
mod cluster;
mod controller;
mod guard;
mod lifecycle;
mod metrics;
mod server;
#[cfg(test)]
mod simulation;
mod volumes;
mod webhook;

pub use cli::main;
