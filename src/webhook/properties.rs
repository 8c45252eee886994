//! Property tests of the patch for any pod or PVC, under any policy.

use json_patch::PatchOperation;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Review, patch};
use reseat_api::keys;
use reseat_core::world::views::Object;
use reseat_core::world::{Inputs, Kind, Settings, World};

const OWN_LABELS: [&str; 4] = [
    keys::CONTROLLER_ID,
    keys::REPLACE,
    keys::TO_DELETE,
    keys::TO_REPLACE,
];

#[derive(Clone, Debug)]
struct Case {
    policies: Vec<Value>,
    resource: &'static str,
    operation: &'static str,
    object: Value,
}

impl Case {
    fn patch_for(&self, object: &Value) -> Vec<PatchOperation> {
        let (mut world, settings) = (World::default(), Settings::default());
        for (number, spec) in self.policies.iter().enumerate() {
            let policy = json!({"metadata": {"namespace": "shop", "name": format!("p{number}")}, "spec": spec});
            world.put(Object::decode(Kind::Policy, &policy.to_string()).unwrap());
        }
        let request = json!({
            "uid": "1",
            "resource": {"group": "", "resource": self.resource},
            "namespace": "shop",
            "operation": self.operation,
            "object": object,
        });
        let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
        let inputs = Inputs {
            world: &world,
            settings: &settings,
            now: Default::default(),
        };
        patch(inputs, &Review::parse(body.as_bytes()).unwrap(), true).0
    }

    fn patched(&self) -> Value {
        let mut object = self.object.clone();
        json_patch::patch(&mut object, &self.patch_for(&self.object)).expect("the patch applies");
        object
    }
}

/// Usually one of `words`. Otherwise random text, with characters that JSON and JSON Pointer
/// escape.
fn text(words: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    let letters = select(
        &[
            'a', '/', '~', '0', '1', '-', '"', '\\', '\n', '\0', 'é', '🦀',
        ][..],
    );
    prop_oneof![3 => select(words.to_vec()).prop_map(String::from), 1 => vec(letters, 0..6).prop_map(String::from_iter)]
}

fn anything() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        text(&["x"]).prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map(text(&["labels", "metadata", "spec"]), inner, 0..3)
                .prop_map(|map| json!(map)),
        ]
    })
}

fn pairs(keys: &[&'static str]) -> impl Strategy<Value = Value> + use<> {
    let values = text(&["db", "true", "false", "default", "never", ""]);
    btree_map(text(keys), values, 0..5).prop_map(|map| json!(map))
}

/// An object in which each of these fields is absent, null or present.
fn with_fields(fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let field = |(name, value): (&'static str, BoxedStrategy<Value>)| {
        option::weighted(
            0.85,
            option::weighted(0.9, value).prop_map(move |value| (name, value)),
        )
    };
    let fields: Vec<_> = fields.into_iter().map(field).collect();
    fields
        .prop_map(|pairs| pairs.into_iter().flatten().collect())
        .boxed()
}

fn case() -> impl Strategy<Value = Case> {
    let labels = (
        pairs(&[&OWN_LABELS[..], &["app", keys::PHASE]].concat()),
        any::<bool>(),
    )
        .prop_map(|(mut labels, is_db)| {
            if is_db {
                labels["app"] = "db".into();
            }
            labels
        });
    let gates = vec(
        text(&[keys::GATE, "other"]).prop_map(|name| json!({"conditionType": name})),
        0..3,
    );
    let object = with_fields(vec![
        (
            "metadata",
            with_fields(vec![
                ("labels", labels.boxed()),
                ("annotations", pairs(&[keys::KEEP]).boxed()),
                ("ownerReferences", anything().boxed()),
            ]),
        ),
        (
            "spec",
            with_fields(vec![
                ("readinessGates", gates.prop_map(Value::from).boxed()),
                ("containers", anything().boxed()),
            ]),
        ),
        ("status", anything().boxed()),
    ]);
    // The second selects an object without any labels.
    let selectors = vec![
        json!({"matchLabels": {"app": "db"}}),
        json!({"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]}),
    ];
    let policy = (select(selectors), select(&["default", "default", "other"][..]), select(&["never", "on-request", "on-delete"][..]), any::<bool>())
        .prop_map(|(selector, id, replace_mode, gate)| json!({"selector": selector, "controllerId": id, "replace": replace_mode, "trafficGate": gate}));
    let resource = select(&["pods", "pods", "persistentvolumeclaims"][..]);
    let operation = select(&["CREATE", "CREATE", "UPDATE"][..]);
    (vec(policy, 0..4), resource, operation, object).prop_map(
        |(policies, resource, operation, object)| Case {
            policies,
            resource,
            operation,
            object,
        },
    )
}

/// The object without reseat's labels and gate, and without a map or list that held nothing else.
fn without_own_parts(mut object: Value) -> Value {
    if let Some(Value::Object(labels)) = object.pointer_mut("/metadata/labels") {
        labels.retain(|key, _| !OWN_LABELS.contains(&&**key));
    }
    if let Some(Value::Array(gates)) = object.pointer_mut("/spec/readinessGates") {
        gates.retain(|gate| gate["conditionType"] != keys::GATE);
    }
    for (parent, field) in [("metadata", "labels"), ("spec", "readinessGates")] {
        if let Some(Value::Object(parent)) = object.get_mut(parent) {
            parent.retain(|key, value| {
                key != field || ![json!(null), json!({}), json!([])].contains(value)
            });
        }
    }
    object
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_patch_applies_and_changes_only_reseat_labels_and_the_gate(case in case()) {
        prop_assert_eq!(without_own_parts(case.patched()), without_own_parts(case.object));
    }

    #[test]
    fn a_patched_object_needs_no_further_patch(case in case()) {
        prop_assert_eq!(case.patch_for(&case.patched()), []);
    }

    #[test]
    fn a_new_pod_gets_stamps_and_the_gate_and_loses_request_labels(mut case in case()) {
        case.policies = vec![json!({"selector": {"matchLabels": {"app": "db"}}, "trafficGate": true})];
        (case.resource, case.operation) = ("pods", "CREATE");
        case.object["metadata"]["labels"]["app"] = "db".into();
        case.object["spec"]["nodeName"] = "node".into();
        let pod = case.patched();
        let label = |key: &str| pod["metadata"]["labels"][key].as_str();
        prop_assert_eq!((label(keys::CONTROLLER_ID), label(keys::REPLACE)), (Some("default"), Some("never")));
        prop_assert!(!keys::REQUESTS.iter().any(|key| keys::is_request(label(key))));
        let gates = pod["spec"]["readinessGates"].as_array().unwrap();
        prop_assert!(gates.iter().any(|gate| gate["conditionType"] == keys::GATE));
    }
}
