//! What `why` finds in small clusters.

use serde_json::{Value, json};

use super::why;
use crate::explain::forecast::{Survey, WarningEvent};
use crate::testing::builder::{Builder, NAMESPACE, NOW, unready};
use crate::world::Kind;
use reseat_api::keys;

fn reasons(survey: &Survey, kind: Kind, name: &str) -> String {
    let findings = why(survey, kind, NAMESPACE, name).unwrap().findings;
    Vec::from_iter(findings.into_iter().map(|finding| finding.reason)).join(" ")
}

fn reserved_for(claim: &str) -> Value {
    json!({"spec": {"claimRef": {"namespace": NAMESPACE, "name": claim}}})
}

#[test]
#[rustfmt::skip]
fn a_pending_pvc_has_a_spare_only_if_it_could_bind_to_it() {
    let pending = || Builder::database(1)
        .patch(Kind::Class, "disks", json!({"provisioner": "kubernetes.io/no-provisioner"}))
        .patch(Kind::Claim, "data-db-0", json!({"spec": {"volumeName": null}}))
        .without(Kind::Volume, "pv-0")
        .volume("spare", "node-0");
    let spare = |patch| pending().patch(Kind::Volume, "spare", patch);
    let with_selector = json!({"spec": {"selector": {"matchLabels": {"tier": "fast"}}}});
    for (name, cluster, expected) in [
        ("free", pending(), "ClaimBinding"),
        ("reserved for it", spare(reserved_for("data-db-0")), "ClaimBinding"),
        ("reserved for another", spare(reserved_for("data-db-7")), "NoSpareVolume"),
        ("being deleted", spare(json!({"metadata": {"deletionTimestamp": NOW}})), "NoSpareVolume"),
        ("not selected", pending().patch(Kind::Claim, "data-db-0", with_selector), "NoSpareVolume"),
    ] {
        assert_eq!(reasons(&Survey::built(&cluster), Kind::Claim, "data-db-0"), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn why_on_a_stateful_set_reports_what_blocks_its_replicas() {
    let short = || Builder::database(3).without(Kind::Pod, "db-1").without(Kind::Pod, "db-2");
    let ordered = || short().patch(Kind::StatefulSet, "db", json!({"spec": {"podManagementPolicy": "OrderedReady"}}));
    let later = json!({"metadata": {"creationTimestamp": "2099-01-01T00:00:00Z"}});
    for (name, cluster, has_event, expected) in [
        ("whole, with an old Event", Builder::database(3), true, ""),
        ("an unready pod", Builder::database(3).patch(Kind::Pod, "db-1", unready()), false, "NotReady"),
        ("refused", short(), true, "FailedCreate"),
        ("a pod was made since", short().patch(Kind::Pod, "db-0", later), true, "PodMissing PodMissing"),
        ("in order", ordered().patch(Kind::Pod, "db-0", unready()), false, "NotReady LowerOrdinalUnready"),
        ("in order and refused", ordered(), true, "FailedCreate LowerOrdinalUnready"),
    ] {
        let mut survey = Survey::built(&cluster);
        let event = WarningEvent { uid: "uid-db".into(), reason: "FailedCreate".into(), at: NOW, message: "exceeded quota".into(), ..WarningEvent::default() };
        survey.events.extend(has_event.then_some(event));
        assert_eq!(reasons(&survey, Kind::StatefulSet, "db"), expected, "{name}");
    }
}

#[test]
#[rustfmt::skip]
fn a_move_is_offered_first_and_a_readable_only_copy_is_never_emptied() {
    let forbidding = |replicas| Builder::database(replicas).patch(Kind::Policy, "db", json!({"spec": {"replace": "never"}}));
    let failing = |replicas| forbidding(replicas).patch(Kind::Pod, "db-0", unready());
    let pending = || failing(1).patch(Kind::Pod, "db-0", json!({"spec": {"nodeName": null}, "status": {"phase": "Pending"}}));
    let waiting = || Builder::database(1).operation("op", "Replace", "db-0").patch(Kind::Operation, "op", json!({
        "status": {"phase": "Queued", "reason": "LastCopy", "claims": [{"name": "data-db-0", "uid": "uid-data-db-0"}]},
    }));
    let retired = json!({"metadata": {"labels": {keys::RETIRE: "true"}}, "spec": {"unschedulable": true}});
    for (name, cluster, offers_move, offers_emptying) in [
        ("alone and Ready", forbidding(1), false, false),
        ("alone and failing", failing(1), true, false),
        ("with no policy", failing(1).without(Kind::Policy, "db"), true, false),
        ("stranded on a retired node", pending().patch(Kind::Node, "node-0", retired), true, false),
        ("on a node that may return", pending().patch(Kind::Node, "node-0", unready()), false, false),
        ("on a node that is gone", pending().without(Kind::Node, "node-0"), false, true),
        ("a replacement waits as LastCopy", waiting(), true, false),
        ("and its node is gone", waiting().without(Kind::Node, "node-0"), false, true),
        ("one of three", failing(3), true, true),
    ] {
        let findings = why(&Survey::built(&cluster), Kind::Pod, NAMESPACE, "db-0").unwrap().findings;
        let commands = Vec::from_iter(findings.iter().flat_map(|finding| &finding.fixes).map(|fix| &fix.command));
        let moving = commands.iter().position(|command| *command == "reseat move db-0 -n shop");
        let emptying = commands.iter().position(|command| ["replace", "delete", "--last-copy"].iter().any(|word| command.contains(word)));
        assert_eq!((moving.is_some(), emptying.is_some()), (offers_move, offers_emptying), "{name}: {commands:?}");
        assert!(moving.zip(emptying).is_none_or(|(first, second)| first < second), "{name}");
    }
}
