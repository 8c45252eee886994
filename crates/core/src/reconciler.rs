//! The reconcilers, the key that names one object for one of them, and how a decision is confirmed.

use crate::operation;
use crate::volume;
use crate::world::record::{self, Lookups};
use crate::world::views::Meta;
use crate::world::{Decision, Effect, Inputs, Kind, Question, Read, Text};
use crate::{guard, holder};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reconciler {
    Operation,
    Pod,
    Claim,
    Policy,
    Volume,
    Guard,
    Node,
}

impl Reconciler {
    pub const ALL: [Self; 7] = [
        Self::Operation,
        Self::Pod,
        Self::Claim,
        Self::Policy,
        Self::Volume,
        Self::Guard,
        Self::Node,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Operation => "operation",
            Self::Pod => "pod",
            Self::Claim => "claim",
            Self::Policy => "policy",
            Self::Volume => "volume",
            Self::Guard => "guard",
            Self::Node => "node",
        }
    }

    /// The kind of object that its keys name.
    pub fn kind(self) -> Kind {
        match self {
            Self::Operation => Kind::Operation,
            Self::Pod => Kind::Pod,
            Self::Claim => Kind::Claim,
            Self::Policy => Kind::Policy,
            Self::Volume => Kind::Volume,
            Self::Guard => Kind::Deployment,
            Self::Node => Kind::Node,
        }
    }

    pub fn of(kind: Kind) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|reconciler| reconciler.kind() == kind)
    }

    /// Each has its own workers, so that stamping a large namespace delays no operation.
    pub fn workers(self) -> usize {
        match self {
            Self::Operation | Self::Volume => 16,
            Self::Pod => 8,
            Self::Claim | Self::Policy | Self::Guard => 4,
            // Each decision on a retired node looks at every PV.
            Self::Node => 1,
        }
    }

    pub fn key(self, meta: &Meta) -> Key {
        self.named(&meta.namespace, &meta.name)
    }

    pub fn named(self, namespace: &Text, name: &Text) -> Key {
        Key {
            reconciler: self,
            namespace: namespace.clone(),
            name: name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub reconciler: Reconciler,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn decide(&self, inputs: Inputs) -> Decision {
        let (namespace, name) = (&*self.namespace, &*self.name);
        match self.reconciler {
            Reconciler::Operation => operation::decide_operation(inputs, namespace, name),
            Reconciler::Pod => operation::decide_pod(inputs, namespace, name),
            Reconciler::Claim => operation::decide_claim(inputs, namespace, name),
            Reconciler::Policy => operation::decide_policy(inputs, namespace, name),
            Reconciler::Volume => volume::decide(inputs, name),
            Reconciler::Guard => guard::decide(inputs, namespace, name),
            Reconciler::Node => holder::decide(inputs, name),
        }
    }

    /// Also returns the reads to make before the decision is carried out, and the topics to subscribe to.
    pub fn decide_and_record(&self, inputs: Inputs) -> (Decision, Vec<Read>, Vec<u64>) {
        let (
            decision,
            Lookups {
                mut reads,
                polls,
                topics,
            },
        ) = record::record(|| self.decide(inputs));
        // The API server itself refuses a compare-and-swap on an outdated version.
        let swapped = (decision.effect())
            .filter(|effect| effect.precondition().version.is_some())
            .map(Effect::read_target);
        reads.retain(|read| decision.needs_confirming && Some(read) != swapped.as_ref());
        // There are too many pods, PVCs and PVs for each of them to poll while it is idle.
        let polls_while_waiting =
            matches!(self.reconciler, Reconciler::Operation | Reconciler::Policy);
        if decision.needs_confirming || polls_while_waiting {
            reads.retain(|read| !polls.contains(read));
            reads.extend(polls);
        }
        (decision, reads, topics)
    }
}

/// The reads that have been made for one decision.
#[derive(Default)]
pub struct Confirmation {
    made: Vec<Read>,
    write: Option<Effect>,
}

impl Confirmation {
    /// Which of a decision's reads to make before deciding again. If there are none, the decision stands.
    pub fn pending(&mut self, write: Option<&Effect>, mut reads: Vec<Read>) -> Vec<Read> {
        // The reads of one round are answered at different times, so together they may show a state that
        // never existed. A write that they have caused needs a round of its own.
        if let Some(write) = write
            && !(self.write.as_ref()).is_some_and(|earlier| earlier.is_same_write(write))
        {
            (self.made, self.write) = (Vec::new(), Some(write.clone()));
        }
        reads.retain(|read| !self.made.contains(read));
        // Dry runs come last, because they are built from the manifests and objects.
        if !reads.iter().all(is_dry_run) {
            reads.retain(|read| !is_dry_run(read));
        }
        self.made.extend(reads.iter().cloned());
        reads
    }
}

fn is_dry_run(read: &Read) -> bool {
    matches!(read, Read::Probe(probe) if !matches!(probe.question, Question::Manifest(..) | Question::Get(..)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::volume::Edit;
    use crate::testing::builder::{Builder, NAMESPACE};
    use crate::world::views::{Operation, Pod, View, Volume};
    use crate::world::{Binding, Probe};
    use reseat_api::OperationStatus;

    #[test]
    fn a_write_that_a_round_of_reads_has_caused_gets_a_round_of_its_own() {
        let world = Builder::database(2).world();
        let [one, other] = ["db-0", "db-1"]
            .map(|name| Effect::Evict(world.get::<Pod>(NAMESPACE, name).unwrap().pin()));
        let reads = || vec![Read::all(Kind::Claim, NAMESPACE)];
        let mut confirmation = Confirmation::default();

        assert_eq!(confirmation.pending(Some(&one), reads()), reads());
        assert_eq!(confirmation.pending(Some(&other), reads()), reads());
        assert_eq!(confirmation.pending(Some(&other), reads()), []);
    }

    #[test]
    fn the_reads_are_repeated_if_the_pv_to_edit_has_changed_since() {
        let world = Builder::database(1).world();
        let before = world.all::<Volume>("").next().unwrap();
        let mut after = before.clone();
        after.meta.version += 1;
        let [one, other] =
            [before, &after].map(|pv| Edit::of(pv).binding(Binding::Reserve).effect());
        let reads = || vec![Read::all(Kind::Claim, NAMESPACE)];
        let mut confirmation = Confirmation::default();

        assert_eq!(confirmation.pending(Some(&one), reads()), reads());
        assert_eq!(confirmation.pending(Some(&other), reads()), reads());
        assert_eq!(confirmation.pending(Some(&other), reads()), []);
    }

    #[test]
    fn the_reads_are_repeated_before_a_copy_is_recorded_as_used() {
        let world = Builder::database(1)
            .operation("ask", "Move", "db-0")
            .world();
        let operation = world.get::<Operation>(NAMESPACE, "ask").unwrap();
        let [one, other] = [false, true].map(|used| {
            let mut status = OperationStatus::clone(&operation.status);
            status.copy.get_or_insert_default().used = used;
            Effect::SetOperationStatus(operation.pin(), status.into())
        });
        let reads = || vec![Read::all(Kind::Claim, NAMESPACE)];
        let mut confirmation = Confirmation::default();

        assert_eq!(confirmation.pending(Some(&one), reads()), reads());
        assert_eq!(confirmation.pending(Some(&other), reads()), reads());
    }

    #[test]
    fn dry_runs_are_made_after_all_other_reads() {
        let (dry_run, list) = (
            Read::Probe(Probe::may_exec(&NAMESPACE.into())),
            Read::all(Kind::Claim, NAMESPACE),
        );
        let mut confirmation = Confirmation::default();
        let mut next_round = || confirmation.pending(None, vec![dry_run.clone(), list.clone()]);

        let rounds = [next_round(), next_round(), next_round()];

        assert_eq!(rounds, [vec![list], vec![dry_run], vec![]]);
    }
}
