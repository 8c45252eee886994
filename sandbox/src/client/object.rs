//! Reading and adjusting a Kubernetes object held as JSON.

use serde_json::{Value, json};

use super::Kind;

pub trait Object: Sized {
    /// The string at a JSON pointer, or "" if there is none.
    fn text(&self, pointer: &str) -> &str;
    /// The list at a JSON pointer, empty if there is none.
    fn items(&self, pointer: &str) -> &[Value];
    fn label(&self, key: &str) -> Option<&str>;
    fn annotation(&self, key: &str) -> Option<&str>;
    /// The object's path in the API.
    fn path(&self) -> String;
    /// The object after a JSON merge patch: maps merge, `null` removes, anything else replaces.
    #[must_use]
    fn with(self, patch: Value) -> Self;

    #[must_use]
    fn with_spec(self, patch: Value) -> Self {
        self.with(json!({"spec": patch}))
    }

    #[must_use]
    fn with_label(self, key: &str, value: &str) -> Self {
        self.with(json!({"metadata": {"labels": {key: value}}}))
    }

    #[must_use]
    fn with_annotation(self, key: &str, value: &str) -> Self {
        self.with(json!({"metadata": {"annotations": {key: value}}}))
    }

    fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    fn namespace(&self) -> &str {
        self.text("/metadata/namespace")
    }

    fn uid(&self) -> &str {
        self.text("/metadata/uid")
    }

    /// The resourceVersion. The sandbox has one etcd, so these order writes across kinds.
    fn revision(&self) -> u64 {
        self.text("/metadata/resourceVersion").parse().unwrap_or(0)
    }

    fn phase(&self) -> &str {
        self.text("/status/phase")
    }

    fn reason(&self) -> &str {
        self.text("/status/reason")
    }

    fn message(&self) -> &str {
        self.text("/status/message")
    }

    /// The node that a pod is scheduled to.
    fn node(&self) -> &str {
        self.text("/spec/nodeName")
    }

    /// The volume that a claim is bound to.
    fn volume(&self) -> &str {
        self.text("/spec/volumeName")
    }

    fn condition(&self, kind: &str) -> Option<&Value> {
        let conditions = self.items("/status/conditions");
        conditions
            .iter()
            .find(|condition| condition["type"] == kind)
    }

    fn is(&self, condition: &str) -> bool {
        self.condition(condition)
            .is_some_and(|found| found["status"] == "True")
    }

    fn is_terminating(&self) -> bool {
        !self.text("/metadata/deletionTimestamp").is_empty()
    }

    /// Ready, and not terminating.
    fn is_ready(&self) -> bool {
        self.is("Ready") && !self.is_terminating()
    }
}

impl Object for Value {
    fn text(&self, pointer: &str) -> &str {
        look_up(self, pointer).and_then(Value::as_str).unwrap_or("")
    }

    fn items(&self, pointer: &str) -> &[Value] {
        let list = look_up(self, pointer).and_then(Value::as_array);
        list.map_or(&[], Vec::as_slice)
    }

    fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self["metadata"]["annotations"][key].as_str()
    }

    fn path(&self) -> String {
        Kind::of(self).path(self.namespace(), self.name())
    }

    fn with(mut self, patch: Value) -> Self {
        json_patch::merge(&mut self, &patch);
        self
    }
}

/// [`Value::pointer`], without its two allocations for each step.
fn look_up<'a>(value: &'a Value, pointer: &str) -> Option<&'a Value> {
    if pointer.contains('~') {
        return value.pointer(pointer);
    }
    let mut steps = pointer.split('/').skip(1);
    steps.try_fold(value, |value, step| match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    })
}
