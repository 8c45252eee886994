//! The plan that an operation records at its commit, decoded from its status.

use serde_json::Value;

use crate::world::views::{Claim, Operation, Volume};
use crate::world::{Text, World};
use reseat_api::{CopyStatus, PinnedClaim, PinnedObject};

/// Which steps a committed operation has to take.
#[derive(Clone, Copy)]
pub enum Plan<'a> {
    /// A Delete, a Replace or an undo.
    Replace,
    WipeInPlace,
    /// A move, until its copy is verified.
    LastPass(&'a CopyStatus),
    /// A move after that.
    HandOverCopy(&'a CopyStatus),
    /// Takes the place of any other plan. Each PVC that was deleted goes back to its old PV.
    Rollback,
}

/// What becomes of one PVC.
#[derive(Clone, Copy)]
pub struct ClaimPlan<'a> {
    pub namespace: &'a Text,
    pub name: &'a str,
    /// The UID of the old PVC, or empty if there was none.
    pub uid: &'a str,
    /// The old PVC's PV.
    pub from: Option<&'a PinnedObject>,
    pub to: NewClaim<'a>,
}

#[derive(Clone, Copy)]
pub enum NewClaim<'a> {
    /// The pod's owner creates it.
    ByOwner,
    /// reseat creates it from this manifest, and Kubernetes finds it an empty PV.
    Unbound(&'a Value),
    /// reseat creates it, and it must bind this PV.
    Bound {
        manifest: &'a Value,
        volume: &'a PinnedObject,
        source: Source,
    },
}

/// Where the PV of a new PVC comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Spare,
    /// The old PV, after a wipe.
    Wiped,
    Copy,
    Kept,
}

impl Operation {
    pub fn plan(&self) -> Plan<'_> {
        match self.copy() {
            _ if self.status.rolled_back => Plan::Rollback,
            Some(copy) if self.is_copy_verified() => Plan::HandOverCopy(copy),
            Some(copy) => Plan::LastPass(copy),
            None if self.spec.in_place => Plan::WipeInPlace,
            None => Plan::Replace,
        }
    }

    /// Before the commit, only the old ends are final.
    pub fn planned_claims(&self) -> impl Iterator<Item = ClaimPlan<'_>> + Clone {
        self.status.claims.iter().map(|pin| ClaimPlan {
            namespace: &self.meta.namespace,
            name: &pin.name,
            uid: &pin.uid,
            from: pin.volume.as_ref(),
            to: NewClaim::of(pin),
        })
    }

    /// Those that reseat creates itself.
    pub fn handed_over_claims(&self) -> impl Iterator<Item = ClaimPlan<'_>> {
        self.planned_claims()
            .filter(|claim| claim.manifest().is_some())
    }

    /// If so, a rollback would have to delete that PVC.
    pub fn has_a_new_claim(&self, world: &World) -> bool {
        self.planned_claims()
            .any(|claim| claim.new_claim(world).is_some())
    }

    /// The old PVCs that still exist.
    pub fn old_claims<'a>(
        &'a self,
        world: &'a World,
    ) -> impl Iterator<Item = (ClaimPlan<'a>, &'a Claim)> {
        (self.planned_claims()).filter_map(|claim| Some((claim, claim.old_claim(world)?)))
    }
}

impl<'a> NewClaim<'a> {
    fn of(pin: &'a PinnedClaim) -> Self {
        let (manifest, volume) = match (&pin.replacement, pin.chosen()) {
            (None, _) => return Self::ByOwner,
            (Some(manifest), None) => return Self::Unbound(manifest),
            (Some(manifest), Some(volume)) => (manifest, volume),
        };
        let source = match (&pin.restore, &pin.spare) {
            (Some(_), _) => Source::Kept,
            (None, Some(_)) if pin.is_in_place() => Source::Wiped,
            (None, Some(_)) => Source::Spare,
            (None, None) => Source::Copy,
        };
        Self::Bound {
            manifest,
            volume,
            source,
        }
    }
}

impl<'a> ClaimPlan<'a> {
    pub fn manifest(&self) -> Option<&'a Value> {
        match self.to {
            NewClaim::ByOwner => None,
            NewClaim::Unbound(manifest) | NewClaim::Bound { manifest, .. } => Some(manifest),
        }
    }

    /// The PV that the new PVC must bind.
    pub fn chosen(&self) -> Option<&'a PinnedObject> {
        match self.to {
            NewClaim::Bound { volume, .. } => Some(volume),
            NewClaim::ByOwner | NewClaim::Unbound(_) => None,
        }
    }

    pub fn is_wiped(&self) -> bool {
        matches!(
            self.to,
            NewClaim::Bound {
                source: Source::Wiped,
                ..
            }
        )
    }

    pub fn old_claim<'w>(&self, world: &'w World) -> Option<&'w Claim> {
        world.exact(self.namespace, self.name, self.uid)
    }

    /// A later PVC of the same name.
    pub fn new_claim<'w>(&self, world: &'w World) -> Option<&'w Claim> {
        (world.get::<Claim>(self.namespace, self.name)).filter(|pvc| pvc.meta.uid != self.uid)
    }

    pub fn old_volume<'w>(&self, world: &'w World) -> Option<&'w Volume> {
        self.from.and_then(|pv| world.exact("", &pv.name, &pv.uid))
    }

    /// Whether the old PVC exists, and nobody has deleted it.
    pub fn is_untouched(&self, world: &World) -> bool {
        self.old_claim(world).is_some_and(|pvc| !pvc.meta.deleting)
    }
}

/// The PV that an undo of release 0.1.0 puts back. That release recorded no manifest, and left the new PVC
/// to the owner. The status has to be rewritten before its plan is read.
pub fn restore_without_manifest(pin: &PinnedClaim) -> Option<&PinnedObject> {
    pin.restore.as_ref().filter(|_| pin.replacement.is_none())
}
