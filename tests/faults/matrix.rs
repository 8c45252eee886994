//! Every write of every flow, times every fault. `FAULT_SEED` picks the sample; `FAULT_CASES`
//! narrows the whole matrix to the cases whose names contain one of its parts, separated by `|`.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use super::flows::{FLOWS, Flow};
use super::runner::{CleanRun, Failure, Point, Runner};
use super::*;

const QUICK_FAILURES: [Failure; 9] = [
    Failure::KillBefore,
    Failure::KillAfter,
    Failure::LoseReply,
    Failure::Answer(409),
    Failure::Answer(429),
    Failure::Answer(500),
    Failure::DelayWatches,
    Failure::BreakWatches(Break::Drop),
    Failure::BreakWatches(Break::Expire),
];
/// reseat takes most of a minute to notice this one.
const SILENT_WATCHES: Failure = Failure::BreakWatches(Break::BlackHole);
const SAMPLED_PER_FLOW: usize = 2;

/// A case mostly waits for the scheduler and the binder. `FAULT_JOBS` sets another number.
const JOBS: usize = 16;
/// Each reseat watches the whole cluster, so the cost of a case grows with this number.
const JOBS_PER_CLUSTER: usize = 4;
const CASES_PER_FIXTURE: usize = 30;

struct Case<'a>(&'a CleanRun, Failure, &'a Point);

impl Display for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?} at {}", self.0.flow, self.1, self.2)
    }
}

impl Case<'_> {
    /// Returns whether the fault was injected: a write that reports a wait is not in every run.
    fn run(&self, runner: &mut Runner) -> bool {
        let Self(clean, failure, point) = *self;
        eprintln!("begin {self}");
        let is_injected = runner.run_with(clean, failure, point);
        assert!(
            is_injected || !is_essential(point),
            "{self}: the write was never made"
        );
        eprintln!("{} {self}", if is_injected { "ok" } else { "missed" });
        is_injected
    }
}

/// Whether every run makes the write.
fn is_essential(Point(name, nth): &Point) -> bool {
    let milestones = [
        "Opened",
        "Started",
        "Committed",
        "Verified",
        "Removed",
        "Completed",
    ];
    match name.split(' ').next() {
        Some("record") => *nth == 1 && milestones.iter().any(|reason| name.ends_with(reason)),
        Some("report" | "label" | "nudge") => false,
        // These annotations follow a binding, and may come before or after the run.
        Some("mark") if name.ends_with("/machine") || name.ends_with("/disk") => false,
        // The StatefulSet may create the PVC first.
        Some("POST") if name.ends_with("claims") => false,
        _ => true,
    }
}

fn cases(clean: &CleanRun, failure: Failure) -> Vec<Case<'_>> {
    // The webhook makes this write, and fails open if it is held up: tests/faults/races.rs.
    let is_in_review =
        |point: &Point| clean.flow.name == "drain" && point.0 == "open the operation";
    let can_be_held = clean.points.iter().filter(|point| !is_in_review(point));
    let points: Vec<_> = match failure {
        Failure::LoseReply | Failure::Answer(_) => clean.points.iter().collect(),
        Failure::KillBefore | Failure::KillAfter => can_be_held.collect(),
        SILENT_WATCHES => vec![commit(clean)],
        _ => can_be_held
            .filter(|point| is_essential(point))
            .step_by(3)
            .collect(),
    };
    (points.into_iter().map(|point| Case(clean, failure, point))).collect()
}

/// The commit or, in a flow without an operation, the first write.
fn commit(clean: &CleanRun) -> &Point {
    let commit = clean
        .points
        .iter()
        .find(|point| point.0.ends_with("Committed"));
    commit.unwrap_or(&clean.points[0])
}

fn flow(name: &str) -> &'static Flow {
    FLOWS.iter().find(|flow| flow.name == name).unwrap()
}

