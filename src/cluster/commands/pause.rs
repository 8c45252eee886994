//! Pausing and resuming a policy, a roll or the whole instance.

use serde_json::json;

use crate::cluster::{Api, ApiError};
use reseat_api::keys;
use reseat_core::world::views::{Instance, Object, Operation};
use reseat_core::world::{Kind, Settings};

impl Api {
    pub async fn pause_policy(&self, policy: &Object, paused: bool) -> Result<(), ApiError> {
        let (meta, patch) = (policy.meta(), json!({"spec": {"paused": paused}}));
        (self.merge(Kind::Policy, &meta.namespace, &meta.name, &patch)).await
    }

    pub async fn pause_roll(&self, member: &Operation, paused: bool) -> Result<(), ApiError> {
        let patch =
            json!({"metadata": {"annotations": {keys::ROLL_PAUSED: paused.then_some("true")}}});
        let (namespace, name) = (&member.meta.namespace, &member.meta.name);
        self.merge(Kind::Operation, namespace, name, &patch).await
    }

    pub async fn pause_instance(&self, settings: &Settings, paused: bool) -> Result<(), ApiError> {
        let (kind, namespace) = (Kind::Instance, &settings.namespace);
        let name = settings.instance_name();
        let body =
            json!({"metadata": {"name": name}, "data": {Instance::PAUSED: paused.to_string()}});
        match self.merge(kind, namespace, &name, &body).await {
            Err(error) if error.code() == Some(404) => {}
            outcome => return outcome,
        }
        match self.create(kind, namespace, &body, false).await {
            // The controller created the ConfigMap in the meantime.
            Err(error) if error.code() == Some(409) => {
                self.merge(kind, namespace, &name, &body).await
            }
            outcome => outcome,
        }
    }
}
