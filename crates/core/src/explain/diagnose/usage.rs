//! A PVC that is nearly full, and the command that makes room.

use super::{Finding, Fix};
use crate::explain::forecast::{Survey, Used};
use crate::explain::remedy;
use crate::operation::Consent;
use crate::world::advice::on;
use crate::world::views::{Claim, Class, quantity};

const NEARLY_FULL: f64 = 0.85;
const FULL: f64 = 0.98;

/// It is blocking if writes may be failing already.
pub(super) fn nearly_full(survey: &Survey, claim: &Claim) -> Option<Finding> {
    let (world, meta) = (&survey.world, &claim.meta);
    let used = survey
        .used(claim)
        .filter(|used| used.reading().fullness >= NEARLY_FULL)?;
    let is_full = used.reading().fullness >= FULL;
    let what = if used.share_of_inodes() > used.share_of_bytes() {
        "inodes"
    } else {
        "space"
    };
    let message = match is_full {
        true => format!("it is out of {what}, so writes fail: {used}"),
        false => format!("it is nearly out of {what}: {used}"),
    };
    let size = quantity::of_bytes(round_up(claim.bytes().saturating_add(claim.bytes() / 2)));
    let class = world.get::<Class>("", claim.request.class_name());
    let fixes = match class.is_some_and(|class| class.allows_expansion && !class.is_static()) {
        true => {
            let patch = format!(
                r#"--type merge -p '{{"spec":{{"resources":{{"requests":{{"storage":"{size}"}}}}}}}}'"#
            );
            vec![Fix::new(
                "To expand it, with no restart",
                format!("{} {patch}", on("kubectl patch pvc", meta)),
            )]
        }
        false => resize_by_move(survey, claim, &size, "To move it to a larger volume"),
    };
    Some(Finding {
        blocking: is_full,
        ..Finding::note(claim, "NearlyFull", message).fixes(fixes)
    })
}

pub(super) fn resize_by_move(
    survey: &Survey,
    claim: &Claim,
    size: &str,
    purpose: &str,
) -> Vec<Fix> {
    let (world, meta) = (&survey.world, &claim.meta);
    let command = format!(
        "reseat move pvc/{} --size {size} -n {}",
        meta.name, meta.namespace
    );
    let user = world.pods_mounting(&meta.namespace, &meta.name).next();
    let allow = remedy::allow_moves(user.and_then(|pod| Consent::of(world, &pod.meta)));
    [Fix::new(purpose, command)]
        .into_iter()
        .chain(allow)
        .collect()
}

/// The size at which it would be half full, and at least 1Gi. A smaller file system also has fewer inodes.
pub(super) fn ample_size(used: Used) -> u64 {
    let for_inodes = (used.share_of_inodes() * used.capacity_bytes as f64) as u64;
    round_up(used.bytes.max(for_inodes).saturating_mul(2).max(1 << 30))
}

/// To a whole Gi, or below that to a whole Mi.
fn round_up(bytes: u64) -> u64 {
    let unit = if bytes < 1 << 30 { 1 << 20 } else { 1 << 30 };
    bytes.div_ceil(unit).saturating_mul(unit)
}
