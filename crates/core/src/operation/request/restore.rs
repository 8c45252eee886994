//! Which kept PVs a Restore puts back. Only a PV's own marks and `claimRef` are trusted,
//! and `claimRef` holds the namespace, so no other tenant's PV is ever a candidate.

use super::host_paths;
use crate::operation::replica::consent::Consent;
use crate::operation::replica::retirement;
use crate::operation::replica::subject::{Subject, describe};
use crate::operation::replica::targets::Target;
use crate::stored::volume::Replaced;
use crate::volume;
use crate::world::views::{Claim, Operation, Volume};
use crate::world::words::listing;
use crate::world::{Inputs, Text, Verdict};
use reseat_api::{OperationSpec, Reason};

type Kept<'a> = (&'a Volume, Replaced<'a>);

/// With PVCs named, each gets its named or latest PV. Otherwise one earlier operation is undone
/// as a whole: the one that displaced the named PV, or the latest.
pub fn choose<'a>(
    inputs: Inputs<'a>,
    consent: Consent,
    subject: &Subject,
    targets: Vec<Target<'a>>,
    spec: &OperationSpec,
) -> Result<Vec<Target<'a>>, Verdict> {
    let nothing = |message: String| Verdict::new(Reason::NothingToRestore, message);
    let kept = |target: &Target| displaced(inputs, &subject.namespace, &target.name);
    let all: Vec<Kept> = targets.iter().flat_map(kept).collect();
    let is_named = |volume: &Volume| spec.volumes.iter().any(|name| volume.meta.name == *name);
    let what = describe(spec);
    if let Some(name) =
        (spec.volumes.iter()).find(|name| all.iter().all(|(pv, _)| pv.meta.name != **name))
    {
        let others = if all.is_empty() {
            String::new()
        } else {
            format!(
                ", only {}",
                listing(all.iter().map(|(pv, _)| &*pv.meta.name))
            )
        };
        return Err(nothing(format!(
            "volume {name} is not kept for {what}{others}"
        )));
    }
    let Some((_, undone)) = (all.iter()).max_by_key(|(volume, marks)| (is_named(volume), marks.at))
    else {
        return Err(nothing(format!(
            "no volume is kept for the claims of {what}"
        )));
    };
    let is_whole = spec.claims.is_empty();
    let mut chosen = Vec::new();
    for target in targets {
        let (named, others): (Vec<Kept>, Vec<Kept>) =
            kept(&target).into_iter().partition(|(pv, _)| is_named(pv));
        if let [(first, _), (second, _), ..] = &named[..] {
            let (first, second, claim) = (&first.meta.name, &second.meta.name, &target.name);
            return Err(nothing(format!(
                "volumes {first} and {second} are both claim {claim}'s; name one"
            )));
        }
        let alike = (others.into_iter()).filter(|(_, marks)| !is_whole || marks.by == undone.by);
        match named.into_iter().chain(alike).next() {
            Some((volume, _)) => {
                volume::check_restorable(inputs, volume, &subject.namespace, &target.name)?;
                let template = subject.workload.template_of(&subject.replica, &target.name);
                check_usable(inputs, consent, template.or(target.claim), volume)?;
                host_paths::check_pod_has_one_node(
                    inputs.world,
                    subject,
                    volume,
                    Reason::CannotHandOver,
                )?;
                let restore = Some(volume);
                chosen.push(Target { restore, ..target });
            }
            None if !is_whole => {
                return Err(nothing(format!(
                    "no volume is kept for claim {}",
                    target.name
                )));
            }
            None => {}
        }
    }
    let is_chosen = |name: &str| chosen.iter().any(|target| target.name == name);
    match (undone.together.iter()).find(|name| is_whole && !is_chosen(name)) {
        Some(lost) => Err(nothing(format!(
            "claim {lost} was replaced together with the others, but that volume is no longer kept for it; to restore only some claims, name them with --claim"
        ))),
        None => Ok(chosen),
    }
}

/// The PVs that this instance has taken from PVCs of this name, the latest first.
fn displaced<'a>(inputs: Inputs<'a>, namespace: &Text, claim: &Text) -> Vec<Kept<'a>> {
    let (world, mut kept) = (
        inputs.world,
        volume::displaced_from(inputs, namespace, claim),
    );
    // Release 0.2.0 could displace several PVs of one PVC in one operation, the replica's own first.
    let turn = |marks: &Replaced| {
        let operation = (world.all::<Operation>(namespace)).find(|op| op.meta.uid == marks.by)?;
        (operation.status.claims.iter()).position(|pin| pin.uid == marks.claim_uid)
    };
    kept.sort_by(|(_, a), (_, b)| b.at.cmp(&a.at).then_with(|| turn(a).cmp(&turn(b))));
    kept
}

/// `model` is what the pod expects of the PVC: its template, or the present one.
fn check_usable(
    inputs: Inputs,
    consent: Consent,
    model: Option<&Claim>,
    volume: &Volume,
) -> Result<(), Verdict> {
    let (world, name) = (inputs.world, &volume.meta.name);
    if let Some(host) = &volume.host {
        let retires =
            (world.node_at(host)).is_some_and(|node| retirement::applies_to(node, consent));
        if retires || world.is_host_lost(host) {
            let state = if retires { "being retired" } else { "lost" };
            let message = format!(
                "volume {name} is on node {}, which is {state}; bring the node back first",
                host.value
            );
            return Err(Verdict::new(Reason::NodeTriggerStands, message));
        }
    }
    if model.is_none_or(|claim| claim.request.block == volume.block) {
        return Ok(());
    }
    let message = format!("volume {name} has another volumeMode than the pod now expects");
    Err(Verdict::new(Reason::NothingToRestore, message))
}
