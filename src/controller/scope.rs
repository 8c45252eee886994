//! Whose pods are held in memory: those of namespaces where this instance has a policy, an
//! operation, a kept PV or a guard, or still has stamps to remove, and of its own. All others cost nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{MissedTickBehavior, interval};

use super::Controller;
use crate::cluster::{ApiError, Query};
use reseat_api::keys;
use reseat_core::world::views::{Assigned, Deployment, Object, Operation, Pod, Policy, Volume};
use reseat_core::world::{Kind, Text, World};
use reseat_core::{guard, volume};

const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// A field selector can leave out this many namespaces and still fit in a URL.
const MOST_EXCLUDED: usize = 200;

impl Controller {
    pub(super) async fn until_scope_is_held(&self) {
        self.cache.until_synced(&Kind::ALL).await;
        let mut lists = self.cache.pod_lists();
        loop {
            // It looks at every PV, so it is not repeated for each namespace.
            let missing = self.widen_scope();
            if missing.is_empty() {
                return;
            }
            while missing.iter().any(|namespace| self.is_awaited(namespace)) {
                lists.changed().await.ok();
            }
        }
    }

    fn is_awaited(&self, namespace: &Text) -> bool {
        !self.cache.world().has_pods_of(namespace)
            && self.cache.wanted_namespaces().contains(namespace)
    }

    pub(super) async fn keep_scope(&self) {
        self.cache.until_synced(&Kind::ALL).await;
        let (mut lists, mut awaited) = (self.cache.pod_lists(), BTreeSet::new());
        let (mut sweeps, mut has_searched) = (interval(SWEEP_EVERY), false);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = self.queues.scope_changed.notified() => awaited.extend(self.widen_scope()),
                _ = lists.changed() => {}
                _ = sweeps.tick() => {
                    self.sweep();
                    awaited.extend(self.widen_scope());
                    if !has_searched {
                        has_searched = self.find_stamped_pods(&mut awaited).await.is_ok();
                    }
                }
            }
            let world = self.cache.world();
            for namespace in awaited.extract_if(.., |namespace| world.has_pods_of(namespace)) {
                self.queues.wake_namespace(&world, &namespace);
            }
        }
    }

    fn needed(&self, world: &World) -> BTreeSet<Text> {
        let id = &self.settings.controller_id;
        let policies = world
            .all::<Policy>("")
            .filter(|policy| policy.is_assigned_to(id));
        let operations = world
            .all::<Operation>("")
            .filter(|op| op.controller_id().or(op.spec.controller_id.as_deref()) == Some(id));
        let guarded = (world.all::<Deployment>(""))
            .filter(|deployment| guard::driver_of(deployment, id).is_some());
        // A PV is kept for a successor even when its policy and its operation are gone.
        let kept = (world.all::<Volume>(""))
            .filter(|pv| volume::is_kept(pv) && pv.is_assigned_to(id))
            .filter_map(|pv| Some(volume::claim_of_data(world, pv)?.namespace));
        (policies.map(|policy| &policy.meta))
            .chain(operations.map(|operation| &operation.meta))
            .chain(guarded.map(|deployment| &deployment.meta))
            .map(|meta| meta.namespace.clone())
            .chain(kept)
            .chain([Text::from(&self.settings.namespace)])
            .collect()
    }

    /// Returns the namespaces whose pods are needed and have yet to be listed.
    fn widen_scope(&self) -> Vec<Text> {
        let world = self.cache.world();
        let needed = self.needed(&world);
        needed
            .iter()
            .for_each(|namespace| self.cache.want_pods_of(namespace, true));
        needed
            .into_iter()
            .filter(|namespace| !world.has_pods_of(namespace))
            .collect()
    }

    /// Drops the pods, scales and subscriptions that are no longer needed.
    fn sweep(&self) {
        let id = &self.settings.controller_id;
        self.cache.amend(|world| {
            let objects = world
                .objects(Kind::Pod, "")
                .chain(world.objects(Kind::Claim, ""));
            let stamped = objects
                .filter(|object| object.is_assigned_to(id))
                .map(Object::meta);
            let mut keep = self.needed(world);
            keep.extend(stamped.map(|meta| meta.namespace.clone()));
            for namespace in self.cache.wanted_namespaces() {
                self.cache.want_pods_of(
                    &namespace,
                    keep.contains(&namespace) || !world.has_pods_of(&namespace),
                );
            }
            let owners = world
                .all::<Pod>("")
                .filter_map(|pod| Some(pod.meta.owner.as_ref()?.uid.clone()));
            let owners: BTreeSet<Text> = owners.collect();
            world.scales.retain(|uid, _| owners.contains(uid));
            self.queues.subscriptions.lock().prune(world);
        });
    }

    /// Finds the stamps of a policy that was deleted while no instance ran.
    async fn find_stamped_pods(&self, awaited: &mut BTreeSet<Text>) -> Result<(), ApiError> {
        let (id, wanted) = (&self.settings.controller_id, self.cache.wanted_namespaces());
        let excluded = wanted
            .iter()
            .take(MOST_EXCLUDED)
            .map(|namespace| format!("metadata.namespace!={namespace}"));
        let query = Query {
            labels: format!("{}={id}", keys::CONTROLLER_ID),
            fields: excluded.collect::<Vec<_>>().join(","),
            ..Query::default()
        };
        let mut found: BTreeSet<Text> = (self.cache.world().objects(Kind::Claim, ""))
            .filter(|claim| claim.is_assigned_to(id))
            .map(|claim| claim.meta().namespace.clone())
            .collect();
        let note = |pods: Vec<Object>, _| {
            found.extend(pods.iter().map(|pod| pod.meta().namespace.clone()))
        };
        self.cache.api().list(Kind::Pod, &query, note).await?;
        for namespace in found
            .into_iter()
            .filter(|namespace| !wanted.contains(namespace))
        {
            self.cache.want_pods_of(&namespace, true);
            awaited.insert(namespace);
        }
        Ok(())
    }
}
