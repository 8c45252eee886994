//! What an operation would do, before its commit: which PVCs it replaces, or why it is refused.

pub mod case;
mod choice;
pub mod host_paths;
mod movable;
mod other_claims;
mod provisioning;
mod restore;
pub mod switchover;
pub mod work;
