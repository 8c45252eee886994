//! Does what each cell of the table in `docs/owners.md` says.

use std::collections::BTreeMap;

use super::*;

const PAGE: &str = include_str!("../../docs/owners.md");

/// Each row's first cell, and its other cells.
fn table() -> BTreeMap<&'static str, [&'static str; 4]> {
    let cells = |line: &'static str| -> Vec<_> {
        line.trim_matches('|').split('|').map(str::trim).collect()
    };
    let mut lines = PAGE.lines().filter(|line| line.starts_with('|')).map(cells);
    assert_eq!(
        lines.next().unwrap(),
        ["Owner", "Replace", "Move", "Undo", "The budget counts"]
    );
    lines
        .skip(1)
        .map(|row| (row[0], row[1..].try_into().unwrap()))
        .collect()
}

/// Creates a workload of this name with so many pods, each of which mounts one claim.
type Create = fn(&Fixture, &str, usize);

macro_rules! rows {
    ($($test:ident: $owner:literal => $create:expr,)*) => {
        $(#[test]
        fn $test() {
            check_row($owner, $create);
        })*

        #[test]
        fn every_row_has_its_test() {
            let mut tested = [$($owner),*];
            tested.sort_unstable();
            assert_eq!(table().into_keys().collect::<Vec<_>>(), tested);
        }
    };
}

rows! {
    a_stateful_set: "StatefulSet" => |t, name, pods| _ = t.create(t.stateful_set(name, pods)),
    an_advanced_set: "Advanced StatefulSet" => |t, name, pods| _ = t.create(kruise_set(t, ADVANCED_SET, name, pods)),
    a_pod_set: "StrimziPodSet" => |t, name, pods| _ = t.create(pod_set(t, name, pods, &["data"], &[])),
    a_clone_set: "CloneSet" => |t, name, pods| _ = t.create(kruise_set(t, CLONE_SET, name, pods)),
    a_deployment: "Deployment" => deployment,
    a_job: "Job" => job,
    no_owner: "None" => bare_pods,
}

fn deployment(t: &Fixture, name: &str, pods: usize) {
    t.create(t.claim(name));
    let template = json!({"spec": t.pod("", name, &[name])["spec"]});
    t.create(
        t.deployment(name, pods)
            .with_spec(json!({"template": template})),
    );
}

fn job(t: &Fixture, name: &str, pods: usize) {
    t.create(t.claim(name));
    t.create(t.job(name, &[name]).with_spec(json!({"parallelism": pods})));
}

fn bare_pods(t: &Fixture, name: &str, pods: usize) {
    t.create(t.claim(name));
    for n in 0..pods {
        t.create(t.pod(&format!("{name}-{n}"), name, &[name]));
    }
}

fn check_row(owner: &str, create: Create) {
    let [replace, moving, undo, budget] = table()[owner];
    let t = fixture();
    let _operators = Operators::start(&t);
    for (name, pods) in [("db", 1), ("sick", 2), ("short", 2)] {
        allow_all(&t, name);
        create(&t, name, pods);
    }
    let first = Replica::now(&t);
    fill(&t, &first.claim);

    if let Some(moved) = attempt(&t, "move", "Move", moving) {
        assert!(moved.volume != first.volume && is_filled(&t, &moved.claim));
    }
    if let Some(replaced) = attempt(&t, "replace", "Replace", replace) {
        assert!(!is_filled(&t, &replaced.claim));
    }
    let last = Replica::now(&t);
    if let Some(undone) = attempt(&t, "undo", "Restore", undo) {
        assert!(undone.volume != last.volume && is_filled(&t, &undone.claim));
    }

    let (sick, short) = (await_pods(&t, "sick", 2), await_pods(&t, "short", 2));
    t.set_healthy(&sick[1], false);
    let counts_unready = is_held_by_budget(&t, &sick[0]);
    lose_for_good(&t, &short[1]);
    let counted = match (counts_unready, is_held_by_budget(&t, &short[0])) {
        (true, true) => "Unready and missing pods",
        (true, false) => "Unready pods",
        (false, true) => "Missing pods",
        (false, false) => "Nothing",
    };
    assert_eq!(counted, budget);
}

/// The one pod of `db`.
struct Replica {
    pod: Value,
    claim: String,
    volume: String,
}

impl Replica {
    #[track_caller]
    fn now(t: &Fixture) -> Self {
        let pod = await_pods(t, "db", 1).remove(0);
        let claim = t.get(
            CLAIM,
            pod.text("/spec/volumes/0/persistentVolumeClaim/claimName"),
        );
        let (claim, volume) = (claim.name().into(), claim.volume().into());
        Self { pod, claim, volume }
    }
}

/// The replica afterwards, or None if the cell promises a refusal and that came.
#[track_caller]
fn attempt(t: &Fixture, command: &str, action: &str, cell: &str) -> Option<Replica> {
    let before = Replica::now(t);
    if cell == "Yes" {
        run(t, &format!("{command} {}", before.pod.name()));
        return Some(Replica::now(t));
    }
    let reason = refusal(t, t.operation(action, &before.pod));
    assert_eq!(format!("No: `{reason}`"), cell, "{command}");
    assert!(t.survives(&before.pod) && Replica::now(t).volume == before.volume);
    None
}

#[track_caller]
fn is_held_by_budget(t: &Fixture, pod: &Value) -> bool {
    // reseat sees a label only after every earlier change to a pod.
    let operation = t.request(POD, pod.name(), TO_DELETE);
    let is_held = |op: &Value| op.reason() == "BudgetExceeded";
    is_held(
        &t.until(OPERATION, operation.name(), "waits or commits", |op| {
            is_held(op) || op["status"]["committedAt"].is_string()
        }),
    )
}
