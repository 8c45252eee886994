//! The copier: two mover processes that mirror volumes, and the controller's client for them.
//!
//! A pass has five steps, each on several connections at once:
//!
//! 1. Compare. The sender walks its volume, and the receiver deletes what the sender lacks.
//! 2. Transfer the blocks that differ.
//! 3. Make hard links.
//! 4. Set the metadata of folders, which the earlier steps would change.
//! 5. Survey. The receiver syncs, walks its volume and reads back what it has not yet verified.
//!    In a last pass the sender also walks its volume again, and both compute the digest.
//!
//! Terms:
//!
//! - A *lane* is one of the parallel connections between the movers.
//! - A *leaf* is the hash of one 64 KiB block. A *segment* is 512 blocks.
//! - A *stamp* is a hash of a file's inode number, size, mode and timestamps.
//! - The *ledger* holds each file's stamp and hashes, so that a later pass can skip the file.

mod control;
mod disk;
mod failure;
mod net;
mod pool;
mod process;
mod receive;
mod send;
mod settings;
#[cfg(test)]
mod tests;

pub use blake3::Hash as Fingerprint;
pub use control::{ControllerKey, give};
pub use process::Mover;
pub use settings::Settings;
