//! Calls hooks in the background, so that a slow one ties up no worker.

mod call;
mod exec;
mod http;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tokio::task::AbortHandle;

pub use self::call::{Route, make};
use super::{Controller, Outcome};
use crate::metrics;
use reseat_core::reconciler::Key;
use reseat_core::world::views::Operation;
use reseat_core::world::{HookCall, HookKey, Ref, World};

const MOST_CALLS: usize = 256;
/// So that one tenant's hooks that hang leave room for the others'.
const MOST_CALLS_PER_NAMESPACE: usize = 64;

/// The calls in flight, each with its operation.
pub type Calls = HashMap<HookKey, (Ref, AbortHandle)>;

impl Controller {
    pub(super) fn call_hook(self: &Arc<Self>, key: &Key, call: HookCall) -> Outcome {
        let mut calls = self.hook_calls.lock();
        self.cache.amend(|world| forget_needless(&mut calls, world));
        if self.cache.world().hook_calls.get(&call.key()) == Some(&call.attempt) {
            return Outcome::Settled;
        }
        let neighbours = calls
            .values()
            .filter(|(caller, _)| caller.namespace == key.namespace);
        if calls.len() >= MOST_CALLS
            || neighbours.count() >= MOST_CALLS_PER_NAMESPACE
            || !self.leadership.is_leader()
        {
            return Outcome::AgainIn(Duration::from_secs(1));
        }
        let (name, operation) = (call.key(), call.operation.clone());
        (self.cache).amend(|world| _ = world.hook_calls.insert(name.clone(), call.attempt));
        let (controller, key) = (self.clone(), key.clone());
        let task = tokio::spawn(async move {
            let route = match controller.settings.in_foreground {
                true => Route::PortForward,
                false => Route::Direct,
            };
            let outcome = make(controller.cache.api(), &call, route).await;
            let result = outcome.failure.as_ref().map_or("passed", |_| "failed");
            metrics::HOOK_CALLS.with_label_values(&[result]).inc();
            controller.cache.amend(|world| {
                if world.hook_calls.get(&call.key()) == Some(&call.attempt) {
                    world.end_hook_call(&call, outcome, Timestamp::now());
                }
            });
            controller.queues.add(key);
        });
        // An earlier attempt is left only if its pod disappeared without closing the connection.
        if let Some((_, earlier)) = calls.insert(name, (operation, task.abort_handle())) {
            earlier.abort();
        }
        Outcome::Settled
    }

    /// Only the leader runs hooks.
    pub(super) fn abort_hook_calls(&self) {
        (self.hook_calls.lock().drain()).for_each(|(_, (_, task))| task.abort());
        self.cache.amend(|world| world.hook_calls.clear());
    }
}

fn forget_needless(calls: &mut Calls, world: &mut World) {
    calls.retain(|key, (caller, task)| {
        let operation = world.exact::<Operation>(&caller.namespace, &caller.name, &caller.uid);
        let is_needed = !task.is_finished() && operation.is_some_and(Operation::has_work_left);
        if !is_needed {
            task.abort();
            world.hook_calls.remove(key);
        }
        is_needed
    });
}
