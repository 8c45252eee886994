//! `reseat volumes` shows what uses up a pool, and `reseat drop` gives it back.

use reseat_sandbox::process::Ran;

use super::agent::Host;
use super::*;
use crate::cli::{assert_says, exits, report};

#[test]
fn dropping_the_kept_volume_that_an_operation_names_gives_it_its_spare() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    for name in ["disk-0", "disk-1"] {
        t.create(host.volume(name, &class));
    }
    let _agent = host.start_agent();
    single_replica(&t, &class, json!({}));
    let old = disk(&t);
    complete(&t, "Replace");
    let (drop, until) = (
        format!("drop pv/{}", old.name()),
        time(&t.get(VOLUME, old.name()), KEEP_UNTIL),
    );

    let second = t.await_reason(&begin(&t, "Replace"), "NoSpareVolume");

    assert!(
        second.message().ends_with(&format!(": reseat {drop}")),
        "{second:#}"
    );
    let listed = report(&t, "volumes");
    assert_eq!(
        ["/volumes/0/volume", "/volumes/0/claim", "/volumes/0/state"]
            .map(|pointer| listed.text(pointer)),
        [old.name(), "data-db-0", "Kept"]
    );
    assert_eq!(
        listed["pools"],
        json!([{"class": class, "inUse": 1, "kept": 1, "spare": 0, "other": 0}])
    );
    assert_says(&t.cli("volumes").ok(), "/data-db-0  1Gi");
    assert!(
        report(&t, "volumes -n default")
            .items("/volumes")
            .is_empty()
    );
    let preview = report(&t, &format!("{drop} --dry-run"));
    assert_eq!(
        (preview.text("/afterwards"), &preview["dropped"]),
        ("wiped", &json!(false))
    );
    exits(2, t.cli(&drop));
    exits(3, t.cli(&format!("{drop} --yes -n default")));
    exits(
        3,
        Ran::on_terminal(t.cli_command().args(drop.split(' ')), "n"),
    );
    assert_says(
        &exits(3, t.cli(&format!("drop --yes {}", disk(&t).name()))),
        "is not kept",
    );
    assert_eq!(time(&t.get(VOLUME, old.name()), KEEP_UNTIL), until);

    assert_eq!(report(&t, &format!("{drop} --yes"))["dropped"], true);

    t.await_phase(&second, "Succeeded");
    assert_eq!(disk(&t).name(), old.name());
}

#[test]
fn a_volume_that_an_undo_waits_for_is_not_dropped() {
    let (t, old) = replaced_replica();
    t.cli("pause db").ok();
    let undo = t.await_reason(&begin(&t, "Restore"), "Paused");

    let refusal = exits(3, t.cli(&format!("drop pv/{} --yes", old.name())));

    assert_says(&refusal, undo.name());
    t.cli("resume db").ok();
    t.await_phase(&undo, "Succeeded");
    assert_eq!(disk(&t).name(), old.name());
}
