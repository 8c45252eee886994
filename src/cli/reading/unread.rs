//! What a command could not read, and how it owns up to that.

use serde::Serialize;

use crate::cli::terminal::{Page, Tone};

#[derive(Clone, PartialEq, Serialize)]
pub struct Unread {
    pub(super) resource: &'static str,
    pub(super) cause: String,
    pub(super) assumed: &'static str,
}

impl Unread {
    pub fn draw_all(all: &[Self], page: &mut Page) {
        if !all.is_empty() {
            page.heading("Could not read");
        }
        for Self {
            resource,
            cause,
            assumed,
        } in all
        {
            page.wrap(
                "  ",
                Tone::Warn,
                &format!("{resource} ({cause}); assuming {assumed}"),
            );
        }
    }
}
