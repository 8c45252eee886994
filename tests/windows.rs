//! Maintenance windows. The schedules themselves have table tests.

use jiff::{SignedDuration, Timestamp};

use crate::support::*;

/// A daily window that opens in about twelve hours, and that time.
pub fn closed() -> (Value, String) {
    let opening = Timestamp::now() + SignedDuration::from_hours(12);
    let schedule = opening.strftime("0 %-H * * *").to_string();
    let time = opening.strftime("%Y-%m-%dT%H:00:00Z").to_string();
    (json!([{"schedule": schedule, "duration": "1h"}]), time)
}

#[test]
fn a_serving_replica_waits_but_not_one_that_is_down_an_undo_or_an_approved_one() {
    let (t, (windows, time)) = (fixture(), closed());
    let pods = database(&t, json!({"windows": windows}));
    let plan = t.cli("plan --pod db-0").ok();
    assert!(
        plan.contains(&time) && plan.contains("Nothing blocks it"),
        "{plan}"
    );

    let waiting = t.await_reason(&t.request(POD, "db-0", TO_REPLACE), "OutsideWindow");
    assert!(waiting.message().contains(&time), "{}", waiting.message());

    t.set_healthy(&pods[1], false);
    t.await_phase(&t.request(POD, "db-1", TO_REPLACE), "Succeeded");
    t.cli("undo db-1 --yes --wait").ok();
    assert!(t.survives(&pods[0]));

    t.cli("approve db-0 --yes").ok();
    t.await_phase(&waiting, "Succeeded");
}

#[test]
fn a_move_copies_ahead_and_a_window_that_is_not_valid_stays_closed() {
    let (t, (windows, _)) = (fixture(), closed());
    let pod = database(&t, json!({"move": "on-request", "windows": windows})).remove(0);
    let operation = t.await_reason(&t.request(POD, "db-0", TO_MOVE), "OutsideWindow");
    assert_eq!(
        (operation.phase(), &operation["status"]["copy"]["warm"]),
        ("Copying", &json!(true))
    );

    let always = |zone| json!({"spec": {"windows": [{"schedule": "* * * * *", "duration": "1h", "timeZone": zone}]}});
    t.patch(POLICY, "db", always("Mars/Olympus"));
    t.await_reason(&operation, "InvalidWindow");
    t.until(POLICY, "db", "is not Ready", |policy| {
        policy.text("/status/conditions/0/reason") == "InvalidWindow"
    });
    assert!(t.survives(&pod));

    t.patch(POLICY, "db", always("Asia/Kolkata"));
    t.await_phase(&operation, "Succeeded");
}
