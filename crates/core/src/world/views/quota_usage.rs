//! How much of a ResourceQuota a pod or a PVC uses.

use std::collections::BTreeMap;
use std::iter::Sum;

use serde_json::Value;

use super::{Claim, quantity};

/// Keyed by the resource names that a ResourceQuota uses.
pub struct QuotaUsage(BTreeMap<String, f64>);

impl QuotaUsage {
    pub fn of_claim(claim: &Claim) -> Self {
        let request = &claim.request;
        let of_class = format!("{}.storageclass.storage.k8s.io/", request.class_name());
        let mut usage = BTreeMap::from([("count/persistentvolumeclaims".into(), 1.0)]);
        for prefix in ["", &of_class] {
            usage.insert(format!("{prefix}persistentvolumeclaims"), 1.0);
            usage.insert(format!("{prefix}requests.storage"), request.bytes as f64);
        }
        Self(usage)
    }

    pub fn amount(&self, resource: &str) -> Option<f64> {
        self.0.get(resource).copied()
    }

    /// Each resource that it requests, such as `cpu`, with the amount.
    pub fn requests(&self) -> impl Iterator<Item = (&str, f64)> {
        (self.0.iter())
            .filter_map(|(name, amount)| Some((name.strip_prefix("requests.")?, *amount)))
    }

    pub fn of_pod(manifest: &Value) -> Self {
        let spec = &manifest["spec"];
        let containers = |list: &str| spec[list].as_array().into_iter().flatten();
        let mut usage = BTreeMap::new();
        for side in ["requests", "limits"] {
            let mut total = BTreeMap::<&str, f64>::new();
            let (sidecars, others): (Vec<_>, Vec<_>) = containers("initContainers")
                .partition(|container| container["restartPolicy"] == "Always");
            for container in containers("containers").chain(sidecars) {
                amounts(&container["resources"][side])
                    .for_each(|(name, amount)| *total.entry(name).or_default() += amount);
            }
            for (name, amount) in others
                .into_iter()
                .flat_map(|container| amounts(&container["resources"][side]))
            {
                let most = total.entry(name).or_default();
                *most = most.max(amount);
            }
            total.extend(amounts(&spec["resources"][side]));
            amounts(&spec["overhead"])
                .for_each(|(name, amount)| *total.entry(name).or_default() += amount);
            for (name, amount) in total {
                usage.insert(format!("{side}.{name}"), amount);
                usage.extend((side == "requests").then(|| (name.to_owned(), amount)));
            }
        }
        usage.extend(["pods", "count/pods"].map(|name| (name.into(), 1.0)));
        Self(usage)
    }
}

impl Sum for QuotaUsage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = BTreeMap::new();
        parts
            .flat_map(|usage| usage.0)
            .for_each(|(name, amount)| *total.entry(name).or_default() += amount);
        Self(total)
    }
}

fn amounts(list: &Value) -> impl Iterator<Item = (&str, f64)> {
    let entries = list.as_object().into_iter().flatten();
    entries.filter_map(|(name, amount)| Some((&**name, quantity::value(amount.as_str()?)?)))
}
