//! `wipe` and `wipe-delete`: reseat and its agent together, on real files.

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::process::Signal;

use super::agent::*;
use super::*;

#[test]
fn two_tenants_in_a_row_get_two_wipes_and_two_receipts() {
    let t = fixture();
    let host = Host::of(&t);
    let agent = host.start_agent();
    let pv = t.create(host.volume("a", &class(&t, "wipe")));
    let history = t.record();
    for tenant in ["first", "second"] {
        let claim = bind(&t, tenant, &pv);
        host.write("disks/a/data", "secret");
        host.write("disks/a/logs/today", "1234");
        t.delete(CLAIM, tenant);
        t.until(VOLUME, pv.name(), "is offered", |pv| {
            claim_uid(pv).is_empty() && pv.phase() == "Available"
        });
        assert!(is_empty(folder_of(&pv)));
        let receipt = await_receipt(&t, pv.name(), claim.uid());
        assert_eq!(receipt["volumeUID"], pv.uid());
        assert_eq!(
            (&receipt["files"], &receipt["bytes"]),
            (&json!(2), &json!(10))
        );
        receipt.text("/at").parse::<Timestamp>().unwrap();
        let marked = |change: &Change| change.object.annotation(WIPING) == Some(claim.uid());
        assert!(history.versions(&pv).iter().any(marked));
    }
    assert!(await_event(&t, &pv, "Wiped").contains("2 files, 10 bytes"));
    agent.await_sample("reseat_wipes_total{result=\"wiped\"} 2");
    agent.await_sample("reseat_wiped_bytes_total 20");
    await_metric(&t, "reseat_volumes_released_total", ("mode", "wipe"), 2.0);
}

#[test]
fn an_earlier_tenants_receipt_does_not_release_the_next_ones_data() {
    let t = fixture();
    let host = Host::of(&t);
    let agent = host.start_agent();
    let first = use_once(&t, host.volume("a", &class(&t, "wipe")));
    let pv = await_volume(&t, first.volume(), "Available");
    drop(agent);
    let second = bind(&t, first.name(), &pv);
    t.delete(CLAIM, second.name());
    await_metric(&t, "reseat_volumes", ("state", "wipe-pending"), 1.0);
    catch_up(&t);
    assert_eq!(claim_uid(&t.get(VOLUME, pv.name())), second.uid());
}

#[test]
fn wipe_delete_empties_a_host_path_and_then_deletes_the_volume() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let source = json!({"local": null, "hostPath": {"path": host.path("disks/a")}});
    let claim = use_once(
        &t,
        host.volume("a", &class(&t, "wipe-delete"))
            .with_spec(source),
    );
    eventually("the volume is deleted", || {
        t.find(VOLUME, claim.volume()).is_none()
    });
    assert!(is_empty(&host.path("disks/a")));
    await_metric(
        &t,
        "reseat_volumes_released_total",
        ("mode", "wipe-delete"),
        1.0,
    );
}

#[test]
fn nothing_is_wiped_before_wipe_after_has_passed() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let patient = class(&t, "wipe-delete");
    t.patch(
        CLASS,
        &patient,
        json!({"metadata": {"annotations": {WIPE_AFTER: null}}}),
    );
    catch_up(&t);
    let claim = use_once(&t, host.volume("later", &patient));
    let later = t.until(VOLUME, claim.volume(), "has an order", |pv| {
        pv.annotation(WIPE_AT).is_some()
    });
    assert!(time(&later, WIPE_AT) > Timestamp::now() + SignedDuration::from_mins(5));

    let soon = class(&t, "wipe");
    t.annotate(CLASS, &soon, WIPE_AFTER, "2s");
    let claim = use_once(&t, host.volume("soon", &soon));
    await_volume(&t, claim.volume(), "Available");
    assert_intact(&later);
}

