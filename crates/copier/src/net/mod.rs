//! How movers and the controller talk.

pub mod keys;
pub mod link;
pub mod protocol;
