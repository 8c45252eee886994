//! The node and the PV that a Pending pod gets.

use serde_json::{Value, json};

use super::schedule;
use crate::testing::builder::{Builder, NAMESPACE};
use crate::world::Kind;
use reseat_api::keys;

fn placed(cluster: &Builder) -> String {
    let world = cluster.world();
    let Some((node, bindings)) = schedule(&world, world.get(NAMESPACE, "db-0").unwrap()) else {
        return "Pending".into();
    };
    let volumes = (bindings.iter()).map(|(_, pv)| pv.as_ref().map_or("new", |pv| &pv.meta.name));
    format!("{node} {:?}", Vec::from_iter(volumes))
}

#[test]
#[rustfmt::skip]
fn a_pod_is_scheduled_where_its_pvcs_can_bind() {
    let spec = |spec: Value| json!({"spec": spec});
    let bound = || Builder::database(2).patch(Kind::Pod, "db-0", spec(json!({"nodeName": null})));
    let unbound = || bound().without(Kind::Volume, "pv-0").patch(Kind::Claim, "data-db-0", spec(json!({"volumeName": null})));
    let pool = || unbound().patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}));
    let cordoned = || bound().patch(Kind::Node, "node-0", spec(json!({"unschedulable": true})));
    let topology = json!({"allowedTopologies": [{"matchLabelExpressions": [{"key": keys::HOSTNAME, "values": ["node-1"]}]}]});
    let reserved = spec(json!({"claimRef": {"namespace": NAMESPACE, "name": "data-db-0"}}));
    let large = spec(json!({"capacity": {"storage": "2Gi"}}));
    for (name, cluster, expected) in [
        ("a bound PV", bound(), "node-0 []"),
        ("a bound PV on a cordoned node", cordoned(), "Pending"),
        ("the pod names the cordoned node", cordoned().patch(Kind::Pod, "db-0", spec(json!({"nodeName": "node-0"}))), "node-0 []"),
        ("a missing PVC", bound().without(Kind::Claim, "data-db-0"), "Pending"),
        ("the node with fewer pods", unbound(), r#"node-0 ["new"]"#),
        ("a selected node", unbound().annotate(Kind::Claim, "data-db-0", keys::SELECTED_NODE, "node-1"), r#"node-1 ["new"]"#),
        ("allowed topologies", unbound().patch(Kind::Class, "disks", topology), r#"node-1 ["new"]"#),
        ("a reserved PV", unbound().volume("a", "node-1").patch(Kind::Volume, "a", reserved), r#"node-1 ["a"]"#),
        ("an empty pool", pool(), "Pending"),
        ("the smallest spare", pool().volume("a", "node-1").volume("b", "node-1").patch(Kind::Volume, "a", large), r#"node-1 ["b"]"#),
    ] {
        assert_eq!(placed(&cluster), expected, "{name}");
    }
}
