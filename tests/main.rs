//! reseat's behaviour on a real control plane: one binary, a module per behaviour.

mod support;

mod install;
mod stand_ins;
