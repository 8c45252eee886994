//! The metadata that every view carries.

use std::sync::Arc;

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::world::{Kind, Pairs, Text};
use reseat_api::{PinnedObject, PinnedOwner, Selector, keys};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    /// Empty for a cluster-scoped object.
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
    /// The resourceVersion, which orders all changes within one kind.
    pub version: u64,
    pub generation: i64,
    pub created: Timestamp,
    pub deleting: bool,
    pub labels: Pairs,
    /// Only those that reseat reads.
    pub annotations: Pairs,
    pub finalizers: Box<[Text]>,
    /// The controlling owner.
    pub owner: Option<Arc<Owner>>,
    /// For each of [`keys::REQUESTS`], whether the object was created with that label.
    pub created_with: [bool; keys::REQUESTS.len()],
    /// For a pod: whether its creator set `spec.nodeName`, and not the scheduler.
    pub names_its_node: bool,
    /// For a PVC: whether reseat is the field manager of its spec.
    pub reseat_manages_spec: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Owner {
    pub api_version: Text,
    pub kind: Text,
    pub name: Text,
    pub uid: Text,
    #[serde(default)]
    pub controller: bool,
}

impl Owner {
    pub fn is_stateful_set(&self) -> bool {
        self.api_version == "apps/v1" && self.kind == "StatefulSet"
    }

    pub fn pinned(&self) -> PinnedOwner {
        PinnedOwner {
            api_version: self.api_version.to_string(),
            kind: self.kind.to_string(),
            name: self.name.to_string(),
            uid: self.uid.to_string(),
        }
    }
}

impl From<&PinnedOwner> for Owner {
    fn from(owner: &PinnedOwner) -> Self {
        Self {
            api_version: Text::from(&owner.api_version),
            kind: Text::from(&owner.kind),
            name: Text::from(&owner.name),
            uid: Text::from(&owner.uid),
            controller: true,
        }
    }
}

/// One version of one object. A write sends the UID and the resourceVersion as preconditions.
#[derive(Clone, Debug, PartialEq)]
pub struct Ref {
    pub kind: Kind,
    pub namespace: Text,
    pub name: Text,
    pub uid: Text,
    pub version: u64,
}

impl Ref {
    pub fn new(kind: Kind, meta: &Meta) -> Self {
        Self {
            kind,
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
            uid: meta.uid.clone(),
            version: meta.version,
        }
    }
}

impl Meta {
    pub fn matches(&self, selector: &Selector) -> bool {
        selector.matches(|key| self.labels.get(key))
    }

    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.uid == uid)
    }

    /// The operation that owns it, if it is a mover pod or a mover's PVC.
    pub fn mover_of(&self) -> Option<&Owner> {
        let owner = self.owner.as_deref()?;
        (owner.kind == Kind::Operation.name() && owner.api_version == Kind::Operation.api_version())
            .then_some(owner)
    }

    /// Whether it has the finalizer by which a hand-over delays its removal.
    pub fn is_held(&self) -> bool {
        self.finalizers.iter().any(|name| name == keys::HAND_OVER)
    }

    pub fn has_keep(&self) -> bool {
        keys::is_keep(self.annotations.get(keys::KEEP))
    }

    /// Whether someone put the request label `key` on the object after it was created.
    pub fn requests(&self, key: &str) -> bool {
        keys::is_request(self.labels.get(key))
            && !self.requests_at_creation().any(|label| label == key)
    }

    pub fn requests_at_creation(&self) -> impl Iterator<Item = &'static str> {
        let labels = keys::REQUESTS.into_iter().zip(self.created_with);
        labels.filter_map(|(key, had_it)| had_it.then_some(key))
    }

    /// Parses a timestamp annotation. The error quotes an invalid value.
    pub fn time(&self, key: &str) -> Result<Option<Timestamp>, String> {
        let parse = |text: &str| {
            let invalid =
                |_| format!("annotation {key} is {text:?}, which is not an RFC 3339 time");
            text.parse().map_err(invalid)
        };
        self.annotations.get(key).map(parse).transpose()
    }

    pub fn pinned(&self) -> PinnedObject {
        PinnedObject {
            name: self.name.to_string(),
            uid: self.uid.to_string(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wire<'a> {
    namespace: Text,
    name: Text,
    uid: Text,
    resource_version: Option<&'a str>,
    generation: i64,
    creation_timestamp: Option<Timestamp>,
    deletion_timestamp: Option<&'a str>,
    labels: Pairs,
    #[serde(deserialize_with = "annotations_we_read")]
    annotations: Pairs,
    finalizers: Vec<Text>,
    owner_references: Vec<Owner>,
    #[serde(borrow)]
    managed_fields: Option<&'a RawValue>,
}

fn annotations_we_read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Pairs, D::Error> {
    Pairs::deserialize_only(deserializer, |key| {
        key.starts_with(keys::PREFIX)
            || [
                keys::RELEASER_ID,
                keys::SELECTED_NODE,
                keys::LEGACY_CLASS,
                keys::DEFAULT_CLASS,
                keys::DEFAULT_CONTAINER,
                keys::DO_NOT_DISRUPT,
                keys::CLUSTER_API_MACHINE,
            ]
            .contains(&key)
    })
}

impl<'de> Deserialize<'de> for Meta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let wire = Wire::deserialize(deserializer)?;
        let version = wire.resource_version.map_or(Ok(0), str::parse);
        let created = wire.creation_timestamp.unwrap_or_default();
        let created_with = keys::REQUESTS.map(|key| {
            keys::is_request(wire.labels.get(key))
                && !added_later(key, wire.managed_fields, created)
        });
        let managers = SpecManager::all(wire.managed_fields);
        let mut owners = wire.owner_references.into_iter();
        Ok(Self {
            names_its_node: (managers.iter()).any(|entry| entry.fields.spec.node_name.is_some()),
            reseat_manages_spec: managers.iter().any(|entry| {
                entry.manager == keys::MANAGER && entry.fields.spec.access_modes.is_some()
            }),
            namespace: wire.namespace,
            name: wire.name,
            uid: wire.uid,
            version: version.map_err(serde::de::Error::custom)?,
            generation: wire.generation,
            created,
            deleting: wire.deletion_timestamp.is_some(),
            labels: wire.labels,
            annotations: wire.annotations,
            finalizers: wire.finalizers.into(),
            owner: owners.find(|owner| owner.controller).map(Arc::new),
            created_with,
        })
    }
}

