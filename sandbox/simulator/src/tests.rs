//! Runs ranges of seeds, and counts how many schedules reached what.

use std::collections::BTreeMap;
use std::ops::Range;

use super::invariants::Violation;
use super::schedule::Simulation;

type Schedule = fn(u64) -> (Simulation, Result<(), Violation>);

const QUICK: Range<u64> = 0..600;
const QUICK_MOVES: Range<u64> = 0..200;
const QUICK_ROLLS: Range<u64> = 0..200;
/// Writes that never cease would fill any screen.
const LONGEST_STORY: usize = 400;

/// What the schedules must reach, or else they prove little.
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
    "succeeded: an undo to a named volume",
    "succeeded: an undo without a pod",
    "succeeded: at a destination",
    "succeeded: on a chosen spare",
    "succeeded: with an expanded claim",
    "turned back: denied",
    "turned back: by itself",
    "rolled back: by a hand-over",
    "rolled back: no claim was deleted",
    "OwnerAbsent",
    "PolicyAbsent",
    "PeersDown",
    "went on after an absence",
    "commit: on request",
    "commit: by label",
    "commit: by eviction",
    "commit: node lost",
    "commit: node retired",
    "sent back to Queued",
    "volume restored",
    "volume wiped",
    "volume offered again",
    "volume reclaimed",
    "StorageShared",
    "VolumeBorrowed",
    "MachineChanged",
    "opened volume locked again",
    "machine replaced under a released volume",
    "fault: crash",
    "fault: two leaders",
    "fault: reply lost",
    "fault: late write applied",
    "fault: watch stalled",
];

const MOVES_MUST_REACH: &[&str] = &[
    "moved: live",
    "moved: cold",
    "moved: without a pod",
    "moved: off a retired node",
    "commit: by label",
    "move given up early",
    "move turned back",
    "move turned back: cold",
    "move turned back: once verified",
    "move turned back: its pause was too long",
    "movers: running",
    "movers: failed",
    "movers: unreachable",
    "MoverFailed",
    "volume wiped",
    "fault: crash",
    "fault: two leaders",
    "fault: late write applied",
    "fault: watch stalled",
];

const ROLLS_MUST_REACH: &[&str] = &[
    "commit: a later member of a roll",
    "commit: the undo of a roll",
    "RollStopped",
    "succeeded: a move",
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

/// Returns how many schedules reached each thing. Panics with the story of the shortest failure.
fn play(schedule: Schedule, seeds: Range<u64>) -> BTreeMap<&'static str, u64> {
    let (mut reached, mut failures) = (BTreeMap::new(), Vec::new());
    for seed in seeds {
        let played = std::panic::catch_unwind(|| schedule(seed));
        let (Simulation { around, .. }, outcome) =
            played.unwrap_or_else(|_| panic!("RESEAT_SEEDS={seed} panics"));
        let mut things: Vec<_> = around.story.notes.iter().map(|note| note.1).collect();
        things.sort_unstable();
        things.dedup();
        things.extend(around.story.reasons.iter().map(|reason| reason.as_str()));
        things
            .into_iter()
            .for_each(|thing| *reached.entry(thing).or_default() += 1);
        *reached.entry("(changes in all)").or_default() += around.cluster.store.revision() as u64;
        failures.extend(
            outcome
                .err()
                .map(|it| (around.cluster.store.revision(), seed, it)),
        );
    }
    failures.sort_by_key(|failure| (failure.0, failure.1));
    let Some((_, seed, _)) = failures.first() else {
        return reached;
    };
    let (Simulation { around, .. }, _) = schedule(*seed);
    let story = around.story.tell(&around.cluster.store);
    let story: Vec<&str> = story.lines().take(LONGEST_STORY).collect();
    let list = failures.iter().take(40).map(|(_, seed, it)| {
        format!(
            "RESEAT_SEEDS={seed} breaks \"{}\": {}\n",
            it.promise, it.detail
        )
    });
    panic!(
        "{:?}\n{}\n{} schedules fail. The first of these is told above:\n{}",
        around.cluster.scenario,
        story.join("\n"),
        failures.len(),
        list.collect::<String>()
    );
}

#[test]
fn random_schedules_keep_every_promise() {
    check(Simulation::play, QUICK, MUST_REACH);
}

#[test]
fn random_moves_keep_every_promise() {
    check(Simulation::play_move, QUICK_MOVES, MOVES_MUST_REACH);
}

#[test]
fn random_rolls_keep_every_promise() {
    check(Simulation::play_roll, QUICK_ROLLS, ROLLS_MUST_REACH);
}

fn check(schedule: Schedule, quick: Range<u64>, must_reach: &[&str]) {
    let seeds = chosen_seeds().unwrap_or(quick.clone());
    let reached = play(schedule, seeds.clone());
    println!("Of the schedules {seeds:?}, so many reached each of these:");
    reached
        .iter()
        .for_each(|(thing, count)| println!("{count:10} {thing}"));
    if seeds.end - seeds.start >= quick.end {
        let missed: Vec<_> = must_reach
            .iter()
            .filter(|thing| !reached.contains_key(*thing))
            .collect();
        assert!(missed.is_empty(), "no schedule reached {missed:?}");
    }
}

#[test]
fn a_seed_replays_its_schedule() {
    let story = |seed| {
        let (Simulation { around, .. }, _) = Simulation::play(seed);
        around.story.tell(&around.cluster.store)
    };
    assert_eq!(story(1), story(1));
    assert_ne!(story(1), story(2));
}
