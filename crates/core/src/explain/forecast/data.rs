//! What happens to the data on each PV that a forecast involves.

use serde::Serialize;

use super::final_state::final_state;
use super::node_event::NodeEvent;
use super::run::Run;
use super::survey::volumes_on;
use crate::owner;
use crate::stored::volume::{keep_until, replaced_by};
use crate::volume::{check_distinct, is_kept};
use crate::world::views::{Operation, Volume, VolumePhase};
use crate::world::{Text, words};
use reseat_api::{UNTIL_DROPPED, printable};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum DataOutcome {
    Untouched,
    Restored,
    /// Kept for a limited time, for undo.
    Kept,
    /// Replaced with no undo.
    Deleted,
    /// On a node that is lost, or on a retired node whose replica is not moved.
    Stranded,
    /// Lost with its node, but no PVC needs it.
    Unused,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data {
    pub namespace: Text,
    pub claim: Text,
    pub volume: Text,
    pub bytes: u64,
    /// None if it is unknown.
    pub used: Option<super::Used>,
    /// Whether a PVC has it now.
    #[serde(skip)]
    pub is_bound: bool,
    pub node: Option<Text>,
    pub fate: DataOutcome,
    pub kept_for_seconds: Option<i64>,
    pub message: String,
}

pub fn of(run: &mut Run) -> Vec<Data> {
    let before = &run.survey.world;
    let mut volumes: Vec<&Volume> = Vec::new();
    for subject in &run.subjects {
        volumes.extend(
            before
                .claims_of(subject.pod)
                .filter_map(|claim| before.volume_of(claim)),
        );
        let pins = run
            .operation_of(subject)
            .into_iter()
            .flat_map(|op| &op.status.claims);
        volumes
            .extend(pins.filter_map(|pin| before.get::<Volume>("", &pin.restore.as_ref()?.name)));
    }
    if let Some((node, _)) = run.node {
        volumes.extend(volumes_on(before, &node.meta.name));
    }
    let left = run.live_data_left();
    volumes.extend(&left);
    let mut data: Vec<Data> = Vec::new();
    for volume in volumes {
        if !data.iter().any(|entry| entry.volume == volume.meta.name) {
            data.extend(outcome_of(run, volume, left.contains(&volume)));
        }
    }
    data
}

fn outcome_of(run: &mut Run, old: &Volume, is_left_live: bool) -> Option<Data> {
    let claim = (old.claim_ref.as_ref()).filter(|claim| claim.uid.is_some() || is_left_live)?;
    let new = run.model.world.get::<Volume>("", &old.meta.name)?.clone();
    let replaced = new
        .replaced()
        .filter(|_| replaced_by(&new) != replaced_by(old));
    let is_lost_with_node = run.is_lost_with_node(old);
    let is_node_lost = is_lost_with_node && matches!(run.node, Some((_, NodeEvent::Loss)));
    let kept = replaced
        .as_ref()
        .filter(|_| !is_node_lost)
        .and_then(|replaced| Some((replaced.at, keep_until(&new)?)))
        .filter(|(from, until)| from < until);
    let is_moved = (run.model.world.all::<Operation>(&claim.namespace))
        .any(|op| op.is_move() && replaced.is_some() && replaced_by(&new) == Some(&op.meta.uid));
    let is_wiped = new.state().last_receipt != old.state().last_receipt;
    let (fate, message) = match (&replaced, kept) {
        _ if is_wiped => (
            DataOutcome::Deleted,
            "no undo: it is wiped, and the successor starts on it".into(),
        ),
        (Some(_), _) if is_node_lost => (
            DataOutcome::Stranded,
            "the data is lost with the node, and the replica starts on an empty volume".into(),
        ),
        (_, Some((from, until))) => {
            let (time, then) = (words::keep_time(from, until), final_state(run, &new));
            let is_gone = |host| run.survey.world.is_host_gone(host);
            let caveat = if is_lost_with_node || old.host.as_ref().is_some_and(is_gone) {
                "; undo needs its node back"
            } else {
                ""
            };
            let mut users = run
                .survey
                .world
                .pods_mounting(&claim.namespace, &claim.name);
            let keeps_name =
                is_moved || users.all(|pod| owner::of(&run.survey.world, pod).keeps_names());
            let copied = if is_moved {
                "copied to a new volume; this one is "
            } else {
                ""
            };
            let message = match keeps_name {
                _ if check_distinct(&run.survey.world, old).is_err() => format!(
                    "kept {time}, then {then}; there is no undo while another volume is the same storage"
                ),
                true => format!("kept for undo {time}, then {then}{caveat}"),
                false => format!(
                    "kept {time}, then {then}; there is no undo if its owner gives the new PVC another name"
                ),
            };
            (DataOutcome::Kept, format!("{copied}{message}"))
        }
        (Some(_), None) if is_moved => (
            DataOutcome::Deleted,
            format!(
                "copied to a new volume; there is no undo, and this one is {}",
                final_state(run, &new)
            ),
        ),
        (Some(_), None) => (
            DataOutcome::Deleted,
            format!("no undo: it is {}", final_state(run, &new)),
        ),
        _ if !is_node_lost
            && is_kept(old)
            && new.phase == VolumePhase::Bound
            && old.phase != new.phase =>
        {
            let message = match old.replaced().and_then(|replaced| replaced.lent_to) {
                Some(pvc) => format!(
                    "back in use; it was lent to PVC {}, so its data may have changed since it was replaced",
                    printable(pvc, 320)
                ),
                None => "back in use, as it was when it was replaced".into(),
            };
            (DataOutcome::Restored, message)
        }
        _ if is_left_live => (
            DataOutcome::Stranded,
            "the data is lost with the node, and nothing replaces it".into(),
        ),
        _ if is_lost_with_node
            && old.host.is_none()
            && old.path.is_none()
            && !old.is_released() =>
        {
            (
                DataOutcome::Stranded,
                "no other node can reach it, and nothing replaces it".into(),
            )
        }
        _ if is_lost_with_node => (
            DataOutcome::Unused,
            "an old or temporary volume that no PVC will need; it is lost with the node".into(),
        ),
        _ if run.cannot_see_lost_volumes() => return None,
        _ => (DataOutcome::Untouched, "stays as it is".into()),
    };
    Some(Data {
        namespace: claim.namespace.clone(),
        claim: claim.name.clone(),
        volume: old.meta.name.clone(),
        bytes: old.bytes,
        used: None,
        is_bound: false,
        node: old.host.as_ref().map(|host| host.value.clone()),
        fate,
        kept_for_seconds: (kept.filter(|(_, until)| *until != UNTIL_DROPPED))
            .map(|(from, until)| until.duration_since(from).as_secs()),
        message,
    })
}
