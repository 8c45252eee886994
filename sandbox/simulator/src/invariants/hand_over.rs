//! A hand-over pins no claim after its commit, and its final phase is true.

use super::commit::{Commit, PINNED};
use super::window::Window;
use super::{Judge, Violation, require};
use crate::model::{Author, Cluster, Denial, Entry, Store};
use crate::story::Story;
use reseat_api::{Action, Phase, PinnedClaim};
use reseat_core::world::views::{Claim, Operation, Volume, quantity};

const INTENDED: &str = "Succeeded means that the claims are on the intended volumes";
const BACK: &str = "RolledBack means that the claims are on the volumes they had";
const WAY_OUT: &str = "a denial leaves a way out";

impl Judge {
    /// For each of reseat's writes to an operation that has committed.
    pub(super) fn follow_hand_over(
        &mut self,
        window: Window,
        old: &Operation,
        new: &Operation,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (store, status, at) = (window.store, &new.status, self.judged);
        let Some(commit) = self
            .commits
            .iter_mut()
            .find(|it| it.operation == new.meta.uid)
        else {
            return Ok(());
        };
        for pin in &status.claims {
            require(
                commit.ever_pinned.iter().any(|known| known.uid == pin.uid),
                PINNED,
                format_args!("claim {} was pinned after the commit", pin.uid),
            )?;
        }
        if old.phase().is_removing() && old.status.claims != status.claims {
            commit.claims = status.claims.clone();
            commit.ever_pinned.extend(status.claims.iter().cloned());
        }
        if status.rolled_back && !old.status.rolled_back {
            let why = if old.status.denied {
                "turned back: denied"
            } else {
                "turned back: by itself"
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
                    "rolled back: no claim was deleted"
                } else {
                    "rolled back: by a hand-over"
                };
                story.note(what, at);
                first
                    .iter()
                    .try_for_each(|pin| check_back(store, window.since, pin, commit))
            }
            _ => Ok(()),
        }
    }
}

/// Whether, at some moment from `since` on, the claim of this name had a volume, and both passed `test`.
fn saw_bound(
    store: &Store,
    since: usize,
    name: &str,
    test: impl Fn(&Claim, &Volume) -> bool,
) -> bool {
    let earlier = || {
        store.log[since..]
            .iter()
            .filter_map(|it| it.sides::<Volume>().0)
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
    let is_restore = spec.action == Action::Restore;
    let before = store
        .log
        .iter()
        .filter(|it| Some(it.at) < operation.status.committed_at);
    let had = before
        .filter_map(|it| it.sides::<Claim>().1)
        .rfind(|it| it.meta.uid == pin.uid);
    let least = (to.size.as_deref().and_then(quantity::bytes)).or(had.map(|it| it.request.bytes));
    let what = match (is_restore, &*spec.pod_uid) {
        _ if spec.action == Action::Move => "succeeded: a move",
        (true, "") => "succeeded: an undo without a pod",
        (true, _) if !spec.volumes.is_empty() => "succeeded: an undo to a named volume",
        (true, _) => "succeeded: an undo",
        _ if pin.spare.is_some() => "succeeded: on a chosen spare",
        _ if !to.is_empty() => "succeeded: at a destination",
        _ if pin.replacement.is_some() => "succeeded: with an expanded claim",
        _ => return Ok(()),
    };
    story.note(what, store.revision());
    let is_intended = |claim: &Claim, volume: &Volume| match &pin.restore {
        Some(kept) => {
            volume.meta.uid == kept.uid && claim.request.class.as_ref() == Some(&volume.class)
        }
        None => {
            claim.meta.uid != pin.uid
                && pin.copy.as_ref().is_none_or(|it| volume.meta.uid == it.uid)
                && to.class.as_ref().is_none_or(|it| volume.class == *it)
                && (to.node.as_ref().zip(volume.host.as_ref()))
                    .is_none_or(|(node, host)| host.value == *node)
                && least.is_none_or(|it| volume.bytes >= it)
        }
    };
    require(
        saw_bound(store, since, &pin.name, is_intended),
        INTENDED,
        format_args!("claim {} is not", pin.name),
    )
}

fn check_back(
    store: &Store,
    since: usize,
    pin: &PinnedClaim,
    commit: &Commit,
) -> Result<(), Violation> {
    let mut volumes = store.log[..commit.revision]
        .iter()
        .filter_map(|it| it.sides::<Volume>().1);
    let had = volumes.rfind(|it| it.claim_uid() == Some(&pin.uid));
    let Some(had) = had.filter(|_| pin.volume.is_some()) else {
        return Ok(());
    };
    // Once it has turned back and left a claim alone, whoever deletes that is on their own.
    let has_turned_back = |it: &Entry| {
        (it.sides::<Operation>().1)
            .is_some_and(|it| it.status.rolled_back && it.meta.uid == commit.operation)
    };
    let mut later = store.log[commit.revision..]
        .iter()
        .skip_while(|it| !has_turned_back(it));
    let is_given_up = later.any(|it| {
        it.author == Author::Person
            && it
                .doomed::<Claim>()
                .is_some_and(|it| it.meta.uid == pin.uid)
    });
    require(
        is_given_up || saw_bound(store, since, &pin.name, |_, it| it.meta.uid == had.meta.uid),
        BACK,
        format_args!("claim {} is not on {}", pin.name, had.meta.name),
    )
}

/// Judged once nothing moves. Sparing a claim is a write to it, and calling off a wipe one to the volume.
pub fn check_denial_leaves_a_way_out(Cluster { store, .. }: &Cluster) -> Result<(), Violation> {
    // There is no way back once a new claim exists.
    let has_a_new_claim = |operation: &Operation| {
        (operation.status.claims.iter()).any(|pin| {
            store
                .get::<Claim>(&pin.name)
                .is_some_and(|new| new.meta.uid != pin.uid)
        })
    };
    let is_wedged = |it: &&Operation| {
        it.status.denied
            && !has_a_new_claim(it)
            && !it.status.rolled_back
            && (it.spec.cancel || it.meta.deleting)
            && store.denial.is_some_and(|it| it != Denial::EditClaim)
            && !(it.spec.in_place && store.denial == Some(Denial::EditVolume))
    };
    (store.all().find(is_wedged)).map_or(Ok(()), |it| require(false, WAY_OUT, &it.status.message))
}
