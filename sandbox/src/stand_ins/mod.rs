//! The two parts of a cluster that are simulated: the kubelet and a storage
//! provisioner.
//!
//! One thread mirrors nodes, classes, pods, claims and volumes, and looks again at whatever a change
//! may affect. Its writes are conditional on the version it saw, so a stale mirror does no harm.

mod addresses;
mod console;
mod disks;
mod kubelet;
mod movers;
mod provisioner;
mod statistics;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use self::addresses::Addresses;
pub use self::console::{Console, Ending, Exec};
use self::disks::Disks;
pub use self::kubelet::Fault;
use self::kubelet::Kubelet;
use self::movers::Movers;
pub use self::movers::{MOVER, MOVER_PORT};
pub use self::provisioner::{HOSTNAME, PROVISIONER, ZONE};
use crate::client::kinds::{CLAIM, CLASS, NODE, POD, VOLUME};
use crate::client::{Api, ApiError, Change, Kind, Object, Watch, World};
use crate::process::{Process, Scratch, lock};
pub use statistics::{Filled, Statistics};

const RETRY: Duration = Duration::from_millis(250);
/// How often a mover that is starting is asked whether it listens.
const LISTEN_POLL: Duration = Duration::from_millis(20);

enum Message {
    Changed(Change),
    Fault(Fault, String, bool),
    Stop,
}

pub struct StandIns {
    inbox: Sender<Message>,
    watches: Vec<Watch>,
    disks: Disks,
    movers: Arc<Mutex<Movers>>,
}

impl StandIns {
    /// Unless `is_live`, they watch nothing and so do nothing.
    pub(crate) fn start(api: &Api, scratch: &Arc<Scratch>, is_live: bool) -> Result<Self> {
        let (inbox, messages) = mpsc::channel();
        let mut watches = Vec::new();
        for kind in [NODE, CLASS, POD, CLAIM, VOLUME]
            .into_iter()
            .filter(|_| is_live)
        {
            let inbox = inbox.clone();
            let report = move |change| drop(inbox.send(Message::Changed(change)));
            watches.push(Watch::start(api, &kind.collection(""), report)?);
        }
        let disks = Disks::new(scratch.unique("disks"))?;
        let movers = Arc::new(Mutex::new(Movers::new(scratch, disks.clone())));
        let mut worker = Worker {
            api: api.clone(),
            world: World::default(),
            kubelet: Kubelet::new(Addresses::reserve()?, movers.clone()),
            disks: disks.clone(),
            movers: movers.clone(),
            due: BTreeSet::new(),
        };
        thread::spawn(move || worker.run(&messages));
        Ok(Self {
            inbox,
            watches,
            disks,
            movers,
        })
    }

    pub(crate) fn run_movers_from(&self, binary: &Path) {
        lock(&self.movers).binary = Some(binary.to_owned());
    }

    /// Movers that start in this namespace from now on can be reached only by port forwarding.
    pub fn isolate(&self, namespace: &str) {
        lock(&self.movers).isolated.push(namespace.into());
    }

    pub(crate) fn storage_of(&self, volume: &Value) -> Result<PathBuf> {
        self.disks.open(volume)
    }

    /// Every mover pod that was ever started in the namespace, with its process.
    pub(crate) fn movers(&self, namespace: &str) -> Vec<(Value, Arc<Process>)> {
        let movers = lock(&self.movers);
        let runs = movers
            .runs
            .iter()
            .filter(|run| run.pod.namespace() == namespace);
        runs.map(|run| (run.pod.clone(), run.process.clone()))
            .collect()
    }

    pub(crate) fn list_again(&self) {
        self.watches.iter().for_each(Watch::list_again);
    }

    /// Turns a fault on or off. `target` is one pod's UID, or `namespace/name` for every pod that
    /// has or will have that name. The name [`MOVER`] stands for all movers.
    pub fn set_fault(&self, fault: Fault, target: &str, on: bool) {
        let _ = self.inbox.send(Message::Fault(fault, target.into(), on));
    }
}

impl Drop for StandIns {
    fn drop(&mut self) {
        let _ = self.inbox.send(Message::Stop);
    }
}

struct Worker {
    api: Api,
    world: World,
    kubelet: Kubelet,
    disks: Disks,
    movers: Arc<Mutex<Movers>>,
    /// Paths of the objects to look at.
    due: BTreeSet<String>,
}

impl Worker {
    fn run(&mut self, messages: &Receiver<Message>) {
        loop {
            let is_starting = lock(&self.movers).is_starting();
            let first = match messages.recv_timeout(if is_starting { LISTEN_POLL } else { RETRY }) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Changed(change) => self.observe(&change),
                    Message::Fault(fault, target, on) => {
                        self.kubelet.set_fault(fault, target, on);
                        self.wake(POD, |_| true);
                    }
                    Message::Stop => return,
                }
            }
            self.due.extend(lock(&self.movers).poll());
            for path in std::mem::take(&mut self.due) {
                // After these codes a newer state is on its way, and brings the object up again.
                if (self.act(&path)).is_err_and(|error| !matches!(error.code, 404 | 409)) {
                    self.due.insert(path);
                }
            }
        }
    }

    fn observe(&mut self, change: &Change) {
        self.world.apply(change);
        let object = change.object.as_ref();
        self.due.insert(object.path());
        if change.deleted && Kind::of(object) == POD {
            lock(&self.movers).stop(object);
        }
        if matches!(Kind::of(object), CLAIM | VOLUME) {
            self.wake(POD, |pod| {
                pod.phase() == "Pending" && pod.label(MOVER).is_some()
            });
        }
        if Kind::of(object) == NODE {
            self.wake(POD, |pod| pod.node() == object.name());
        }
        if matches!(Kind::of(object), NODE | CLASS) {
            self.wake(CLAIM, |claim| claim.volume().is_empty());
        }
    }

    fn wake(&mut self, kind: Kind<'static>, affected: impl Fn(&Value) -> bool) {
        let objects = self.world.all(kind).filter(|object| affected(object));
        self.due.extend(objects.map(Object::path));
    }

    fn act(&mut self, path: &str) -> Result<(), ApiError> {
        let Some(object) = self.world.at(path) else {
            return Ok(());
        };
        match Kind::of(object) {
            POD => self.kubelet.sync(&self.api, &self.world, object),
            CLAIM if !object.volume().is_empty() => {
                provisioner::resize(&self.api, &self.world, object)
            }
            CLAIM => provisioner::provision(&self.api, &self.world, object),
            VOLUME => provisioner::reclaim(&self.api, &self.disks, object),
            _ => Ok(()),
        }
    }
}

fn ready_node<'a>(world: &'a World, name: &str) -> Option<&'a Value> {
    world
        .at(&NODE.path("", name))
        .filter(|node| node.is("Ready"))
}
