//! The significant writes of a run, as text that is the same whenever the run went the same way.
//!
//! Independent controllers race, so there is no one order of all writes. A trace has the steps that
//! must follow each other, in order, and then the life of each object that changed. The files in
//! `sandbox/traces` hold the simulator, the forecast and the real control plane to the same traces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::client::{Change, Object};

/// The facts about pods, claims and volumes that are steps. Those about the rest all are.
const STEPS: [&str; 9] = [
    "gate closed",
    "deleted",
    "kept",
    "reserved",
    "wipe ordered",
    "wiping",
    "wiped",
    "free",
    "Retain",
];

pub fn file(flow: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("traces/{flow}.txt"))
}

/// The trace of the changes after revision `start`. Those up to it give the state that it starts from.
pub fn of(changes: &[Change], start: u64) -> String {
    let (before, after) =
        changes.split_at(changes.partition_point(|change| change.object.revision() <= start));
    let mut known: BTreeMap<&str, (String, Vec<String>)> = (before.iter())
        .map(|change| {
            (
                change.object.uid(),
                (subject(&change.object, false), facts(change)),
            )
        })
        .collect();
    let (mut steps, mut lives) = (String::new(), BTreeMap::<String, Vec<String>>::new());
    for change in after {
        let object = &change.object;
        let (subject, earlier) = known
            .entry(object.uid())
            .or_insert_with(|| (subject(object, true), Vec::new()));
        let (now, is_own) = (facts(change), object.text("/apiVersion") != "v1");
        for fact in now.iter().filter(|fact| !earlier.contains(fact)) {
            if is_own || STEPS.contains(&&**fact) {
                steps += &format!("{subject}: {fact}\n");
            }
            if !is_own {
                lives.entry(subject.clone()).or_default().push(fact.clone());
            }
        }
        *earlier = now;
    }
    let lives = lives
        .iter()
        .map(|(subject, life)| format!("{subject}: {}\n", life.join(", ")));
    format!("# Steps\n{steps}\n# Lives\n{}", lives.collect::<String>())
}

/// Generated names differ between runs, so a volume goes by its claim and an operation by its kind.
fn subject(object: &Value, is_new: bool) -> String {
    let claim = object.text("/spec/claimRef/name");
    match object.text("/kind") {
        "Pod" => format!("pod {}", object.name()),
        "PersistentVolumeClaim" => format!("claim {}", object.name()),
        "PersistentVolume" if is_new => format!("new volume of {claim}"),
        "PersistentVolume" if object.phase() == "Released" => format!("earlier volume of {claim}"),
        "PersistentVolume" => format!("volume of {claim}"),
        "PodOperation" => format!(
            "{} by {}",
            object.text("/spec/action"),
            object.text("/spec/trigger")
        ),
        _ => "policy".into(),
    }
}

fn facts(Change { object, deleted }: &Change) -> Vec<String> {
    let marked = |key: &str| object.annotation(&format!("reseat.dev/{key}")).is_some();
    let gate = object
        .condition("reseat.dev/traffic")
        .map(|gate| gate.text("/status"));
    let (claim, claim_uid) = (
        object.text("/spec/claimRef/name"),
        object.text("/spec/claimRef/uid"),
    );
    let slots = format!("slots held: {}", object.items("/status/slots").len());
    let mut facts = match object.text("/kind") {
        "Pod" => vec![
            (true, "created"),
            (gate == Some("True"), "gate open"),
            (gate == Some("False"), "gate closed"),
        ],
        "PersistentVolumeClaim" => vec![(true, "created"), (!object.volume().is_empty(), "bound")],
        "PersistentVolume" => vec![
            (true, object.text("/spec/persistentVolumeReclaimPolicy")),
            (marked("keep-until"), "kept"),
            (claim.is_empty(), "free"),
            (!claim.is_empty() && claim_uid.is_empty(), "reserved"),
            (!claim_uid.is_empty(), "taken"),
            (
                matches!(object.phase(), "Bound" | "Released"),
                object.phase(),
            ),
            (marked("wipe-at"), "wipe ordered"),
            (marked("wiping"), "wiping"),
            (marked("wiped"), "wiped"),
        ],
        "PodOperation" => vec![
            (true, "created"),
            (!object.reason().is_empty(), object.phase()),
        ],
        _ => vec![(true, &*slots)],
    };
    facts.extend([
        (*deleted || object.is_terminating(), "deleted"),
        (*deleted, "gone"),
    ]);
    facts
        .into_iter()
        .filter(|fact| fact.0)
        .map(|fact| fact.1.into())
        .collect()
}
