//! The pods and PVCs that a target stands for.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::Target;
use crate::cli::reading::Session;
use reseat_core::owner::Templates;
use reseat_core::world::views::{Claim, Deployment, Operation, Pod, StatefulSet, split_ordinal};
use reseat_core::world::{Kind, Read, Text, World, words};

impl Target {
    /// Also those that are terminating or have finished.
    pub fn pods<'a>(&self, world: &'a World, namespace: &str) -> Vec<&'a Pod> {
        let deployment = world.get::<Deployment>(namespace, &self.name);
        let is_meant = |pod: &&Pod| match self.kind {
            Kind::Pod => pod.meta.name == self.name,
            Kind::Claim => pod.mounts(&self.name) && pod.meta.mover_of().is_none(),
            Kind::StatefulSet => self.is_set_of(&pod.meta.name),
            Kind::Deployment => {
                let is_owner = |name: &str| {
                    name.rsplit_once('-')
                        .is_some_and(|(name, _)| name == self.name)
                };
                deployment.is_some_and(|deployment| pod.meta.matches(&deployment.selector))
                    && pod
                        .meta
                        .owner
                        .as_ref()
                        .is_some_and(|owner| is_owner(&owner.name))
            }
            _ => false,
        };
        world.all(namespace).filter(is_meant).collect()
    }

    fn is_set_of(&self, pod: &str) -> bool {
        split_ordinal(pod).is_some_and(|(set, _)| set == self.name)
    }

    /// The names of its PVCs, whether or not they exist.
    pub fn claims(&self, world: &World, namespace: &str) -> BTreeSet<Text> {
        let pods = self.pods(world, namespace);
        let mut claims =
            BTreeSet::from_iter(pods.iter().flat_map(|pod| pod.claims.iter().cloned()));
        match self.kind {
            Kind::Claim => claims = [Text::from(&self.name)].into(),
            Kind::Deployment => {
                let deployment = world.get::<Deployment>(namespace, &self.name);
                claims.extend(
                    deployment
                        .iter()
                        .flat_map(|found| found.claims.iter().cloned()),
                );
            }
            Kind::StatefulSet if world.get::<StatefulSet>(namespace, &self.name).is_some() => {
                let is_own = |name: &Text| {
                    Templates::replica_of(world, namespace, name)
                        .is_some_and(|pod| self.is_set_of(&pod))
                };
                claims.extend(
                    world
                        .all::<Claim>(namespace)
                        .map(|pvc| pvc.meta.name.clone())
                        .filter(is_own),
                );
            }
            _ => {}
        }
        claims
    }

    /// Whether the operation is about one of its pods or PVCs.
    pub fn is_subject_of(&self, world: &World, op: &Operation) -> bool {
        let namespace = &op.meta.namespace;
        let claims = self.claims(world, namespace);
        let mut own = op
            .spec
            .claims
            .iter()
            .chain(op.status.claims.iter().map(|pin| &pin.name));
        own.any(|name| claims.contains(&Text::from(name)))
            || (self.pods(world, namespace).iter()).any(|pod| pod.meta.name == op.replica())
    }

    /// For a Deployment, its one pod, or with no pod its one PVC. Any other target stays as it is.
    pub fn replica(&self, session: &Session, world: &World) -> Result<Self> {
        let (namespace, name) = (&session.namespace, &self.name);
        if self.kind != Kind::Deployment {
            return Ok(self.clone());
        }
        if world.get::<Deployment>(namespace, name).is_none() {
            return Err(session.not_found(self.kind, name));
        }
        let mut pods = self.pods(world, namespace);
        pods.retain(|pod| !pod.meta.deleting && !pod.is_finished());
        let claims = Vec::from_iter(self.claims(world, namespace));
        let advice = match (&pods[..], &claims[..]) {
            ([pod], _) => return Ok(Self::new(Kind::Pod, &pod.meta.name)),
            ([], [claim]) => return Ok(Self::new(Kind::Claim, claim)),
            ([], _) => "name its PVC as pvc/NAME",
            _ => "name one of them, and to move a PVC that they share, scale the Deployment to 1",
        };
        bail!(
            "Deployment {name} has {}; {advice}",
            words::count(pods.len(), "pod")
        )
    }

    /// For a bare name that no object of the usual kind has: the objects that the user may have meant.
    pub async fn suggestion(&self, session: &Session) -> Option<String> {
        let exists = async |kind: Kind| {
            let namespace = if matches!(kind, Kind::Node | Kind::Volume) {
                ""
            } else {
                &*session.namespace
            };
            let world = session
                .read(&[Read::one(kind, namespace, &self.name)])
                .await;
            world.is_ok_and(|world| world.object(kind, namespace, &self.name).is_some())
        };
        if self.alternatives.is_empty() || exists(self.kind).await {
            return None;
        }
        let mut found = Vec::new();
        for kind in self.alternatives {
            found.extend(
                exists(*kind)
                    .await
                    .then(|| words::object(*kind, &self.name)),
            );
        }
        (!found.is_empty()).then(|| format!("did you mean {}?", found.join(" or ")))
    }
}
