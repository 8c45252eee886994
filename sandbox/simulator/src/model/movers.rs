//! The processes in mover pods. As the worst case, they never detect a write during the last pass.

use std::net::IpAddr;

use serde_json::Value;

use super::files::{Files, Place};
use super::{Cluster, Store};
use crate::random::Random;
use reseat_api::mover::{Answer, Cause, End, Order, Pass, Tally};
use reseat_api::{Findings, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Node, Pod, PodPhase};

#[derive(Default)]
pub struct Movers {
    /// The names of receivers that require empty PVs and have not yet started a pass.
    fresh: Vec<Text>,
    /// The UIDs of the staging PVCs that a receiver has checked.
    checked: Vec<Text>,
    /// The UIDs of the staging PVCs that a receiver has written to.
    pub written: Vec<Text>,
    /// Whether the next new PV that a receiver checks has had other data on it all along.
    pub(super) is_next_target_taken: bool,
    /// The latest pass of each receiver.
    runs: Vec<Run>,
    /// The UIDs of movers that trust an outdated key.
    pub(super) with_outdated_key: Vec<Text>,
    /// While set, no pass ends.
    pub are_slow: bool,
    /// While set, reseat cannot reach any mover.
    pub(super) are_cut_off: bool,
    /// The error with which the next running pass fails.
    pub(super) next_failure: Option<Cause>,
    /// While set, a pass cannot read everything, and nobody accepts that loss.
    pub has_read_errors: bool,
}

struct Run {
    receiver: Text,
    pass: Pass,
    /// The data that the sender read from the original PVs.
    read: Vec<Files>,
    outcome: Option<Answer>,
}

impl Movers {
    pub(super) fn note_arguments(&mut self, name: &Text, manifest: &Value) {
        let arguments = manifest["spec"]["containers"][0]["args"].as_array();
        self.fresh.retain(|receiver| receiver != name);
        if arguments.is_some_and(|all| all.contains(&"--fresh".into())) {
            self.fresh.push(name.clone());
        }
    }
}

fn failed(cause: Cause) -> Answer {
    let message = format!("the pass failed: {cause:?}");
    Answer::Failed { cause, message }
}

impl Store {
    fn reach(&self, order: &Order, end: End, address: IpAddr) -> Result<Pod, Answer> {
        let is_up = |node: &Text| self.get::<Node>(node).is_some_and(|node| node.ready);
        let listens = |pod: &&Pod| {
            pod.ip == Some(address)
                && pod.phase == PodPhase::Running
                && pod.node.as_ref().is_some_and(is_up)
                && !self.movers.are_cut_off
        };
        let why = "no answer".into();
        let pod = (self.all().find(listens)).ok_or(Answer::Unreachable { end, why })?;
        let accepts = pod.meta.is_owned_by(&order.operation)
            && pod.meta.labels.get(keys::MOVER) == Some(end.as_str())
            && !self.movers.with_outdated_key.contains(&pod.meta.uid);
        accepts.then(|| pod.clone()).ok_or(Answer::Stranger(end))
    }

    fn places(&self, mover: &Pod) -> Vec<Place> {
        self.mounted_by(mover)
            .into_iter()
            .map(|mount| mount.1)
            .collect()
    }

    fn refuses_to_write(&self, receiver: &Pod) -> bool {
        self.movers.fresh.contains(&receiver.meta.name)
            && (self.places(receiver).iter()).any(|place| self.disks.read(place) != Files::Empty)
    }

    /// Pass 0.
    fn check_targets(&mut self, receiver: &Pod) -> Answer {
        for (claim, place) in self.mounted_by(receiver) {
            if !self.movers.checked.contains(&claim.meta.uid) {
                self.movers.checked.push(claim.meta.uid);
                if std::mem::take(&mut self.movers.is_next_target_taken) {
                    self.disks.write(&place, Files::Foreign);
                }
            }
        }
        match self.refuses_to_write(receiver) {
            true => failed(Cause::NotEmpty),
            false => Answer::Done {
                tally: Tally::default(),
                digest: None,
                findings: Box::default(),
            },
        }
    }

    fn start_pass(&mut self, pass: Pass, sender: &Pod, receiver: &Pod) -> Run {
        let (from, is_refused) = (self.places(sender), self.refuses_to_write(receiver));
        if !is_refused {
            self.movers.fresh.retain(|name| *name != receiver.meta.name);
            for (claim, place) in self.mounted_by(receiver) {
                self.movers.written.push(claim.meta.uid);
                self.disks.write(&place, Files::Partial);
            }
        }
        Run {
            receiver: receiver.meta.uid.clone(),
            pass,
            read: from.iter().map(|place| self.disks.read(place)).collect(),
            outcome: is_refused.then(|| failed(Cause::NotEmpty)),
        }
    }

    fn end_pass(&mut self, run: &Run, receiver: &Pod, random: &mut Random) -> Answer {
        for (place, read) in self.places(receiver).iter().zip(&run.read) {
            if run.pass.last && *read != Files::InUse && !self.movers.has_read_errors {
                self.disks.write(place, *read);
            }
        }
        let tally = Tally {
            files: 1,
            total_bytes: 1000,
            done_bytes: 1000,
            sent_bytes: 1000 >> run.pass.number.min(2),
            millis: random.pick(&[100, 100, 2000]),
            waited_millis: 0,
        };
        let digest = run.pass.last.then(|| format!("{:?}", run.read));
        let mut findings = Box::<Findings>::default();
        findings.unreadable.files = self.movers.has_read_errors.into();
        Answer::Done {
            tally,
            digest,
            findings,
        }
    }
}

impl Cluster {
    /// Starts the pass if necessary, and returns its progress.
    pub fn order_pass(&mut self, order: &Order, random: &mut Random) -> Result<Answer, Answer> {
        let store = &mut self.store;
        let sender = (order.pass.number > 0)
            .then(|| store.reach(order, End::Sender, order.sender))
            .transpose()?;
        let receiver = store.reach(order, End::Receiver, order.receiver)?;
        let runs = &mut store.movers.runs;
        let latest = runs
            .iter()
            .position(|run| run.receiver == receiver.meta.uid);
        if latest.is_some_and(|at| runs[at].pass.number > order.pass.number) {
            return Err(failed(Cause::Disconnected));
        }
        let Some(sender) = sender else {
            return Ok(store.check_targets(&receiver));
        };
        let mut run = (latest.map(|at| runs.remove(at)))
            .filter(|run| run.pass.number == order.pass.number)
            .unwrap_or_else(|| store.start_pass(order.pass, &sender, &receiver));
        if run.outcome.is_none() {
            run.outcome = match store.movers.next_failure.take() {
                Some(cause) => Some(failed(cause)),
                None if store.movers.are_slow || random.one_in(2) => None,
                None => Some(store.end_pass(&run, &receiver, random)),
            };
        }
        let answer = run.outcome.clone().unwrap_or(Answer::Running(Tally {
            sent_bytes: 1,
            ..Tally::default()
        }));
        store.movers.runs.push(run);
        Ok(answer)
    }
}