#[test]
fn a_hundred_volumes_on_dead_nodes_do_not_hold_up_a_live_one() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let dead: Vec<_> = (0..100)
        .map(|n| {
            let name = t.scoped(&format!("dead-{n}"));
            t.create(orphaned(&t, t.local_volume(&name, &class, &name)))
        })
        .collect();
    let agent = host.start_agent();
    let claim = use_once(&t, host.volume("live", &class));
    await_volume(&t, claim.volume(), "Available");

    await_event(&t, &dead[0], "NodeGone");
    await_metric(&t, "reseat_volumes", ("state", "stuck"), 100.0);
    agent.await_sample("reseat_wipes_total{result=\"wiped\"} 1");
    let mut volumes = t.list(VOLUME);
    volumes.retain(|pv| pv.annotation(WIPED).is_some() || claim_uid(pv).is_empty());
    assert_eq!(volumes.len(), 1);
}

#[test]
fn a_missing_path_is_reported_holds_up_no_other_and_is_wiped_once_it_is_back() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let _agent = host.start_agent();
    let missing: Vec<_> = (0..12)
        .map(|n| host.volume_at(&format!("m{n}"), &class, &format!("disks/m{n}")))
        .map(|pv| t.create(orphaned(&t, pv)))
        .collect();
    for pv in &missing {
        await_refusal(&t, pv, "does not exist");
    }
    assert!(await_event(&t, &missing[0], "WipeFailed").contains("does not exist"));
    await_metric(&t, "reseat_volumes", ("state", "stuck"), 12.0);
    let claim = use_once(&t, host.volume("live", &class));
    await_volume(&t, claim.volume(), "Available");

    host.write("outside/data", "secret");
    fs::rename(host.path("outside"), host.path("disks/m0")).unwrap();
    let offered = await_volume(&t, missing[0].name(), "Available");
    assert_eq!(offered.annotation(WIPE_ERROR), None);
    assert!(is_empty(&host.path("disks/m0")));
}

#[test]
fn a_volume_that_no_agent_could_wipe_is_reported_and_stays() {
    let t = fixture();
    let csi = json!({"local": null, "csi": {"driver": "x.sandbox.test", "volumeHandle": "x"}});
    let pv = t.create(orphaned(
        &t,
        volume(&t, "a", &class(&t, "wipe")).with_spec(csi),
    ));
    await_event(&t, &pv, "CannotWipe");
    assert_eq!(claim_uid(&t.get(VOLUME, pv.name())), claim_uid(&pv));
}

