//! Writes that only CLI commands make.

mod expiry;
mod pause;
mod requests;
mod uninstall;

pub use expiry::Expiry;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Api, ApiError};
use reseat_api::keys;
use reseat_core::world::views::{View, Volume};
use reseat_core::world::{Kind, Ref};

impl Api {
    /// Fails if the PV has changed since it was read.
    pub async fn keep_until(&self, volume: &Volume, until: Timestamp) -> Result<(), ApiError> {
        let patch = json!({"metadata": {"annotations": {keys::KEEP_UNTIL: until}}});
        self.merge_if_unchanged(&volume.pin(), patch).await
    }

    /// With `dry_run`, AlreadyExists counts as success, because the API server checks the name
    /// last.
    pub async fn create(
        &self,
        kind: Kind,
        namespace: &str,
        manifest: &Value,
        dry_run: bool,
    ) -> Result<(), ApiError> {
        let (verb, path) = match dry_run {
            true => ("dry-create", kind.path(namespace) + "?dryRun=All"),
            false => ("create", kind.path(namespace)),
        };
        match self.call(verb, kind.plural(), &path, Some(manifest)).await {
            Err(error) if dry_run && error.code() == Some(409) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// A server-side apply of any object, as another field manager.
    pub async fn apply(
        &self,
        resource: &'static str,
        path: &str,
        manifest: &Value,
        manager: &str,
    ) -> Result<(), ApiError> {
        let path = format!("{path}?force=true&fieldManager={manager}");
        self.call("apply", resource, &path, Some(manifest))
            .await
            .map(drop)
    }

    pub async fn delete_at(&self, resource: &'static str, path: &str) -> Result<(), ApiError> {
        match self.call("delete", resource, path, None).await {
            Err(error) if !error.is_stale() => Err(error),
            _ => Ok(()),
        }
    }

    pub async fn delete(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        options: &Value,
    ) -> Result<(), ApiError> {
        let path = kind.object_path(namespace, name);
        self.call("delete", kind.plural(), &path, Some(options))
            .await
            .map(drop)
    }

    async fn merge_if_unchanged(&self, target: &Ref, mut patch: Value) -> Result<(), ApiError> {
        patch["metadata"]["uid"] = json!(target.uid);
        patch["metadata"]["resourceVersion"] = target.version.to_string().into();
        (self.merge(target.kind, &target.namespace, &target.name, &patch)).await
    }

    pub async fn merge(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
        patch: &Value,
    ) -> Result<(), ApiError> {
        let path = kind.object_path(namespace, name);
        (self.call("patch", kind.plural(), &path, Some(patch)).await).map(drop)
    }
}
