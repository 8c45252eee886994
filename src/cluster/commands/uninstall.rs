//! Stopping an instance, and removing what it made for itself.

use serde_json::json;

use crate::cluster::{Api, ApiError};
use reseat_core::world::{Kind, Settings, escape};

impl Api {
    pub async fn scale_to_zero(&self, namespace: &str, deployment: &str) -> Result<(), ApiError> {
        let patch = json!({"spec": {"replicas": 0}});
        (self.merge(Kind::Deployment, namespace, deployment, &patch)).await
    }

    /// Deletes what an instance makes for itself at run time, and so no manifest would remove.
    /// Returns the kinds of those that existed.
    pub async fn delete_own(&self, settings: &Settings) -> Result<Vec<&'static str>, ApiError> {
        let name = escape(&settings.instance_name());
        let home = format!("namespaces/{}", escape(&settings.namespace));
        let leases = format!("/apis/coordination.k8s.io/v1/{home}/leases");
        let mut own = vec![
            (
                "ConfigMap",
                "configmaps",
                format!("/api/v1/{home}/configmaps/{name}"),
            ),
            (
                "Secret",
                "secrets",
                format!("/api/v1/{home}/secrets/{name}-tls"),
            ),
            ("Lease", "leases", format!("{leases}/{name}")),
        ];
        let resource = "mutatingwebhookconfigurations";
        let path = format!("/apis/admissionregistration.k8s.io/v1/{resource}/{name}");
        // One that points at a Service came from the manifests, and goes with them.
        let webhooks = self.get(resource, &path).await?;
        if webhooks.is_some_and(|it| it["webhooks"][0]["clientConfig"]["url"].is_string()) {
            own.insert(0, ("MutatingWebhookConfiguration", resource, path));
        }
        let mut deleted = Vec::new();
        for (kind, resource, path) in own {
            match self.call("delete", resource, &path, None).await {
                Ok(_) => deleted.push(kind),
                Err(error) if error.is_stale() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(deleted)
    }
}
