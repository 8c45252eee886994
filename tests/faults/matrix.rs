//! Every write of every flow, times every fault. `FAULT_SEED` picks the sample; `FAULT_CASES`
//! narrows the whole matrix to the cases whose names contain one of its parts, separated by `|`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use super::flows::FLOWS;
use super::trial::{Clean, Mishap, Point, Stage};
use super::*;

const MISHAPS: [Mishap; 10] = [
    Mishap::KillBefore,
    Mishap::KillAfter,
    Mishap::LoseReply,
    Mishap::Answer(409),
    Mishap::Answer(429),
    Mishap::Answer(500),
    Mishap::DelayWatches,
    Mishap::BreakWatches(Break::Drop),
    Mishap::BreakWatches(Break::Expire),
    Mishap::BreakWatches(Break::BlackHole),
];
const SAMPLED_PER_FLOW: usize = 2;

static CLEAN: LazyLock<Vec<Clean>> = LazyLock::new(|| {
    side_by_side(&FLOWS, |flow| {
        Stage::build(flow, &rig::bare(setup())).record()
    })
});

struct Case(&'static Clean, Mishap, &'static Point);

impl Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?} at {}", self.0.flow, self.1, self.2)
    }
}

/// Cases of one flow that share a stage. The first to fail ends it.
struct Series(Vec<Case>);

impl Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the series from {}", self.0[0])
    }
}

impl Series {
    /// Returns how many faults struck: a write that reports a passing state is not in every run.
    fn run(&self) -> usize {
        let t = rig::bare(setup());
        let stage = Stage::build(self.0[0].0.flow, &t);
        let strikes = |case @ Case(clean, mishap, point): &&Case| {
            eprintln!("begin {case} in {}", t.namespace);
            let struck = stage.repeat_with(clean, *mishap, point);
            assert!(
                struck || !is_vital(clean, point),
                "the write was never made"
            );
            eprintln!("{} {case}", if struck { "ok" } else { "missed" });
            struck
        };
        self.0.iter().filter(strikes).count()
    }
}

/// Whether no run can do without the write.
fn is_vital(clean: &Clean, Point(name, nth): &Point) -> bool {
    let milestones = [
        "Opened",
        "Started",
        "Committed",
        "Verified",
        "Removed",
        "Completed",
    ];
    match name.split(' ').next() {
        Some("record") => *nth == 1 && milestones.iter().any(|it| name.ends_with(it)),
        Some("report" | "label" | "nudge") => false,
        // These records follow a binding, and may come before or after the run.
        Some("mark") if name.ends_with("/machine") || name.ends_with("/disk") => false,
        // The owner may be quicker.
        Some("POST") if name.ends_with("claims") => false,
        // So may another test's reseat: any instance takes the mark off a spare that has bound.
        Some("unmark") => clean.flow.name != "in place",
        _ => true,
    }
}

fn cases(clean: &'static Clean, mishap: Mishap) -> Vec<Case> {
    // The webhook makes this write, and fails open if it is held up: tests/faults/races.rs.
    let is_in_review = |it: &Point| clean.flow.name == "drain" && it.0 == "open the operation";
    let held = clean.points.iter().filter(|it| !is_in_review(it));
    let points: Vec<_> = match mishap {
        Mishap::LoseReply | Mishap::Answer(_) => clean.points.iter().collect(),
        Mishap::KillBefore | Mishap::KillAfter => held.collect(),
        // Noticing one takes reseat most of a minute.
        Mishap::BreakWatches(Break::BlackHole) => vec![turning_point(clean)],
        _ => held.filter(|it| is_vital(clean, it)).step_by(3).collect(),
    };
    (points.into_iter().map(|it| Case(clean, mishap, it))).collect()
}

/// The commit or, in a flow without an operation, the first write.
fn turning_point(clean: &Clean) -> &Point {
    let commit = clean.points.iter().find(|it| it.0.ends_with("Committed"));
    commit.unwrap_or(&clean.points[0])
}

fn run(series: impl Iterator<Item = Vec<Case>>) {
    let series: Vec<_> = series.filter(|it| !it.is_empty()).map(Series).collect();
    assert!(!series.is_empty(), "no case has such a name");
    let runs: usize = series.iter().map(|it| it.0.len()).sum();
    let struck: usize = side_by_side(&series, Series::run).iter().sum();
    eprintln!("{runs} runs ended well; the fault struck in {struck}");
}

#[test]
fn a_sample_of_faults_changes_no_outcome() {
    let seed: usize = env::var("FAULT_SEED").map_or(0, |it| it.parse().expect("a number"));
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let rank = |case: &Case| hasher.hash_one((seed, case.to_string()));
    // A black hole has a test of its own, which spends its minute beside this one.
    let quick = &MISHAPS[..MISHAPS.len() - 1];
    let mut mishaps = quick.iter().cycle().skip(seed % quick.len());
    run(CLEAN.iter().map(|clean| {
        let mishaps = mishaps.by_ref().take(SAMPLED_PER_FLOW);
        let pick = |mishap: &Mishap| cases(clean, *mishap).into_iter().min_by_key(rank);
        mishaps.filter_map(pick).collect()
    }));
}

#[test]
fn watches_that_fall_silent_in_a_replacement_are_given_up_and_opened_again() {
    let replace = CLEAN.iter().filter(|it| it.flow.name == "replace");
    run(replace.map(|it| cases(it, Mishap::BreakWatches(Break::BlackHole))));
}

#[test]
#[ignore = "runs some 3,100 cases; docs/evidence/safety.md has the command"]
fn no_fault_at_any_write_changes_the_outcome() {
    for Clean { flow, points, .. } in CLEAN.iter() {
        let names: Vec<_> = points.iter().map(Point::to_string).collect();
        eprintln!("{}, {} writes: {names:#?}", flow.name, points.len());
    }
    let wanted = env::var("FAULT_CASES").unwrap_or_default();
    let is_wanted = |case: &Case| wanted.split('|').any(|it| case.to_string().contains(it));
    let of = |mishap| CLEAN.iter().map(move |clean| cases(clean, mishap));
    let split = |cases: Vec<Case>| -> (Vec<_>, Vec<_>) {
        (cases.into_iter().filter(is_wanted)).partition(|case| is_vital(case.0, case.2))
    };
    let (vital, rest): (Vec<_>, Vec<_>) = MISHAPS.into_iter().flat_map(of).map(split).unzip();
    run(vital.into_iter().chain(rest));
}

#[test]
fn every_flow_outlasts_a_restart_of_the_api_server() {
    let (flows, cluster) = (&*CLEAN, Arc::new(Cluster::start().unwrap()));
    let (halted, is_back) = (AtomicUsize::new(0), AtomicBool::new(false));
    let halt = |rig: &Rig, trap: &Trap| {
        halted.fetch_add(1, SeqCst);
        eventually("the API server is back", || is_back.load(SeqCst));
        trap.decide(Fate::HangUp);
        rig.linger();
    };
    thread::scope(|scope| {
        for clean in flows {
            let setup = Setup::new(cluster.clone(), RESEAT.as_ref());
            scope.spawn(move || {
                let (t, write) = (rig::bare(setup), (Moment::After, turning_point(clean)));
                assert!(Stage::build(clean.flow, &t).repeat(clean, write, None, halt));
            });
        }
        eventually("every flow is under way", || {
            halted.load(SeqCst) == flows.len()
        });
        cluster.restart_api_server().unwrap();
        is_back.store(true, SeqCst);
    });
}
