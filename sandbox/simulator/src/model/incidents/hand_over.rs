//! Incidents that require a hand-over or interfere with one.

use super::GroupIncident;
use crate::model::objects::{GI, NAMES, SNAPSHOT, TOPOLVM, size};
use crate::model::{Cluster, Denial};
use reseat_api::{Action, OperationSpec};
use reseat_core::world::Kind;
use reseat_core::world::views::{Claim, Volume, VolumePhase};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandOverIncident {
    /// An undo to the oldest kept PV.
    UndoOldest,
    GrowTemplate,
    ChangeTemplateClass,
    ExpandClaim,
    Deny(Denial),
    Allow,
    DeleteChosenVolume,
    /// To the replica's last PVC.
    AddFinalizer(&'static str),
    /// From all PVCs. TopoLVM's stays on a terminating one, for its controller to remove.
    RemoveFinalizers,
}

impl Cluster {
    pub(super) fn change_hand_over(
        &mut self,
        incident: HandOverIncident,
        ordinal: usize,
    ) -> Option<()> {
        match incident {
            HandOverIncident::UndoOldest => {
                let oldest = self.kept_for(ordinal).next()?.meta.name.to_string();
                let spec = self.request(Action::Restore, ordinal)?;
                self.create_operation(OperationSpec {
                    volumes: vec![oldest],
                    ..spec
                });
            }
            HandOverIncident::GrowTemplate => {
                self.template.bytes = 2 * GI;
                self.change_group(GroupIncident::RecreateSet, ordinal)?;
            }
            HandOverIncident::ChangeTemplateClass => {
                self.template.class = Some(NAMES.classes[1].clone());
                self.change_group(GroupIncident::RecreateSet, ordinal)?;
            }
            HandOverIncident::ExpandClaim => {
                let mut claim = self.store.get::<Claim>(&NAMES.claims[ordinal][0])?.clone();
                let mut volume = self.store.volume_of(&claim)?.clone();
                (claim.request.bytes, volume.bytes) = (3 * GI, volume.bytes.max(3 * GI));
                (claim.size, claim.status.bytes) = (size(3 * GI), volume.bytes);
                self.store.put(claim);
                self.store.put(volume);
            }
            HandOverIncident::AddFinalizer(finalizer) => {
                let mut claim = (self.store.get::<Claim>(self.claims_of(ordinal).last()?))
                    .filter(|pvc| !pvc.meta.deleting)?
                    .clone();
                let others = (claim.meta.finalizers.iter()).filter(|name| *name != finalizer);
                claim.meta.finalizers = others.cloned().chain([finalizer.into()]).collect();
                self.store.put(claim);
            }
            HandOverIncident::RemoveFinalizers => {
                for claim in self.store.objects(Kind::Claim).to_vec() {
                    let (name, is_live) = (claim.meta().name.clone(), !claim.meta().deleting);
                    let left = claim.without_finalizers(|finalizer| {
                        finalizer == SNAPSHOT || finalizer == TOPOLVM && is_live
                    });
                    self.store.set(Kind::Claim, &name, left);
                }
            }
            HandOverIncident::Deny(denial) => self.store.denial = Some(denial),
            HandOverIncident::Allow => self.store.denial = None,
            HandOverIncident::DeleteChosenVolume => {
                let pins = &self.open_operation(&NAMES.pods[ordinal])?.status.claims;
                let chosen = pins.iter().rev().find_map(|pin| pin.chosen())?;
                let is_idle = |volume: &&Volume| {
                    volume.phase != VolumePhase::Bound
                        && !self.store.all().any(|claim| volume.is_bound_to(claim))
                };
                let name = self
                    .store
                    .get(&chosen.name)
                    .filter(is_idle)?
                    .meta
                    .name
                    .clone();
                self.store.delete(Kind::Volume, &name);
            }
        }
        Some(())
    }
}
