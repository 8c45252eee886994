//! What an uninstall leaves to the user: PVs that hold old data, and pods with the readiness gate.

use serde::Serialize;

use super::cleanup::{is_managed, is_volume_of};
use crate::cli::terminal::{Page, Report, Tone};
use reseat_core::stored::volume::Data;
use reseat_core::volume::{check_alone, check_machine, claim_of_data, is_kept, own_policy};
use reseat_core::world::views::{Pod, Volume};
use reseat_core::world::{Kind, Settings, Text, World, words};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Leftovers {
    controller_id: String,
    /// The kinds of the instance's own objects that were deleted.
    deleted: Vec<&'static str>,
    volumes: Vec<LeftVolume>,
    gated_pods: Vec<GatedPod>,
    #[serde(skip)]
    namespace: String,
    /// Whether Helm or kubectl has installed it, and not a command.
    #[serde(skip)]
    pub has_installer: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LeftVolume {
    name: Text,
    bytes: u64,
    namespace: Text,
    claim: Text,
    state: State,
    /// The reclaim policy that it had before it was kept.
    reclaim_policy: String,
    /// Why erasing its storage could destroy other data.
    caution: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
enum State {
    Kept,
    Replaced,
    Wiping,
}

#[derive(Serialize)]
pub struct GatedPod {
    namespace: Text,
    name: Text,
}

/// Call this before removing reseat's labels, which may be all that ties a pod to the instance.
pub fn gated_pods(world: &World, id: &str) -> Vec<GatedPod> {
    let pods = world
        .all::<Pod>("")
        .filter(|pod| pod.gated && is_managed(world, *pod, id));
    pods.map(|pod| GatedPod {
        namespace: pod.meta.namespace.clone(),
        name: pod.meta.name.clone(),
    })
    .collect()
}

impl Leftovers {
    pub fn of(
        world: &World,
        settings: &Settings,
        gated_pods: Vec<GatedPod>,
        deleted: Vec<&'static str>,
    ) -> Self {
        let id = &settings.controller_id;
        let left = |volume: &Volume| {
            let stored = volume.state();
            let state = match stored.data {
                _ if stored.wipe.is_unfinished() => State::Wiping,
                Data::Current => return None,
                _ if is_kept(volume) => State::Kept,
                _ => State::Replaced,
            };
            let claim = claim_of_data(world, volume).unwrap_or_default();
            Some(LeftVolume {
                name: volume.meta.name.clone(),
                bytes: volume.bytes,
                namespace: claim.namespace,
                claim: claim.name,
                state,
                reclaim_policy: own_policy(volume).into(),
                caution: caution(world, volume),
            })
        };
        Self {
            controller_id: id.clone(),
            deleted,
            volumes: (world.all("").filter(|pv| is_volume_of(world, pv, id)))
                .filter_map(left)
                .collect(),
            gated_pods,
            namespace: settings.namespace.clone(),
            has_installer: true,
        }
    }
}

fn caution(world: &World, volume: &Volume) -> Option<String> {
    let checked = check_alone(world, volume).and_then(|()| check_machine(world, volume));
    let mut caution = checked.err()?.message;
    for other in world.volumes_overlapping(volume) {
        if let Some(policy) = other.state().suspended_policy {
            caution += &format!(
                "; volume {} stays at Retain until you set {policy} again",
                other.meta.name
            );
        }
    }
    Some(caution)
}

impl Report for Leftovers {
    const KIND: &str = "Uninstall";

    fn draw(&self, page: &mut Page) {
        page.line(&[]);
        let done = format!("Nothing waits for reseat {} any more.", self.controller_id);
        page.wrap("", Tone::Good, &done);
        if !self.volumes.is_empty() {
            page.heading("Volumes that still hold old data, and will no longer expire");
        }
        for left in &self.volumes {
            let (volume, size) = (
                words::object(Kind::Volume, &left.name),
                words::size(left.bytes),
            );
            let (state, namespace, claim) = (left.state, &left.namespace, &left.claim);
            let summary = format!("{volume}: {size}, {state:?}, from {namespace}/{claim}");
            page.item(Tone::Plain, &summary);
            if state == State::Wiping {
                let advice = "half wiped: let the agent finish before you remove it";
                page.wrap("    ", Tone::Warn, advice);
            } else if let Some(caution) = &left.caution {
                page.wrap("    ", Tone::Warn, caution);
            } else if left.reclaim_policy == "Delete" {
                page.wrap("    ", Tone::Faint, "to delete it with its data:");
                let patch = r#"'{"spec":{"persistentVolumeReclaimPolicy":"Delete"}}'"#;
                page.command("    ", &format!("kubectl patch {volume} -p {patch}"));
            } else {
                page.wrap("    ", Tone::Faint, "once you have emptied its disk:");
                page.command("    ", &format!("kubectl delete {volume}"));
            }
        }
        if !self.gated_pods.is_empty() {
            page.heading("Pods with the traffic gate");
            let advice = "Their gates are open and stay so. A gate cannot be taken off a running pod; each loses it when it is next recreated.";
            page.item(Tone::Faint, advice);
        }
        for GatedPod { namespace, name } in &self.gated_pods {
            page.line(&[(Tone::Plain, &format!("  {namespace}/{name}"))]);
        }
        if !self.has_installer {
            return;
        }
        page.heading("Now remove reseat with the tool that installed it");
        let helm = format!("helm uninstall reseat -n {}", self.namespace);
        page.command("  ", &helm);
        // The plain YAML describes only the default instance. Deleting it for another instance
        // would delete the shared CRDs.
        let plain = Settings::default();
        if (&self.controller_id, &self.namespace) == (&plain.controller_id, &plain.namespace) {
            page.item(Tone::Faint, "or, for plain YAML:");
            page.command("  ", "kubectl delete -k manifests");
        }
    }
}
