//! Makes the dry runs that a [`Survey`] needs to forecast operations. Nothing is changed.

use futures::{StreamExt, stream};

use super::Session;
use reseat_core::explain::forecast::{Liveness, Survey};
use reseat_core::operation::defaults;
use reseat_core::world::views::{CsiNode, Operation};
use reseat_core::world::{Kind, Read, Reply};

/// One round reads manifests, and the next makes dry runs. A denial can lead to other manifests, and to
/// movers with other rights or on another node.
const ROUNDS: usize = 5;
const MAX_REHEARSED: usize = 16;
const FENCE_RESOURCES: [&str; 2] = [
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];
const DRY_RUNS: &str = "dry runs";
const ASSUMED: &str =
    "admission allows the deletion and the successor; reseat checks both before each commit";

pub async fn rehearse(survey: &mut Survey, session: &Session, operations: &[Operation]) {
    if operations.len() > MAX_REHEARSED {
        let cause = format!("made for the first {MAX_REHEARSED} pods only");
        survey.note(DRY_RUNS, cause, ASSUMED);
    }
    survey.world.lacks_fence = lacks_fence(survey, session).await;
    if let Some(first) = operations
        .iter()
        .find(|op| op.may_use_defaults() && !op.is_pinned())
    {
        check_admission_policy(survey, session, first).await;
    }
    let assumed = "every node can attach another volume";
    add(survey, session, Kind::CsiNode, assumed).await;
    if (survey.world.all::<CsiNode>("")).any(|node| node.limits().next().is_some()) {
        add(survey, session, Kind::Attachment, assumed).await;
    }
    for _ in 0..ROUNDS {
        let rehearsed = operations.iter().take(MAX_REHEARSED);
        let mut probes: Vec<_> = rehearsed.flat_map(|op| survey.unasked_probes(op)).collect();
        probes.sort();
        probes.dedup();
        let asked = stream::iter(&probes).map(|probe| session.api.probe(probe));
        let replies: Vec<_> = asked.buffered(16).collect().await;
        for (probe, reply) in probes.iter().zip(replies) {
            match &reply {
                Ok(Reply::NotAllowed) => survey.note(DRY_RUNS, "forbidden".into(), ASSUMED),
                Err(error) => survey.note(DRY_RUNS, super::survey::cause(error), ASSUMED),
                Ok(_) => {}
            }
            survey
                .world
                .record(probe, reply.unwrap_or(Reply::NotAllowed), survey.now);
        }
    }
}

/// Without a policy, the controller refuses a request unless its admission policy is in force.
async fn check_admission_policy(survey: &mut Survey, session: &Session, operation: &Operation) {
    let is_installed = (survey.installation_for(operation))
        .is_some_and(|found| found.liveness != Liveness::NotInstalled);
    let probe = defaults::probe(&operation.meta.namespace);
    if is_installed && let Ok(Reply::Passed) = session.api.probe(&probe).await {
        survey.world.record(&probe, Reply::Passed, survey.now);
    }
}

/// Reads a list that only a rehearsal needs.
async fn add(survey: &mut Survey, session: &Session, kind: Kind, assumed: &'static str) {
    match session.read(&[Read::all(kind, "")]).await {
        Ok(world) => {
            (world.objects(kind, "")).for_each(|object| drop(survey.world.put(object.clone())))
        }
        Err(error) => survey.note(kind.plural(), super::survey::cause(&error), assumed),
    }
}

/// Whether the fence's admission policy or binding is missing. A dry run cannot show that before
/// the operation exists. If the user may not read them, the operation reports it later.
async fn lacks_fence(survey: &Survey, session: &Session) -> bool {
    let installed = (survey.installations.iter())
        .filter(|found| matches!(found.liveness, Liveness::Running | Liveness::Stopped));
    for installation in installed {
        let name = installation.settings.fence_name();
        for resource in FENCE_RESOURCES {
            let path = format!("/apis/admissionregistration.k8s.io/v1/{resource}/{name}");
            if let Ok(None) = session.api.get(resource, &path).await {
                return true;
            }
        }
    }
    false
}
