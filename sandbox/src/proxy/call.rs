//! One request to the API server, taken apart, and the failure that the proxy can answer it with.

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Call {
    pub method: String,
    /// Empty for a request that is not about one namespace.
    pub namespace: String,
    /// The plural, with the subresource if there is one: `pods`, `pods/eviction`.
    pub resource: String,
    pub name: String,
    pub is_watch: bool,
    pub is_dry_run: bool,
    /// Null if it has none.
    pub body: Value,
}

impl Call {
    pub(super) fn new(head: &http::request::Parts, body: &[u8]) -> Self {
        let segments: Vec<&str> = head.uri.path().split('/').collect();
        let (namespace, rest) = match segments[..] {
            ["", "api", _, "namespaces", namespace, ref rest @ ..]
            | ["", "apis", _, _, "namespaces", namespace, ref rest @ ..] => (namespace, rest),
            ["", "api", _, ref rest @ ..] | ["", "apis", _, _, ref rest @ ..] => ("", rest),
            _ => ("", &[][..]),
        };
        let resource: Vec<&str> = rest.iter().step_by(2).copied().collect();
        Self {
            method: head.method.to_string(),
            namespace: namespace.into(),
            resource: resource.join("/"),
            name: rest.get(1).copied().unwrap_or_default().into(),
            is_watch: head
                .uri
                .query()
                .is_some_and(|query| query.contains("watch=true")),
            is_dry_run: head
                .uri
                .query()
                .is_some_and(|query| query.contains("dryRun=All")),
            body: serde_json::from_slice(body).unwrap_or_default(),
        }
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && !self.is_dry_run
    }

    /// Whether it concerns only reseat's Lease, certificate or webhook configuration.
    pub fn is_housekeeping(&self) -> bool {
        matches!(
            &*self.resource,
            "leases" | "secrets" | "mutatingwebhookconfigurations"
        )
    }

    /// What a JSON patch or a merge patch puts at `pointer`.
    pub fn sets(&self, pointer: &str) -> Option<&Value> {
        let Some(steps) = self.body.as_array() else {
            return self.body.pointer(pointer);
        };
        steps.iter().find_map(|step| {
            let below = pointer.strip_prefix(step["path"].as_str()?)?;
            step["value"].pointer(below)
        })
    }
}

pub(super) fn status(code: u16) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Status", "status": "Failure",
        "code": code, "message": "injected by the proxy",
    })
}
