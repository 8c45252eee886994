//! A final operation: it blocks its trigger until that clears or a retry is due, and is pruned when nothing needs it.

use crate::operation::replica::subject::Subject;
use crate::operation::replica::{retirement, triggers};
use crate::operation::roll;
use crate::operation::status::Progress;
use crate::stored::volume::replaced_by;
use crate::volume;
use crate::world::views::{Operation, Pod, View, Volume};
use crate::world::{Decision, Effect, Kind, World};
use reseat_api::Duration;

const PRUNE_AFTER: Duration = Duration::seconds(24 * 3600);

pub fn decide(progress: Progress) -> Decision {
    let Progress { inputs, operation } = progress;
    let (world, status) = (inputs.world, &operation.status);
    if operation.meta.deleting || operation.has_failed_hand_over() {
        return Decision::DONE;
    }
    if triggers::is_blocking(operation) {
        let retry_at = retirement::retry_at(world, operation);
        if retry_at.is_none_or(|at| inputs.now < at) && !has_trigger_cleared(world, operation) {
            return Decision::DONE.recheck_at(retry_at);
        }
        return progress.record(|status| status.trigger_cleared = true);
    }
    let due = PRUNE_AFTER.after(status.phase_since.unwrap_or(operation.meta.created));
    if inputs.now < due {
        return Decision::DONE.recheck_at(due);
    }
    if roll::is_awaited(world, operation) {
        return Decision::DONE.recheck_at(PRUNE_AFTER.after(inputs.now));
    }
    let pinned = status.claims.iter().flat_map(|claim| &claim.volume);
    let is_kept_for_it = |volume: &Volume| {
        volume::is_kept(volume) && replaced_by(volume) == Some(&operation.meta.uid)
    };
    if pinned
        .filter_map(|volume| world.get("", &volume.name))
        .any(is_kept_for_it)
    {
        return Decision::DONE;
    }
    Decision::act(Effect::Delete(operation.pin()))
}

/// A label on a PVC and a lost node both outlive the pod, so the trigger is checked on the replica's next
/// pod. It does not clear between two pods.
fn has_trigger_cleared(world: &World, operation: &Operation) -> bool {
    let (namespace, spec) = (&operation.meta.namespace, &operation.spec);
    // A standalone PVC's next pod has another name.
    let user = || {
        let claim = spec.claims.first().filter(|_| operation.is_move())?;
        world
            .pods_mounting(namespace, &claim.into())
            .find(|pod| pod.is_live())
    };
    let subject = match world.get::<Pod>(namespace, &spec.pod).or_else(user) {
        Some(pod) if spec.claims.is_empty() && pod.meta.uid != spec.pod_uid => return true,
        Some(pod) => Subject::of_pod(world, pod),
        None if spec.pod_uid.is_empty() => Subject::named(world, namespace, spec),
        None => {
            return !(spec.claims.iter())
                .any(|name| world.object(Kind::Claim, namespace, name).is_some());
        }
    };
    !(subject.consent())
        .is_some_and(|consent| triggers::still_applies(world, consent, &subject, operation))
}
