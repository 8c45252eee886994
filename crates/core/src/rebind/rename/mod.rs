//! Gives a PV to a PVC of another name or namespace, one write at a time.
//!
//! The new PVC is created first. The old one is deleted, but a finalizer keeps it until the PV's `claimRef`
//! has the new one's UID. So the PV is never Released or Available, and no pod can start on the old PVC
//! after that change. The PV has Retain meanwhile, and a record from which any later run can finish.

mod checks;
#[cfg(test)]
mod tests;

pub use checks::{check_storage, check_unused, claims_of_set};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::stored::volume::{Edit, own_policy};
use crate::volume::{claim_manifest, users};
use crate::world::views::{Claim, ClaimRef, View, Volume, VolumePhase};
use crate::world::{Binding, Effect, World, words};
use reseat_api::{Duration, keys};

const NUDGE_EVERY: Duration = Duration::seconds(1);

/// The record on the PV.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rename {
    /// The old PVC.
    pub namespace: String,
    pub name: String,
    pub uid: String,
    /// The manifest of the new one.
    pub to: Value,
}

#[derive(Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "only one exists at a time")]
pub enum Step {
    Write(Effect),
    Wait(String),
    /// It cannot go on until a person acts.
    Blocked(String),
    Done,
}

impl Rename {
    pub fn new(old: &Claim, manifest: &Value, namespace: &str, name: &str) -> Self {
        let mut to = claim_manifest::under_name(old, manifest, namespace, name);
        let managers = claim_manifest::field_managers(&manifest["metadata"]["managedFields"]);
        let from = format!("{}/{}", old.meta.namespace, old.meta.name);
        let rest = json!({
            "metadata": {"annotations": {keys::RENAMED_FROM: from}, "managedFields": managers},
            "spec": {"volumeName": old.volume},
        });
        json_patch::merge(&mut to, &rest);
        Self {
            namespace: old.meta.namespace.to_string(),
            name: old.meta.name.to_string(),
            uid: old.meta.uid.to_string(),
            to,
        }
    }

    pub fn recorded_on(volume: &Volume) -> Option<Self> {
        serde_json::from_str(volume.state().rename?).ok()
    }

    fn text(&self, pointer: &str) -> &str {
        (self.to.pointer(pointer).and_then(Value::as_str)).unwrap_or_default()
    }

    pub fn new_namespace(&self) -> &str {
        self.text("/metadata/namespace")
    }

    pub fn new_name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn volume_name(&self) -> &str {
        self.text("/spec/volumeName")
    }