/// An entry of `managedFields`, with the two fields of a spec whose manager matters.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SpecManager {
    manager: String,
    #[serde(rename = "fieldsV1")]
    fields: ManagedFields,
}

#[derive(Default, Deserialize)]
struct ManagedFields {
    #[serde(default, rename = "f:spec")]
    spec: ManagedSpec,
}

#[derive(Default, Deserialize)]
struct ManagedSpec {
    #[serde(rename = "f:nodeName")]
    node_name: Option<IgnoredAny>,
    #[serde(rename = "f:accessModes")]
    access_modes: Option<IgnoredAny>,
}

impl SpecManager {
    /// Most objects have neither field, and a search is faster than parsing.
    fn all(managed_fields: Option<&RawValue>) -> Vec<Self> {
        (managed_fields.map(RawValue::get))
            .filter(|json| json.contains("f:nodeName") || json.contains("f:accessModes"))
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    }
}

/// Whether a field manager other than the object's creator set the label. The creator is the manager
/// of the required spec fields. Entries older than the object come from a restored backup, and
/// are ignored.
fn added_later(label: &str, managed_fields: Option<&RawValue>, created: Timestamp) -> bool {
    #[derive(Deserialize)]
    struct Entry {
        time: Option<Timestamp>,
        #[serde(default, rename = "fieldsV1")]
        fields: Value,
    }
    let entries = managed_fields.and_then(|raw| serde_json::from_str(raw.get()).ok());
    let entries: Vec<Entry> = entries.unwrap_or_default();
    let label = format!("f:{label}");
    entries.iter().any(|entry| {
        let spec = &entry.fields["f:spec"];
        entry.fields["f:metadata"]["f:labels"].get(&label).is_some()
            && spec.get("f:containers").is_none()
            && spec.get("f:accessModes").is_none()
            && entry.time.is_none_or(|time| time >= created)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn requests(managed_fields: Value) -> bool {
        let meta = json!({
            "creationTimestamp": "2026-01-02T00:00:00Z",
            "labels": {keys::TO_REPLACE: "true"},
            "managedFields": managed_fields,
        });
        let meta: Meta = serde_json::from_str(&meta.to_string()).unwrap();
        meta.requests(keys::TO_REPLACE)
    }

    #[test]
    fn a_request_counts_only_if_it_was_added_after_creation() {
        let label = json!({"f:labels": {"f:reseat.dev/to-replace": {}}});
        let entry = |time: &str, spec: Value| json!([{"time": time, "fieldsV1": {"f:metadata": label, "f:spec": spec}}]);
        assert!(requests(entry("2026-01-02T00:00:00Z", json!({}))));
        let creator = json!({"f:containers": {}});
        assert!(!requests(entry("2026-01-03T00:00:00Z", creator)));
        assert!(!requests(entry("2026-01-01T00:00:00Z", json!({}))));
        assert!(!requests(json!([])));
    }
}
