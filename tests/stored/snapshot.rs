//! One workload's objects and files as a release left them, and how to recreate them in a fixture.
//!
//! Recreated objects get new UIDs. Every mention of a UID, and every name or key that reseat derives
//! from one, is replaced. Times are shifted to the present.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use regex::{Captures, Regex};
use reseat_copier::ControllerKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::FOLDER;
use crate::support::*;

/// The contents of each file on a PV, by name.
pub type Files = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub captured_at: Timestamp,
    /// By the PV's name.
    pub files: BTreeMap<String, Files>,
    pub objects: Vec<Value>,
}

pub fn path(release: &str, name: &str) -> PathBuf {
    format!("{FOLDER}/{release}/snapshots/{name}.yaml").into()
}

pub fn files_in(folder: &Path) -> Files {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read_to_string(entry.path()).unwrap())
    };
    let entries = fs::read_dir(folder).unwrap();
    entries.map(Result::unwrap).map(read).collect()
}

impl Snapshot {
    /// Recreates a snapshot, and returns it with the new UIDs and names. reseat must not be running.
    /// If the snapshot has movers, reseat must have run before, to issue its serving key.
    pub fn restore(t: &Fixture, release: &str, name: &str) -> Self {
        let mut snapshot = Self::load(t, release, name);
        snapshot.match_nodes_and_namespace(t);
        snapshot.create_pvs(t);
        snapshot.create_each(CLAIM, |pvc| !is_movers(pvc), |pvc| create_pvc(t, pvc));
        snapshot.create_workload(t);
        snapshot.create_each(POLICY, |_| true, |policy| t.create(as_new(policy)));
        snapshot.create_each(OPERATION, |_| true, |op| t.create(as_new(op)));
        snapshot.write_files(t);
        snapshot.create_movers(t);
        snapshot.shift_times();
        // In this order, or another test's reseat would remove finalizers that no operation needs yet.
        snapshot.write_statuses(t);
        snapshot.write_metadata(t);
        snapshot.delete_what_was_deleted(t);
        snapshot.await_phases(t);
        snapshot
    }

    pub fn all(&self, kind: Kind) -> Vec<Value> {
        let objects = (self.objects.iter()).filter(|object| Kind::of(object) == kind);
        objects.cloned().collect()
    }

    fn load(t: &Fixture, release: &str, name: &str) -> Self {
        let yaml = fs::read_to_string(path(release, name)).unwrap();
        let mut snapshot: Self = serde_saphyr::from_str(&yaml).unwrap();
        snapshot.replace("$NAMESPACE", &t.namespace);
        (snapshot.objects)
            .sort_by_key(|object| object.text("/metadata/creationTimestamp").to_owned());
        snapshot
    }

