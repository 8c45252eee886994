//! Whether a ResourceQuota that refused a dry run will have room once the old object is gone.

use std::collections::BTreeMap;

use crate::world::QUOTA_EXCEEDED;
use crate::world::views::{QuotaUsage, quantity};

/// False for any other denial than a quota's. Only the message has the figures that the quota used.
pub fn fits(denial: &str, freed: &QuotaUsage) -> bool {
    let figures = |label: &str| -> Option<BTreeMap<&str, f64>> {
        let (_, rest) = denial.split_once(QUOTA_EXCEEDED)?.1.split_once(label)?;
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
        let left = used.get(name).unwrap_or(&0.0) - freed.amount(name).unwrap_or(0.0);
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
            assert_eq!(
                fits(&denial, &QuotaUsage::of_pod(&old)),
                has_room,
                "{figures}"
            );
        }
        assert!(!fits(
            "failed quota: team: must specify limits.cpu",
            &QuotaUsage::of_pod(&old)
        ));
    }
}
