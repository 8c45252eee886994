//! The agent wipes a folder only if it is known to be the one that held the data.

use std::fs;
use std::time::{Duration, SystemTime};

use super::agent::*;
use super::*;
use crate::cli::advice::run_suggested_command;

fn empty_folder(host: &Host, class: &str) -> Value {
    fs::create_dir(host.path("disks/a")).unwrap();
    host.volume_at("a", class, "disks/a")
}

#[test]
fn a_folder_that_no_pod_wrote_to_is_wiped_and_offered() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let pv = t.create(empty_folder(&host, &class(&t, "wipe")));
    await_disk_on_record(&t, &pv);

    for tenant in ["first", "second"] {
        let pvc = bind(&t, tenant, &pv);
        t.delete(CLAIM, tenant);
        assert_eq!(await_receipt(&t, pv.name(), pvc.uid())["files"], 0);
        await_volume(&t, pv.name(), "Available");
    }
}

#[test]
fn an_empty_folder_that_the_agent_never_saw_in_use_waits_for_a_person() {
    let t = fixture();
    let host = Host::of(&t);
    let pv = t.create(orphaned(&t, empty_folder(&host, &class(&t, "wipe"))));
    let _agent = host.start_agent();

    run_suggested_command(&t, &await_unconfirmed_disk(&t, &pv));

    await_volume(&t, pv.name(), "Available");
}

#[test]
fn files_that_are_older_than_the_pv_are_not_taken_for_its_data() {
    let t = fixture();
    let host = Host::of(&t);
    let pv = host.volume("a", &class(&t, "wipe"));
    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 3600);
    let file = fs::File::open(host.path("disks/a/data")).unwrap();
    file.set_modified(last_week).unwrap();
    let pv = t.create(orphaned(&t, pv));
    let _agent = host.start_agent();

    await_unconfirmed_disk(&t, &pv);

    assert_intact(&pv);
}

/// As when a kubelet creates a `hostPath` again because the disk above it is not mounted.
#[test]
fn another_folder_at_the_same_path_is_left_alone_until_the_first_is_back() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let pv = t.create(host.volume("a", &class(&t, "wipe")));
    bind(&t, "data", &pv);
    await_disk_on_record(&t, &pv);
    fs::rename(host.path("disks/a"), host.path("away")).unwrap();
    host.write("disks/a/data", "secret");

    t.delete(CLAIM, "data");

    await_unconfirmed_disk(&t, &pv);
    assert_intact(&pv);
    fs::rename(host.path("disks/a"), host.path("other")).unwrap();
    fs::rename(host.path("away"), host.path("disks/a")).unwrap();
    await_volume(&t, pv.name(), "Available");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
fn an_earlier_releases_receipt_for_an_empty_folder_proves_nothing() {
    let t = setup().without_reseat().start();
    let host = Host::of(&t);
    let pv = t.create(ordered(&t, host.volume("a", &class(&t, "wipe"))));
    let receipt = json!({"volumeUID": pv.uid(), "claimUID": claim_uid(&pv), "at": ago(1), "files": 0, "bytes": 0});
    t.annotate(VOLUME, pv.name(), WIPED, &receipt.to_string());
    await_volume(&t, pv.name(), "Released");

    t.start_reseat(&[]);

    catch_up(&t);
    assert_eq!(claim_uid(&t.get(VOLUME, pv.name())), claim_uid(&pv));
    let _agent = host.start_agent();
    await_volume(&t, pv.name(), "Available");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
fn a_running_agent_does_not_write_again_what_an_uninstall_has_removed() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let class = class(&t, "wipe");
    let pv = t.create(empty_folder(&host, &class));
    await_disk_on_record(&t, &pv);
    t.kill_reseat();

    t.cli(&format!(
        "uninstall --controller-id {} --yes",
        t.controller_id
    ))
    .ok();

    await_disk_on_record(&t, &t.create(host.volume("later", &class)));
    assert_eq!(t.get(VOLUME, pv.name()).annotation("reseat.dev/disk"), None);
}
