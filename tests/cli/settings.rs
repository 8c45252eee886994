//! A plan is made with the settings of the running controller, or says what it assumes.

use super::*;

fn warnings(plan: &Value) -> String {
    plan["warnings"].to_string()
}

#[test]
fn a_plan_uses_the_leaders_settings_or_says_what_it_assumes() {
    let t = setup().flags(&["--max-keep", "0s"]).start();
    database(&t, json!({}));
    let plan = || report(&t, "plan --pod db-0");

    let known = plan();
    assert_eq!(known.text("/data/0/fate"), "Deleted");
    assert!(!warnings(&known).contains("assuming"), "{known:#}");

    let tenants = as_viewer(&t, "plan --pod db-0 -o json")
        .ok()
        .parse()
        .unwrap();
    let assumed = "cannot be read from its Lease; assuming --max-keep=168h";
    assert_says(&warnings(&tenants), assumed);

    t.restart_reseat(&[]);
    let known = eventually("the next leader has published its own", || {
        Some(plan()).filter(|output| !warnings(output).contains("assuming"))
    });
    assert_eq!(known.text("/data/0/fate"), "Kept");
}
