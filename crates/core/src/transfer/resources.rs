//! What a mover requests, and its limits. Both fit the namespace's LimitRanges.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::world::views::{QuotaUsage, quantity};
use crate::world::{Probe, Text, World};

const CPU: &str = "cpu";
const MEMORY: &str = "memory";
const EPHEMERAL: &str = "ephemeral-storage";
const MIB: f64 = (1 << 20) as f64;
/// The page cache of what it copies counts too.
const MEMORY_LIMIT: f64 = 1024.0 * MIB;

/// The entries of a namespace's LimitRanges.
pub struct LimitRanges<'a>(Vec<&'a Value>);

impl<'a> LimitRanges<'a> {
    pub fn of(world: &'a World, namespace: &Text) -> Self {
        let list = world.manifest(&Probe::get("v1", "limitranges", namespace, ""));
        list.map_or(Self(Vec::new()), Self::in_list)
    }

    fn in_list(list: &'a Value) -> Self {
        let ranges = list["items"].as_array().into_iter().flatten();
        Self(
            (ranges
                .filter_map(|range| range["spec"]["limits"].as_array())
                .flatten())
            .collect(),
        )
    }

    /// Of all the entries, the greatest `min`, or the least of any other field. A mover has one container,
    /// so the entries for a pod apply to that too.
    pub fn bound(&self, field: &str, resource: &str) -> Option<f64> {
        let amounts =
            (self.0.iter()).filter_map(|entry| quantity::value(entry[field][resource].as_str()?));
        amounts.reduce(if field == "min" { f64::max } else { f64::min })
    }

    /// The nearest request and limit that admission accepts.
    fn fit(&self, resource: &str, request: f64, limit: Option<f64>) -> (f64, Option<f64>) {
        let bound = |field| self.bound(field, resource);
        let (max, ratio) = (bound("max"), bound("maxLimitRequestRatio"));
        let within = |amount: f64| {
            let amount = amount.max(bound("min").unwrap_or(0.0));
            amount.min(max.unwrap_or(f64::MAX))
        };
        let request = within(request);
        // A ratio is met by a lower limit first, as long as a mover can work with that.
        let workable = match resource {
            CPU => 0.5,
            _ => 256.0 * MIB,
        };
        let by_ratio = ratio.map(|ratio| (request * ratio).max(workable));
        let limit = limit.or(bound("default")).or(max);
        let limit = (limit.into_iter().chain(by_ratio).reduce(f64::min))
            .map(|limit| within(limit).max(request));
        let least = limit.zip(ratio).map_or(0.0, |(limit, ratio)| limit / ratio);
        (request.max(least), limit)
    }
}

/// The `resources` of a container that is to start even on a full node.
pub fn least(world: &World, namespace: &Text) -> Value {
    of_mover(&json!({}), false, &LimitRanges::of(world, namespace))
}

/// The `resources` of a mover's container. It requests the workload's room, or else nothing. It has
/// a CPU limit only if the workload has one, since a quota may require that.
pub fn of_mover(workload: &Value, holds_room: bool, ranges: &LimitRanges) -> Value {
    let mut pod = workload.clone();
    // Admission adds the overhead of the runtime class again.
    json_patch::merge(&mut pod, &json!({"spec": {"overhead": null}}));
    // Unlike a pod, a template has no requests for the resources that have only a limit.
    for list in ["/spec/containers", "/spec/initContainers"] {
        for container in pod
            .pointer_mut(list)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            let resources = &container["resources"];
            let mut requests = json!({"resources": {"requests": resources["limits"]}});
            if !resources["requests"].is_null() {
                json_patch::merge(
                    &mut requests,
                    &json!({"resources": {"requests": resources["requests"]}}),
                );
            }
            json_patch::merge(container, &requests);
        }
    }
    let usage = QuotaUsage::of_pod(&pod);
    let mut wanted = BTreeMap::from([(CPU, 0.0), (MEMORY, 0.0)]);
    if ["min", "max", "maxLimitRequestRatio"]
        .iter()
        .any(|field| ranges.bound(field, EPHEMERAL).is_some())
    {
        wanted.insert(EPHEMERAL, 0.0);
    }
    wanted.extend(usage.requests().filter(|_| holds_room));
    let mut resources = json!({});
    for (resource, request) in wanted {
        let limit = match resource {
            CPU => usage.amount("limits.cpu"),
            MEMORY => Some(MEMORY_LIMIT),
            EPHEMERAL => None,
            // Huge pages and extended resources cannot be overcommitted.
            _ => Some(request),
        };
        let (request, limit) = ranges.fit(resource, request, limit);
        resources["requests"][resource] = format(resource, request).into();
        if let Some(limit) = limit {
            resources["limits"][resource] = format(resource, limit).into();
        }
    }
    resources
}

/// It rounds up, so that a request meets a ratio. Thousandths are not exact in binary.
fn format(resource: &str, amount: f64) -> String {
    match resource {
        _ if amount == 0.0 => "0".into(),
        CPU => format!("{}m", (amount * 1000.0 - 1e-6).ceil()),
        _ => quantity::of_bytes(amount.ceil() as u64),
    }
}

#[test]
#[rustfmt::skip]
fn a_mover_fits_the_limit_ranges() {
    let pod = json!({"spec": {"overhead": {"cpu": "1"}, "containers": [{"resources": {"requests": {"cpu": "2", "memory": "4Gi"}, "limits": {"example.com/gpu": "1"}}}]}});
    for (limits, room, expected) in [
        (json!([]), false, json!({"requests": {"cpu": "0", "memory": "0"}, "limits": {"memory": "1Gi"}})),
        (json!([]), true, json!({"requests": {"cpu": "2000m", "memory": "4Gi", "example.com/gpu": "1"}, "limits": {"memory": "4Gi", "example.com/gpu": "1"}})),
        (json!([{"min": {"cpu": "50m"}}, {"min": {"cpu": "100m", "memory": "128Mi"}}]), false, json!({"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "1Gi"}})),
        (json!([{"max": {"cpu": "1", "memory": "512Mi"}}]), false, json!({"requests": {"cpu": "0", "memory": "0"}, "limits": {"cpu": "1000m", "memory": "512Mi"}})),
        (json!([{"default": {"cpu": "500m"}, "max": {"memory": "2Gi"}}]), true, json!({"requests": {"cpu": "2000m", "memory": "2Gi", "example.com/gpu": "1"}, "limits": {"cpu": "2000m", "memory": "2Gi", "example.com/gpu": "1"}})),
        (json!([{"maxLimitRequestRatio": {"cpu": "3", "memory": "2"}}]), false, json!({"requests": {"cpu": "167m", "memory": "128Mi"}, "limits": {"cpu": "500m", "memory": "256Mi"}})),
        (json!([{"min": {"ephemeral-storage": "1Mi"}}]), false, json!({"requests": {"cpu": "0", "memory": "0", "ephemeral-storage": "1Mi"}, "limits": {"memory": "1Gi"}})),
    ] {
        let list = json!({"items": [{"spec": {"limits": limits}}]});
        assert_eq!(of_mover(&pod, room, &LimitRanges::in_list(&list)), expected, "{limits}");
    }
}
