//! Creates, cancels and approves operations, with the user's credentials.

use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::cluster::{Api, ApiError};
use reseat_api::{API_VERSION, Signature, User};
use reseat_core::world::Kind;
use reseat_core::world::views::{Operation, View};

impl Api {
    /// Creates an operation with its name, labels, annotations and spec.
    pub async fn request(&self, operation: &Operation) -> Result<Operation, ApiError> {
        let (kind, meta) = (Kind::Operation, &operation.meta);
        let mut body = json!({
            "apiVersion": API_VERSION,
            "kind": kind.name(),
            "metadata": {
                "name": meta.name,
                "labels": Value::from_iter(meta.labels.iter()),
                "annotations": Value::from_iter(meta.annotations.iter()),
            },
            "spec": operation.spec,
        });
        // An outdated CRD would otherwise drop unknown fields, and so change the request.
        let path = kind.path(&meta.namespace) + "?fieldValidation=Strict";
        let user = self.whoami().await?;
        body["spec"]["requestedBy"] = json!(user.username);
        if !operation.spec.approved.is_empty() {
            let signatures =
                (operation.spec.approved.iter()).map(|name| json!(user.sign(name, [])));
            body["spec"]["approvals"] = signatures.collect();
        }
        let created = self.call("create", kind.plural(), &path, Some(&body));
        Ok(serde_json::from_str(&created.await?)?)
    }

    /// The commit is also a compare-and-swap on the operation, so only one of the two can succeed.
    pub async fn cancel(&self, operation: &Operation) -> Result<(), ApiError> {
        let patch = json!({"spec": {"cancel": true}});
        self.merge_if_unchanged(&operation.pin(), patch).await
    }

    pub async fn approve(
        &self,
        operation: &Operation,
        signatures: &[Signature],
    ) -> Result<(), ApiError> {
        let mut spec = operation.spec.clone();
        for signature in signatures {
            if !spec.approves(&signature.name) {
                spec.approved.push(signature.name.clone());
            }
            if !spec.approvals.contains(signature) {
                spec.approvals.push(signature.clone());
            }
        }
        let patch = json!({"spec": {"approved": spec.approved, "approvals": spec.approvals}});
        self.merge_if_unchanged(&operation.pin(), patch).await
    }

    /// The CLI records the user itself, so that the record does not depend on the webhook.
    pub async fn whoami(&self) -> Result<&'static User, ApiError> {
        static USER: OnceCell<User> = OnceCell::const_new();
        let ask = || async {
            let path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
            let review = self
                .call("create", "selfsubjectreviews", path, Some(&json!({})))
                .await?;
            let mut review: Value = serde_json::from_str(&review)?;
            let user = review.pointer_mut("/status/userInfo").map(Value::take);
            Ok(serde_json::from_value(user.unwrap_or_default())?)
        };
        USER.get_or_try_init(ask).await
    }
}
