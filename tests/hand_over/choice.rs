//! A replacement with a chosen node, class or size.

use reseat_sandbox::proxy::Moment;

use super::*;
use crate::volumes::catch_up;

const SPARE_FOR: &str = "reseat.dev/spare-for";
const SIZE: &str = "/spec/resources/requests/storage";

#[test]
fn the_new_volume_has_the_chosen_node_class_and_size() {
    let t = fixture();
    let fast = t.create(t.class(&t.scoped("fast")));
    single_replica(&t, set(&t));
    let (old, pod) = (disk(&t, "db-0"), t.get(POD, "db-0"));
    let node = t.nodes.iter().find(|node| *node != pod.node()).unwrap();

    let told = run(
        &t,
        &format!(
            "replace db-0 --to-node {node} --class {} --size 3Gi",
            fast.name()
        ),
    );

    assert_says(&told, "claim data-db-0 has 3Gi instead of 1Gi");
    let claim = t.get(CLAIM, "data-db-0");
    assert_eq!(
        [claim.text("/spec/storageClassName"), claim.text(SIZE)],
        [fast.name(), "3Gi"]
    );
    assert_eq!(t.get(POD, "db-0").node(), node);
    assert_kept(&t, &old);
    assert!(
        t.get(STATEFUL_SET, "db")["metadata"]["generation"] == 1,
        "the set's spec was changed"
    );
}

#[test]
fn in_a_static_class_the_chosen_node_needs_a_spare() {
    let t = setup().nodes(2).start();
    let pool = t.create_static_pool(1);
    single_replica(
        &t,
        with_template(set(&t), json!({"storageClassName": pool})),
    );
    let home = t.get(POD, "db-0").node().to_owned();
    let operation = waits(
        &t,
        "replace",
        &format!("--to-node {home}"),
        "NoSpareVolume",
        "add a PersistentVolume",
    );

    let spare = t.create(t.local_volume(&t.scoped("spare"), &pool, &home));

    t.await_phase(&operation, "Succeeded");
    assert_eq!(disk(&t, "db-0"), spare.name());
    t.until(VOLUME, spare.name(), "has no mark left", |pv| {
        pv.annotation(SPARE_FOR).is_none()
    });
}

#[test]
fn another_instance_does_not_end_the_reservation_of_a_spare() {
    let t = setup().nodes(1).without_reseat().start();
    let (proxy, via) = t.proxy();
    t.start_reseat(&[&via]);
    let pool = t.create_static_pool(2);
    single_replica(
        &t,
        with_template(set(&t), json!({"storageClassName": pool})),
    );
    let end_of_reservation = proxy.trap(Moment::Before, |call| {
        call.sets("/metadata/annotations/reseat.dev~1spare-for") == Some(&Value::Null)
    });
    let operation = ask(&t, &format!("replace db-0 --to-node {}", t.nodes[0]));
    end_of_reservation.await_caught();
    let spare = t.until(CLAIM, "data-db-0", "is Bound", |pvc| pvc.phase() == "Bound");

    catch_up(&setup().nodes(1).start());

    let reserved = t.get(VOLUME, spare.volume());
    assert_eq!(reserved.annotation(SPARE_FOR), Some(operation.uid()));
    drop(end_of_reservation);
    t.await_phase(&operation, "Succeeded");
    t.until(VOLUME, spare.volume(), "is no longer reserved", |pv| {
        pv.annotation(SPARE_FOR).is_none()
    });
}

#[test]
fn an_expanded_pvc_keeps_its_size_unless_another_is_chosen() {
    let t = fixture();
    t.patch(CLASS, &t.namespace, json!({"allowVolumeExpansion": true}));
    single_replica(&t, set(&t));
    eventually("the claim is expanded", || {
        t.try_patch(CLAIM, "data-db-0", json!({"spec": sized("500Gi")}))
            .is_ok()
    });

    assert_says(&run(&t, "replace db-0"), "keeps its 500Gi");
    assert_eq!(t.get(CLAIM, "data-db-0").text(SIZE), "500Gi");

    run(&t, "replace db-0 --size 1Gi");
    assert_eq!(t.get(CLAIM, "data-db-0").text(SIZE), "1Gi");
}

#[test]
fn a_choice_that_cannot_be_met_is_named() {
    let t = fixture();
    single_replica(
        &t,
        t.stateful_set_on("db", 1, &t.namespace, &["data", "log"]),
    );
    for size in ["500", "-1Gi", "1e3", "lots", "999999999999999Pi"] {
        assert_says(
            &exits(2, t.cli(&format!("replace db-0 --size={size}"))),
            "is not a size",
        );
    }
    assert_says(
        &exits(1, t.cli("replace db-0 --to-node nowhere")),
        "there is no Node nowhere",
    );
    assert_says(
        &exits(1, t.cli("plan --pod db-0 --action undo --size 1Gi")),
        "are for --action replace",
    );
    assert_says(
        &exits(1, t.cli("replace db-0 --class golden")),
        "there is no StorageClass golden",
    );
    let home = t.get(POD, "db-0").node().to_owned();
    let elsewhere = t.nodes.iter().find(|node| **node != home).unwrap();
    let flags = format!("--claim data-db-0 --to-node node/{elsewhere}");
    waits(
        &t,
        "replace",
        &flags,
        "NoNodeForSuccessor",
        &format!("claim log-db-0 on node {home}"),
    );
}

#[test]
fn a_plain_replacement_holds_and_creates_no_pvc() {
    let t = fixture();
    let pods = database(&t, json!({}));

    let history = t.record();

    t.await_phase(&t.create(t.operation("Replace", &pods[1])), "Succeeded");

    let is_held = |claim: &Value| {
        claim
            .items("/metadata/finalizers")
            .contains(&json!(HAND_OVER))
    };
    history.assert_never("a claim was held", |world| world.all(CLAIM).any(is_held));
    let requests = t.reseat().requests();
    assert!(
        requests.iter().all(
            |([verb, resource, _], _)| [verb, resource] != ["create", "persistentvolumeclaims"]
        )
    );
}

#[test]
fn an_owner_that_has_yet_to_create_the_successor_is_nudged() {
    let t = fixture();
    single_replica(&t, set(&t));
    let denial = Denial::late(&t, "CREATE", "pods", "false");
    let operation = ask(&t, "replace db-0 --size 2Gi");

    t.until(STATEFUL_SET, "db", "is nudged", |set| {
        set.annotation(HAND_OVER).is_some()
    });

    denial.lift();
    t.annotate(STATEFUL_SET, "db", "example.com/touched", "true");
    t.await_phase(&operation, "Succeeded");
}
