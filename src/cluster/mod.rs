//! All communication with the API server.
//!
//! The [`Cache`] keeps a world current from watches, fresh reads and the answers to writes, and the
//! [`Writer`] performs an effect.

mod cache;
mod client;
mod commands;
mod connection;
mod feed;
mod leadership;
mod lease;
mod mover_route;
mod own;
mod probe;
mod retry;
mod rights;
mod shared_reads;
mod streams;
mod watch;
mod writer;

pub use cache::Cache;
pub use client::{Api, ApiError, Query};
pub use commands::Expiry;
pub use connection::Connection;
pub use leadership::Leadership;
pub use lease::Election;
pub use mover_route::{MoverAddress, MoverRoute};
pub use own::OwnObject;
pub use retry::retrying;
pub use rights::{CONNECT, Rights};
pub use watch::watch;
pub use writer::Writer;