    /// A PV that is newer than its `replaced-at` counts as restored from a backup. So the first
    /// replacement is moved to now, or else the capture is.
    fn shift_times(&mut self) {
        let replaced_at = |pv: &Value| pv.annotation("reseat.dev/replaced-at")?.parse().ok();
        let first: Option<Timestamp> = self.all(VOLUME).iter().filter_map(replaced_at).min();
        let age = Timestamp::now().duration_since(first.unwrap_or(self.captured_at));
        let time = Regex::new(r#"(?:declaredAt":")?\d{4}-\d\d-\d\dT[\d:]{8}(\.\d+)?Z"#).unwrap();
        let shift = |found: &Captures| {
            // This one identifies a declaration, and is in an operation's immutable spec.
            if found[0].starts_with("declaredAt") {
                return found[0].to_owned();
            }
            let time = found[0].parse::<Timestamp>().unwrap() + age;
            let digits = found.get(1).map_or(0, |fraction| fraction.len() - 1);
            format!("{time:.digits$}")
        };
        self.edit(|json| time.replace_all(json, &shift).into());
    }

    fn edit(&mut self, edit: impl Fn(&str) -> String) {
        *self = serde_json::from_str(&edit(&serde_json::to_string(self).unwrap())).unwrap();
    }

    fn replace(&mut self, old: &str, new: &str) {
        self.edit(|json| json.replace(old, new));
    }

    fn create_each(
        &mut self,
        kind: Kind,
        is_wanted: impl Fn(&Value) -> bool,
        create: impl Fn(&Value) -> Value,
    ) {
        for stored in self.all(kind).iter().filter(|object| is_wanted(object)) {
            self.replace(stored.uid(), create(stored).uid());
        }
    }

    fn match_nodes_and_namespace(&mut self, t: &Fixture) {
        self.create_each(NAMESPACE, |_| true, |_| t.get(NAMESPACE, &t.namespace));
        let cordon = |node: &Value| t.patch(NODE, node.name(), json!({"spec": node["spec"]}));
        self.create_each(NODE, |_| true, cordon);
    }

    /// For now with Retain, because the PVCs that they name do not exist yet, and without
    /// annotations, because no PVC may bind a PV that reseat keeps.
    fn create_pvs(&mut self, t: &Fixture) {
        let for_now = json!({
            "metadata": {"annotations": null},
            "spec": {"persistentVolumeReclaimPolicy": "Retain"},
        });
        let create = |pv: &Value| t.create(as_new(pv).with(for_now.clone()));
        self.create_each(VOLUME, |_| true, create);
    }

    /// The StatefulSet creates the pods, and their PVs put them on the same nodes.
    fn create_workload(&mut self, t: &Fixture) {
        let create_set =
            |set: &Value| t.create(t.stateful_set(set.name(), 0).with_spec(set["spec"].clone()));
        self.create_each(STATEFUL_SET, |_| true, create_set);
        let await_pod = |stored: &Value| {
            t.until(POD, stored.name(), "is on its node", |pod| {
                pod.node() == stored.node() && (pod.node().is_empty() || pod.is_ready())
            })
        };
        self.create_each(POD, |pod| !is_movers(pod), await_pod);
    }

    fn create_movers(&mut self, t: &Fixture) {
        let objects = [self.all(CLAIM), self.all(POD)].concat();
        for object in objects.iter().filter(|object| is_movers(object)) {
            self.replace(object.name(), &derived_name(object));
        }
        for mover in self.all(POD).iter().filter(|pod| is_movers(pod)) {
            let mut args = mover.items("/spec/containers/0/args").iter();
            let old = args.find_map(|arg| arg.as_str()?.strip_prefix("--controller-key="));
            self.replace(old.unwrap(), &controller_key(t, mover));
        }
        self.create_each(CLAIM, is_movers, |pvc| create_pvc(t, pvc));
        let has_written =
            (self.all(OPERATION).iter()).any(|op| op["status"]["copy"]["written"] == true);
        self.create_each(POD, is_movers, |stored| {
            let mut mover = as_new(stored);
            // `--fresh` refuses a volume that is not empty. The stored receiver was past that check.
            let args = mover["spec"]["containers"][0]["args"].as_array_mut();
            (args.unwrap()).retain(|arg| !(has_written && arg == "--fresh"));
            t.create(mover)
        });
        for mover in self.all(POD).iter().filter(|pod| is_movers(pod)) {
            t.await_ready(mover.name());
        }
    }

    fn write_files(&self, t: &Fixture) {
        for (pv, files) in &self.files {
            let folder = t.storage_of(&t.get(VOLUME, pv));
            for (name, contents) in files {
                fs::write(folder.join(name), contents).unwrap();
            }
        }
    }

    fn write_statuses(&self, t: &Fixture) {
        for stored in [self.all(POLICY), self.all(OPERATION)].concat() {
            let written =
                t.patch_status(Kind::of(&stored), stored.name(), stored["status"].clone());
            // The schema may add defaults to the spec, but must not drop or change anything.
            assert_eq!(
                written["spec"],
                written["spec"].clone().with(stored["spec"].clone())
            );
            assert_eq!(written["status"], stored["status"]);
        }
    }

    fn write_metadata(&self, t: &Fixture) {
        for stored in [VOLUME, CLAIM, POD].map(|kind| self.all(kind)).concat() {
            let (kind, metadata) = (Kind::of(&stored), &stored["metadata"]);
            let mut patch = json!({}).with(json!({"metadata": {
                "labels": metadata["labels"],
                "annotations": metadata["annotations"],
                "finalizers": metadata["finalizers"],
            }}));
            if kind == POD {
                // The hash covers the namespace. With the stored one, the StatefulSet would restart the pod.
                patch =
                    patch.with(json!({"metadata": {"labels": {"controller-revision-hash": null}}}));
            } else if kind == VOLUME {
                patch["spec"] = stored["spec"].clone();
                patch["spec"]["claimRef"]["uid"] = stored["spec"]["claimRef"]["uid"].clone();
            }
            t.patch(kind, stored.name(), patch);
        }
    }

    fn delete_what_was_deleted(&self, t: &Fixture) {
        let pods = self.all(POD);
        let set = &self.all(STATEFUL_SET)[0];
        // The StatefulSet has created a pod even if the snapshot has none.
        let is_missing = pods.iter().all(is_movers) && set["spec"]["replicas"] != 0;
        let surplus = is_missing.then(|| t.await_ready(&format!("{}-0", set.name())));
        for pvc in self.all(CLAIM).iter().filter(|pvc| pvc.is_terminating()) {
            t.delete(CLAIM, pvc.name());
        }
        for pod in pods.iter().filter(|pod| pod.is_terminating()) {
            t.set_fault(Fault::SlowToStop, pod.name(), pod.phase() == "Running");
            t.delete(POD, pod.name());
        }
        if let Some(pod) = surplus {
            t.delete(POD, pod.name());
            t.await_gone(&pod);
        }
    }

    fn await_phases(&self, t: &Fixture) {
        for stored in [self.all(VOLUME), self.all(POD)].concat() {
            t.until(
                Kind::of(&stored),
                stored.name(),
                "is in its stored phase",
                |live| live.phase() == stored.phase(),
            );
        }
    }
}

/// Whether this is a mover pod, or one of the PVCs that reseat creates for movers.
fn is_movers(object: &Value) -> bool {
    object.label(MOVER).is_some()
}

fn as_new(stored: &Value) -> Value {
    let metadata = json!({"uid": null, "creationTimestamp": null, "deletionTimestamp": null});
    (stored.clone()).with(json!({"metadata": metadata, "status": null}))
}

/// Binds it to its PV, if it has one.
fn create_pvc(t: &Fixture, stored: &Value) -> Value {
    let unbound = json!({"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": null}}});
    let (pvc, pv) = (as_new(stored).with(unbound), stored.volume());
    if pv.is_empty() {
        return t.create(pvc);
    }
    let reserved = json!({"spec": {"claimRef": {"name": pvc.name(), "uid": null}}});
    t.patch(VOLUME, pv, reserved);
    t.until(VOLUME, pv, "is Available", |pv| pv.phase() == "Available");
    let pvc = t.create(pvc);
    t.until(CLAIM, pvc.name(), "is Bound", |pvc| pvc.phase() == "Bound")
}

