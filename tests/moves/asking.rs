//! The ways to ask for a move, what refuses one, and what people are shown.

use super::*;
use crate::cli::assert_shows;

#[test]
fn the_plan_shows_the_steps_the_destination_and_the_downtime() {
    let t = setup().nodes(2).start();
    single_replica(&t, json!({}));

    assert_shows(&t, "plan_of_a_move", "move db-0 --dry-run");

    assert_eq!(
        report(&t, "plan --pod db-0 --action move")["steps"],
        report(&t, "move db-0 --dry-run")["steps"]
    );
    assert!(t.list(OPERATION).is_empty() && t.movers().is_empty());
}

#[test]
fn a_label_on_the_pod_or_its_pvc_asks_once() {
    let t = fixture();
    let (_, data) = single_replica(&t, json!({}));

    for (kind, name) in [(POD, "db-0"), (CLAIM, DATA)] {
        let home = t.get(POD, "db-0");
        t.await_phase(&t.request(kind, name, TO_MOVE), "Succeeded");
        assert_ne!(t.get(POD, "db-0").node(), home.node());
        assert!(t.get(kind, name).label(TO_MOVE).is_none());
    }

    assert_holds(&t, DATA, &data);
    assert_eq!(t.list(OPERATION).len(), 2);
}

#[test]
fn what_may_not_or_cannot_move_is_refused_with_the_cause() {
    let t = fixture();
    let pods = database(&t, json!({}));
    let refused = |command: &str| exits(3, t.cli(&format!("move {command} --yes")));
    assert_says(&refused("db-0"), "move: never");
    assert_eq!(
        t.await_phase(&t.create(t.operation("Move", &pods[0])), "Refused")
            .reason(),
        "PolicyForbids"
    );

    t.patch(POLICY, "db", json!({"spec": {"move": "on-request"}}));
    t.annotate(CLAIM, "data-db-1", KEEP, "true");
    assert_says(&refused("db-1"), "KeepAnnotation");
    t.create(t.claim("store"));
    t.create(t.pod("bare", "db", &["store"]));
    t.await_ready("bare");
    assert_says(&refused("bare"), "nothing would start pod bare again");
    t.deploy(t.deployment("web", 2));
    assert_says(
        &exits(1, t.cli("move deploy/web")),
        "Deployment web has 2 pods",
    );
    assert_says(
        &exits(1, t.cli("move db")),
        "name one replica, such as db-0",
    );
    assert_says(&exits(2, t.cli("move db-0 --to-zone a/b")), "is not a zone");
    assert_says(
        &exits(1, t.cli("plan --pod db-0 --rehash")),
        "are for --action move",
    );
}

#[test]
fn an_instance_without_a_mover_image_refuses() {
    let t = setup().flags(&["--mover-image="]).start();
    single_replica(&t, json!({}));

    assert_says(&exits(3, t.cli("move db-0 --yes")), "move.enabled");
}

#[test]
fn copies_wait_for_the_limit_and_replicas_for_the_budget() {
    let t = setup().flags(&["--max-copies=2"]).start();
    allow_moves(&t, json!({}));
    let pods = t.deploy(t.stateful_set("db", 3));
    let data: Vec<_> = (0..3)
        .map(|n| format!("data-db-{n}"))
        .map(|name| (fill(&t, &name), name))
        .collect();
    let history = t.record();

    let operations: Vec<_> = pods
        .iter()
        .map(|pod| t.create(t.operation("Move", pod)))
        .collect();

    operations
        .iter()
        .for_each(|op| drop(t.await_phase(op, "Succeeded")));
    data.iter()
        .for_each(|(files, claim)| assert_holds(&t, claim, files));
    history.assert_never("two replicas were down", |world| {
        replicas_down(world, "db", 3) > 1
    });
    let is_copying =
        |op: &&Value| op["status"]["copy"].is_object() && op["status"]["copy"]["digest"].is_null();
    history.assert_never("three copies ran", |world| {
        world.all(OPERATION).filter(is_copying).count() > 2
    });
}

#[test]
fn uninstall_waits_for_a_copy() {
    let t = fixture();
    single_replica(&t, awaiting_approval());
    t.await_reason(&ask(&t, "move db-0"), "ApprovalNeeded");

    let refusal = exits(
        3,
        t.cli(&format!(
            "uninstall --controller-id {} --yes",
            t.controller_id
        )),
    );

    assert_says(&refusal, "reseat cancel db-0");
}
