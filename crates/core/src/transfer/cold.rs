//! The sender of a cold transfer. No new pod can mount a Terminating PVC, so the old PV is lent to a
//! source PVC.

use serde_json::{Value, json};

use super::resources::LimitRanges;
use super::{Transfer, names};
use crate::stored::plan::ClaimPlan;
use crate::world::views::{Claim, Operation, Volume, quantity};
use crate::world::{Effect, Kind, Next, Text, Verdict, World};
use crate::{nudge, volume};
use reseat_api::Reason;
use reseat_api::mover::End;

impl Transfer<'_> {
    /// None once the sender exists.
    pub fn start_cold_sender(
        self,
        manifest: impl FnOnce() -> Value,
    ) -> Result<Option<Next>, Verdict> {
        let (world, operation) = (self.inputs.world, self.operation);
        self.check_source_node()?;
        for claim in operation.planned_claims() {
            if let Some(effect) = self.lend(claim)? {
                return Ok(Some(effect.into()));
            }
        }
        if self.mover(End::Sender).is_some() {
            return Ok(None);
        }
        // A kubelet that finds a PVC unbound looks again only after its backoff.
        let unbound = (operation.planned_claims())
            .filter_map(|claim| {
                names::find::<Claim>(world, operation, &names::source_name(operation, claim.name))
            })
            .find(|pvc| !pvc.status.is_bound);
        Ok(Some(match unbound {
            Some(pvc) => {
                let message = format!("waiting for claim {} to be bound", pvc.meta.name);
                nudge::binder(
                    self.inputs,
                    pvc,
                    Verdict::new(Reason::MoverPending, message),
                )
            }
            None => self.create(End::Sender, manifest()).into(),
        }))
    }

    fn lend(self, claim: ClaimPlan) -> Result<Option<Effect>, Verdict> {
        let (world, operation) = (self.inputs.world, self.operation);
        let name = names::source_name(operation, claim.name);
        let is_lent = |pv: &Volume| pv.names(claim.namespace, &name);
        let is_available =
            |pv: &&Volume| pv.is_retained() && (is_lent(pv) || pv.claim_uid() == Some(claim.uid));
        let Some(volume) = claim.old_volume(world).filter(is_available) else {
            let message = format!(
                "the old volume of claim {} was deleted or taken",
                claim.name
            );
            return Err(Verdict::new(Reason::CopyFailed, message));
        };
        if !is_lent(volume) {
            return Ok(Some(volume::lend(volume, operation, &name)));
        }
        let is_missing = names::find::<Claim>(world, operation, &name).is_none();
        Ok(is_missing.then(|| Effect::CreateClaim {
            namespace: claim.namespace.clone(),
            name: Text::from(&name),
            manifest: source_claim(world, operation, claim.name, volume),
        }))
    }
}

/// The PVC through which the sender reads `volume`, the old PV of `claim`.
pub fn source_claim(world: &World, operation: &Operation, claim: &str, volume: &Volume) -> Value {
    let name = names::source_name(operation, claim);
    let metadata = names::metadata(operation, &name, names::SOURCE);
    reading_claim(world, &operation.meta.namespace, metadata, volume)
}

/// A PVC for a PV that has lost its own.
pub fn reading_claim(world: &World, namespace: &Text, metadata: Value, volume: &Volume) -> Value {
    // Small, because a quota counts it.
    let least = LimitRanges::of(world, namespace).bound("min", "storage");
    let bytes = least
        .map_or(1 << 20, |least| least.ceil() as u64)
        .min(volume.bytes);
    let mut manifest = json!({"metadata": metadata});
    let rest = json!({
        "apiVersion": Kind::Claim.api_version(),
        "kind": Kind::Claim.name(),
        "spec": {
            "volumeName": volume.meta.name,
            "storageClassName": volume.class,
            "volumeAttributesClassName": volume.attributes_class,
            "accessModes": volume.modes.names(),
            "volumeMode": if volume.block { "Block" } else { "Filesystem" },
            "resources": {"requests": {"storage": quantity::of_bytes(bytes)}},
        },
    });
    json_patch::merge(&mut manifest, &rest);
    manifest
}