/// The name that releases since 0.2.0 give a mover or its PVC. A later release must look for the same name.
fn derived_name(object: &Value) -> String {
    let (role, (prefix, _)) = (
        object.label(MOVER).unwrap(),
        object.name().rsplit_once('-').unwrap(),
    );
    let subject = prefix.strip_prefix(&format!("reseat-{role}-")).unwrap();
    let operation = object.text("/metadata/ownerReferences/0/uid");
    let digest = Sha256::digest(format!("{operation}/{subject}/{role}/0"));
    let suffix = u32::from_be_bytes(digest[..4].try_into().unwrap());
    format!("{prefix}-{suffix:08x}")
}

/// The fingerprint of the key that a mover obeys, which comes from the controller's serving key.
fn controller_key(t: &Fixture, mover: &Value) -> String {
    let name = format!("reseat-{}-tls", t.controller_id);
    let secret = t.cluster.api.get(&SECRET.path(&t.reseat_namespace, &name));
    let serving_key = BASE64_STANDARD.decode(secret.unwrap().text("/data/tls.key"));
    let digest = Sha256::digest(pem::parse(serving_key.unwrap()).unwrap().contents());
    let operation = mover.text("/metadata/ownerReferences/0/uid");
    let key = ControllerKey::derive(&digest, operation).unwrap();
    key.fingerprint()
}
