//! Fuzzes the webhook from a request's body to its reply. No body may cause a panic. The reply to an
//! accepted body is valid JSON with the request's uid, and its patch applies to the request's object.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::reply::Reply;
use super::{Review, patch, warnings};
use reseat_core::world::views::Object;
use reseat_core::world::{Inputs, Kind, Settings, World};

static WORLD: LazyLock<(World, Settings)> = LazyLock::new(|| {
    let policy = json!({
        "metadata": {"namespace": "shop", "name": "db"},
        "spec": {"selector": {"matchLabels": {"app": "db"}}, "replace": "on-request", "trafficGate": true},
    });
    let mut world = World::default();
    world.put(Object::decode(Kind::Policy, &policy.to_string()).unwrap());
    (world, Settings::default())
});

/// # Safety
/// `data` points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn fuzz_review(data: *const u8, size: usize) -> i32 {
    answer(unsafe { std::slice::from_raw_parts(data, size) });
    0
}

fn answer(body: &[u8]) {
    let review = match Review::parse(body) {
        Ok(review) => review,
        Err(rejection) => return assert!(rejection.0.is_client_error()),
    };
    let inputs = Inputs {
        world: &WORLD.0,
        settings: &WORLD.1,
        now: Default::default(),
    };
    std::hint::black_box((review.is_dry_run(), review.evicted_uid()));
    let (patch, mut warnings) = patch(inputs, &review, true);
    warnings.extend(warnings::about_new_requests(inputs, &review, true));
    let reply = Reply {
        patch,
        warnings,
        denial: None,
    };
    let answer: Value = serde_json::from_slice(&reply.to_json(&review.uid)).unwrap();
    assert_eq!(answer["response"]["uid"], *review.uid);

    let sent: Value = serde_json::from_slice(body).unwrap_or_default();
    let mut object = sent["request"]["object"].clone();
    // The parser also takes an array for a struct, which no API server sends.
    if object["metadata"].is_object() && !object["spec"].is_array() {
        json_patch::patch(&mut object, &reply.patch).unwrap();
    }
}
