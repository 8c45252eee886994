//! reseat's behaviour on a real control plane: one binary, a module per behaviour.
//!
//! A slow variant of a behaviour that another test covers is named `story_...` and ignored.
//! `.ci/long stories` runs those.

mod support;

mod approvals;
mod bad_input;
mod budget;
mod clean_traces;
mod cli;
mod consent;
mod crds;
mod faults;
mod follow;
mod guard;
mod hand_over;
mod hooks;
mod install;
mod manual;
mod migrate;
mod moves;
mod nodes;
mod owners;
mod preflight;
mod replace;
mod restart;
mod reviews;
mod roles;
mod rolls;
mod sandbox_cleanup;
mod sandbox_tools;
mod server;
mod sizes;
mod stamps;
mod stand_ins;
mod standalone;
mod stored;
mod traffic;
mod upgrade;
mod volumes;
mod windows;
