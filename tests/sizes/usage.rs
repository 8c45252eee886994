//! What the commands say about used bytes.

use super::*;
use crate::hand_over::{sized, with_template};

#[test]
fn every_command_shows_usage_and_a_plan_checks_the_fit() {
    let t = fixture();
    let statistics = Statistics::start(&t).unwrap();
    t.enforce(t.policy("db", json!({"move": "on-request"})));
    t.deploy(with_template(t.stateful_set("db", 2), sized("100Gi")));
    deploy_with_claim(&t, "files");
    deploy_with_claim(&t, "folder");
    statistics.report("data-db-0", Filled::mebibytes(100, 100_000));
    statistics.report("data-db-1", Filled::mebibytes(4096, 100_000));
    statistics.report("files", Filled::mebibytes(1000, 1000));
    statistics.report("folder", Filled::mebibytes(99_000, 100_000));

    let audit = unwrapped(&t.cli("audit").ok());

    for words in [
        "critical NearlyFull pvc/files",
        "reseat move pvc/files --size 2Gi",
        "info Oversized sts/db",
        "reseat migrate sts/db --template data --size 8Gi",
        "would save 184Gi",
        "The usage of 1 claim is unknown",
    ] {
        assert_says(&audit, words);
    }
    assert!(!audit.contains("NearlyFull pvc/folder"), "{audit}");
    let why = t.cli("why pvc/files").ok();
    assert_says(&why, "it is out of space");
    assert!(!why.contains("Nothing blocks it"), "{why}");
    assert_says(&t.cli("why deploy/files").ok(), "NearlyFull");
    assert_says(&t.cli("why pvc/folder").ok(), "usage unknown");
    assert_says(&t.cli("status").ok(), "4Gi used (4%), 10 inodes (1%)");
    assert_eq!(
        report(&t, "plan --pod db-1 --action move")["data"][0]["used"]["bytes"],
        4u64 << 30
    );

    assert_says(
        &exits(3, t.cli("migrate sts/db --size 1Gi --yes")),
        "data-db-1 has 4Gi of data, which does not fit in 1Gi",
    );
    assert_says(&t.cli("move db-0 --size 16Mi --dry-run").ok(), "DoesNotFit");
    assert_says(
        &t.cli("move db-1 --size 4500Mi --dry-run").ok(),
        "little room",
    );
    assert_says(
        &t.cli("move db-1 --size 8Gi --dry-run").ok(),
        "Nothing blocks it",
    );
    assert_says(
        &t.cli("move pvc/folder --size 16Mi --dry-run").ok(),
        "cannot be checked",
    );
    assert_says(
        &crate::cli::as_viewer(&t, "audit").ok(),
        "you may not get nodes/proxy",
    );
    assert_eq!(t.list(OPERATION), [] as [Value; 0]);
}
