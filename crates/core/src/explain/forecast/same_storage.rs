//! Warns when a successor's new PV may point at the same storage as the old one.

use super::run::Run;
use crate::volume;
use crate::world::World;
use crate::world::views::{Claim, Class};

pub fn warnings(run: &Run) -> Vec<String> {
    let before = &run.survey.world;
    let mut warnings = Vec::new();
    for operation in run
        .subjects
        .iter()
        .filter_map(|subject| run.operation_of(subject))
    {
        let namespace = &operation.meta.namespace;
        for pin in operation
            .status
            .claims
            .iter()
            .filter(|pin| pin.restore.is_none())
        {
            let successor = run.model.world.get(namespace, &pin.name);
            let old = before.get(namespace, &pin.name);
            warnings.extend(old.and_then(|old| warning(before, old, successor.unwrap_or(old))));
        }
    }
    warnings
}

fn warning(world: &World, old: &Claim, new: &Claim) -> Option<String> {
    let (name, volume) = (&old.meta.name, world.volume_of(old)?);
    if let Err(shared) = volume::check_alone(world, volume) {
        return Some(shared.message);
    }
    let class: &Class = world.get("", new.request.class.as_ref().unwrap_or(&volume.class))?;
    let (parameter, pattern) = class.shared_folder_pattern()?;
    let on_node = volume
        .host
        .as_ref()
        .map(|host| format!(" if it runs on node {}", host.value));
    (class.meta.name == volume.class).then(|| format!(
        "class {} does not name a folder after its volume ({parameter}: {pattern}). The successor gets the same storage for claim {name}{}, with the old data in it: it is not empty, there is no undo, and the operation ends as StorageShared",
        class.meta.name,
        on_node.unwrap_or_default()
    ))
}
