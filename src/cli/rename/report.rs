//! What `reseat rename` prints.

use serde::Serialize;

use crate::cli::terminal::{Page, Report, Tone};
use crate::cli::why::draw_fixes;
use reseat_core::explain::diagnose::Fix;
use reseat_core::world::words;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Renames {
    pub namespace: String,
    pub to_namespace: String,
    pub claims: Vec<Entry>,
    pub warnings: Vec<String>,
    pub renamed: bool,
    #[serde(skip)]
    pub way_back: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub claim: String,
    pub new_name: String,
    pub volume: String,
}

impl Report for Renames {
    const KIND: &str = "Rename";

    fn draw(&self, page: &mut Page) {
        let claims = words::count(self.claims.len(), "claim");
        if self.renamed {
            match self.claims.is_empty() {
                true => page.wrap("", Tone::Good, "That is renamed already."),
                false => page.wrap("", Tone::Good, &format!("Renamed {claims}.")),
            }
            return draw_fixes(&[Fix::new("To go back", self.way_back.clone())], page);
        }
        page.heading(&format!("Rename {claims} in namespace {}", self.namespace));
        page.gap();
        for Entry {
            claim,
            new_name,
            volume,
        } in &self.claims
        {
            page.item(
                Tone::Plain,
                &format!(
                    "{claim} becomes {}/{new_name}, on volume {volume}",
                    self.to_namespace
                ),
            );
        }
        page.gap();
        page.note(
            "Each old PVC is deleted, and a new one gets its volume. No data is copied or deleted.",
        );
        self.warnings
            .iter()
            .for_each(|warning| page.wrap("Warning: ", Tone::Warn, warning));
    }
}
