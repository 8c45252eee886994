//! The reconcilers' queues, which take keys only while this replica leads.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Queue;
use crate::cluster::Cache;
use reseat_core::guard;
use reseat_core::reconciler::{Key, Reconciler};
use reseat_core::wake::{Subscriptions, all_keys};
use reseat_core::world::views::Object;
use reseat_core::world::{Change, World};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub struct Queues {
    queues: [Queue<Key>; Reconciler::ALL.len()],
    /// A standby queues nothing.
    is_open: AtomicBool,
    controller_id: String,
    /// Notified when the pods of another namespace may be needed.
    pub scope_changed: Notify,
    /// Changes arrive while the world is locked for writing, so their keys are found later.
    changes: Mutex<VecDeque<Change>>,
    changed: Notify,
    /// Lock the world first.
    pub subscriptions: Mutex<Subscriptions>,
}

impl Queues {
    pub fn new(controller_id: &str) -> Self {
        Self {
            queues: Reconciler::ALL.map(|_| Queue::new(LONGEST_BACKOFF)),
            is_open: AtomicBool::new(false),
            controller_id: controller_id.into(),
            scope_changed: Notify::new(),
            changes: Mutex::default(),
            changed: Notify::new(),
            subscriptions: Mutex::default(),
        }
    }

    pub fn of(&self, reconciler: Reconciler) -> &Queue<Key> {
        &self.queues[reconciler as usize]
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::Acquire)
    }

    pub fn add(&self, key: Key) {
        if self.is_open() {
            self.of(key.reconciler).add(key);
        }
    }

    fn add_all(&self, keys: Vec<Key>) {
        keys.into_iter().for_each(|key| self.add(key));
    }

    pub fn open(&self, world: &World) {
        self.is_open.store(true, Ordering::Release);
        self.add_all(all_keys(world, ""));
    }

    pub fn close(&self) {
        self.is_open.store(false, Ordering::Release);
        self.queues.iter().for_each(Queue::clear);
        self.changes.lock().clear();
        *self.subscriptions.lock() = Subscriptions::default();
    }

    pub fn wake_namespace(&self, world: &World, namespace: &str) {
        self.add_all(self.subscriptions.lock().due_in(world, namespace));
    }

    pub fn wake(&self, world: &World, change: &Change) {
        for object in change.sides() {
            let may_widen_scope = match object {
                Object::Policy(_) | Object::Operation(_) => true,
                Object::Deployment(deployment) => {
                    guard::driver_of(deployment, &self.controller_id).is_some()
                }
                _ => false,
            };
            if may_widen_scope && !world.has_pods_of(&object.meta().namespace) {
                self.scope_changed.notify_one();
            }
        }
        if self.is_open() {
            self.changes.lock().push_back(change.clone());
            self.changed.notify_one();
        }
    }

    /// Runs for ever.
    pub async fn wake_for_changes(&self, cache: &Cache) {
        loop {
            let change = self.changes.lock().pop_front();
            match change {
                Some(change) => {
                    let world = cache.world();
                    self.add_all(self.subscriptions.lock().due_after(&world, &change));
                }
                None => self.changed.notified().await,
            }
            tokio::task::coop::consume_budget().await;
        }
    }
}
