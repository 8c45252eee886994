//! plan says what the controller then does, also where no controller could run.

use super::*;

const WAITS: [&str; 4] = [
    "DrainDelay",
    "ApprovalNeeded",
    "Settling",
    "NodeLossPending",
];

fn planned(plan: &Value) -> Vec<String> {
    let step = |step: &Value| match step.text("/action") {
        "wait" => format!("wait {}", step.text("/reason")),
        action => format!("{action} {}", step.text("/object")).trim().into(),
    };
    plan.items("/steps").iter().map(step).collect()
}

/// Whether a PVC was created with `volumeName` set.
fn is_handed_over(claim: &Value) -> bool {
    !claim.volume().is_empty()
        && claim
            .annotation("pv.kubernetes.io/bind-completed")
            .is_none()
}

/// The same steps, derived from the writes that the API server recorded.
fn recorded_steps(history: &History, before: &[Value]) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    for Change { object, deleted } in history.changes() {
        let old = before.iter().find(|old| old.uid() == object.uid());
        let gained = |key: &str| {
            let now = &object["metadata"]["annotations"][key];
            now.is_string() && old.is_some_and(|old| old["metadata"]["annotations"][key] != *now)
        };
        let mut conditions = object.items("/status/conditions").iter();
        let is_closed =
            conditions.any(|condition| condition["type"] == GATE && condition["status"] == "False");
        let (name, is_going) = (object.name(), deleted || object.is_terminating());
        let step = match object.text("/kind") {
            "ReseatPolicy" if !object.items("/status/slots").is_empty() => {
                format!("take-slot rsp/{name}")
            }
            "PodOperation" if object.phase() == "Removing" => "commit".into(),
            "PodOperation" if WAITS.contains(&object.reason()) => {
                format!("wait {}", object.reason())
            }
            "PersistentVolume" if gained("reseat.dev/reserved-by") => {
                format!("reserve-volume pv/{name}")
            }
            "PersistentVolume" if gained("reseat.dev/replaced-by") => {
                format!("keep-volume pv/{name}")
            }
            "PersistentVolumeClaim" if is_going => format!("delete-claim pvc/{name}"),
            "PersistentVolumeClaim" if is_handed_over(&object) => {
                format!("create-claim pvc/{name}")
            }
            "Pod" if is_going => format!("evict-pod pod/{name}"),
            "Pod" if is_closed => format!("close-gate pod/{name}"),
            "Pod" if old.is_none() && object.is_ready() => format!("start-successor pod/{name}"),
            _ => continue,
        };
        if !steps.contains(&step) {
            steps.push(step);
        }
    }
    steps
}

/// Makes a plan, performs the action, and compares the two. Returns the plan.
fn assert_plan_matches(t: &Fixture, arguments: &str, deed: impl FnOnce()) -> Value {
    t.until(POLICY, "db", "has a free budget", |policy| {
        policy.items("/status/slots").is_empty()
    });
    let plan = report(t, &format!("plan {arguments}"));
    let before = [t.list(POD), t.list(VOLUME)].concat();
    let history = t.record_kinds(&[POD, CLAIM, VOLUME, OPERATION, POLICY]);
    deed();
    assert_eq!(plan["outcome"], "Succeeds", "{plan:#}");
    assert_eq!(planned(&plan), recorded_steps(&history, &before));
    plan
}

fn fates(plan: &Value) -> Vec<(&str, &str)> {
    let data = plan.items("/data").iter();
    data.map(|entry| (entry.text("/volume"), entry.text("/fate")))
        .collect()
}

