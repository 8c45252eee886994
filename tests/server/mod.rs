//! `reseat run` as a process: its listener, its certificates, and several of it at once.

mod connections;
mod failover;
mod load;
mod observe_only;
mod own_certificate;
mod pki;
mod registration;
mod self_issued;
mod startup;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

/// Leaves the webhooks out, so that a replica that is frozen or flooded delays no other test.
const NO_WEBHOOKS: &str = "--webhook-url=";

fn idle_fixture() -> Fixture {
    self_registering_setup().without_reseat().start()
}

fn running_fixture() -> Fixture {
    self_registering_setup().start()
}

fn instance(t: &Fixture) -> String {
    format!("reseat-{}", t.controller_id)
}

fn decode(encoded: &str) -> String {
    String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

/// The `caBundle` of each webhook.
fn bundles(t: &Fixture) -> Vec<String> {
    let configuration = t.get(WEBHOOKS, &instance(t));
    let bundle = |webhook: &Value| decode(webhook.text("/clientConfig/caBundle"));
    configuration
        .items("/webhooks")
        .iter()
        .map(bundle)
        .collect()
}

fn lease(t: &Fixture) -> Option<Value> {
    let path = LEASE.path(&t.reseat_namespace, &instance(t));
    t.cluster.api.find(&path).unwrap()
}

fn leads(reseat: &Reseat) -> bool {
    reseat.metric("reseat_leader", &[]) == 1.0
}

#[track_caller]
fn await_log(reseat: &Reseat, text: &str) {
    eventually(&format!("reseat logs {text:?}"), || {
        reseat.log().contains(text)
    });
}
