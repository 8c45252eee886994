//! Reads policies from a file, and validates them as the API server would.
//!
//! The CRD may not be installed, so its [`schema`] is checked locally. Errors name the invalid
//! field. Objects of other kinds are ignored.

mod metadata;
mod schema;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::target;
use reseat_api::{API_VERSION, PolicySpec};
use reseat_core::world::views::{Meta, Policy};
use reseat_core::world::{Kind, Text};

const MAX_BYTES: u64 = 8 << 20;

/// `namespace` is the default for policies that do not name one.
pub fn read(path: &Path, namespace: &str) -> Result<Vec<Policy>> {
    if path == "-" {
        return parse(std::io::stdin(), namespace).context("cannot use standard input");
    }
    let read = || parse(std::fs::File::open(path)?, namespace);
    read().with_context(|| format!("cannot use {}", path.display()))
}

fn parse(source: impl Read, namespace: &str) -> Result<Vec<Policy>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 8 MiB");
    let documents: Vec<Value> = serde_saphyr::read(&mut bytes.as_slice())
        .collect::<Result<_, _>>()
        .map_err(|error| match error.without_snippet() {
            // Reading from memory fails only on an invalid encoding.
            serde_saphyr::Error::IOError { .. } => {
                anyhow!("it is not UTF-8 text; save it as UTF-8")
            }
            error => anyhow!("{error}"),
        })?;
    let mut policies: Vec<Policy> = Vec::new();
    for object in documents.iter().flat_map(objects) {
        let kind = object["kind"]
            .as_str()
            .context("a document in it has no kind")?;
        let is_ours = object["apiVersion"]
            .as_str()
            .is_some_and(|version| version.starts_with("reseat.dev"));
        if kind.eq_ignore_ascii_case(Kind::Policy.name())
            || is_ours && kind != Kind::Operation.name()
        {
            let name = object["metadata"]["name"]
                .as_str()
                .context("a policy has no metadata.name")?;
            let policy =
                policy(object, name, namespace).with_context(|| format!("policy {name}"))?;
            ensure!(
                policies
                    .iter()
                    .all(|other| other.meta.uid != policy.meta.uid),
                "policy {name} is in it twice"
            );
            policies.push(policy);
        }
    }
    ensure!(!policies.is_empty(), "it holds no ReseatPolicy");
    Ok(policies)
}

fn objects(document: &Value) -> Vec<&Value> {
    let is_list = document["kind"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("List"));
    match (document, &document["items"]) {
        (Value::Null, _) => Vec::new(),
        (Value::Array(items), _) => items.iter().flat_map(objects).collect(),
        (_, Value::Array(items)) if is_list => items.iter().flat_map(objects).collect(),
        _ => vec![document],
    }
}

fn policy(object: &Value, name: &str, namespace: &str) -> Result<Policy> {
    ensure!(
        object["kind"] == Kind::Policy.name(),
        "kind is {}, not ReseatPolicy",
        object["kind"]
    );
    ensure!(
        object["apiVersion"] == API_VERSION,
        "apiVersion is {}, not {API_VERSION}",
        object["apiVersion"]
    );
    let known = ["apiVersion", "kind", "metadata", "spec", "status"];
    let mut fields = object.as_object().into_iter().flatten();
    if let Some((field, _)) = fields.find(|(field, _)| !known.contains(&field.as_str())) {
        bail!("unknown field {field}; is it meant to be indented under spec?");
    }
    metadata::check(&object["metadata"])?;
    let named = object["metadata"]["namespace"].as_str();
    let namespace = named.filter(|named| !named.is_empty()).unwrap_or(namespace);
    for text in [name, namespace] {
        target::name(text).map_err(anyhow::Error::msg)?;
    }
    let spec: PolicySpec = schema::check(object["spec"].clone())?;
    let meta = Meta {
        namespace: namespace.into(),
        name: name.into(),
        uid: Text::from(&format!("{namespace}/{name}")),
        ..Meta::default()
    };
    Ok(Policy {
        meta,
        spec,
        status: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "apiVersion: reseat.dev/v1alpha1\nkind: ReseatPolicy\nmetadata:\n  name: db\nspec:\n  selector:\n    matchLabels: {app: db}\n  replace: on-request\n  keepVolumesFor: 1d\n";

    fn load(bytes: impl AsRef<[u8]>) -> Result<Vec<Policy>> {
        parse(bytes.as_ref(), "shop")
    }

    #[test]
    fn encoding_and_formatting_do_not_change_the_policy() {
        let clean = load(CLEAN).unwrap();
        assert_eq!(clean[0].spec.keep_volumes_for.to_string(), "24h");
        let json: Value = serde_saphyr::from_str(CLEAN).unwrap();
        let service = "apiVersion: v1\nkind: Service\n";
        let utf16 = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16());
        for saved in [
            CLEAN.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{CLEAN}").into(),
            utf16.flat_map(u16::to_le_bytes).collect(),
            format!("---\n# nothing\n---\n{service}---\n{CLEAN}---\n").into(),
            CLEAN.replace('\n', " # why\n").into(),
            format!("{CLEAN}  hooks:\nstatus: {{replicas: 3}}\n").into(),
            format!("{json:#}").replace("  ", "\t").into(),
            format!("{{\"kind\": \"List\", \"items\": [{json}]}}").into(),
        ] {
            let text = String::from_utf8_lossy(&saved);
            assert_eq!(
                load(&saved).unwrap_or_else(|error| panic!("{error:#} in {text}")),
                clean
            );
        }
    }

    #[test]
    fn an_invalid_policy_is_rejected_with_its_cause() {
        for (from, to, cause) in [
            ("1d", "-5m", "spec.keepVolumesFor: must be a duration"),
            ("1d", "300", "spec.keepVolumesFor must be a string"),
            (
                "keepVolumesFor",
                "keepVolumeFor",
                "unknown field spec.keepVolumeFor",
            ),
            (
                "  replace",
                "replace: x\nspec2:\n  replace",
                "unknown field replace",
            ),
            ("on-request", "always", "spec.replace is \"always\""),
            ("{app: db}", "{}", "must not be empty"),
            (
                "{app: db}",
                "{app: 1}",
                "spec.selector.matchLabels.app must be a string",
            ),
            (
                "keepVolumesFor: 1d",
                "maxUnavailable: 0",
                "spec.maxUnavailable",
            ),
            (
                "keepVolumesFor: 1d",
                "maxUnavailable: half",
                "spec.maxUnavailable",
            ),
            (
                "keepVolumesFor: 1d",
                "hooks: [{name: a, at: BeforeDrain}]",
                "exactly one of",
            ),
            (
                "keepVolumesFor: 1d",
                "hooks: [{name: a, at: BeforeDrain, approval: {}}, {name: a, at: AfterReady, approval: {}}]",
                "spec.hooks[1] has the same name as spec.hooks[0]",
            ),
            ("keepVolumesFor: 1d", "replace: never", "duplicate"),
            ("kind: ", "kind:\u{a0}", "line 2"),
            ("v1alpha1", "v1", "apiVersion is"),
            ("ReseatPolicy", "ReseatPolicies", "kind is"),
            (CLEAN, "", "no ReseatPolicy"),
        ] {
            let error = format!("{:#}", load(CLEAN.replace(from, to)).unwrap_err());
            assert!(error.contains(cause), "{to}: {error}");
        }
        let latin1 = load([b"# f\xfcr db\n", CLEAN.as_bytes()].concat());
        assert!(latin1.unwrap_err().to_string().contains("save it as UTF-8"));
    }
}
