//! A record of what a schedule did, for coverage counts and failure reports.

use std::fmt::Write;

use super::model::{Author, Entry, Incident, ROLE, Store};
use reseat_api::{Reason, keys};
use reseat_core::world::Pairs;
use reseat_core::world::views::Object;

#[derive(Default)]
pub struct Story {
    /// Each note is stored with the revision at which it was made.
    pub notes: Vec<(usize, &'static str)>,
    pub incidents: Vec<(usize, Incident, usize)>,
    pub reasons: Vec<Reason>,
}

impl Story {
    pub fn note(&mut self, what: &'static str, revision: usize) {
        self.notes.push((revision, what));
    }

    pub fn has_note_since(&self, what: &str, revision: usize) -> bool {
        (self.notes.iter()).any(|note| note.1 == what && note.0 >= revision)
    }

    pub fn reach(&mut self, reason: Option<Reason>) {
        let new = reason.filter(|reason| !self.reasons.contains(reason));
        self.reasons.extend(new);
    }

    /// One line per change: revision, seconds since the start, author and the new state of the object.
    pub fn tell(&self, store: &Store) -> String {
        let mut text = String::new();
        for (entry, revision) in store.log.iter().zip(1..) {
            let seconds = entry.at.duration_since(store.log[0].at).as_secs();
            let author = match entry.author {
                Author::Reseat(write) => format!("reseat-{} from {}", write.process, write.since),
                other => format!("{other:?}"),
            };
            writeln!(
                text,
                "{revision:4} {seconds:5}s {author:18} {:?} {} {}",
                entry.kind,
                entry.name,
                describe(entry)
            )
            .unwrap();
            for (_, what) in self.notes.iter().filter(|note| note.0 == revision) {
                writeln!(text, "{:12}-- {what}", "").unwrap();
            }
            for (_, incident, ordinal) in self
                .incidents
                .iter()
                .filter(|incident| incident.0 == revision)
            {
                writeln!(text, "{:12}== {incident:?} on db-{ordinal}", "").unwrap();
            }
        }
        text
    }
}

fn when(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

fn describe(entry: &Entry) -> String {
    let Some(object) = &entry.new else {
        return "is gone".into();
    };

    let state = match object {
        Object::Pod(pod) => {
            let (node, gate) = (
                pod.node.as_deref().unwrap_or("-"),
                pod.gate_open
                    .map_or("", |open| if open { "gate-open" } else { "gate-closed" }),
            );
            format!(
                "{:?} on {node} {gate} {} {}",
                pod.phase,
                pod.meta.labels.get(ROLE).unwrap_or_default(),
                when(pod.ready_since.is_some(), "Ready")
            )
        }
        Object::Claim(pvc) => format!(
            "{}Gi of {} on {} {}",
            pvc.request.bytes >> 30,
            pvc.request.class.as_deref().unwrap_or("-"),
            pvc.volume.as_deref().unwrap_or("-"),
            pvc.meta
                .annotations
                .get(keys::SELECTED_NODE)
                .unwrap_or_default()
        ),
        Object::Volume(pv) => {
            let claim = pv
                .claim_ref
                .as_ref()
                .map(|pvc| format!("for {}/{}", pvc.name, pvc.uid.as_deref().unwrap_or("*")));
            format!(
                "{:?} {} on {} {}",
                pv.phase,
                pv.reclaim_policy,
                pv.host.as_ref().map_or("-", |host| &host.value),
                claim.unwrap_or_default()
            )
        }
        Object::Node(node) => {
            let taint = node.taints.first().map_or("", |taint| &taint.key);
            format!(
                "{} {} {taint}",
                when(node.ready, "Ready"),
                when(node.cordoned, "cordoned")
            )
        }
        Object::Operation(op) => {
            let (spec, status) = (&op.spec, &op.status);
            let marks = [
                when(spec.cancel, "cancel"),
                when(!spec.approved.is_empty(), "approved"),
                when(status.denied, "denied"),
                when(status.rolled_back, "rolled-back"),
            ]
            .join(" ");
            let chosen = status
                .claims
                .iter()
                .filter_map(|pin| Some(format!(" {}->{}", pin.uid, pin.chosen()?.name)));
            let copy = op.copy().map(|copy| {
                let stage = [
                    when(copy.warm, "warm"),
                    when(copy.last, "last"),
                    when(copy.done, "done"),
                    when(copy.digest.is_some(), "verified"),
                    when(copy.stopped_at.is_some(), "stopped"),
                    when(copy.not_empty, "not-empty"),
                    when(copy.used, "used"),
                    when(copy.withdrawing, "withdrawing"),
                    status.successor.as_ref().map_or("", |pod| &pod.uid),
                ];
                format!(
                    " {:?} pass {} {} {}",
                    copy.mode,
                    copy.pass,
                    stage.join(" "),
                    when(status.rolled_back || !op.is_open(), &status.message)
                )
            });
            let marks = marks + &chosen.chain(copy).collect::<String>();
            format!(
                "{:?} {}/{} by {:?}: {:?} {} {marks}",
                spec.action, spec.pod, spec.pod_uid, spec.trigger, status.phase, status.reason
            )
        }
        Object::Policy(policy) => {
            let slots: Vec<_> = policy.status.slots.iter().map(|slot| &slot.uid).collect();
            format!(
                "{:?} {} slots {slots:?} {}",
                policy.spec.replace,
                when(policy.spec.paused, "paused"),
                policy.status.primaries.join(",")
            )
        }
        Object::StatefulSet(set) => format!("{:?}", set.ordinals),
        Object::Budget(budget) => format!("allows {}", budget.status.disruptions_allowed),
        Object::Instance(instance) => {
            format!(
                "{} counted {}",
                instance.ledger.len(),
                when(instance.paused, "paused")
            )
        }
        _ => String::new(),
    };
    let meta = object.meta();
    let marks = [&meta.labels, &meta.annotations]
        .into_iter()
        .flat_map(Pairs::iter)
        .filter_map(|(key, value)| {
            let key = key
                .strip_prefix("reseat.dev/")
                .filter(|key| !["controller-id", "replace", "replaced-together"].contains(key))?;
            Some(if value.len() > 12 {
                format!(" {key}")
            } else {
                format!(" {key}={value}")
            })
        });
    let line = format!(
        "{} {} {} {state} {}",
        meta.uid,
        when(meta.deleting, "terminating"),
        when(
            meta.finalizers
                .iter()
                .any(|finalizer| finalizer == keys::HAND_OVER),
            "held"
        ),
        marks.collect::<String>()
    );
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
