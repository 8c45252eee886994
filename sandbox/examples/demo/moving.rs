//! Moves the data of a replica that has no peers.

use std::fs;
use std::os::unix::fs::symlink;

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{NODE, POD};
use serde_json::json;

use crate::screen::{check, reseat, say, title};

pub fn play(t: &Fixture) {
    title("A lone database has no peer to refill it: move its data");
    t.enforce(t.policy("lone", json!({"move": "on-request"})));
    let pod = t.deploy(t.stateful_set("lone", 1)).remove(0);
    let old = t.storage_of_claim("data-lone-0");
    let table = |number: usize| format!("row of table {number}\n").repeat(20_000);
    let name = |number| format!("table-{number}");
    let fill = || {
        (0..50).try_for_each(|number| fs::write(old.join(name(number)), table(number)))?;
        symlink(name(0), old.join("current"))
    };
    fill().expect("the volume's folder is writable");
    say(&format!(
        "lone-0 runs on {}, with 50 files in {}.",
        pod.node(),
        old.display()
    ));
    let nodes = t.list(NODE);
    let mut names = nodes.iter().map(Object::name);
    let node = names
        .find(|name| *name != pod.node())
        .expect("there are several nodes");

    reseat(t, &format!("move lone-0 --to-node {node} --yes --wait"));

    let new = t.storage_of_claim("data-lone-0");
    check(
        new != old && t.get(POD, "lone-0").node() == node,
        &format!("lone-0 runs on {node}, on a new volume"),
    );
    let is_same =
        |number| fs::read_to_string(new.join(name(number))).is_ok_and(|text| text == table(number));
    check(
        (0..50).all(is_same) && new.join("current").is_symlink(),
        "every file is there, byte for byte",
    );
}
