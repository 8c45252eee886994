//! The Rust types are the source of the CRDs, and the chart of all other generated YAML.
//!
//! `UPDATE_MANIFESTS=1 cargo test install::drift::the_generated` writes the generated files.

use std::fs;

use super::*;

const HEADER: &str =
    "# Generated from manifests/chart: change that, and see docs/contributing.md.\n";

fn print(flags: &[&str]) -> Ran {
    Ran::from(Command::new(RESEAT).arg("manifests").args(flags))
}

/// The chart's objects that `flags` add to those of `base`.
fn plain(base: Option<&str>, flags: &str) -> String {
    let documents = |flags: &str| -> Vec<String> {
        let yaml = format!(
            "\n{}",
            template(&format!("--set crds.install=false {flags}")).ok()
        );
        let body = |text: &str| Some(format!("{}\n", text.split_once('\n')?.1.trim()));
        yaml.split("\n---\n").filter_map(body).collect()
    };
    let known = base.map(documents).unwrap_or_default();
    let mut added = documents(&format!("{} {flags}", base.unwrap_or_default()));
    added.retain(|object| !known.contains(object));
    HEADER.to_owned() + &added.join("---\n")
}

/// In one order, and with one spelling of numbers: Go writes the schemas' `1.0` as `1`.
fn sorted(mut objects: Vec<Value>) -> Vec<Value> {
    fn respell(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(fields) => fields.values_mut().for_each(respell),
            _ => {}
        }
    }
    objects.iter_mut().for_each(respell);
    objects.sort_by_key(Object::path);
    objects
}

#[test]
fn the_generated_files_are_up_to_date() {
    let monitoring = "--set monitoring.serviceMonitor=true,monitoring.rules=true";
    for (path, expected) in [
        ("chart/files/crds.yaml", print(&["--crds"]).ok()),
        ("controller.yaml", plain(None, "")),
        ("agent/agent.yaml", plain(Some(""), AGENT)),
        ("monitoring/operator.yaml", plain(Some(AGENT), monitoring)),
    ] {
        if std::env::var_os("UPDATE_MANIFESTS").is_some() {
            fs::write(manifests(path), &expected).unwrap();
        }
        assert!(
            fs::read_to_string(manifests(path)).unwrap() == expected,
            "manifests/{path} is stale: UPDATE_MANIFESTS=1 cargo test install::drift::the_generated"
        );
    }
}

#[test]
fn the_command_the_kustomization_and_the_chart_install_the_same() {
    let mut printed = sorted(objects(&print(&[]).ok()));
    assert!(
        printed == sorted(kustomize("")),
        "the kustomization differs"
    );
    printed.retain(|object| object["kind"] != "Namespace");
    assert!(printed == sorted(render("")), "the chart differs");
}

#[test]
fn the_optional_kustomizations_build() {
    one_of(&kustomize("agent"), "DaemonSet");
    one_of(&kustomize("monitoring"), "ServiceMonitor");
}

#[test]
fn the_command_takes_an_image_and_nothing_that_could_pass_for_yaml() {
    let image = "registry.example.com:5000/ops/reseat:1";
    let printed = objects(&print(&["--image", image]).ok());
    let pod = &one_of(&printed, "Deployment")["spec"]["template"];
    assert_eq!(pod.text("/spec/containers/0/image"), image);
    for bad in ["", "a\"\n          command: [sh]", "a b"] {
        let complaint = print(&["--image", bad]).failed();
        assert!(complaint.contains("not an image reference"), "{complaint}");
    }
}
