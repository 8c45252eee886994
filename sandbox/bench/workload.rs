//! The objects that the scenarios work on, and a way to create many at once.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::CLAIM;
use reseat_sandbox::fixture::{CONTROLLER_ID, REPLACE};
use serde_json::{Value, json};

/// As many as reseat has workers for operations, and for volumes.
pub const CONCURRENCY: usize = 16;
const PODS_PER_NAMESPACE: usize = 1000;
const PODS_PER_POLICY: usize = 100;

pub fn in_parallel<T>(items: Range<usize>, work: impl Fn(usize) -> Result<T> + Sync) -> Result<()> {
    let next = AtomicUsize::new(items.start);
    let worker = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        taken
            .take_while(|item| *item < items.end)
            .try_for_each(|item| work(item).map(drop))
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..CONCURRENCY).map(|_| scope.spawn(worker)).collect();
        (workers.into_iter())
            .try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker panicked"))?)
    })
}

/// A database pod with a sidecar, which the API server stores as about 9 KB of JSON.
pub fn large_pod(t: &Fixture, name: &str, app: &str) -> Value {
    let container = |name: &str, variables: usize| {
        let variable = |n| json!({"name": format!("DATABASE_SETTING_{n:02}"), "value": format!("a value of middling length, number {n:02}")});
        let probe = json!({"httpGet": {"path": "/health", "port": 8008}, "periodSeconds": 10});
        json!({
            "name": name,
            "image": format!("registry.example/database/{name}:16.4"),
            "env": (0..variables).map(variable).collect::<Vec<_>>(),
            "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}, "limits": {"memory": "1Gi"}},
            "readinessProbe": probe,
            "volumeMounts": [{"name": "data", "mountPath": "/var/lib/data"}],
        })
    };
    t.pod(name, app, &[])
        .with_label("app.kubernetes.io/name", "database")
        .with_label("app.kubernetes.io/instance", app)
        .with_label("app.kubernetes.io/managed-by", "Helm")
        .with_label("controller-revision-hash", &format!("{app}-7d9c8b6f54"))
        .with_label("statefulset.kubernetes.io/pod-name", name)
        .with_annotation("checksum/config", &"0123456789abcdef".repeat(4))
        .with_spec(json!({
            "containers": [container("server", 18), container("exporter", 6)],
            "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": format!("data-{name}")}}],
        }))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Population {
    /// Stamped pods, each with a PVC, under policies.
    Managed,
    /// Pods alone, in namespaces with no policy.
    Unmanaged,
}

fn namespace_of(pod: usize) -> String {
    format!("tenant-{}", pod / PODS_PER_NAMESPACE)
}

fn name_of(pod: usize) -> (String, String) {
    let app = format!("db{}", pod / PODS_PER_POLICY);
    (format!("{app}-{}", pod % PODS_PER_POLICY), app)
}

fn create_in(t: &Fixture, pod: usize, object: Value) -> Result<Value> {
    let object = object.with(json!({"metadata": {"namespace": namespace_of(pod)}}));
    Ok(t.cluster.api.create(&object)?)
}

/// Fills an inert cluster as a running reseat would have left it. `pods` begins at a whole thousand.
pub fn populate(t: &Fixture, pods: Range<usize>, population: Population) -> Result<()> {
    for first in pods.clone().step_by(PODS_PER_NAMESPACE) {
        t.create_namespace(&namespace_of(first));
    }
    in_parallel(pods, |n| {
        let (name, app) = name_of(n);
        let pod =
            large_pod(t, &name, &app).with_spec(json!({"nodeName": t.nodes[n % t.nodes.len()]}));
        if population == Population::Unmanaged {
            return create_in(t, n, pod);
        }
        if n % PODS_PER_POLICY == 0 {
            create_in(t, n, t.policy(&app, json!({"replace": "never"})))?;
        }
        let stamped = |object: Value| {
            object
                .with_label(CONTROLLER_ID, &t.controller_id)
                .with_label(REPLACE, "never")
        };
        let pvc = t.claim(&format!("data-{name}")).with_label("app", &app);
        create_in(
            t,
            n,
            stamped(pvc.with_spec(json!({"volumeName": format!("disk-{n}")}))),
        )?;
        create_in(t, n, stamped(pod))
    })
}

/// A PV for the PVC of each of these pods.
pub fn add_volumes(t: &Fixture, pods: Range<usize>) -> Result<()> {
    in_parallel(pods, |n| {
        let claim_ref = json!({"namespace": namespace_of(n), "name": format!("data-{}", name_of(n).0), "uid": format!("{n:036}")});
        let volume = t.local_volume(
            &format!("disk-{n}"),
            &t.namespace,
            &t.nodes[n % t.nodes.len()],
        );
        Ok(t.cluster
            .api
            .create(&volume.with_spec(json!({"claimRef": claim_ref})))?)
    })
}

/// A PV whose PVC is gone. The cluster marks it Released if it has a controller manager.
pub fn released_volume(t: &Fixture, name: &str, class: &str) -> Value {
    let claim_ref = json!({"namespace": t.namespace, "name": format!("claim-of-{name}"), "uid": format!("uid-of-{name}")});
    t.local_volume(name, class, &t.nodes[0])
        .with_spec(json!({"claimRef": claim_ref}))
}

/// Deletes a pod's PVC and evicts the pod, as an operator's script would.
pub fn replace_by_hand(t: &Fixture, pod: &Value) -> Result<()> {
    let pvc = t.path(CLAIM, &format!("data-{}", pod.name()));
    t.cluster.api.delete(&pvc)?;
    t.evict(pod.name())?;
    Ok(())
}
