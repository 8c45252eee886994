//! Command output and confirmation prompts.
//!
//! A command builds a report, which is plain data. The report is serialized as JSON or YAML, or
//! drawn on a [`Page`] as text. Either way, every string passes through [`printable`].

mod page;
mod progress;

use std::io::{IsTerminal, Write, stderr, stdin, stdout};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

pub use page::{Page, Tone, pad};
pub use progress::Progress;

use super::exit::{Stop, refuse};
use reseat_api::printable;

/// The version of what `-o json` prints. Within it, fields are only ever added.
const OUTPUT_VERSION: &str = "cli.reseat.dev/v1";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Json,
    Yaml,
    Wide,
    #[value(skip)]
    Nothing,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// json or yaml for scripts, or wide for more detail
    #[arg(short, long, value_enum, value_name = "FORMAT")]
    output: Option<Format>,
}

pub trait Report: Serialize {
    const KIND: &str;
    fn draw(&self, page: &mut Page);
}

impl Output {
    pub fn is_text(self) -> bool {
        matches!(self.output, None | Some(Format::Wide))
    }

    pub fn is_json(self) -> bool {
        self.output == Some(Format::Json)
    }

    /// Text as before, and nothing in place of JSON or YAML.
    pub fn only_text(self) -> Self {
        match self.is_text() {
            true => self,
            false => Self {
                output: Some(Format::Nothing),
            },
        }
    }

    pub fn render<R: Report>(self, report: &R) -> Result<String> {
        if self.is_text() {
            let mut page = Page::new(self.output == Some(Format::Wide));
            report.draw(&mut page);
            return Ok(page.into_text());
        }
        let mut document = serde_json::to_value(report)?;
        document["apiVersion"] = OUTPUT_VERSION.into();
        document["kind"] = R::KIND.into();
        make_printable(&mut document);
        Ok(match self.output {
            Some(Format::Yaml) => format!("---\n{}", serde_saphyr::to_string(&document)?),
            Some(Format::Nothing) => String::new(),
            _ => format!("{document:#}\n"),
        })
    }

    pub fn show(self, report: &impl Report) -> Result<()> {
        write(&self.render(report)?)
    }
}

fn make_printable(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(text, text.len()),
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}

/// Unlike `print!`, it does not panic on a closed pipe.
pub fn write(text: &str) -> Result<()> {
    stdout().write_all(text.as_bytes())?;
    Ok(stdout().flush()?)
}

pub fn print(draw: impl FnOnce(&mut Page)) -> Result<()> {
    let mut page = Page::new(false);
    draw(&mut page);
    write(&page.into_text())
}

pub fn say(text: &str) -> Result<()> {
    print(|page| page.text(text))
}

/// A remark on standard error. It does not fail, so that a closed terminal cannot stop a clean-up.
pub fn notify(text: &str) {
    writeln!(stderr(), "{}", printable(text, 2000)).ok();
}

#[derive(Clone, Copy, clap::Args)]
pub struct Question {
    /// Do not ask; needed when there is no terminal
    #[arg(short, long)]
    yes: bool,
}

impl Question {
    pub const ANSWERED: Self = Self { yes: true };

    pub fn is_skipped(self) -> bool {
        self.yes
    }

    /// Whether a prompt can be shown, for commands in which it is optional.
    pub fn is_interactive(self) -> bool {
        !self.yes && stdin().is_terminal()
    }

    /// Shows the plan as text, and asks.
    pub fn confirm(self, output: Output, plan: &impl Report, question: &str) -> Result<()> {
        self.show_plan(output, plan)?;
        self.ask(question)
    }

    pub fn show_plan(self, output: Output, plan: &impl Report) -> Result<()> {
        let message = "-o json and -o yaml show no plan to confirm, so they need --yes";
        anyhow::ensure!(output.is_text() || self.yes, Stop::Usage(message.into()));
        match output.is_text() {
            true => write(&(output.render(plan)? + "\n")),
            false => Ok(()),
        }
    }

    pub fn ask(self, question: &str) -> Result<()> {
        let is_yes = |answer: &str| matches!(&*answer.to_lowercase(), "y" | "yes");
        self.prompt(&format!("{question} [y/N]"), is_yes)
    }

    /// Makes the user type `name`, for actions too dangerous to confirm with a habitual `y`.
    pub fn ask_to_type(self, question: &str, name: &str) -> Result<()> {
        let prompt = format!("{question} Type {name} to confirm:");
        self.prompt(&prompt, |answer| answer == name)
    }

    pub fn check_can_ask(self) -> Result<()> {
        let message = "there is no terminal for the confirmation prompt, so nothing was done; pass --yes to proceed";
        anyhow::ensure!(
            self.yes || stdin().is_terminal(),
            Stop::Usage(message.into())
        );
        Ok(())
    }

    fn prompt(self, prompt: &str, is_yes: impl Fn(&str) -> bool) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        self.check_can_ask()?;
        write!(stderr(), "{} ", printable(prompt, 1000))?;
        let mut answer = String::new();
        stdin().read_line(&mut answer)?;
        match is_yes(answer.trim()) {
            true => Ok(()),
            false => refuse!("not confirmed; nothing was done"),
        }
    }
}
