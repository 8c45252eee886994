//! Runs one flow: without a fault, or with one fault at one of its writes. Setting a flow up costs
//! more than running it, so one [`Runner`] makes many runs.

use super::flows::{Flow, Step};
use super::outcome::{self, KINDS, assert_pinned};
use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    KillBefore,
    KillAfter,
    LoseReply,
    Answer(u16),
    /// From the write on no event arrives, until reseat has done all it can without them.
    DelayWatches,
    /// The same, and then those events are lost with their watches.
    BreakWatches(Break),
}

/// A write of a flow: its name, and which of that name it is, counting from 1.
#[derive(Clone, PartialEq)]
pub struct Point(pub String, pub usize);

impl Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{}", self.0, self.1)
    }
}

/// The writes and the final state of a run without faults.
pub struct CleanRun {
    pub flow: &'static Flow,
    pub points: Vec<Point>,
    end: Vec<String>,
}

pub struct Runner<'a> {
    flow: &'static Flow,
    rig: Rig<'a>,
    history: History,
}

impl<'a> Runner<'a> {
    pub fn new(flow: &'static Flow, t: &'a Fixture) -> Self {
        let rig = Rig::start(t, &[]);
        (flow.build)(&rig);
        let history = t.record_kinds(&KINDS);
        Self { flow, rig, history }
    }

    pub fn run_clean(&mut self) -> CleanRun {
        let before = self.prepare();
        self.take_steps(|| {});
        let mut end = self.state(&before);
        eventually("the state no longer changes", || {
            self.rig.linger();
            std::mem::replace(&mut end, self.state(&before)) == end
        });
        self.assert_safe(&before);
        let trace = self.rig.trace();
        let point = |(index, name): (usize, &String)| {
            let nth = trace[..=index]
                .iter()
                .filter(|other| *other == name)
                .count();
            Point(name.clone(), nth)
        };
        let points = trace.iter().enumerate().map(point).collect();
        CleanRun {
            flow: self.flow,
            points,
            end,
        }
    }

    /// Returns whether the run made that write at all.
    pub fn run_with(&mut self, clean: &CleanRun, failure: Failure, point: &Point) -> bool {
        let (moment, handling) = match failure {
            Failure::KillAfter => (Moment::After, None),
            Failure::LoseReply => (Moment::After, Some(Handling::HangUp)),
            Failure::Answer(code) => (Moment::Before, Some(Handling::Answer(code))),
            _ => (Moment::Before, None),
        };
        self.run(
            clean,
            (moment, point),
            handling,
            |rig, trap| match failure {
                Failure::KillBefore | Failure::KillAfter => {
                    rig.kill();
                    trap.decide(Handling::HangUp);
                    rig.start_processes();
                }
                Failure::DelayWatches | Failure::BreakWatches(_) => {
                    rig.proxy.hold_watches_except(&[]);
                    trap.decide(Handling::Pass);
                    rig.proxy.await_idle();
                    match failure {
                        Failure::BreakWatches(how) => rig.proxy.break_watches(how),
                        _ => rig.proxy.release_watches(),
                    }
                }
                Failure::LoseReply | Failure::Answer(_) => {}
            },
        )
    }

    /// Runs the flow, calls `inject` when the write is caught, and expects the clean run's outcome.
    /// Without `handling`, the write is held for `inject` to decide.
    pub fn run(
        &mut self,
        CleanRun { end, .. }: &CleanRun,
        (moment, Point(name, nth)): (Moment, &Point),
        handling: Option<Handling>,
        inject: impl FnOnce(&Rig, &Trap),
    ) -> bool {
        let before = self.prepare();
        let rig = &self.rig;
        let trap = rig.trap(moment, name, *nth);
        handling
            .into_iter()
            .for_each(|handling| trap.decide(handling));
        let mut inject = Some(inject);
        let mut inject_if_caught = || {
            let inject = inject.take_if(|_| trap.has_caught());
            inject.map(|inject| inject(rig, &trap)).is_some()
        };
        self.take_steps(|| _ = inject_if_caught());
        let ended = until("the state is that of the clean run", || {
            rig.proxy.await_idle();
            Ok(!inject_if_caught() && self.state(&before) == *end)
        });
        self.assert_safe(&before);
        assert!(ended.is_ok(), "{:#?} is not {end:#?}", self.state(&before));
        rig.reseat().check_running().unwrap();
        inject.is_none()
    }

    /// Returns the objects that the run starts from.
    fn prepare(&mut self) -> World {
        (self.flow.prepare)(&self.rig);
        self.rig.proxy.await_idle();
        assert_pinned(&self.rig.proxy);
        self.rig.proxy.clear_log();
        self.history.restart()
    }

    fn take_steps(&self, mut meanwhile: impl FnMut()) {
        for Step(act, is_done) in self.flow.steps {
            act(&self.rig);
            eventually(
                &format!("the {} flow has taken its step", self.flow),
                || {
                    self.rig.reseat().check_running().unwrap();
                    meanwhile();
                    is_done(&self.rig, &self.history.latest())
                },
            );
        }
    }

    fn state(&self, before: &World) -> Vec<String> {
        outcome::state(before, &self.history.latest())
    }

    fn assert_safe(&self, before: &World) {
        let changes = outcome::without_collected_pods(self.history.changes(), &self.rig.proxy);
        if let Err(error) = outcome::check_changes(self.flow, before, &changes) {
            panic!("{}: {error:#}", self.flow);
        }
        assert_pinned(&self.rig.proxy);
    }
}