#[test]
fn a_wipe_resumes_after_a_kill_while_the_volume_stays_unavailable() {
    let t = fixture();
    let host = Host::of(&t);
    let pv = host.volume("a", &class(&t, "wipe"));
    // The agent is frozen once the first file goes. Should it finish sooner, it gets more to do.
    let mut files = 20_000;
    let (pv, agent) = loop {
        host.write("seed", "x");
        let links = || host.path("seed").metadata().unwrap().nlink();
        for n in 0..files {
            fs::hard_link(host.path("seed"), host.path(&format!("disks/a/{n}"))).unwrap();
        }
        let agent = host.start_agent();
        let created = t.create(orphaned(&t, pv.clone()));
        let deadline = std::time::Instant::now() + DEADLINE;
        while links() > files {
            assert!(std::time::Instant::now() < deadline, "the wipe never began");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        agent.0.signal(Signal::STOP);
        if links() > 1000 {
            break (created, agent);
        }
        drop(agent);
        t.delete(VOLUME, created.name());
        t.await_gone(&created);
        fs::remove_dir_all(folder_of(&pv)).unwrap();
        host.write("disks/a/data", "secret");
        files = (files * 2).min(60_000);
    };
    agent.0.kill();
    await_metric(&t, "reseat_volumes", ("state", "wiping"), 1.0);
    let half_wiped = t.get(VOLUME, pv.name());
    assert_eq!(half_wiped.annotation(WIPING), Some(claim_uid(&pv)));
    assert_eq!(claim_uid(&half_wiped), claim_uid(&pv));
    assert!(!is_empty(folder_of(&pv)));

    // Changing the class's mode does not offer the half-wiped PV.
    let class = pv.text("/spec/storageClassName");
    t.annotate(CLASS, class, RECLAIM, "reuse");
    await_event(&t, &pv, "CannotWipe");
    assert_eq!(claim_uid(&t.get(VOLUME, pv.name())), claim_uid(&pv));
    t.annotate(CLASS, class, RECLAIM, "wipe");

    assert!(host.start_agent().0.stop().success());
    let _agent = host.start_agent();
    await_volume(&t, pv.name(), "Available");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
fn a_mark_left_from_an_earlier_pvc_does_not_stall_the_next_wipe() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let pv = host.volume("a", &class(&t, "wipe"));
    let claim = use_once(&t, pv.with_annotation(WIPING, "an-earlier-claim"));
    await_receipt(&t, claim.volume(), claim.uid());
    assert!(is_empty(&host.path("disks/a")));
}

/// `db-0` on one of two volumes of a wiping class, replaced. Returns the kept volume.
fn replaced_on(host: &Host, t: &Fixture) -> Value {
    let class = class(t, "wipe");
    for name in ["a", "b"] {
        t.create(host.volume(name, &class));
    }
    single_replica(t, &class, json!({}));
    let old = disk(t);
    complete(t, "Replace");
    old
}

#[test]
fn a_kept_volume_is_wiped_and_offered_only_after_its_time() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let old = replaced_on(&host, &t);
    catch_up(&t);
    assert_eq!(t.get(VOLUME, old.name()).annotation(WIPE_AT), None);
    assert_intact(&old);

    // The successor runs on the same node, with a claim of the same name.
    expire(&t, &old);
    let offered = await_volume(&t, old.name(), "Available");
    assert_eq!(offered.annotation(REPLACED_AT), None);
    assert!(is_empty(folder_of(&old)));
    assert_intact(&disk(&t));
}

#[test]
fn an_undo_is_refused_once_a_wipe_has_begun() {
    let t = fixture();
    let host = Host::of(&t);
    let old = replaced_on(&host, &t);
    expire(&t, &old);
    t.until(VOLUME, old.name(), "has an order", |pv| {
        pv.annotation(WIPE_AT).is_some()
    });
    t.annotate(VOLUME, old.name(), WIPING, claim_uid(&old));
    let pod = t.get(POD, "db-0");
    t.await_reason(&begin(&t, "Restore"), "WipeBegun");
    assert!(t.survives(&pod));
}

#[test]
fn a_wipe_racing_an_undo_loses_no_kept_data() {
    // The agent is started at each stage of the undo in turn.
    for stage in ["", "Draining", "Removing", "Succeeded"] {
        let t = fixture();
        let host = Host::of(&t);
        let old = replaced_on(&host, &t);
        let current = disk(&t);
        let agent = host.start_agent();
        agent.0.signal(Signal::STOP);
        expire(&t, &old);
        t.until(VOLUME, old.name(), "has an order", |pv| {
            pv.annotation(WIPE_AT).is_some()
        });
        let history = t.record();
        let undo = begin(&t, "Restore");
        eventually("the undo is far enough", || {
            stage.is_empty() || history.phases(&undo).iter().any(|phase| phase == stage)
        });
        agent.0.signal(Signal::CONT);

        let undo = t.until(OPERATION, undo.name(), "ends", |op| {
            matches!(op.phase(), "Succeeded" | "Refused")
        });
        let marker = use_once(
            &t,
            host.volume("marker", old.text("/spec/storageClassName")),
        );
        await_receipt(&t, marker.volume(), marker.uid());
        assert_intact(&current);
        if undo.phase() == "Succeeded" {
            assert_eq!(disk(&t).uid(), old.uid());
            assert_intact(&old);
        } else {
            assert_eq!(claim_uid(&disk(&t)), claim_uid(&current));
            await_receipt(&t, old.name(), claim_uid(&old));
        }
    }
}
