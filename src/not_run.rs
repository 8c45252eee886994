//! How a test says that this machine lacks what it needs.

use std::io::Write;

pub fn test_name() -> String {
    std::thread::current().name().unwrap_or_default().into()
}

/// Writes past the test harness, which hides what passing tests print.
pub fn not_run(needs: &str) {
    let name = test_name();
    writeln!(std::io::stderr(), "\n*** NOT RUN: {name} needs {needs} ***").unwrap();
}
