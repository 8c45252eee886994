//! A node's name passes to another machine, or a node returns with its disks.

use super::agent::*;
use super::*;

const MACHINE: &str = "reseat.dev/machine";

/// Registers the fixture's first node from a machine with this ID. Returns what accepts its disks.
fn register(t: &Fixture, machine: &str) -> String {
    let info = json!({"status": {"nodeInfo": {"systemUUID": machine}}});
    let node = t.create(t.node(&t.nodes[0]).with(info));
    format!("{machine}/{}", node.uid())
}

#[test]
fn an_order_to_wipe_does_not_pass_to_another_machine_of_the_same_name() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let old = t.create(orphaned(&t, host.volume("a", &class)));
    t.until(VOLUME, old.name(), "is to be wiped", |pv| {
        pv.annotation(WIPE_AT).is_some()
    });
    t.delete(NODE, &t.nodes[0]);
    let second = register(&t, "second");

    let _agent = host.start_agent();
    await_refusal(&t, &old, "is another machine");
    assert!(await_event(&t, &old, "MachineChanged").contains(&second));
    assert_intact(&old);

    t.annotate(VOLUME, old.name(), MACHINE, &second);
    await_volume(&t, old.name(), "Available");
    assert!(is_empty(folder_of(&old)));
}

#[test]
fn a_replica_that_starts_on_another_machines_disk_is_reported() {
    let t = setup().nodes(1).start();
    single_replica(&t, &t.create_static_pool(1), json!({}));
    let (pod, volume) = (t.get(POD, "db-0"), disk(&t));
    t.lose_node(&t.nodes[0]);
    t.await_gone(&pod);
    let second = register(&t, "second");

    let told = await_event(&t, &t.await_successor(&pod), "MachineChanged");
    assert!(told.contains("its disk may be blank"), "{told}");
    t.restart_reseat(&[]);
    await_metric(&t, "reseat_volumes", ("state", "stuck"), 1.0);
    let why = t.cli("why pvc/data-db-0").stdout;
    assert!(why.contains("MachineChanged"), "{why}");

    t.annotate(VOLUME, volume.name(), MACHINE, &second);
    await_metric(&t, "reseat_volumes", ("state", "stuck"), 0.0);
}

#[test]
fn an_unwiped_static_disk_waits_for_its_node_and_is_wiped_when_that_returns() {
    let t = setup().flags(&["--max-keep=1s"]).start();
    let (host, class) = (Host::of(&t), class(&t, "wipe-delete"));
    let old = t.create(orphaned(&t, host.volume("a", &class)));
    t.until(VOLUME, old.name(), "is to be wiped", |pv| {
        pv.annotation(WIPE_AT).is_some()
    });
    t.delete(NODE, &t.nodes[0]);
    assert!(await_event(&t, &old, "NodeGone").contains("The PersistentVolume stays"));
    t.annotate(VOLUME, old.name(), "reseat.dev/node-gone-at", &ago(3600));
    t.linger();
    assert!(t.survives(&old));
    let why = t.cli(&format!("why pv/{}", old.name())).stdout;
    assert!(
        why.contains("NodeGone") && !why.contains("kubectl delete"),
        "{why}"
    );

    t.create(t.node(&t.nodes[0]));
    let _agent = host.start_agent();
    t.await_gone(&old);
    assert!(is_empty(folder_of(&old)));
}

#[test]
fn a_machine_that_was_swapped_while_reseat_was_down_is_noticed_at_a_later_release() {
    let t = fixture();
    let pv = t.create(volume(&t, "a", &class(&t, "reuse")));
    bind(&t, "data", &pv);
    catch_up(&t);
    t.kill_reseat();
    // A kubelet takes over the Node object of its name.
    let machine = json!({"nodeInfo": {"systemUUID": "second"}});
    t.patch_status(NODE, &t.nodes[0], machine);
    t.start_reseat(&[]);

    t.delete(CLAIM, "data");

    assert_held_for_its_machine(&t, &pv);
}

#[test]
fn a_node_that_is_newer_than_a_pv_with_no_record_may_be_another_machine() {
    let t = setup().without_reseat().start();
    let pv = t.create(volume(&t, "a", &class(&t, "reuse")));
    bind(&t, "data", &pv);
    let created: Timestamp = pv.text("/metadata/creationTimestamp").parse().unwrap();
    eventually("a later timestamp differs", || {
        Timestamp::now().as_second() > created.as_second()
    });
    t.delete(NODE, &t.nodes[0]);
    register(&t, "second");
    t.delete(CLAIM, "data");

    t.start_reseat(&[]);

    assert_held_for_its_machine(&t, &pv);
}

#[track_caller]
fn assert_held_for_its_machine(t: &Fixture, pv: &Value) {
    eventually("reseat reports the machine", || {
        assert_ne!(claim_uid(&t.get(VOLUME, pv.name())), "", "it was offered");
        let mut events = t.events(pv).into_iter();
        events.any(|event| event["reason"] == "MachineChanged")
    });
}
