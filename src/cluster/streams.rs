//! Exec and port-forward streams to a pod, and the RBAC check for exec.

use k8s_openapi::api::core::v1::Pod;
use kube::api::{AttachParams, AttachedProcess, Portforwarder};
use kube::client::UpgradeConnectionError::ProtocolSwitch;
use serde_json::{Value, json};
use tokio::io::DuplexStream;

use super::client::{DEADLINE, within};
use super::{Api, ApiError};
use crate::metrics;
use reseat_core::world::{Ref, Reply};

impl Api {
    pub async fn exec(
        &self,
        pod: &Ref,
        container: &str,
        command: &[String],
    ) -> Result<AttachedProcess, ApiError> {
        let (pods, options) = (self.pods(pod), AttachParams::default().container(container));
        upgrade("pods/exec", pods.exec(&pod.name, command, &options)).await
    }

    pub async fn forward(
        &self,
        pod: &Ref,
        port: u16,
    ) -> Result<(Portforwarder, DuplexStream), ApiError> {
        let (pods, ports) = (self.pods(pod), [port]);
        let mut forwarder =
            upgrade("pods/portforward", pods.portforward(&pod.name, &ports)).await?;
        let stream = forwarder.take_stream(port);
        let stream =
            stream.ok_or_else(|| ApiError::InvalidResponse("no stream for the port".into()))?;
        Ok((forwarder, stream))
    }

    fn pods(&self, pod: &Ref) -> kube::Api<Pod> {
        kube::Api::namespaced(self.client.clone(), &pod.namespace)
    }

    /// A WebSocket needs the verb `get`, and from Kubernetes 1.35 also `create`.
    pub(super) async fn may_exec(&self, namespace: &str) -> Result<Reply, ApiError> {
        for verb in ["get", "create"] {
            let asked = json!({"namespace": namespace, "verb": verb, "resource": "pods", "subresource": "exec"});
            let review = json!({"spec": {"resourceAttributes": asked}});
            let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
            let answer = self.call("create", "selfsubjectaccessreviews", path, Some(&review));
            if serde_json::from_str::<Value>(&answer.await?)?["status"]["allowed"] != true {
                return Ok(Reply::NotAllowed);
            }
        }
        Ok(Reply::Passed)
    }
}

async fn upgrade<T>(
    resource: &'static str,
    opening: impl Future<Output = kube::Result<T>>,
) -> Result<T, ApiError> {
    let explain = |error| match error {
        kube::Error::UpgradeConnection(ProtocolSwitch(status)) => ApiError::Refused {
            verb: "get",
            resource,
            code: status.as_u16(),
            message: status.canonical_reason().unwrap_or_default().into(),
        },
        error => ApiError::unreachable(error),
    };
    let opened = within(DEADLINE, async { opening.await.map_err(explain) }).await;
    let code = opened
        .as_ref()
        .map_or_else(|error| error.code().unwrap_or(0), |_| 101);
    let labels = ["get", resource, &code.to_string()];
    metrics::API_REQUESTS.with_label_values(&labels).inc();
    opened
}
