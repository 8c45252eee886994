use serde_json::{Value, json};

use super::roles::*;
use super::*;
use crate::testing::builder::{Builder, NAMESPACE, unready};
use crate::world::Kind;

fn found(cluster: &Builder) -> String {
    let world = cluster.world();
    let policy = world.get::<Policy>(NAMESPACE, "db").unwrap();
    let roles = Roles::of(&world, policy, &Group::of(&world, policy));
    let found =
        (roles.primaries.iter()).map(|(name, evidence)| format!("{name} {}", evidence.source()));
    found.collect::<Vec<_>>().join(", ")
}

/// One replica for each role, which is its label `role`. With `!` before it, the pod is unready.
fn with_roles(roles: &[&str]) -> Builder {
    let mut cluster = Builder::database(roles.len());
    for (ordinal, role) in roles.iter().enumerate() {
        let pod = format!("db-{ordinal}");
        let labels = json!({"role": role.trim_start_matches('!'), "pod": pod});
        cluster = cluster.patch(Kind::Pod, &pod, json!({"metadata": {"labels": labels}}));
        if role.starts_with('!') {
            cluster = cluster.patch(Kind::Pod, &pod, unready());
        }
    }
    cluster
}

fn policy(cluster: Builder, patch: Value) -> Builder {
    cluster.patch(Kind::Policy, "db", patch)
}

#[test]
fn labels_mark_the_replicas_that_they_set_apart() {
    for (roles, expected) in [
        (&["", "", ""][..], ""),
        (&["master", "slave", "slave"], "db-0 Label"),
        (&["master"], "db-0 Label"),
        (&["master", "master", "master"], ""),
        (&["master", "master", "!master"], ""),
        (&["master", "master"], "db-0 Label, db-1 Label"),
        (&["!master", "slave", "slave"], "db-0 Label"),
        (&["!master", "master"], "db-1 Label"),
        (
            &["!master", "master", "master", "slave"],
            "db-0 Label, db-1 Label, db-2 Label",
        ),
        (&["!", "slave", "!slave"], "db-0 NoOther"),
        (&["!", "master", "slave"], "db-1 Label"),
        (&["!", "", ""], ""),
    ] {
        assert_eq!(found(&with_roles(roles)), expected, "{roles:?}");
    }
}

#[test]
fn a_label_from_the_template_of_several_marks_none_whichever_are_down() {
    let template = json!({"spec": {"template": {"metadata": {"labels": {"role": "master"}}}}});
    let born = |roles: &[&str]| with_roles(roles).patch(Kind::StatefulSet, "db", template.clone());
    assert_eq!(found(&born(&["master", "master"])), "");
    assert_eq!(found(&born(&["master", "!master"])), "");
    assert_eq!(
        found(&born(&["master", "master"]).without(Kind::Pod, "db-1")),
        ""
    );
    assert_eq!(found(&born(&["master", "slave"])), "db-0 Label");
    assert_eq!(found(&born(&["master"])), "db-0 Label");
}

#[test]
fn the_last_known_primary_counts_while_it_is_down_and_nobody_has_taken_over() {
    let status = json!({"status": {"primaries": ["db-0"]}});
    let known = |roles: &[&str]| policy(with_roles(roles), status.clone());
    assert_eq!(found(&known(&["!", ""])), "db-0 LastSeen");
    assert_eq!(
        found(&known(&["", ""]).without(Kind::Node, "node-0")),
        "db-0 LastSeen"
    );
    assert_eq!(
        found(&known(&["", ""]).without(Kind::Pod, "db-0")),
        "db-0 LastSeen"
    );
    assert_eq!(
        found(&known(&["", "master"]).without(Kind::Pod, "db-0")),
        "db-1 Label"
    );
    assert_eq!(found(&known(&["!", "master"])), "db-1 Label");
    assert_eq!(found(&known(&["", ""])), "");
    assert_eq!(found(&known(&["", "slave"])), "db-0 LastSeen");
    assert_eq!(found(&known(&["slave", "slave"])), "");
}

#[test]
fn a_selector_is_believed_even_if_it_matches_every_replica() {
    let spec = json!({"spec": {"primary": {"selector": {"matchLabels": {"role": "w"}}}}});
    let selected = |roles: &[&str]| found(&policy(with_roles(roles), spec.clone()));
    assert_eq!(selected(&["master", "w"]), "db-1 Selector");
    assert_eq!(selected(&["!w", "w"]), "db-1 Selector");
    assert_eq!(
        selected(&["w", "w", "w"]),
        "db-0 Selector, db-1 Selector, db-2 Selector"
    );
    assert_eq!(selected(&["", "!"]), "db-1 NoOther");
}

#[test]
fn a_service_marks_the_replica_that_it_alone_singles_out() {
    let pod = |name| json!({"pod": name});
    let (all, writer) = (json!({"app": "db"}), json!({"role": "w"}));
    let per_pod = vec![("a", pod("db-0")), ("b", pod("db-1"))];
    let with_named = [per_pod.clone(), vec![("db-rw", writer.clone())]].concat();
    for (roles, services, expected) in [
        (
            &["w", ""][..],
            vec![("db", all.clone()), ("in", writer.clone())],
            "db-0 Service",
        ),
        (&["!w", "w"], vec![("in", writer)], "db-1 Service"),
        (&["", "w"], per_pod, ""),
        (&["", "w"], with_named, "db-1 Service"),
        (&[""], vec![("db", all.clone())], ""),
        (&["", "!"], vec![("db", all)], ""),
        (&["", ""], vec![("db", Value::Null)], ""),
        (&["", "replica"], vec![("db-repl", pod("db-1"))], ""),
        (&["master", ""], vec![("debug", pod("db-1"))], "db-0 Label"),
    ] {
        let cluster = (services.iter()).fold(with_roles(roles), |cluster, (name, selector)| {
            cluster.patch(Kind::Service, name, json!({"spec": {"selector": selector}}))
        });
        assert_eq!(found(&cluster), expected, "{roles:?} {services:?}");
    }
}

#[test]
fn no_pod_with_other_data_or_none_takes_over_from_a_primary() {
    let pair = || with_roles(&["!master", "master"]);
    let diskless = json!({"spec": {"volumes": null}});
    let other =
        json!({"spec": {"containers": [{"image": "queue", "volumeMounts": [{"name": "data"}]}]}});
    assert_eq!(
        found(&pair().patch(Kind::Pod, "db-1", diskless)),
        "db-0 Label"
    );
    assert_eq!(
        found(&pair().patch(Kind::Pod, "db-1", other)),
        "db-0 Label, db-1 Label"
    );
}
