//! Reading volumes, as both movers do.

pub mod blocks;
pub mod cache;
pub mod extents;
pub mod flags;
pub mod hash;
pub mod layout;
pub mod ledger;
pub mod node;
pub mod omitted;
pub mod path;
pub mod spill;
pub mod stat;
pub mod survey;
pub mod volume;
pub mod walk;
pub mod xattrs;
