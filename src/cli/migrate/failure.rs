//! A migration changes the claim templates first. If it then fails, a chart with the old values no longer applies.

use anyhow::Result;

use super::recreate;
use super::templates::Change;
use crate::cli::reading::Session;
use crate::cli::roll::record;
use reseat_core::world::views::{Claim, StatefulSet};
use reseat_core::world::{Kind, World};

/// Restores the templates if this command has changed them, and no PVC. `before` is then the namespace as it was.
/// Returns the end of the error message.
pub async fn settle_templates(
    session: &Session,
    name: &str,
    before: Option<&World>,
) -> Result<String> {
    let namespace = &session.namespace;
    let world = session
        .list(&[Kind::StatefulSet, Kind::Claim, Kind::Operation])
        .await?;
    let Some((set, revert)) = (world.get::<StatefulSet>(namespace, name))
        .and_then(|set| Some((set, Change::revert(set)?)))
    else {
        return Ok(String::new());
    };
    let is_own = |pvc: &&Claim| set.template_of_claim(&pvc.meta.name).is_some();
    let storage = |world: &World| {
        let claims = world.all::<Claim>(namespace).filter(is_own);
        Vec::from_iter(
            claims.map(|pvc| (pvc.meta.name.clone(), pvc.volume.clone(), pvc.request.bytes)),
        )
    };
    // Whoever has cancelled it may be restoring the templates too.
    let is_over = (record::last(&world, namespace, name, |op| {
        op.meta.created >= set.meta.created
    })
    .iter())
    .all(|op| !op.spec.cancel && op.phase().is_waiting() == op.is_open());
    let undo = format!("undo sts/{name}");
    if is_over && before.is_some_and(|before| storage(before) == storage(&world)) {
        recreate::run(session, &revert, &undo).await?;
        return Ok(format!(
            ". No PVC has changed, so StatefulSet {name} has its old claim templates again"
        ));
    }
    Ok(format!(
        ". StatefulSet {name} keeps its new claim templates, so a manifest with the old ones does not apply. Run this command again, or go back: {}",
        session.with_namespace(&format!("reseat {undo}"))
    ))
}
