//! A replaced PV is locked by a `claimRef` that names its deleted PVC. A person lends it by pointing
//! that at another PVC, and a restore from backup drops its UID. It stays a replaced PV all the same.

use super::marks::{self, Marks, WIPE_ORDER, is_kept};
use super::{machine, origin, wait};
use crate::world::views::{
    Claim, ClaimRef, Namespace, Object, Operation, View, Volume, VolumePhase,
};
use crate::world::{
    Binding, Decision, Edits, Effect, Inputs, Kind, Read, Step, Verdict, VolumeEdit, World,
};
use reseat_api::{Reason, keys};

pub enum Lock {
    /// Its claim is gone, and no other can bind.
    Closed,
    /// A claim that is not reseat's doing has it.
    Borrowed,
    /// Nothing else is to be decided before this.
    Unsettled(Box<Decision>),
}

pub fn examine(inputs: Inputs, volume: &Volume, marks: &Marks) -> Lock {
    let (world, origin) = (inputs.world, origin::claim(inputs.world, volume, marks));
    let lock = || lock_again(inputs, volume, marks, origin.clone());
    let unsettled = |decision| Lock::Unsettled(Box::new(decision));
    // Kubernetes unbinds such a PV itself, once it has emptied it.
    if volume.reclaim_policy == "Recycle" && volume.claim_uid().is_none() {
        return unsettled(in_use_again(volume));
    }
    let Some(claim_ref) = &volume.claim_ref else {
        return unsettled(lock());
    };
    let (namespace, name) = (&claim_ref.namespace, &claim_ref.name);
    if (marks.reserved_by).is_some_and(|restore| is_open(world, namespace, restore)) {
        let message = format!("reserved for claim {namespace}/{name} by a Restore");
        return unsettled(wait(volume, Reason::VolumeReserved, message));
    }
    let claim = world.object(Kind::Claim, namespace, name).map(Object::meta);
    let holder = claim.filter(|claim| claim_ref.uid.as_ref() == Some(&claim.uid));
    let is_restored = marks.reserved_by.is_some()
        && origin::is_same_namespace(world, volume, marks, namespace)
        && origin
            .as_ref()
            .is_none_or(|it| volume.names(&it.namespace, &it.name));
    let decision = match (&claim_ref.uid, holder) {
        (None, _) => reservation(inputs, volume, marks, claim_ref).unwrap_or_else(lock),
        (Some(uid), None) if uid == marks.claim_uid && marks.reserved_by.is_some() => lock(),
        (Some(uid), None) if uid == marks.claim_uid => return Lock::Closed,
        (Some(uid), Some(claim)) if uid == marks.claim_uid => {
            if claim.deleting || is_open(world, namespace, marks.replaced_by) {
                return unsettled(Decision::DONE);
            }
            // The operation was removed by force before it deleted the claim.
            in_use_again(volume)
        }
        // The phase lags, and a provisioner deletes a Released volume once its policy allows.
        (_, Some(_)) if volume.phase == VolumePhase::Released => return unsettled(Decision::DONE),
        (_, Some(_)) if !is_kept(volume) && origin::is_under_its_old_name(world, volume, marks) => {
            in_use_again(volume)
        }
        // A claim that goes before the Restore's end is noticed must not take the volume with it.
        (_, Some(claim)) if is_restored && claim.deleting => return unsettled(Decision::DONE),
        (_, Some(_)) if is_restored && machine::check_path(world, volume).is_ok() => {
            in_use_again(volume).confirming(machine::read(world, volume))
        }
        (_, Some(_)) => match record_loan(volume, marks) {
            record if record.is_empty() => return Lock::Borrowed,
            record => Decision::act(marks::annotate(volume, record)),
        },
        (_, None) => lock(),
    };
    unsettled(match decision.step {
        Step::Act(..) => decision.confirming([
            Read::all(Kind::Operation, namespace),
            Read::one(Kind::Claim, namespace, name),
        ]),
        _ => decision,
    })
}

