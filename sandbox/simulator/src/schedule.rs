//! One schedule: incidents and faults at random moments, and then a period without faults in which the
//! cluster must converge.
//!
//! A step is one watch delivery, decision, batch of reads or write by reseat, its agent or Kubernetes. Any of
//! them can be delayed for hundreds of steps while the others continue.

mod deadline;
mod group;
mod hand_overs;
mod moves;
mod pod_life;
mod rolls;
mod sizes;
mod storage;

use super::invariants::{
    Checker, Violation, check_converged, check_denied_operation_rolls_back,
    check_no_drain_while_peers_are_down, check_no_primary_holds_a_slot, require,
};
use super::model::{Cluster, Incident, Kubernetes, Scenario};
use super::random::Random;
use super::reseat::{Agent, Process, RETRY_AFTER, Surroundings};
use super::story::Story;
use reseat_api::{Action, CopyMode, Duration, Phase, keys};
use reseat_core::world::views::Operation;
use reseat_core::world::{Kind, Text};

const WRITES_STOP: &str = "reseat stops writing";
/// Far more steps than a cluster of this size needs to become idle.
const MAX_STEPS: usize = 20_000;
/// A person resolves one wait every two hours, and each of the three replicas can have several.
const MAX_HOURS: usize = 48;
const MOVER_RETRIES: Duration = Duration::seconds(3);

/// Incidents that start an operation.
const TRIGGERS: [Incident; 12] = [
    Incident::Request(Action::Replace),
    Incident::Request(Action::Replace),
    Incident::Request(Action::Delete),
    Incident::Label(Kind::Pod, keys::TO_REPLACE),
    Incident::Label(Kind::Pod, keys::TO_REPLACE),
    Incident::Label(Kind::Claim, keys::TO_REPLACE),
    Incident::Label(Kind::Pod, keys::TO_DELETE),
    Incident::DeleteNode,
    Incident::TaintOutOfService,
    Incident::Retire,
    Incident::Drain { retiring: true },
    Incident::Drain { retiring: false },
];

/// Incidents that interfere with an operation.
const DISTURBANCES: [Incident; 22] = [
    Incident::Unlabel(Kind::Pod),
    Incident::Unlabel(Kind::Claim),
    Incident::Keep(Kind::Pod),
    Incident::Keep(Kind::Claim),
    Incident::Cancel,
    Incident::Approve,
    Incident::ApprovePrimary,
    Incident::DeleteOperation,
    Incident::DeletePod,
    Incident::DeletePod,
    Incident::DeleteClaimsAndPod,
    Incident::DeleteClaimsAndPod,
    Incident::FailReadiness,
    Incident::FailReadinessOfSuccessors,
    Incident::RestoreReadiness,
    Incident::DisconnectNode,
    Incident::RepairNodes,
    Incident::ScaleDown,
    Incident::WithdrawConsent,
    Incident::PausePolicy,
    Incident::PauseInstance,
    Incident::DeletePolicy,
];

const WATCHED: [Kind; 8] = [
    Kind::StatefulSet,
    Kind::Pod,
    Kind::Claim,
    Kind::Volume,
    Kind::Node,
    Kind::Policy,
    Kind::Operation,
    Kind::Instance,
];

pub struct Simulation {
    pub around: Surroundings,
    pub kubernetes: Kubernetes,
    /// There are several while a former leader has not noticed that it lost the Lease.
    pub leaders: Vec<Process>,
    started: usize,
    agent: Agent,
    checker: Checker,
    /// The UIDs of the pods whose shortest life has passed.
    has_lived: Vec<Text>,
}

impl Simulation {
    pub fn new(scenario: Scenario, random: Random) -> Self {
        let cluster = Cluster::new(scenario);
        Self {
            leaders: vec![Process::start(0, &cluster)],
            started: 1,
            around: Surroundings {
                cluster,
                random,
                story: Story::default(),
                step: 0,
                fault_rate: 0,
                is_ambushing: false,
                late_writes: Vec::new(),
            },
            kubernetes: Kubernetes::default(),
            agent: Agent::default(),
            checker: Checker::default(),
            has_lived: Vec::new(),
        }
    }

