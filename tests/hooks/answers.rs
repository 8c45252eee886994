//! Answers that are wrong, slow or absent hold their own operation and no other.

use std::time::Duration;

use super::*;

const SECRET_TEXT: &str = "s3cr3t";

/// Running pods without an owner, under a policy that lets all of them go at once.
#[track_caller]
fn pods_with_hook(t: &Fixture, hook: Value, count: usize) -> Vec<Value> {
    t.enforce(t.policy("db", json!({"maxUnavailable": count, "hooks": [hook]})));
    let names: Vec<_> = (0..count).map(|n| format!("db-{n}")).collect();
    for name in &names {
        t.create(t.pod(name, "db", &[]));
    }
    names.iter().map(|name| t.await_ready(name)).collect()
}

#[test]
fn every_bad_answer_holds_the_operation_says_why_and_is_never_quoted() {
    let (t, app) = (fixture(), App::new());
    let good = r#"{"status": "green"}"#;
    let begun = format!("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{good}");
    let redirect = "HTTP/1.1 302 Found\r\nLocation: /good\r\nContent-Length: 0\r\n\r\n";
    let huge_head = format!(
        "HTTP/1.1 200 OK\r\nX: {}\r\n\r\n{good}",
        "x".repeat(2 << 20)
    );
    let json = |value: Value| Answer::http(200, &value.to_string());
    let cases = [
        (Answer::http(500, SECRET_TEXT), "the answer is 500"),
        (Answer::Raw(redirect.into()), "redirects are not followed"),
        (Answer::Withheld, "no answer within 2s"),
        (Answer::Stalled(begun.clone()), "no answer within 2s"),
        (Answer::Raw(begun), "the answer was cut short"),
        (Answer::Endless, "larger than 1 MiB"),
        (Answer::Raw(huge_head), "not HTTP"),
        (Answer::Raw(format!("{SECRET_TEXT}\r\n\r\n")), "not HTTP"),
        (Answer::http(200, SECRET_TEXT), "not JSON"),
        (Answer::http(200, &"[".repeat(100_000)), "not JSON"),
        (json(json!({SECRET_TEXT: 1})), "has no field \"status\""),
        (json(json!({"status": SECRET_TEXT})), "is not \"green\""),
    ];
    let http = json!({"timeout": "2s", "expect": {"field": "status", "equals": "green"}});
    let pods = pods_with_hook(&t, app.hook("check", "BeforeDrain", http), cases.len() + 1);
    app.answer("/good", Answer::http(200, good));
    let mut expected = Vec::new();
    for (pod, (answer, words)) in pods.iter().zip(cases) {
        app.serve(pod);
        app.answer(pod.name(), answer);
        expected.push(words);
    }
    // Nothing listens for the last pod.
    expected.push("cannot connect to port");

    let delete = |pod| t.create(t.operation("Delete", pod));
    let operations: Vec<_> = pods.iter().map(delete).collect();

    for (operation, words) in operations.iter().zip(expected) {
        let held = await_message(&t, operation, words);
        assert_eq!((held.phase(), held.reason()), ("Queued", "HookFailed"));
    }
    assert!(pods.iter().all(|pod| t.survives(pod)));
    assert!(app.calls().iter().all(|call| call.path == "/check"));
    let told = json!([t.list(OPERATION), t.list(EVENT), t.reseat().log()]);
    assert!(!told.to_string().contains(SECRET_TEXT));

    // A good answer or an approval unblocks the operation.
    app.answer("db-0", Answer::http(200, good));
    let skip = json!({"spec": {"approved": ["check"]}});
    t.patch(OPERATION, operations[1].name(), skip);
    t.await_phase(&operations[0], "Succeeded");
    t.await_phase(&operations[1], "Succeeded");
}

#[test]
fn retries_back_off() {
    let (t, app) = (fixture(), App::new());
    let pods = pods_with_hook(&t, app.hook("check", "BeforeDrain", json!({})), 1);
    app.serve(&pods[0]);
    t.request(POD, "db-0", TO_DELETE);

    // Each change to the pod makes reseat decide again, which must not make it call again.
    let mut changes = 0..;
    eventually("the hook was called three times", || {
        let change = changes.next().unwrap().to_string();
        t.label(POD, "db-0", "change", &change);
        app.calls().len() >= 3
    });

    let calls = app.calls();
    assert!(calls[1].at - calls[0].at >= Duration::from_secs(1));
    assert!(calls[2].at - calls[1].at >= Duration::from_secs(2));
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_slow_hooks_delay_no_other_operation_and_pass_when_they_answer() {
    /// One more than the operations that reseat decides at a time.
    const SLOW: usize = 17;
    let (t, app) = (fixture(), App::new());
    let hook = app.hook("slow", "BeforeDrain", json!({"timeout": "1m"}));
    let pods = pods_with_hook(&t, hook, SLOW);
    t.enforce(t.policy("other", json!({})));
    t.create(t.pod("other", "other", &[]));
    let other = t.await_ready("other");
    app.answer("/slow", Answer::Withheld);
    pods.iter().for_each(|pod| app.serve(pod));
    let delete = |pod| t.create(t.operation("Delete", pod));
    let operations: Vec<_> = pods.iter().map(delete).collect();
    eventually("every hook is being asked", || app.calls().len() >= SLOW);

    t.await_phase(&delete(&other), "Succeeded");

    assert_eq!(t.reseat().metric("reseat_hook_calls_total", &[]), 0.0);
    assert!(pods.iter().all(|pod| t.survives(pod)));
    app.answer("/slow", Answer::http(200, ""));
    for operation in &operations {
        t.await_phase(operation, "Succeeded");
    }
}
