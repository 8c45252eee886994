//! What a kubelet reports, without running anything.
//!
//! On a node that exists and is Ready, a pod runs at once at a loopback address of its own, is Ready
//! when its readiness gates are open, and ends as soon as it is deleted. On any other node nothing
//! starts or ends, and a running pod is marked unready, as the node lifecycle controller would.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::ready_node;
use crate::client::{Api, ApiError, Object, World};

const FIRST_ADDRESS: u32 = Ipv4Addr::new(127, 1, 0, 1).to_bits();

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// Its readiness probe fails.
    Unready,
    /// Once deleted, it stays Terminating.
    SlowToStop,
    /// It is spared the faults that are set for its name.
    Exempt,
}

#[derive(Default)]
pub(super) struct Kubelet {
    faults: BTreeSet<(Fault, String)>,
    addresses_given: u32,
}

impl Kubelet {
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
            if pod.is("Ready") {
                let conditions = conditions(pod, &[("Ready", false)]);
                report(api, pod, json!({"conditions": conditions}))?;
            }
        } else if !pod.is_terminating() {
            if !finished {
                report(api, pod, self.running(pod))?;
            }
        } else if !self.has(Fault::SlowToStop, pod) {
            if !finished {
                report(api, pod, stopped(pod))?;
            } else if pod["metadata"]["deletionGracePeriodSeconds"] != 0 {
                let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid()}});
                api.delete_with(&pod.path(), options)?;
            }
        }
        Ok(())
    }

    fn running(&mut self, pod: &Value) -> Value {
        let healthy = !self.has(Fault::Unready, pod);
        let gates = pod.items("/spec/readinessGates");
        let open = gates.iter().all(|it| pod.is(it.text("/conditionType")));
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
            let address = Ipv4Addr::from_bits(FIRST_ADDRESS + self.addresses_given);
            self.addresses_given += 1;
            status = status.with(json!({"podIP": address, "podIPs": [{"ip": address}]}));
        }
        status
    }

    fn has(&self, fault: Fault, pod: &Value) -> bool {
        let name = format!("{}/{}", pod.namespace(), pod.name());
        let set = |fault, target: &str| self.faults.contains(&(fault, target.to_owned()));
        set(fault, pod.uid()) || (set(fault, &name) && !set(Fault::Exempt, pod.uid()))
    }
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
        match conditions.iter_mut().find(|it| it["type"] == kind) {
            Some(existing) if existing["status"] == status => {}
            Some(existing) => *existing = fresh,
            None => conditions.push(fresh),
        }
    }
    conditions
}

fn report(api: &Api, pod: &Value, status: Value) -> Result<(), ApiError> {
    let current = &pod["status"];
    let unchanged = |field: &str| status.get(field).is_none_or(|it| *it == current[field]);
    if !(unchanged("phase") && unchanged("conditions")) {
        let version = json!({"resourceVersion": pod["metadata"]["resourceVersion"]});
        let path = format!("{}/status?fieldManager=kubelet", pod.path());
        api.patch(&path, &json!({"metadata": version, "status": status}))?;
    }
    Ok(())
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}
