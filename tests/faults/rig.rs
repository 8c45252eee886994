//! A fixture whose reseat, and agent if it has one, reach the API server through the proxy.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;

use super::*;
use crate::volumes::agent::{Agent, Host};

pub struct Rig<'a> {
    t: &'a Fixture,
    pub proxy: Proxy,
    flags: Vec<String>,
    host: OnceCell<Host<'a>>,
    agent: RefCell<Option<Agent>>,
    console: OnceCell<Console>,
}

/// What a [`Rig`] is put on.
pub fn bare(setup: Setup) -> Fixture {
    setup.local_webhooks().without_reseat().start()
}

impl<'a> Rig<'a> {
    pub fn start(t: &'a Fixture, flags: &[&str]) -> Self {
        let (proxy, via) = t.proxy();
        let flags = flags.iter().map(|&flag| flag.into()).chain([via]);
        let rig = Self {
            t,
            proxy,
            flags: flags.collect(),
            host: OnceCell::new(),
            agent: RefCell::default(),
            console: OnceCell::new(),
        };
        rig.start_processes();
        rig
    }

    /// The first node's disks. The first call starts their agent.
    pub fn host(&self) -> &Host<'a> {
        self.host.get_or_init(|| {
            let host = Host::via(self.t, &self.t.nodes[0], &self.proxy.url());
            self.agent.replace(Some(host.start_agent()));
            host
        })
    }

    pub fn console(&self) -> &Console {
        self.console.get_or_init(|| Console::start(self.t).unwrap())
    }

    pub fn kill(&self) {
        self.agent.take();
        self.kill_reseat();
    }

    pub fn start_processes(&self) {
        self.start_reseat(&self.flags.iter().map(String::as_str).collect::<Vec<_>>());
        self.agent.replace(self.host.get().map(Host::start_agent));
        self.await_leader();
    }

    pub fn await_leader(&self) {
        eventually("reseat leads", || {
            self.reseat().metric("reseat_leader", &[]) == 1.0
        });
    }

    /// Two Ready replicas of `db` with these claims, under a policy with this further spec.
    pub fn pair(&self, claims: &[&str], spec: Value) -> Vec<Value> {
        self.enforce(self.policy("db", json!({"replace": "on-request"}).with(spec)));
        self.deploy(self.stateful_set_on("db", 2, &self.namespace, claims))
    }

    /// Replaces a replica's pod and claim by hand, and returns the new ones.
    pub fn recreate(&self, pod: &Value) -> [Value; 2] {
        let claim = format!("data-{}", pod.name());
        self.delete(CLAIM, &claim);
        self.delete(POD, pod.name());
        let successor = self.until(POD, pod.name(), "runs anew", |current| {
            current.uid() != pod.uid() && current.is("ContainersReady")
        });
        [successor, self.get(CLAIM, &claim)]
    }

    /// The names of the writes accepted so far.
    pub fn trace(&self) -> Vec<String> {
        let writes = self.proxy.writes();
        let names = writes.iter().map(|call| name_of(call, &self.namespace));
        names.flatten().collect()
    }

    /// Catches the `nth` write, counting from 1, whose name begins like this.
    pub fn trap(&self, at: Moment, name: &str, mut nth: usize) -> Trap {
        let (namespace, name) = (self.namespace.clone(), name.to_owned());
        self.proxy.trap(at, move |call| {
            let is_named =
                name_of(call, &namespace).is_some_and(|written| written.starts_with(&name));
            nth = nth.saturating_sub(is_named.into());
            is_named && nth == 0
        })
    }
}

impl Deref for Rig<'_> {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        self.t
    }
}

/// An object's name, without what differs from run to run in that of a holder, a mover, its claims or a volume.
pub fn stable_name(name: &str) -> &str {
    match name.split('-').next() {
        _ if name.starts_with("reseat-holder-") => "the holder",
        Some("reseat") => name.rsplit_once('-').map_or(name, |parts| parts.0),
        Some("pvc") => "pvc",
        _ => name,
    }
}

/// A name for a write that is the same in every run, in whatever order the reconcilers work. None
/// for Events, for the Lease and the certificate, and for what concerns another fixture.
fn name_of(call: &Call, namespace: &str) -> Option<String> {
    let is_ours = call.namespace.is_empty() || call.namespace.starts_with(namespace);
    if !call.is_write() || call.is_housekeeping() || !is_ours {
        return None;
    }
    let set = |pointer| call.sets(pointer).unwrap_or(&Value::Null);
    let (name, status) = (stable_name(&call.name), set("/status"));
    Some(match (&*call.method, &*call.resource) {
        (_, "events" | "selfsubjectaccessreviews") => return None,
        ("POST", "podoperations") => "open the operation".into(),
        ("PATCH", "podoperations") if !set("/spec").is_null() => "follow the replica".into(),
        ("PATCH", "persistentvolumeclaims") if !set("/spec").is_null() => {
            format!("edit the spec of {name}")
        }
        ("PATCH", "podoperations") => "set the operation's finalizer".into(),
        (_, "podoperations/status") => {
            let (phase, reason) = (status.text("/phase"), status.text("/reason"));
            format!("record {phase} {reason}")
        }
        (_, "reseatpolicies/status") => {
            let (slots, available) = (status.items("/slots").len(), &status["availableReplicas"]);
            format!("report {slots} slots and {available} available")
        }
        ("PATCH", "pods" | "persistentvolumeclaims") if set("/metadata/finalizers").is_array() => {
            format!("set the finalizers of {name}")
        }
        (_, "statefulsets/status") => "nudge the owner".into(),
        ("PATCH", "pods" | "persistentvolumeclaims") => {
            let phase = set("/metadata/labels/reseat.dev~1phase").as_str();
            format!("label {name} {}", phase.unwrap_or("at rest"))
        }
        (_, "pods/status") => {
            let state = status.text("/conditions/0/reason");
            format!("set the gate of {name} to {state}")
        }
        (_, "pods/eviction") => format!("evict {name}"),
        ("DELETE", "pods" | "persistentvolumeclaims") => format!("delete {name}"),
        ("PATCH", "persistentvolumes") => {
            let marks = set("/metadata/annotations").as_object().into_iter();
            let mut marks = marks.flatten().filter(|(_, value)| !value.is_null());
            match marks.next_back() {
                Some((key, _)) => format!("mark a volume {key}"),
                None => "unmark a volume".into(),
            }
        }
        (method, resource) => format!("{method} {resource}"),
    })
}