/// An operation that cannot be decoded may be open.
pub fn is_open(world: &World, namespace: &str, uid: &str) -> bool {
    let mut operations = world.objects(Kind::Operation, namespace);
    operations
        .any(|op| op.meta().uid == uid && Operation::within(op).is_none_or(Operation::is_open))
}

pub fn in_use_again(volume: &Volume) -> Decision {
    let message = "no longer kept: it is in use again, with its own reclaim policy";
    let notice = Verdict::new(Reason::VolumeInUseAgain, message).about(volume);
    Decision::announce(marks::unmark(volume, Binding::Unchanged), notice)
}

/// Why a `claimRef` without a UID may stay. Under the old claim's name it would make the volume the
/// next successor's "empty" disk.
fn reservation(inputs: Inputs, volume: &Volume, marks: &Marks, to: &ClaimRef) -> Option<Decision> {
    let (world, namespace, name) = (inputs.world, &to.namespace, &to.name);
    let has_old_name = marks.together.contains(&&**name);
    // Nobody has chosen that name: it came with the backup, and may be another tenant's by now.
    if has_old_name && marks.reserved_by.is_none() && volume.meta.created > marks.replaced_at {
        return None;
    }
    let is_due = |claim: &Claim| match &claim.volume {
        Some(wanted) => *wanted == volume.meta.name,
        None => {
            marks.reserved_by.is_some()
                && origin::is_same_namespace(world, volume, marks, namespace)
        }
    };
    if (world.get::<Claim>(namespace, name))
        .is_some_and(|claim| is_due(claim) && !claim.meta.deleting)
    {
        let message = format!("reserved for claim {name}, which is about to bind");
        return Some(wait(volume, Reason::VolumeReserved, message));
    }
    let namespace_is_going =
        (world.get::<Namespace>("", namespace)).is_some_and(|namespace| namespace.meta.deleting);
    if marks.reserved_by.is_some() || has_old_name || namespace_is_going {
        return None;
    }
    // An administrator's own reservation.
    let Some(until) = marks.keep_until.filter(|_| is_kept(volume)) else {
        return Some(Decision::DONE);
    };
    let message = format!("someone has reserved it for claim {namespace}/{name}; it is still kept");
    (inputs.now < until).then(|| wait(volume, Reason::VolumeReserved, message).recheck_at(until))
}

fn lock_again(
    inputs: Inputs,
    volume: &Volume,
    marks: &Marks,
    origin: Option<ClaimRef>,
) -> Decision {
    // Where its claim is not known, no tenant must be able to pass for it.
    let claim = origin.unwrap_or_else(|| ClaimRef {
        namespace: (&inputs.settings.namespace).into(),
        name: "unknown".into(),
        uid: Some(marks.claim_uid.into()),
    });
    let mut annotations = marks::removing(volume, &[keys::RESERVED_BY]);
    annotations.extend(record_loan(volume, marks));
    let message = format!(
        "locked again: it holds the data of claim {}/{}, and is no empty disk",
        claim.namespace, claim.name
    );
    let edit = VolumeEdit {
        annotations,
        reclaim_policy: None,
        binding: Binding::Lock(claim),
    };
    let notice = Verdict::new(Reason::VolumeLocked, message).about(volume);
    Decision::announce(Effect::EditVolume(volume.pin(), edit), notice)
}

/// What is yet to be written if another PVC has, or last had, the PV. That PVC may have written to it,
/// so an earlier wipe no longer counts. What an operation does with a PV that it reserved is no loan.
fn record_loan(volume: &Volume, marks: &Marks) -> Edits {
    let is_other = |pvc: &&ClaimRef| pvc.uid.as_ref().is_some_and(|uid| uid != marks.claim_uid);
    let Some(borrower) = volume.claim_ref.as_ref().filter(is_other) else {
        return Edits::new();
    };
    let mut edits = marks::removing(volume, &[&WIPE_ORDER[..], &[keys::WIPED]].concat());
    let name = format!("{}/{}", borrower.namespace, borrower.name);
    if marks.reserved_by.is_none() && volume.meta.annotations.get(keys::LENT_TO) != Some(&name) {
        edits.insert(0, (keys::LENT_TO, Some(name)));
    }
    edits
}
