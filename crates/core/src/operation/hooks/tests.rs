use serde_json::{Value, json};

use super::Hooks;
use crate::operation::decide_operation;
use crate::testing::builder::{Builder, NAMESPACE, NOW, unready};
use crate::world::views::Pod;
use crate::world::{Effect, HookOutcome, HookResult, Inputs, Kind, Settings, Step};
use reseat_api::{Duration, HookPoint, HookState, OperationStatus, keys};

/// An operation that has its slot, and is at this hook.
fn at_hook(mut hook: Value) -> Builder {
    (hook["name"], hook["at"]) = ("go".into(), "BeforeDrain".into());
    let slot = json!({"operation": "ask", "uid": "uid-ask", "pod": "db-1"});
    let policy = json!({"spec": {"hooks": [hook]}, "status": {"slots": [slot]}});
    let asked = Builder::database(3)
        .patch(Kind::Policy, "db", policy)
        .operation("ask", "Replace", "db-1");
    let pinned = json!({"status": written(&asked)});
    asked.patch(Kind::Operation, "ask", pinned)
}

fn written(builder: &Builder) -> Option<OperationStatus> {
    match builder
        .decide(|inputs| decide_operation(inputs, NAMESPACE, "ask"))
        .step
    {
        Step::Act(Effect::SetOperationStatus(_, status), _) => Some(*status),
        _ => None,
    }
}

#[test]
fn the_hook_that_holds_goes_into_status_in_the_same_write_as_its_reason() {
    let (approval, http) = (
        json!({"approval": {}}),
        json!({"http": {"port": 80, "path": "/"}}),
    );
    let action = json!({"once": true, "exec": {"command": ["go"]}});
    for (hook, has_address, reason, state) in [
        (&approval, true, "ApprovalNeeded", HookState::ApprovalNeeded),
        (&http, true, "HookPending", HookState::Pending),
        (&http, false, "HookFailed", HookState::Failed),
        (&action, true, "HookPending", HookState::Running),
        (&action, false, "HookFailed", HookState::Failed),
    ] {
        let address = json!({"status": {"podIP": has_address.then_some("192.0.2.1")}});
        let builder = at_hook(hook.clone()).patch(Kind::Pod, "db-1", address);
        let status = written(&builder).unwrap();
        assert_eq!((&*status.reason, status.hooks[0].state), (reason, state));
        let recorded = builder.patch(Kind::Operation, "ask", json!({"status": status}));
        assert_eq!(written(&recorded), None);
    }
}

#[test]
fn an_approval_that_no_longer_holds_leaves_the_status() {
    let held = json!({"status": {"hooks": [{"name": "go", "state": "ApprovalNeeded"}]}});
    for spec in [json!({"approved": ["go"]}), json!({"cancel": true})] {
        let builder = at_hook(json!({"approval": {}}))
            .patch(Kind::Operation, "ask", held.clone())
            .patch(Kind::Operation, "ask", json!({"spec": spec}));
        assert_eq!(written(&builder).unwrap().hooks, []);
    }
}

