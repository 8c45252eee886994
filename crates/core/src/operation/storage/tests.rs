//! Tables of what a policy's `spec.storage` leads to.

use serde_json::{Value, json};

use super::declaration::digest;
use super::{Review, growth};
use crate::operation::Group;
use crate::testing::builder::{Builder, NAMESPACE, NOW, ago, unready};
use crate::world::views::{Policy, quantity};
use crate::world::{Inputs, Kind, Reading, Readings, Settings};
use reseat_api::{Duration, Grow};

const DECLARED_AGO: i64 = 3600;

fn sized(size: &str) -> Value {
    json!({"spec": {"resources": {"requests": {"storage": size}}}, "status": {"phase": "Bound", "capacity": {"storage": size}}})
}

/// Two replicas of 1Gi, under a policy that has declared this an hour ago.
fn declaring(mut entry: Value) -> Builder {
    entry["claim"] = "data".into();
    let cluster = (Builder::database(2).patch(
        Kind::Policy,
        "db",
        json!({"spec": {"move": "on-request", "storage": [entry]}}),
    ))
    .patch(Kind::Claim, "data-db-0", sized("1Gi"))
    .patch(Kind::Claim, "data-db-1", sized("1Gi"));
    let digest = digest(cluster.world().get::<Policy>(NAMESPACE, "db").unwrap());
    cluster.patch(
        Kind::Policy,
        "db",
        json!({"status": {"storage": {"digest": digest, "declaredAt": ago(DECLARED_AGO)}}}),
    )
}

impl Builder {
    fn expandable(self) -> Self {
        self.patch(Kind::Class, "disks", json!({"allowVolumeExpansion": true}))
    }

    /// A move of data-db-0 that the policy has opened.
    fn opened(self, name: &str, trigger: &str, status: Value) -> Self {
        let spec =
            json!({"trigger": trigger, "declaredAt": ago(DECLARED_AGO), "claims": ["data-db-0"]});
        (self.operation(name, "Move", "db-0").patch(
            Kind::Operation,
            name,
            json!({"spec": spec, "status": {"policy": "db"}}),
        ))
        .patch(Kind::Operation, name, json!({"status": status}))
    }
}

fn refused(seconds_ago: i64) -> Value {
    json!({"phase": "Refused", "reason": "CopyFailed", "phaseSince": ago(seconds_ago)})
}

fn rolled_back(seconds_ago: i64) -> Value {
    json!({"phase": "Cancelled", "reason": "RolledBack", "rolledBack": true, "committedAt": ago(seconds_ago + 9), "phaseSince": ago(seconds_ago)})
}

/// data-db-0 has the reading, of this age.
fn review(cluster: &Builder, (capacity, fullness, age): (u64, f64, u64)) -> Review {
    let mut world = cluster.world();
    let claims = [
        ("uid-data-db-0", capacity, fullness),
        ("uid-data-db-1", 1000, 0.1),
    ];
    let claims = claims.map(|(uid, capacity, fullness)| {
        (
            uid.into(),
            Reading {
                capacity: capacity << 20,
                fullness,
            },
        )
    });
    world.usage = Readings::Answered {
        at: NOW,
        claims: claims.into(),
    };
    let settings = Settings {
        reads_usage: true,
        ..Settings::default()
    };
    let inputs = Inputs {
        world: &world,
        settings: &settings,
        now: Duration::seconds(age).after(NOW),
    };
    let policy = world.get::<Policy>(NAMESPACE, "db").unwrap();
    Review::of(inputs, policy, &Group::of(&world, policy)).unwrap()
}

/// The operation that opens, or else the condition's reason.
fn outcome(cluster: &Builder, reading: (u64, f64, u64)) -> String {
    let review = review(cluster, reading);
    let Some(spec) = review.next() else {
        return review
            .growth
            .or(review.rollout)
            .unwrap()
            .condition()
            .1
            .into();
    };
    let moved = spec
        .destination
        .claims
        .iter()
        .flat_map(|pvc| pvc.class.iter().chain(&pvc.size));
    let choices = Vec::from_iter(
        moved
            .chain(spec.expand.iter().map(|pvc| &pvc.size))
            .cloned(),
    );
    format!("{:?} {} {}", spec.action, spec.pod, choices.join(" "))
}

