//! What keeps a container from running, as its kubelet reports it.

use serde::Deserialize;

use crate::world::Text;

/// The kubelet's reason for a container that crashes repeatedly.
const CRASH_LOOP: &str = "CrashLoopBackOff";

#[derive(Clone, Debug, PartialEq)]
pub struct ContainerFault {
    pub container: Text,
    /// The kubelet's reason, such as ImagePullBackOff.
    pub reason: Text,
    /// How its last run ended, or else the kubelet's message.
    pub detail: Text,
}

impl ContainerFault {
    pub fn is_crash(&self) -> bool {
        self.reason == CRASH_LOOP
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ContainerStatus {
    pub name: Text,
    ready: bool,
    pub restart_count: u32,
    state: State,
    last_state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Option<Detail>,
    terminated: Option<Detail>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Detail {
    reason: Text,
    message: Text,
    exit_code: i32,
}

impl ContainerStatus {
    /// The exit code and the last line of the termination message, if it has terminated.
    pub(super) fn exit(&self) -> Option<Text> {
        let end = self.state.terminated.as_ref()?;
        let message = end.message.trim_end().lines().last().unwrap_or(&end.reason);
        Some(Text::from(&format!(
            "exit code {}: {message}",
            end.exit_code
        )))
    }

    pub(super) fn fault(&self) -> Option<ContainerFault> {
        let end = (self.state.terminated.as_ref()).or(self.last_state.terminated.as_ref());
        let waiting = self.state.waiting.as_ref();
        // Between back-offs, a crashing container is reported as running or terminated.
        let crashes = waiting.map_or(self.restart_count > 1 && end.is_some(), |waiting| {
            waiting.reason == CRASH_LOOP
        });
        let (reason, detail) = match (end, waiting) {
            _ if self.ready => return None,
            (Some(end), _) if crashes => {
                let detail = format!(
                    "it last exited with code {} ({})",
                    end.exit_code, end.reason
                );
                (CRASH_LOOP.into(), Text::from(&detail))
            }
            (
                _,
                Some(Detail {
                    reason, message, ..
                }),
            ) if !["", "ContainerCreating", "PodInitializing"].contains(&&**reason) => {
                (reason.clone(), message.clone())
            }
            _ => return None,
        };
        Some(ContainerFault {
            container: self.name.clone(),
            reason,
            detail,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    #[rustfmt::skip]
    fn a_crash_loop_is_detected_in_every_container_state() {
        let died = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
        let waits = |reason| json!({"waiting": {"reason": reason, "message": "words"}});
        let crash = Some("CrashLoopBackOff: it last exited with code 137 (OOMKilled)");
        for (status, expected) in [
            (json!({"state": waits(CRASH_LOOP), "lastState": died, "restartCount": 1}), crash),
            (json!({"state": {"running": {}}, "lastState": died, "restartCount": 4}), crash),
            (json!({"state": died, "restartCount": 4}), crash),
            (json!({"state": {"running": {}}, "lastState": died, "restartCount": 1}), None),
            (json!({"state": {"running": {}}, "lastState": died, "restartCount": 4, "ready": true}), None),
            (json!({"state": waits("ImagePullBackOff"), "lastState": died}), Some("ImagePullBackOff: words")),
            (json!({"state": waits("PodInitializing")}), None),
        ] {
            let fault = serde_json::from_str::<ContainerStatus>(&status.to_string()).unwrap().fault();
            let found = fault.map(|fault| format!("{}: {}", fault.reason, fault.detail));
            assert_eq!(found.as_deref(), expected, "{status}");
        }
    }
}
