use serde_json::{Value, json};

use super::*;
use crate::testing::builder::{Builder, ago, unready};
use crate::world::Kind;

fn marked(builder: Builder, annotations: Value) -> Builder {
    builder.patch(
        Kind::Volume,
        "old",
        json!({"metadata": {"annotations": annotations}}),
    )
}

/// db-1 was replaced two hours ago, its volume was to be kept for one, and the operation is gone.
fn expired() -> Builder {
    let owner =
        json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "earlier"});
    let claim =
        json!({"spec": {"claimRef": {"namespace": "shop", "name": "data-db-1", "uid": "gone"}}});
    marked(
        Builder::database(2)
            .volume("old", "node-1")
            .patch(Kind::Volume, "old", claim),
        json!({
            keys::REPLACED_AT: ago(7200), keys::KEEP_UNTIL: ago(3600), keys::ORIGINAL_POLICY: "Delete",
            keys::REPLACED_BY: "uid-ask", keys::REPLACED_CLAIM: "gone",
            keys::REPLACED_REPLICA: json!({"pod": "db-1", "owner": owner, "settleFor": "1m"}).to_string(),
        }),
    )
}

fn completed(builder: Builder, name: &str, seconds_ago: i64) -> Builder {
    let status =
        json!({"phase": "Succeeded", "reason": "Completed", "committedAt": ago(seconds_ago)});
    (builder.operation(name, "Replace", "db-1")).patch(
        Kind::Operation,
        name,
        json!({"status": status}),
    )
}

#[test]
#[rustfmt::skip]
fn a_volume_goes_once_a_successor_has_settled_or_been_absent_for_the_keep_time() {
    let absent = || expired().without(Kind::StatefulSet, "db").without(Kind::Pod, "db-1");
    let since = |builder, seconds| marked(builder, json!({keys::NO_SUCCESSOR_SINCE: ago(seconds)}));
    let hooked = || marked(expired(), json!({keys::AWAITS_HOOKS: "caught-up"}));
    let unmarked = || marked(expired(), json!({keys::REPLACED_REPLICA: null}));
    let unused = || marked(expired(), json!({keys::REPLACED_REPLICA: r#"{"pod": "", "settleFor": "1m"}"#}));
    let orphaned = |pod| unused().without(Kind::StatefulSet, "db").patch(Kind::Pod, "db-1", pod);
    let finished = || json!({"status": {"phase": "Succeeded", "conditions": []}});
    let just_ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": ago(10)}]}});
    let cases = [
        ("settled", expired(), "goes"),
        ("unready", expired().patch(Kind::Pod, "db-1", unready()), "stays"),
        ("settling", expired().patch(Kind::Pod, "db-1", just_ready), "stays"),
        ("an unready orphan", expired().without(Kind::StatefulSet, "db").patch(Kind::Pod, "db-1", unready()), "stays"),
        ("due from a later set", expired().without(Kind::Pod, "db-1"), "stays"),
        ("newly absent", absent(), "is marked"),
        ("absent for less", since(absent(), 3599), "stays"),
        ("absent for the keep time", since(absent(), 3600), "goes"),
        ("back again", since(expired(), 3600), "is marked"),
        ("absent after it settled", completed(absent(), "ask", 7200), "goes"),
        ("hooks not passed", hooked(), "stays"),
        ("hooks passed earlier", completed(hooked(), "earlier", 9000), "stays"),
        ("hooks passed later", completed(hooked(), "later", 100), "is marked"),
        ("by v0.1.0, settled", unmarked(), "goes"),
        ("by v0.1.0, unready", unmarked().patch(Kind::Pod, "db-1", unready()), "stays"),
        ("by v0.1.0, due", unmarked().without(Kind::Pod, "db-1"), "stays"),
        ("was unused, settled", unused(), "goes"),
        ("was unused, due", unused().without(Kind::Pod, "db-1"), "stays"),
        ("was unused, an unready user", orphaned(unready()), "stays"),
        ("was unused, a finished user", since(orphaned(finished()), 3600), "goes"),
    ];
    for (name, builder, expected) in cases {
        let outcome = builder.decide(|inputs| {
            let volume = inputs.world.get::<Volume>("", "old").unwrap();
            let (replaced, claim) = (volume.replaced().unwrap(), volume.claim_ref.as_ref().unwrap());
            match track(inputs, volume, &replaced, claim) {
                Some(_) => "is marked",
                None => check(inputs, volume, &replaced, claim).map_or("stays", |_| "goes"),
            }
        });
        assert_eq!(outcome, expected, "{name}");
    }
}
