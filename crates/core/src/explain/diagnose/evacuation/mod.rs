//! Lists the live data on some nodes, each volume with the commands that take it off.

mod plan;

pub use plan::{Departure, Progress};

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Finding, Fix, moving, on};
use crate::explain::forecast::{Survey, Unread};
use crate::live_data::{self, LiveVolume, bound_claim};
use crate::world::views::{Node, Volume};
use crate::world::{Text, words};

#[derive(Serialize)]
pub struct Evacuation {
    pub nodes: Vec<String>,
    /// The nodes can be destroyed if there is none.
    pub volumes: Vec<Remaining>,
    pub warnings: Vec<String>,
    pub unread: Vec<Unread>,
}

#[derive(Serialize)]
pub struct Remaining {
    /// None if the PV may be on any node.
    pub node: Option<Text>,
    pub namespace: Text,
    pub claim: Text,
    pub volume: Text,
    pub bytes: u64,
    pub message: String,
    pub fixes: Vec<Fix>,
    /// In a plan, how it leaves. None if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<Departure>,
}

impl Remaining {
    fn of(live: &LiveVolume, (message, fixes): (String, Vec<Fix>)) -> Self {
        Self {
            node: live.node.clone(),
            namespace: live.claim.namespace.clone(),
            claim: live.claim.name.clone(),
            volume: live.volume.meta.name.clone(),
            bytes: live.volume.bytes,
            message,
            fixes,
            departure: None,
        }
    }
}

impl Evacuation {
    pub fn of(survey: &Survey, nodes: &BTreeSet<&str>) -> Self {
        let live = live_data::on(&survey.world, &survey.topology(), nodes);
        let volumes = live
            .iter()
            .map(|live| Remaining::of(live, explain(survey, live)));
        Self::with(survey, nodes, volumes.collect())
    }

    fn with(survey: &Survey, nodes: &BTreeSet<&str>, volumes: Vec<Remaining>) -> Self {
        Self {
            nodes: nodes.iter().map(|name| name.to_string()).collect(),
            volumes,
            warnings: unlocated_drivers(survey),
            unread: survey.unread.clone(),
        }
    }
}

/// Such a driver may use a storage server, or the nodes' disks as Longhorn does. Its PVs look the same.
fn unlocated_drivers(survey: &Survey) -> Vec<String> {
    let volumes = (survey.world.all::<Volume>(""))
        .filter(|pv| pv.affinity.is_none() && pv.claim_ref.is_some());
    let warning = |driver| {
        format!(
            "the volumes of driver {driver} name no node; if it keeps their data on the nodes' disks, check that with its own tools"
        )
    };
    let drivers = BTreeSet::from_iter(volumes.filter_map(Volume::driver));
    drivers.into_iter().map(warning).collect()
}

/// For `why`. On a node that is only cordoned, as for a reboot, the data may stay.
pub(super) fn findings(survey: &Survey, node: &Node) -> Vec<Finding> {
    let blocking = survey.retiring_nodes().contains(&*node.meta.name);
    let finding = |live: LiveVolume| {
        let (state, fixes) = explain(survey, &live);
        let size = words::size(live.volume.bytes);
        let message = format!(
            "destroying the node would lose the {size} volume of claim {}; {state}",
            live.claim
        );
        Finding {
            blocking,
            ..Finding::note(live.volume, "LiveData", message).fixes(fixes)
        }
    };
    let live = live_data::on(
        &survey.world,
        &survey.topology(),
        &[&*node.meta.name].into(),
    );
    (live.into_iter().filter(|live| live.node.is_some()))
        .map(finding)
        .collect()
}

fn explain(survey: &Survey, live: &LiveVolume) -> (String, Vec<Fix>) {
    let world = &survey.world;
    let why = |object: String| {
        vec![Fix::new(
            "To see what it waits for",
            format!("reseat why {object}"),
        )]
    };
    if let Some(op) = live.operation {
        let message = match op.has_failed_hand_over() {
            true => format!(
                "operation {} has failed, and a person must choose its volume",
                op.meta.name
            ),
            false => format!(
                "operation {} ({:?}) is {:?}",
                op.meta.name,
                op.spec.action,
                op.phase()
            ),
        };
        return (
            message,
            why(format!("podop/{} -n {}", op.meta.name, op.meta.namespace)),
        );
    }
    let Some(claim) = bound_claim(world, live.volume) else {
        let message = "the volume is held for a PVC of that name";
        return (message.into(), why(format!("pv/{}", live.volume.meta.name)));
    };
    let meta = &claim.meta;
    let Some(node) = &live.node else {
        let message =
            "it is a hostPath volume with no node affinity, so it may have data on any node";
        let fix = Fix::new(
            "To name its node in spec.nodeAffinity",
            on("kubectl edit pv", &live.volume.meta),
        );
        return (message.into(), vec![fix]);
    };
    let why_claim = || why(format!("pvc/{} -n {}", meta.name, meta.namespace));
    if meta.deleting {
        return ("the PVC is being deleted".into(), why_claim());
    }
    if !world.get("", node).is_some_and(Node::is_up) {
        return (
            "its node is down, so it cannot be copied".into(),
            why_claim(),
        );
    }
    let message = match (world.pods_mounting(&meta.namespace, &meta.name)).find(|pod| pod.is_live())
    {
        Some(pod) => format!("pod {} uses it", pod.meta.name),
        None => "no pod uses it now".into(),
    };
    (message, moving(survey, claim, "To move it"))
}
