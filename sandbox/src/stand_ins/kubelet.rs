//! What a kubelet reports. It runs nothing but [movers](super::movers).
//!
//! On a node that exists and is Ready, a pod runs at once at a loopback address of its own, is Ready
//! when its readiness gates are open, and ends as soon as it is deleted. On any other node nothing
//! starts or ends, and a running pod is marked unready, as the node lifecycle controller would.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::addresses::Addresses;
use super::movers::{MOVER, Movers, State, mounts};
use super::ready_node;
use crate::client::{Api, ApiError, Object, World};
use crate::process::lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Its readiness probe fails.
    Unready,
    /// Once deleted, it stays Terminating.
    SlowToStop,
    /// Faults that are set for its name do not apply to it.
    Exempt,
    /// A mover stays in ImagePullBackOff.
    ImagePull,
    /// A mover reads Running, but its process is not started.
    Silent,
}

pub(super) struct Kubelet {
    faults: BTreeSet<(Fault, String)>,
    addresses: Addresses,
    movers: Arc<Mutex<Movers>>,
}

impl Kubelet {
    pub fn new(addresses: Addresses, movers: Arc<Mutex<Movers>>) -> Self {
        Self {
            faults: BTreeSet::new(),
            addresses,
            movers,
        }
    }

    pub fn set_fault(&mut self, fault: Fault, target: String, on: bool) {
        if on {
            self.faults.insert((fault, target));
        } else {
            self.faults.remove(&(fault, target));
        }
    }

    pub fn sync(&mut self, api: &Api, world: &World, pod: &Value) -> Result<(), ApiError> {
        let finished = matches!(pod.phase(), "Succeeded" | "Failed");
        if ready_node(world, pod.node()).is_none() {
            lock(&self.movers).stop(pod);
            if pod.is("Ready") {
                let conditions = conditions(pod, &[("Ready", false)]);
                report(api, pod, json!({"conditions": conditions}))?;
            }
        } else if !pod.is_terminating() {
            if !finished && pod.label(MOVER).is_some() {
                report(api, pod, self.mover(world, pod))?;
            } else if !finished {
                report(api, pod, self.running(pod, None))?;
            }
        } else if !self.has(Fault::SlowToStop, pod) {
            lock(&self.movers).stop(pod);
            if !finished {
                report(api, pod, stopped(pod))?;
            } else if pod["metadata"]["deletionGracePeriodSeconds"] != 0 {
                let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid()}});
                api.delete_with(&pod.path(), options)?;
            }
        }
        Ok(())
    }

    fn mover(&mut self, world: &World, pod: &Value) -> Value {
        let known = lock(&self.movers).state(pod);
        match known.unwrap_or_else(|| self.start_mover(world, pod)) {
            State::Running(address) => self.running(pod, Some(address)),
            // A silent one, whose process is now starting.
            State::Waiting(..) if pod.phase() == "Running" => json!({}),
            State::Waiting(reason, message) => {
                let state = json!({"waiting": {"reason": reason, "message": message}});
                not_running(pod, "Pending", &state)
            }
            State::Exited(code, message) => {
                let (phase, reason) = if code == 0 {
                    ("Succeeded", "Completed")
                } else {
                    ("Failed", "Error")
                };
                let end = json!({"exitCode": code, "reason": reason, "message": message});
                not_running(pod, phase, &json!({"terminated": end}))
            }
        }
    }

    fn start_mover(&mut self, world: &World, pod: &Value) -> State {
        let Some(mounts) = mounts(world, pod) else {
            return State::creating();
        };
        if self.has(Fault::ImagePull, pod) {
            let image = pod.text("/spec/containers/0/image");
            return State::Waiting(
                "ImagePullBackOff",
                format!("Back-off pulling image {image:?}"),
            );
        }
        let address = (pod.text("/status/podIP").parse()).unwrap_or_else(|_| self.addresses.take());
        if self.has(Fault::Silent, pod) {
            return State::Running(address);
        }
        match lock(&self.movers).start(pod, &mounts, address) {
            Ok(()) => State::creating(),
            Err(error) => State::Waiting("CreateContainerError", format!("{error:#}")),
        }
    }

    fn running(&mut self, pod: &Value, address: Option<Ipv4Addr>) -> Value {
        let healthy = !self.has(Fault::Unready, pod);
        let gates = pod.items("/spec/readinessGates");
        let open = gates.iter().all(|gate| pod.is(gate.text("/conditionType")));
        let wanted = [
            ("Initialized", true),
            ("ContainersReady", healthy),
            ("Ready", healthy && open),
        ];
        let started = match pod.text("/status/startTime") {
            "" => now(),
            time => time.to_owned(),
        };
        let container = |spec: &Value| {
            json!({
                "name": spec["name"], "image": spec["image"], "imageID": "", "restartCount": 0,
                "ready": healthy, "started": true, "state": {"running": {"startedAt": started}},
            })
        };
        let containers: Vec<_> = pod
            .items("/spec/containers")
            .iter()
            .map(container)
            .collect();
        let mut status = json!({
            "phase": "Running",
            "startTime": started,
            "conditions": conditions(pod, &wanted),
            "containerStatuses": containers,
        });
        if pod.text("/status/podIP").is_empty() {
            let address = address.unwrap_or_else(|| self.addresses.take());
            status = status.with(json!({"podIP": address, "podIPs": [{"ip": address}]}));
        }
        status
    }

    fn has(&self, fault: Fault, pod: &Value) -> bool {
        let name = format!("{}/{}", pod.namespace(), pod.name());
        let set = |fault, target: &str| self.faults.contains(&(fault, target.to_owned()));
        let as_mover =
            pod.label(MOVER).is_some() && set(fault, &format!("{}/{MOVER}", pod.namespace()));
        let by_name = as_mover || set(fault, &name);
        set(fault, pod.uid()) || (by_name && !set(Fault::Exempt, pod.uid()))
    }
}

