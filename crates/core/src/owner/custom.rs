//! An owner of any other kind, such as a ReplicaSet or a CloneSet. Its `scale` subresource is all
//! that is known of it, and its pods and PVCs get new names.

use super::{Workload, live_pods_of, numbered};
use crate::world::views::{Claim, Owner, Pod};
use crate::world::{Kind, Read, Scale, Text, World, record};

pub struct Custom<'a> {
    world: &'a World,
    namespace: Text,
    owner: Owner,
}

impl<'a> Custom<'a> {
    pub fn new(world: &'a World, namespace: &Text, owner: &Owner) -> Self {
        Self {
            world,
            namespace: namespace.clone(),
            owner: owner.clone(),
        }
    }

    fn scale(&self) -> Option<Scale> {
        self.world.scale(&self.namespace, &self.owner).cloned()
    }
}

impl<'a> Workload<'a> for Custom<'a> {
    fn has_replicas(&self) -> bool {
        true
    }

    fn is_own_claim(&self, pod: &Pod, claim: &Claim) -> bool {
        record::require_fresh(|| Read::all(Kind::Pod, &self.namespace));
        claim.meta.is_owned_by(&self.owner.uid)
            && claim.request.modes.is_single_writer()
            && (self.world.pods_mounting(&self.namespace, &claim.meta.name))
                .all(|user| user.meta.uid == pod.meta.uid)
    }

    fn why_no_successor(&self, _: &str, others: usize) -> Option<&'static str> {
        match self.scale()? {
            Scale::Gone => Some("its owner was deleted"),
            Scale::Wants(wanted) if wanted as usize <= others => Some("its owner was scaled down"),
            _ => None,
        }
    }

    fn missing(&self) -> Vec<String> {
        let Some(Scale::Wants(wanted)) = self.scale() else {
            return Vec::new();
        };
        let live = live_pods_of(self.world, &self.namespace, &self.owner).count();
        numbered(&self.owner, (wanted as usize).saturating_sub(live))
    }

    /// An operator's resource may own helper pods as well, which have no disk of their own.
    fn pods(&self) -> Vec<&'a Pod> {
        let has_disk =
            |pod: &&Pod| (self.world.claims_of(pod)).any(|claim| self.is_own_claim(pod, claim));
        live_pods_of(self.world, &self.namespace, &self.owner)
            .filter(has_disk)
            .collect()
    }

    fn uncounted(&self) -> Option<&Owner> {
        matches!(self.scale(), None | Some(Scale::Unknown)).then_some(&self.owner)
    }
}
