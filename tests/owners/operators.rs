//! Stand-ins for OpenKruise and Strimzi: CRDs without a schema, and controllers that create pods and
//! claims when the real ones would. They never update a pod or scale down.

use std::sync::{Once, mpsc};
use std::thread;
use std::time::Duration;

use crate::support::*;

pub const ADVANCED_SET: Kind = Kind::new("apps.kruise.io/v1beta1", "StatefulSet");
pub const CLONE_SET: Kind = Kind::new("apps.kruise.io/v1alpha1", "CloneSet");
pub const POD_SET: Kind = Kind::new("core.strimzi.io/v1beta2", "StrimziPodSet");

/// A write that was refused is tried again after this long, if nothing else happens first.
const BACKOFF: Duration = Duration::from_millis(500);

/// They outlive the fixture, because the tests share a control plane and these names are fixed.
fn install_crds(t: &Fixture) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        for kind in [ADVANCED_SET, CLONE_SET, POD_SET] {
            let (group, version) = kind.api_version.split_once('/').unwrap();
            let plural = format!("{}s", kind.name.to_lowercase());
            let scale = json!({"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"});
            let crd = json!({"apiVersion": CRD.api_version, "kind": CRD.name, "metadata": {"name": format!("{plural}.{group}")}});
            let crd = crd.with_spec(json!({
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind.name, "plural": plural},
                "versions": [{
                    "name": version, "served": true, "storage": true,
                    "subresources": if kind == POD_SET { json!({}) } else { json!({"scale": scale}) },
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                }],
            }));
            t.cluster.api.create(&crd).unwrap();
            eventually("the kind is served", || {
                let paths = [format!("/apis/{}", kind.api_version), t.collection(kind)];
                paths.iter().all(|path| t.cluster.api.get(path).is_ok())
            });
        }
    });
}

/// Runs the controllers in the fixture's namespace until it is dropped.
pub struct Operators {
    _watches: [Watch; 4],
}

impl Operators {
    pub fn start(t: &Fixture) -> Self {
        install_crds(t);
        let (wake, woken) = mpsc::channel();
        let watches = [POD, ADVANCED_SET, CLONE_SET, POD_SET].map(|kind| {
            let wake = wake.clone();
            Watch::start(&t.cluster.api, &t.collection(kind), move |_| {
                _ = wake.send(())
            })
            .unwrap()
        });
        let controller = Controller {
            api: t.cluster.api.clone(),
            namespace: t.namespace.clone(),
        };
        thread::spawn(move || {
            while woken.recv().is_ok() {
                woken.try_iter().for_each(drop);
                while controller.reconcile().is_none() {
                    if woken.recv_timeout(BACKOFF) == Err(mpsc::RecvTimeoutError::Disconnected) {
                        return;
                    }
                }
            }
        });
        Self { _watches: watches }
    }
}

struct Controller {
    api: Api,
    namespace: String,
}

impl Controller {
    fn list(&self, kind: Kind) -> Option<Vec<Value>> {
        self.api.list(&kind.collection(&self.namespace)).ok()
    }

