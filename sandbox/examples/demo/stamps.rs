//! A policy and a StatefulSet, whose pods and PVCs the webhook stamps.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::CLAIM;
use reseat_sandbox::fixture::{CONTROLLER_ID, REPLACE};
use serde_json::json;

use crate::screen::{check, kubectl, reseat, say, title};

pub fn play(t: &Fixture) {
    title("A policy, and three replicas on node-local disks");
    let spec = json!({
        "replace": "on-node-loss",
        "nodeLossAfter": "3s",
        "settleFor": "1s",
        "trafficGate": true,
    });
    let policy = t.policy("db", spec);
    say(&serde_saphyr::to_string(&policy).expect("JSON is YAML"));
    t.enforce(policy);
    let pods = t.deploy(t.stateful_set("db", 3));

    kubectl(t, &format!("get pods -L {CONTROLLER_ID},{REPLACE}"));
    reseat(t, "status");
    let objects = [pods, t.list(CLAIM)].concat();
    let stamped = objects
        .iter()
        .all(|object| object.label(REPLACE) == Some("on-node-loss"));
    check(
        stamped,
        "every pod and claim is stamped with what may happen to it",
    );
}
