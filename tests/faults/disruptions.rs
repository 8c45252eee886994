//! What an operation depends on is deleted, scaled or rolled in each of its phases. The proxy
//! holds back reseat's watch events until reseat is idle.

use super::outcome::assert_pinned;
use super::*;

const PHASES: [&str; 4] = ["Queued", "Draining", "Removing", "Recovering"];

struct EndState<'a> {
    t: &'a Fixture,
    /// Whether the operation had passed its commit when it happened.
    committed: bool,
    phase: &'a str,
    /// The operation as it was last stored.
    operation: Value,
    claim: Value,
    peers_claim: Value,
}

impl EndState<'_> {
    /// Before the commit nothing is lost; after it the old volume is kept.
    fn assert_all_or_nothing(&self) {
        let volume = self.t.get(VOLUME, self.claim.volume());
        let policy = volume.text("/spec/persistentVolumeReclaimPolicy");
        assert_eq!(policy, if self.committed { "Retain" } else { "Delete" });
        assert_eq!(volume.text("/spec/claimRef/uid"), self.claim.uid());
        assert_eq!(self.t.survives(&self.claim), !self.committed);
        assert!(self.t.survives(&self.peers_claim));
    }

    fn assert_ended(&self, before_commit: &str, after_commit: &str) {
        let expected = [before_commit, after_commit][usize::from(self.committed)];
        assert_eq!(self.operation.reason(), expected, "{}", self.operation);
    }
}

/// Stops a replacement of db-1 as it enters each phase, and calls `disrupt` with the operation and
/// its pod. Calls `check` once no operation is open, no slot is taken and every pod is Ready.
fn in_each_phase(disrupt: fn(&Fixture, &Value, &Value), check: fn(EndState)) {
    in_parallel(PHASES.len(), &PHASES, |_, phase| {
        let t = &rig::bare(setup());
        let rig = Rig::start(t, &[]);
        let pods = rig.pair(&["data"], json!({"trafficGate": true}));
        let [peers_claim, claim] = ["data-db-0", "data-db-1"].map(|name| t.get(CLAIM, name));
        let history = t.record_kinds(&[OPERATION]);
        let trap = rig.trap(Moment::After, &format!("record {phase}"), 1);
        let operation = t.create(t.operation("Replace", &pods[1]));
        trap.await_caught();

        rig.proxy.hold_watches_except(&[]);
        disrupt(t, &operation, &pods[1]);
        drop(trap);
        rig.proxy.await_idle();
        rig.proxy.release_watches();

        eventually("nothing of the operation is left open", || {
            let is_free = |object: &Value| object.items("/metadata/finalizers").is_empty();
            let is_at_rest =
                |pod: &Value| pod.is_ready() && pod.label("reseat.dev/phase").is_none();
            let operations = t.list(OPERATION);
            operations.iter().for_each(|op| t.end_absence_wait(op));
            operations.iter().all(is_free)
                && (t.list(POLICY).iter()).all(|policy| policy.items("/status/slots").is_empty())
                && t.list(POD).iter().all(is_at_rest)
        });
        assert_pinned(&rig.proxy);
        assert!(!t.reseat().log().contains("changed nothing"));
        let last = history.versions(&operation).pop().unwrap();
        check(EndState {
            t,
            committed: PHASES[2..].contains(phase),
            phase,
            operation: Value::clone(&last.object),
            claim,
            peers_claim,
        });
    });
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_namespace_can_be_deleted_in_every_phase() {
    in_each_phase(
        |t, operation, _| {
            t.delete(NAMESPACE, &t.namespace);
            eventually("the operation is deleted", || !t.survives(operation));
        },
        |end| {
            eventually("the namespace is gone", || {
                end.t.find(NAMESPACE, &end.t.namespace).is_none()
            });
            if end.phase == "Recovering" {
                let volume = end.t.get(VOLUME, end.claim.volume());
                assert_eq!(volume.text("/spec/persistentVolumeReclaimPolicy"), "Retain");
            }
        },
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_deleted_policy_stops_an_operation_only_before_its_commit() {
    in_each_phase(
        |t, _, _| t.delete(POLICY, "db"),
        |end| {
            end.assert_ended("NoPolicy", "Completed");
            end.assert_all_or_nothing();
        },
    );
}

#[test]
fn a_deleted_operation_does_all_of_its_removal_or_none() {
    in_each_phase(
        |t, operation, _| t.delete(OPERATION, operation.name()),
        |end| {
            assert_eq!(end.t.list(OPERATION), [] as [Value; 0]);
            end.assert_all_or_nothing();
            end.t.await_ready("db-1");
        },
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_no_successor_is_expected_of_a_deleted_stateful_set() {
    in_each_phase(
        |t, _, _| {
            t.delete(STATEFUL_SET, "db");
            eventually("its pods are gone", || t.list(POD).is_empty());
        },
        |end| {
            end.assert_ended("PodGone", "NoSuccessorDue");
            end.assert_all_or_nothing();
        },
    );
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_replica_that_is_scaled_away_keeps_its_pvc_unless_it_was_committed() {
    in_each_phase(
        |t, _, _| {
            t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 1}}));
            t.until(STATEFUL_SET, "db", "has shrunk", |set| {
                let status = &set["status"];
                status["observedGeneration"] == 2 && status["replicas"] == 1
            });
        },
        |end| {
            end.assert_ended("PodGone", "NoSuccessorDue");
            end.assert_all_or_nothing();
        },
    );
}

#[test]
fn a_rolling_update_neither_loses_a_pvc_nor_leaves_a_pod_on_the_old_one() {
    in_each_phase(
        |t, _, pod| {
            let template = json!({}).with_label("version", "2");
            t.patch(STATEFUL_SET, "db", json!({"spec": {"template": template}}));
            t.until(POD, "db-1", "runs anew", |current| {
                current.uid() != pod.uid() && current.is("ContainersReady")
            });
        },
        |end| {
            end.assert_ended("PodGone", "Completed");
            end.assert_all_or_nothing();
            end.t.until(POD, "db-0", "is rolled too", |pod| {
                pod.label("version").is_some() && pod.is_ready()
            });
        },
    );
}
