//! What every test starts from: `use crate::support::*`.
//!
//! The tests share one control plane, started on first use. Each takes a [`Fixture`] in it; the
//! sandbox crate's `fixture` module lists what one can do.

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub use reseat_sandbox::Cluster;
pub use reseat_sandbox::client::kinds::*;
pub use reseat_sandbox::client::*;
pub use reseat_sandbox::fixture::*;
pub use reseat_sandbox::stand_ins::*;
pub use reseat_sandbox::wait::*;
pub use serde_json::{Value, json};

pub const RESEAT: &str = env!("CARGO_BIN_EXE_reseat");
pub const HOLD: &str = "hold.reseat.dev/balancer";
pub const WIPING: &str = "reseat.dev/wiping";

/// A fixture on the shared control plane, to adjust and then `start`.
pub fn setup() -> Setup {
    self_registering_setup().local_webhooks()
}

/// The same, for a test of the webhook configuration that reseat creates with `--webhook-url`.
pub fn self_registering_setup() -> Setup {
    static SHARED: LazyLock<anyhow::Result<Arc<Cluster>>> =
        LazyLock::new(|| Cluster::start().map(Arc::new));
    match &*SHARED {
        Ok(cluster) => Setup::new(cluster.clone(), Path::new(RESEAT)),
        Err(error) => panic!("the shared control plane did not start: {error:#}"),
    }
}

/// A fixture on a control plane of its own, for a test that would disturb the others: one that
/// restarts the API server, freezes a webhook or removes the CRDs.
pub fn private_setup() -> Setup {
    let cluster = Cluster::start().expect("a private control plane starts");
    Setup::new(Arc::new(cluster), Path::new(RESEAT))
}

/// Three nodes, a class of node-local volumes, and reseat running.
#[track_caller]
pub fn fixture() -> Fixture {
    setup().start()
}

/// Three Ready replicas of `db` under a policy that allows replacement, and otherwise says `spec`.
#[track_caller]
pub fn database(t: &Fixture, spec: Value) -> Vec<Value> {
    t.enforce(t.policy("db", json!({"replace": "on-request"}).with(spec)));
    t.deploy(t.stateful_set("db", 3))
}

/// Asks for all of `pods` to be replaced at once, and waits until they have been.
#[track_caller]
pub fn replace_all(t: &Fixture, pods: &[Value]) {
    t.kubectl(&format!("label pods --all {TO_REPLACE}=true"))
        .ok();
    for pod in pods {
        t.await_phase(&t.await_operation(pod), "Succeeded");
    }
}

/// How many of the `replicas` pods labelled `app` are not serving.
pub fn replicas_down(world: &World, app: &str, replicas: usize) -> usize {
    let serving = |pod: &&Value| pod.label("app") == Some(app) && pod.is_ready();
    replicas.saturating_sub(world.all(POD).filter(serving).count())
}

/// Text as one line, however a command has wrapped it.
pub fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
