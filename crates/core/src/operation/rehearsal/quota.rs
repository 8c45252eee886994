//! Whether a ResourceQuota that refused a dry run will have room once the old object is gone.

use std::collections::BTreeMap;
use std::iter::Sum;

use serde_json::Value;

use crate::world::views::{Claim, quantity};

const EXCEEDED: &str = "exceeded quota: ";

/// By the names that a quota has for its resources.
pub struct Usage(BTreeMap<String, f64>);

impl Usage {
    pub fn of_claim(claim: &Claim) -> Self {
        let request = &claim.request;
        let of_class = format!(
            "{}.storageclass.storage.k8s.io/",
            request.class.as_deref().unwrap_or_default()
        );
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

    pub fn of_pod(manifest: &Value) -> Self {
        let spec = &manifest["spec"];
        let containers = |list: &str| spec[list].as_array().into_iter().flatten();
        let mut usage = BTreeMap::new();
        for side in ["requests", "limits"] {
            let mut total = BTreeMap::<&str, f64>::new();
            let (sidecars, others): (Vec<_>, Vec<_>) =
                containers("initContainers").partition(|it| it["restartPolicy"] == "Always");
            for container in containers("containers").chain(sidecars) {
                amounts(&container["resources"][side])
                    .for_each(|(name, amount)| *total.entry(name).or_default() += amount);
            }
            for (name, amount) in others
                .into_iter()
                .flat_map(|it| amounts(&it["resources"][side]))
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

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut total = BTreeMap::new();
        parts
            .flat_map(|it| it.0)
            .for_each(|(name, amount)| *total.entry(name).or_default() += amount);
        Self(total)
    }
}

fn amounts(list: &Value) -> impl Iterator<Item = (&str, f64)> {
    let entries = list.as_object().into_iter().flatten();
    entries.filter_map(|(name, amount)| Some((&**name, quantity::value(amount.as_str()?)?)))
}

pub fn is_exceeded(denial: &str) -> bool {
    denial.contains(EXCEEDED)
}

/// False for any other denial than a quota's. Only its words hold the figures that it went by.
pub fn fits(denial: &str, freed: &Usage) -> bool {
    let figures = |label: &str| -> Option<BTreeMap<&str, f64>> {
        let (_, rest) = denial.split_once(EXCEEDED)?.1.split_once(label)?;
        let pairs = rest.split(", ").next()?.split(',');
        pairs
            .map(|pair| {
                pair.split_once('=')
                    .and_then(|(name, amount)| Some((name, quantity::value(amount)?)))
            })
            .collect()
    };
    let [Some(requested), Some(used), Some(limited)] =
        [", requested: ", ", used: ", ", limited: "].map(figures)
    else {
        return false;
    };
    requested.iter().all(|(name, amount)| {
        let left = used.get(name).unwrap_or(&0.0) - freed.0.get(*name).unwrap_or(&0.0);
        // Thousandths are Kubernetes' finest unit, and are not exact in binary.
        limited
            .get(name)
            .is_some_and(|limit| left + amount <= limit + 1e-4)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_quota_has_room_for_a_successor_as_far_as_the_old_pod_makes_it() {
        let cpu = |amount| json!({"resources": {"requests": {"cpu": amount}}});
        let old = json!({"spec": {"containers": [cpu("100m"), cpu("200m")], "initContainers": [cpu("250m")]}});
        for (figures, has_room) in [
            ("requested: pods=1, used: pods=3, limited: pods=3", true),
            ("requested: pods=1, used: pods=3, limited: pods=2", false),
            (
                "requested: cpu=300m,pods=1, used: cpu=900m,pods=3, limited: cpu=900m,pods=3",
                true,
            ),
            (
                "requested: requests.cpu=301m, used: requests.cpu=900m, limited: requests.cpu=900m",
                false,
            ),
            (
                "requested: limits.memory=1Gi, used: limits.memory=2Gi, limited: limits.memory=2Gi",
                false,
            ),
            ("requested: , used: , limited: ", false),
        ] {
            let denial = format!("pods \"db-0\" is forbidden: exceeded quota: team, {figures}");
            assert_eq!(fits(&denial, &Usage::of_pod(&old)), has_room, "{figures}");
        }
        assert!(!fits(
            "failed quota: team: must specify limits.cpu",
            &Usage::of_pod(&old)
        ));
    }
}
