//! The rehearsal: before the commit, build the successor's PVCs and pod, find them a node, and make
//! server-side dry runs of their creation and of the deletions.

mod claims;
mod differences;
mod dry_runs;
mod kept_spares;
mod manifest;
mod manifest_changes;
mod mode;
mod moving;
mod no_place;
mod quota;
mod receiver;
mod search;
mod sources;
mod spares;

pub use claims::NextClaim;
pub use differences::differences;
pub use manifest::of as manifest_of;
pub use manifest_changes::{ManifestChange, manifest_changes};
pub use mode::of as copy_mode;
pub use moving::{
    MoveManifests, first_record, is_at_copy_limit, leaves_retired_node, may_stay, other_copies,
    source_node,
};
pub use search::nodes;

use std::cell::OnceCell;

use crate::operation::replica::targets::Target;
use crate::operation::request::work::Work;
use crate::rebind::fence;
use crate::world::views::Operation;
use crate::world::{Inputs, Probe, Read, Verdict, record};
use reseat_api::{FenceEntry, PinnedClaim, Reason, keys};

/// A dry run passes until it has been made, which happens before any confirmed write.
pub fn check(work: &Work) -> Result<(), Verdict> {
    let (spec, next) = (&work.operation.spec, NextClaim::with_other_claims(work));
    let placed = search::place(work, &next).map(drop);
    let complete = placed.and_then(|()| check_claims(work, &next));
    match complete.and_then(|()| dry_runs::check(work, &next)) {
        Err(verdict)
            if matches!(
                verdict.reason,
                Reason::NoSpareVolume | Reason::NoStorageClass | Reason::CannotMove
            ) =>
        {
            Err(verdict)
        }
        Err(_) if spec.approves(keys::PAST_REHEARSAL) => Ok(()),
        outcome => outcome,
    }
}

/// Whether each PVC that the successor names will exist, and can be filled.
fn check_claims(work: &Work, next: &[NextClaim]) -> Result<(), Verdict> {
    let is_missing = |target: &&Target| next.iter().all(|pvc| pvc.target.name != target.name);
    if let Some(missing) = work.other_claims.iter().find(is_missing) {
        let message = format!(
            "the successor would use claim {}, which does not exist; create it",
            missing.name
        );
        return Err(Verdict::new(Reason::RehearsalFailed, message));
    }
    next.iter().try_for_each(|pvc| sources::check(work, pvc))
}

/// The fence that the operation needs before its commit: an entry for each PVC that reseat will create.
pub fn required_fence(work: &Work) -> Vec<FenceEntry> {
    let entry = |next: NextClaim| FenceEntry {
        claim: next.target.name.to_string(),
        volume: next.claim.volume.as_deref().unwrap_or_default().into(),
    };
    let claims = NextClaim::all(work).into_iter();
    claims
        .filter(|next| next.is_handed_over)
        .map(entry)
        .collect()
}

/// None until that fence is set.
fn fence_probe(work: &Work) -> Option<Probe> {
    let first = work.operation.status.fence.first()?;
    let mut claims = NextClaim::all(work).into_iter();
    let next = claims.find(|next| next.is_handed_over && next.target.name == first.claim)?;
    let claim = manifest::of(work.inputs.world, &work.subject, &next);
    Some(fence::probe(work.operation, claim))
}

/// No approval lifts this.
pub fn check_fence(work: &Work) -> Result<(), Verdict> {
    fence_probe(work).map_or(Ok(()), |probe| fence::check(work.inputs, &probe))
}

/// What a command has yet to ask before it can predict this operation.
pub fn unasked_probes(inputs: Inputs, operation: &Operation) -> Vec<Probe> {
    let defaults = OnceCell::new();
    let Ok(work) = Work::gather(inputs, operation, &defaults) else {
        return Vec::new();
    };
    let ((), lookups) = record::record(|| {
        let next = NextClaim::with_other_claims(&work);
        check_claims(&work, &next).ok();
        dry_runs::check(&work, &next).ok();
        differences::of_pod(&work);
    });
    let is_unasked = |read: &Read| matches!(read, Read::Probe(probe) if !inputs.world.answers.contains_key(probe));
    // The dry runs are built from the manifests, so those come first.
    let manifests = Vec::from_iter(lookups.polls.into_iter().filter(is_unasked));
    let reads = if manifests.is_empty() {
        lookups.reads
    } else {
        manifests
    };
    (reads.into_iter().filter(is_unasked))
        .filter_map(|read| match read {
            Read::Probe(probe) => Some(probe),
            _ => None,
        })
        .collect()
}

/// What a Move records as it leaves the queue: its PVCs, with the spares that it will copy to.
pub fn pins_with_spares(work: &Work) -> Vec<PinnedClaim> {
    let spares = search::place(work, &NextClaim::with_other_claims(work)).unwrap_or_default();
    let with_spare = |pin: PinnedClaim| {
        let spare = spares.iter().find(|(claim, _)| *claim == pin.name);
        PinnedClaim {
            copy: spare.map(|(_, volume)| volume.meta.pinned()),
            ..pin
        }
    };
    work.pins().into_iter().map(with_spare).collect()
}

/// What the commit records: the PVCs to delete, and for a hand-over those to create.
pub fn pins(work: &Work) -> Vec<PinnedClaim> {
    let spares = search::place(work, &NextClaim::with_other_claims(work)).unwrap_or_default();
    let pin = |mut next: NextClaim| {
        let spare = spares.iter().find(|(claim, _)| *claim == next.target.name);
        let spare = spare
            .map(|(_, volume)| &volume.meta)
            .filter(|_| next.node.is_some());
        if let Some(spare) = spare {
            (next.claim.volume, next.node) = (Some(spare.name.clone()), None);
        }
        PinnedClaim {
            spare: spare
                .or(next.target.wiped().map(|pv| &pv.meta))
                .map(|spare| spare.pinned()),
            replacement: next
                .is_handed_over
                .then(|| manifest::of(work.inputs.world, &work.subject, &next)),
            ..next.target.pinned()
        }
    };
    NextClaim::all(work).into_iter().map(pin).collect()
}