#[test]
#[rustfmt::skip]
fn an_action_starts_again_only_once_it_cannot_be_running() {
    let containers = json!({"spec": {"containers": [{"name": "db"}, {"name": "proxy"}]}});
    let builder = at_hook(json!({"once": true, "exec": {"command": ["go"], "target": "Peer"}})).patch(Kind::Pod, "db-0", containers);
    let recorded = |hook: Value| {
        let mut status = json!(written(&builder));
        json_patch::merge(&mut status["hooks"][0], &hook);
        builder.clone().patch(Kind::Operation, "ask", json!({"status": status}))
    };
    let running = || recorded(json!({}));
    let lost = |state: &str| recorded(json!({"state": state, "run": {"lost": true}}));
    let gone = |cluster: Builder| cluster.patch(Kind::Pod, "db-0", json!({"metadata": {"uid": "later"}}));
    let restarted = |cluster: Builder, name: &str| cluster.patch(Kind::Pod, "db-0", json!({"status": {"containerStatuses": [{"name": name, "restartCount": 1}]}}));
    let approved = |cluster: Builder, entry: &str| cluster.patch(Kind::Operation, "ask", json!({"spec": {"approved": [entry]}}));
    let is_off = json!({"spec": {"taints": [{"key": keys::OUT_OF_SERVICE, "effect": "NoExecute"}]}});
    let (waits, unknown) = ("waits: HookPending", "unknown");
    for (name, cluster, leader, is_late, expected) in [
        ("recorded", running(), "yet to call", false, "call-hook"),
        ("never called", running(), "yet to call", true, "Failed"),
        ("restarted before the call", restarted(running(), "db"), "yet to call", false, "Failed"),
        ("in flight", running(), "calling", false, waits),
        ("late", running(), "calling", true, "Overdue"),
        ("a restart is reported late", restarted(running(), "db"), "calling", false, waits),
        ("its pod has stopped", gone(running()), "calling", false, "Failed"),
        ("its node is not Ready", gone(running()).patch(Kind::Node, "node-0", unready()), "calling", false, unknown),
        ("its node is deleted", gone(running()).without(Kind::Node, "node-0"), "calling", false, unknown),
        ("its node is off", gone(running()).patch(Kind::Node, "node-0", unready()).patch(Kind::Node, "node-0", is_off), "calling", false, "Failed"),
        ("a new leader", running(), "later", false, unknown),
        ("past its timeout", lost("Running"), "later", true, unknown),
        ("overdue", recorded(json!({"state": "Overdue"})), "later", true, unknown),
        ("release 0.2.0 was about to retry", lost("Failed"), "later", true, unknown),
        ("its pod has stopped since", gone(lost("Running")), "later", true, "Failed"),
        ("its container restarted", restarted(lost("Running"), "db"), "later", true, "Failed"),
        ("another container restarted", restarted(lost("Running"), "proxy"), "later", true, unknown),
        ("it is to run again", approved(lost("Running"), "reseat.dev/rerun/go/1"), "later", true, "Failed"),
        ("an earlier run was", approved(lost("Running"), "reseat.dev/rerun/go/0"), "later", true, unknown),
        ("it is done", approved(lost("Running"), "go"), "later", true, "Skipped"),
        ("that was taken back", lost("Skipped"), "later", true, unknown),
    ] {
        let mut world = cluster.world();
        match leader {
            "calling" => _ = world.hook_calls.insert(("uid-ask".into(), "go".into()), 1),
            "later" => world.leading_since = NOW,
            _ => {}
        }
        let inputs = Inputs {
            world: &world,
            settings: &Settings::default(),
            now: Duration::seconds(if is_late { 60 } else { 59 }).after(NOW),
        };
        let decision = decide_operation(inputs, NAMESPACE, "ask");
        let outcome = match &decision.step {
            Step::Act(Effect::SetOperationStatus(_, status), _) if status.hooks[0].is_outcome_unknown() => unknown.into(),
            Step::Act(Effect::SetOperationStatus(_, status), _) => format!("{:?}", status.hooks[0].state),
            _ => decision.outcome(),
        };
        assert_eq!(outcome, expected, "{name}");
    }
}

#[test]
fn a_pass_lasts_longer_only_by_the_time_that_the_other_questions_take() {
    let question = |name| json!({"name": name, "at": "BeforeDrain", "exec": {"command": ["go"], "timeout": "1h"}});
    let hooks = json!({"spec": {"hooks": [question("first"), question("second")]}});
    let builder = at_hook(question("first")).patch(Kind::Policy, "db", hooks);
    for (age, second_took, is_asked_again) in [
        (14, Some(0), false),
        (16, Some(0), true),
        (44, Some(30), false),
        (46, Some(30), true),
        (3000, None, false),
    ] {
        let (mut world, now) = (builder.world(), Duration::seconds(age).after(NOW));
        let key = |name: &str| ("uid-ask".into(), name.into());
        let passed = |at, took| HookResult {
            at,
            attempt: 1,
            subject: builder
                .world()
                .get::<Pod>(NAMESPACE, "db-1")
                .unwrap()
                .meta
                .uid
                .clone(),
            failures: 0,
            outcome: HookOutcome {
                took: std::time::Duration::from_secs(took),
                ..HookOutcome::default()
            },
        };
        world.hook_results.insert(key("first"), passed(NOW, 0));
        match second_took {
            Some(took) => _ = world.hook_results.insert(key("second"), passed(now, took)),
            None => _ = world.hook_calls.insert(key("second"), 1),
        }
        let hooks = Hooks {
            inputs: Inputs {
                world: &world,
                settings: &Settings::default(),
                now,
            },
            operation: world.get(NAMESPACE, "ask").unwrap(),
            policy: world.get(NAMESPACE, "db").unwrap(),
            pod: world.get(NAMESPACE, "db-1"),
            is_pod_dead: false,
        };
        let call = hooks
            .holding(HookPoint::BeforeDrain)
            .and_then(|hold| hold.call);
        assert_eq!(
            call.is_some_and(|call| call.hook == "first"),
            is_asked_again,
            "{age}"
        );
    }
}
