//! A replaced PV is locked by a `claimRef` that names its deleted PVC. A person lends it by pointing
//! that at another PVC, and a restore from backup drops its UID. It stays a replaced PV all the same.

use super::{is_kept, loan, machine, origin, wait};
use crate::stored::volume::{Edit, Replaced};
use crate::world::views::{
    Claim, ClaimRef, Namespace, Object, Operation, View, Volume, VolumePhase,
};
use crate::world::{Binding, Decision, Inputs, Kind, Verdict, World};
use reseat_api::{Reason, keys};

pub enum Lock {
    /// Its PVC is gone, and no other can bind it.
    Closed,
    /// A PVC that reseat did not create is bound to it.
    Borrowed,
    /// The `claimRef` is changing or must change. This decision comes before any other.
    Unsettled(Box<Decision>),
}

pub fn examine(inputs: Inputs, volume: &Volume, replaced: &Replaced) -> Lock {
    let (world, origin) = (inputs.world, replaced.claim(inputs.world));
    let lock = || lock_again(inputs, volume, replaced, origin.clone());
    let unsettled = |decision| Lock::Unsettled(Box::new(decision));
    // Kubernetes unbinds such a PV itself, once it has emptied it.
    if volume.reclaim_policy == "Recycle" && volume.claim_uid().is_none() {
        return unsettled(in_use_again(volume));
    }
    let Some(claim_ref) = &volume.claim_ref else {
        return unsettled(lock());
    };
    let (namespace, name) = (&claim_ref.namespace, &claim_ref.name);
    if (replaced.reserved_by).is_some_and(|restore| is_open(world, namespace, restore)) {
        let message = format!("reserved for claim {namespace}/{name} by a Restore");
        return unsettled(wait(volume, Reason::VolumeReserved, message));
    }
    let claim = world.object(Kind::Claim, namespace, name).map(Object::meta);
    let holder = claim.filter(|claim| claim_ref.uid.as_ref() == Some(&claim.uid));
    let is_restored = replaced.reserved_by.is_some()
        && origin::is_same_namespace(world, replaced, namespace)
        && origin
            .as_ref()
            .is_none_or(|pvc| volume.names(&pvc.namespace, &pvc.name));
    let decision = match (&claim_ref.uid, holder) {
        (None, _) => keep_reservation(inputs, volume, replaced, claim_ref).unwrap_or_else(lock),
        (Some(uid), None) if uid == replaced.claim_uid && replaced.reserved_by.is_some() => lock(),
        (Some(uid), None) if uid == replaced.claim_uid => return Lock::Closed,
        (Some(uid), Some(claim)) if uid == replaced.claim_uid => {
            if claim.deleting || is_open(world, namespace, replaced.by) {
                return unsettled(Decision::DONE);
            }
            // The operation was force-deleted before it deleted the PVC.
            in_use_again(volume)
        }
        // The phase lags, and a provisioner deletes a Released volume once its policy allows.
        (_, Some(_)) if volume.phase == VolumePhase::Released => return unsettled(Decision::DONE),
        (_, Some(_))
            if !is_kept(volume) && origin::is_under_its_old_name(world, volume, replaced) =>
        {
            in_use_again(volume)
        }
        // The restored PVC is already being deleted. The PV keeps Retain, or it would be deleted too.
        (_, Some(claim)) if is_restored && claim.deleting => return unsettled(Decision::DONE),
        (_, Some(_)) if is_restored && machine::check_path(world, volume).is_ok() => {
            in_use_again(volume)
        }
        (_, Some(_)) => match record_loan(volume, replaced) {
            record if record.is_empty() => return Lock::Borrowed,
            record => record.act(),
        },
        (_, None) => lock(),
    };
    unsettled(decision)
}

/// An operation that cannot be decoded may be open.
pub fn is_open(world: &World, namespace: &str, uid: &str) -> bool {
    (world.operation_with_uid(namespace, uid))
        .is_some_and(|op| Operation::within(op).is_none_or(Operation::is_open))
}

pub fn in_use_again(volume: &Volume) -> Decision {
    let message = "no longer kept: it is in use again, with its own reclaim policy";
    (Edit::of(volume).reset()).announce(Verdict::new(Reason::VolumeInUseAgain, message))
}

/// None if a `claimRef` without a UID must be locked again. With the old PVC's name, it would give the
/// PV to the next successor as an "empty" disk.
fn keep_reservation(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    to: &ClaimRef,
) -> Option<Decision> {
    let (world, namespace, name) = (inputs.world, &to.namespace, &to.name);
    let has_old_name = replaced.together.contains(&&**name);
    // The PV was restored from a backup, and the name may belong to another tenant by now.
    if has_old_name && replaced.reserved_by.is_none() && volume.meta.created > replaced.at {
        return None;
    }
    let will_bind = |claim: &Claim| match &claim.volume {
        Some(wanted) => *wanted == volume.meta.name,
        None => {
            replaced.reserved_by.is_some() && origin::is_same_namespace(world, replaced, namespace)
        }
    };
    if (world.get::<Claim>(namespace, name))
        .is_some_and(|claim| will_bind(claim) && !claim.meta.deleting)
    {
        let message = format!("reserved for claim {name}, which is about to bind");
        return Some(wait(volume, Reason::VolumeReserved, message));
    }
    let is_namespace_deleting =
        (world.get::<Namespace>("", namespace)).is_some_and(|namespace| namespace.meta.deleting);
    if replaced.reserved_by.is_some() || has_old_name || is_namespace_deleting {
        return None;
    }
    // An administrator's own reservation.
    let Some(until) = replaced.keep.until() else {
        return Some(Decision::DONE);
    };
    let message = format!("someone has reserved it for claim {namespace}/{name}; it is still kept");
    (inputs.now < until).then(|| wait(volume, Reason::VolumeReserved, message).recheck_at(until))
}

fn lock_again(
    inputs: Inputs,
    volume: &Volume,
    replaced: &Replaced,
    origin: Option<ClaimRef>,
) -> Decision {
    let pvc = origin.unwrap_or_else(|| unknown_claim(inputs, replaced.claim_uid));
    let message =
        format!("locked again: it holds the data of claim {pvc}, and is not an empty disk");
    (record_loan(volume, replaced).end_reservation())
        .binding(Binding::Lock(pvc))
        .announce(Verdict::new(Reason::VolumeLocked, message))
}

/// Stands in for a PVC whose name is lost. It is in reseat's namespace, where no tenant can create it.
pub fn unknown_claim(inputs: Inputs, uid: &str) -> ClaimRef {
    ClaimRef::new(&inputs.settings.namespace, "unknown", Some(uid))
}

/// Records that another PVC has, or last had, the PV. That PVC may have written to it, so an earlier
/// wipe no longer counts. An operation's use of a PV that it reserved is not a loan.
fn record_loan<'a>(volume: &'a Volume, replaced: &Replaced) -> Edit<'a> {
    let is_other = |pvc: &&ClaimRef| {
        pvc.uid
            .as_ref()
            .is_some_and(|uid| uid != replaced.claim_uid)
    };
    let mut edit = Edit::of(volume);
    let Some(borrower) = volume.claim_ref.as_ref().filter(is_other) else {
        return edit;
    };
    let may_write = replaced.reserved_by.is_none() && !loan::is_for_reading(borrower);
    if may_write && replaced.lent_to != Some(&borrower.to_string()) {
        edit = edit.set(keys::LENT_TO, borrower);
    }
    edit.remove_wipe_order().remove(&[keys::WIPED])
}
