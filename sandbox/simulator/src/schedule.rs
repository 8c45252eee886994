//! One schedule: a few incidents and faults at random moments, then calm, in which all must converge.
//!
//! A step is one watch delivery, decision, batch of reads or write, of reseat, its agent or
//! Kubernetes. Anything can be held up for hundreds of steps while the rest goes on.

mod hand_overs;
mod mishaps;
mod moves;
mod rolls;
mod upheavals;

use super::invariants::{
    Judge, Violation, check_at_rest, check_denial_leaves_a_way_out, check_no_primary_holds_a_slot,
    check_none_drains_in_vain, require,
};
use super::model::{Cluster, Incident, Kubernetes, Scenario};
use super::random::Random;
use super::reseat::{Agent, Process, Surroundings};
use super::story::Story;
use reseat_api::{Action, Duration, Phase, keys};
use reseat_core::world::Kind;
use reseat_core::world::views::Operation;

const WRITES_CEASE: &str = "writes cease";
/// Far more steps than any cluster of this size needs to come to rest.
const MOST_STEPS: usize = 20_000;
/// A person answers one wait every other hour, and each of three replicas can have several.
const MOST_HOURS: usize = 48;

/// What sets an operation going.
const OPENINGS: [Incident; 12] = [
    Incident::Ask(Action::Replace),
    Incident::Ask(Action::Replace),
    Incident::Ask(Action::Delete),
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

/// What gets in its way.
const UPSETS: [Incident; 22] = [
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
    Incident::Sicken,
    Incident::SpoilSuccessors,
    Incident::Cure,
    Incident::SilenceNode,
    Incident::MendNodes,
    Incident::ScaleDown,
    Incident::Forbid,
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
    /// More than one means that a deposed leader has not noticed.
    pub leaders: Vec<Process>,
    started: usize,
    agent: Agent,
    judge: Judge,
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
            judge: Judge::default(),
        }
    }

    /// Plays the schedule that `seed` stands for.
    pub fn play(seed: u64) -> (Self, Result<(), Violation>) {
        let mut random = Random::new(seed);
        let mut simulation = Self::new(Scenario::random(&mut random), random);
        let storm = match seed % 3 {
            2 => Self::storm_a_hand_over,
            _ => Self::storm,
        };
        let outcome = storm(&mut simulation)
            .and_then(|()| simulation.mistreat_storage())
            .and_then(|()| simulation.converge());
        (simulation, outcome)
    }

    fn storm(&mut self) -> Result<(), Violation> {
        self.settle()?;
        let (random, replicas) = (
            &mut self.around.random,
            self.around.cluster.scenario.replicas,
        );
        let (events, focus) = (1 + random.below(4), random.below(replicas));
        let (opening, has_rival) = (random.pick(&OPENINGS), random.one_in(4));
        self.around.fault_rate = random.pick(&[8, 16, 16, 64]);
        if has_rival {
            self.start_leader();
        }
        self.perform(opening, focus);
        if self.around.random.one_in(6) {
            let opening = self.around.random.pick(&OPENINGS);
            self.perform(opening, (focus + 1) % replicas);
        }
        if self.around.random.one_in(3) {
            self.upheave(focus)?;
        }
        if self.around.cluster.scenario.roles && self.around.random.one_in(2) {
            let heir = self.around.random.below(replicas);
            match heir == focus {
                true => self.run_until(Phase::Draining)?,
                false => self.run_for_a_while()?,
            }
            self.perform(Incident::Promote, heir);
        }
        for _ in 0..events {
            self.run_for_a_while()?;
            let has_replaced = self
                .around
                .story
                .notes
                .iter()
                .any(|note| note.1 == "claim deleted");
            let random = &mut self.around.random;
            let ordinal = if random.one_in(3) {
                random.below(replicas)
            } else {
                focus
            };
            let (opening, upset, anyone) = (
                random.pick(&OPENINGS),
                random.pick(&UPSETS),
                random.below(replicas),
            );
            match random.below(10) {
                0..3 if has_replaced => self.perform(Incident::Ask(Action::Restore), focus),
                0..6 => self.perform(upset, ordinal),
                6 | 7 => self.perform(opening, anyone),
                8 => self.upset_leader(),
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
            self.kubernetes.hold_one_up(&mut self.around.random, until);
        }
        while self.around.step < until && self.around.is_ambushing == is_ambush {
            if self.step()? {
                continue;
            }
            // All that is left is held up, or waits for its time.
            self.around.step += 25;
            if std::mem::take(&mut may_wait) {
                self.pass(Duration::seconds(70));
            }
        }
        Ok(())
    }

    fn upset_leader(&mut self) {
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
        // The moment at which it took over tells a leader from the others.
        self.tick();
        self.leaders
            .push(Process::start(self.started, &self.around.cluster));
        self.started += 1;
        if self.leaders.len() > 1 {
            self.note("fault: two leaders");
        }
    }

    /// No more faults, and one leader. People mend what they broke, and time passes by the hour.
    pub fn converge(&mut self) -> Result<(), Violation> {
        (self.around.fault_rate, self.around.is_ambushing) = (0, false);
        self.around.step += MOST_STEPS;
        self.note("the faults stop");
        while self.leaders.len() > 1 {
            self.leaders.remove(0).kill(&mut self.around);
        }
        self.settle()?;
        self.check_nothing_is_forgotten()?;
        // A mover's silence is borne for this long, which is less than `drainFor`.
        let may_bear_silence = |it: &Operation| it.is_move() && it.phase() == Phase::Draining;
        if self.around.cluster.store.all().any(may_bear_silence) {
            self.wait(Duration::seconds(4))?;
        }
        check_none_drains_in_vain(&self.around.cluster)?;
        check_denial_leaves_a_way_out(&self.around.cluster)?;
        check_no_primary_holds_a_slot(&self.around.cluster)?;
        if self.around.random.one_in(4) {
            let hours = self.around.random.pick(&[1, 1, 1, 200]);
            self.wait(Duration::seconds(hours * 3600))?;
        }
        self.leaders[0].end_drains();
        self.around.cluster.mend();
        self.kubernetes.look_again();
        for _ in 0..MOST_HOURS {
            let before = self.around.cluster.store.revision();
            self.wait(Duration::seconds(3600))?;
            // A move that waits keeps its copy warm, so it never falls silent.
            let is_kept_warm = |it: &Operation| it.is_copying() && it.phase().is_before_commit();
            let store = &self.around.cluster.store;
            if before == store.revision() || store.all().any(is_kept_warm) {
                self.around.cluster.unblock();
            }
            // A hand-over keeps a volume for an hour, which can end just after this one.
            if before == self.around.cluster.store.revision() {
                self.wait(Duration::seconds(3600))?;
            }
            if before == self.around.cluster.store.revision() {
                self.check_nothing_is_forgotten()?;
                return check_at_rest(&self.around.cluster);
            }
        }
        require(false, WRITES_CEASE, "every hour brings new writes")
    }

    fn check_nothing_is_forgotten(&self) -> Result<(), Violation> {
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
        self.kubernetes.look_again();
    }

    pub fn wait(&mut self, time: Duration) -> Result<(), Violation> {
        self.pass(time);
        self.settle()
    }

    fn pass(&mut self, time: Duration) {
        // Amid faults a command may outlast any timeout.
        while self.around.fault_rate == 0 && self.end_a_command(usize::MAX) {}
        let now = &mut self.around.cluster.store.now;
        *now = time.after(*now);
        self.leaders
            .iter_mut()
            .for_each(|leader| leader.ring_timers(*now));
        self.agent.time_passes();
    }

    fn tick(&mut self) {
        let now = &mut self.around.cluster.store.now;
        *now = jiff::Timestamp::constant(now.as_second(), now.subsec_nanosecond() + 1000);
    }

    /// Runs until nothing can move.
    pub fn settle(&mut self) -> Result<(), Violation> {
        for _ in 0..MOST_STEPS {
            if !self.step()? {
                return Ok(());
            }
        }
        require(false, WRITES_CEASE, "it never comes to rest")
    }

    /// Lets one of those who can take a step take it, and judges the outcome.
    pub fn step(&mut self) -> Result<bool, Violation> {
        self.tick();
        let around = &mut self.around;
        around.step += 1;
        // In calm the order hardly matters, and letting changes pile up saves decisions.
        let first = if around.fault_rate == 0 {
            0
        } else {
            around.random.pick(&[0, 0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3])
        };
        let (steers, now) = (around.cluster.scenario.steers, around.cluster.store.now);
        let mut has_moved = self.deliver_late_write() || self.end_a_command(self.around.step);
        for turn in first..first + 4 {
            has_moved = has_moved
                || match turn % 4 {
                    0 => self.kubernetes.step(
                        &mut self.around.cluster,
                        &mut self.around.random,
                        self.around.step,
                        |claim, random| {
                            steers.then(|| {
                                self.leaders[random.below(self.leaders.len())].steer(claim, now)
                            })?
                        },
                    ),
                    1 => self.any_leader(Process::watch),
                    2 => self.any_leader(Process::work),
                    _ => self.agent.step(&mut self.around, &mut self.judge)?,
                };
        }
        self.around.cluster.stop_commands_of_removed_pods();
        self.judge
            .judge(&self.around.cluster, &mut self.around.story)?;
        Ok(has_moved)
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
            .any(|it| it.frozen_until <= self.around.step && step(it, &mut self.around))
    }

    fn note(&mut self, what: &'static str) {
        self.around
            .story
            .note(what, self.around.cluster.store.revision());
    }
}
