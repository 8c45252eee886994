//! Checks that a PVC that is created during a hand-over binds to the chosen PV or to the original one.
//! Nothing that a person or a fault does in a schedule excuses another PV.

use super::commit::Commit;
use super::{Checker, Violation, require};
use crate::model::{Entry, Store};
use crate::story::Story;
use reseat_api::PinnedClaim;
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Operation, Volume};

const BINDS: &str = "in a hand-over, a PVC binds only to the chosen PV or the original";

pub struct ExpectedBinding {
    /// The UID of the new PVC.
    claim: Text,
    /// The UIDs of the PVs that it may bind to.
    volumes: Vec<String>,
}

impl Checker {
    pub(super) fn check_binding(
        &mut self,
        store: &Store,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        if let (None, Some(claim)) = entry.sides::<Claim>() {
            self.bindings.extend(self.expected_binding(store, claim));
        }
        let Some(volume) = entry.sides::<Volume>().1 else {
            return Ok(());
        };
        // A PV that names a deleted PVC is locked, not bound.
        let exists = |uid: &Text| store.all::<Claim>().any(|claim| claim.meta.uid == *uid);
        let mut bindings = (self.bindings.iter()).filter(|binding| exists(&binding.claim));
        let Some(binding) = bindings.find(|binding| volume.claim_uid() == Some(&binding.claim))
        else {
            return Ok(());
        };
        story.note("PVC bound in a hand-over", self.checked);
        require(
            binding.volumes.iter().any(|uid| volume.meta.uid == *uid),
            BINDS,
            format_args!("PVC {} bound to {}", binding.claim, volume.meta.name),
        )
    }

    /// None unless an operation is handing the PVC's name over to an existing PV, or has failed to.
    fn expected_binding(&self, store: &Store, claim: &Claim) -> Option<ExpectedBinding> {
        let name = &claim.meta.name;
        let is_handing_over = |commit: &Commit| {
            store.all::<Operation>().any(|op| {
                op.meta.uid == commit.operation
                    && (op.phase().is_removing() || op.has_failed_hand_over())
                    && op.own_pin(name).is_some_and(|pin| pin.chosen().is_some())
            })
        };
        // An undo of a failed hand-over is a later commit, and may choose another PV.
        let first = self.commits.iter().position(is_handing_over)?;
        let pins = (self.commits[first..].iter())
            .flat_map(|commit| &commit.ever_pinned)
            .filter(|pin: &&PinnedClaim| *name == pin.name);
        let volumes = pins.flat_map(|pin| pin.chosen().into_iter().chain(&pin.volume));
        Some(ExpectedBinding {
            claim: claim.meta.uid.clone(),
            volumes: volumes.map(|pv| pv.uid.clone()).collect(),
        })
    }
}
