//! Tells people what a copy lacks, and holds a move that would lose data.

use crate::world::views::Operation;
use crate::world::{Verdict, advice, words};
use reseat_api::{CopyMode, CopyStatus, Reason, keys, printable};

/// What `--skip-unreadable` consents to.
pub const SKIPPING: &str = "whatever cannot be read, now or later in this move, is LOST. Files are left out and ranges become zeros, or they keep the older data that an earlier pass read.";

/// Fails unless everything was read, or a person has accepted the loss.
pub fn check_readable(operation: &Operation, copy: &CopyStatus) -> Result<(), Verdict> {
    let Some(unreadable) = copy
        .losses()
        .filter(|_| !operation.spec.approves(keys::SKIP_UNREADABLE))
    else {
        return Ok(());
    };
    let example = (unreadable.losses.first())
        .map(|loss| format!(", such as {}", printable(&loss.to_string(), 300)));
    let message = format!(
        "{} cannot be read in full{}; {}; to move what can be read: {}",
        words::count(unreadable.files as usize, "file"),
        example.unwrap_or_default(),
        remount_warning(copy),
        advice::skip_unreadable(operation)
    );
    Err(Verdict::new(Reason::Unreadable, message))
}

/// The kubelet runs fsck before it mounts a volume, and that may refuse a damaged one.
pub fn remount_warning(copy: &CopyStatus) -> &'static str {
    match copy.mode {
        CopyMode::Live if copy.stopped_at.is_none() => {
            "if the disk is failing, the old volume may not mount again once the pod stops"
        }
        _ => "if the disk is failing, the old volume may not mount again",
    }
}

/// What the copy lacks, as clauses that each start with a semicolon.
pub fn shortfall(copy: &CopyStatus) -> String {
    let files = |count| words::count(count as usize, "file");
    let not_kept = (copy.not_kept.iter()).filter_map(|entry| {
        Some(format!(
            "{} of {}",
            entry.what.in_words()?,
            files(entry.files)
        ))
    });
    let not_kept = Some(Vec::from_iter(not_kept).join(", ")).filter(|list| !list.is_empty());
    let unreadable = (copy.losses()).map(|lost| {
        format!(
            "; {} could not be read in full (see status.copy.unreadable)",
            files(lost.files)
        )
    });
    let not_kept = not_kept.map(|list| format!("; not kept: {list}"));
    unreadable.into_iter().chain(not_kept).collect()
}
