//! What manifests/ installs: the chart, the YAML made from it, the roles and the monitoring.

mod agent_admission;
mod chart;
mod drift;
mod monitoring;
mod movers;
mod roles;

use std::path::{Path, PathBuf};
use std::process::Command;

use reseat_sandbox::process::Ran;
use reseat_sandbox::tools;

use crate::support::*;

const AGENT: &str =
    "--set agent.enabled=true,agent.namespace=reseat-agent,agent.roots={/mnt/disks}";

fn manifests(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("manifests")
        .join(path)
}

fn helm() -> PathBuf {
    tools::helm().unwrap()
}

/// `helm template` into reseat-system. The flags are split at white space.
fn template(flags: &str) -> Ran {
    let mut command = Command::new(helm());
    command.args(["template", "reseat"]).arg(manifests("chart"));
    command.args(["--namespace=reseat-system", "--kube-version=1.30.0"]);
    Ran::from(command.args(flags.split_whitespace()))
}

fn objects(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(yaml).unwrap()
}

#[track_caller]
fn render(flags: &str) -> Vec<Value> {
    objects(&template(flags).ok())
}

fn all_of<'a>(objects: &'a [Value], kind: &str) -> Vec<&'a Value> {
    objects
        .iter()
        .filter(|object| object["kind"] == kind)
        .collect()
}

#[track_caller]
fn one_of<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    match all_of(objects, kind)[..] {
        [object] => object,
        ref others => panic!("there are {} objects of kind {kind}", others.len()),
    }
}

#[track_caller]
fn assert_refused(result: Result<Value, ApiError>, cause: &str) {
    let error = result.unwrap_err();
    assert!(
        error.code == 403 && error.message.contains(cause),
        "{error}"
    );
}

/// Builds a folder of manifests/, or any other by its absolute path.
fn kustomize(folder: impl AsRef<Path>) -> Vec<Value> {
    let programs = tools::Sources::from_env().unwrap().kubernetes().unwrap();
    let mut kubectl = Command::new(programs.path("kubectl"));
    objects(&Ran::from(kubectl.arg("kustomize").arg(manifests(folder))).ok())
}
