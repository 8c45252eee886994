//! The cheapest way to give a PVC another class or size.

use crate::world::World;
use crate::world::views::{Claim, Class, VolumeRequest};
use reseat_api::{Action, ClaimChoice, Expansion, OperationSpec};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Fits,
    Expand,
    NewVolume,
}

impl Method {
    /// Adds the PVC to an Expand. One that needs a new volume makes that a Move.
    pub fn add_to(
        self,
        spec: &mut OperationSpec,
        claim: &Claim,
        class: Option<&str>,
        size: Option<String>,
    ) {
        let name = claim.meta.name.to_string();
        match self {
            Self::Fits => {}
            Self::Expand => spec
                .expand
                .extend(size.map(|size| Expansion { name, size })),
            Self::NewVolume => {
                spec.action = Action::Move;
                spec.claims.push(name.clone());
                spec.destination.claims.push(ClaimChoice {
                    name,
                    class: class.map(String::from),
                    size,
                });
            }
        }
    }
}

pub fn cheapest_method(world: &World, claim: &Claim, wanted: &VolumeRequest) -> Method {
    let (present, volume) = (&claim.request, world.volume_of(claim));
    let class = world.get::<Class>("", present.class_name());
    let is_growing = claim.status.resize_error.is_some()
        || claim.status.awaits_node
            && world
                .pods_mounting(&claim.meta.namespace, &claim.meta.name)
                .any(|pod| pod.node.is_some());
    let is_enough = volume.is_none_or(|pv| pv.bytes >= wanted.bytes) && !is_growing;
    match volume {
        _ if present.class != wanted.class || present.bytes > wanted.bytes => Method::NewVolume,
        _ if present.bytes == wanted.bytes && is_enough => Method::Fits,
        Some(_) if class.is_some_and(|class| class.allows_expansion && !class.is_static()) => {
            Method::Expand
        }
        // A static PV is often larger than its PVC requests.
        Some(_) if is_enough => Method::Fits,
        _ => Method::NewVolume,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::views::{ClaimRef, Meta, Volume};

    #[test]
    fn each_pvc_is_migrated_by_the_cheapest_method() {
        let named = |name: &str| Meta {
            name: name.into(),
            uid: name.into(),
            ..Meta::default()
        };
        let request = |class: &str, bytes| VolumeRequest {
            class: Some(class.into()),
            bytes,
            ..VolumeRequest::default()
        };
        for (class, asked, has, wanted, expected) in [
            ("fixed", 2, 2, ("fixed", 2), Method::Fits),
            ("fixed", 1, 5, ("fixed", 2), Method::Fits),
            ("fixed", 1, 1, ("fixed", 2), Method::NewVolume),
            ("fixed", 2, 2, ("growing", 2), Method::NewVolume),
            ("growing", 1, 1, ("growing", 2), Method::Expand),
            ("growing", 2, 1, ("growing", 2), Method::Expand),
            ("growing", 3, 3, ("growing", 2), Method::NewVolume),
        ] {
            let mut world = World::default();
            world.put(Class {
                meta: named("growing"),
                allows_expansion: true,
                ..Class::default()
            });
            let claim = Claim {
                meta: named("data"),
                request: request(class, asked),
                volume: Some("disk".into()),
                ..Claim::default()
            };
            world.put(Volume {
                bytes: has,
                meta: named("disk"),
                claim_ref: Some(ClaimRef::new("", "data", Some("data"))),
                ..Volume::default()
            });
            assert_eq!(
                cheapest_method(&world, &claim, &request(wanted.0, wanted.1)),
                expected,
                "{class} {asked} {has}"
            );
        }
    }
}
