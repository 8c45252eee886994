//! Forecasts a large roll from a sample. Each decision reads the whole group, so simulating every
//! replica would take quadratic time. Similar replicas are assumed to have the same result.

use std::collections::{BTreeMap, BTreeSet};

use super::cautions::Caution;
use super::{Outcome, Plan, Risk, Survey, Unread};
use crate::operation::{Group, Roles, Subject, defaults};
use crate::placement::SpareCount;
use crate::world::views::{Claim, Operation, Volume};
use crate::world::{Text, World, words};
use reseat_api::{Action, Reason, RollMember};

/// A roll with at most this many replicas is simulated in full.
pub const MAX_SIMULATED: usize = 16;
const SAMPLES_PER_KIND: usize = 3;

pub fn plan(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    let mut kinds: BTreeMap<String, Vec<&Operation>> = BTreeMap::new();
    let primaries = primaries(&survey.world, operations);
    let (mut sample, mut others) = (Vec::new(), Vec::new());
    for operation in operations {
        let alike = kinds
            .entry(kind_of(survey, operation, &primaries))
            .or_default();
        match alike.get(SAMPLES_PER_KIND - 1) {
            Some(model) => others.push((*model, operation)),
            None => {
                alike.push(operation);
                sample.push(operation.clone());
            }
        }
    }
    let count = sample.len();
    for RollMember { size, .. } in sample.iter_mut().filter_map(|op| op.spec.roll.as_mut()) {
        *size = count as u32;
    }
    let mut plan = super::run_operations(survey, title, &sample);
    let run = plan.sample();
    for (model, operation) in others {
        plan.repeat(&run, &survey.world, model, operation);
    }
    plan.sort_by_operation(operations);
    plan.count_spares(&survey.world, operations);
    plan.wait_seconds = plan.wait_seconds * operations.len() as i64 / count as i64;
    plan.unread.push(Unread {
        resource: "placement",
        cause: format!(
            "simulated for a sample of {count} of {} replicas",
            operations.len()
        ),
        assumed: "the other replicas behave the same; reseat checks each before its commit",
    });
    plan
}

fn subject<'a>(world: &'a World, operation: &Operation) -> Subject<'a> {
    Subject::named(world, &operation.meta.namespace, &operation.spec)
}

fn primaries(world: &World, operations: &[Operation]) -> Vec<String> {
    operations.first().map_or(Vec::new(), |first| {
        let policy = defaults::or_policy_of(world, &subject(world, first).stand_in());
        Roles::of(world, &policy, &Group::of(world, &policy)).known_primaries()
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

/// A key that is equal for replicas that differ only in name and location.
fn kind_of(survey: &Survey, operation: &Operation, primaries: &[String]) -> String {
    let (world, spec) = (&survey.world, &operation.spec);
    let subject = subject(world, operation);
    let pod = subject
        .pod
        .map(|pod| (world.is_healthy(pod), pod.gated, pod.holds().count()));
    let volume = |pvc: &&Claim| {
        let pv = world.volume_of(pvc);
        let traits = pv.map(|pv| (&pv.class, &pv.reclaim_policy, pv.bytes));
        (pvc.meta.has_keep(), traits)
    };
    let volumes: Vec<_> = own_claims(world, operation).iter().map(volume).collect();
    let work = (
        spec.action,
        spec.claims.len(),
        spec.expand.len(),
        spec.volumes.len(),
    );
    let policy = subject.consent().map(|consent| &consent.policy.meta.name);
    let is_primary = primaries.contains(&spec.pod);
    let obstacle =
        (survey.preview(operation)).map(|preview| preview.map_err(|verdict| verdict.reason));
    format!("{:?}", (work, pod, volumes, policy, is_primary, obstacle))
}

/// The results for the replicas that were simulated.
struct Sample {
    pods: Vec<super::PodOutcome>,
    steps: Vec<super::Step>,
    data: Vec<super::data::Data>,
    only_copies: Vec<Caution>,
    /// The spare PVs that they use.
    spares: Vec<String>,
}

impl Plan {
    fn sample(&self) -> Sample {
        let pins = self.operations.iter().flat_map(|op| &op.status.claims);
        Sample {
            pods: self.pods.clone(),
            steps: self.steps.clone(),
            data: self.data.clone(),
            only_copies: (self.cautions.iter())
                .filter(|caution| caution.reason == Risk::OnlyCopy)
                .cloned()
                .collect(),
            spares: pins
                .filter(|pin| pin.restore.is_none() && !pin.is_in_place())
                .filter_map(|pin| Some(pin.chosen()?.name.clone()))
                .collect(),
        }
    }

    /// Copies the results of the simulated operation `model`, renamed for `operation`.
    fn repeat(&mut self, run: &Sample, world: &World, model: &Operation, operation: &Operation) {
        let volumes_of = |op: &Operation| -> Vec<&Volume> {
            let own = own_claims(world, op)
                .into_iter()
                .filter_map(|claim| world.volume_of(claim));
            own.chain(
                op.spec
                    .volumes
                    .iter()
                    .filter_map(|name| world.get("", name)),
            )
            .collect()
        };
        let volumes: BTreeMap<&str, &Volume> = volumes_of(model)
            .into_iter()
            .map(|pv| &*pv.meta.name)
            .zip(volumes_of(operation))
            .collect();
        let (from, to) = (&model.spec.pod, &operation.spec.pod);
        let rename = |text: &str| -> String {
            let word = |word: &str| match (volumes.get(word), word.strip_suffix(from)) {
                (Some(volume), _) => volume.meta.name.to_string(),
                _ if run.spares.iter().any(|spare| spare == word) => "(to be chosen)".into(),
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
        for mut pod in run.pods.iter().filter(|pod| pod.name == *from).cloned() {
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
        for mut step in run.steps.iter().filter(|step| step.pod == *from).cloned() {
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
            .filter_map(|data| Some((data.clone(), volumes.get(&*data.volume)?)))
        {
            (data.claim, data.volume, data.bytes) = (
                Text::from(&rename(&data.claim)),
                volume.meta.name.clone(),
                volume.bytes,
            );
            data.node = volume.host.as_ref().map(|host| host.value.clone());
            self.data.push(data);
        }
    }

    fn sort_by_operation(&mut self, operations: &[Operation]) {
        let places: BTreeMap<&str, usize> =
            operations.iter().map(|op| &*op.spec.pod).zip(0..).collect();
        self.pods.sort_by_cached_key(|pod| places.get(&*pod.name));
        self.steps.sort_by_cached_key(|step| places.get(&*step.pod));
    }

    /// Blocks the replicas for which the pool has no PV left. The sample cannot show this.
    fn count_spares(&mut self, world: &World, operations: &[Operation]) {
        let mut spares = SpareCount::of(world);
        let mut short = BTreeSet::new();
        let takes_volumes = |op: &&Operation| {
            matches!(op.spec.action, Action::Replace | Action::Move) && !op.spec.in_place
        };
        for operation in operations.iter().filter(takes_volumes) {
            let spec = &operation.spec;
            let is_target = |pvc: &&Claim| {
                !pvc.meta.has_keep()
                    && (spec.claims.is_empty()
                        || spec.claims.iter().any(|name| pvc.meta.name == *name))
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
            "the pool has no Available volume left for {}, unless kept volumes are released to it in time",
            words::count(short.len(), "replica")
        );
        for pod in self
            .pods
            .iter_mut()
            .filter(|pod| pod.outcome == Outcome::Succeeds && short.contains(&*pod.name))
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
