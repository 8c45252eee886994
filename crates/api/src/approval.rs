//! Who may approve, and the record of who did. An admission policy keeps that record true.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OperationSpec, PolicySpec, Trigger};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// Only a member of one of these groups can approve. Left out, anyone who may edit the operation can.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(min = 1, max = 16), inner(length(min = 1, max = 256)))]
    pub groups: Vec<String>,
    /// Whoever asked for the operation cannot approve it. Where that is not known, two people must.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub not_requester: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Signature {
    /// The entry in `approved`.
    #[schemars(length(max = 63))]
    pub name: String,
    /// Who added it, by the API server's name for them.
    pub user: String,
    /// Those of their groups that the policy asks for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
}

/// Someone whom the API server has authenticated.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub username: String,
    pub groups: Vec<String>,
}

impl User {
    pub fn sign<'a>(
        &self,
        name: &str,
        policies: impl IntoIterator<Item = &'a PolicySpec>,
    ) -> Signature {
        let hooks = policies.into_iter().flat_map(|policy| &policy.hooks);
        let approvals = (hooks.filter(|hook| hook.name == name)).flat_map(|hook| &hook.approval);
        let asked: Vec<&String> = approvals.flat_map(|approval| &approval.groups).collect();
        let groups = self.groups.iter().filter(|group| asked.contains(group));
        Signature {
            name: name.into(),
            user: self.username.clone(),
            groups: groups.cloned().collect(),
        }
    }
}

impl OperationSpec {
    /// None if it was not recorded, or if a label or an eviction opened the operation.
    pub fn requester(&self) -> Option<&str> {
        (self.requested_by.as_deref()).filter(|_| self.trigger == Trigger::Request)
    }

    /// Whether someone may have asked whose name is not on record.
    fn has_unknown_requester(&self) -> bool {
        self.requester().is_none()
            && !matches!(self.trigger, Trigger::NodeLost | Trigger::NodeRetired)
            && !self.trigger.is_storage()
    }
}

impl Approval {
    /// Whether this signature counts towards it.
    pub fn accepts(&self, signature: &Signature, spec: &OperationSpec) -> bool {
        let is_member = signature
            .groups
            .iter()
            .any(|group| self.groups.contains(group));
        (self.groups.is_empty() || is_member)
            && !(self.not_requester && spec.requester() == Some(&signature.user))
    }

    pub fn is_met(&self, name: &str, spec: &OperationSpec) -> bool {
        if self.groups.is_empty() && !self.not_requester {
            return true;
        }
        let mut signatures = (spec.approvals.iter())
            .filter(|signature| signature.name == name && self.accepts(signature, spec));
        // Of two people, at least one did not ask.
        signatures.next().is_some_and(|first| {
            !self.needs_two(spec) || signatures.any(|second| second.user != first.user)
        })
    }

    fn needs_two(&self, spec: &OperationSpec) -> bool {
        self.not_requester && spec.has_unknown_requester()
    }

    /// Completes "waits for ...".
    pub fn who(&self, spec: &OperationSpec) -> String {
        let mut who = String::from(match self.needs_two(spec) {
            true => "two people",
            false => "a person",
        });
        if !self.groups.is_empty() {
            who += &format!(" in group {}", self.groups.join(" or "));
        }
        match spec.requester().filter(|_| self.not_requester) {
            Some(requester) => format!("{who} other than {requester}"),
            None if self.needs_two(spec) => format!("{who}, as it is not known who asked"),
            None => who,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_approval_counts_only_from_whom_the_hook_names() {
        let [plain, dba, other, both] = [
            json!({}),
            json!({"groups": ["dba", "sre"]}),
            json!({"notRequester": true}),
            json!({"groups": ["dba"], "notRequester": true}),
        ];
        for (rule, trigger, requester, signers, is_met) in [
            (&plain, "Request", Some("ann"), "", true),
            (&dba, "Request", Some("ann"), "", false),
            (&dba, "Request", Some("ann"), "bob", false),
            (&dba, "Request", Some("ann"), "ann:sre", true),
            (&other, "Request", Some("ann"), "ann", false),
            (&other, "Request", Some("ann"), "ann bob", true),
            (&other, "Request", None, "ann ann:dba", false),
            (&other, "Request", None, "ann bob", true),
            (&other, "Label", Some("reseat"), "ann", false),
            (&other, "Eviction", None, "ann", false),
            (&other, "NodeLost", None, "ann", true),
            (&both, "Request", Some("ann"), "ann:dba bob", false),
            (&both, "Request", Some("ann"), "bob:dba", true),
            (&both, "Label", None, "ann bob:dba", false),
        ] {
            let signatures = signers.split_whitespace().map(|signer| {
                let parts: Vec<&str> = signer.split(':').collect();
                json!({"name": "go", "user": parts[0], "groups": parts[1..]})
            });
            let spec = json!({
                "action": "Replace",
                "trigger": trigger,
                "requestedBy": requester,
                "approvals": signatures.collect::<Vec<_>>(),
            });
            let approval: Approval = from_value(rule.clone()).unwrap();
            let spec = from_value(spec).unwrap();
            assert_eq!(
                approval.is_met("go", &spec),
                is_met,
                "{rule} {trigger} {signers}"
            );
            assert_eq!(approval.is_met("another", &spec), *rule == plain);
        }
    }
}
