//! An operation whose subject has no pod. Nothing serves, so there is no traffic to drain and no budget
//! to wait for: it goes from Queued straight to its commit.

use super::commit::commit;
use crate::operation::checks;
use crate::operation::group::Group;
use crate::operation::request::work::Work;
use crate::operation::status::Progress;
use crate::world::{Decision, Kind, Read, record};
use reseat_api::HookPoint;

pub fn decide(progress: Progress, work: &Work) -> Decision {
    if let Err(verdict) = checks::run_without_pod(work) {
        return progress.hold(verdict);
    }
    let hooks = work.hooks_without_pod();
    let mut points = [HookPoint::BeforeDrain, HookPoint::BeforeRemove].into_iter();
    if let Some(hold) = points.find_map(|point| hooks.holding(point)) {
        return progress.hold_for_hook(hold);
    }
    if let Some(effect) = checks::record_automatic(work) {
        return Decision::act(effect);
    }
    // A pod that the cache lacks may have begun to use a PVC.
    record::require_fresh(|| Read::all(Kind::Pod, &work.subject.namespace));
    commit(progress, work, &Group::of(work.inputs.world, work.policy))
}
