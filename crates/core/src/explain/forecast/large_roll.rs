//! Each decision looks at the whole group, so running every replica of a large roll would take
//! quadratic time. A few of each kind are run, and the others are taken to go the same way.

use std::collections::{BTreeMap, BTreeSet};

use super::cautions::Caution;
use super::{Outcome, Plan, Risk, Survey, Unread};
use crate::operation::{Group, Roles, Subject};
use crate::placement::SpareCount;
use crate::world::views::{Claim, Operation, Volume};
use crate::world::{Text, World, words};
use reseat_api::{Action, Reason, RollMember};

/// A roll of up to so many replicas is run whole.
pub const MOST_RUN: usize = 16;
const RUN_OF_EACH_KIND: usize = 3;

pub fn plan(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    let mut kinds: BTreeMap<String, Vec<&Operation>> = BTreeMap::new();
    let primaries = primaries(&survey.world, operations);
    let (mut sample, mut others) = (Vec::new(), Vec::new());
    for operation in operations {
        let alike = kinds
            .entry(kind_of(survey, operation, &primaries))
            .or_default();
        match alike.get(RUN_OF_EACH_KIND - 1) {
            Some(model) => others.push((*model, operation)),
            None => {
                alike.push(operation);
                sample.push(operation.clone());
            }
        }
    }
    let count = sample.len();
    for RollMember { size, .. } in sample.iter_mut().filter_map(|it| it.spec.roll.as_mut()) {
        *size = count as u32;
    }
    let mut plan = super::run_operations(survey, title, &sample);
    let run = plan.clone_of_replicas();
    for (model, operation) in others {
        plan.repeat(&run, &survey.world, model, operation);
    }
    plan.put_in_order(operations);
    plan.count_spares(&survey.world, operations);
    plan.wait_seconds = plan.wait_seconds * operations.len() as i64 / count as i64;
    plan.unread.push(Unread {
        resource: "placement",
        cause: format!(
            "worked out for {count} of {} replicas, some of each kind",
            operations.len()
        ),
        assumed: "the others go as those do; reseat checks each before its commit",
    });
    plan
}

fn subject<'a>(world: &'a World, operation: &Operation) -> Subject<'a> {
    Subject::named(world, &operation.meta.namespace, &operation.spec)
}

fn primaries(world: &World, operations: &[Operation]) -> Vec<String> {
    let consent = operations
        .first()
        .and_then(|it| subject(world, it).consent());
    consent.map_or(Vec::new(), |it| {
        Roles::of(world, it.policy, &Group::of(world, it.policy)).known_primaries()
    })
}

fn own_claims<'a>(world: &'a World, operation: &Operation) -> Vec<&'a Claim> {
    let subject = subject(world, operation);
    subject
        .claims
        .iter()
        .filter_map(|name| subject.claim(name))
        .collect()
}

/// The same for replicas that differ only in names and places.
fn kind_of(survey: &Survey, operation: &Operation, primaries: &[String]) -> String {
    let (world, spec) = (&survey.world, &operation.spec);
    let subject = subject(world, operation);
    let pod = subject
        .pod
        .map(|it| (world.is_healthy(it), it.gated, it.holds().count()));
    let volume = |it: &&Claim| {
        (
            it.meta.has_keep(),
            world
                .volume_of(it)
                .map(|it| (it.class.clone(), it.reclaim_policy.clone(), it.bytes)),
        )
    };
    let volumes: Vec<_> = own_claims(world, operation).iter().map(volume).collect();
    let work = (
        spec.action,
        spec.claims.len(),
        spec.expand.len(),
        spec.volumes.len(),
    );
    let policy = subject.consent().map(|it| &it.policy.meta.name);
    format!(
        "{:?}",
        (
            work,
            pod,
            volumes,
            policy,
            primaries.contains(&spec.pod),
            survey.obstacle(operation)
        )
    )
}

/// What was found for the replicas that were run.
struct Sample {
    pods: Vec<super::PodOutcome>,
    steps: Vec<super::Step>,
    data: Vec<super::data::Data>,
    only_copies: Vec<Caution>,
    /// The spare volumes that they take.
    spares: Vec<String>,
}

impl Plan {
    fn clone_of_replicas(&self) -> Sample {
        let pins = self.operations.iter().flat_map(|it| &it.status.claims);
        Sample {
            pods: self.pods.clone(),
            steps: self.steps.clone(),
            data: self.data.clone(),
            only_copies: (self.cautions.iter())
                .filter(|caution| caution.reason == Risk::OnlyCopy)
                .cloned()
                .collect(),
            spares: pins
                .filter(|it| it.restore.is_none() && !it.is_in_place())
                .filter_map(|it| Some(it.chosen()?.name.clone()))
                .collect(),
        }
    }

