//! One call to a hook, within its time limit.

use std::time::Instant;

use parking_lot::Mutex;

use super::{exec, http};
use crate::cluster::Api;
use reseat_core::world::{HookCall, HookOutcome, HookRequest};

/// How an http hook is reached.
#[derive(Clone, Copy)]
pub enum Route {
    Direct,
    /// From outside the cluster.
    PortForward,
}

pub async fn make(api: &Api, call: &HookCall, route: Route) -> HookOutcome {
    let (output, started) = (Mutex::default(), Instant::now());
    let answer = async {
        let answer = match (&call.request, route) {
            (HookRequest::Exec(hook), _) => {
                return exec::call(api, &call.callee, hook, &output).await;
            }
            (HookRequest::Http(address, hook), Route::Direct) => http::call(*address, hook).await,
            (HookRequest::Http(address, hook), Route::PortForward) => {
                let (pod, (own, forwarded)) = (&call.callee, tokio::io::duplex(1 << 16));
                match api
                    .forward((&pod.namespace, &pod.name), hook.port, forwarded)
                    .await
                {
                    Ok(()) => http::ask(own, *address, hook).await,
                    Err(error) => Err(HookOutcome::failed(error.to_string())),
                }
            }
        };
        answer.err().unwrap_or_default()
    };
    let mut outcome = match call.time_limit {
        None => answer.await,
        Some(limit) => (tokio::time::timeout(limit.to_std(), answer).await).unwrap_or_else(|_| {
            let flood = if output.lock().is_flood() {
                ", after more than 1 MiB of output"
            } else {
                ""
            };
            HookOutcome::failed(format!("no answer within {limit}{flood}"))
        }),
    };
    if matches!(&call.request, HookRequest::Exec(hook) if hook.show_output) {
        outcome.output = output.lock().text();
    }
    outcome.took = started.elapsed();
    outcome
}
