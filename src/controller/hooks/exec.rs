//! One command for an exec hook. Its output is read and dropped, unless the hook asks for its end.

use std::collections::VecDeque;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Status;
use kube::api::AttachParams;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::cluster::Api;
use reseat_api::{ExecHook, keys, printable};
use reseat_core::world::{HookOutcome, Kind, Probe, Question, Ref, Reply};

const OUTPUT_SHOWN: usize = 1000;
/// Past this much a command is read slowly, so that a flood costs reseat and the API server little.
const FLOOD: usize = 1 << 20;
const FLOOD_PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Output {
    end: VecDeque<u8>,
    bytes: usize,
}

impl Output {
    pub fn is_flood(&self) -> bool {
        self.bytes > FLOOD
    }

    pub fn text(&mut self) -> String {
        printable(
            String::from_utf8_lossy(self.end.make_contiguous()).trim(),
            OUTPUT_SHOWN,
        )
    }
}

pub async fn call(api: &Api, pod: &Ref, hook: &ExecHook, output: &Mutex<Output>) -> HookOutcome {
    let container = match container(api, pod, hook).await {
        Ok(container) => container,
        Err(why) => return HookOutcome::failed(why),
    };
    let options = AttachParams::default().container(container);
    let mut process = match api.exec(pod, &hook.command, &options).await {
        Ok(process) => process,
        // A proxy answers 502 or 504 even if the kubelet has started the command.
        Err(error) if error.code().is_some_and(|code| !matches!(code, 502 | 504)) => {
            return HookOutcome::failed(error.to_string());
        }
        Err(error) => return HookOutcome::uncertain(error.to_string()),
    };
    let (stdout, stderr, status) = (process.stdout(), process.stderr(), process.take_status());
    let status = async { status?.await };
    match tokio::join!(status, read(stdout, output), read(stderr, output)).0 {
        Some(status) => outcome_of(&status, &pod.name),
        None => HookOutcome::uncertain(format!("the connection to pod {} was lost", pod.name)),
    }
}

/// An exec names its pod without a UID, and its refusal comes without a cause. So both are looked up.
async fn container(api: &Api, pod: &Ref, hook: &ExecHook) -> Result<String, String> {
    let probe = Probe {
        kind: Kind::Pod,
        namespace: pod.namespace.clone(),
        name: pod.name.clone(),
        question: Question::Manifest(pod.uid.clone(), 0),
    };
    match api.probe(&probe).await.map_err(|error| error.to_string())? {
        Reply::Manifest(manifest) => choose(&manifest, hook.container.as_deref())
            .map_err(|why| format!("pod {} {why}", pod.name)),
        _ => Err(format!("pod {} is gone", pod.name)),
    }
}

fn choose(pod: &Value, wanted: Option<&str>) -> Result<String, String> {
    let items = |lists: [&str; 2]| {
        lists
            .map(|path| pod.pointer(path)?.as_array())
            .into_iter()
            .flatten()
            .flatten()
    };
    let containers = items(["/spec/containers", "/spec/initContainers"]);
    let names: Vec<&str> = containers
        .filter_map(|container| container["name"].as_str())
        .collect();
    let default = pod["metadata"]["annotations"][keys::DEFAULT_CONTAINER].as_str();
    let name = (wanted
        .or(default.filter(|name| names.contains(name)))
        .or(names.first().copied()))
    .unwrap_or_default();
    if !names.contains(&name) {
        return Err(format!(
            "has no container {name}, only {}",
            names.join(", ")
        ));
    }
    let mut statuses = items(["/status/containerStatuses", "/status/initContainerStatuses"]);
    match statuses
        .any(|container| container["name"] == name && container["state"]["running"].is_null())
    {
        true => Err(format!("does not run its container {name} just now")),
        false => Ok(name.into()),
    }
}

async fn read(stream: Option<impl AsyncRead + Unpin>, output: &Mutex<Output>) {
    let (Some(mut stream), mut chunk) = (stream, [0; 4096]) else {
        return;
    };
    while let Ok(length @ 1..) = stream.read(&mut chunk).await {
        let is_flood = {
            let mut output = output.lock();
            output.bytes = output.bytes.saturating_add(length);
            output.end.extend(&chunk[..length]);
            let excess = output.end.len().saturating_sub(OUTPUT_SHOWN);
            output.end.drain(..excess);
            output.is_flood()
        };
        if is_flood {
            tokio::time::sleep(FLOOD_PAUSE).await;
        }
    }
}

fn outcome_of(status: &Status, pod: &str) -> HookOutcome {
    let mut causes = (status.details.iter()).flat_map(|details| details.causes.iter().flatten());
    let code = match status.status.as_deref() {
        Some("Success") => Some(0),
        _ => (causes.find(|cause| cause.reason.as_deref() == Some("ExitCode")))
            .and_then(|cause| cause.message.as_ref()?.parse().ok()),
    };
    match code {
        Some(code) => HookOutcome {
            failure: (code != 0).then(|| format!("it exited with {code} in pod {pod}")),
            exit_code: Some(code),
            ..HookOutcome::default()
        },
        // The same status stands for a command that never started and for a stream that broke.
        None => HookOutcome::uncertain(format!(
            "it could not be run in pod {pod}: {}",
            printable(status.message.as_deref().unwrap_or_default(), 400)
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_container_is_the_one_that_kubectl_would_take() {
        let pod = |default: &str| {
            json!({
                "metadata": {"annotations": {"kubectl.kubernetes.io/default-container": default}},
                "spec": {"containers": [{"name": "a"}, {"name": "b"}], "initContainers": [{"name": "c"}]},
                "status": {"initContainerStatuses": [{"name": "c", "state": {"terminated": {}}}]},
            })
        };
        for (default, wanted, expected) in [
            ("", None, Ok("a")),
            ("b", None, Ok("b")),
            ("b", Some("a"), Ok("a")),
            ("", Some("c"), Err("does not run its container c just now")),
            ("", Some("d"), Err("has no container d, only a, b, c")),
        ] {
            let chosen = choose(&pod(default), wanted);
            assert_eq!(chosen.as_deref().map_err(|error| &**error), expected);
        }
    }
}
