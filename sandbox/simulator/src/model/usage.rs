//! A policy's `spec.storage`, how full the volumes are, and a Prometheus that is one scrape behind.

use std::collections::BTreeMap;

use super::Cluster;
use super::objects::{GI, NAMES, TEMPLATES};
use reseat_api::{Grow, Storage};
use reseat_core::world::views::Claim;
use reseat_core::world::{Reading, Readings, Text};

pub const UP_TO: u64 = 8 * GI;

/// What the policy declares for the first template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Declared {
    pub other_class: bool,
    pub gibibytes: Option<u64>,
    pub grows: bool,
}

impl Declared {
    pub(super) fn entry(self) -> Storage {
        let grow = Grow {
            at: "80%".into(),
            by: "100%".into(),
            up_to: format!("{}Gi", UP_TO / GI),
        };
        Storage {
            claim: TEMPLATES[0].into(),
            class: self.other_class.then(|| NAMES.classes[1].to_string()),
            size: self.gibibytes.map(|size| format!("{size}Gi")),
            grow: self.grows.then_some(grow),
        }
    }
}

#[derive(Default)]
pub struct Usage {
    /// By the PVC's name, like Prometheus' series.
    used: BTreeMap<Text, u64>,
    scraped: BTreeMap<Text, Reading>,
}

impl Usage {
    pub fn fullness(&self, claim: &str, bytes: u64) -> f64 {
        self.used
            .get(claim)
            .map_or(0.0, |used| *used as f64 / bytes as f64)
    }
}

impl Cluster {
    pub(super) fn fill(&mut self, claim: &Text) -> Option<()> {
        let bytes = self.store.get::<Claim>(claim)?.status.bytes;
        let used = self.usage.used.entry(claim.clone()).or_default();
        *used = (bytes / 10 * 9).max(*used);
        Some(())
    }

    /// What a query returns now. The next one has the present state.
    pub fn query_usage(&mut self) -> Readings {
        let claims = || self.store.all::<Claim>();
        let answer = claims()
            .filter_map(|pvc| {
                Some((
                    pvc.meta.uid.clone(),
                    *self.usage.scraped.get(&pvc.meta.name)?,
                ))
            })
            .collect();
        for Claim { meta, status, .. } in claims().filter(|pvc| pvc.status.bytes > 0) {
            let reading = Reading {
                capacity: status.bytes / 100 * 97,
                fullness: self.usage.fullness(&meta.name, status.bytes),
            };
            self.usage.scraped.insert(meta.name.clone(), reading);
        }
        Readings::Answered {
            at: self.store.now,
            claims: answer,
        }
    }
}
