//! The time to create a pod that gets stamped: by reseat's webhook, by the API server's in-process
//! MutatingAdmissionPolicy, and not at all. The three take turns, so noise affects them equally.

use std::time::Instant;

use anyhow::{Result, ensure};
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::POD;
use reseat_sandbox::fixture::{CONTROLLER_ID, REPLACE};
use reseat_sandbox::wait::until;
use reseat_sandbox::{Cluster, Fixture};
use serde_json::{Value, json};

use crate::report::{Report, Target, median, quantile};
use crate::workload::large_pod;

const WARM_UP: usize = 200;
/// The p99 rests on a hundredth of these. With 3,000, it varies by a tenth between runs.
const ROUNDS: usize = 20_000;

pub fn run(report: &mut Report) -> Result<()> {
    let cluster = Cluster::start_inert(&[
        "--feature-gates=MutatingAdmissionPolicy=true",
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
    ])?;
    let t = crate::setup(cluster).start();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    add_in_process_policy(&t);
    // The webhook skips reseat's own namespace, so the other two go there.
    let elsewhere = json!({"metadata": {"namespace": t.reseat_namespace}});
    let pods = [
        (large_pod(&t, "db-0", "db"), true),
        (
            large_pod(&t, "db-0", "in-process").with(elsewhere.clone()),
            true,
        ),
        (large_pod(&t, "db-0", "plain").with(elsewhere), false),
    ];
    let create = |pod: &Value| {
        let (path, body) = (
            format!("{}?dryRun=All", POD.collection(pod.namespace())),
            pod,
        );
        let started = Instant::now();
        let reply = t.cluster.api.send("POST", &path, Some(body))?;
        anyhow::Ok((started.elapsed().as_secs_f64() * 1000.0, reply))
    };
    for (pod, is_stamped) in &pods {
        until("pods are stamped", || {
            Ok(create(pod)?.1.json().label(REPLACE).is_some() == *is_stamped)
        })?;
    }
    let mut times = [const { Vec::new() }; 3];
    for round in 0..WARM_UP + ROUNDS {
        for turn in (0..3).map(|offset| (round + offset) % 3) {
            let (millis, reply) = create(&pods[turn].0)?;
            ensure!(
                reply.body.contains(CONTROLLER_ID) == pods[turn].1,
                "a pod was stamped wrongly"
            );
            times[turn].extend((round >= WARM_UP).then_some(millis));
        }
    }
    let [reseat, peer, plain] = &times;
    println!("the pod is {} bytes", create(&pods[0].0)?.1.body.len());
    println!(
        "no admission: median {:.2} ms, p99 {:.2} ms",
        median(plain),
        quantile(plain, 0.99)
    );
    let (count, sum) = (
        "reseat_admission_duration_seconds_count",
        "reseat_admission_duration_seconds_sum",
    );
    println!(
        "inside reseat: {:.3} ms a review",
        t.reseat().metric(sum, &[]) / t.reseat().metric(count, &[]) * 1000.0
    );
    for (work, share) in [
        ("Create a stamped pod, median", 0.5),
        ("Create a stamped pod, p99", 0.99),
    ] {
        report.compare(
            work,
            "ms",
            quantile(reseat, share),
            quantile(peer, share),
            Target::AtMost(1.0),
        );
    }
    Ok(())
}

fn add_in_process_policy(t: &Fixture) {
    let add = |key: &str, value: &str| {
        format!(
            "JSONPatch{{op: 'add', path: '/metadata/labels/{}', value: '{value}'}}",
            key.replace('/', "~1")
        )
    };
    let expression = format!(
        "[{}, {}]",
        add(CONTROLLER_ID, &t.controller_id),
        add(REPLACE, "on-request")
    );
    let policy = json!({
        "matchConstraints": {
            "objectSelector": {"matchLabels": {"app": "in-process"}},
            "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
        },
        "failurePolicy": "Ignore",
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}],
    });
    let binding = json!({"policyName": "stamp"});
    for (kind, spec) in [
        ("MutatingAdmissionPolicy", policy),
        ("MutatingAdmissionPolicyBinding", binding),
    ] {
        let version = "admissionregistration.k8s.io/v1beta1";
        t.create(json!({"apiVersion": version, "kind": kind, "metadata": {"name": "stamp"}, "spec": spec}));
    }
}
