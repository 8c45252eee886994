//! Checks that a hand-over pins no PVC after its commit, except for a move's rollback, and that its final
//! phase matches the cluster.

use super::commit::{Commit, PINNED};
use super::window::Window;
use super::{Checker, Violation, require};
use crate::model::{Author, Cluster, Denial, Entry, Store};
use crate::story::Story;
use reseat_api::{Action, Phase, PinnedClaim};
use reseat_core::world::views::{Claim, Operation, Volume, quantity};

const INTENDED: &str = "Succeeded means that the PVCs are on the intended PVs";
const ROLLED_BACK: &str = "RolledBack means that the PVCs are on the PVs they had";
const MANAGERS: &str = "Succeeded means that the PVCs have their field managers back";
const DENIAL: &str = "a cancelled operation rolls back although a write is denied";

impl Checker {
    /// Checks one of reseat's writes to a committed operation.
    pub(super) fn check_hand_over(
        &mut self,
        window: Window,
        old: &Operation,
        new: &Operation,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (store, status, at) = (window.store, &new.status, self.checked);
        let Some(commit) = self
            .commits
            .iter_mut()
            .find(|commit| commit.operation == new.meta.uid)
        else {
            return Ok(());
        };
        for pin in &status.claims {
            require(
                commit.ever_pinned.iter().any(|known| known.uid == pin.uid)
                    || new.phase() == Phase::RollingBack && is_on_copy(window, pin, commit),
                PINNED,
                format_args!("PVC {} was pinned after the commit", pin.uid),
            )?;
        }
        if (old.phase().is_removing() || new.phase().is_removing())
            && old.status.claims != status.claims
        {
            commit.claims = status.claims.clone();
            commit.ever_pinned.extend(status.claims.iter().cloned());
        }
        if status.rolled_back && !old.status.rolled_back {
            let why = if old.status.denied {
                "rollback started: after a denial"
            } else {
                "rollback started: automatically"
            };
            story.note(why, at);
        }
        let first = &commit.ever_pinned[..commit.first_pins];
        match (old.is_open(), new.phase()) {
            (true, Phase::Succeeded) => first
                .iter()
                .try_for_each(|pin| check_intended(window, new, pin, story)),
            (true, Phase::Cancelled) if status.reason == "RolledBack" => {
                let what = if status.claims.is_empty() {
                    "rolled back: no PVC was deleted"
                } else {
                    "rolled back: by a hand-over"
                };
                story.note(what, at);
                first
                    .iter()
                    .try_for_each(|pin| check_rolled_back(store, window.since, pin, commit))
            }
            _ => Ok(()),
        }
    }
}

/// Whether the pinned PVC named the copy that the commit had chosen for its name.
fn is_on_copy(window: Window, pin: &PinnedClaim, commit: &Commit) -> bool {
    let first = (commit.ever_pinned.iter()).find(|known| known.name == pin.name);
    first
        .and_then(|known| known.copy.as_ref())
        .is_some_and(|copy| {
            window.saw(&pin.name, |pvc: &Claim| {
                pvc.meta.uid == pin.uid && pvc.volume.as_deref() == Some(&*copy.name)
            })
        })
}

/// Whether, at some moment from `since` on, the PVC with this name and its PV passed `test`.
fn saw_bound(
    store: &Store,
    since: usize,
    name: &str,
    test: impl Fn(&Claim, &Volume) -> bool,
) -> bool {
    let earlier = || {
        store.log[since..]
            .iter()
            .filter_map(|entry| entry.sides::<Volume>().0)
    };
    Window { store, since }.saw(name, |claim: &Claim| {
        (store.all().chain(earlier()))
            .any(|volume| volume.is_bound_to(claim) && test(claim, volume))
    })
}

