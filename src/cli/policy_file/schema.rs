//! The CRD's own schema, applied to a policy's spec. Its CEL rules cannot be run here, so
//! [`check_rules`] states them again.

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResourceExt;
use serde_json::Value;

use crate::api::{Duration, PolicySpec, ReseatPolicy, keys};

pub fn check(mut spec: Value) -> Result<PolicySpec> {
    let crd = serde_json::to_value(ReseatPolicy::crd())?;
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    conform(&mut spec, schema, "spec")?;
    let spec = serde_json::from_value(spec).context("spec")?;
    check_rules(&spec)?;
    Ok(spec)
}

/// Also drops fields that were left empty, as the API server does.
fn conform(value: &mut Value, schema: &Value, path: &str) -> Result<()> {
    let (fits, wanted) = match schema["type"].as_str() {
        Some("object") => (value.is_object(), "a map"),
        Some("array") => (value.is_array(), "a list"),
        Some("string") => (value.is_string(), "a string"),
        Some("integer") => (value.is_i64(), "a whole number"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        _ => (
            value.is_string() || value.is_i64(),
            "a whole number or a string",
        ),
    };
    ensure!(fits, "{path} must be {wanted}, and is {value}");
    if let Some(choices) = schema["enum"].as_array().filter(|it| !it.contains(value)) {
        let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
        bail!("{path} is {value}; use one of {}", choices.join(", "));
    }
    let within = |size: f64, least: &str, most: &str| {
        let (least, most) = (schema[least].as_f64(), schema[most].as_f64());
        ensure!(
            most.is_none_or(|most| size <= most),
            "{path} is over its limit of {}",
            most.unwrap_or_default()
        );
        ensure!(
            least.is_none_or(|least| size >= least),
            "{path} is under its limit of {}",
            least.unwrap_or_default()
        );
        Ok(())
    };
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            within(fields.len() as f64, "minProperties", "maxProperties")?;
            for (name, value) in fields.iter_mut() {
                let field = schema["properties"]
                    .get(name)
                    .or(schema.get("additionalProperties"));
                let field = field.ok_or_else(|| unknown_field(schema, path, name))?;
                conform(value, field, &format!("{path}.{name}"))?;
            }
            let required = schema["required"].as_array().into_iter().flatten();
            if let Some(name) = required
                .filter_map(Value::as_str)
                .find(|it| !fields.contains_key(*it))
            {
                bail!("{path}.{name} is missing");
            }
        }
        Value::Array(items) => {
            within(items.len() as f64, "minItems", "maxItems")?;
            for (index, item) in items.iter_mut().enumerate() {
                conform(item, &schema["items"], &format!("{path}[{index}]"))?;
            }
        }
        Value::String(text) => {
            within(text.chars().count() as f64, "minLength", "maxLength")?;
            if let Some(pattern) = schema["pattern"].as_str() {
                ensure!(
                    regex::Regex::new(pattern)?.is_match(text),
                    "{path} is {text:?}, which does not match {pattern}"
                );
            }
            let rule = schema["x-kubernetes-validations"][0]["message"].as_str();
            if rule.is_some_and(|message| message.starts_with("must be a duration")) {
                text.parse::<Duration>()
                    .map_err(|error| anyhow!("{path}: {error}"))?;
            }
        }
        Value::Number(number) => within(number.as_f64().unwrap_or_default(), "minimum", "maximum")?,
        _ => {}
    }
    Ok(())
}

fn unknown_field(schema: &Value, path: &str, name: &str) -> anyhow::Error {
    let known = schema["properties"].as_object().into_iter().flatten();
    let known: Vec<&str> = known.map(|(name, _)| name.as_str()).collect();
    anyhow!(
        "unknown field {path}.{name}; {path} takes [{}]",
        known.join(", ")
    )
}

fn check_rules(spec: &PolicySpec) -> Result<()> {
    let selector = &spec.selector;
    ensure!(!selector.is_empty(), "spec.selector must not be empty");
    ensure!(
        !selector.keys().any(|key| key.starts_with(keys::PREFIX)),
        "spec.selector must not use reseat.dev/ keys"
    );
    for rule in &selector.match_expressions {
        let takes_values = format!("{:?}", rule.operator).ends_with("In");
        ensure!(
            takes_values != rule.values.is_empty(),
            "spec.selector, key {}: In and NotIn need values; Exists and DoesNotExist take none",
            rule.key
        );
    }
    let is_budget = match &spec.max_unavailable {
        IntOrString::Int(count) => (1..=1_000_000).contains(count),
        IntOrString::String(text) => (1..=100).any(|percent| *text == format!("{percent}%")),
    };
    ensure!(
        is_budget,
        "spec.maxUnavailable must be a number from 1, without quotes, or a percentage from 1% to 100%"
    );
    for (index, hook) in spec.hooks.iter().enumerate() {
        let (path, name) = (format!("spec.hooks[{index}]"), &hook.name);
        ensure!(
            hook.http.is_some() != hook.approval.is_some(),
            "{path} must have exactly one of http and approval; write approval: {{}}"
        );
        ensure!(name != keys::BUDGET, "{path}: the name budget is reserved");
        ensure!(
            spec.hooks[..index].iter().all(|it| it.name != *name),
            "{path}: a second hook is named {name}"
        );
    }
    Ok(())
}
