//! Shows some of the metrics that Prometheus would scrape.

use reseat_sandbox::Fixture;

use crate::screen::{check, say, title};

const FINISHED: &str = "reseat_operations_finished_total";

pub fn play(t: &Fixture) {
    let reseat = t.reseat();
    title(&format!("GET https://{}/metrics", reseat.address()));
    let page = reseat.get("/metrics").body;
    let shown = [
        FINISHED,
        "reseat_admissions_total",
        "reseat_volumes{state=\"kept\"}",
    ];
    for line in page.lines() {
        if shown.iter().any(|name| line.starts_with(name)) {
            say(line);
        }
    }
    let succeeded = reseat.metric(FINISHED, &[("phase", "Succeeded")]);
    check(succeeded == 4.0, "four operations succeeded");
}
