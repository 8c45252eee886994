//! The data behind `reseat status`.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use crate::cli::operations::Summary;
use crate::cli::roll::progress::RollProgress;
use crate::cli::roll::record;
use crate::cli::target::Target;
use reseat_api::{MoveMode, Reason, ReplaceMode};
use reseat_core::explain::forecast::{Liveness, Survey, Unread, Used};
use reseat_core::operation::{self, Consent, Evidence, Roles, storage};
use reseat_core::owner;
use reseat_core::stored::volume::Data;
use reseat_core::volume::is_earlier_tenants;
use reseat_core::world::views::{self, Object, Operation, Pod, PodPhase, Policy, Volume};
use reseat_core::world::{Kind, Text, World, advice, words};

pub struct Filter<'a> {
    /// Empty for all.
    pub namespace: &'a str,
    pub policy: Option<&'a str>,
    pub workload: Option<&'a Target>,
    /// The UIDs of the pods that `-l` and the workload select.
    pub pods: Option<BTreeSet<Text>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub groups: Vec<Group>,
    /// The rolls in progress.
    pub rolls: Vec<RollProgress>,
    /// Open operations and kept volumes that belong to no replica above.
    pub other_operations: Vec<Summary>,
    pub other_kept_volumes: Vec<Kept>,
    pub warnings: Vec<String>,
    pub unread: Vec<Unread>,
    #[serde(skip)]
    pub now: Timestamp,
    #[serde(skip)]
    pub namespace: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub namespace: Text,
    pub policy: Text,
    pub controller_id: String,
    pub controller: Liveness,
    pub replace: ReplaceMode,
    #[serde(rename = "move")]
    pub move_mode: MoveMode,
    /// Whether the policy or its instance is paused.
    pub paused: bool,
    pub size: usize,
    pub available: usize,
    pub max_unavailable: usize,
    pub unavailable: usize,
    pub warnings: Vec<String>,
    pub replicas: Vec<Replica>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replica {
    pub name: String,
    pub state: State,
    pub primary: Option<Primary>,
    pub node: Option<Text>,
    pub claims: Vec<Claim>,
    pub kept_volumes: Vec<Kept>,
    pub operations: Vec<Summary>,
}

/// How reseat knows that a replica is the primary.
#[derive(Serialize)]
pub struct Primary {
    pub source: &'static str,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum State {
    Ready,
    Unready,
    Pending,
    Terminating,
    Missing,
}

