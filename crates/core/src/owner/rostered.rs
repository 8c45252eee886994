//! An Advanced StatefulSet or a StrimziPodSet. Its replicas keep their names, as a StatefulSet's
//! do, but no watch covers it. Until its roster (the pods that it wants) has been read, PVCs are matched by
//! name alone. Every
//! refusal and every commit reads it first.

use super::{MOST_MISSING, Names, Workload, live_pods_of};
use crate::world::views::{Claim, Owner, Pod, Roster, RosterKind};
use crate::world::{Kind, Read, Scale, Text, World, record};

pub struct Rostered<'a> {
    world: &'a World,
    namespace: Text,
    owner: Owner,
    kind: RosterKind,
}

impl<'a> Rostered<'a> {
    pub fn new(world: &'a World, namespace: &Text, owner: &Owner, kind: RosterKind) -> Self {
        Self {
            world,
            namespace: namespace.clone(),
            owner: owner.clone(),
            kind,
        }
    }

    fn is_unread(&self) -> bool {
        self.world.scale(&self.namespace, &self.owner).is_none()
    }

    fn roster(&self) -> Option<&'a Roster> {
        match self.world.scale(&self.namespace, &self.owner)? {
            Scale::Roster(roster) => Some(roster),
            _ => None,
        }
    }

    /// The pods that it wants, for as long as few enough of them are absent.
    fn wanted(&self) -> impl Iterator<Item = (String, Option<&'a Pod>)> {
        let mut absent = 0;
        let names = self.roster().into_iter().flat_map(Roster::pods);
        let pods = names.map(|name| {
            let pod = self.world.get::<Pod>(&self.namespace, &name);
            (name, pod)
        });
        pods.take_while(move |(_, pod)| {
            absent += usize::from(pod.is_none());
            absent <= MOST_MISSING
        })
    }

    /// Only an OrderedReady StatefulSet makes one pod wait for another.
    fn in_order(&self, pod: &str, pick: impl FnOnce(Names<'a>, usize) -> Names<'a>) -> Names<'a> {
        let roster = self.roster().filter(|roster| roster.ordered);
        match roster.and_then(|roster| Some((roster.pods(), roster.position_of(pod)?))) {
            Some((names, position)) => pick(names, position),
            None => Box::new(std::iter::empty()),
        }
    }

    /// Any other pod on the PVC, such as a backup's, only makes an operation wait.
    fn is_shared(&self, pod: &Pod, claim: &Text) -> bool {
        record::require_fresh(|| Read::all(Kind::Pod, &self.namespace));
        let is_another_replica = |user: &Pod| {
            let kind = user.meta.owner.as_deref().and_then(RosterKind::of);
            user.meta.name != pod.meta.name && kind == Some(self.kind)
        };
        self.roster()
            .is_some_and(|roster| roster.shared_claims.contains(claim))
            || (self.world.pods_mounting(&self.namespace, claim)).any(is_another_replica)
    }
}

/// Such as `data` for the PVC `data-db-0` of the pod `db-0`.
fn prefix<'c>(pod: &str, claim: &'c str) -> Option<&'c str> {
    claim.strip_suffix(pod)?.strip_suffix('-')
}

/// `data` for a single volume, `data-N` for one of a JBOD array.
fn is_strimzi_volume(prefix: &str) -> bool {
    let id = prefix.strip_prefix("data-");
    prefix == "data" || id.is_some_and(|id| id.parse::<u32>().is_ok())
}

impl<'a> Workload<'a> for Rostered<'a> {
    fn has_replicas(&self) -> bool {
        true
    }

    fn keeps_names(&self) -> bool {
        true
    }

    fn creates_claims(&self) -> bool {
        self.kind != RosterKind::StrimziPodSet
    }

    fn is_own_claim(&self, pod: &Pod, claim: &Claim) -> bool {
        let (name, claim_name) = (&pod.meta.name, &claim.meta.name);
        let is_made_for_it = prefix(name, claim_name).is_some_and(|prefix| match self.kind {
            RosterKind::StrimziPodSet => is_strimzi_volume(prefix),
            _ if self.is_unread() => claim.request.modes.is_single_writer(),
            _ => self.template_of(name, claim_name).is_some(),
        });
        is_made_for_it && !self.is_gone() && !self.is_shared(pod, claim_name)
    }

    fn template_of(&self, pod: &str, claim: &str) -> Option<&'a Claim> {
        let name = prefix(pod, claim)?;
        (self.roster()?.claim_templates.iter()).find(|template| template.meta.name == name)
    }

    fn wants(&self, pod: &str) -> bool {
        self.is_unread()
            || self
                .roster()
                .is_some_and(|roster| roster.position_of(pod).is_some())
    }

    fn why_no_successor(&self, pod: &str, _: usize) -> Option<&'static str> {
        (!self.wants(pod)).then_some("its owner was scaled down or deleted")
    }

    fn starts_before(&self, pod: &str) -> Names<'a> {
        self.in_order(pod, |names, own| Box::new(names.take(own)))
    }

    fn starts_after(&self, pod: &str) -> Names<'a> {
        self.in_order(pod, |names, own| Box::new(names.skip(own + 1)))
    }

    fn missing(&self) -> Vec<String> {
        let absent = self.wanted().filter(|(_, pod)| pod.is_none());
        absent.map(|(name, _)| name).collect()
    }

    fn pods(&self) -> Vec<&'a Pod> {
        match self.is_unread() {
            true => live_pods_of(self.world, &self.namespace, &self.owner).collect(),
            false => self.wanted().filter_map(|(_, pod)| pod).collect(),
        }
    }

    fn is_gone(&self) -> bool {
        !self.is_unread() && self.roster().is_none()
    }

    fn uncounted(&self) -> Option<&Owner> {
        self.is_unread().then_some(&self.owner)
    }

    fn to_remember(&self) -> Option<(&Owner, u32)> {
        Some((&self.owner, self.roster()?.replicas()))
    }
}
