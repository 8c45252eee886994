//! Progress on standard error: animated on a terminal, one plain line anywhere else.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Shows `message` until the result is dropped.
pub(crate) fn spinner(message: String) -> ProgressBar {
    show(message, "{spinner} {msg} ({elapsed})", None)
}

/// The same, with a count of bytes.
pub(crate) fn transfer(message: String, total: Option<u64>) -> ProgressBar {
    show(message, "{spinner} {msg} {bytes}/{total_bytes}", total)
}

fn show(message: String, template: &str, total: Option<u64>) -> ProgressBar {
    // Under `cargo test` an animation would run through the list of results.
    if !stderr().is_terminal() || std::thread::current().name() != Some("main") {
        eprintln!("{message}");
        return ProgressBar::hidden();
    }
    let bar = total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(ProgressStyle::with_template(template).expect("a valid template"))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}
