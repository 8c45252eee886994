//! A migration that fails says so, and says what it has left changed.

use super::*;

#[test]
fn an_expansion_is_not_done_while_the_file_system_has_not_grown() {
    let t = fixture();
    let failing = json!({"allowVolumeExpansion": true, "parameters": {"nodeResizeError": "resize2fs: bad superblock"}});
    let class = t.create(t.class(&t.scoped("failing")).with(failing));
    allow(&t);
    let pod = t
        .deploy(t.stateful_set_on("db", 1, class.name(), &["data"]))
        .remove(0);

    t.cli("migrate sts/db --size 2Gi --yes --detach").ok();

    let operation = t.await_reason(&t.await_operation(&pod), "ExpansionFailed");
    assert_says(operation.message(), "bad superblock");
    assert_says(&unwrapped(&t.cli("why db-0").ok()), "bad superblock");

    t.patch_status(
        CLAIM,
        "data-db-0",
        json!({"capacity": {"storage": "2Gi"}, "conditions": null}),
    );
    t.await_phase(&operation, "Succeeded");
}

#[test]
fn a_failed_migration_restores_the_templates_unless_a_pvc_has_changed() {
    let t = setup().nodes(1).start();
    let pool = t.create_static_pool(0);
    let add_spare = |name: &str, size: &str, is_empty: bool| {
        let spare = t.local_volume(&t.scoped(name), &pool, &t.nodes[0]);
        let spare = t.create(spare.with_spec(json!({"capacity": {"storage": size}})));
        if !is_empty {
            fs::write(t.storage_of(&spare).join("other"), "data").unwrap();
        }
        t.until(VOLUME, spare.name(), "is Available", |pv| {
            pv.phase() == "Available"
        });
    };
    allow(&t);
    t.deploy(t.stateful_set("db", 2));
    let (before, command) = (
        template(&t),
        format!("migrate sts/db --class {pool} --yes --timeout 3m"),
    );
    // The smallest spare is taken first.
    add_spare("first", "1Gi", false);
    add_spare("third", "3Gi", false);

    assert_says(
        &exits(3, t.cli(&command)),
        "has its old claim templates again",
    );
    assert_eq!(template(&t), before);

    add_spare("second", "2Gi", true);
    assert_says(&exits(3, t.cli(&command)), "reseat undo sts/db");
    assert_eq!(template(&t).text(CLASS_NAME), pool);
}
