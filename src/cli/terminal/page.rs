//! Formats text output. Control characters are removed before colour is added, and colour is used
//! only on a terminal. Text wraps at the terminal's width, or at `COLUMNS`.

use console::{Style, Term, measure_text_width};

use reseat_api::printable;
use reseat_core::explain::forecast::Unread;

const MIN_WIDTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warn,
    Bad,
    Command,
}

impl Tone {
    fn paint(self, text: &str) -> String {
        let style = match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dim(),
            Self::Good => Style::new().green(),
            Self::Warn => Style::new().yellow(),
            Self::Bad => Style::new().red(),
            Self::Command => Style::new().cyan(),
        };
        style.apply_to(printable(text, text.len())).to_string()
    }
}

pub struct Page {
    /// Whether `-o wide` was asked for.
    pub wide: bool,
    width: usize,
    text: String,
}

impl Page {
    pub fn new(wide: bool) -> Self {
        let columns = std::env::var("COLUMNS")
            .ok()
            .and_then(|text| text.parse().ok());
        let terminal = || Term::stdout().size_checked().map(|(_, width)| width.into());
        let width = columns.or_else(terminal).unwrap_or(usize::MAX);
        Self {
            wide,
            width: width.max(MIN_WIDTH),
            text: String::new(),
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn fits(&self, columns: usize) -> bool {
        columns <= self.width
    }

    pub fn line(&mut self, parts: &[(Tone, &str)]) {
        let line: String = parts.iter().map(|(tone, text)| tone.paint(text)).collect();
        self.text += line.trim_end();
        self.text.push('\n');
    }

    /// One empty line between two parts.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.wrap("", Tone::Strong, text);
    }

    pub fn text(&mut self, text: &str) {
        self.wrap("", Tone::Plain, text);
    }

    pub fn note(&mut self, text: &str) {
        self.wrap("", Tone::Faint, text);
    }

    pub fn item(&mut self, tone: Tone, text: &str) {
        self.wrap("  ", tone, text);
    }

    /// A heading with its items, or nothing if there are none.
    pub fn section(&mut self, heading: &str, items: &[String]) {
        if !items.is_empty() {
            self.heading(heading);
        }
        items.iter().for_each(|item| self.item(Tone::Warn, item));
    }

    /// The end of a report: its warnings, and what could not be read.
    pub fn footer(&mut self, tone: Tone, warnings: &[String], unread: &[Unread]) {
        warnings.iter().for_each(|text| self.wrap("! ", tone, text));
        self.unread(unread);
    }

    pub fn unread(&mut self, unread: &[Unread]) {
        let describe = |list: &Unread| {
            format!(
                "{} ({}); assuming {}",
                list.resource, list.cause, list.assumed
            )
        };
        self.section(
            "Could not read",
            &Vec::from_iter(unread.iter().map(describe)),
        );
    }

    /// A command is never wrapped, so that it can be copied.
    pub fn command(&mut self, indent: &str, command: &str) {
        let prompt = format!("{indent}$ ");
        self.line(&[(Tone::Faint, &prompt), (Tone::Command, command)]);
    }

    /// Prints `text` after `lead`. Wrapped lines are indented, and continue any tree branches in
    /// `lead`.
    pub fn wrap(&mut self, lead: &str, tone: Tone, text: &str) {
        let below = |c| if "│├".contains(c) { '│' } else { ' ' };
        let indent: String = lead.chars().map(below).collect();
        let room = (self.width.saturating_sub(indent.chars().count())).max(MIN_WIDTH / 2);
        let (mut lead, mut line) = (lead, String::new());
        for word in printable(text, text.len()).split_whitespace() {
            if !line.is_empty() && measure_text_width(&line) + measure_text_width(word) >= room {
                self.line(&[(Tone::Plain, lead), (tone, &line)]);
                (lead, line) = (&indent, String::new());
            }
            line += if line.is_empty() { "" } else { " " };
            line += word;
        }
        self.line(&[(Tone::Plain, lead), (tone, &line)]);
    }
}

/// Pads `text` with spaces to `width` bytes. `format!` would panic on a width above 65,535, and the
/// API server does not limit every name.
pub fn pad(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_can_have_any_width() {
        assert_eq!(pad("a", 3), "a  ");
        assert_eq!(pad("abc", 0), "abc");
        assert_eq!(pad("a", 70_000).len(), 70_000);
    }

    #[test]
    fn wrapping_continues_tree_branches_and_strips_escape_codes() {
        let mut page = Page::new(false);
        page.width = 40;
        let text = "the successor has no node:\x1b[2J\nevery node is tainted or full";
        page.wrap("│  ├─ ", Tone::Plain, text);
        assert_eq!(
            page.into_text(),
            "│  ├─ the successor has no node: [2J\n│  │  every node is tainted or full\n"
        );
    }
}
