//! A released binary, built from git, against this one. `.ci/long upgrade` runs these tests once for
//! each release.

mod in_flight;
mod interface;
mod moves;

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use reseat_sandbox::process::Ran;

use crate::support::*;

pub fn released() -> PathBuf {
    let path = env::var_os("RELEASED_RESEAT");
    path.expect("RELEASED_RESEAT names a released binary")
        .into()
}

pub fn released_version() -> String {
    let line = Ran::from(Command::new(released()).arg("--version")).ok();
    line.split_whitespace().nth(1).unwrap().into()
}

/// A cluster of its own, with the released CRDs and controller.
fn released_fixture() -> Fixture {
    let cluster = Arc::new(Cluster::start().unwrap());
    let setup = Setup::new(cluster, &released());
    match &*released_version() {
        // That release has no movers, and so no such flag.
        "0.1.0" => setup.flags(&["--mover-image="]).start(),
        _ => setup.start(),
    }
}
