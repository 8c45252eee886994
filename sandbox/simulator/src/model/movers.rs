//! The processes in mover pods. They never notice that a volume is written during the last pass,
//! which is the worst case.

use std::net::IpAddr;

use serde_json::Value;

use super::files::{Files, Place};
use super::{Cluster, Store};
use crate::random::Random;
use reseat_api::keys;
use reseat_api::mover::{Answer, Cause, End, Order, Pass, Tally};
use reseat_core::world::Text;
use reseat_core::world::views::{Node, Pod, PodPhase};

#[derive(Default)]
pub struct Movers {
    /// The receivers that take only empty volumes, by name, until they have found some.
    fresh: Vec<Text>,
    /// The latest pass of each receiver.
    runs: Vec<Run>,
    /// The UIDs of those that obey an earlier key.
    pub(super) strangers: Vec<Text>,
    /// While set, no pass ends.
    pub are_slow: bool,
    /// While set, reseat reaches none of them.
    pub(super) are_cut_off: bool,
    /// What the next pass that is asked about fails with.
    pub(super) next_failure: Option<Cause>,
}

struct Run {
    receiver: Text,
    pass: Pass,
    /// What it found on the old volumes.
    read: Vec<Files>,
    outcome: Option<Answer>,
}

impl Movers {
    pub(super) fn note_arguments(&mut self, name: &Text, manifest: &Value) {
        let arguments = manifest["spec"]["containers"][0]["args"].as_array();
        self.fresh.retain(|it| it != name);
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
        let is_up = |node: &Text| self.get::<Node>(node).is_some_and(|it| it.ready);
        let listens = |pod: &&Pod| {
            pod.ip == Some(address)
                && pod.phase == PodPhase::Running
                && pod.node.as_ref().is_some_and(is_up)
                && !self.movers.are_cut_off
        };
        let why = "no answer".into();
        let pod = (self.all().find(listens)).ok_or(Answer::Unreachable { end, why })?;
        let obeys = pod.meta.is_owned_by(&order.operation)
            && pod.meta.labels.get(keys::MOVER) == Some(end.as_str())
            && !self.movers.strangers.contains(&pod.meta.uid);
        obeys.then(|| pod.clone()).ok_or(Answer::Stranger(end))
    }

    fn places(&self, mover: &Pod) -> Vec<Place> {
        self.mounted_by(mover).into_iter().map(|it| it.1).collect()
    }

    fn start_pass(&mut self, pass: Pass, sender: &Pod, receiver: &Pod) -> Run {
        let (from, to) = (self.places(sender), self.places(receiver));
        let is_refused = self.movers.fresh.contains(&receiver.meta.name)
            && to.iter().any(|it| self.disks.read(it) != Files::Empty);
        if !is_refused {
            self.movers.fresh.retain(|it| *it != receiver.meta.name);
            (to.iter()).for_each(|it| self.disks.write(it, Files::Partial));
        }
        Run {
            receiver: receiver.meta.uid.clone(),
            pass,
            read: from.iter().map(|it| self.disks.read(it)).collect(),
            outcome: is_refused.then(|| failed(Cause::NotEmpty)),
        }
    }

    fn end_pass(&mut self, run: &Run, receiver: &Pod, random: &mut Random) -> Answer {
        for (place, read) in self.places(receiver).iter().zip(&run.read) {
            if run.pass.last && *read != Files::InUse {
                self.disks.write(place, *read);
            }
        }
        let tally = Tally {
            files: 1,
            total_bytes: 1000,
            done_bytes: 1000,
            sent_bytes: 1000 >> run.pass.number.min(2),
            millis: random.pick(&[100, 100, 2000]),
        };
        let digest = run.pass.last.then(|| format!("{:?}", run.read));
        Answer::Done { tally, digest }
    }
}

impl Cluster {
    /// Starts the pass unless it has been started, and tells how it stands.
    pub fn give(&mut self, order: &Order, random: &mut Random) -> Result<Answer, Answer> {
        let store = &mut self.store;
        let sender = store.reach(order, End::Sender, order.sender)?;
        let receiver = store.reach(order, End::Receiver, order.receiver)?;
        let runs = &mut store.movers.runs;
        let latest = runs.iter().position(|it| it.receiver == receiver.meta.uid);
        if latest.is_some_and(|at| runs[at].pass.number > order.pass.number) {
            return Err(failed(Cause::Disconnected));
        }
        let mut run = (latest.map(|at| runs.remove(at)))
            .filter(|it| it.pass.number == order.pass.number)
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
