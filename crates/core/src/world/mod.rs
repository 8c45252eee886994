//! The cluster as plain data.
//!
//! Objects are decoded into slim [`views`] and held in a [`World`]. A reconciler is a pure function
//! from [`Inputs`] to a [`Decision`], which may ask for one [`Effect`]. What it looks up is [`record`]ed.

pub mod advice;
mod apply;
mod decision;
pub mod disruption;
mod effect;
mod former_machines;
mod hook;
mod kind;
mod location_index;
mod lookups;
mod mover;
mod policy_index;
mod probe;
mod read;
pub mod record;
mod state;
mod table;
mod text;
mod usage;
pub mod views;
pub mod words;

pub use apply::edited;
pub use decision::{Decision, Inputs, Next, Notice, Settings, Step, Verdict};
pub use effect::{Binding, Edits, Effect, Guard, Precondition, VolumeEdit};
pub use hook::{HookCall, HookKey, HookOutcome, HookRequest, HookResult};
pub use kind::{Kind, api_root, escape};
pub use mover::Heard;
pub use probe::{Answer, Probe, QUOTA_EXCEEDED, Question, Reply};
pub use read::Read;
pub use state::{Scale, World, references};
pub use table::{Change, Table};
pub use text::{Pairs, Text};
pub use usage::{Reading, Readings};
pub use views::Ref;