fn not_running(pod: &Value, phase: &str, state: &Value) -> Value {
    let spec = &pod["spec"]["containers"][0];
    let container = json!({
        "name": spec["name"], "image": spec["image"], "imageID": "", "restartCount": 0,
        "ready": false, "started": false, "state": state,
    });
    let conditions = conditions(pod, &[("ContainersReady", false), ("Ready", false)]);
    json!({"phase": phase, "conditions": conditions, "containerStatuses": [container]})
}

fn stopped(pod: &Value) -> Value {
    // A server exits cleanly when told to; a job that is cut short has not done its work.
    let phase = match pod.text("/spec/restartPolicy") {
        "Always" => "Succeeded",
        _ => "Failed",
    };
    let conditions = conditions(pod, &[("ContainersReady", false), ("Ready", false)]);
    json!({"phase": phase, "conditions": conditions})
}

/// The pod's conditions with the `wanted` ones set. Only a change moves a transition time.
fn conditions(pod: &Value, wanted: &[(&str, bool)]) -> Vec<Value> {
    let mut conditions = pod.items("/status/conditions").to_vec();
    for &(kind, holds) in wanted {
        let status = if holds { "True" } else { "False" };
        let fresh = json!({"type": kind, "status": status, "lastTransitionTime": now()});
        match conditions
            .iter_mut()
            .find(|condition| condition["type"] == kind)
        {
            Some(existing) if existing["status"] == status => {}
            Some(existing) => *existing = fresh,
            None => conditions.push(fresh),
        }
    }
    conditions
}

fn report(api: &Api, pod: &Value, status: Value) -> Result<(), ApiError> {
    let current = &pod["status"];
    let unchanged = |field: &str| {
        status
            .get(field)
            .is_none_or(|value| *value == current[field])
    };
    let waits_for = "/containerStatuses/0/state/waiting/reason";
    // For any other pod, a test may set how its containers are.
    let same_wait = pod.label(MOVER).is_none() || status.text(waits_for) == current.text(waits_for);
    if !(unchanged("phase") && unchanged("conditions") && same_wait) {
        let version = json!({"resourceVersion": pod["metadata"]["resourceVersion"]});
        let path = format!("{}/status?fieldManager=kubelet", pod.path());
        api.patch(&path, &json!({"metadata": version, "status": status}))?;
    }
    Ok(())
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}
