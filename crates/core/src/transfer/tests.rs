//! What each answer of the movers leads to.

use serde_json::{Value, json};

use super::{PassState, Transfer, names};
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago};
use crate::world::views::Operation;
use crate::world::{Effect, Inputs, Kind, Next, Settings, Step, Verdict};
use reseat_api::mover::{Answer, Cause, End, Tally};
use reseat_api::{CopyStatus, Findings, OperationStatus, keys};

/// The copy's record after the answer, or the reason why the pass stalls or fails.
fn after(patch: Value, answer: Answer) -> Result<CopyStatus, String> {
    let copy =
        json!({"pass": 3, "passes": 2, "paired": true, "written": true, "updatedAt": ago(5)});
    let mut cluster = (Builder::database(2).operation("ask", "Move", "db-1"))
        .patch(
            Kind::Operation,
            "ask",
            json!({"status": {"phase": "Copying", "copy": copy}}),
        )
        .patch(Kind::Operation, "ask", patch);
    for end in End::BOTH {
        let name = names::pod_name(cluster.world().get(NAMESPACE, "ask").unwrap(), end);
        let owner = json!({"apiVersion": "reseat.dev/v1alpha1", "kind": "PodOperation", "name": "ask", "uid": "uid-ask", "controller": true});
        let pod = json!({
            "metadata": {"labels": {keys::MOVER: end.as_str()}, "ownerReferences": [owner]},
            "spec": {"nodeName": "node-0"},
            "status": {"phase": "Running", "podIP": "10.0.0.1"},
        });
        cluster = cluster.patch(Kind::Pod, &name, pod);
    }
    let (mut world, settings) = (cluster.world(), Settings::default());
    loop {
        let operation: &Operation = world.get(NAMESPACE, "ask").unwrap();
        let inputs = Inputs {
            world: &world,
            settings: &settings,
            now: NOW,
        };
        let transfer = Transfer {
            inputs,
            operation,
            copy: operation.copy().unwrap(),
        };
        let order = match transfer.follow_pass(None) {
            Ok(PassState::Busy(Next::Do(ask))) => match ask.step {
                Step::Act(Effect::Order(_, order), _) => order,
                other => panic!("{other:?}"),
            },
            Ok(PassState::Busy(Next::Record(edit, _))) => {
                let mut status = OperationStatus::default();
                edit(&mut status);
                return Ok(status.copy.unwrap());
            }
            Ok(PassState::Stalled(verdict, _)) => {
                return Err(format!("stalls {}", verdict.reason.as_str()));
            }
            Ok(_) => panic!("it does not use the answer"),
            Err(failure) => {
                return Err(format!("fails {}", Verdict::from(failure).reason.as_str()));
            }
        };
        world.hear(&order, answer.clone(), NOW);
    }
}

fn with_copy(copy: Value) -> Value {
    json!({"status": {"copy": copy}})
}

fn done(millis: u64, waited_millis: u64, unreadable: u64) -> Answer {
    let mut findings = Box::<Findings>::default();
    findings.unreadable.files = unreadable;
    let tally = Tally {
        millis,
        waited_millis,
        ..Tally::default()
    };
    Answer::Done {
        tally,
        digest: Some("digest".into()),
        findings,
    }
}

fn failed(cause: Cause) -> Answer {
    Answer::Failed {
        cause,
        message: "why".into(),
    }
}

#[test]
#[rustfmt::skip]
fn the_predicted_pause_has_the_reading_and_not_the_waits_for_the_rate_limit() {
    let rehash = |copy| json!({"spec": {"rehash": true}, "status": {"copy": copy}});
    for (name, patch, waited, expected) in [
        ("a pass over an earlier copy", json!({}), 0, (9000, None)),
        ("the first pass", with_copy(json!({"passes": 0})), 0, (0, None)),
        ("4 s were waits", json!({}), 4000, (5000, None)),
        ("it measures a rehash", rehash(json!({})), 0, (9000, Some(9000))),
        ("a rehash was measured", rehash(json!({"rehashMillis": 60_000})), 0, (60_000, Some(60_000))),
    ] {
        let copy = after(patch, done(9000, waited, 0)).unwrap();
        assert_eq!((copy.catch_up_millis, copy.rehash_millis), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_lost_connection_ends_a_move_only_if_its_passes_get_nowhere() {
    let gives_up = Err("fails MoverUnreachable".to_string());
    for (copy, expected) in [
        (json!({"failures": 5}), gives_up.clone()),
        (json!({"failures": 5, "doneBytes": 2, "failedAtBytes": 2}), gives_up.clone()),
        (json!({"failures": 5, "doneBytes": 3, "failedAtBytes": 2}), Ok(1)),
        (json!({"failures": 1, "last": true}), gives_up),
        (json!({"failures": 1, "last": true, "doneBytes": 1}), Ok(1)),
    ] {
        let next = after(with_copy(copy.clone()), failed(Cause::Disconnected));
        assert_eq!(next.map(|copy| copy.failures), expected, "{copy}");
    }
}

#[test]
#[rustfmt::skip]
fn a_copy_with_losses_gets_its_digest_only_with_a_persons_consent() {
    let (noted, stopped) = (json!({"last": true, "unreadable": {"files": 1}}), json!({"last": true, "unreadable": {"files": 1}, "stoppedAt": ago(1)}));
    let accepted = json!({"spec": {"approved": [keys::SKIP_UNREADABLE]}, "status": {"copy": stopped}});
    let warned = |last| with_copy(json!({"last": last, "unreadable": {}}));
    for (name, patch, answer, expected) in [
        ("a live pass", json!({}), done(1, 1, 1), "1 lost, digest false"),
        ("the errors have passed", with_copy(json!({"unreadable": {"files": 1}})), done(1, 1, 0), "0 lost, digest false"),
        ("the last pass", with_copy(json!({"last": true})), done(1, 1, 1), "1 lost, digest false"),
        ("no pod is down", with_copy(noted), done(1, 1, 1), "stalls Unreadable"),
        ("the pod is down", with_copy(stopped), done(1, 1, 1), "fails Unreadable"),
        ("accepted", accepted.clone(), done(1, 1, 1), "1 lost, digest true"),
        ("the whole volume", json!({}), failed(Cause::Unreadable), "0 lost, digest false"),
        ("the copy is kept", warned(false), failed(Cause::Unreadable), "stalls Unreadable"),
        ("in the last pass", warned(true), failed(Cause::Unreadable), "fails Unreadable"),
        ("even if accepted", accepted, failed(Cause::Unreadable), "fails Unreadable"),
    ] {
        let describe = |copy: CopyStatus| format!("{} lost, digest {}", copy.unreadable.unwrap().files, copy.digest.is_some());
        assert_eq!(after(patch, answer).map_or_else(|reason| reason, describe), expected, "{name}");
    }
}
