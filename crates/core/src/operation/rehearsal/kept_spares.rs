//! The kept PVs that would give an operation the spares that it lacks.

use std::collections::BTreeMap;

use super::NextClaim;
use super::spares::take;
use crate::operation::request::work::{Work, volumes_restored_by};
use crate::volume::early_end::{PoolReturn, return_to_pool};
use crate::volume::{holds_old_data, is_kept};
use crate::world::views::{Node, Volume, VolumePhase};
use crate::world::words::listing;
use reseat_api::keys;

/// The end of a message that names them. If `is_contested`, other operations take all existing spares.
pub fn advice(
    work: &Work,
    next: &[NextClaim],
    nodes: &[&Node],
    is_contested: bool,
) -> Option<String> {
    let world = work.inputs.world;
    let is_of_use = |volume: &Volume| next.iter().any(|pvc| volume.serves(&pvc.claim));
    let mut kept: Vec<(PoolReturn, Volume)> = (world.all::<Volume>("").filter(|pv| is_kept(pv)))
        .filter_map(|volume| {
            let offered = Volume {
                claim_ref: None,
                phase: VolumePhase::Available,
                ..volume.clone()
            };
            is_of_use(&offered).then(|| {
                Some((
                    return_to_pool(work.inputs, volume, volumes_restored_by)?,
                    offered,
                ))
            })?
        })
        .collect();
    kept.sort_by_key(|(way, volume)| (*way, volume.bytes));
    let ways: BTreeMap<_, _> = kept.iter().map(|(way, pv)| (&pv.meta.name, *way)).collect();
    // Spares come first, so that no undo is given up for nothing.
    let pool: Vec<&Volume> = (world.all::<Volume>(""))
        .filter(|pv| !is_contested && is_of_use(pv) && !holds_old_data(world, pv))
        .chain(kept.iter().map(|(_, volume)| volume))
        .collect();
    let mut choices: Vec<Vec<&Volume>> = (nodes.iter())
        .filter_map(|node| take(world, &pool, next, &[node]))
        .map(|spares| {
            spares
                .into_iter()
                .map(|(_, pv)| pv)
                .filter(|pv| is_kept(pv))
                .collect()
        })
        .collect();
    let unwiped = |choice: &[&Volume]| {
        let is_unwiped =
            |pv: &&&Volume| ways.get(&pv.meta.name) == Some(&PoolReturn::OnlyIfItsClassWipes);
        choice.iter().find(is_unwiped).map(|pv| pv.class.clone())
    };
    choices.retain(|choice| !choice.is_empty());
    choices.sort_by_key(|choice| (unwiped(choice).is_some(), choice.len()));
    choices.dedup();
    let best = choices.first()?;
    let each = |choice: &[&Volume], lead: &str, between: &str| {
        Vec::from_iter(choice.iter().map(|pv| format!("{lead}{}", pv.meta.name))).join(between)
    };
    let condition = unwiped(best).map(|class| {
        format!(
            ", once class {class} has {}: wipe and this instance's {}",
            keys::RECLAIM,
            keys::CONTROLLER_ID
        )
    });
    Some(format!(
        "; or give up the undo of a kept volume ({}){}: {}",
        listing(choices.iter().map(|choice| each(choice, "", " with "))),
        condition.unwrap_or_default(),
        each(best, "reseat drop pv/", " && ")
    ))
}
