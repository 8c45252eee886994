//! Sets up each situation that the README lists, and runs the commands of its page.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::hand_over::{disk, run, sized, with_template};
use crate::moves::{DATA, assert_holds, fill, on_node, write};
use crate::sizes::deploy_with_claim;
use crate::support::*;

fn follow(t: &Fixture, page: &str, prelude: &str) -> PathBuf {
    let folder = t.cluster.scratch().unique("shell");
    fs::create_dir(&folder).unwrap();
    let kubectl = t.cluster.programs().path("kubectl");
    let [reseat, kubectl] =
        [Path::new(RESEAT), &kubectl].map(|path| path.parent().unwrap().display());
    let prelude = format!("export PATH='{reseat}':'{kubectl}':\"$PATH\"\n{prelude}");
    let mut timeout = t.cluster.command("timeout", &t.kubeconfig);
    console::assert_prints_what_it_shows(page, timeout.current_dir(&folder), &prelude);
    folder
}

/// Without a policy, each move would end with a minute's wait.
fn allow_moves(t: &Fixture, app: &str) {
    t.enforce(t.policy(app, json!({"move": "on-request"})));
}

#[test]
fn the_readmes_move() {
    let t = setup().named("prod").start();
    allow_moves(&t, "db");
    t.deploy(t.stateful_set("db", 1));
    let data = fill(&t, DATA);

    follow(&t, "README.md", "");

    assert_holds(&t, DATA, &data);
}

#[test]
fn upgrade_a_node_pool() {
    let t = private_setup()
        .named("shop")
        .controller_id("default")
        .nodes(2)
        .start();
    allow_moves(&t, "db");
    on_node(&t, &t.nodes[0], || drop(t.deploy(t.stateful_set("db", 1))));
    let data = fill(&t, DATA);

    follow(&t, "docs/evacuate.md", "");

    assert_holds(&t, DATA, &data);
}

#[test]
fn a_disk_is_failing() {
    let t = setup().named("orders").start();
    allow_moves(&t, "db");
    t.deploy(t.stateful_set("db", 1));
    let (data, bad) = (fill(&t, DATA), t.storage_of_claim(DATA).join("table-7"));
    fs::write(&bad, "lost").unwrap();
    fs::set_permissions(bad, fs::Permissions::from_mode(0o000)).unwrap();

    follow(&t, "docs/failing-disk.md", "");

    assert_holds(&t, DATA, &data);
}

#[test]
fn a_disk_is_full_or_too_large() {
    let t = setup().named("wiki").start();
    let statistics = Statistics::start(&t).unwrap();
    allow_moves(&t, "db");
    allow_moves(&t, "files");
    t.deploy(with_template(t.stateful_set("db", 1), sized("100Gi")));
    deploy_with_claim(&t, "files");
    statistics.report(DATA, Filled::mebibytes(4096, 100_000));
    statistics.report("files", Filled::mebibytes(1000, 1000));
    let data = fill(&t, DATA);

    follow(&t, "docs/size.md", "");

    assert_holds(&t, DATA, &data);
}

#[test]
fn a_node_is_lost() {
    let t = setup().named("search").start();
    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    on_node(&t, &t.nodes[0], || drop(t.deploy(t.stateful_set("db", 2))));
    on_node(&t, &t.nodes[2], || crate::hand_over::scale(&t, 3));
    let pod = t.get(POD, "db-2");
    t.lose_node(pod.node());
    t.until(POD, "db-2", "cannot be scheduled", |next| {
        next.uid() != pod.uid() && !next.items("/status/conditions").is_empty()
    });

    follow(&t, "docs/lost-node.md", "");
}

#[test]
fn move_to_another_namespace() {
    let t = setup().named("mail").without_reseat().start();
    let _console = Console::start(&t).unwrap();
    t.create_namespace("staging");
    deploy_with_claim(&t, "files");
    let data = fill(&t, "files");

    follow(&t, "docs/copy.md", "");

    let renamed = t.cluster.api.get(&CLAIM.path("staging", "files")).unwrap();
    assert!(crate::moves::files(&t.storage_of(&t.get(VOLUME, renamed.volume()))) == data);
    assert_holds(&t, "files-backup", &data);
}

#[test]
fn get_a_file_back() {
    let t = setup().named("blog").start();
    let console = Console::start(&t).unwrap();
    database(&t, json!({}));
    let (data, old) = (
        write(&t, "data-db-1", "app.conf", b"port = 5432\n"),
        disk(&t, "db-1"),
    );
    run(&t, "replace db-1");
    console.always("cat", Ending::Exit(0, "port = 5432\n".into()));

    let folder = follow(&t, "docs/get-a-file-back.md", &format!("old={old}"));

    assert_eq!(read(folder.join("app.conf")), "port = 5432\n");
    assert_holds(&t, "yesterday", &data);
}
