//! How a report owns up to what could not be read.

use super::{Page, Tone};
use reseat_core::explain::forecast::Unread;

pub fn draw_unread(all: &[Unread], page: &mut Page) {
    if !all.is_empty() {
        page.heading("Could not read");
    }
    for Unread {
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
