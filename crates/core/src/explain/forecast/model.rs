//! An in-memory cluster that applies writes as the API server does.

use jiff::Timestamp;

use crate::world::views::{Claim, Meta, Object, Pod, View, Volume, VolumePhase};
use crate::world::{Effect, HookCall, HookOutcome, Kind, Ref, Text, World};
use reseat_api::mover::{Answer, Tally};

#[derive(Clone)]
pub struct Model {
    pub world: World,
    pub now: Timestamp,
    /// Deleted pods that have no successor yet, each with the PVCs it had.
    pub deleted_pods: Vec<(Pod, Vec<Claim>)>,
    /// The UIDs of pods that the model has created but not started.
    pub unstarted: Vec<Text>,

    #[cfg(test)]
    pub history: Vec<crate::world::Change>,
    version: u64,
}

impl Model {
    pub fn new(world: World, now: Timestamp) -> Self {
        Self {
            world,
            now,
            deleted_pods: Vec::new(),
            unstarted: Vec::new(),
            #[cfg(test)]
            history: Vec::new(),
            // Higher than any real resourceVersion.
            version: u64::MAX / 2,
        }
    }

    /// Increases with every change.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Returns metadata for a new object.
    pub fn new_meta(&mut self, namespace: &Text, name: &str) -> Meta {
        self.version += 1;
        Meta {
            namespace: namespace.clone(),
            name: name.into(),
            uid: Text::from(&format!("forecast-{}", self.version)),
            created: self.now,
            ..Meta::default()
        }
    }

    pub fn put(&mut self, object: impl Into<Object>) {
        let mut object = object.into();
        self.version += 1;
        object.meta_mut().version = self.version;
        let _change = self.world.put(object);
        #[cfg(test)]
        self.history.extend(_change);
    }

    pub fn remove(&mut self, target: &Ref) {
        let pod = self.world.get::<Pod>(&target.namespace, &target.name);
        if let Some(pod) =
            pod.filter(|pod| target.kind == Kind::Pod && pod.meta.mover_of().is_none())
        {
            self.deleted_pods
                .push((pod.clone(), self.world.claims_of(pod).cloned().collect()));
        }
        let claim = self
            .world
            .get::<Claim>(&target.namespace, &target.name)
            .filter(|_| target.kind == Kind::Claim);
        let released = claim
            .and_then(|pvc| self.world.volume_of(pvc))
            .map(View::pin);
        self.version += 1;
        let _change =
            (self.world).remove(target.kind, &target.namespace, &target.name, self.version);
        #[cfg(test)]
        self.history.extend(_change);
        if let Some(volume) = released {
            self.edit(&volume, |pv: &mut Volume| pv.phase = VolumePhase::Released);
        }
    }

    pub fn edit<V: View + Clone + Into<Object>>(
        &mut self,
        target: &Ref,
        edit: impl FnOnce(&mut V),
    ) {
        if let Some(mut view) = self
            .world
            .get::<V>(&target.namespace, &target.name)
            .cloned()
        {
            edit(&mut view);
            self.put(view);
        }
    }

    /// Stores the result of a write. None deletes the object.
    pub fn set(&mut self, target: &Ref, result: Option<Object>) {
        match result {
            Some(object) => self.put(object),
            None => self.remove(target),
        }
    }

    /// A write that the API server would refuse changes nothing.
    pub fn apply(&mut self, effect: &Effect) {
        if let Effect::CallHook(call) = effect {
            return self.pass_hook(call);
        }
        if let Effect::Order(_, order) = effect {
            let (tally, digest) = (Tally::default(), order.pass.last.then(String::new));
            let findings = Box::default();
            self.version += 1;
            return (self.world).hear(
                order,
                Answer::Done {
                    tally,
                    digest,
                    findings,
                },
                self.now,
            );
        }
        let (kind, namespace, name) = effect.target();
        let found = self.world.object(kind, namespace, name).cloned();
        match (effect.apply(found.as_ref()), found) {
            (Ok(Some(mut new)), None) => {
                let Meta { uid, created, .. } = self.new_meta(namespace, name);
                self.unstarted
                    .extend((kind == Kind::Pod).then(|| uid.clone()));
                (new.meta_mut().uid, new.meta_mut().created) = (uid, created);
                self.put(new);
            }
            (Ok(result), Some(old)) => {
                self.set(&Ref::new(kind, old.meta()), result);
                self.apply_side_effects(effect);
            }
            _ => {}
        }
    }

    /// Simulates the immediate reactions of the kubelet and the PV binder.
    fn apply_side_effects(&mut self, effect: &Effect) {
        let now = self.now;
        match effect {
            Effect::SetGate(target, open) => self.edit(target, |pod: &mut Pod| {
                pod.ready_since = (*open && pod.ip.is_some()).then_some(now);
            }),
            Effect::EditVolume(target, _) => self.edit(target, |volume: &mut Volume| {
                if volume.claim_uid().is_none() {
                    volume.phase = VolumePhase::Available;
                }
            }),
            _ => {}
        }
    }

    fn pass_hook(&mut self, call: &HookCall) {
        (self.world).end_hook_call(call, HookOutcome::default(), self.now);
        self.version += 1;
    }
}
