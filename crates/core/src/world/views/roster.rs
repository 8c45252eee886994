//! The view of a StatefulSet-like custom resource: the names of its desired pods, and their PVCs.

use std::collections::BTreeSet;
use std::ops::Range;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;

use super::{Claim, Meta, Owner, Pod};
use crate::world::Text;

/// The kinds that have a [`Roster`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RosterKind {
    AdvancedStatefulSet,
    StrimziPodSet,
}

impl RosterKind {
    pub fn of(owner: &Owner) -> Option<Self> {
        match (owner.api_version.split_once('/')?.0, &*owner.kind) {
            ("apps.kruise.io", "StatefulSet") => Some(Self::AdvancedStatefulSet),
            ("core.strimzi.io", "StrimziPodSet") => Some(Self::StrimziPodSet),
            _ => None,
        }
    }

    pub fn group_and_plural(self) -> (&'static str, &'static str) {
        match self {
            Self::AdvancedStatefulSet => ("apps.kruise.io", "statefulsets"),
            Self::StrimziPodSet => ("core.strimzi.io", "strimzipodsets"),
        }
    }

    pub fn decode(self, json: &str) -> serde_json::Result<Roster> {
        match self {
            Self::AdvancedStatefulSet => serde_json::from_str(json).map(Roster::of_advanced_set),
            Self::StrimziPodSet => serde_json::from_str(json).map(Roster::of_pod_set),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Roster {
    pub meta: Meta,
    pods: Pods,
    /// OrderedReady: a pod is created only while all before it are Ready.
    pub ordered: bool,
    pub claim_templates: Vec<Claim>,
    /// The PVCs that several replicas share, or would share after scaling up.
    pub shared_claims: BTreeSet<Text>,
}

#[derive(Clone, Debug, PartialEq)]
enum Pods {
    Listed(Vec<Text>),
    /// Stored as ranges, so that a huge `replicas` uses no memory.
    Ordinals(Vec<Range<u64>>),
}

impl Roster {
    /// The names of the desired pods, in creation order.
    pub fn pods(&self) -> Box<dyn Iterator<Item = String> + '_> {
        match &self.pods {
            Pods::Listed(names) => Box::new(names.iter().map(ToString::to_string)),
            Pods::Ordinals(ranges) => Box::new(
                (ranges.iter().cloned().flatten())
                    .map(|ordinal| format!("{}-{ordinal}", self.meta.name)),
            ),
        }
    }

    pub fn replicas(&self) -> u32 {
        let count: u64 = match &self.pods {
            Pods::Listed(names) => names.len() as u64,
            Pods::Ordinals(ranges) => ranges.iter().map(|range| range.end - range.start).sum(),
        };
        count.try_into().unwrap_or(u32::MAX)
    }

    /// The pod's index in the creation order. None if it is not a desired pod.
    pub fn position_of(&self, pod: &str) -> Option<usize> {
        let ranges = match &self.pods {
            Pods::Listed(names) => return names.iter().position(|name| *name == pod),
            Pods::Ordinals(ranges) => ranges,
        };
        let suffix = pod.strip_prefix(&*self.meta.name)?.strip_prefix('-')?;
        let ordinal: u64 = suffix.parse().ok()?;
        let below = |range: &Range<u64>| ordinal.clamp(range.start, range.end) - range.start;
        (ranges.iter().any(|range| range.contains(&ordinal)))
            .then(|| ranges.iter().map(below).sum::<u64>() as usize)
    }

    fn of_advanced_set(Wire { metadata, spec }: Wire<AdvancedSet>) -> Self {
        // Its controller ignores the whole list if one entry is malformed.
        let reserved: Option<_> = spec.reserve_ordinals.iter().map(reserved_range).collect();
        Self {
            meta: metadata,
            pods: Pods::Ordinals(first_free(
                spec.ordinals.start.into(),
                spec.replicas.unwrap_or(1).into(),
                reserved.unwrap_or_default(),
            )),
            ordered: spec.pod_management_policy != "Parallel",
            claim_templates: spec.volume_claim_templates,
            shared_claims: spec.template.claims.iter().cloned().collect(),
        }
    }

    fn of_pod_set(Wire { metadata, spec }: Wire<PodSet>) -> Self {
        let mut seen = BTreeSet::new();
        let claims = (spec.pods.iter()).flat_map(|pod| BTreeSet::from_iter(pod.claims.iter()));
        Self {
            meta: metadata,
            pods: Pods::Listed(spec.pods.iter().map(|pod| pod.meta.name.clone()).collect()),
            ordered: false,
            claim_templates: Vec::new(),
            shared_claims: claims.filter(|pvc| !seen.insert(*pvc)).cloned().collect(),
        }
    }
}

/// An entry of `reserveOrdinals`: a number, or a range such as "3-5" that includes its end.
fn reserved_range(entry: &IntOrString) -> Option<Range<u64>> {
    match entry {
        IntOrString::Int(one) => {
            Some(u64::try_from(*one).map_or(0..0, |ordinal| ordinal..ordinal + 1))
        }
        IntOrString::String(text) => {
            let (first, last) = text.split_once('-')?;
            let [first, last] = [first, last].map(|text| text.parse::<u64>().ok());
            let (first, last) = first.zip(last).filter(|(first, last)| first <= last)?;
            Some(first..last.saturating_add(1))
        }
    }
}

/// The first `count` unreserved ordinals, starting at `next`.
fn first_free(mut next: u64, mut count: u64, mut reserved: Vec<Range<u64>>) -> Vec<Range<u64>> {
    reserved.sort_by_key(|range| range.start);
    let mut free = Vec::new();
    for gap in reserved {
        let taken = gap.start.saturating_sub(next).min(count);
        free.push(next..next + taken);
        (next, count) = (next.max(gap.end), count - taken);
    }
    free.push(next..next.saturating_add(count));
    free.retain(|range| !range.is_empty());
    free
}

#[derive(Deserialize)]
struct Wire<Spec> {
    metadata: Meta,
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AdvancedSet {
    replicas: Option<u32>,
    ordinals: super::workload::Ordinals,
    reserve_ordinals: Vec<IntOrString>,
    pod_management_policy: Text,
    template: Pod,
    volume_claim_templates: Vec<Claim>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodSet {
    pods: Vec<Pod>,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn advanced(spec: Value) -> Roster {
        let set = json!({"metadata": {"name": "db"}, "spec": spec}).to_string();
        RosterKind::AdvancedStatefulSet.decode(&set).unwrap()
    }

    #[test]
    #[rustfmt::skip]
    fn an_advanced_set_wants_the_first_ordinals_that_are_not_reserved() {
        for (spec, expected) in [
            (json!({}), "db-0"),
            (json!({"replicas": 0, "reserveOrdinals": [1]}), ""),
            (json!({"replicas": 3, "reserveOrdinals": [1, -1, 9]}), "db-0 db-2 db-3"),
            (json!({"replicas": 3, "ordinals": {"start": 5}, "reserveOrdinals": [6, 0]}), "db-5 db-7 db-8"),
            (json!({"replicas": 3, "reserveOrdinals": ["2-6", 3, "1-2", 8]}), "db-0 db-7 db-9"),
            (json!({"replicas": 1, "reserveOrdinals": ["0-1999999999"]}), "db-2000000000"),
            (json!({"replicas": 2, "reserveOrdinals": ["1-18446744073709551615"]}), "db-0"),
            (json!({"replicas": 2, "reserveOrdinals": [0, "3-1"]}), "db-0 db-1"),
        ] {
            let roster = advanced(spec.clone());
            let pods: Vec<String> = roster.pods().collect();
            assert_eq!(pods.join(" "), expected, "{spec}");
            assert_eq!(roster.replicas() as usize, pods.len(), "{spec}");
            for pod in (0..12).map(|ordinal| format!("db-{ordinal}")) {
                assert_eq!(roster.position_of(&pod), pods.iter().position(|name| *name == pod), "{pod} of {spec}");
            }
        }
    }
}
