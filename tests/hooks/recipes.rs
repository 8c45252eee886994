//! The recipes' commands, against programs that print what each product's client does.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::examples::example;
use super::*;

const CLIENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hooks/client.sh");
const CLIENTS: &str = "etcdctl patronictl psql valkey-cli kafka-topics.sh nodetool curl vault";

const ETCD_0: &str = "a0, started, db-0, http://db-0.db:2380, http://db-0.db:2379, false";
const ETCD_1: &str = "a1, started, db-1, http://db-1.db:2380, http://db-1.db:2379, false";
const ETCD_2: &str = "a2, started, db-2, http://db-2.db:2380, http://db-2.db:2379, false";
const ETCD_2_ADDED: &str = "b2, unstarted, , http://db-2.db:2380, , false";
const VAULT_0: &str = "db-0    db-0.db:8201    follower    true";
const VAULT_1: &str = "db-1    db-1.db:8201    leader      true";

/// The recipe and its hook, the client's lines, whether it passes, and the calls that change something.
type Case = (
    &'static str,
    &'static [&'static str],
    bool,
    &'static [&'static str],
);

const ADD: &str = "member add db-0 --peer-urls http://db-0.db:2380";

#[rustfmt::skip]
const CASES: &[Case] = &[
    ("etcd others-healthy", &[ETCD_0, ETCD_1, ETCD_2], true, &[]),
    ("etcd others-healthy", &[ETCD_0, ETCD_1], false, &[]),
    ("etcd others-healthy", &[ETCD_0, ETCD_1, ETCD_2_ADDED], false, &[]),
    ("etcd rejoin", &[ETCD_0, ETCD_1, ETCD_2], true, &["member remove a0", ADD]),
    ("etcd rejoin", &[ETCD_1, ETCD_2], true, &[ADD]),
    ("etcd rejoin", &[ETCD_0, "a1, started, db-1, http://10.0.0.1:2380, , false"], false, &[]),
    ("patroni switchover", &["main\tdb-0\t10.0.0.1\tLeader"], false, &["switchover --leader db-0 --force"]),
    ("patroni switchover", &["main\tdb-1\t10.0.0.2\tLeader"], true, &[]),
    ("patroni switchover", &["main\tdb-0\t10.0.0.1\tReplica"], false, &[]),
    ("patroni checkpoint", &["CHECKPOINT"], true, &[]),
    ("postgresql checkpoint", &["CHECKPOINT"], true, &[]),
    ("valkey switchover", &["role:slave"], true, &[]),
    ("valkey switchover", &["role:master", "slave0:ip=db-1,port=1,state=wait_bgsave"], false, &[]),
    ("kafka in-sync-before", &[], true, &[]),
    ("kafka in-sync-again", &["\tTopic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1"], false, &[]),
    ("kafka no-only-copy", &["\tTopic: t\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1"], true, &[]),
    ("kafka no-only-copy", &["\tTopic: t\tPartition: 0\tLeader: 12\tReplicas: 12\tIsr: 12"], false, &[]),
    ("kafka no-only-copy", &["\tTopic: t\tPartition: 0\tLeader: none\tReplicas: 1,2\tIsr: 1"], false, &[]),
    ("cassandra ring-whole-before", &["--  Address", "UN  10.0.0.1", "UN  10.0.0.2"], true, &[]),
    ("cassandra ring-whole-before", &["UN  10.0.0.1", "DN  10.0.0.2"], false, &[]),
    ("cassandra ring-whole-again", &["UN  10.0.0.1", "UJ  10.0.0.2"], false, &[]),
    ("cassandra decommission", &["Mode: NORMAL"], true, &["decommission"]),
    ("cassandra decommission", &["Mode: DECOMMISSIONED"], true, &[]),
    ("cassandra joined", &["Mode: NORMAL"], true, &[]),
    ("cassandra joined", &["Mode: JOINING"], false, &[]),
    ("elasticsearch green-before", &["green"], true, &[]),
    ("elasticsearch green-again", &["yellow"], false, &[]),
    ("elasticsearch no-only-copy", &["green  1 a", "yellow 10 b"], true, &[]),
    ("elasticsearch no-only-copy", &["green  1 a", "green  0 b"], false, &[]),
    ("elasticsearch no-only-copy", &["red    1 a"], false, &[]),
    ("vault switchover", &["HA Mode    standby"], true, &[]),
    ("vault switchover", &["HA Mode    active"], false, &["operator step-down"]),
    ("vault can-spare-one", &["Failure Tolerance:    1"], true, &[]),
    ("vault can-spare-one", &["Failure Tolerance:    0"], false, &[]),
    ("vault leave", &[VAULT_0, VAULT_1], true, &["operator raft remove-peer db-0"]),
    ("vault leave", &[VAULT_1], true, &[]),
    ("vault votes", &[VAULT_0, VAULT_1], true, &[]),
    ("vault votes", &["db-0    db-0.db:8201    follower    false", VAULT_1], false, &[]),
];

/// Every exec command of a recipe, as "RECIPE HOOK" and the arguments for an operation on db-0.
fn commands(t: &Fixture, recipe: &str) -> Vec<(String, Vec<String>)> {
    let spec = example(t, &format!("{recipe}.yaml"))[0]["spec"].take();
    let hooks = spec["hooks"].as_array().unwrap().iter();
    hooks
        .chain([&spec["primary"]["switchover"]])
        .filter_map(|hook| {
            let name = hook["name"].as_str().unwrap_or("switchover");
            let words = hook["exec"]["command"].as_array()?.iter();
            let words = words.map(|word| word.as_str().unwrap().replace("$(RESEAT_POD)", "db-0"));
            Some((format!("{recipe} {name}"), words.collect()))
        })
        .collect()
}

/// Runs it on db-1. Without an answer the client fails.
fn run(command: &[String], answer: Option<&[&str]>) -> (bool, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    for name in CLIENTS.split(' ') {
        symlink(CLIENT, folder.path().join(name)).unwrap();
    }
    symlink("/bin/true", folder.path().join("sleep")).unwrap();
    let calls = folder.path().join("calls");
    let path = format!("{}:/usr/bin:/bin", folder.path().display());
    let output = Command::new(&command[0])
        .args(&command[1..])
        .env_clear()
        .envs([("PATH", path.as_str()), ("HOSTNAME", "db-1")])
        .env("CALLS", &calls)
        .envs(answer.map(|lines| ("ANSWER", lines.join("\n"))))
        .output()
        .unwrap();
    let calls = std::fs::read_to_string(calls).unwrap();
    let changes = calls.lines().map(String::from).collect();
    (output.status.success(), changes)
}

#[test]
fn each_command_reads_its_products_answers_and_none_passes_without_one() {
    let t = setup().nodes(0).without_reseat().start();
    let recipes = "etcd patroni postgresql valkey kafka cassandra elasticsearch vault".split(' ');
    let commands: Vec<_> = recipes.flat_map(|recipe| commands(&t, recipe)).collect();

    for &(hook, answer, passes, changes) in CASES {
        let (_, command) = commands.iter().find(|entry| entry.0 == hook).expect(hook);
        let (passed, changed) = run(command, Some(answer));
        assert_eq!(passed, passes, "{hook} on {answer:?}");
        assert_eq!(changed, changes, "{hook} on {answer:?}");
    }
    for (hook, command) in &commands {
        assert!(!run(command, None).0, "{hook} passes when its client fails");
    }
}
