//! An instance's own objects: its Lease, ConfigMap, Secret and webhook configuration. Every replica
//! may write them, so each write is a compare-and-swap.

use std::time::Duration;

use http_body_util::BodyExt;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::watch::WATCH_SECONDS;
use super::{Api, ApiError};
use reseat_core::world::{Settings, api_root, escape};

pub struct OwnObject {
    api: Api,
    api_version: &'static str,
    pub(super) kind: &'static str,
    resource: &'static str,
    collection: String,
    name: String,
}

impl OwnObject {
    pub(super) fn lease(api: &Api, settings: &Settings) -> Self {
        let names = ("coordination.k8s.io/v1", "Lease", "leases");
        Self::new(api, names, &settings.namespace, settings.instance_name())
    }

    pub(super) fn config_map(api: &Api, settings: &Settings) -> Self {
        let names = ("v1", "ConfigMap", "configmaps");
        Self::new(api, names, &settings.namespace, settings.instance_name())
    }

    pub fn secret(api: &Api, settings: &Settings) -> Self {
        let name = format!("{}-tls", settings.instance_name());
        Self::new(api, ("v1", "Secret", "secrets"), &settings.namespace, name)
    }

    /// In a cluster with no controller: what the keys of movers are derived from.
    pub fn mover_secret(api: &Api, settings: &Settings) -> Self {
        let name = format!("{}-movers", settings.instance_name());
        Self::new(api, ("v1", "Secret", "secrets"), &settings.namespace, name)
    }

    pub fn webhooks(api: &Api, settings: &Settings) -> Self {
        let names = (
            "admissionregistration.k8s.io/v1",
            "MutatingWebhookConfiguration",
            "mutatingwebhookconfigurations",
        );
        Self::new(api, names, "", settings.instance_name())
    }

    fn new(
        api: &Api,
        (api_version, kind, resource): (&'static str, &'static str, &'static str),
        namespace: &str,
        name: String,
    ) -> Self {
        let root = api_root(api_version);
        let collection = match namespace {
            "" => format!("{root}/{resource}"),
            _ => format!("{root}/namespaces/{}/{resource}", escape(namespace)),
        };
        Self {
            api: api.clone(),
            api_version,
            kind,
            resource,
            collection,
            name,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection, escape(&self.name))
    }

    pub async fn read(&self) -> Result<Option<Value>, ApiError> {
        self.api.get(self.resource, &self.path()).await
    }

    /// Merges `fields` into the object, or creates it from them, and returns the result. Returns
    /// None if the object has changed since `read`.
    pub async fn write(
        &self,
        read: Option<&Value>,
        mut fields: Value,
    ) -> Result<Option<Value>, ApiError> {
        let (verb, path) = match read {
            Some(read) => {
                fields["metadata"]["resourceVersion"] = read["metadata"]["resourceVersion"].clone();
                ("patch", self.path())
            }
            None => {
                fields["apiVersion"] = self.api_version.into();
                fields["kind"] = self.kind.into();
                fields["metadata"]["name"] = self.name.as_str().into();
                ("create", self.collection.clone())
            }
        };
        let written = self.api.call(verb, self.resource, &path, Some(&fields));
        match written.await {
            Ok(body) => Ok(Some(serde_json::from_str(&body)?)),
            Err(error) if error.is_stale() && !error.lacks_namespace() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Returns whether it existed.
    pub(super) async fn delete(&self) -> Result<bool, ApiError> {
        match (self.api.call("delete", self.resource, &self.path(), None)).await {
            Err(error) if error.is_stale() => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    /// Notifies `changed` whenever the object may have changed, and never returns. Changes can be
    /// missed, so the caller must also poll.
    pub(super) async fn notify_on_change(&self, changed: &Notify) {
        let path = format!(
            "{}?watch=true&timeoutSeconds={WATCH_SECONDS}&fieldSelector=metadata.name%3D{}",
            self.collection,
            escape(&self.name)
        );
        loop {
            let follow = async {
                let mut body = self.api.open("watch", self.resource, &path, None).await?;
                while let Some(Ok(_)) = body.frame().await {
                    changed.notify_one();
                }
                Ok::<_, ApiError>(())
            };
            let longest = Duration::from_secs(WATCH_SECONDS + 10);
            if let Ok(Err(error)) = timeout(longest, follow).await {
                tracing::debug!(resource = self.resource, %error, "watch failed");
            }
            sleep(Duration::from_secs(1)).await;
        }
    }
}

impl ApiError {
    /// Something could not be created because its namespace does not exist.
    pub fn lacks_namespace(&self) -> bool {
        matches!(self, Self::Refused { verb, code: 404, .. } if *verb == "create")
    }
}
