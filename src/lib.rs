//! reseat gives a Kubernetes stateful pod a new disk, safely and with undo.
//!
//! The product is the `reseat` binary; this library exposes only its entry point.
//!
//! ```text
//!  cli     server, webhook     agent      mover: the copier, which needs no cluster
//!    \            |             /
//!     \       controller       /       queues, the driver, calls to hooks and to a mover
//!      \          |           /
//!       +----- cluster ------+         watches, reads, the one writer, the Lease
//! ---------------------------------------------------- below this line nothing can wait
//!       forecast, diagnose             plan and why
//!            reconciler                one key for one decision
//!    lifecycle, volumes, guard         the decisions
//!              model                   views, World, Effect, Decision
//!               api                    CRDs, keys, reasons
//! ```

mod agent;
mod api;
mod cli;
mod cluster;
mod controller;
mod diagnose;
mod forecast;
mod guard;
mod lifecycle;
mod metrics;
mod model;
mod mover;
#[cfg(test)]
mod purity;
mod reconciler;
mod server;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod traces;
mod volumes;
mod webhook;

pub use cli::main;

/// Not an interface: it is for the benchmark, which gives movers their orders as the controller does.
#[doc(hidden)]
pub mod orders {
    pub use crate::model::mover::{Answer, Order, PORT, Pass};
    pub use crate::mover::{ControllerKey, give};
}