/// Runs each flow without a fault, and then with a few.
fn run_sample(flows: &[&'static Flow]) {
    let seed = number_from_env("FAULT_SEED", 0);
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let rank = |case: &Case| hasher.hash_one((seed, case.to_string()));
    in_parallel(JOBS_PER_CLUSTER, flows, |_, flow| {
        let t = rig::bare(setup());
        let mut runner = Runner::new(flow, &t);
        let clean = runner.run_clean();
        let index = FLOWS
            .iter()
            .position(|other| other.name == flow.name)
            .unwrap();
        let first = (seed + index * SAMPLED_PER_FLOW) % QUICK_FAILURES.len();
        for &failure in QUICK_FAILURES
            .iter()
            .cycle()
            .skip(first)
            .take(SAMPLED_PER_FLOW)
        {
            if let Some(case) = cases(&clean, failure).into_iter().min_by_key(rank) {
                case.run(&mut runner);
            }
        }
    });
}

#[test]
fn a_sample_of_faults_changes_no_outcome() {
    run_sample(&["replace", "restore", "wipe", "live move"].map(flow));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_sample_of_faults_changes_the_outcome_of_no_flow() {
    run_sample(&Vec::from_iter(&FLOWS));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_watches_that_go_silent_in_a_replacement_are_opened_again() {
    let t = rig::bare(setup());
    let mut runner = Runner::new(flow("replace"), &t);
    let clean = runner.run_clean();
    Case(&clean, SILENT_WATCHES, commit(&clean)).run(&mut runner);
}

/// Cases of one flow.
struct Batch<'a>(&'a [Case<'a>]);

impl Display for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the batch from {}", self.0[0])
    }
}

impl Batch<'_> {
    /// For each case: whether the fault was injected, or None if the case failed. The cases share a
    /// fixture until one fails.
    fn run(&self, cluster: &Arc<Cluster>) -> Vec<Option<bool>> {
        let mut results = Vec::new();
        while let Some(next) = self.0.get(results.len()) {
            let run_the_rest = || {
                let t = rig::bare(setup_on(cluster));
                let mut runner = Runner::new(next.0.flow, &t);
                for case in &self.0[results.len()..] {
                    results.push(Some(case.run(&mut runner)));
                }
            };
            if catch_unwind(AssertUnwindSafe(run_the_rest)).is_err() {
                let failed = self.0.get(results.len()).expect("a case was running");
                eprintln!("FAILED {failed}");
                results.push(None);
            }
        }
        results
    }
}

fn setup_on(cluster: &Arc<Cluster>) -> Setup {
    Setup::new(cluster.clone(), RESEAT.as_ref())
}

#[test]
#[ignore = "slow: `.ci/long faults` runs it"]
fn no_fault_at_any_write_changes_the_outcome() {
    let jobs = number_from_env("FAULT_JOBS", JOBS);
    let start = |_| Arc::new(Cluster::start().unwrap());
    let clusters: Vec<_> = (0..jobs.div_ceil(JOBS_PER_CLUSTER)).map(start).collect();
    let cluster_of = |job: usize| &clusters[job / JOBS_PER_CLUSTER];
    let clean_runs = in_parallel(jobs, &FLOWS, |job, flow| {
        Runner::new(flow, &rig::bare(setup_on(cluster_of(job)))).run_clean()
    });

    let wanted = env::var("FAULT_CASES").unwrap_or_default();
    let is_wanted = |case: &Case| {
        wanted
            .split('|')
            .any(|part| case.to_string().contains(part))
    };
    let (mut total, mut cases_by_flow) = (0, Vec::new());
    for clean in &clean_runs {
        let names: Vec<_> = clean.points.iter().map(Point::to_string).collect();
        eprintln!("{}, {} writes: {names:#?}", clean.flow, names.len());
        let failures = QUICK_FAILURES.into_iter().chain([SILENT_WATCHES]);
        let mut all: Vec<_> = failures.flat_map(|failure| cases(clean, failure)).collect();
        total += all.len();
        all.retain(is_wanted);
        cases_by_flow.push(all);
    }
    let batches = cases_by_flow
        .iter()
        .flat_map(|all| all.chunks(CASES_PER_FIXTURE));
    let mut batches: Vec<_> = batches.map(Batch).collect();
    assert!(!batches.is_empty(), "no case has such a name");
    // With the longest first, the jobs end at about the same time.
    batches.sort_by_key(|Batch(cases)| std::cmp::Reverse(cases.len() * cases[0].0.points.len()));

    let started = Instant::now();
    let results = in_parallel(jobs, &batches, |job, batch| batch.run(cluster_of(job))).concat();
    let injected = results
        .iter()
        .filter(|result| **result == Some(true))
        .count();
    let (ran, minutes) = (results.len(), started.elapsed().as_secs_f64() / 60.0);
    eprintln!(
        "{ran} of {total} cases ran in {minutes:.1} minutes; {injected} met their fault and passed"
    );
    let cases = batches.iter().flat_map(|batch| batch.0).zip(&results);
    let failed = cases.filter(|(_, result)| result.is_none());
    let failed: Vec<_> = failed.map(|(case, _)| case.to_string()).collect();
    assert!(failed.is_empty(), "these failed: {failed:#?}");
}

/// Restarts the API server while each flow waits for the reply to its commit.
fn restart_api_server_during(flows: &[&'static Flow]) {
    let cluster = Arc::new(Cluster::start().unwrap());
    let (waiting, is_back) = (AtomicUsize::new(0), AtomicBool::new(false));
    let await_restart = |rig: &Rig, trap: &Trap| {
        waiting.fetch_add(1, SeqCst);
        eventually("the API server is back", || is_back.load(SeqCst));
        trap.decide(Handling::HangUp);
        rig.linger();
    };
    thread::scope(|scope| {
        for flow in flows {
            let setup = setup_on(&cluster);
            scope.spawn(move || {
                let t = rig::bare(setup);
                let mut runner = Runner::new(flow, &t);
                let clean = runner.run_clean();
                assert!(runner.run(&clean, (Moment::After, commit(&clean)), None, await_restart));
            });
        }
        eventually("every flow is at its commit", || {
            waiting.load(SeqCst) == flows.len()
        });
        cluster.restart_api_server().unwrap();
        is_back.store(true, SeqCst);
    });
}

#[test]
fn a_replacement_and_a_move_survive_a_restart_of_the_api_server() {
    restart_api_server_during(&[flow("replace"), flow("live move")]);
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_every_flow_survives_a_restart_of_the_api_server() {
    restart_api_server_during(&Vec::from_iter(&FLOWS));
}
