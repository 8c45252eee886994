//! Hooks, answered by servers at the pods' loopback addresses and by a stand-in for the kubelet's exec.

mod actions;
mod answers;
mod app;
mod examples;
mod exec;
mod points;
mod recipes;
mod rights;
mod switchover;
mod unknown;

use self::app::{Answer, App};
use crate::support::*;

/// Waits until the operation is held with a message that says `words`.
#[track_caller]
fn await_message(t: &Fixture, operation: &Value, words: &str) -> Value {
    let what = format!("says {words:?}");
    t.until(OPERATION, operation.name(), &what, |op| {
        op.message().contains(words)
    })
}

/// Lets `app` answer for the pod's successor, and only then ends a long `settleFor`.
#[track_caller]
fn serve_successor(t: &Fixture, app: &App, operation: &Value, pod: &Value) -> Value {
    let settling = t.await_reason(operation, "Settling");
    let successor = t.await_successor(pod);
    app.serve(&successor);
    let settled = json!({"spec": {"settleFor": "0s"}});
    t.patch(POLICY, settling.text("/status/policy"), settled);
    successor
}

/// A fixture whose namespace lets reseat exec.
pub fn with_exec() -> (Fixture, Console) {
    let t = fixture();
    t.allow_exec();
    let console = Console::start(&t).unwrap();
    (t, console)
}

/// An exec hook whose program is its name.
fn question(name: &str, at: &str, exec: Value) -> Value {
    json!({"name": name, "at": at, "exec": json!({"command": [name], "timeout": "1h"}).with(exec)})
}

pub fn action(name: &str, at: &str, exec: Value) -> Value {
    question(name, at, exec).with(json!({"once": true}))
}

pub fn passes() -> Ending {
    Ending::Exit(0, String::new())
}

fn hook_status(operation: &Value, name: &str) -> Value {
    let mut hooks = operation.items("/status/hooks").iter();
    hooks
        .find(|hook| hook["name"] == name)
        .cloned()
        .unwrap_or_default()
}

#[track_caller]
fn await_state(t: &Fixture, operation: &Value, hook: &str, state: &str) -> Value {
    t.until(
        OPERATION,
        operation.name(),
        &format!("has {hook} {state}"),
        |op| hook_status(op, hook)["state"] == state,
    )
}
