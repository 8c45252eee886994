//! The copier: two mover processes that mirror volumes, and the controller's line to them.
//!
//! A pass has five steps, each on several connections at once:
//!
//! 1. Compare. The sender walks its volume, and the receiver deletes what the sender lacks.
//! 2. Transfer the blocks that differ.
//! 3. Make hard links.
//! 4. Give folders their metadata, which the steps before would disturb.
//! 5. Survey. The receiver syncs, walks its volume and reads back what it has not yet proven.
//!    In a last pass the sender walks again too, and each walk ends in the digest.

mod control;
mod disk;
mod failure;
mod net;
mod pool;
mod process;
mod receive;
mod send;
#[cfg(test)]
mod tests;

pub use blake3::Hash as Fingerprint;
pub use control::{ControllerKey, give};
pub use process::{Mover, Settings};
