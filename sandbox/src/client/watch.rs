//! Following a collection: list, watch, and list again when the watch has expired.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Lines};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Api, Kind, Object};

/// An object's new state, or its last one.
#[derive(Clone, Debug)]
pub struct Change {
    pub object: Arc<Value>,
    pub deleted: bool,
}

/// The objects that exist after some changes.
#[derive(Clone, Default)]
pub struct World(BTreeMap<String, Arc<Value>>);

impl World {
    pub fn apply(&mut self, change: &Change) {
        if change.deleted {
            self.0.remove(&change.object.path());
        } else {
            self.0.insert(change.object.path(), change.object.clone());
        }
    }

    pub fn at(&self, path: &str) -> Option<&Value> {
        self.0.get(path).map(Arc::as_ref)
    }

    pub fn all(&self, kind: Kind<'static>) -> impl Iterator<Item = &Value> {
        let objects = self.0.values().map(Arc::as_ref);
        objects.filter(move |object| object["kind"] == kind.name)
    }

    /// The object of that kind and name, in whichever namespace.
    pub fn named(&self, kind: Kind<'static>, name: &str) -> Option<&Value> {
        self.all(kind).find(|object| object.name() == name)
    }
}

/// A thread that reports every change to a collection until this is dropped.
pub struct Watch {
    stopped: Arc<AtomicBool>,
    must_list: Arc<AtomicBool>,
}

impl Watch {
    /// Reports the objects that exist before it returns. `path` may carry a selector.
    pub fn start(api: &Api, path: &str, report: impl Fn(Change) + Send + 'static) -> Result<Self> {
        let stopped = Arc::new(AtomicBool::new(false));
        let must_list = Arc::<AtomicBool>::default();
        let mut follower = Follower {
            api: api.clone(),
            path: path.to_owned(),
            report: Box::new(report),
            known: BTreeMap::new(),
            revision: None,
            stopped: stopped.clone(),
            must_list: must_list.clone(),
        };
        follower.list()?;
        thread::spawn(move || follower.run());
        Ok(Self { stopped, must_list })
    }

    /// When the present watch has ended, a list follows.
    pub(crate) fn list_again(&self) {
        self.must_list.store(true, Ordering::Relaxed);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
    }
}

impl Api {
    /// The events of one watch, as they come.
    pub fn watch_lines(&self, path: &str) -> Result<Lines<impl BufRead + use<>>> {
        let response = self.https.open("GET", path, None)?;
        let status = response.status();
        ensure!(status.is_success(), "the watch was refused with {status}");
        Ok(BufReader::new(response.into_body().into_reader()).lines())
    }
}

struct Follower {
    api: Api,
    path: String,
    report: Box<dyn Fn(Change) + Send>,
    known: BTreeMap<String, Arc<Value>>,
    revision: Option<u64>,
    stopped: Arc<AtomicBool>,
    must_list: Arc<AtomicBool>,
}

impl Follower {
    fn run(&mut self) {
        while !self.stopped.load(Ordering::Relaxed) {
            if self.must_list.swap(false, Ordering::Relaxed) {
                self.revision = None;
            }
            let result = match self.revision {
                Some(revision) => self.watch(revision),
                None => self.list(),
            };
            if result.is_err() {
                thread::sleep(Duration::from_millis(200));
            }
        }
    }

    fn list(&mut self) -> Result<()> {
        let (items, revision) = self.api.list_with_revision(&self.path)?;
        let listed = items
            .into_iter()
            .map(|item| (item.uid().into(), Arc::new(item)));
        let before = std::mem::replace(&mut self.known, listed.collect());
        for (uid, object) in &before {
            if !self.known.contains_key(uid) {
                let mut last = Value::clone(object);
                last["metadata"]["resourceVersion"] = revision.to_string().into();
                self.tell(Arc::new(last), true);
            }
        }
        for (uid, object) in &self.known {
            if before.get(uid).map(|old| old.revision()) != Some(object.revision()) {
                self.tell(object.clone(), false);
            }
        }
        self.revision = Some(revision);
        Ok(())
    }

    fn watch(&mut self, revision: u64) -> Result<()> {
        let separator = if self.path.contains('?') { '&' } else { '?' };
        let path = format!(
            "{}{separator}watch=1&allowWatchBookmarks=1&timeoutSeconds=30&resourceVersion={revision}",
            self.path
        );
        for line in self.api.watch_lines(&path)? {
            let mut event: Value = serde_json::from_str(&line?)?;
            let object = Arc::new(event["object"].take());
            if event["type"] == "ERROR" || self.stopped.load(Ordering::Relaxed) {
                self.revision = None;
                break;
            }
            self.revision = Some(object.revision());
            if event["type"] == "DELETED" {
                self.known.remove(object.uid());
                self.tell(object, true);
            } else if event["type"] != "BOOKMARK" {
                self.known.insert(object.uid().into(), object.clone());
                self.tell(object, false);
            }
        }
        Ok(())
    }

    fn tell(&self, object: Arc<Value>, deleted: bool) {
        (self.report)(Change { object, deleted });
    }
}
