//! Tables of what becomes of the volume `old`, which db-1 lost an hour ago.

mod early_end;
mod lock;
mod machine;
mod origin;
mod same_claim;
mod sharing;

use serde_json::{Value, json};

use super::*;
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago};
use crate::world::{Binding, Effect, Kind, Step, World};
use reseat_api::keys;

trait Story: Sized {
    fn old(self, patch: Value) -> Self;
    fn mark(self, annotations: Value) -> Self {
        self.old(json!({"metadata": {"annotations": annotations}}))
    }
    fn claim_ref(self, claim: Value) -> Self {
        self.old(json!({"spec": {"claimRef": claim}}))
    }
    fn expired(self) -> Self {
        self.mark(json!({keys::KEEP_UNTIL: ago(1)}))
    }
    /// No longer kept, in a class of this mode.
    fn released(self, mode: &str) -> Self;
}

impl Story for Builder {
    fn old(self, patch: Value) -> Self {
        self.patch(Kind::Volume, "old", patch)
    }

    fn released(self, mode: &str) -> Self {
        let opt_in = json!({keys::CONTROLLER_ID: "default", keys::RECLAIM: mode});
        (self.expired().mark(json!({keys::ORIGINAL_POLICY: null}))).patch(
            Kind::Class,
            "disks",
            json!({"metadata": {"annotations": opt_in}}),
        )
    }
}

/// It is kept for another hour, and its successor is well.
fn kept() -> Builder {
    let builder = Builder::database(2).patch(Kind::Namespace, NAMESPACE, json!({}));
    (builder.volume("old", "node-1"))
        .old(json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}, "status": {"phase": "Released"}}))
        .claim_ref(json!({"namespace": NAMESPACE, "name": "data-db-1", "uid": "gone"}))
        .mark(json!({
            keys::CONTROLLER_ID: "default", keys::ORIGINAL_POLICY: "Delete",
            keys::REPLACED_AT: ago(3600), keys::KEEP_UNTIL: ago(-3600),
            keys::REPLACED_BY: "uid-ask", keys::REPLACED_CLAIM: "gone",
            keys::REPLACED_FROM: "shop/data-db-1", keys::REPLACED_TOGETHER: "data-db-1",
            keys::REPLACED_NAMESPACE: "uid-shop", keys::MACHINE: "/uid-node-1",
        }))
}

fn volume<'a>(world: &'a World, name: &str) -> &'a Volume {
    world.get("", name).unwrap()
}

/// The reason of a wait, or the weightiest part of a write.
fn next_step(builder: &Builder, name: &str) -> String {
    match builder.decide(|inputs| decide(inputs, name)).step {
        Step::Done => "nothing".into(),
        Step::Wait(notice) => notice.verdict.reason.as_str().into(),
        Step::Act(Effect::EditVolume(_, edit), _) => match (edit.binding, edit.reclaim_policy) {
            (Binding::Lock(to), _) => {
                format!("lock to {}/{} {}", to.namespace, to.name, to.uid.unwrap())
            }
            (Binding::Free | Binding::Reserve, _) => "offer".into(),
            (_, Some(policy)) => format!("set {policy}"),
            _ => edit.annotations[0].0.replace(keys::PREFIX, "mark "),
        },
        Step::Act(Effect::Delete(_), _) => "delete".into(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn check<const N: usize>(volume: &str, cases: [(&str, Builder, &str); N]) {
    for (name, builder, expected) in cases {
        assert_eq!(next_step(&builder, volume), expected, "{name}");
    }
}

/// The annotation `key` and the reclaim policy that `pv-1` gets from an operation with no keep time.
fn marking(builder: &Builder, key: &str) -> (Option<String>, String) {
    let status = json!({"status": {"committedAt": ago(0)}});
    let asked = builder.clone().operation("ask", "Replace", "db-1");
    let world = asked.patch(Kind::Operation, "ask", status).world();
    let operation = world.get(NAMESPACE, "ask").unwrap();
    let effect = mark_replaced(&world, volume(&world, "pv-1"), operation, "uid-data-db-1");
    let Effect::EditVolume(_, edit) = effect else {
        panic!("{effect:?}");
    };
    let mark = edit.annotations.into_iter().find(|edit| edit.0 == key);
    (
        mark.and_then(|edit| edit.1),
        edit.reclaim_policy.unwrap().to_string(),
    )
}
