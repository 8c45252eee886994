//! The network protocol between the movers and the controller.

pub mod commands;
pub mod keys;
pub mod link;
#[cfg(target_os = "linux")]
pub mod protocol;
