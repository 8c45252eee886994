//! A command that reseat suggests works as it stands, from another default namespace too.

use super::*;

#[track_caller]
fn run_elsewhere(t: &Fixture, command: &str) {
    let cluster = &t.cluster;
    let kubeconfig = cluster.write_kubeconfig(&cluster.url(), cluster.admin_token(), "default");
    let folders = [cluster.programs().path("kubectl"), RESEAT.into()]
        .map(|path| path.parent().unwrap().to_owned());
    let mut shell = cluster.command("/bin/sh", &kubeconfig.unwrap());
    shell
        .args(["-c", command])
        .env("PATH", std::env::join_paths(folders).unwrap());
    Ran::from(&mut shell).ok();
}

/// Runs the first command that `why` suggests for the finding of this reason.
#[track_caller]
pub fn follow_advice(t: &Fixture, target: &str, reason: &str) {
    let why = report(t, &format!("why {target}"));
    let finding = why
        .items("/findings")
        .iter()
        .find(|finding| finding["reason"] == reason);
    let finding = finding.unwrap_or_else(|| panic!("no {reason} in {why:#}"));
    run_elsewhere(t, finding.text("/fixes/0/command"));
}

/// Runs the command that a message ends with.
#[track_caller]
pub fn run_suggested_command(t: &Fixture, message: &str) {
    let (_, command) = message.rsplit_once(": ").unwrap();
    assert!(
        command.starts_with("reseat ") || command.starts_with("kubectl "),
        "{message}"
    );
    run_elsewhere(t, command);
}

#[test]
fn the_commands_in_plans_status_and_events_complete_an_operation() {
    let t = fixture();
    let unreachable =
        json!({"name": "probe", "at": "BeforeDrain", "http": {"port": 1, "path": "/"}});
    let hooks = [unreachable, approval("dba", "BeforeRemove")];
    let primary = json!({"selector": {"matchLabels": {"role": "first"}}});
    let pods = database(&t, json!({"hooks": hooks, "primary": primary}));
    t.label(POD, "db-0", "role", "first");
    t.set_healthy(&pods[1], false);

    t.cli("pause db").ok();
    run_suggested_command(&t, report(&t, "status").text("/groups/0/warnings/0"));
    t.cli("pause --instance").ok();
    run_suggested_command(&t, report(&t, "plan --pod db-0").text("/pods/0/message"));
    t.cli("pause db").ok();
    let operation = t.create(t.operation("Replace", &pods[0]));

    for reason in [
        "Paused",
        "IsPrimary",
        "BudgetExceeded",
        "HookFailed",
        "ApprovalNeeded",
    ] {
        let message = t.await_reason(&operation, reason).message().to_owned();
        eventually("an Event says the same", || {
            t.events(&operation)
                .iter()
                .any(|event| event["message"] == message)
        });
        run_suggested_command(&t, &message);
    }
    t.await_phase(&operation, "Succeeded");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_commands_for_automation_and_a_cancelled_drain_work() {
    let t = setup().flags(&["--max-automatic-per-hour=0"]).start();
    let pods = database(&t, json!({"replace": "on-node-retire"}));
    t.label(NODE, pods[0].node(), "reseat.dev/retire", "true");
    t.cordon(pods[0].node());
    let first = t.await_reason(&t.await_operation(&pods[0]), "AutomationHalted");

    let why = report(&t, "why db-0");
    run_elsewhere(&t, why.text("/findings/0/fixes/1/command"));
    t.await_phase(&first, "Cancelled");
    let refusal = eventually("the drain is told of the cancel", || {
        t.evict("db-0")
            .err()
            .filter(|error| error.message.contains("was cancelled"))
    });
    run_suggested_command(&t, &refusal.message);

    t.await_gone(&first);
    let second = t.await_reason(&t.await_operation(&pods[0]), "AutomationHalted");
    run_suggested_command(&t, second.message());
    t.await_phase(&second, "Succeeded");
}

#[test]
fn cancel_is_not_offered_after_the_commit() {
    let t = fixture();
    let pods = database(&t, json!({"hooks": [approval("done", "AfterReady")]}));
    let following = spawn(&t, "replace db-0 -y --wait");
    t.await_reason(&t.await_operation(&pods[0]), "ApprovalNeeded");
    eventually("it has seen the wait", || {
        following.log().contains("--hook done")
    });

    following.signal(rustix::process::Signal::INT);

    assert_eq!(following.wait().code(), Some(130));
    assert_says(&following.log(), "reseat status --watch");
    for said in [following.log(), t.cli("why db-0").ok()] {
        assert!(!said.contains("reseat cancel"), "{said}");
    }
}

#[test]
fn the_hook_to_approve_is_read_from_the_status_whatever_the_message_says() {
    let t = setup().without_reseat().start();
    t.create(t.policy(
        "db",
        json!({"hooks": [approval("dba", "BeforeDrain"), approval("other", "BeforeDrain")]}),
    ));
    let operation = t.create(t.operation("Delete", &t.deploy(t.stateful_set("db", 1))[0]));
    let status = json!({
        "phase": "Queued", "policy": "db", "reason": "ApprovalNeeded",
        "message": "hook other waits: reseat approve db-0 --hook other",
        "hooks": [{"name": "dba", "state": "ApprovalNeeded"}],
    });
    t.patch_status(OPERATION, operation.name(), status);
    let approved = || t.get(OPERATION, operation.name())["spec"]["approved"].take();

    t.cli("approve db-0 --yes").ok();
    assert_eq!(approved(), json!(["dba"]));

    t.patch(
        OPERATION,
        operation.name(),
        json!({"spec": {"approved": null}}),
    );
    follow_advice(&t, "db-0", "ApprovalNeeded");
    assert_eq!(approved(), json!(["dba"]));
}