#[test]
fn the_plans_of_a_replacement_and_its_undo_are_what_the_controller_then_does() {
    let t = fixture();
    t.linger();
    t.enforce(t.policy(
        "db",
        json!({
            "replace": "on-request", "trafficGate": true, "drainFor": "2s", "settleFor": "2s",
            "hooks": [approval("dba", "BeforeRemove")],
        }),
    ));
    t.deploy(t.stateful_set_on("db", 3, &t.namespace, &["data", "wal"]));
    let carry_out = |verb: &str| {
        let pod = t.get(POD, "db-1");
        t.cli(&format!("{verb} db-1 -y")).ok();
        let operation = t.await_reason(&t.await_operation(&pod), "ApprovalNeeded");
        t.cli("approve db-1 --hook dba").ok();
        t.await_phase(&operation, "Succeeded");
    };
    let first = t.get(CLAIM, "data-db-1");
    assert_shows(&t, "plan_pod", "plan --pod db-1");

    let plan = assert_plan_matches(&t, "--pod db-1", || carry_out("replace"));
    assert_eq!(planned(&plan).len(), 12, "{plan:#}");
    assert_eq!(fates(&plan)[0], (first.volume(), "Kept"));

    let plan = assert_plan_matches(&t, "--pod db-1 --action undo", || carry_out("undo"));
    assert!(
        fates(&plan).contains(&(first.volume(), "Restored")),
        "{plan:#}"
    );
}

#[test]
fn the_plan_of_a_retirement_is_what_a_drain_then_does() {
    let t = fixture();
    let pool = t.create_static_pool(2);
    t.enforce(t.policy("db", json!({"replace": "on-node-retire"})));
    let pod = t
        .deploy(t.stateful_set_on("db", 1, &pool, &["data"]))
        .remove(0);
    t.cordon(pod.node());
    crate::hand_over::scale(&t, 2);
    let node = pod.node();

    let reboot = report(&t, &format!("plan --node {node} --event drain"));
    assert_eq!(planned(&reboot), ["evict-pod pod/db-0"]);
    assert_eq!(fates(&reboot)[0].1, "Untouched");
    assert_plan_matches(&t, &format!("--node {node}"), || {
        t.label(NODE, node, "reseat.dev/retire", "true");
        assert!(t.drain(node, &[]).wait().success());
        t.await_phase(&t.await_operation(&pod), "Succeeded");
    });
}

