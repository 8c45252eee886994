//! Everything that speaks to the API server.
//!
//! Objects are decoded into slim [`views`] and held in a [`World`], which is plain data. A
//! reconciler is a pure function from [`Inputs`] to a [`Decision`]. The [`Cache`] keeps a world
//! current from watches, fresh reads and the answers to writes, and the [`Writer`] performs an
//! [`Effect`].

mod cache;
mod client;
mod commands;
mod decision;
mod effect;
mod kind;
mod leadership;
mod lease;
mod own;
mod policy_index;
mod queue;
mod read;
mod shared_reads;
mod table;
mod text;
pub mod views;
mod watch;
mod world;
mod writer;

pub use cache::Cache;
pub use client::{Api, ApiError, Connection, Query};
pub use decision::{Decision, Inputs, Notice, Settings, Step, Verdict};
pub use effect::{Binding, Edits, Effect, Guard, HookCall, Precondition, VolumeEdit};
pub use kind::Kind;
pub use leadership::Leadership;
pub use lease::Election;
pub use own::OwnObject;
pub use queue::{Outcome, Queue};
pub use read::Read;
pub use table::Change;
pub use text::{Pairs, Text};
pub use views::Ref;
pub use watch::watch;
pub use world::{HookResult, Scale, World};
pub use writer::Writer;
