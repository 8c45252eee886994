//! The CRD's own schema and CEL rules, applied to a policy's spec.

use anyhow::{Context, Result, anyhow, bail, ensure};
use kube::CustomResourceExt;
use kube::core::cel::Validator;
use serde_json::{Value, json};

use reseat_api::{PolicySpec, ReseatPolicy};

pub fn check(mut spec: Value) -> Result<PolicySpec> {
    let crd = serde_json::to_value(ReseatPolicy::crd())?;
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    validate_value(&mut spec, &schema["properties"]["spec"], "spec")?;
    if let Err(broken) = Validator::new().validate(schema, &json!({"spec": spec}), None) {
        let broken: Vec<String> = broken.iter().map(ToString::to_string).collect();
        bail!("{}", broken.join("; "));
    }
    serde_json::from_value(spec).context("spec")
}

/// Validates `value` against `schema`, and drops null fields as the API server does.
fn validate_value(value: &mut Value, schema: &Value, path: &str) -> Result<()> {
    // kubectl sends 1.0 as 1.
    if let Some(whole) = value.as_f64()
        && whole.fract() == 0.0
        && whole.abs() < 1e15
    {
        *value = (whole as i64).into();
    }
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
    if let Some(choices) = schema["enum"]
        .as_array()
        .filter(|choices| !choices.contains(value))
    {
        let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
        bail!("{path} is {value}; use one of {}", choices.join(", "));
    }
    let check_limits = |size: f64, min: &str, max: &str| {
        if let Some(max) = schema[max].as_f64() {
            ensure!(size <= max, "{path} is over its limit of {max}");
        }
        if let Some(min) = schema[min].as_f64() {
            ensure!(size >= min, "{path} is under its limit of {min}");
        }
        Ok(())
    };
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            check_limits(fields.len() as f64, "minProperties", "maxProperties")?;
            for (name, value) in fields.iter_mut() {
                let field = schema["properties"]
                    .get(name)
                    .or(schema.get("additionalProperties"));
                let field = field.ok_or_else(|| unknown_field(schema, path, name))?;
                validate_value(value, field, &format!("{path}.{name}"))?;
            }
            let required = schema["required"].as_array().into_iter().flatten();
            for name in required.filter_map(Value::as_str) {
                ensure!(fields.contains_key(name), "{path}.{name} is missing");
            }
        }
        Value::Array(items) => {
            check_limits(items.len() as f64, "minItems", "maxItems")?;
            for (index, item) in items.iter_mut().enumerate() {
                validate_value(item, &schema["items"], &format!("{path}[{index}]"))?;
            }
            check_unique(items, schema, path)?;
        }
        Value::String(text) => {
            check_limits(text.chars().count() as f64, "minLength", "maxLength")?;
            if let Some(pattern) = schema["pattern"].as_str() {
                ensure!(
                    regex::Regex::new(pattern)?.is_match(text),
                    "{path} is {text:?}, which does not match {pattern}"
                );
            }
        }
        Value::Number(number) => {
            check_limits(number.as_f64().unwrap_or_default(), "minimum", "maximum")?
        }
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

fn check_unique(items: &[Value], schema: &Value, path: &str) -> Result<()> {
    let Some(keys) = schema["x-kubernetes-list-map-keys"].as_array() else {
        return Ok(());
    };
    let keys: Vec<&str> = keys.iter().filter_map(Value::as_str).collect();
    for (index, item) in items.iter().enumerate() {
        let is_duplicate = |other: &Value| keys.iter().all(|key| other[key] == item[key]);
        if let Some(first) = items[..index].iter().position(is_duplicate) {
            let keys = keys.join(" and ");
            bail!("{path}[{index}] has the same {keys} as {path}[{first}]");
        }
    }
    Ok(())
}
