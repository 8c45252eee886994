//! What an exec hook runs, and what becomes of its exit code and its output.

use super::*;

#[test]
fn variables_are_replaced_and_a_hook_runs_only_for_its_actions() {
    let ((t, console), app) = (with_exec(), App::new());
    let command = [
        "ask",
        "$(RESEAT_NAMESPACE)/$(RESEAT_POD)",
        "$(RESEAT_ACTION) $(RESEAT_ORDINAL); $(date) &x=1",
    ];
    let hooks = [
        question("ask", "BeforeDrain", json!({"command": command})),
        question("never", "BeforeDrain", json!({})).with(json!({"actions": ["Move", "Delete"]})),
        app.hook(
            "get",
            "BeforeRemove",
            json!({"path": "/$(RESEAT_POD)?n=$(RESEAT_ORDINAL)"}),
        ),
    ];
    app.serve(&database(&t, json!({"hooks": hooks}))[1]);
    app.answer("/db-1?n=1", Answer::http(200, ""));
    console.always("ask", passes());

    let done = t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");

    let run = console.await_run("ask", 1);
    let pod = format!("{}/db-1", t.namespace);
    assert_eq!(run.command, ["ask", &pod, "Replace 1; $(date) &x=1"]);
    assert_eq!(
        (&*run.pod, &*run.container),
        ("db-1", t.get(POD, "db-1").text("/spec/containers/0/name"))
    );
    assert!(console.runs_of("never").is_empty());
    let ask = hook_status(&done, "ask");
    assert_eq!(
        (ask.text("/state"), &ask["exitCode"]),
        ("Passed", &json!(0))
    );
}

#[test]
fn output_is_hidden_unless_the_hook_asks_to_show_it() {
    let (t, console) = with_exec();
    let hook = |show| [question("ask", "BeforeDrain", json!({"showOutput": show}))];
    database(&t, json!({"hooks": hook(false)}));
    let output = format!("{}\nhunter2\x1b[2J", "early ".repeat(1000));
    console.always("ask", Ending::Exit(7, output));
    let operation = t.request(POD, "db-0", TO_REPLACE);

    await_message(&t, &operation, "it exited with 7 in pod db-0");
    let retried = t.until(OPERATION, operation.name(), "has tried again", |op| {
        hook_status(op, "ask")["attempts"].as_u64() >= Some(2)
    });
    let why = unwrapped(&t.cli("why db-0").stdout);
    assert!(why.contains("attempts, last exit code 7"), "{why}");
    let public = || format!("{} {}", json!(t.events(&operation)), t.reseat().log());
    assert!(!format!("{retried} {why} {}", public()).contains("hunter2"));

    t.patch(POLICY, "db", json!({"spec": {"hooks": hook(true)}}));
    let shown = t.until(OPERATION, operation.name(), "shows output", |op| {
        hook_status(op, "ask")["output"].is_string()
    });
    let shown = hook_status(&shown, "ask");
    let output = shown.text("/output");
    assert!(
        output.ends_with("early  hunter2 [2J") && output.len() <= 1000,
        "{output}"
    );
    assert!(!public().contains("hunter2"));
}

#[test]
fn a_hook_that_hangs_floods_or_names_no_container_holds_only_its_own_operation() {
    let (t, console) = with_exec();
    console.always("flood", Ending::Flood);
    console.always("fine", passes());
    let [hang, flood, lost, fine] = [
        ("hang", json!({"timeout": "1s"})),
        ("flood", json!({"timeout": "3s"})),
        ("lost", json!({"container": "sidecar"})),
        ("fine", json!({})),
    ]
    .map(|(name, exec)| {
        t.enforce(t.policy(
            name,
            json!({"hooks": [question(name, "BeforeDrain", exec)]}),
        ));
        t.deploy(t.stateful_set(name, 1));
        t.request(POD, &format!("{name}-0"), TO_DELETE)
    });

    t.await_phase(&fine, "Succeeded");
    for (operation, why) in [
        (&hang, "no answer within 1s"),
        (&flood, "after more than 1 MiB of output"),
        (&lost, "pod lost-0 has no container sidecar"),
    ] {
        assert_eq!(await_message(&t, operation, why).reason(), "HookFailed");
    }
    eventually("reseat hangs up on a question", || {
        console.await_run("hang", 1).is_hung_up()
    });
}

#[test]
fn check_hooks_runs_the_checks_of_a_draft_policy_and_no_action() {
    let (t, app) = (setup().without_reseat().start(), App::new());
    let console = Console::start(&t).unwrap();
    app.serve(&t.deploy(t.stateful_set("db", 2))[0]);
    app.answer("/web", Answer::http(200, ""));
    let hooks = [
        question("healthy", "BeforeDrain", json!({"target": "Peer"})),
        action("leave", "BeforeRemove", json!({})),
        question("rejoin", "OnCancel", json!({})),
        app.hook("web", "AfterReady", json!({})),
    ];
    let draft = t.policy("db", json!({"replace": "on-request", "hooks": hooks}));
    let file = t
        .cluster
        .scratch()
        .write(&t.scoped("draft.json"), draft.to_string())
        .unwrap();
    let plan = format!("plan --pod db-0 -f {}", file.display());

    let unasked = unwrapped(&t.cli(&plan).ok());
    assert!(unasked.contains("--clusterrole=reseat-"), "{unasked}");
    assert!(console.runs_of("healthy").is_empty());

    console.always("healthy", passes());
    let said = unwrapped(&t.cli(&format!("{plan} --check-hooks")).ok());
    assert!(
        said.contains(
            "healthy (BeforeDrain) passes in pod db-1 web (AfterReady) passes in pod db-0"
        ),
        "{said}"
    );

    console.always("healthy", Ending::Exit(2, String::new()));
    let failed = t.cli(&format!("{plan} --check-hooks -o json"));
    let report: Value = serde_json::from_str(&failed.stdout).unwrap();
    assert_eq!(
        (failed.code, &report["hookChecks"][0]["exitCode"]),
        (Some(3), &json!(2))
    );
    assert!(console.runs_of("leave").is_empty() && console.runs_of("rejoin").is_empty());
}

#[test]
fn check_hooks_gives_each_peer_a_turn() {
    let (t, app) = (setup().without_reseat().start(), App::new());
    let _console = Console::start(&t).unwrap();
    let pods = t.deploy(t.stateful_set("db", 4));
    pods.iter().for_each(|pod| app.serve(pod));
    let hooks = [app.hook("standby", "BeforeRemove", json!({"target": "Peer"}))];
    t.create(t.policy("db", json!({"replace": "on-request", "hooks": hooks})));
    let check = || t.cli("plan --pod db-0 --check-hooks");

    assert_eq!((check().code, app.calls().len()), (Some(3), 3));

    app.answer("db-2", Answer::http(200, ""));
    let said = unwrapped(&check().ok());
    assert!(said.contains("passes in pod db-2"), "{said}");
}
