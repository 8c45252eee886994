//! reseat's decisions, as pure functions of the cluster's objects and the time.
//!
//! The controller, `reseat plan` and the simulator all call them. Nothing here does I/O: the crate
//! has no runtime and no client, and `clippy.toml` forbids the standard library's.

pub mod agent;
pub mod explain;
pub mod guard;
pub mod holder;
pub mod live_data;
mod nudge;
pub mod operation;
pub mod owner;
pub mod placement;
pub mod reach;
pub mod rebind;
pub mod reconciler;
pub mod stored;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod transfer;
pub mod volume;
pub mod wake;
pub mod world;