#[test]
fn an_operation_waits_for_the_reason_that_the_plan_gave() {
    let t = fixture();
    let pool = t.create_static_pool(1);
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    let pods = t.deploy(t.stateful_set_on("db", 3, &pool, &["data"]));

    let plan = report(&t, "plan --pod db-0");
    assert_eq!(plan["outcome"], "Blocked");
    assert!(planned(&plan).is_empty());

    let operation = t.await_reason(&t.create(t.operation("Replace", &pods[0])), "NoSpareVolume");
    assert_eq!(plan.text("/pods/0/message"), operation.message());
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_a_policy_file_is_planned_with_nothing_installed() {
    let t = private_setup().without_crds().nodes(1).start();
    t.deploy(t.stateful_set("db", 2));
    t.deploy(t.stateful_set("cache", 1));
    t.deploy(t.deployment("web", 1));
    let node = &t.nodes[0];
    t.create(t.node(&t.scoped("node-1")));
    t.until(NODE, &t.scoped("node-1"), "takes pods", |node| {
        node.items("/spec/taints").is_empty()
    });
    let policy = t.policy(
        "db",
        json!({"replace": "on-node-retire", "keepVolumesFor": "0s"}),
    );
    let file = t
        .cluster
        .scratch()
        .write("policy.json", format!("\u{feff}{policy:#}\r\n"));
    let file = file.unwrap().display().to_string();

    let plan = report(&t, &format!("plan --pod db-0 -f {file}"));
    assert_eq!(plan["outcome"], "Succeeds");
    assert_eq!(fates(&plan)[0].1, "Deleted");
    assert_shows(&t, "plan_node", &format!("plan --node {node} -f {file}"));
    let loss = report(&t, &format!("plan --node {node} --event loss -f {file}"));
    assert_eq!(loss["pods"][1]["reason"], "BudgetExceeded", "{loss:#}");

    for command in ["status", "replace db-0 -y", "cancel db-0", "pause db"] {
        assert_says(&exits(1, t.cli(command)), "reseat's CRDs are missing");
    }
    assert_says(&t.cli("why db-0").ok(), "Nothing blocks it");
}

#[test]
fn a_reader_of_one_namespace_gets_a_plan_and_is_told_what_it_lacks() {
    let t = setup().without_reseat().start();
    t.create(t.policy("db", json!({"replace": "on-request"})));
    t.deploy(t.stateful_set("db", 2));

    let plan: Value = serde_json::from_str(&as_viewer(&t, "plan --pod db-0 -o json").ok()).unwrap();

    assert_eq!(planned(&plan), planned(&report(&t, "plan --pod db-0")));
    let unread: Vec<_> = plan
        .items("/unread")
        .iter()
        .map(|entry| entry.text("/resource"))
        .collect();
    assert_eq!(
        unread,
        [
            "persistentvolumes",
            "nodes",
            "storageclasses",
            "csistoragecapacities",
            "leases",
            "csinodes",
            "dry runs"
        ]
    );
    assert_says(&as_viewer(&t, "status").ok(), "2/2 available");
    assert_says(
        &as_viewer(&t, "plan --pod db-0 --action undo").ok(),
        "Unknown: db-0",
    );
    let said = exits(1, as_viewer(&t, "replace db-0 -y"));
    assert_says(&said, "ask for a role that allows create on podoperations");
}

#[test]
fn a_reboot_is_not_blocked_by_a_gated_pod_that_waits_for_its_node() {
    let t = fixture();
    t.enforce(t.policy("db", json!({"trafficGate": true})));
    let pod = t.deploy(t.stateful_set("db", 1)).remove(0);

    let reboot = report(&t, &format!("plan --node {} --event drain", pod.node()));

    assert!(planned(&reboot).contains(&"close-gate pod/db-0".to_owned()));
    assert_eq!(reboot["outcome"], "Succeeds");
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_the_plan_of_a_node_loss_is_correct_while_a_roll_is_open() {
    let t = setup().nodes(4).start();
    let hooks = [approval("dba", "BeforeDrain")];
    let spec = json!({"replace": "on-node-loss", "nodeLossAfter": "0s", "maxUnavailable": 2, "hooks": hooks});
    let pods = database(&t, spec);
    t.cli("roll db -y --detach").ok();
    t.await_reason(&t.await_operation(&pods[0]), "ApprovalNeeded");
    let in_roll = t.await_reason(&t.await_operation(&pods[2]), "WaitingForTurn");
    let (node, claim) = (pods[2].node(), t.get(CLAIM, "data-db-2"));

    let plan = report(&t, &format!("plan --node {node} --event loss"));

    assert_eq!(plan["outcome"], "Succeeds", "{plan:#}");
    assert_eq!(fates(&plan), [(claim.volume(), "Stranded")]);
    assert!(planned(&plan).contains(&"delete-claim pvc/data-db-2".to_owned()));
    assert_eq!(plan["warnings"], json!([]));

    t.lose_node(node);

    let stranded = t.until(POD, "db-2", "is recreated", |pod| {
        pod.uid() != pods[2].uid()
    });
    let rescue = eventually("the loss opens an operation", || {
        t.operations_on(&stranded)
            .into_iter()
            .find(|op| op.uid() != in_roll.uid())
    });
    t.await_reason(&rescue, "ApprovalNeeded");
    t.cli("approve db-2 --hook dba").ok();
    t.await_phase(&rescue, "Succeeded");
    assert!(!t.survives(&claim));
    t.patch(POLICY, "db", json!({"spec": {"hooks": []}}));
    t.await_reason(&in_roll, "ClaimChanged");
    t.await_phase(&t.await_operation(&pods[1]), "Succeeded");
}