fn check_intended(
    Window { store, since }: Window,
    operation: &Operation,
    pin: &PinnedClaim,
    story: &mut Story,
) -> Result<(), Violation> {
    let (spec, to) = (&operation.spec, &operation.spec.destination);
    if (pin.replacement.as_ref()).is_some_and(|pvc| pvc["metadata"]["managedFields"].is_array())
        && operation.status.reason == "Completed"
    {
        story.note("field managers restored", store.revision());
        let is_restored = |pvc: &Claim| !pvc.meta.reseat_manages_spec || pvc.meta.deleting;
        require(
            store.ever(&pin.name, since, |pvc| pvc.is_none_or(is_restored)),
            MANAGERS,
            format_args!("reseat still manages the spec of PVC {}", pin.name),
        )?;
    }
    let is_restore = spec.action == Action::Restore;
    let before = store
        .log
        .iter()
        .filter(|entry| Some(entry.at) < operation.status.committed_at);
    let had = before
        .filter_map(|entry| entry.sides::<Claim>().1)
        .rfind(|pvc| pvc.meta.uid == pin.uid);
    let least =
        (to.size_of(&pin.name).and_then(quantity::bytes)).or(had.map(|pvc| pvc.request.bytes));
    let what = match (is_restore, &*spec.pod_uid) {
        _ if !to.claims.is_empty() && !spec.expand.is_empty() => {
            "succeeded: a migration that also expands"
        }
        _ if !to.claims.is_empty() && spec.action == Action::Move => "succeeded: a migration",
        _ if !to.claims.is_empty() => "succeeded: a migration to empty PVs",
        _ if spec.action == Action::Move => "succeeded: a move",
        (true, "") => "succeeded: an undo without a pod",
        (true, _) if !spec.volumes.is_empty() => "succeeded: an undo to a named PV",
        (true, _) => "succeeded: an undo",
        _ if pin.spare.is_some() => "succeeded: on a chosen spare",
        _ if !to.is_empty() => "succeeded: at a destination",
        _ if pin.replacement.is_some() => "succeeded: with an expanded PVC",
        _ => return Ok(()),
    };
    story.note(what, store.revision());
    // An empty PV is provisioned for a pod. Until there is one, the new PVC can only ask for the right PV.
    if spec.action == Action::Replace
        && pin.spare.is_none()
        && operation.status.reason == "NoSuccessorDue"
    {
        let asks_for_it = |pvc: &Claim| {
            pvc.meta.uid != pin.uid
                && pvc.volume.is_none()
                && (to.class_of(&pin.name)).is_none_or(|class| pvc.request.class_name() == class)
                && least.is_none_or(|bytes| pvc.request.bytes >= bytes)
        };
        if to.node.is_none() && (Window { store, since }).saw(&pin.name, asks_for_it) {
            return Ok(());
        }
    }
    let is_intended = |claim: &Claim, volume: &Volume| match &pin.restore {
        Some(kept) => {
            volume.meta.uid == kept.uid && claim.request.class.as_ref() == Some(&volume.class)
        }
        None => {
            claim.meta.uid != pin.uid
                && pin
                    .copy
                    .as_ref()
                    .is_none_or(|copy| volume.meta.uid == copy.uid)
                && to
                    .class_of(&pin.name)
                    .is_none_or(|class| volume.class == class)
                && (to.node.as_ref().zip(volume.host.as_ref()))
                    .is_none_or(|(node, host)| host.value == *node)
                && least.is_none_or(|bytes| volume.bytes >= bytes)
        }
    };
    require(
        saw_bound(store, since, &pin.name, is_intended),
        INTENDED,
        format_args!("PVC {} is not on the intended PV", pin.name),
    )
}

fn check_rolled_back(
    store: &Store,
    since: usize,
    pin: &PinnedClaim,
    commit: &Commit,
) -> Result<(), Violation> {
    let mut volumes = store.log[..commit.revision]
        .iter()
        .filter_map(|entry| entry.sides::<Volume>().1);
    let had = volumes.rfind(|pv| pv.claim_uid() == Some(&pin.uid));
    let Some(had) = had.filter(|_| pin.volume.is_some()) else {
        return Ok(());
    };
    // A rollback leaves an undeleted PVC in place. reseat cannot stop a person from deleting it later.
    let has_rolled_back = |entry: &Entry| {
        (entry.sides::<Operation>().1)
            .is_some_and(|op| op.status.rolled_back && op.meta.uid == commit.operation)
    };
    let mut later = store.log[commit.revision..]
        .iter()
        .skip_while(|entry| !has_rolled_back(entry));
    let is_deleted_by_person = later.any(|entry| {
        entry.author == Author::Person
            && entry
                .newly_deleted::<Claim>()
                .is_some_and(|pvc| pvc.meta.uid == pin.uid)
    });
    require(
        is_deleted_by_person
            || saw_bound(store, since, &pin.name, |_, pv| pv.meta.uid == had.meta.uid),
        ROLLED_BACK,
        format_args!("PVC {} is not on {}", pin.name, had.meta.name),
    )
}

/// Checked when the cluster is idle. A rollback edits the PVCs, and edits the PV to cancel a wipe, so it
/// cannot run while those edits are denied.
pub fn check_denied_operation_rolls_back(Cluster { store, .. }: &Cluster) -> Result<(), Violation> {
    // An operation cannot roll back once a new PVC exists.
    let has_a_new_claim = |operation: &Operation| {
        (operation.status.claims.iter()).any(|pin| {
            store
                .get::<Claim>(&pin.name)
                .is_some_and(|new| new.meta.uid != pin.uid)
        })
    };
    let is_stuck = |op: &&Operation| {
        op.status.denied
            && !has_a_new_claim(op)
            && !op.status.rolled_back
            && (op.spec.cancel || op.meta.deleting)
            && store
                .denial
                .is_some_and(|denial| denial != Denial::EditClaim)
            && !(op.spec.in_place && store.denial == Some(Denial::EditVolume))
    };
    (store.all().find(is_stuck)).map_or(Ok(()), |op| require(false, DENIAL, &op.status.message))
}
