//! The hand-over, which gives a claim's name to a chosen volume, and the rehearsal before it.

mod blocked;
mod choice;
pub mod fence;
mod rehearsal;
mod undo;

use crate::cli::{assert_says, exits, report};
use crate::support::*;

pub const HAND_OVER: &str = "reseat.dev/hand-over";

/// One replica of `db` under a policy that replaces on request.
#[track_caller]
fn single_replica(t: &Fixture, set: Value) {
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(set.with_spec(json!({"replicas": 1})));
}

fn set(t: &Fixture) -> Value {
    t.stateful_set("db", 1)
}

/// `set` with a change to the spec of its claim template.
pub fn with_template(mut set: Value, spec: Value) -> Value {
    let template = &mut set["spec"]["volumeClaimTemplates"][0];
    *template = template.take().with_spec(spec);
    set
}

pub fn sized(size: &str) -> Value {
    json!({"resources": {"requests": {"storage": size}}})
}

/// Changes a StatefulSet's claim template in the one way that Kubernetes allows.
#[track_caller]
pub fn recreate(t: &Fixture, set: Value) {
    let old = t.get(STATEFUL_SET, "db");
    t.kubectl("delete statefulset db --cascade=orphan --wait=false")
        .ok();
    t.await_gone(&old);
    let new = t.create(set.with_spec(json!({"replicas": old["spec"]["replicas"]})));
    eventually("the new set has adopted the pods", || {
        (t.pods("db").iter()).all(|pod| pod.text("/metadata/ownerReferences/0/uid") == new.uid())
    });
}

#[track_caller]
pub fn scale(t: &Fixture, replicas: usize) {
    t.patch(STATEFUL_SET, "db", json!({"spec": {"replicas": replicas}}));
    eventually("the set has been scaled", || {
        let pods = t.pods("db");
        pods.len() == replicas && pods.iter().all(Value::is_ready)
    });
}

/// The name of the volume that the pod's claim `data` has.
#[track_caller]
pub fn disk(t: &Fixture, pod: &str) -> String {
    t.get(CLAIM, &format!("data-{pod}")).volume().into()
}

/// Runs a command that makes operations, and waits until they have succeeded.
#[track_caller]
pub fn run(t: &Fixture, command: &str) -> String {
    t.cli(&format!("{command} --yes --timeout 3m")).ok()
}

/// Runs a command that makes one operation, and returns that.
#[track_caller]
pub fn ask(t: &Fixture, command: &str) -> Value {
    t.get(
        OPERATION,
        report(t, &format!("{command} --yes")).text("/operations/0/name"),
    )
}

/// The plan and the operation must both wait for `reason` and name `cause`, with nothing touched.
#[track_caller]
fn waits(t: &Fixture, action: &str, flags: &str, reason: &str, cause: &str) -> Value {
    let before = [t.list(POD), t.list(CLAIM)].concat();
    let plan = report(t, &format!("plan --pod db-0 --action {action} {flags}"));
    assert_eq!(
        [plan.text("/outcome"), plan.text("/pods/0/reason")],
        ["Blocked", reason],
        "{plan}"
    );
    assert_says(plan.text("/pods/0/message"), cause);
    let operation = t.await_reason(&ask(t, &format!("{action} db-0 {flags}")), reason);
    assert_eq!(operation.phase(), "Queued");
    assert_says(operation.message(), cause);
    assert!(before.iter().all(|object| t.survives(object)));
    operation
}

#[track_caller]
pub fn assert_kept(t: &Fixture, volume: &str) {
    let kept = t.until(VOLUME, volume, "is Released", |pv| pv.phase() == "Released");
    assert_eq!(kept.text("/spec/persistentVolumeReclaimPolicy"), "Retain");
    assert!(kept.annotation("reseat.dev/keep-until").is_some());
}

#[track_caller]
pub fn assert_in_use_again(t: &Fixture, pod: &str, volume: &str) {
    assert_eq!(disk(t, pod), volume);
    t.until(VOLUME, volume, "is as it was before", |pv| {
        pv.text("/spec/persistentVolumeReclaimPolicy") == "Delete"
            && pv.annotation("reseat.dev/keep-until").is_none()
    });
}

/// Runs the script under that heading of the runbook.
#[track_caller]
pub fn follow_runbook(t: &Fixture, heading: &str, operation: &Value) {
    let page = include_str!("../../docs/without-reseat.md");
    let (_, section) = page.split_once(&format!("\n## {heading}\n")).unwrap();
    let script = section
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("sh");
    let script = script.replace("db-0-1a2b3c4d", operation.name());
    let kubectl = t.cluster.programs().path("kubectl");
    let path = format!(
        "{}:{}",
        kubectl.parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = t.cluster.command("sh", &t.kubeconfig);
    reseat_sandbox::process::Ran::from(shell.env("PATH", path).args(["-ec", &script])).ok();
}

/// Someone else's admission policy in the fixture's namespace.
pub struct Denial<'a>(&'a Fixture, Value);

impl<'a> Denial<'a> {
    /// Denies `operation` on `resource` unless `allowed`, an expression in CEL, holds.
    pub fn of(t: &'a Fixture, operation: &str, resource: &str, allowed: &str) -> Self {
        let (version, name) = ("admissionregistration.k8s.io/v1", t.scoped("denial"));
        let rule = |operation, resource| json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": [operation], "resources": [resource]});
        t.create(t.object(Kind::new(version, "ValidatingAdmissionPolicy"), &name).with_spec(json!({
            "matchConstraints": {
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": t.namespace}},
                "resourceRules": [rule(operation, resource), rule("CREATE", "configmaps")],
            },
            "validations": [{"expression": format!("request.name != 'probe' && ({allowed})"), "message": "not on Fridays"}],
        })));
        let binding = t.object(
            Kind::new(version, "ValidatingAdmissionPolicyBinding"),
            &name,
        );
        let denial = Self(
            t,
            t.create(binding.with_spec(json!({"policyName": name, "validationActions": ["Deny"]}))),
        );
        eventually("the denial is in force", || denial.is_in_force());
        denial
    }

    /// One that begins after the rehearsal.
    fn late(t: &'a Fixture, operation: &str, resource: &str, allowed: &str) -> Self {
        Self::of(
            t,
            operation,
            resource,
            &format!("request.dryRun || {allowed}"),
        )
    }

    fn is_in_force(&self) -> bool {
        let t = self.0;
        let path = format!("{}?dryRun=All", t.collection(CONFIG_MAP));
        t.cluster
            .api
            .post(&path, &t.object(CONFIG_MAP, "probe"))
            .is_err()
    }

    pub fn lift(self) {
        self.0.cluster.api.delete(&self.1.path()).unwrap();
        eventually("the denial is lifted", || !self.is_in_force());
    }
}
