//! The controller's calls to movers, and the key that authenticates those calls.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::{Controller, Outcome};
use crate::cluster::{MoverAddress, MoverRoute};
use reseat_api::mover::{Answer, End, Order};
use reseat_copier::ControllerKey;
use reseat_core::reconciler::Key;
use reseat_core::transfer::names::pod_name;
use reseat_core::world::views::Operation;
use reseat_core::world::{Effect, Text};

/// How long a call waits for the pass to end before it returns with the progress.
const PATIENCE: Duration = Duration::from_secs(2);

impl Controller {
    /// It is derived from the serving key, which every replica has, so a copy outlasts a change of
    /// leader and the key is stored nowhere. Movers from before a renewal get the earlier keys.
    /// None until a serving key is loaded.
    fn mover_key(&self, operation: &str) -> Option<ControllerKey> {
        let keys = (self.secrets)().into_iter().map(|secret| {
            ControllerKey::derive(&secret, operation)
                .inspect_err(|error| tracing::warn!(%error, "cannot derive a key for movers"))
        });
        keys.flatten().reduce(ControllerKey::or)
    }

    /// The effect as it is sent. A mover gets the fingerprint of the controller's key.
    pub(super) fn sign<'a>(&self, effect: &'a Effect) -> Option<Cow<'a, Effect>> {
        let mut signed = Cow::Borrowed(effect);
        if matches!(effect, Effect::CreateMover { .. })
            && let Effect::CreateMover { manifest, .. } = signed.to_mut()
        {
            let key =
                self.mover_key(manifest["metadata"]["ownerReferences"][0]["uid"].as_str()?)?;
            let args = manifest
                .pointer_mut("/spec/containers/0/args")?
                .as_array_mut()?;
            args.push(format!("--controller-key={}", key.fingerprint()).into());
        }
        Some(signed)
    }

    /// None inside the cluster, where the movers have addresses that can be reached.
    fn route(&self, key: &Key, mover_key: &ControllerKey) -> Option<Arc<MoverRoute>> {
        if !self.settings.in_foreground {
            return None;
        }
        let (world, mut routes) = (self.cache.world(), self.routes.lock());
        let receiver_of = |op: &Operation| pod_name(op, End::Receiver);
        let copying = (world.all::<Operation>("")).filter(|op| op.is_copying());
        let receivers = HashSet::<String>::from_iter(copying.map(receiver_of));
        routes.retain(|receiver, _| receivers.contains(receiver));
        let operation = world.get::<Operation>(&key.namespace, &key.name)?;
        let [sender, receiver] = End::BOTH.map(|end| MoverAddress {
            api: self.cache.api().clone(),
            namespace: key.namespace.to_string(),
            pod: pod_name(operation, end),
        });
        let new = || Arc::new(MoverRoute::new(sender, receiver, mover_key.clone(), false));
        Some(
            routes
                .entry(receiver_of(operation))
                .or_insert_with(new)
                .clone(),
        )
    }

    /// Calls in the background. A call about an earlier pass does not hold up the last one.
    pub(super) fn order_pass(self: &Arc<Self>, key: &Key, order: Order) -> Outcome {
        let Some(mover_key) = self.mover_key(&order.operation) else {
            return Outcome::AgainIn(Duration::from_secs(1));
        };
        let route = self.route(key, &mover_key);
        let call = Text::from(&format!("{}/{}", order.operation, order.pass.number));
        if self.calling.lock().insert(call.clone()) {
            let (controller, key) = (self.clone(), key.clone());
            tokio::spawn(async move {
                let given = order.clone();
                let answer = tokio::task::spawn_blocking(move || match route {
                    Some(route) => route.give(&given, PATIENCE),
                    None => reseat_copier::give(&mover_key, &given, PATIENCE),
                })
                .await;
                let answer = answer.unwrap_or_else(|panic| Answer::Unreachable {
                    end: End::Sender,
                    why: panic.to_string(),
                });
                (controller.cache).amend(|world| world.hear(&order, answer, Timestamp::now()));
                controller.calling.lock().remove(&call);
                controller.queues.add(key);
            });
        }
        Outcome::Settled
    }
}
