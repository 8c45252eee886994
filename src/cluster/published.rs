//! The settings that a leader publishes on its Lease, so that a plan is made with the real ones.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use reseat_api::keys;
use reseat_core::world::Settings;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Published {
    /// The term that they belong to. A leader of release 0.1.0 leaves its predecessor's in place.
    lease_transitions: i64,
    #[serde(flatten)]
    settings: Settings,
}

/// The Lease's annotations in this term.
pub(super) fn annotations(settings: Settings, lease_transitions: i64) -> Value {
    let published = Published {
        lease_transitions,
        settings,
    };
    json!({keys::SETTINGS: json!(published).to_string()})
}

/// The settings of the Lease's holder or, while it is vacant, of its last one.
pub fn published_settings(lease: &Value) -> Option<Settings> {
    let text = lease["metadata"]["annotations"][keys::SETTINGS].as_str()?;
    let published: Published = serde_json::from_str(text).ok()?;
    let term = lease["spec"]["leaseTransitions"].as_i64().unwrap_or(0);
    (published.lease_transitions == term).then_some(published.settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_count_only_if_they_are_readable_and_of_the_present_term() {
        for (text, max_keep) in [
            (r#"{"leaseTransitions": 2, "maxKeep": "0s"}"#, Some("0s")),
            (r#"{"leaseTransitions": 2, "later": true}"#, Some("168h")),
            (r#"{"leaseTransitions": 1, "maxKeep": "0s"}"#, None),
            (r#"{"leaseTransitions": 2, "maxKeep": "soon"}"#, None),
            ("", None),
        ] {
            let metadata = json!({"annotations": {keys::SETTINGS: text}});
            let lease = json!({"metadata": metadata, "spec": {"leaseTransitions": 2}});
            let read = published_settings(&lease).map(|it| it.max_keep.to_string());
            assert_eq!(read.as_deref(), max_keep, "{text}");
        }
    }
}
