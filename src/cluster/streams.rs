//! Exec and port-forward streams to a pod.

use futures::{SinkExt, StreamExt};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{AttachParams, AttachedProcess};
use kube::client::UpgradeConnectionError::ProtocolSwitch;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::client::{DEADLINE, within};
use super::{Api, ApiError};
use crate::metrics;
use reseat_api::printable;
use reseat_core::world::{Kind, Ref};

/// Each message starts with its channel. The other one carries the error that ends the stream.
const DATA_CHANNEL: u8 = 0;
const MESSAGE_BYTES: usize = 128 << 10;

impl Api {
    pub async fn exec(
        &self,
        pod: &Ref,
        command: &[String],
        options: &AttachParams,
    ) -> Result<AttachedProcess, ApiError> {
        let pods = kube::Api::<Pod>::namespaced(self.client.clone(), &pod.namespace);
        upgrade("pods/exec", pods.exec(&pod.name, command, options)).await
    }

    /// Connects `local` to a port on the pod's loopback address, until either end closes.
    ///
    /// kube's own forwarder sends 4 KiB at a time, and receives nothing while a send is blocked.
    pub async fn forward(
        &self,
        (namespace, pod): (&str, &str),
        port: u16,
        local: impl AsyncRead + AsyncWrite + Send + 'static,
    ) -> Result<(), ApiError> {
        let path = format!(
            "{}/portforward?ports={port}",
            Kind::Pod.object_path(namespace, pod)
        );
        let request = http::Request::get(path)
            .body(Vec::new())
            .map_err(ApiError::unreachable)?;
        let connection = upgrade("pods/portforward", self.client.connect(request)).await?;
        let (mut to_pod, mut from_pod) = connection.into_stream().split();
        let (mut reader, mut writer) = tokio::io::split(local);
        let send = async move {
            let mut buffer = vec![DATA_CHANNEL; 1 + MESSAGE_BYTES];
            while let length @ 1.. = reader.read(&mut buffer[1..]).await? {
                to_pod.send(buffer[..=length].to_vec().into()).await?;
            }
            anyhow::Ok(to_pod.close().await?)
        };
        let receive = async move {
            let mut has_begun = [false; 2];
            while let Some(message) = from_pod.next().await.transpose()? {
                let (true, bytes) = (message.is_binary(), message.into_data()) else {
                    continue;
                };
                let Some((&channel, data)) = bytes.split_first() else {
                    continue;
                };
                // A channel's first message has the port's number.
                match std::mem::replace(&mut has_begun[usize::from(channel != DATA_CHANNEL)], true)
                {
                    false => {}
                    true if channel == DATA_CHANNEL => writer.write_all(data).await?,
                    true => break,
                }
            }
            anyhow::Ok(())
        };
        tokio::spawn(async move {
            tokio::select! { _ = send => {}, _ = receive => {} }
        });
        Ok(())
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
        kube::Error::Api(status) => ApiError::Refused {
            verb: "get",
            resource,
            code: status.code,
            message: printable(&status.message, 600),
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
