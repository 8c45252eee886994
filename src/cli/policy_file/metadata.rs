//! Validates an object's metadata, which a CRD's schema does not cover.

use anyhow::{Result, anyhow, bail, ensure};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use regex::Regex;
use serde_json::{Value, json};

const WORD: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";

pub fn check(metadata: &Value) -> Result<()> {
    for (name, value) in fields(metadata) {
        let mut field = json!({name: value});
        // A label or annotation that was left empty counts as "".
        if let ("labels" | "annotations", Value::Object(pairs)) = (&**name, &mut field[name]) {
            pairs
                .values_mut()
                .filter(|value| value.is_null())
                .for_each(|value| *value = "".into());
        }
        let decoded: ObjectMeta =
            serde_json::from_value(field).map_err(|error| anyhow!("metadata.{name}: {error}"))?;
        check_known(value, json!(decoded).get(name), &format!("metadata.{name}"))?;
    }
    let key = Regex::new(&format!(
        "^([a-z0-9]([-a-z0-9.]{{0,251}}[a-z0-9])?/)?{WORD}$"
    ))?;
    let word = Regex::new(&format!("^({WORD})?$"))?;
    for (name, value) in fields(&metadata["labels"]) {
        let is_valid = key.is_match(name) && word.is_match(value.as_str().unwrap_or_default());
        ensure!(
            is_valid,
            "metadata.labels has {name:?}: {value}, which is not a valid label"
        );
    }
    for (name, _) in fields(&metadata["annotations"]) {
        let is_valid = key.is_match(&name.to_lowercase());
        ensure!(
            is_valid,
            "metadata.annotations has {name:?}, which is not a valid key"
        );
    }
    Ok(())
}

/// Fails on unknown fields, which are those that decoding dropped.
fn check_known(given: &Value, decoded: Option<&Value>, path: &str) -> Result<()> {
    let Some(decoded) = decoded else {
        bail!("unknown field {path}");
    };
    for (index, item) in given.as_array().into_iter().flatten().enumerate() {
        check_known(item, decoded.get(index), &format!("{path}[{index}]"))?;
    }
    fields(given).try_for_each(|(name, value)| {
        check_known(value, decoded.get(name), &format!("{path}.{name}"))
    })
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let fields = object.as_object().into_iter().flatten();
    fields.filter(|(_, value)| !value.is_null())
}
