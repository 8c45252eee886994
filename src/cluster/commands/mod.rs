//! The writes that a person's commands make and no reconciler does.

mod pause;
mod requests;
mod uninstall;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Api, ApiError};
use reseat_api::keys;
use reseat_core::world::views::{View, Volume};
use reseat_core::world::{Kind, Ref};

impl Api {
    /// Fails if the volume has changed since it was shown.
    pub async fn keep_until(&self, volume: &Volume, until: Timestamp) -> Result<(), ApiError> {
        let patch = json!({"metadata": {"annotations": {keys::KEEP_UNTIL: until}}});
        self.swap(&volume.pin(), patch).await
    }

    /// With `dry_run`, a name that is taken counts as success: everything else has been checked by then.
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

    async fn swap(&self, target: &Ref, mut patch: Value) -> Result<(), ApiError> {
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
