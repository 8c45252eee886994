//! Quotes a storage driver's refusal to provision, attach, mount or expand. Only Events have it.

use std::collections::BTreeMap;

use super::Finding;
use crate::explain::forecast::{Survey, WarningEvent};
use crate::transfer::names;
use crate::world::views::{Claim, Operation, Pod, PodPhase};
use crate::world::{Kind, words};
use reseat_api::mover::End;
use reseat_api::{CopyMode, Phase, printable};

const REFUSALS: [&str; 6] = [
    "ProvisioningFailed",
    "FailedAttachVolume",
    "FailedMount",
    "FailedMapVolume",
    "VolumeResizeFailed",
    "FileSystemResizeFailed",
];

/// The latest refusal of each kind, for each pod and PVC that the operation waits for or gave up on.
pub fn refusals(survey: &Survey, operation: &Operation) -> Vec<Finding> {
    let (world, namespace) = (&survey.world, &operation.meta.namespace);
    let attempts = 0..=operation.copy().map_or(0, |copy| copy.attempt);
    let movers = |end| {
        Vec::from_iter(
            attempts
                .clone()
                .map(|attempt| names::attempt_name(operation, end, attempt)),
        )
    };
    let senders = movers(End::Sender);
    let pods = [
        &senders[..],
        &movers(End::Receiver),
        &[operation.replica().into()],
    ]
    .concat();
    let expanded = operation.spec.expand.iter().map(|pvc| pvc.name.clone());
    let claims = (operation.status.claims.iter())
        .flat_map(|pin| [pin.name.clone(), names::staging_name(operation, &pin.name)]);
    let claims = Vec::from_iter(claims.chain(expanded));
    // Events outlive their cause.
    let is_current = |event: &WarningEvent| match (&*event.kind, operation.is_open()) {
        ("Pod", _) if !pods.contains(&event.name) => false,
        ("Pod", true) => (world.exact::<Pod>(namespace, &event.name, &event.uid))
            .is_some_and(|pod| pod.phase == PodPhase::Pending),
        _ if event.kind != "Pod" && !claims.contains(&event.name) => false,
        (_, true) => (world.exact::<Claim>(namespace, &event.name, &event.uid))
            .is_some_and(|pvc| pvc.status.bytes < pvc.request.bytes),
        (_, false) => operation.phase() != Phase::Succeeded,
    };
    let mut events = Vec::from_iter(survey.events.iter().filter(|event| {
        REFUSALS.contains(&&*event.reason)
            && event.at >= operation.meta.created
            && is_current(event)
    }));
    events.sort_by_key(|event| event.at);
    let latest: BTreeMap<_, _> = events
        .into_iter()
        .map(|event| ((&event.name, &event.reason), event))
        .collect();
    let is_live = operation
        .copy()
        .is_some_and(|copy| copy.mode == CopyMode::Live);
    let finding = |event: &WarningEvent| {
        let kind = if event.kind == "Pod" {
            Kind::Pod
        } else {
            Kind::Claim
        };
        let finding = Finding {
            object: words::object(kind, &event.name),
            reason: event.reason.clone(),
            blocking: operation.is_open(),
            message: format!(
                "at {} its storage said: {}",
                words::time(event.at),
                printable(&event.message, 1000)
            ),
            fixes: Vec::new(),
        };
        match is_live && senders.contains(&event.name) {
            true => finding.fix(
                "If the volume allows no second mount, cancel the move and copy while the pod is down",
                format!("reseat move {} --cold -n {namespace}", operation.spec.subject()),
            ),
            false => finding,
        }
    };
    latest.into_values().map(finding).collect()
}
