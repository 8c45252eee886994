//! The copier: two mover processes that mirror volumes, and the controller's client for them.
//!
//! A pass has these steps, each on several connections at once:
//!
//! 1. Compare. The sender walks its volume, and the receiver sets aside what the sender lacks.
//! 2. Put each renamed file's copy under its new name, and delete the rest of what was set aside.
//! 3. Transfer the pages that differ, and make the allocation alike.
//! 4. Make hard links, and set the metadata of folders, which the earlier steps would change.
//! 5. Survey. The receiver syncs, walks its volume and reads back what it has not yet verified.
//!    In a last pass the sender also walks its volume again, and both compute the digest.
//!
//! Terms:
//!
//! - A *round* is one run of those steps. A pass takes another after an error that may not recur.
//! - A *lane* is one of the parallel connections between the movers.
//! - A *leaf* is the hash of one 64 KiB block. A *segment* is 512 blocks, and a block is 16 pages.
//! - A *stamp* is a hash of a file's inode number, size, mode and timestamps.
//! - An *origin* identifies one of the sender's files, whatever its names are.
//! - The *ledger* holds each file's stamp and hashes, so that a later pass can skip the file.

// A mover runs only on Linux. Other systems get the client, which uses a part of `net` and `failure`.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod control;
mod failure;
mod net;
mod relay;

#[cfg(target_os = "linux")]
mod disk;
#[cfg(target_os = "linux")]
mod pool;
#[cfg(target_os = "linux")]
mod process;
#[cfg(target_os = "linux")]
mod receive;
#[cfg(target_os = "linux")]
mod send;
#[cfg(target_os = "linux")]
mod settings;
#[cfg(test)]
mod tests;

pub use blake3::Hash as Fingerprint;
pub use control::{ControllerKey, Dial, give, give_over};
pub use relay::Relay;
pub use socket2::Socket;
#[cfg(target_os = "linux")]
pub use {process::Mover, settings::Settings};
