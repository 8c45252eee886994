//! The network protocol between the movers and the controller.

pub mod keys;
pub mod link;
pub mod protocol;