    fn create(&self, kind: Kind, name: &str, object: Value) -> Option<Value> {
        let metadata = json!({"name": name, "namespace": self.namespace});
        let identity =
            json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata});
        self.api.create(&object.with(identity)).ok()
    }

    /// None: it is to be tried again.
    fn reconcile(&self) -> Option<()> {
        let (pods, mut is_done) = (self.list(POD)?, true);
        for set in self.list(ADVANCED_SET)? {
            is_done &= self.advanced_set(&set, &pods).is_some();
        }
        for set in self.list(CLONE_SET)? {
            is_done &= self.clone_set(&set, &pods).is_some();
        }
        for set in self.list(POD_SET)? {
            is_done &= self.pod_set(&set, &pods).is_some();
        }
        is_done.then_some(())
    }

    /// Claims come before their pod, and a Terminating claim holds the pod back.
    fn advanced_set(&self, set: &Value, pods: &[Value]) -> Option<()> {
        let spec = &set["spec"];
        let is_free = |ordinal: &u64| !set.items("/spec/reserveOrdinals").contains(&json!(ordinal));
        let ordinals = (spec["ordinals"]["start"].as_u64().unwrap_or(0)..).filter(is_free);
        for ordinal in ordinals.take(spec["replicas"].as_u64()? as usize) {
            let name = format!("{}-{ordinal}", set.name());
            let pod = pods.iter().find(|pod| pod.name() == name);
            if pod.is_none() {
                self.create_from_templates(set, &name, json!({}))?;
            }
            if spec["podManagementPolicy"] != "Parallel" && !pod.is_some_and(Value::is_ready) {
                break;
            }
        }
        Some(())
    }

    /// It owns the claims. A new pod takes over those that are left, or else gets a new name.
    fn clone_set(&self, set: &Value, pods: &[Value]) -> Option<()> {
        let is_its = |object: &&Value| object.text("/metadata/ownerReferences/0/uid") == set.uid();
        if pods.iter().filter(is_its).count() as u64 >= set["spec"]["replicas"].as_u64()? {
            return Some(());
        }
        let claims = self.list(CLAIM)?;
        let left = (claims
            .iter()
            .filter(is_its)
            .filter(|pvc| !pvc.is_terminating()))
        .filter_map(|pvc| pvc.name().strip_prefix("data-"))
        .find(|name| pods.iter().all(|pod| pod.name() != *name));
        let fresh = format!("{}-{:08x}", set.name(), fastrand::u32(..));
        self.create_from_templates(set, left.unwrap_or(&fresh), owned_by(set))
    }

    /// It looks at no claim, and creates none.
    fn pod_set(&self, set: &Value, pods: &[Value]) -> Option<()> {
        for pod in set.items("/spec/pods") {
            if pods.iter().all(|existing| existing.name() != pod.name()) {
                self.create(POD, pod.name(), pod.clone().with(owned_by(set)))?;
            }
        }
        Some(())
    }

    fn create_from_templates(&self, set: &Value, name: &str, on_claims: Value) -> Option<()> {
        let pod = set["spec"]["template"].clone().with(owned_by(set));
        let mut volumes = pod.items("/spec/volumes").to_vec();
        for template in set.items("/spec/volumeClaimTemplates") {
            let claim = format!("{}-{name}", template.name());
            match self.api.find(&CLAIM.path(&self.namespace, &claim)).ok()? {
                Some(claim) if claim.is_terminating() => return None,
                Some(_) => {}
                None => _ = self.create(CLAIM, &claim, template.clone().with(on_claims.clone()))?,
            }
            volumes.push(
                json!({"name": template.name(), "persistentVolumeClaim": {"claimName": claim}}),
            );
        }
        self.create(POD, name, pod.with_spec(json!({"volumes": volumes})))
            .map(drop)
    }
}

fn owned_by(set: &Value) -> Value {
    let owner = json!({"apiVersion": set["apiVersion"], "kind": set["kind"], "name": set.name(), "uid": set.uid(), "controller": true});
    json!({"metadata": {"ownerReferences": [owner]}})
}

/// An Advanced StatefulSet or a CloneSet with the spec of the fixture's StatefulSet.
pub fn kruise_set(t: &Fixture, kind: Kind, name: &str, replicas: usize) -> Value {
    t.object(kind, name)
        .with_spec(t.stateful_set(name, replicas)["spec"].take())
}

/// A StrimziPodSet whose pods each have a claim for every one of `volumes`, and all mount `shared`.
/// Their own claims are created here, as the reconciler of a `Kafka` resource would.
pub fn pod_set(
    t: &Fixture,
    name: &str,
    replicas: usize,
    volumes: &[&str],
    shared: &[&str],
) -> Value {
    let pod = |id| {
        let pod = format!("{name}-{id}");
        let own: Vec<String> = volumes
            .iter()
            .map(|volume| format!("{volume}-{pod}"))
            .collect();
        for claim in &own {
            t.create(t.claim(claim).with_label("strimzi.io/cluster", name));
        }
        let claims = own.iter().map(String::as_str).chain(shared.iter().copied());
        t.pod(&pod, name, &claims.collect::<Vec<_>>())
    };
    let pods: Vec<Value> = (0..replicas).map(pod).collect();
    t.object(POD_SET, name)
        .with_spec(json!({"selector": {"matchLabels": {"app": name}}, "pods": pods}))
}
