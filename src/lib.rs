//! reseat gives a Kubernetes stateful pod a new disk, safely and with undo.
//!
//! This crate does all I/O with the cluster. The decisions are in `reseat_core`, and
//! `docs/architecture.md` shows the layers. The library exposes only the binary's entry point.

mod agent;
mod cli;
mod cluster;
mod controller;
mod metrics;
mod server;
mod webhook;

pub use cli::main;
