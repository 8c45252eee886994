//! What an operation depends on is deleted, scaled or rolled in each of its phases, and reseat's
//! watches keep the news from it until it has gone as far as it can.

use super::outcome::assert_pinned;
use super::*;

const PHASES: [&str; 4] = ["Queued", "Draining", "Removing", "Recovering"];

struct Aftermath<'a> {
    t: &'a Fixture,
    /// Whether the operation had passed its commit when it happened.
    committed: bool,
    phase: &'a str,
    /// The operation as it was last stored.
    operation: Value,
    claim: Value,
    peers_claim: Value,
}

impl Aftermath<'_> {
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

/// Stops a replacement of db-1 as it enters each phase, lets `happen` happen to it and its pod,
/// and hands `check` what is left once nothing of it is open, held or out of traffic.
fn in_each_phase(happen: fn(&Fixture, &Value, &Value), check: fn(Aftermath)) {
    in_parallel(PHASES.len(), &PHASES, |_, phase| {
        let t = &rig::bare(setup());
        let rig = Rig::start(t, &[]);
        let pods = rig.pair(&["data"], json!({"trafficGate": true}));
        let [peers_claim, claim] = ["data-db-0", "data-db-1"].map(|it| t.get(CLAIM, it));
        let history = t.record_kinds(&[OPERATION]);
        let trap = rig.trap(Moment::After, &format!("record {phase}"), 1);
        let operation = t.create(t.operation("Replace", &pods[1]));
        trap.await_sprung();

        rig.proxy.hold_watches_except(&[]);
        happen(t, &operation, &pods[1]);
        drop(trap);
        rig.proxy.await_lull();
        rig.proxy.release_watches();

        eventually("nothing of the operation is left open", || {
            let is_free = |it: &Value| it.items("/metadata/finalizers").is_empty();
            let is_at_rest = |it: &Value| it.is_ready() && it.label("reseat.dev/phase").is_none();
            let operations = t.list(OPERATION);
            operations.iter().for_each(|op| t.end_absence_wait(op));
            operations.iter().all(is_free)
                && (t.list(POLICY).iter()).all(|it| it.items("/status/slots").is_empty())
                && t.list(POD).iter().all(is_at_rest)
        });
        assert_pinned(&rig.proxy);
        assert!(!t.reseat().log().contains("changed nothing"));
        let last = history.versions(&operation).pop().unwrap();
        check(Aftermath {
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
fn a_deleted_namespace_goes_whatever_the_phase() {
    in_each_phase(
        |t, operation, _| {
            t.delete(NAMESPACE, &t.namespace);
            eventually("the operation is deleted", || !t.survives(operation));
        },
        |it| {
            eventually("the namespace is gone", || {
                it.t.find(NAMESPACE, &it.t.namespace).is_none()
            });
            if it.phase == "Recovering" {
                let volume = it.t.get(VOLUME, it.claim.volume());
                assert_eq!(volume.text("/spec/persistentVolumeReclaimPolicy"), "Retain");
            }
        },
    );
}

#[test]
fn a_deleted_policy_stops_an_operation_only_before_its_commit() {
    in_each_phase(
        |t, _, _| t.delete(POLICY, "db"),
        |it| {
            it.assert_ended("NoPolicy", "Completed");
            it.assert_all_or_nothing();
        },
    );
}

#[test]
fn a_deleted_operation_does_all_of_its_removal_or_none() {
    in_each_phase(
        |t, operation, _| t.delete(OPERATION, operation.name()),
        |it| {
            assert_eq!(it.t.list(OPERATION), [] as [Value; 0]);
            it.assert_all_or_nothing();
            it.t.await_ready("db-1");
        },
    );
}

#[test]
fn a_deleted_stateful_set_is_owed_no_successor() {
    in_each_phase(
        |t, _, _| {
            t.delete(STATEFUL_SET, "db");
            eventually("its pods are gone", || t.list(POD).is_empty());
        },
        |it| {
            it.assert_ended("PodGone", "NoSuccessorDue");
            it.assert_all_or_nothing();
        },
    );
}

#[test]
fn a_replica_that_is_scaled_away_keeps_its_claim_unless_it_was_committed() {
    in_each_phase(
        |t, _, _| {
            t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": 1}}));
            t.until(STATEFUL_SET, "db", "has shrunk", |it| {
                let status = &it["status"];
                status["observedGeneration"] == 2 && status["replicas"] == 1
            });
        },
        |it| {
            it.assert_ended("PodGone", "NoSuccessorDue");
            it.assert_all_or_nothing();
        },
    );
}

#[test]
fn a_rolling_update_neither_costs_a_claim_nor_leaves_a_pod_on_the_old_one() {
    in_each_phase(
        |t, _, pod| {
            let template = json!({}).with_label("version", "2");
            t.patch(STATEFUL_SET, "db", json!({"spec": {"template": template}}));
            t.until(POD, "db-1", "runs anew", |it| {
                it.uid() != pod.uid() && it.is("ContainersReady")
            });
        },
        |it| {
            it.assert_ended("PodGone", "Completed");
            it.assert_all_or_nothing();
            it.t.until(POD, "db-0", "is rolled too", |it| {
                it.label("version").is_some() && it.is_ready()
            });
        },
    );
}
