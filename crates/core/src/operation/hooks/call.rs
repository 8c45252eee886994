//! Whom a hook calls, and with what.

use super::Hooks;
use crate::operation::group::Group;
use crate::operation::group::roles::Roles;
use crate::world::views::{Pod, View, split_ordinal};
use crate::world::{HookCall, HookRequest};
use reseat_api::{ExecHook, Hook, HookTarget, HttpHook};

impl Hooks<'_> {
    fn replica(&self) -> &str {
        self.pod
            .map_or(self.operation.replica(), |pod| &pod.meta.name)
    }

    /// One call for each pod that the hook may call. Never empty.
    pub fn round_of_calls(&self, hook: &Hook) -> Vec<Result<Box<HookCall>, String>> {
        match self.callees(hook) {
            Ok(callees) => callees.iter().map(|pod| self.call(hook, pod, 1)).collect(),
            Err(why) => vec![Err(why)],
        }
    }

    /// After each failure it calls the next peer.
    pub(super) fn callee(&self, hook: &Hook, failures: u32) -> Result<&Pod, String> {
        let callees = self.callees(hook)?;
        Ok(callees[failures as usize % callees.len()])
    }

    /// One or more pods of the policy's own group, so a hook reaches nothing else.
    fn callees(&self, hook: &Hook) -> Result<Vec<&Pod>, String> {
        if hook.target() == Some(HookTarget::Pod) {
            let pod = (self.pod).ok_or_else(|| format!("pod {} is not running", self.replica()))?;
            return Ok(vec![pod]);
        }
        let peers = self.peers();
        if peers.is_empty() {
            return Err("no other replica with the same owner or primary is Ready to ask".into());
        }
        Ok(peers)
    }

    /// The Ready replicas that a hook with the target Peer may call.
    pub fn peers(&self) -> Vec<&Pod> {
        let group = Group::of(self.inputs.world, self.policy);
        let roles = Roles::of(self.inputs.world, self.policy, &group);
        (group.available_besides(self.replica()))
            .filter(|pod| roles.is_peer_of(self.operation, pod))
            .collect()
    }

    pub(super) fn call(
        &self,
        hook: &Hook,
        callee: &Pod,
        attempt: u32,
    ) -> Result<Box<HookCall>, String> {
        let name = &callee.meta.name;
        // A pod that has stopped may have given its address to another.
        let address = (callee.ip).filter(|_| !callee.is_finished() && !callee.meta.deleting);
        let address = address.ok_or_else(|| format!("pod {name} is not running"));
        let request = match (&hook.http, &hook.exec) {
            (Some(_), _)
                if callee.host_network && !self.inputs.settings.allow_host_network_hooks =>
            {
                return Err(format!(
                    "pod {name} uses the host's network, and --allow-host-network-hooks is off"
                ));
            }
            (Some(http), _) => {
                let path = self.expand(&http.path);
                HookRequest::Http(
                    address?,
                    HttpHook {
                        path,
                        ..http.clone()
                    },
                )
            }
            (_, Some(exec)) => {
                address?;
                let command = exec.command.iter().map(|word| self.expand(word)).collect();
                HookRequest::Exec(ExecHook {
                    command,
                    ..exec.clone()
                })
            }
            _ => return Err("it has nothing to call".into()),
        };
        Ok(Box::new(HookCall {
            operation: self.operation.pin(),
            hook: (&hook.name).into(),
            attempt,
            subject: self.subject_uid(),
            callee: callee.pin(),
            request,
            time_limit: (!hook.once).then(|| hook.time_limit()),
        }))
    }

    /// The values are object names, so none can hold a variable, or need quoting in a path or a script.
    fn expand(&self, text: &str) -> String {
        let ordinal = split_ordinal(self.replica()).map(|(_, ordinal)| ordinal.to_string());
        text.replace("$(RESEAT_POD)", self.replica())
            .replace("$(RESEAT_NAMESPACE)", &self.operation.meta.namespace)
            .replace(
                "$(RESEAT_ACTION)",
                &format!("{:?}", self.operation.action()),
            )
            .replace("$(RESEAT_ORDINAL)", &ordinal.unwrap_or_default())
    }
}
