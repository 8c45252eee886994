//! reseat gives a Kubernetes stateful pod a new disk, safely and with undo.
//!
//! This crate does all I/O with the cluster. The decisions are in `reseat_core`, and
//! `docs/architecture.md` shows the layers. The library exposes only the binary's entry point.

// Other systems get only the command line, which uses a part of `cluster`, `controller` and `metrics`.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod cli;
mod cluster;
mod controller;
mod metrics;
mod signals;

#[cfg(target_os = "linux")]
mod agent;
#[cfg(target_os = "linux")]
mod server;
#[cfg(target_os = "linux")]
mod webhook;

pub use cli::main;
