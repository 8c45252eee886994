//! What a move's copy lacks, and how long its last pass will take.

use super::Finding;
use crate::world::views::Operation;
use crate::world::words::count;

const MOST_LOSSES_SHOWN: usize = 10;

pub fn findings(operation: &Operation) -> Vec<Finding> {
    let Some(copy) = operation.copy() else {
        return Vec::new();
    };
    let note = |reason, message| Finding::note(operation, reason, message);
    let mut findings = Vec::new();
    if let Some(unreadable) = copy.losses() {
        let losses = unreadable.losses.iter().take(MOST_LOSSES_SHOWN);
        findings.extend(losses.map(|loss| note("Unreadable", loss.to_string())));
        let (name, namespace) = (&operation.meta.name, &operation.meta.namespace);
        let rest = (unreadable.losses.len() as u64 + unreadable.more)
            .saturating_sub(MOST_LOSSES_SHOWN as u64);
        let list = format!(
            "kubectl get podop {name} -n {namespace} -o jsonpath='{{.status.copy.unreadable}}'"
        );
        findings.extend(
            (rest > 0)
                .then(|| note("Unreadable", format!("and {rest} more")).fix("To list them", list)),
        );
    }
    findings.extend(copy.not_kept.iter().filter_map(|entry| {
        let (what, files) = (entry.what.in_words()?, count(entry.files as usize, "file"));
        Some(note(
            "NotKept",
            format!(
                "the copy lacks the {what} of {files}, such as {}",
                entry.example
            ),
        ))
    }));
    if operation.phase().is_before_commit() && copy.catch_up_millis >= 1000 {
        let message = format!(
            "the last pass will take about {}s, with the pod down",
            copy.catch_up_millis / 1000
        );
        findings.push(note("Downtime", message));
    }
    findings
}
