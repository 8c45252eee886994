//! Every flag, CRD field, metric and JSON field of the released binary still exists.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use reseat_sandbox::process::Ran;

use super::*;
use crate::cli::report;
use crate::hand_over::run;

type Names = BTreeSet<String>;

#[track_caller]
fn assert_none_is_lost(old: &Names, new: &Names, example: &str) {
    assert!(old.contains(example), "no {example} in {old:#?}");
    let lost: Vec<_> = old.difference(new).collect();
    assert!(lost.is_empty(), "these were removed: {lost:#?}");
}

fn output_of(program: &Path, arguments: &[&str]) -> String {
    Ran::from(Command::new(program).args(arguments).env("COLUMNS", "999")).ok()
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    (pattern.captures_iter(text).map(|found| found[1].into())).collect()
}

/// Each command with each of its flags and environment variables.
fn flags(program: &Path) -> Names {
    let mut commands = matches(r"(?m)^  ([a-z]+)  ", &output_of(program, &["--help"]));
    commands.retain(|command| command != "help");
    let flags_of = |command: &String| {
        let help = output_of(program, &[command, "--help"]);
        let patterns = [
            r"(?m)^ +(-\w),",
            r"(?m)^ +(?:-\w, )?(--[-\w]+)",
            r"env: (\w+)",
        ];
        let names = patterns.iter().flat_map(|pattern| matches(pattern, &help));
        names
            .map(|name| format!("{command} {name}"))
            .collect::<Vec<_>>()
    };
    commands.iter().flat_map(flags_of).collect()
}

/// The path of each leaf, followed by its description. All items of a list share a path.
fn leaves(path: &str, value: &Value, describe: fn(&str, &Value) -> Option<String>) -> Names {
    match value {
        Value::Object(map) => (map.iter())
            .flat_map(|(key, item)| leaves(&format!("{path}/{key}"), item, describe))
            .collect(),
        Value::Array(items) if !items.is_empty() => {
            (items.iter().flat_map(|item| leaves(path, item, describe))).collect()
        }
        _ => (describe(path, value).iter())
            .map(|text| format!("{path} {text}"))
            .collect(),
    }
}

fn crd_fields(program: &Path) -> Names {
    let crds: Vec<Value> =
        serde_saphyr::from_multiple(&output_of(program, &["manifests", "--crds"])).unwrap();
    let public_value = |path: &str, value: &Value| {
        let keys = ["/type", "/enum", "/default", "/shortNames", "/jsonPath"];
        (keys.iter().any(|key| path.ends_with(key))).then(|| value.to_string())
    };
    (crds
        .iter()
        .flat_map(|crd| leaves(crd.name(), crd, public_value)))
    .collect()
}

/// Each series by its name and the names of its labels.
fn metrics(t: &Fixture) -> Names {
    let page = t.reseat().get("/metrics").body;
    let values = Regex::new(r#"="[^"]*""#).unwrap();
    let series = matches(r"(?m)^(\w+(\{.*\})?) \S+$", &page);
    (series
        .iter()
        .map(|line| values.replace_all(line, "").into()))
    .collect()
}

/// Uses every command that prints JSON, and returns their fields and the metrics.
fn exercise(t: &Fixture) -> (Names, Names) {
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set("db", 2));
    let mut reports = vec![report(t, "replace db-0 --yes --wait")];
    run(t, "delete db-1 --wait");
    t.cli("pause db").ok();
    reports.push(report(t, "replace db-1 --yes"));
    t.await_reason(&t.await_operation(&t.await_successor(&pods[1])), "Paused");
    for command in [
        "status",
        "why db-1",
        "plan --pod db-1",
        &format!("plan --node {}", t.get(POD, "db-0").node()),
    ] {
        reports.push(report(t, command));
    }
    let metrics = metrics(t);
    t.cli("cancel db-1").ok();
    t.cli("resume db").ok();
    reports.push(report(t, "roll db --dry-run"));
    let kind_of_value = |_: &str, value: &Value| match value {
        Value::String(_) => Some("text".into()),
        Value::Number(_) => Some("number".into()),
        Value::Bool(_) => Some("boolean".into()),
        _ => Some("empty".into()),
    };
    let fields = |report: &Value| {
        let name = format!("{} {}", report.text("/apiVersion"), report.text("/kind"));
        leaves(&name, report, kind_of_value)
    };
    (reports.iter().flat_map(fields).collect(), metrics)
}

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn every_flag_and_variable_still_exists() {
    let [old, new] = [&*released(), RESEAT.as_ref()].map(flags);
    assert_none_is_lost(&old, &new, "run --max-keep");
}

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn every_field_of_the_custom_resources_keeps_its_type_values_and_default() {
    let [old, new] = [&*released(), RESEAT.as_ref()].map(crd_fields);
    let short_name = r#"podoperations.reseat.dev/spec/names/shortNames "podop""#;
    assert_none_is_lost(&old, &new, short_name);
}

#[test]
#[ignore = "needs a released binary: .ci/long upgrade"]
fn every_metric_and_json_field_still_exists() {
    let (old_fields, old_metrics) = exercise(&released_fixture());
    let (new_fields, new_metrics) = exercise(&fixture());

    let field = "cli.reseat.dev/v1 Status/groups/replicas/keptVolumes/bytes number";
    assert_none_is_lost(&old_fields, &new_fields, field);
    let metric = "reseat_api_requests_total{code,resource,verb}";
    assert_none_is_lost(&old_metrics, &new_metrics, metric);
}
