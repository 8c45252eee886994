//! The flows of a whole set, of a wipe in place, and of hooks that act.

use super::flows::{Flow, Step, all_pvcs_have_size, has_succeeded, remove_leftovers};
use super::*;
use crate::roles::switch_over;
use crate::volumes::agent::{folder_of, is_empty};

pub const ROLL: Flow = Flow {
    name: "roll",
    build: |t| drop(t.pair(&["data"], json!({"maxUnavailable": 2}))),
    prepare: remove_leftovers,
    steps: &[Step(
        |t| drop(t.cli("roll db --yes --detach").ok()),
        has_succeeded,
    )],
    deletes: &[
        "PersistentVolumeClaim data-db-0",
        "PersistentVolumeClaim data-db-1",
        "Pod db-0",
        "Pod db-1",
    ],
    binds: &["data-db-0 to a new PV", "data-db-1 to a new PV"],
};

pub const EXPANSION: Flow = Flow {
    name: "expansion",
    build: |t| {
        t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
        t.pair(&["data"], json!({"move": "on-request"}));
    },
    prepare: remove_leftovers,
    steps: &[Step(grow, has_grown)],
    deletes: &[],
    binds: &[],
};

pub const IN_PLACE: Flow = Flow {
    name: "in place",
    build: |t| {
        let class = class(t, "wipe");
        t.create(t.host().volume("disk", &class));
        t.enforce(t.policy("db", json!({"replace": "on-request"})));
        t.deploy(t.stateful_set_on("db", 1, &class, &["data"]));
    },
    prepare: |t| {
        remove_leftovers(t);
        t.host().write("disks/disk/logs/today", "secret");
    },
    steps: &[Step(
        |t| drop(t.cli("replace db-0 --in-place --yes").ok()),
        is_wiped,
    )],
    deletes: &["PersistentVolumeClaim data-db-0", "Pod db-0"],
    binds: &["data-db-0 to the PV of data-db-0"],
};

pub const ACTIONS: Flow = Flow {
    name: "actions",
    build: with_actions,
    prepare: |t| {
        remove_leftovers(t);
        t.console().forget_runs();
        switch_over(t, "db-0", "db-1");
        t.until(POLICY, "db", "knows its primary", |policy| {
            policy["status"]["primaries"] == json!(["db-1"])
        });
    },
    steps: &[
        Step(
            |t| drop(t.label(POD, "db-1", TO_REPLACE, "true")),
            |t, seen| {
                rerun_unknown_action(t, seen);
                !t.console().runs_of("promote").is_empty()
            },
        ),
        Step(|t| switch_over(t, "db-1", "db-0"), has_acted),
    ],
    deletes: &["PersistentVolumeClaim data-db-1", "Pod db-1"],
    binds: &["data-db-1 to a new PV"],
};

const PROGRAMS: [&str; 3] = ["promote", "leave", "join"];

fn with_actions(t: &Rig) {
    t.allow_exec();
    for program in PROGRAMS {
        t.console().always(program, Ending::Exit(0, String::new()));
    }
    let action = |name, at| {
        let exec = json!({"command": [name], "target": "Peer", "timeout": "3s"});
        json!({"name": name, "at": at, "once": true, "exec": exec})
    };
    let spec = json!({
        "primary": {"switchover": {"exec": {"command": ["promote"], "timeout": "3s"}}},
        "hooks": [action("leave", "BeforeRemove"), action("join", "BeforeStart")],
    });
    t.pair(&["data"], spec);
}

/// Does what a person would. Each command ends at once, so none is still running.
fn rerun_unknown_action(t: &Rig, seen: &World) {
    for operation in seen.all(OPERATION) {
        let mut hooks = operation.items("/status/hooks").iter();
        if let Some(hook) = hooks.find(|hook| hook["run"]["lost"] == true) {
            // It is refused if reseat has just acted on an earlier one.
            t.cli(&format!("approve db-1 --rerun {}", hook.text("/name")));
        }
    }
}

/// Each action runs once. It runs twice only if a person asked for that, because a fault came
/// between the action and the record of its result.
fn has_acted(t: &Rig, seen: &World) -> bool {
    rerun_unknown_action(t, seen);
    if !has_succeeded(t, seen) {
        return false;
    }
    let approved = t.list(OPERATION)[0]["spec"]["approved"].to_string();
    for (program, hook) in PROGRAMS.into_iter().zip(["switchover", "leave", "join"]) {
        let runs = t.console().runs_of(program).len();
        let allowed = 1..=1 + usize::from(approved.contains(hook));
        assert!(
            allowed.contains(&runs),
            "{program} ran {runs} times, with the approvals {approved}"
        );
    }
    let runs: usize = PROGRAMS
        .map(|program| t.console().runs_of(program).len())
        .iter()
        .sum();
    assert!(runs <= PROGRAMS.len() + 1, "one fault repeated two actions");
    true
}

fn is_wiped(t: &Rig, seen: &World) -> bool {
    let has_ended = has_succeeded(t, seen);
    assert!(!has_ended || is_empty(folder_of(&t.get(VOLUME, &t.scoped("disk")))));
    has_ended
}

pub fn size_in_template(t: &Rig) -> String {
    let set = t.get(STATEFUL_SET, "db");
    set.text("/spec/volumeClaimTemplates/0/spec/resources/requests/storage")
        .into()
}

pub fn grow(t: &Rig) {
    let size: u32 = size_in_template(t).trim_end_matches("Gi").parse().unwrap();
    t.cli(&format!(
        "migrate sts/db --size {}Gi --yes --detach",
        size + 1
    ))
    .ok();
}

fn has_grown(t: &Rig, seen: &World) -> bool {
    has_succeeded(t, seen) && all_pvcs_have_size(t, "", &size_in_template(t))
}
