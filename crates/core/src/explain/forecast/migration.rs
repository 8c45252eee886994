//! Chooses the cheapest way to make each PVC of a StatefulSet match its template.

use std::collections::BTreeMap;

use crate::world::World;
use crate::world::views::{Claim, Class, Pod, StatefulSet, VolumeRequest, quantity, split_ordinal};
use reseat_api::{Action, ClaimChoice, Expansion, OperationSpec};

pub struct Migration<'a> {
    /// The volumeClaimTemplates to migrate. Empty means all.
    pub templates: &'a [String],
    /// Move or Replace.
    pub action: Action,
    /// Whether to shrink a PVC that is larger than its template.
    pub shrinks: bool,
    /// The size that was given. Otherwise it comes from the template.
    pub size: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
enum Method {
    Fits,
    Expand,
    NewVolume,
}

impl Migration<'_> {
    /// Returns a request for each replica that needs one, including scaled-down replicas, and a
    /// message for each skipped PVC.
    pub fn requests(&self, world: &World, set: &StatefulSet) -> (Vec<OperationSpec>, Vec<String>) {
        let (mut specs, mut skipped) = (BTreeMap::new(), Vec::new());
        for claim in world
            .all::<Claim>(&set.meta.namespace)
            .filter(|pvc| !pvc.meta.deleting)
        {
            let name = claim.meta.name.to_string();
            let Some((ordinal, template)) = self.template_of(set, &name) else {
                continue;
            };
            let (pod, wanted) = (set.pod_name(ordinal), self.wanted(claim, template));
            let method = cheapest_method(world, claim, &wanted);
            let is_kept = claim.meta.has_keep()
                || world
                    .get::<Pod>(&set.meta.namespace, &pod)
                    .is_some_and(|pod| pod.meta.has_keep());
            match method {
                Method::Fits => continue,
                _ if is_kept => skipped.push(format!("claim {name} or its pod has the annotation reseat.dev/keep")),
                _ if claim.volume.is_none() && self.action == Action::Move => skipped.push(format!(
                    "claim {name} has no volume, so there is nothing to move; delete it and its pod, and the StatefulSet recreates them"
                )),
                _ => {
                    let spec = specs.entry(ordinal).or_insert_with(|| OperationSpec::new(Action::Expand, &pod, ""));
                    self.add(spec, claim, method, &wanted);
                }
            }
        }
        (specs.into_values().collect(), skipped)
    }

    fn template_of<'s>(&self, set: &'s StatefulSet, claim: &str) -> Option<(u32, &'s Claim)> {
        let (_, ordinal) = split_ordinal(claim)?;
        let template = set.template_of(&set.pod_name(ordinal), claim)?;
        let is_selected = self.templates.is_empty()
            || self
                .templates
                .iter()
                .any(|name| template.meta.name == *name);
        is_selected.then_some((ordinal, template))
    }

    /// A template without a class accepts any class, because the default may have changed.
    fn wanted(&self, claim: &Claim, template: &Claim) -> VolumeRequest {
        let (present, template) = (&claim.request, &template.request);
        VolumeRequest {
            class: template.class.clone().or(present.class.clone()),
            bytes: if self.shrinks {
                template.bytes
            } else {
                template.bytes.max(present.bytes)
            },
            ..present.clone()
        }
    }

    fn add(&self, spec: &mut OperationSpec, claim: &Claim, method: Method, wanted: &VolumeRequest) {
        let name = claim.meta.name.to_string();
        let size = (self.size).map_or_else(|| quantity::of_bytes(wanted.bytes), String::from);
        if method == Method::Expand {
            return spec.expand.push(Expansion { name, size });
        }
        spec.action = self.action;
        spec.claims.push(name.clone());
        let class = wanted.class.as_deref().map(String::from);
        spec.destination.claims.push(ClaimChoice {
            name,
            class,
            // Without a size, a copy is as large as the old PV.
            size: (self.size.is_some()
                || self.action != Action::Move
                || wanted.bytes != claim.request.bytes)
                .then_some(size),
        });
    }
}

fn cheapest_method(world: &World, claim: &Claim, wanted: &VolumeRequest) -> Method {
    let (present, volume) = (&claim.request, world.volume_of(claim));
    let class = world.get::<Class>("", present.class_name());
    let is_growing = claim.status.resize_error.is_some()
        || claim.status.awaits_node
            && world
                .pods_mounting(&claim.meta.namespace, &claim.meta.name)
                .next()
                .is_some();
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
    use crate::explain::forecast::survey::volume_for;
    use crate::world::views::{Meta, Volume};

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
                ..volume_for(&claim, named("disk"))
            });
            assert_eq!(
                cheapest_method(&world, &claim, &request(wanted.0, wanted.1)),
                expected,
                "{class} {asked} {has}"
            );
        }
    }
}
