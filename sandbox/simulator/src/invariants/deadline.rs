//! Checks that a move's downtime has a deadline, and that its rollback abandons no write.

use jiff::Timestamp;

use super::window::Window;
use super::{Violation, require};
use crate::model::{Author, Cluster, Denial, Entry, MAX_MOVE_PAUSE, NAMES, SNAPSHOT, Store, Write};
use crate::story::Story;
use reseat_api::{Duration, Phase, PinnedClaim, keys};
use reseat_core::world::views::{Claim, Node, Operation, Pod, PodPhase, StatefulSet, Volume};

const DEADLINE: &str = "an overdue move rolls back if its copy is provably unused";
const NO_WRITE_LOST: &str = "a rollback abandons no write to the new PV";
const FINALIZER: &str = "an unknown finalizer on a PVC prevents the commit";

/// How long a new leader may try to finish a hand-over that is overdue.
const GRACE: Duration = Duration::seconds(30);
/// The longest time between two decisions on an open operation.
const POLL: Duration = Duration::seconds(10);

pub(super) fn check(store: &Store, entry: &Entry, story: &mut Story) -> Result<(), Violation> {
    let ((Some(old), Some(new)), Author::Reseat(write)) =
        (entry.sides::<Operation>(), entry.author)
    else {
        return Ok(());
    };
    if old.status.committed_at.is_none() && new.status.committed_at.is_some() {
        let since = write.since;
        return check_finalizers(Window { store, since }, new);
    }
    let (Some(before), Some(after)) = (old.copy(), new.copy()) else {
        return Ok(());
    };
    let mut note = |what| story.note(what, store.revision());
    if (old.phase(), new.phase()) == (Phase::Recovering, Phase::RollingBack) {
        note("move rolled back: after its hand-over");
    }
    if after.used && old.phase() == Phase::RollingBack && new.has_failed_hand_over() {
        note("rollback failed: the copy may be used");
    }
    // Otherwise reseat could escape the deadline by calling every copy used.
    if after.used && !before.used {
        let mut pins = old.status.claims.iter();
        require(
            pins.any(|pin| may_be_used(store, old, pin, write)),
            DEADLINE,
            "the copy was recorded as used for no reason",
        )?;
    }
    let is_proved = before.withdrawing && !after.withdrawing;
    if is_proved {
        note("new PVC proved unused");
    }
    let is_back = (old.phase(), new.phase()) == (Phase::RollingBack, Phase::Recovering);
    let mut pins = new.status.claims.iter().filter(|_| is_proved || is_back);
    pins.try_for_each(|pin| check_never_mounted(store, pin))
}

fn check_finalizers(window: Window, operation: &Operation) -> Result<(), Violation> {
    let has_finalizer = |pvc: &Claim| pvc.meta.finalizers.iter().any(|name| name == SNAPSHOT);
    let mut pins = operation.status.claims.iter();
    require(
        operation.spec.approves(keys::PAST_REHEARSAL)
            || !pins.any(|pin| window.always(&pin.name, has_finalizer)),
        FINALIZER,
        &operation.meta.name,
    )
}

fn names_copy(claim: &Claim, pin: &PinnedClaim) -> bool {
    claim.meta.name == pin.name
        && (pin.copy.as_ref()).is_some_and(|copy| claim.volume.as_deref() == Some(&*copy.name))
}

/// A person who deletes the new PVC gives up its data, unless the move has its finalizer on it.
fn check_never_mounted(store: &Store, pin: &PinnedClaim) -> Result<(), Violation> {
    let is_given_up = |claim: &Claim| {
        store.log.iter().any(|entry| {
            entry.author == Author::Person
                && (entry.newly_deleted::<Claim>())
                    .is_some_and(|pvc| pvc.meta.uid == claim.meta.uid && !pvc.meta.is_held())
        })
    };
    let mut mounted = store.disks.mounts.iter().map(|mount| &mount.claim);
    require(
        !mounted.any(|pvc| names_copy(pvc, pin) && !is_given_up(pvc)),
        NO_WRITE_LOST,
        format_args!("a pod has written to the new PVC {}", pin.name),
    )
}

/// Whether, since the new PVC was created, a pod was on a node, something was deleted, or the writer was not
/// there to see every pod.
fn may_be_used(store: &Store, operation: &Operation, pin: &PinnedClaim, write: Write) -> bool {
    let Some((created_at, claim)) = (store.log.iter().enumerate())
        .filter_map(|(index, entry)| Some((index, entry.sides::<Claim>().1?)))
        .find(|(_, pvc)| names_copy(pvc, pin))
    else {
        return false;
    };
    let (pod, since) = (&operation.spec.pod, created_at + 1);
    let is_removal =
        |entry: &Entry| entry.new.is_none() && (entry.name == *pod || entry.name == pin.name);
    Window { store, since }.saw(pod, |pod: &Pod| pod.node.is_some())
        || store.log[since..].iter().any(is_removal)
        || operation.status.successor.is_none() && write.leading_since > claim.meta.created
}

/// Checked when the cluster is idle, with one leader. A rollback starts by labelling the PVCs, so it cannot
/// while that is denied.
pub fn check_overdue_moves_roll_back(
    Cluster { store, .. }: &Cluster,
    leading_since: Timestamp,
) -> Result<(), Violation> {
    let is_overdue = |op: &&Operation| {
        let stopped_at = op.copy().and_then(|copy| copy.stopped_at);
        let deadline =
            stopped_at.map(|at| MAX_MOVE_PAUSE.after(at).max(GRACE.after(leading_since)));
        matches!(op.phase(), Phase::Removing | Phase::Recovering)
            && !op.status.rolled_back
            && deadline.is_some_and(|at| POLL.after(at) <= store.now)
            && store.denial != Some(Denial::EditClaim)
            && (!op.is_copy_verified() || is_down(store, op) && can_go_back(store, op))
    };
    (store.all().find(is_overdue)).map_or(Ok(()), |op| require(false, DEADLINE, &op.status.message))
}

/// Whether a successor is wanted and has not started.
fn is_down(store: &Store, Operation { spec, status, .. }: &Operation) -> bool {
    let is_wanted = |set: &StatefulSet| {
        NAMES.pods[..set.ordinals.len()]
            .iter()
            .any(|name| *name == spec.pod)
    };
    status.owner.is_some()
        && store.get(&NAMES.db).is_some_and(is_wanted)
        && (store.get::<Pod>(&spec.pod))
            .is_none_or(|pod| pod.meta.uid == spec.pod_uid || pod.phase == PodPhase::Pending)
}

fn can_go_back(store: &Store, operation: &Operation) -> bool {
    let is_usable = |pv: &Volume| {
        let node = (pv.host.as_ref()).and_then(|host| store.get::<Node>(&host.value));
        !pv.meta.deleting
            && node.is_some_and(|node| node.ready && !node.has_taint(keys::OUT_OF_SERVICE))
    };
    let has_old_volume = |pin: &PinnedClaim| {
        (pin.volume.as_ref())
            .and_then(|pv| store.get(&pv.name))
            .is_some_and(is_usable)
    };
    operation.copy().is_some_and(|copy| !copy.used)
        && operation.status.claims.iter().all(has_old_volume)
}
