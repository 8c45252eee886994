//! The cheapest way to bring each claim of a StatefulSet to its template.

use std::collections::BTreeMap;

use crate::world::World;
use crate::world::views::{Claim, Class, Pod, StatefulSet, VolumeRequest, quantity, split_ordinal};
use reseat_api::{Action, ClaimChoice, Expansion, OperationSpec};

pub struct Migration<'a> {
    /// The templates to look at. Empty for all.
    pub templates: &'a [String],
    /// Move or Replace.
    pub action: Action,
    /// Whether a claim that is larger than its template has to shrink.
    pub shrinks: bool,
}

#[derive(Debug, PartialEq)]
enum Way {
    Fits,
    Expand,
    NewVolume,
}

impl Migration<'_> {
    /// A request for each replica that needs one, scaled down or not, and a sentence for each claim
    /// that is skipped.
    pub fn requests(&self, world: &World, set: &StatefulSet) -> (Vec<OperationSpec>, Vec<String>) {
        let (mut specs, mut skipped) = (BTreeMap::new(), Vec::new());
        for claim in world
            .all::<Claim>(&set.meta.namespace)
            .filter(|it| !it.meta.deleting)
        {
            let name = claim.meta.name.to_string();
            let Some((ordinal, template)) = self.template_of(set, &name) else {
                continue;
            };
            let (pod, wanted) = (set.pod_name(ordinal), self.wanted(claim, template));
            let way = way(world, claim, &wanted);
            let is_kept = claim.meta.has_keep()
                || world
                    .get::<Pod>(&set.meta.namespace, &pod)
                    .is_some_and(|it| it.meta.has_keep());
            match way {
                Way::Fits => continue,
                _ if is_kept => skipped.push(format!("claim {name} or its pod has the annotation reseat.dev/keep")),
                _ if claim.volume.is_none() && self.action == Action::Move => skipped.push(format!(
                    "claim {name} has no volume, so there is nothing to move; delete it and its pod, and the set makes it anew"
                )),
                _ => {
                    let spec = specs.entry(ordinal).or_insert_with(|| OperationSpec::new(Action::Expand, &pod, ""));
                    self.add(spec, name, way, &wanted);
                }
            }
        }
        (specs.into_values().collect(), skipped)
    }

    fn template_of<'s>(&self, set: &'s StatefulSet, claim: &str) -> Option<(u32, &'s Claim)> {
        let (_, ordinal) = split_ordinal(claim)?;
        let template = set.template_of(&set.pod_name(ordinal), claim)?;
        let is_meant =
            self.templates.is_empty() || self.templates.iter().any(|it| template.meta.name == *it);
        is_meant.then_some((ordinal, template))
    }

    /// A template without a class goes with any: the default may have changed since.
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

    fn add(&self, spec: &mut OperationSpec, name: String, way: Way, wanted: &VolumeRequest) {
        let size = quantity::of_bytes(wanted.bytes);
        if way == Way::Expand {
            return spec.expand.push(Expansion { name, size });
        }
        spec.action = self.action;
        spec.claims.push(name.clone());
        let class = wanted.class.as_deref().map(String::from);
        spec.destination.claims.push(ClaimChoice {
            name,
            class,
            size: Some(size),
        });
    }
}

fn way(world: &World, claim: &Claim, wanted: &VolumeRequest) -> Way {
    let (present, volume) = (&claim.request, world.volume_of(claim));
    let class = world.get::<Class>("", present.class_name());
    let is_enough = volume.is_none_or(|it| it.bytes >= wanted.bytes);
    match volume {
        _ if present.class != wanted.class || present.bytes > wanted.bytes => Way::NewVolume,
        _ if present.bytes == wanted.bytes && is_enough => Way::Fits,
        Some(_) if class.is_some_and(|it| it.allows_expansion && !it.is_static()) => Way::Expand,
        // A static disk is often larger than its claim.
        Some(_) if is_enough => Way::Fits,
        _ => Way::NewVolume,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explain::forecast::survey::volume_for;
    use crate::world::views::{Meta, Volume};

    #[test]
    fn each_claim_takes_the_cheapest_way() {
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
            ("fixed", 2, 2, ("fixed", 2), Way::Fits),
            ("fixed", 1, 5, ("fixed", 2), Way::Fits),
            ("fixed", 1, 1, ("fixed", 2), Way::NewVolume),
            ("fixed", 2, 2, ("growing", 2), Way::NewVolume),
            ("growing", 1, 1, ("growing", 2), Way::Expand),
            ("growing", 2, 1, ("growing", 2), Way::Expand),
            ("growing", 3, 3, ("growing", 2), Way::NewVolume),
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
            };
            world.put(Volume {
                bytes: has,
                ..volume_for(&claim, named("disk"))
            });
            assert_eq!(
                way(&world, &claim, &request(wanted.0, wanted.1)),
                expected,
                "{class} {asked} {has}"
            );
        }
    }
}