#[test]
fn a_declared_class_and_size_are_reached_one_replica_at_a_time() {
    let (larger, fast) = (
        || declaring(json!({"size": "2Gi"})),
        || declaring(json!({"class": "fast"})),
    );
    let primary = json!({"spec": {"primary": {"selector": {"matchLabels": {"role": "primary"}}}}});
    for (what, cluster, expected) in [
        (
            "the size is a minimum",
            declaring(json!({"size": "512Mi"})),
            "AsDeclared",
        ),
        (
            "a class that expands",
            larger().expandable(),
            "Expand db-0 2Gi",
        ),
        ("a class that does not", larger(), "Move db-0 disks 2Gi"),
        ("another class", fast().expandable(), "Move db-0 fast"),
        (
            "a PV that is larger than its PVC does not shrink",
            declaring(json!({"class": "fast", "size": "2Gi"})).patch(
                Kind::Claim,
                "data-db-0",
                json!({"status": {"capacity": {"storage": "9Gi"}}}),
            ),
            "Move db-0 fast",
        ),
        (
            "no moves",
            fast().patch(Kind::Policy, "db", json!({"spec": {"move": "never"}})),
            "MoveForbidden",
        ),
        (
            "a kept PVC is passed over",
            fast().annotate(Kind::Claim, "data-db-0", "reseat.dev/keep", "true"),
            "Move db-1 fast",
        ),
        (
            "so is a cordoned node",
            fast().patch(
                Kind::Node,
                "node-0",
                json!({"spec": {"unschedulable": true}}),
            ),
            "Move db-1 fast",
        ),
        (
            "a replica that is down goes first",
            fast().patch(Kind::Pod, "db-1", unready()),
            "Move db-1 fast",
        ),
        (
            "the primary goes last",
            fast().patch(Kind::Policy, "db", primary).patch(
                Kind::Pod,
                "db-0",
                json!({"metadata": {"labels": {"role": "primary"}}}),
            ),
            "Move db-1 fast",
        ),
        (
            "its pod is about to come",
            fast().without(Kind::Pod, "db-0"),
            "InProgress",
        ),
        ("an expansion does not wait for it", larger().expandable().without(Kind::Pod, "db-0"), "Expand db-1 2Gi"),
        (
            "a file system that no kubelet has mounted grows later",
            (larger().expandable().patch(Kind::Pod, "db-0", json!({"spec": {"nodeName": null}})))
                .patch(Kind::Volume, "pv-0", json!({"spec": {"capacity": {"storage": "2Gi"}}}))
                .patch(Kind::Claim, "data-db-0", json!({"spec": sized("2Gi")["spec"], "status": {"conditions": [{"type": "FileSystemResizePending", "status": "True"}]}})),
            "Expand db-1 2Gi",
        ),
        ("an expansion takes too long", fast().opened("a", "Declared", json!({"reason": "Expanding"})), "Blocked"),
        (
            "one is under way",
            fast().opened("a", "Declared", json!({"phase": "Recovering"})),
            "InProgress",
        ),
        (
            "a person's is under way",
            fast().operation("a", "Delete", "db-0"),
            "InProgress",
        ),
        (
            "one has just failed",
            fast().opened("a", "Declared", refused(20)),
            "Failed",
        ),
        (
            "it is tried again",
            fast().opened("a", "Declared", refused(40)),
            "Move db-0 fast",
        ),
        (
            "later each time",
            fast()
                .opened("a", "Declared", refused(200))
                .opened("b", "Declared", refused(40)),
            "Failed",
        ),
        (
            "a rollback is final",
            fast().opened("a", "Declared", rolled_back(3000)),
            "Failed",
        ),
        (
            "until the storage changes",
            (fast().opened("a", "Declared", rolled_back(30))).patch(
                Kind::Policy,
                "db",
                json!({"spec": {"storage": [{"claim": "data", "class": "other"}]}}),
            ),
            "Move db-0 other",
        ),
        (
            "another's rollback suspends one PVC",
            fast().opened("a", "Request", rolled_back(30)),
            "Move db-1 fast",
        ),
        (
            "unless it was earlier",
            fast().opened("a", "Request", rolled_back(9000)),
            "Move db-0 fast",
        ),
    ] {
        assert_eq!(outcome(&cluster, (1000, 0.1, 0)), expected, "{what}");
    }
}

