//! The MutatingWebhookConfiguration.
//!
//! In a cluster the chart creates it, and reseat writes only its `caBundle`s. With `--webhook-url`
//! reseat writes all of it. Either way, reseat reverts outside changes to the fields that it
//! writes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::WebhookUrl;
use super::tls::{Bundle, Certificate};
use crate::cluster::{Api, ApiError, OwnObject};
use reseat_api::keys;
use reseat_core::world::Settings;

const TIMEOUT_SECONDS: u32 = 3;

pub struct Registration {
    configuration: OwnObject,
    url: Option<WebhookUrl>,
    namespace: String,
    bundle: Bundle,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Registered {
    Unchanged,
    Updated,
    /// There is no configuration, and no `--webhook-url` to create one for.
    Missing,
}

impl Registration {
    pub fn new(api: &Api, settings: &Settings, url: Option<WebhookUrl>) -> Self {
        Self {
            configuration: OwnObject::webhooks(api, settings),
            url,
            namespace: settings.namespace.clone(),
            bundle: Bundle::default(),
        }
    }

    /// Adds `authorities` to every `caBundle`. With `--webhook-url`, also points the webhooks at
    /// this replica if they do not exist or `take_over` is set.
    pub async fn ensure(
        &mut self,
        authorities: &[Certificate],
        take_over: bool,
    ) -> Result<Registered, ApiError> {
        loop {
            let read = self.configuration.read().await?;
            let present = read
                .as_ref()
                .and_then(|config| config["webhooks"].as_array());
            let mut wanted = match (&self.url, present) {
                (Some(url), _) if take_over || present.is_none() => webhooks(url, &self.namespace),
                (_, Some(present)) => present.clone(),
                (_, None) => return Ok(Registered::Missing),
            };
            let trusted: Vec<_> = present.into_iter().flatten().map(ca_bundle).collect();
            let bundle = self.bundle.merge(&trusted, authorities, Instant::now());
            for webhook in &mut wanted {
                webhook["clientConfig"]["caBundle"] = BASE64_STANDARD.encode(&bundle).into();
            }
            if present == Some(&wanted) {
                return Ok(Registered::Unchanged);
            }
            let url = wanted
                .first()
                .map(|webhook| webhook["clientConfig"]["url"].clone());
            let mut fields = json!({"webhooks": wanted});
            if self.url.is_some() {
                // Otherwise AKS would change the selectors each time reseat restores them.
                fields["metadata"] =
                    json!({"annotations": {"admissions.enforcer/disabled": "true"}});
            }
            let written = self.configuration.write(read.as_ref(), fields).await?;
            if written.is_some() {
                let name = self.configuration.name();
                let url = url.as_ref().and_then(Value::as_str);
                tracing::info!(name, url, "updated the webhook configuration");
                return Ok(Registered::Updated);
            }
        }
    }
}

fn ca_bundle(webhook: &Value) -> Vec<u8> {
    let encoded = webhook["clientConfig"]["caBundle"].as_str();
    (BASE64_STANDARD.decode(encoded.unwrap_or_default())).unwrap_or_default()
}

/// Includes every default, so that the result equals what the API server stores.
fn webhooks(url: &WebhookUrl, own_namespace: &str) -> Vec<Value> {
    let webhook = |name: &str, operation: &str, resources: &[&str]| {
        json!({
            "name": format!("{name}.reseat.dev"),
            "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": url.to_string()},
            "rules": [{
                "apiGroups": [""],
                "apiVersions": ["v1"],
                "operations": [operation],
                "resources": resources,
                "scope": "*",
            }],
            "namespaceSelector": {"matchExpressions": [{
                "key": "kubernetes.io/metadata.name",
                "operator": "NotIn",
                "values": ["kube-system", own_namespace],
            }]},
            "objectSelector": {},
            "matchPolicy": "Equivalent",
            "failurePolicy": "Ignore",
            "timeoutSeconds": TIMEOUT_SECONDS,
            "reinvocationPolicy": "Never",
            "sideEffects": "None",
        })
    };
    let stamped = ["pods", "persistentvolumeclaims"];
    let mut stamp = webhook("stamp", "CREATE", &stamped);
    // A later webhook may add the label that a policy selects.
    stamp["reinvocationPolicy"] = "IfNeeded".into();

    let mut requests = webhook("requests", "UPDATE", &stamped);
    let labelled = keys::REQUESTS.map(|key| format!("'{key}' in object.metadata.labels"));
    let expression = format!("has(object.metadata.labels) && ({})", labelled.join(" || "));
    requests["matchConditions"] =
        json!([{"name": "has-a-request-label", "expression": expression}]);

    let mut evictions = webhook("evictions", "CREATE", &["pods/eviction"]);
    evictions["sideEffects"] = "NoneOnDryRun".into();

    let mut signatures = webhook("signatures", "CREATE", &["podoperations"]);
    let rule = &mut signatures["rules"][0];
    (rule["apiGroups"], rule["apiVersions"]) = (json!(["reseat.dev"]), json!(["v1alpha1"]));
    rule["operations"] = json!(["CREATE", "UPDATE"]);
    let expression = "oldObject == null || object.spec != oldObject.spec";
    signatures["matchConditions"] = json!([{"name": "changes-the-spec", "expression": expression}]);
    vec![stamp, requests, evictions, signatures]
}
