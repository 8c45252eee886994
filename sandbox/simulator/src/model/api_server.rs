//! The model's API server: [`Effect::apply`] on the store, behind the Eviction API.

use super::objects::NAMES;
use super::{Author, Denial, Store};
use reseat_core::world::views::{Budget, Object, Pod, PodPhase};
use reseat_core::world::{Effect, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// 404 or 409.
    Stale,
    /// 429, 500, or a refusal by the fence.
    TryLater,
    /// 403.
    Denied,
}

impl Store {
    pub fn apply(&mut self, effect: &Effect, author: Author) -> Result<(), Refusal> {
        self.author = author;
        let (kind, _, name) = effect.target();
        let mut left = effect
            .apply(self.object(kind, name))
            .map_err(|_| Refusal::Stale)?;
        if author != Author::Agent && self.denial.is_some() && self.denial == Denial::of(effect) {
            return Err(Refusal::Denied);
        }
        if let (Effect::CreateClaim { .. }, Some(Object::Claim(claim))) = (effect, &left)
            && self.is_fenced(claim)
        {
            return Err(Refusal::TryLater);
        }
        if let Effect::Evict(_) = effect {
            return self.evict(name);
        }
        if let Effect::CreateMover { manifest, .. } = effect {
            self.movers.note_arguments(name, manifest);
        }
        // Whoever creates an object manages its fields.
        if let (Effect::CreateClaim { .. }, Some(claim)) = (effect, &mut left) {
            claim.meta_mut().reseat_manages_spec = true;
        }
        self.set(kind, name, left);
        Ok(())
    }

    pub fn delete(&mut self, kind: Kind, name: &str) {
        let left = self.object(kind, name).cloned().and_then(Object::deleted);
        self.set(kind, name, left);
    }

    pub(super) fn set(&mut self, kind: Kind, name: &str, object: Option<Object>) {
        match object {
            Some(object) => self.put(object),
            None => self.remove(kind, name),
        }
    }

    pub fn evict(&mut self, name: &str) -> Result<(), Refusal> {
        let pod = self.get::<Pod>(name).ok_or(Refusal::Stale)?;
        let is_exempt =
            pod.phase == PodPhase::Pending || pod.meta.deleting || !pod.meta.labels.has("app");
        if let Some(budget) = self.get::<Budget>(&NAMES.db).filter(|_| !is_exempt) {
            let mut budget = budget.clone();
            let status = &mut budget.status;
            let is_met =
                status.desired_healthy > 0 && status.current_healthy >= status.desired_healthy;
            if pod.ready_since.is_some() || !is_met {
                if status.disruptions_allowed == 0 {
                    return Err(Refusal::TryLater);
                }
                status.disruptions_allowed -= 1;
                self.put(budget);
            }
        }
        self.delete(Kind::Pod, name);
        Ok(())
    }
}