#[test]
fn a_volume_grows_only_on_a_reading_of_its_present_size() {
    let growing =
        |class: Value| declaring(json!({"class": class, "grow": {"by": "10%", "upTo": "2Gi"}}));
    let (usual, full) = (|| growing(Value::Null), (1000, 0.8, 0));
    let grown = || {
        let earlier =
            json!([{"claim": "data-db-0", "bytes": 1 << 30, "capacityBytes": 1000 << 20}]);
        (usual()
            .expandable()
            .patch(Kind::Claim, "data-db-0", sized("1127Mi")))
        .patch(
            Kind::Policy,
            "db",
            json!({"status": {"storage": {"full": earlier}}}),
        )
    };
    for (what, cluster, reading, expected) in [
        ("below the threshold", usual(), (1000, 0.79, 0), "Watching"),
        ("at it", usual().expandable(), full, "Expand db-0 1127Mi"),
        ("no expansion", usual(), full, "Move db-0 1127Mi"),
        (
            "one move does both",
            growing("fast".into()),
            full,
            "Move db-0 fast 1127Mi",
        ),
        (
            "an expansion comes before the declared move",
            growing("fast".into()).expandable(),
            full,
            "Expand db-0 1127Mi",
        ),
        ("an old answer", usual(), (1000, 0.9, 300), "NoData"),
        ("a whole disk", usual(), (90_000, 0.9, 0), "NoData"),
        ("a reading from before it grew", grown(), full, "NoData"),
        (
            "one from after",
            grown(),
            (1100, 0.8, 0),
            "Expand db-0 1240Mi",
        ),
        (
            "at the limit",
            usual().patch(Kind::Claim, "data-db-0", sized("2Gi")),
            (2000, 0.1, 0),
            "AtLimit",
        ),
        (
            "a rollback waits",
            usual().opened("a", "Growth", rolled_back(20)),
            full,
            "Failed",
        ),
        (
            "and is tried again",
            usual().opened("a", "Growth", rolled_back(40)),
            full,
            "Move db-0 1127Mi",
        ),
        (
            "also if the full disk keeps its pod from settling",
            usual().opened("a", "Growth", rolled_back(40)).patch(
                Kind::Operation,
                "a",
                json!({"status": {"phase": "Recovering"}}),
            ),
            full,
            "Move db-0 1127Mi",
        ),
        (
            "a person's operation is in the way",
            usual().operation("a", "Delete", "db-0"),
            full,
            "Blocked",
        ),
        (
            "it has long waited for a window",
            usual().opened("a", "Growth", json!({"reason": "OutsideWindow"})),
            full,
            "Blocked",
        ),
        (
            "an init container fails",
            usual().patch(Kind::Pod, "db-0", json!({"status": {"phase": "Pending"}})),
            full,
            "Move db-0 1127Mi",
        ),
        (
            "a folder on a disk of its size",
            usual().patch(
                Kind::Class,
                "disks",
                json!({"provisioner": "rancher.io/local-path"}),
            ),
            full,
            "NoData",
        ),
        (
            "a cancel is final",
            usual().opened("a", "Growth", refused(40)).patch(
                Kind::Operation,
                "a",
                json!({"spec": {"cancel": true}}),
            ),
            full,
            "Suspended",
        ),
        (
            "a full disk keeps its pod unready",
            usual().expandable().patch(Kind::Pod, "db-0", unready()),
            (1000, 1.0, 0),
            "Expand db-0 1127Mi",
        ),
    ] {
        assert_eq!(outcome(&cluster, reading), expected, "{what}");
    }
    for (cluster, cause) in [
        (usual(), "data-db-0 has no recent kubelet_volume_stats"),
        (
            grown(),
            "data-db-0 has no reading yet that shows its new size",
        ),
    ] {
        let (_, _, message) = review(&cluster, (1000, 0.9, 300))
            .growth
            .unwrap()
            .condition();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_step_is_whole_mebibytes_and_ends_at_the_limit() {
    for (size, by, up_to, expected) in [
        ("1Gi", "25%", "2Ti", "1280Mi"),
        ("1G", "1%", "2Ti", "964Mi"),
        ("10Gi", "5Gi", "2Ti", "15Gi"),
        ("10Gi", "999%", "11G", "11G"),
    ] {
        let grow = Grow {
            at: "80%".into(),
            by: by.into(),
            up_to: up_to.into(),
        };
        assert_eq!(
            quantity::of_bytes(growth::grown(quantity::bytes(size).unwrap(), &grow)),
            expected
        );
    }
}
