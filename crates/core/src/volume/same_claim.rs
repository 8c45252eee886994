//! A `same-claim` class gives a released PV to the next PVC of the same name in the same namespace.
//!
//! A `claimRef` without a UID keeps that PVC from getting another PV, but it would match in a later
//! namespace of that name too. So the admission policy lets nothing bind a PV that has the annotation
//! `released-claim`, and reseat binds it after it has compared the namespace's UID.

use jiff::Timestamp;

use super::{Mode, Reclaim};
use crate::stored::volume::Edit;
use crate::world::views::{Claim, ClaimRef, Namespace, Volume, VolumePhase};
use crate::world::{Binding, Decision, Inputs, Verdict, World};
use reseat_api::{Duration, Reason, keys};

/// In place of a UID that reseat never saw. No object has it.
const UNKNOWN: &str = "unknown";
/// How long after a PVC's deletion a busy Kubernetes may take to mark its PV Released.
const RELEASE_LAG: Duration = Duration::seconds(600);
/// A PV that became Available this soon after its creation was created with its reservation.
const FIRST_SYNC: Duration = Duration::seconds(60);

/// For a PV that is bound or reserved. None if there is nothing to write.
pub(super) fn decide(inputs: Inputs, volume: &Volume) -> Option<Decision> {
    let (world, to) = (inputs.world, volume.claim_ref.as_ref()?);
    let class = Reclaim::of(world, volume, &inputs.settings.controller_id).ok()??;
    let is_guarded = volume.state().released_claim.is_some();
    match &to.uid {
        None if is_guarded => bind_or_withdraw(world, volume, to),
        // Kubernetes bound it where the admission policy is not installed.
        Some(_) if is_guarded => Some(Edit::of(volume).remove(&[keys::RELEASED_CLAIM]).act()),
        _ if class.mode != Mode::SameClaim => None,
        None => guard_reservation(world, volume, to),
        Some(_) => record_namespace(world, volume, to),
    }
}

/// The write that reserves a Released PV, or why the namespace of that name may not have it.
pub(super) fn reserve(
    world: &World,
    volume: &Volume,
    last: &ClaimRef,
) -> Result<Decision, Verdict> {
    let namespace = check_namespace(world, volume, last)?;
    let edit = guard(Edit::of(volume).reset(), namespace, last).binding(Binding::Reserve);
    let message = "available to a claim of the same name";
    Ok(edit.announce(Verdict::new(Reason::VolumeReleased, message)))
}

/// The namespace whose data is on a Released PV, if it still exists.
pub fn check_namespace<'a>(
    world: &'a World,
    volume: &Volume,
    last: &ClaimRef,
) -> Result<&'a Namespace, Verdict> {
    let (name, pv) = (&last.namespace, &volume.meta.name);
    let Some(namespace) = live_namespace(world, name) else {
        let message = format!(
            "it holds data of namespace {name}, which was deleted; a later namespace of that name does not get it"
        );
        return Err(Verdict::new(Reason::NamespaceGone, message));
    };
    let created = namespace.meta.created;
    let predates_release = |at: Timestamp| RELEASE_LAG.after(created) <= at;
    let verb = match volume.state().claim_namespace {
        Some(uid) if namespace.meta.uid == uid => return Ok(namespace),
        Some(uid) if uid != UNKNOWN => "is",
        None if created <= volume.meta.created => return Ok(namespace),
        None if volume.phase_since.is_some_and(predates_release) => return Ok(namespace),
        _ => "may be",
    };
    let message = format!(
        "namespace {name} {verb} a later one than the one whose data is on this PV. To give it that data: kubectl annotate pv {pv} --overwrite {}={}",
        keys::CLAIM_NAMESPACE,
        namespace.meta.uid
    );
    Err(Verdict::new(Reason::NamespaceGone, message))
}

fn live_namespace<'a>(world: &'a World, name: &str) -> Option<&'a Namespace> {
    (world.get::<Namespace>("", name)).filter(|namespace| !namespace.meta.deleting)
}

fn is_on_record(volume: &Volume, namespace: &Namespace) -> bool {
    volume.state().claim_namespace == Some(&namespace.meta.uid)
}

/// Has the admission policy refuse any binding.
fn guard<'a>(edit: Edit<'a>, namespace: &Namespace, last: &ClaimRef) -> Edit<'a> {
    edit.set(keys::CLAIM_NAMESPACE, &namespace.meta.uid)
        .set(keys::RELEASED_CLAIM, last.uid.as_deref().unwrap_or(UNKNOWN))
}

/// Waits for the binding to finish, because an earlier write would make the binder's next one fail.
fn record_namespace(world: &World, volume: &Volume, to: &ClaimRef) -> Option<Decision> {
    let pvc: &Claim = world.exact(&to.namespace, &to.name, to.uid.as_ref()?)?;
    let namespace: &Namespace = world.get("", &to.namespace)?;
    let is_due = volume.phase == VolumePhase::Bound
        && namespace.meta.created <= pvc.meta.created
        && !is_on_record(volume, namespace);
    is_due.then(|| {
        Edit::of(volume)
            .set(keys::CLAIM_NAMESPACE, &namespace.meta.uid)
            .act()
    })
}

fn bind_or_withdraw(world: &World, volume: &Volume, to: &ClaimRef) -> Option<Decision> {
    let namespace = live_namespace(world, &to.namespace);
    let uid = match namespace.filter(|namespace| is_on_record(volume, namespace)) {
        Some(_) => {
            let pvc = world.get::<Claim>(&to.namespace, &to.name)?;
            (volume.serves(pvc) && !pvc.meta.deleting).then_some(&*pvc.meta.uid)?
        }
        None => volume.state().released_claim?,
    };
    let edit = Edit::of(volume).remove(&[keys::RELEASED_CLAIM]);
    Some(edit.binding(lock(to, uid)).act())
}

/// Releases up to 0.2.0 reserved a PV by name alone, as an administrator does.
fn guard_reservation(world: &World, volume: &Volume, to: &ClaimRef) -> Option<Decision> {
    let since = (volume.phase_since).filter(|_| volume.phase == VolumePhase::Available)?;
    match live_namespace(world, &to.namespace) {
        Some(namespace) if namespace.meta.created <= since => {
            Some(guard(Edit::of(volume), namespace, to).act())
        }
        // Someone has created or restored it ahead of its namespace.
        _ if since <= FIRST_SYNC.after(volume.meta.created) => None,
        _ => {
            let edit = Edit::of(volume).set(keys::CLAIM_NAMESPACE, UNKNOWN);
            Some(edit.binding(lock(to, UNKNOWN)).act())
        }
    }
}

fn lock(to: &ClaimRef, uid: &str) -> Binding {
    Binding::Lock(ClaimRef::new(&to.namespace, &to.name, Some(uid)))
}