#[derive(Serialize)]
pub struct Claim {
    pub name: Text,
    /// Bound, Pending, Terminating or Missing.
    pub state: &'static str,
    pub volume: Option<Text>,
    pub bytes: u64,
    pub class: Option<Text>,
    /// None if it is unknown.
    pub used: Option<Used>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Kept {
    pub namespace: Text,
    pub claim: Text,
    pub volume: Text,
    pub bytes: u64,
    pub node: Option<Text>,
    #[serde(serialize_with = "words::serialize_time")]
    pub keep_until: Timestamp,
}

impl Status {
    pub fn of(survey: &Survey, filter: &Filter) -> Self {
        let (world, namespace) = (&survey.world, filter.namespace);
        let policies = world
            .all::<Policy>(namespace)
            .filter(|policy| filter.policy.is_none_or(|name| policy.meta.name == name));
        let mut groups: Vec<Group> = policies
            .map(|policy| group(survey, policy, filter))
            .collect();
        groups.retain(|group| filter.pods.is_none() || !group.replicas.is_empty());
        let is_unfiltered = filter.policy.is_none() && filter.pods.is_none();
        let replicas = || groups.iter().flat_map(|group| &group.replicas);
        let shown_operations: BTreeSet<_> = replicas()
            .flat_map(|replica| &replica.operations)
            .map(|op| (&op.namespace, &op.name))
            .collect();
        let shown_volumes: BTreeSet<_> = replicas()
            .flat_map(|replica| &replica.kept_volumes)
            .map(|kept| &kept.volume)
            .collect();
        let undecodable = world.objects(Kind::Policy, namespace).filter_map(|policy| {
            let Object::Undecodable(policy) = policy else {
                return None;
            };
            let (namespace, name, error) =
                (&policy.meta.namespace, &policy.meta.name, &policy.error);
            Some(format!(
                "policy {namespace}/{name} cannot be decoded: {error}"
            ))
        });
        let invalid_volumes = world.all::<Volume>("").filter_map(|volume| {
            let (claim, Data::Invalid(cause)) = (volume.claim_ref.as_ref()?, volume.state().data)
            else {
                return None;
            };
            (namespace.is_empty() || claim.namespace == namespace).then(|| {
                let (name, claim) = (&volume.meta.name, &claim.name);
                format!(
                    "volume {name} of claim {claim} can neither be restored nor expire: {cause}"
                )
            })
        });
        Self {
            other_operations: (world.all::<Operation>(namespace))
                .filter(|op| {
                    (is_unfiltered
                        || filter
                            .workload
                            .is_some_and(|target| target.is_subject_of(world, op)))
                        && op.is_open()
                        && !shown_operations.contains(&(&op.meta.namespace, &op.meta.name))
                })
                .map(Summary::from)
                .collect(),
            other_kept_volumes: (world.all("").filter_map(kept))
                .filter(|kept| {
                    let is_own = |target: &Target| {
                        target.claims(world, &kept.namespace).contains(&kept.claim)
                    };
                    (is_unfiltered || filter.workload.is_some_and(is_own))
                        && (namespace.is_empty() || kept.namespace == namespace)
                        && !shown_volumes.contains(&kept.volume)
                })
                .collect(),
            rolls: rolls(world, filter),
            warnings: undecodable.chain(invalid_volumes).collect(),
            unread: survey.unread.clone(),
            now: survey.now,
            namespace: namespace.into(),
            groups,
        }
    }
}

fn rolls(world: &World, filter: &Filter) -> Vec<RollProgress> {
    let is_shown = |op: &&Operation| {
        op.is_open()
            && filter.policy.is_none_or(|name| op.status.policy == name)
            && filter
                .workload
                .is_none_or(|target| target.is_subject_of(world, op))
    };
    let open = world.all::<Operation>(filter.namespace).filter(is_shown);
    let sets: BTreeSet<_> = open
        .filter_map(|op| Some((&op.meta.namespace, record::set_of(op)?)))
        .collect();
    sets.into_iter()
        .filter_map(|(namespace, set)| {
            RollProgress::of(&record::in_progress(world, namespace, set))
        })
        .collect()
}

fn group(survey: &Survey, policy: &Policy, filter: &Filter) -> Group {
    let (world, meta) = (&survey.world, &policy.meta);
    let group = operation::Group::of(world, policy);
    let roles = Roles::of(world, policy, &group);
    let mut names: Vec<&str> = (group.members.iter().map(|pod| &*pod.meta.name))
        .chain(group.outages.keys().map(String::as_str))
        .collect();
    names.sort_by_key(|name| words::by_ordinal(name));
    names.dedup();
    if let Some(uids) = &filter.pods {
        let pod = |name| world.get::<Pod>(&meta.namespace, name);
        names.retain(|name| pod(*name).is_some_and(|pod| uids.contains(&pod.meta.uid)));
    }
    let installation = survey.installation(&policy.spec.controller_id);
    let instance_pause =
        installation.and_then(|found| survey.inputs(found).check_not_paused().err());
    let conflict = group.members.iter().find_map(|pod| {
        let verdict = Consent::of(world, &pod.meta)?
            .check_replace(&format!("pod {}", pod.meta.name), false)
            .err()?;
        (verdict.reason == Reason::PolicyConflict).then_some(verdict.message)
    });
    let pause =
        (policy.spec.paused).then(|| format!("paused; to resume: {}", advice::resume(policy)));
    let empty = (group.size == 0)
        .then(|| format!("its selector ({}) matches no replica", policy.spec.selector));
    let unmatched = (policy.spec.primary.selector.as_ref())
        .filter(|_| group.size > 0 && roles.known_primaries().is_empty())
        .map(|selector| format!("its primary selector ({selector}) matches no replica"));
    let faults = policy.status.conditions.iter().filter(|condition| {
        ["ExecForbidden", "InvalidWindow"].contains(&&*condition.reason)
            || storage::is_problem(condition)
    });
    Group {
        namespace: meta.namespace.clone(),
        policy: meta.name.clone(),
        controller_id: policy.spec.controller_id.clone(),
        controller: installation.map_or(Liveness::Unknown, |found| found.liveness),
        replace: policy.spec.replace,
        move_mode: policy.spec.move_mode,
        paused: pause.is_some() || instance_pause.is_some(),
        size: group.size,
        available: group.available_besides("").count(),
        max_unavailable: group.budget(),
        unavailable: group.outages.len(),
        warnings: [
            installation.and_then(|found| found.not_running_warning()),
            instance_pause.map(|verdict| verdict.message),
            pause,
            conflict,
            empty,
            unmatched,
        ]
        .into_iter()
        .flatten()
        .chain(faults.map(|condition| condition.message.clone()))
        .collect(),
        replicas: names
            .into_iter()
            .map(|name| replica(survey, &meta.namespace, name, roles.primary(name)))
            .collect(),
    }
}

fn state(world: &World, pod: &Pod) -> State {
    match pod.phase {
        _ if pod.meta.deleting => State::Terminating,
        _ if world.is_healthy(pod) => State::Ready,
        PodPhase::Pending => State::Pending,
        _ => State::Unready,
    }
}

fn replica(survey: &Survey, namespace: &Text, name: &str, role: Option<Evidence>) -> Replica {
    let world = &survey.world;
    let pod = world.get::<Pod>(namespace, name);
    let claims: Vec<Text> = match pod {
        Some(pod) => pod.claims.to_vec(),
        None => owner::claims_for(world, namespace, name)
            .iter()
            .map(Text::from)
            .collect(),
    };
    let volumes = claims
        .iter()
        .flat_map(|claim| world.volumes_naming(namespace, claim))
        .filter(|volume| !is_earlier_tenants(world, volume));
    let mut kept_volumes: Vec<Kept> = volumes.filter_map(kept).collect();
    kept_volumes.sort_by_key(|kept| std::cmp::Reverse(kept.keep_until));
    let all = || (world.all::<Operation>(namespace)).filter(|op| op.replica() == name);
    // A rollback leaves the replica as it was, so nothing else shows that the request failed.
    let latest = all().max_by_key(|op| (op.meta.created, op.status.phase_since));
    let operations =
        all().filter(|op| op.has_work_left() || op.status.rolled_back && Some(*op) == latest);
    Replica {
        name: name.into(),
        state: pod.map_or(State::Missing, |pod| state(world, pod)),
        primary: role.map(|evidence| Primary {
            source: evidence.source(),
            message: evidence.to_string(),
        }),
        node: pod.and_then(|pod| pod.node.clone()),
        claims: claims
            .into_iter()
            .map(|name| claim(survey, namespace, name))
            .collect(),
        kept_volumes,
        operations: operations.map(Summary::from).collect(),
    }
}

fn claim(survey: &Survey, namespace: &str, name: Text) -> Claim {
    let world = &survey.world;
    let claim = world.get::<views::Claim>(namespace, &name);
    let volume = claim.and_then(|claim| world.volume_of(claim));
    Claim {
        name,
        state: match claim {
            None => "Missing",
            Some(claim) if claim.meta.deleting => "Terminating",
            Some(claim) if claim.volume.is_none() => "Pending",
            Some(_) => "Bound",
        },
        volume: claim.and_then(|claim| claim.volume.clone()),
        bytes: (volume
            .map(|pv| pv.bytes)
            .or(claim.map(|pvc| pvc.request.bytes)))
        .unwrap_or(0),
        class: claim.and_then(|claim| claim.request.class.clone()),
        used: claim.and_then(|claim| survey.used(claim)),
    }
}

fn kept(volume: &Volume) -> Option<Kept> {
    let (claim, marks) = (volume.claim_ref.as_ref()?, volume.replaced()?);
    // A restored PV keeps its annotations until the Restore finishes.
    let is_in_use = volume.claim_uid().is_some_and(|uid| uid != marks.claim_uid);
    Some(Kept {
        namespace: claim.namespace.clone(),
        claim: claim.name.clone(),
        volume: volume.meta.name.clone(),
        bytes: volume.bytes,
        node: volume.host.as_ref().map(|host| host.value.clone()),
        keep_until: marks.keep.until().filter(|_| !is_in_use)?,
    })
}
