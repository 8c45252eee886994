//! Runs ranges of seeds, and counts how many schedules reach each situation.

use std::collections::BTreeMap;
use std::ops::Range;

use super::invariants::Violation;
use super::schedule::Simulation;

type Schedule = fn(u64) -> (Simulation, Result<(), Violation>);

const QUICK: Range<u64> = 0..600;
const QUICK_MOVES: Range<u64> = 0..300;
const QUICK_ROLLS: Range<u64> = 0..200;
const QUICK_SIZES: Range<u64> = 0..150;
/// Limits the output of a schedule that never stops writing.
const MAX_JOURNAL_LINES: usize = 400;

/// Situations that the quick schedules must reach. Otherwise their invariants would pass untested.
const MUST_REACH: &[&str] = &[
    "IsPrimary",
    "LastCopy",
    "commit: a former primary",
    "commit: an approved primary",
    "commit: an approved last copy",
    "sent back to Queued: a new primary",
    "CannotHandOver",
    "RehearsalFailed",
    "succeeded: an undo",
    "succeeded: an undo to a named PV",
    "succeeded: an undo without a pod",
    "succeeded: at a destination",
    "succeeded: on a chosen spare",
    "succeeded: with an expanded PVC",
    "rollback started: after a denial",
    "rollback started: automatically",
    "rolled back: by a hand-over",
    "rolled back: no PVC was deleted",
    "OwnerAbsent",
    "PolicyAbsent",
    "PeersDown",
    "continued after an absence",
    "commit: on request",
    "commit: by label",
    "commit: by eviction",
    "commit: node lost",
    "commit: node retired",
    "sent back to Queued",
    "PV restored",
    "PV wiped",
    "PV offered again",
    "PV reclaimed",
    "StorageShared",
    "VolumeBorrowed",
    "MachineChanged",
    "edited claimRef restored",
    "machine replaced under a released PV",
    "fault: crash",
    "fault: two leaders",
    "fault: reply lost",
    "fault: late write applied",
    "fault: watch stalled",
];

const MOVES_MUST_REACH: &[&str] = &[
    "PVC bound in a hand-over",
    "moved: live",
    "moved: cold",
    "moved: without a pod",
    "moved: off a retired node",
    "commit: by label",
    "move cancelled before the commit",
    "move rolled back",
    "move rolled back: cold",
    "move rolled back: once verified",
    "move rolled back: its pause was too long",
    "move rolled back: after its hand-over",
    "new PVC proved unused",
    "rollback failed: the copy may be used",
    "new PV found not empty",
    "field managers restored",
    "ClaimHeld",
    "movers: running",
    "movers: failed",
    "movers: unreachable",
    "MoverFailed",
    "PV wiped",
    "fault: crash",
    "fault: two leaders",
    "fault: late write applied",
    "fault: watch stalled",
];

const ROLLS_MUST_REACH: &[&str] = &[
    "commit: a later member of a roll",
    "commit: the undo of a roll",
    "RollStopped",
    "succeeded: a migration",
    "succeeded: a migration to empty PVs",
    "succeeded: a migration that also expands",
    "succeeded: an expansion",
    "PVC expanded",
    "succeeded: in place",
    "rolled back: in place",
    "action",
    "action: run again",
    "HookOutcomeUnknown",
    "action: switchover",
    "action: on cancel",
    "fault: crash",
    "fault: two leaders",
];

const SIZES_MUST_REACH: &[&str] = &[
    "as declared: in place",
    "as declared: by a move",
    "grown: in place",
    "grown: by a move",
    "succeeded: an undo",
    "TriggerCleared",
    "fault: crash",
    "fault: two leaders",
];

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("RESEAT_SEEDS").ok()?;
    let number = |text: &str| {
        text.parse::<u64>()
            .expect("RESEAT_SEEDS is a number, or a range such as 0..1000")
    };
    Some(match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    })
}

/// Returns how many schedules reached each situation. Panics with the journal of the shortest failure.
fn run_seeds(schedule: Schedule, seeds: Range<u64>) -> BTreeMap<&'static str, u64> {
    let (mut reached, mut failures) = (BTreeMap::new(), Vec::new());
    for seed in seeds {
        let result = std::panic::catch_unwind(|| schedule(seed));
        let (Simulation { around, .. }, outcome) =
            result.unwrap_or_else(|_| panic!("RESEAT_SEEDS={seed} panics"));
        let mut situations: Vec<_> = around.story.notes.iter().map(|note| note.1).collect();
        situations.sort_unstable();
        situations.dedup();
        situations.extend(around.story.reasons.iter().map(|reason| reason.as_str()));
        situations
            .into_iter()
            .for_each(|situation| *reached.entry(situation).or_default() += 1);
        *reached.entry("(total changes)").or_default() += around.cluster.store.revision() as u64;
        failures.extend(
            outcome
                .err()
                .map(|violation| (around.cluster.store.revision(), seed, violation)),
        );
    }
    failures.sort_by_key(|failure| (failure.0, failure.1));
    let Some((_, seed, _)) = failures.first() else {
        return reached;
    };
    let (Simulation { around, .. }, _) = schedule(*seed);
    let story = around.story.tell(&around.cluster.store);
    let story: Vec<&str> = story.lines().take(MAX_JOURNAL_LINES).collect();
    let list = failures.iter().take(40).map(|(_, seed, violation)| {
        format!(
            "RESEAT_SEEDS={seed} breaks \"{}\": {}\n",
            violation.promise, violation.detail
        )
    });
    panic!(
        "{:?}\n{}\n{} schedules fail. The journal above is that of the first:\n{}",
        around.cluster.scenario,
        story.join("\n"),
        failures.len(),
        list.collect::<String>()
    );
}

#[test]
fn random_schedules_keep_every_promise() {
    check(Simulation::run_seed, QUICK, MUST_REACH);
}

#[test]
fn random_moves_keep_every_promise() {
    check(Simulation::run_move_seed, QUICK_MOVES, MOVES_MUST_REACH);
}

#[test]
fn random_rolls_keep_every_promise() {
    check(Simulation::run_roll_seed, QUICK_ROLLS, ROLLS_MUST_REACH);
}

#[test]
fn random_sizes_keep_every_promise() {
    check(Simulation::run_size_seed, QUICK_SIZES, SIZES_MUST_REACH);
}

fn check(schedule: Schedule, quick: Range<u64>, must_reach: &[&str]) {
    let seeds = chosen_seeds().unwrap_or(quick.clone());
    let reached = run_seeds(schedule, seeds.clone());
    println!("How many of the schedules {seeds:?} reached each situation:");
    reached
        .iter()
        .for_each(|(situation, count)| println!("{count:10} {situation}"));
    if seeds.end - seeds.start >= quick.end {
        let missed: Vec<_> = must_reach
            .iter()
            .filter(|situation| !reached.contains_key(*situation))
            .collect();
        assert!(missed.is_empty(), "no schedule reached {missed:?}");
    }
}

#[test]
fn a_seed_replays_its_schedule() {
    let story = |seed| {
        let (Simulation { around, .. }, _) = Simulation::run_seed(seed);
        around.story.tell(&around.cluster.store)
    };
    assert_eq!(story(1), story(1));
    assert_ne!(story(1), story(2));
}
