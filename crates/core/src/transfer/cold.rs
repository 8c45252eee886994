//! The sender of a cold transfer. No new pod can mount a Terminating PVC, so the old PV is lent to a
//! source PVC.

use serde_json::{Value, json};

use super::{Transfer, names};
use crate::stored::plan::ClaimPlan;
use crate::volume;
use crate::world::views::{Claim, Volume, quantity};
use crate::world::{Effect, Kind, Text, Verdict};
use reseat_api::Reason;
use reseat_api::mover::End;

impl Transfer<'_> {
    /// None once the sender exists.
    pub fn start_cold_sender(
        self,
        manifest: impl FnOnce() -> Value,
    ) -> Result<Option<Effect>, Verdict> {
        self.check_source_node()?;
        for claim in self.operation.planned_claims() {
            if let Some(effect) = self.lend(claim)? {
                return Ok(Some(effect));
            }
        }
        Ok((self.mover(End::Sender).is_none()).then(|| self.create(End::Sender, manifest())))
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
        let mut manifest = json!({"metadata": names::metadata(operation, &name, names::SOURCE)});
        let rest = json!({
            "apiVersion": Kind::Claim.api_version(),
            "kind": Kind::Claim.name(),
            "spec": {
                "volumeName": volume.meta.name,
                "storageClassName": volume.class,
                "volumeAttributesClassName": volume.attributes_class,
                "accessModes": volume.modes.names(),
                "volumeMode": if volume.block { "Block" } else { "Filesystem" },
                // Small, because a quota counts it. A LimitRange may refuse less.
                "resources": {"requests": {"storage": quantity::of_bytes(volume.bytes.min(1 << 30))}},
            },
        });
        json_patch::merge(&mut manifest, &rest);
        let is_missing = names::find::<Claim>(world, operation, &name).is_none();
        Ok(is_missing.then(|| Effect::CreateClaim {
            namespace: claim.namespace.clone(),
            name: Text::from(&name),
            manifest,
        }))
    }
}