    /// Runs the general schedule for `seed`.
    pub fn run_seed(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(seed);
        let mut simulation = Self::new(Scenario::random(&mut random), random);
        let run = match seed % 3 {
            2 => Self::run_hand_over,
            _ => Self::run_general,
        };
        let outcome = run(&mut simulation)
            .and_then(|()| simulation.disturb_storage())
            .and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn run_general(&mut self) -> Result<(), Violation> {
        self.settle()?;
        let (random, replicas) = (
            &mut self.around.random,
            self.around.cluster.scenario.replicas,
        );
        let (events, target) = (1 + random.below(4), random.below(replicas));
        let (trigger, has_second_leader) = (random.pick(&TRIGGERS), random.one_in(4));
        self.around.fault_rate = random.pick(&[8, 16, 16, 64]);
        if has_second_leader {
            self.start_leader();
        }
        self.perform(trigger, target);
        if self.around.random.one_in(6) {
            let trigger = self.around.random.pick(&TRIGGERS);
            self.perform(trigger, (target + 1) % replicas);
        }
        if self.around.random.one_in(3) {
            self.disturb_group(target)?;
        }
        if self.around.cluster.scenario.roles && self.around.random.one_in(2) {
            let candidate = self.around.random.below(replicas);
            match candidate == target {
                true => self.run_until(Phase::Draining)?,
                false => self.run_for_a_while()?,
            }
            self.perform(Incident::Promote, candidate);
        }
        for _ in 0..events {
            self.run_for_a_while()?;
            let has_replaced = self
                .around
                .story
                .notes
                .iter()
                .any(|note| note.1 == "PVC deleted");
            let random = &mut self.around.random;
            let ordinal = if random.one_in(3) {
                random.below(replicas)
            } else {
                target
            };
            let (trigger, disturbance, any_replica) = (
                random.pick(&TRIGGERS),
                random.pick(&DISTURBANCES),
                random.below(replicas),
            );
            match random.below(10) {
                0..3 if has_replaced => self.perform(Incident::Request(Action::Restore), target),
                0..6 => self.perform(disturbance, ordinal),
                6 | 7 => self.perform(trigger, any_replica),
                8 => self.disturb_leader(),
                _ => {
                    let seconds = random.pick(&[10, 70, 610]);
                    self.pass(Duration::seconds(seconds));
                }
            }
        }
        self.run_for_a_while()
    }

    fn run_for_a_while(&mut self) -> Result<(), Violation> {
        let (random, until) = (&mut self.around.random, self.around.step);
        let is_ambush = random.one_in(2);
        self.around.is_ambushing = is_ambush;
        let longest = if is_ambush {
            600
        } else {
            random.pick(&[10, 60, 150, 400])
        };
        let (until, mut may_wait) = (until + random.below(longest), random.one_in(2));
        if random.one_in(2) {
            let (kind, leader) = (random.pick(&WATCHED), random.below(self.leaders.len()));
            self.leaders[leader].stall_watch(kind, self.around.later() + 50);
            self.note("fault: watch stalled");
        }
        if self.around.random.one_in(4) {
            let until = self.around.later();
            self.kubernetes.delay_one(&mut self.around.random, until);
        }
        while self.around.step < until && self.around.is_ambushing == is_ambush {
            if self.step()? {
                continue;
            }
            // All remaining work is delayed or waits for a timer.
            self.around.step += 25;
            if std::mem::take(&mut may_wait) {
                self.pass(Duration::seconds(70));
            }
        }
        Ok(())
    }

    fn disturb_leader(&mut self) {
        let leader = self.around.random.below(self.leaders.len());
        if self.leaders.len() > 1 || self.around.random.one_in(2) {
            self.leaders.remove(leader).kill(&mut self.around);
            self.note("fault: crash");
        } else {
            self.leaders[leader].frozen_until = self.around.later();
            self.note("fault: leader frozen");
        }
        self.start_leader();
    }

    pub fn start_leader(&mut self) {
        // Leaders are identified by their start time, so each needs a different one.
        self.tick();
        self.leaders
            .push(Process::start(self.started, &self.around.cluster));
        self.started += 1;
        if self.leaders.len() > 1 {
            self.note("fault: two leaders");
        }
    }

    /// Stops the faults and all leaders but one. People then repair the cluster, and time passes in hours.
    pub fn converge(&mut self) -> Result<(), Violation> {
        (self.around.fault_rate, self.around.is_ambushing) = (0, false);
        self.around.step += MAX_STEPS;
        self.note("the faults stop");
        while self.leaders.len() > 1 {
            self.leaders.remove(0).kill(&mut self.around);
        }
        self.settle()?;
        self.check_no_wake_up_is_missed()?;
        self.check_drains()?;
        // Nothing tells reseat that a denial has changed. It finds that out when it retries.
        if check_denied_operation_rolls_back(&self.around.cluster).is_err() {
            self.wait(RETRY_AFTER)?;
            check_denied_operation_rolls_back(&self.around.cluster)?;
        }
        check_no_primary_holds_a_slot(&self.around.cluster)?;
        if self.around.random.one_in(4) {
            let hours = self.around.random.pick(&[1, 1, 1, 200]);
            self.wait(Duration::seconds(hours * 3600))?;
        }
        self.check_deadlines()?;
        self.leaders[0].end_drains();
        self.around.cluster.repair();
        self.kubernetes.wake_all();
        for _ in 0..MAX_HOURS {
            let before = self.around.cluster.store.revision();
            self.wait(Duration::seconds(3600))?;
            // A waiting move keeps updating its copy, so it never stops writing.
            let is_updating_copy =
                |op: &Operation| op.is_copying() && op.phase().is_before_commit();
            let store = &self.around.cluster.store;
            if before == store.revision() || store.all().any(is_updating_copy) {
                self.around.cluster.unblock();
            }
            // A hand-over keeps a PV for an hour, which can end just after the hour that has passed.
            if before == self.around.cluster.store.revision() {
                self.wait(Duration::seconds(3600))?;
            }
            if before == self.around.cluster.store.revision() {
                self.check_no_wake_up_is_missed()?;
                return check_converged(&self.around.cluster);
            }
        }
        require(false, WRITES_STOP, "there are new writes every hour")
    }

    /// A live move retries an unanswered call to its movers for `MOVER_RETRIES` before it decides anything
    /// else, so that one lost packet does not restart its drain. Only such a move gets that time.
    fn check_drains(&mut self) -> Result<(), Violation> {
        let Surroundings { cluster, story, .. } = &self.around;
        let store = &cluster.store;
        let recent = (store.log).partition_point(|entry| MOVER_RETRIES.after(entry.at) < store.now);
        let is_call_unanswered = story.has_note_since("movers: unreachable", recent);
        let is_retrying = |op: &Operation| {
            is_call_unanswered
                && op.phase() == Phase::Draining
                && op.copy().is_some_and(|copy| copy.mode == CopyMode::Live)
        };
        (store.all().filter(|op| !is_retrying(op)))
            .try_for_each(|op| check_no_drain_while_peers_are_down(cluster, op))?;
        if !store.all().any(is_retrying) {
            return Ok(());
        }
        self.wait(MOVER_RETRIES)?;
        let cluster = &self.around.cluster;
        (cluster.store.all()).try_for_each(|op| check_no_drain_while_peers_are_down(cluster, op))
    }

    fn check_no_wake_up_is_missed(&self) -> Result<(), Violation> {
        let forgotten = self.leaders[0].forgotten(self.around.cluster.store.now);
        forgotten.map_or(Ok(()), |(key, effect)| {
            require(
                false,
                "no wake-up is missed",
                format_args!("{:?} {} has to {}", key.reconciler, key.name, effect.name()),
            )
        })
    }

    pub fn perform(&mut self, incident: Incident, ordinal: usize) {
        let cluster = &mut self.around.cluster;
        self.around
            .story
            .incidents
            .push((cluster.store.revision(), incident, ordinal));
        cluster.perform(incident, ordinal);
        for pod in cluster.to_evict.drain(..) {
            let leader = self.around.random.below(self.leaders.len());
            self.leaders[leader].review(pod);
        }
        self.kubernetes.wake_all();
    }

    pub fn wait(&mut self, time: Duration) -> Result<(), Violation> {
        self.pass(time);
        self.settle()
    }

    pub fn pass(&mut self, time: Duration) {
        // While faults are injected, a command can run for longer than any timeout.
        while self.around.fault_rate == 0 && self.end_a_command(usize::MAX) {}
        let now = &mut self.around.cluster.store.now;
        *now = time.after(*now);
        self.leaders
            .iter_mut()
            .for_each(|leader| leader.ring_timers(*now));
        self.read_usage();
        self.agent.time_passes();
    }

    fn tick(&mut self) {
        let now = &mut self.around.cluster.store.now;
        *now = jiff::Timestamp::constant(now.as_second(), now.subsec_nanosecond() + 1000);
    }

    /// Runs until the cluster is idle.
    pub fn settle(&mut self) -> Result<(), Violation> {
        for _ in 0..MAX_STEPS {
            if !self.step()? {
                return Ok(());
            }
        }
        require(false, WRITES_STOP, "the cluster never becomes idle")
    }

    /// Runs one step and checks the invariants. Returns false if nothing could run.
    pub fn step(&mut self) -> Result<bool, Violation> {
        self.pass_a_successors_life()?;
        self.tick();
        let around = &mut self.around;
        around.step += 1;
        // Without faults the order hardly matters, and running Kubernetes first saves decisions.
        let first = if around.fault_rate == 0 {
            0
        } else {
            around.random.pick(&[0, 0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3])
        };
        let (mutates_claims, now) = (
            around.cluster.scenario.mutates_claims,
            around.cluster.store.now,
        );
        let mut has_run = self.deliver_late_write() || self.end_a_command(self.around.step);
        for turn in first..first + 4 {
            has_run = has_run
                || match turn % 4 {
                    0 => self.kubernetes.step(
                        &mut self.around.cluster,
                        &mut self.around.random,
                        self.around.step,
                        |claim, random| {
                            mutates_claims.then(|| {
                                self.leaders[random.below(self.leaders.len())].steer(claim, now)
                            })?
                        },
                    ),
                    1 => self.any_leader(Process::watch),
                    2 => self.any_leader(Process::work),
                    _ => self.agent.step(&mut self.around, &mut self.checker)?,
                };
        }
        self.around.cluster.stop_commands_of_removed_pods();
        self.checker
            .check(&self.around.cluster, &mut self.around.story)?;
        Ok(has_run)
    }

    fn deliver_late_write(&mut self) -> bool {
        let around = &mut self.around;
        let Some(at) = around
            .late_writes
            .iter()
            .position(|write| write.0 <= around.step)
        else {
            return false;
        };
        let (_, effect, author) = around.late_writes.remove(at);
        let is_applied = around.cluster.store.apply(&effect, author).is_ok();
        self.note(if is_applied {
            "fault: late write applied"
        } else {
            "fault: late write refused"
        });
        true
    }

    fn any_leader(&mut self, step: fn(&mut Process, &mut Surroundings) -> bool) -> bool {
        let first = self.around.random.below(self.leaders.len());
        let (before, after) = self.leaders.split_at_mut(first);
        (after.iter_mut().chain(before))
            .any(|leader| leader.frozen_until <= self.around.step && step(leader, &mut self.around))
    }

    fn note(&mut self, what: &'static str) {
        self.around
            .story
            .note(what, self.around.cluster.store.revision());
    }
}
