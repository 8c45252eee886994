//! Asks the API server what the user may do.

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::{Api, ApiError};

/// A WebSocket needs the verb `get`, and from Kubernetes 1.35 also `create`.
pub const CONNECT: &str = "get create";

/// Permissions to ask about.
#[derive(Default)]
pub struct Rights(Vec<Right>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Right {
    namespace: String,
    resource: String,
    verb: &'static str,
}

impl Rights {
    /// A resource is written as for kubectl, such as `jobs.batch` or `pods/exec`. Spaces separate the verbs.
    /// An empty namespace is the whole cluster.
    pub fn and(mut self, namespace: &str, resource: &str, verbs: &'static str) -> Self {
        self.0.extend(verbs.split(' ').map(|verb| Right {
            namespace: namespace.into(),
            resource: resource.into(),
            verb,
        }));
        self
    }
}

impl Api {
    /// One line for each resource on which the user lacks a verb.
    pub async fn missing(&self, Rights(mut rights): Rights) -> Result<Vec<String>, ApiError> {
        rights.sort();
        rights.dedup();
        let ask = |right: Right| async move {
            Ok::<_, ApiError>((!self.may(&right).await?).then_some(right))
        };
        let answers: Vec<_> = stream::iter(rights)
            .map(ask)
            .buffered(16)
            .try_collect()
            .await?;
        let denied = Vec::from_iter(answers.into_iter().flatten());
        let describe = |rights: &[Right]| {
            let verbs = Vec::from_iter(rights.iter().map(|right| right.verb)).join(", ");
            match (&rights[0].resource, &*rights[0].namespace) {
                (resource, "") => format!("{verbs} {resource} in the whole cluster"),
                (resource, namespace) => format!("{verbs} {resource} in namespace {namespace}"),
            }
        };
        let by_resource =
            denied.chunk_by(|a, b| (&a.namespace, &a.resource) == (&b.namespace, &b.resource));
        Ok(by_resource.map(describe).collect())
    }

    async fn may(&self, right: &Right) -> Result<bool, ApiError> {
        let (resource, subresource) =
            (right.resource.split_once('/')).unwrap_or((&right.resource, ""));
        let (resource, group) = resource.split_once('.').unwrap_or((resource, ""));
        let review = json!({"spec": {"resourceAttributes": {
            "namespace": right.namespace, "verb": right.verb, "group": group, "resource": resource, "subresource": subresource,
        }}});
        let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
        let answer = self.call("create", "selfsubjectaccessreviews", path, Some(&review));
        Ok(serde_json::from_str::<Value>(&answer.await?)?["status"]["allowed"] == true)
    }
}
