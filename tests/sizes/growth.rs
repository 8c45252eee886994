//! Growth, with a real Prometheus.

use reseat_sandbox::prometheus::Prometheus;

use super::*;

fn with_prometheus(flags: &[&str]) -> (Fixture, Statistics, Prometheus) {
    let t = setup().without_reseat().start();
    let statistics = Statistics::start(&t).unwrap();
    let prometheus = Prometheus::scraping(&t.cluster, statistics.port, "1s");
    t.start_reseat(
        &[
            &[
                "--prometheus-url",
                &prometheus.url,
                "--prometheus-interval",
                "1s",
            ],
            flags,
        ]
        .concat(),
    );
    (t, statistics, prometheus)
}

/// Waits until reseat has asked Prometheus twice more.
fn await_readings(t: &Fixture) {
    let queries = || t.reseat().metric("reseat_prometheus_queries_total", &[]);
    let before = queries();
    eventually("reseat asks again", || queries() >= before + 6.0);
}

#[track_caller]
fn await_size(t: &Fixture, claim: &str, size: &str) {
    eventually(&format!("{claim} has {size}"), || {
        t.find(CLAIM, claim)
            .is_some_and(|pvc| pvc.text("/status/capacity/storage") == size)
    });
}

#[test]
fn a_volume_grows_once_for_each_reading_of_its_present_size_and_up_to_its_limit() {
    let (t, statistics, prometheus) = with_prometheus(&[]);
    allow_expansion(&t);
    t.enforce(t.policy(
        "db",
        json!({"storage": [{"claim": "data", "grow": {"upTo": "1500Mi"}}]}),
    ));
    let pods = t.deploy(t.stateful_set("db", 2));
    statistics.report("data-db-0", Filled::mebibytes(700, 1000));
    statistics.report("data-db-1", Filled::mebibytes(99_000, 100_000));
    eventually("the whole disk is noticed", || {
        await_condition(&t, GROWTH, "NoData").contains("whole disk")
    });
    statistics.report("data-db-1", Filled::mebibytes(1, 1000));
    await_condition(&t, GROWTH, "Watching");

    statistics.report("data-db-0", Filled::mebibytes(900, 1000));

    await_size(&t, "data-db-0", "1280Mi");
    assert_says(&await_condition(&t, GROWTH, "NoData"), "its new size");
    t.kubectl("delete podop --all").ok();
    t.restart_reseat(&[
        "--prometheus-url",
        &prometheus.url,
        "--prometheus-interval",
        "1s",
    ]);
    await_readings(&t);
    assert_eq!(t.list(OPERATION), [] as [Value; 0]);

    statistics.report(
        "data-db-0",
        Filled {
            inodes: 900,
            ..Filled::mebibytes(900, 1250)
        },
    );

    await_size(&t, "data-db-0", "1500Mi");
    assert_says(&await_condition(&t, GROWTH, "AtLimit"), "upTo is 1500Mi");
    await_problems(&t, "AtLimit", 1.0);
    assert!(pods.iter().all(|pod| t.survives(pod)));
    scale(&t, 3);
    assert_storage(&t, "data-db-1", [&t.namespace, "1Gi"]);
    assert_storage(&t, "data-db-2", [&t.namespace, "1500Mi"]);

    statistics.forget("data-db-1");
    eventually("the missing reading is named", || {
        await_condition(&t, GROWTH, "NoData").contains("data-db-1 has no recent")
    });
    await_problems(&t, "AtLimit", 1.0);
    prometheus.process.kill();
    eventually("the failure is named", || {
        await_condition(&t, GROWTH, "NoData").contains("query to Prometheus failed")
    });
}

#[test]
fn a_deployments_pvc_that_cannot_expand_grows_by_a_move_within_its_own_hourly_limit() {
    let (t, statistics, _prometheus) = with_prometheus(&[
        "--max-growth-per-hour",
        "1",
        "--max-automatic-per-hour",
        "0",
    ]);
    let entries = json!([{"claim": "db", "grow": {"at": "50%", "by": "1Gi", "upTo": "1Ti"}}]);
    t.enforce(t.policy("db", json!({"move": "on-request", "storage": entries})));
    deploy_with_claim(&t, "db");
    sign(&t);

    statistics.report("db", Filled::mebibytes(600, 1000));

    await_size(&t, "db", "2Gi");
    assert!(is_signed(&t, "db"));
    assert_says(&await_condition(&t, GROWTH, "NoData"), "its new size");

    statistics.report("db", Filled::mebibytes(1500, 2000));

    assert_says(
        &await_condition(&t, GROWTH, "Blocked"),
        "--max-growth-per-hour is 1",
    );
    assert_eq!(t.reseat().metric("reseat_automation_halted", &[]), 0.0);
    statistics.report("db", Filled::mebibytes(900, 1000));

    run(&t, "undo deploy/db");

    assert_says(
        &await_condition(&t, GROWTH, "Suspended"),
        "a smaller volume",
    );
    await_readings(&t);
    assert_storage(&t, "db", [&t.namespace, "1Gi"]);
}