    /// Adds what `model` has, under the names of `operation`.
    fn repeat(&mut self, run: &Sample, world: &World, model: &Operation, operation: &Operation) {
        let volumes_of = |it: &Operation| -> Vec<&Volume> {
            let own = own_claims(world, it)
                .into_iter()
                .filter_map(|claim| world.volume_of(claim));
            own.chain(
                it.spec
                    .volumes
                    .iter()
                    .filter_map(|name| world.get("", name)),
            )
            .collect()
        };
        let volumes: BTreeMap<&str, &Volume> = volumes_of(model)
            .into_iter()
            .map(|it| &*it.meta.name)
            .zip(volumes_of(operation))
            .collect();
        let (from, to) = (&model.spec.pod, &operation.spec.pod);
        let rename = |text: &str| -> String {
            let word = |word: &str| match (volumes.get(word), word.strip_suffix(from)) {
                (Some(volume), _) => volume.meta.name.to_string(),
                _ if run.spares.iter().any(|it| it == word) => "(to be chosen)".into(),
                (_, Some(template)) => format!("{template}{to}"),
                _ => word.into(),
            };
            let parts = text.split_inclusive([' ', '/', ',', ';', ':']);
            parts
                .map(|part| {
                    let name = part.trim_end_matches([' ', '/', ',', ';', ':']);
                    word(name) + &part[name.len()..]
                })
                .collect()
        };
        for mut pod in run.pods.iter().filter(|it| it.name == *from).cloned() {
            (pod.name, pod.message) = (Text::from(to), pod.message.as_deref().map(rename));
            self.pods.push(pod);
        }
        for mut caution in (run.only_copies.iter())
            .filter(|caution| caution.pod == *from)
            .cloned()
        {
            (caution.pod, caution.message) = (Text::from(to), rename(&caution.message));
            self.cautions.push(caution);
        }
        for mut step in run.steps.iter().filter(|it| it.pod == *from).cloned() {
            (step.pod, step.message, step.object) = (
                Text::from(to),
                rename(&step.message),
                step.object.as_deref().map(rename),
            );
            self.steps.push(step);
        }
        for (mut data, volume) in run
            .data
            .iter()
            .filter_map(|it| Some((it.clone(), volumes.get(&*it.volume)?)))
        {
            (data.claim, data.volume, data.bytes) = (
                Text::from(&rename(&data.claim)),
                volume.meta.name.clone(),
                volume.bytes,
            );
            data.node = volume.host.as_ref().map(|it| it.value.clone());
            self.data.push(data);
        }
    }

    fn put_in_order(&mut self, operations: &[Operation]) {
        let places: BTreeMap<&str, usize> =
            operations.iter().map(|it| &*it.spec.pod).zip(0..).collect();
        self.pods.sort_by_cached_key(|it| places.get(&*it.name));
        self.steps.sort_by_cached_key(|it| places.get(&*it.pod));
    }

    /// A pool that is enough for the first few replicas may not be for all.
    fn count_spares(&mut self, world: &World, operations: &[Operation]) {
        let mut spares = SpareCount::of(world);
        let mut short = BTreeSet::new();
        let takes_volumes = |it: &&Operation| {
            matches!(it.spec.action, Action::Replace | Action::Move) && !it.spec.in_place
        };
        for operation in operations.iter().filter(takes_volumes) {
            let spec = &operation.spec;
            let is_target = |it: &&Claim| {
                !it.meta.has_keep()
                    && (spec.claims.is_empty()
                        || spec.claims.iter().any(|name| it.meta.name == *name))
            };
            for claim in own_claims(world, operation).into_iter().filter(is_target) {
                let mut request = claim.request.clone();
                request.class = spec
                    .destination
                    .class_of(&claim.meta.name)
                    .map(Text::from)
                    .or(request.class);
                if !spares.take(world, &request) {
                    short.insert(&*spec.pod);
                }
            }
        }
        let message = format!(
            "the pool has no Available volume left for {}, unless kept ones return to it in time",
            words::count(short.len(), "replica")
        );
        for pod in self
            .pods
            .iter_mut()
            .filter(|it| it.outcome == Outcome::Succeeds && short.contains(&*it.name))
        {
            (pod.outcome, pod.reason, pod.message) = (
                Outcome::Blocked,
                Some(Reason::NoSpareVolume.as_str().into()),
                Some(message.clone()),
            );
            self.outcome = self.outcome.max(Outcome::Blocked);
        }
    }
}
