//! Sets a fixture up from the files that hold one stored object each.
//!
//! `$PLACEHOLDERS` in the files stand for what only a live cluster can supply: UIDs, names and times.

use std::fs;

use super::FOLDER;
use crate::support::*;
use crate::volumes::ago;

/// A fixture without reseat, and the values of the placeholders.
pub struct Scene {
    pub t: Fixture,
    release: &'static str,
    pub placeholders: Vec<(&'static str, String)>,
}

impl Scene {
    pub fn new(release: &'static str) -> Self {
        let t = setup().without_reseat().start();
        let placeholders = vec![
            ("$ID", t.controller_id.clone()),
            ("$NAMESPACE", t.namespace.clone()),
            ("$TENANT", t.get(NAMESPACE, &t.namespace).uid().into()),
            ("$OWN_NAMESPACE", t.reseat_namespace.clone()),
            ("$EARLIER", ago(60)),
            ("$LATER", ago(-24 * 3600)),
        ];
        Self {
            t,
            release,
            placeholders,
        }
    }

    /// Two replicas of `db`; returns the pod and the PVC of the second.
    pub fn deploy(&mut self) -> (Value, Value) {
        let t = &self.t;
        let pod = t.deploy(t.stateful_set("db", 2)).remove(1);
        let pvc = t.get(CLAIM, "data-db-1");
        self.placeholders.extend([
            ("$SET", t.get(STATEFUL_SET, "db").uid().into()),
            ("$POD", pod.uid().into()),
            ("$NODE", pod.node().into()),
            ("$HOST", t.get(NODE, pod.node()).uid().into()),
            ("$CLAIM", pvc.uid().into()),
            ("$DISK", pvc.volume().into()),
            ("$VOLUME", t.get(VOLUME, pvc.volume()).uid().into()),
        ]);
        (pod, pvc)
    }

    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(format!("{FOLDER}/{}", self.release)).unwrap();
        let name = |file: fs::DirEntry| file.path().file_stem().unwrap().display().to_string();
        files.map(Result::unwrap).map(name).collect()
    }

    pub fn load(&self, name: &str) -> Value {
        let text = fs::read_to_string(format!("{FOLDER}/{}/{name}.yaml", self.release)).unwrap();
        let json = serde_saphyr::from_str::<Value>(&text).unwrap().to_string();
        let fill = |json: String, (name, value): &(&str, String)| json.replace(name, value);
        self.placeholders.iter().fold(json, fill).parse().unwrap()
    }

    /// Writes a file's status, and fails if the schema drops any of it.
    pub fn restore_status(&self, name: &str) {
        let stored = self.load(name);
        let (kind, status) = (Kind::of(&stored), stored["status"].clone());
        let written = self.t.patch_status(kind, stored.name(), status);
        assert_eq!(written["status"], stored["status"]);
    }

    /// Sets the cluster up as it was with an operation in this phase, and starts reseat on it.
    /// Returns the operation and the PVC that it recorded.
    pub fn resume(&mut self, phase: &str) -> (Value, Value) {
        let (pod, pvc) = self.deploy();
        let operation = self.t.create(self.load(phase));
        self.placeholders
            .push(("$OPERATION", operation.uid().into()));
        if matches!(phase, "recovering" | "succeeded") {
            (self.t).patch(VOLUME, pvc.volume(), self.load("kept-volume"));
            self.t.delete(CLAIM, pvc.name());
            self.t.delete(POD, pod.name());
            let successor = self.t.await_successor(&pod);
            self.placeholders
                .push(("$SUCCESSOR", successor.uid().into()));
        }
        self.t.create(self.load("policy"));
        self.restore_status("policy");
        self.restore_status(phase);
        self.t.start_reseat(&[]);
        (operation, pvc)
    }

    pub fn await_free_slot(&self) {
        self.t.until(POLICY, "db", "has no slot taken", |policy| {
            policy.items("/status/slots").is_empty()
        });
    }
}
