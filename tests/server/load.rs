//! Admissions that must not fail, through webhooks that a chart might have made.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::*;

/// Registers a webhook for each replica, in the fixture's namespace only, and leaves the `caBundle`
/// to reseat. They fail closed, so that a failure cannot pass unnoticed.
pub fn register(t: &Fixture, replicas: &[&Reseat]) {
    let webhook = |(n, replica): (usize, &&Reseat)| {
        json!({
            "name": format!("{n}.replica.test"),
            "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": format!("https://{}/mutate", replica.address())},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": t.namespace}},
            "failurePolicy": "Fail",
            "timeoutSeconds": 30,
            "sideEffects": "None",
        })
    };
    let webhooks: Vec<_> = replicas.iter().enumerate().map(webhook).collect();
    let configuration = t.object(WEBHOOKS, &instance(t));
    t.create(configuration.with(json!({"webhooks": webhooks})));
    t.enforce(t.policy("db", json!({})));
    eventually("the API server trusts every replica", || admit(t).is_ok());
}

/// Creates a pod as a dry run, and fails unless it comes back stamped.
pub fn admit(t: &Fixture) -> Result<(), String> {
    let path = format!("{}?dryRun=All", t.collection(POD));
    let pod = t.cluster.api.post(&path, &t.pod("db-0", "db", &[]));
    match pod.map_err(|error| error.message)?.label(CONTROLLER_ID) {
        Some(_) => Ok(()),
        None => Err("the pod was not stamped".into()),
    }
}

/// Without it the loop takes a whole core. reseat looks at its certificate at most once a second.
const PAUSE: Duration = Duration::from_millis(30);

/// Runs `change` while a stream of pods is admitted, and fails if a single one is not.
pub fn assert_no_admission_fails_during(t: &Fixture, change: impl FnOnce() + Send) {
    let admitted = AtomicUsize::new(0);
    let more = || {
        let goal = admitted.load(Relaxed) + 20;
        eventually("more pods are admitted", || admitted.load(Relaxed) >= goal);
    };
    thread::scope(|scope| {
        let changing = scope.spawn(|| (more(), change(), more()));
        let mut failures = Vec::new();
        while !changing.is_finished() {
            failures.extend(admit(t).err());
            thread::sleep(PAUSE);
            let count = admitted.fetch_add(1, Relaxed);
            if count.is_multiple_of(10) {
                force_new_handshakes(t, count);
            }
        }
        eprintln!("{} of {admitted:?} admissions failed", failures.len());
        assert_eq!(failures.first(), None);
    });
}

/// The API server keeps a connection for each webhook name, and would never see a new certificate.
fn force_new_handshakes(t: &Fixture, round: usize) {
    let mut configuration = t.get(WEBHOOKS, &instance(t));
    let webhooks = configuration["webhooks"].as_array_mut().unwrap();
    for (n, webhook) in webhooks.iter_mut().enumerate() {
        webhook["name"] = format!("{n}-{round}.replica.test").into();
    }
    if let Err(error) = t.try_patch(WEBHOOKS, &instance(t), configuration) {
        assert_eq!(error.code, 409, "{error}");
    }
}
