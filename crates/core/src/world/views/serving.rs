//! Whether Kubernetes would bind a PV to a PVC.

use super::{Claim, Volume, VolumePhase, VolumeRequest};

impl Volume {
    /// Whether the unbound `claim` can bind to this PV. The PV must satisfy the request, and be
    /// either reserved for the PVC or Available in its class. Nodes are not considered.
    pub fn serves(&self, claim: &Claim) -> bool {
        let request = &claim.request;
        let is_offered = match &self.claim_ref {
            // Kubernetes compares neither class nor selector for a reservation.
            Some(reference) => {
                reference.uid.is_none() && self.names(&claim.meta.namespace, &claim.meta.name)
            }
            None => {
                self.phase == VolumePhase::Available
                    && self.class == request.class_name()
                    && (request.selector.as_ref())
                        .is_none_or(|selector| self.meta.matches(selector))
            }
        };
        is_offered
            && !self.meta.deleting
            && claim
                .volume
                .as_ref()
                .is_none_or(|name| *name == self.meta.name)
            && self.is_enough_for(request)
    }

    pub fn is_enough_for(&self, request: &VolumeRequest) -> bool {
        self.bytes >= request.bytes
            && self.block == request.block
            && self.modes.include(request.modes)
            && self.attributes_class == request.attributes_class
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::builder::{Builder, NAMESPACE};
    use crate::world::Kind;

    #[test]
    fn a_pv_serves_a_pvc_only_if_kubernetes_would_bind_them() {
        let reserved = |name: &str| json!({"namespace": NAMESPACE, "name": name});
        for (spec, serves) in [
            (json!({}), true),
            (json!({"storageClassName": "other"}), false),
            (
                json!({"storageClassName": "other", "claimRef": reserved("data-db-0")}),
                true,
            ),
            (json!({"claimRef": reserved("data-db-1")}), false),
            (
                json!({"claimRef": reserved("data-db-0"), "capacity": {"storage": "1Mi"}}),
                false,
            ),
            (json!({"volumeAttributesClassName": "gold"}), false),
            (json!({"volumeMode": "Block"}), false),
            (json!({"accessModes": ["ReadOnlyMany"]}), false),
        ] {
            let world = Builder::database(1)
                .patch(
                    Kind::Claim,
                    "data-db-0",
                    json!({"spec": {"volumeName": null}}),
                )
                .volume("spare", "node-0")
                .patch(Kind::Volume, "spare", json!({"spec": spec}))
                .world();
            let volume: &Volume = world.get("", "spare").unwrap();
            assert_eq!(
                volume.serves(world.get(NAMESPACE, "data-db-0").unwrap()),
                serves,
                "{spec}"
            );
        }
    }
}