    fn old_claim<'a>(&self, world: &'a World) -> Option<&'a Claim> {
        world.exact(&self.namespace, &self.name, &self.uid)
    }

    fn new_claim<'a>(&self, world: &'a World) -> Option<&'a Claim> {
        world.get(self.new_namespace(), self.new_name())
    }

    fn is_ours(&self, new: &Claim) -> bool {
        new.volume.as_deref() == Some(self.volume_name())
    }

    pub fn next(&self, world: &World, now: Timestamp) -> Step {
        let Some(volume) = world.get::<Volume>("", self.volume_name()) else {
            return Step::Blocked(format!("volume {} is gone", self.volume_name()));
        };
        let (old, new) = (self.old_claim(world), self.new_claim(world));
        let is_handed_over = new.is_some_and(|pvc| volume.is_bound_to(pvc));
        match Self::recorded_on(volume) {
            Some(recorded) if recorded == *self => {}
            None if is_handed_over => return Step::Done,
            None if old.is_some_and(|pvc| volume.is_bound_to(pvc) && !pvc.meta.deleting) => {
                let edit = Edit::of(volume).set(keys::RENAME, json!(self));
                return Step::Write(edit.suspend_policy(own_policy(volume)).effect());
            }
            _ => return Step::Blocked(format!("volume {} has changed", volume.meta.name)),
        }
        let new = match new {
            None => {
                return Step::Write(Effect::CreateClaim {
                    namespace: self.new_namespace().into(),
                    name: self.new_name().into(),
                    manifest: self.to.clone(),
                });
            }
            Some(pvc) if self.is_ours(pvc) && !pvc.meta.deleting => pvc,
            Some(pvc) => {
                return Step::Blocked(format!("another PVC has the name {}", pvc.meta.name));
            }
        };
        if !is_handed_over {
            return self.hand_over(world, volume, old, new);
        }
        if let Some(effect) = old.and_then(without_finalizer) {
            return Step::Write(effect);
        }
        self.finish(volume, new, now)
    }

    fn hand_over(&self, world: &World, volume: &Volume, old: Option<&Claim>, new: &Claim) -> Step {
        // It has the new name already if someone has deleted the new PVC of an earlier run.
        if volume.claim_uid() != Some(&self.uid)
            && !volume.names(self.new_namespace(), self.new_name())
        {
            return Step::Blocked(format!("another PVC has volume {}", volume.meta.name));
        }
        match old {
            Some(old) if !old.meta.deleting => match check_unused(world, old) {
                Err(why) => Step::Blocked(why),
                Ok(()) if without_finalizer(old).is_some() => {
                    Step::Write(Effect::Delete(old.pin()))
                }
                Ok(()) => {
                    let finalizers = [&old.meta.finalizers[..], &[keys::RENAME.into()]].concat();
                    Step::Write(Effect::SetFinalizers(old.pin(), finalizers))
                }
            },
            Some(old) if !old.is_unprotected() => {
                let pods =
                    users::pods(world, &self.namespace, &self.name).map(|pod| &*pod.meta.name);
                Step::Wait(match words::listing(pods) {
                    pods if pods.is_empty() => {
                        format!("waiting for claim {} to be deleted", self.name)
                    }
                    pods => format!(
                        "claim {} is deleted, but these pods must be deleted too: {pods}",
                        self.name
                    ),
                })
            }
            _ => {
                let pvc = ClaimRef::new(self.new_namespace(), self.new_name(), Some(&new.meta.uid));
                let edit = Edit::of(volume).remove(&[keys::CLAIM_NAMESPACE]);
                Step::Write(edit.binding(Binding::Lock(pvc)).effect())
            }
        }
    }

    fn finish(&self, volume: &Volume, new: &Claim, now: Timestamp) -> Step {
        let nudged_at = new.meta.time(keys::HAND_OVER).ok().flatten();
        let managers = &self.to["metadata"]["managedFields"];
        if !new.status.is_bound || volume.phase != VolumePhase::Bound {
            // The volume binder would look at the PVC again only after 15 seconds.
            return match nudged_at.is_none_or(|at| NUDGE_EVERY.after(at) <= now) {
                true => Step::Write(Effect::Nudge(new.pin(), Some(now))),
                false => Step::Wait(format!("waiting for claim {} to be bound", new.meta.name)),
            };
        }
        Step::Write(if nudged_at.is_some() {
            Effect::Nudge(new.pin(), None)
        } else if new.meta.reseat_manages_spec && self.manages_spec() {
            Effect::SetFieldManagers(new.pin(), managers.clone())
        } else {
            without_record(volume)
        })
    }

    /// Whether the old PVC's field managers would take the spec from reseat.
    fn manages_spec(&self) -> bool {
        let mut entries = self.to["metadata"]["managedFields"]
            .as_array()
            .into_iter()
            .flatten();
        entries.any(|entry| entry["fieldsV1"]["f:spec"]["f:accessModes"].is_object())
    }

    /// The next write that takes the rename back. None if there is none, or once the old PVC is deleted.
    pub fn take_back(&self, world: &World) -> Option<Effect> {
        let old = self.old_claim(world).filter(|pvc| !pvc.meta.deleting)?;
        let volume = world
            .volume_of(old)
            .filter(|pv| Self::recorded_on(pv).as_ref() == Some(self))?;
        let new = self
            .new_claim(world)
            .filter(|pvc| self.is_ours(pvc) && !pvc.meta.deleting);
        (new.map(|pvc| Effect::Delete(pvc.pin())))
            .or_else(|| without_finalizer(old))
            .or_else(|| Some(without_record(volume)))
    }
}

fn without_finalizer(old: &Claim) -> Option<Effect> {
    let mut finalizers = old.meta.finalizers.to_vec();
    finalizers.retain(|name| name != keys::RENAME);
    (finalizers.len() < old.meta.finalizers.len())
        .then(|| Effect::SetFinalizers(old.pin(), finalizers))
}

fn without_record(volume: &Volume) -> Effect {
    let edit = Edit::of(volume).remove(&[keys::RENAME, keys::SUSPENDED_POLICY]);
    edit.reclaim_policy(own_policy(volume)).effect()
}
