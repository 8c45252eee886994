//! One run of one flow: clean, or with one fault at one of its writes. Setting a flow up costs
//! more than playing it, so runs follow one another on a [`Stage`].

use super::flows::{Flow, Step};
use super::outcome::{KINDS, Witness, assert_pinned};
use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    KillBefore,
    KillAfter,
    LoseReply,
    Answer(u16),
    /// From the write on no event arrives, until reseat has done all it can without.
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

/// What a flow does when nothing goes wrong.
pub struct Clean {
    pub flow: &'static Flow,
    pub points: Vec<Point>,
    end: Vec<String>,
}

pub struct Stage<'a> {
    flow: &'static Flow,
    rig: Rig<'a>,
    history: History,
}

impl<'a> Stage<'a> {
    pub fn build(flow: &'static Flow, t: &'a Fixture) -> Self {
        let rig = Rig::start(t, &[]);
        (flow.build)(&rig);
        let history = t.record_kinds(&KINDS);
        Self { flow, rig, history }
    }

    pub fn record(&self) -> Clean {
        let (flow, witness) = (self.flow, self.prepare());
        let earlier = self.rig.trace().len();
        self.play(|| {});
        let mut end = witness.state();
        eventually("the clean run has come to rest", || {
            self.rig.linger();
            std::mem::replace(&mut end, witness.state()) == end
        });
        witness.assert_safe(flow.deletes);
        assert_pinned(&self.rig.proxy);
        let trace = &self.rig.trace()[earlier..];
        let point = |(index, name): (usize, &String)| {
            let nth = trace[..=index].iter().filter(|it| *it == name).count();
            Point(name.clone(), nth)
        };
        let points = trace.iter().enumerate().map(point).collect();
        Clean { flow, points, end }
    }

    /// Returns whether the run made that write at all.
    pub fn repeat_with(&self, clean: &Clean, mishap: Mishap, point: &Point) -> bool {
        let (moment, fate) = match mishap {
            Mishap::KillAfter => (Moment::After, None),
            Mishap::LoseReply => (Moment::After, Some(Fate::HangUp)),
            Mishap::Answer(code) => (Moment::Before, Some(Fate::Answer(code))),
            _ => (Moment::Before, None),
        };
        self.repeat(clean, (moment, point), fate, |rig, trap| match mishap {
            Mishap::KillBefore | Mishap::KillAfter => {
                rig.kill();
                trap.decide(Fate::HangUp);
                rig.revive();
            }
            Mishap::DelayWatches | Mishap::BreakWatches(_) => {
                rig.proxy.hold_watches_except(&[]);
                trap.decide(Fate::Pass);
                rig.proxy.await_lull();
                match mishap {
                    Mishap::BreakWatches(how) => rig.proxy.break_watches(how),
                    _ => rig.proxy.release_watches(),
                }
            }
            Mishap::LoseReply | Mishap::Answer(_) => {}
        })
    }

    /// Plays the flow, calls `strike` when the write is caught, and expects the clean outcome.
    /// Without a `fate`, the write is held for `strike` to decide.
    pub fn repeat(
        &self,
        Clean { end, .. }: &Clean,
        (moment, Point(name, nth)): (Moment, &Point),
        fate: Option<Fate>,
        strike: impl FnOnce(&Rig, &Trap),
    ) -> bool {
        let (rig, witness) = (&self.rig, self.prepare());
        let trap = rig.trap(moment, name, *nth);
        fate.into_iter().for_each(|fate| trap.decide(fate));
        let mut strike = Some(strike);
        let mut attend = || {
            let strike = strike.take_if(|_| trap.is_sprung());
            strike.map(|strike| strike(rig, &trap)).is_some()
        };
        self.play(|| _ = attend());
        let ended = until("the clean run's end is reached", || {
            rig.proxy.await_lull();
            Ok(!attend() && witness.state() == *end)
        });
        assert!(ended.is_ok(), "{:#?} is not {end:#?}", witness.state());
        witness.assert_safe(self.flow.deletes);
        assert_pinned(&rig.proxy);
        rig.reseat().check_running().unwrap();
        strike.is_none()
    }

    fn prepare(&self) -> Witness<'_> {
        (self.flow.prepare)(&self.rig);
        self.rig.proxy.await_lull();
        Witness::from_now_on(&self.history)
    }

    fn play(&self, mut attend: impl FnMut()) {
        for Step(act, is_answered) in self.flow.steps {
            act(&self.rig);
            eventually(&format!("the {} flow moves on", self.flow), || {
                self.rig.reseat().check_running().unwrap();
                attend();
                // Many runs share the API server, and their polling would be much of its load.
                thread::sleep(std::time::Duration::from_millis(200));
                is_answered(&self.rig)
            });
        }
    }
}
