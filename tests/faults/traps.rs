//! The traps themselves. On a busy machine reseat loses its Lease and drops the requests that are
//! under way; here it is killed instead.

use super::*;

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_trap_catches_and_holds_a_request_whose_sender_has_exited() {
    let t = rig::bare(setup());
    let rig = Rig::start(&t, &[]);
    let pods = rig.pair(&["data"], json!({}));
    let [sent, applied] =
        [Moment::Before, Moment::After].map(|at| rig.trap(at, "record Draining", 1));
    let operation = t.create(t.operation("Replace", &pods[1]));
    let assert_stays_in = |phase: &str| {
        t.linger();
        assert_eq!(t.current(&operation).unwrap().phase(), phase);
    };
    sent.await_caught();

    rig.kill();
    rig.start_processes();
    assert_stays_in("Queued");

    rig.kill();
    drop(sent);
    applied.await_caught();
    rig.start_processes();
    assert_stays_in("Draining");

    drop(applied);
    t.await_phase(&operation, "Succeeded");
}
