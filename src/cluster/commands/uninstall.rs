//! Stops an instance, and deletes the objects that it created for itself.

use serde_json::json;

use crate::cluster::{Api, ApiError, OwnObject};
use reseat_core::world::{Kind, Settings};

impl Api {
    pub async fn scale_to_zero(&self, namespace: &str, deployment: &str) -> Result<(), ApiError> {
        let patch = json!({"spec": {"replicas": 0}});
        (self.merge(Kind::Deployment, namespace, deployment, &patch)).await
    }

    /// Deletes the objects that an instance creates at run time, which no manifest covers. Returns
    /// the kinds of those that existed.
    pub async fn delete_own(&self, settings: &Settings) -> Result<Vec<&'static str>, ApiError> {
        let mut own = vec![
            OwnObject::config_map(self, settings),
            OwnObject::secret(self, settings),
            OwnObject::mover_secret(self, settings),
            OwnObject::lease(self, settings),
        ];
        // A configuration that points at a Service came from the manifests, and is deleted with them.
        let webhooks = OwnObject::webhooks(self, settings);
        let stored = webhooks.read().await?.unwrap_or_default();
        if stored["webhooks"][0]["clientConfig"]["url"].is_string() {
            own.insert(0, webhooks);
        }
        let mut deleted = Vec::new();
        for object in own {
            deleted.extend(object.delete().await?.then_some(object.kind));
        }
        deleted.dedup();
        Ok(deleted)
    }
}
