//! `reseat audit`: report data at risk and unused storage. It changes nothing.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::json;

use super::exit::refuse;
use super::reading::{self, Session, survey};
use super::terminal::{self, Output, Page, Report, Tone};
use crate::cli::why::draw_fixes;
use crate::cluster::Cache;
use reseat_api::{keys, printable};
use reseat_core::explain::diagnose::audit::{self, Audit, Finding, Severity, Suggestion, Usage};
use reseat_core::world::{Kind, words};

/// How many findings of one reason and severity the text shows, without `-o wide`.
const MAX_SHOWN: usize = 5;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Critical,
    Warning,
    Info,
}

#[derive(clap::Args)]
pub struct Args {
    /// Every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Exit with 3 if a finding is this severe, or worse
    #[arg(long, value_enum, value_name = "SEVERITY", ignore_case = true)]
    fail_on: Option<Threshold>,
    /// Print a cautious policy for each workload that has none, instead of the report
    #[arg(long, conflicts_with = "fail_on")]
    suggest: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let namespace = session.namespace_or_all(args.all_namespaces);
    if !args.all_namespaces {
        session.check_namespace_exists(namespace).await?;
    }
    let mut lists = survey::lists(&[namespace]);
    lists.retain(|(kind, _)| *kind != Kind::Capacity);
    let mut survey =
        survey::without_scales(&Cache::new(session.api.clone()), session, &lists, &[]).await?;
    if args.suggest {
        // Without the list of policies, a suggested policy could overlap an existing one.
        survey::require(&survey, &[Kind::StatefulSet])?;
        if survey.is_forbidden(Kind::Policy) {
            survey::require(&survey, &[Kind::Policy])?;
        }
        return print_policies(&audit::suggest(&survey, namespace), args.output);
    }
    reading::read_usage(&mut survey, session, |_| true).await;
    let report = audit::audit(&survey, namespace);
    args.output.show(&report)?;
    let Some(threshold) = args.fail_on.map(Severity::from) else {
        return Ok(());
    };
    let is_failing = |finding: &&Finding| finding.severity >= threshold;
    let failing = report.findings.iter().filter(is_failing).count();
    if failing > 0 {
        let findings = words::count(failing, "finding");
        refuse!("{findings} at or above {}", label(threshold).1);
    }
    Ok(())
}

impl From<Threshold> for Severity {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Critical => Self::Critical,
            Threshold::Warning => Self::Warning,
            Threshold::Info => Self::Info,
        }
    }
}

fn label(severity: Severity) -> (Tone, &'static str) {
    match severity {
        Severity::Critical => (Tone::Bad, "critical"),
        Severity::Warning => (Tone::Warn, "warning"),
        Severity::Info => (Tone::Faint, "info"),
    }
}

/// Prints the policies in a form that `kubectl apply` accepts.
fn print_policies(suggestions: &[Suggestion], output: Output) -> Result<()> {
    if output.is_json() {
        let items = Vec::from_iter(suggestions.iter().flat_map(|suggestion| &suggestion.policy));
        return terminal::write(&format!(
            "{:#}\n",
            json!({"apiVersion": "v1", "kind": "List", "items": items})
        ));
    }
    let mut text = String::from(match suggestions.is_empty() {
        true => "# Every workload with PVCs has a policy.\n",
        false => "# These policies act only when a person asks.\n",
    });
    for suggestion in suggestions {
        let (workload, namespace) = (&suggestion.workload, &suggestion.namespace);
        let subject = printable(&format!("{workload} in namespace {namespace}"), 600);
        // YAML also treats some non-control characters as line breaks, which would end the comment.
        let subject = subject.escape_default();
        text += &match &suggestion.policy {
            Ok(policy) => format!("---\n# For {subject}\n{}", serde_saphyr::to_string(policy)?),
            Err(why) => format!("# None for {subject}: {why}.\n"),
        };
    }
    terminal::write(&text)
}

impl Report for Audit {
    const KIND: &str = "Audit";

    fn draw(&self, page: &mut Page) {
        let scope = (self.namespace.as_ref())
            .map_or("all namespaces".into(), |name| format!("namespace {name}"));
        let by_severity = || (self.findings).chunk_by(|one, other| one.severity == other.severity);
        let counts: Vec<_> = by_severity()
            .map(|alike| format!("{} {}", alike.len(), label(alike[0].severity).1))
            .collect();
        let verdict = match counts.is_empty() {
            true if self.unread.is_empty() => "no findings".into(),
            true => "no findings in what could be read".into(),
            false => counts.join(", "),
        };
        page.heading(&format!(
            "{} with {} in {scope}: {verdict}",
            words::count(self.claims, "claim"),
            words::size(self.bytes)
        ));
        for alike in by_severity() {
            let mut by_reason: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
            for finding in alike {
                let earlier = by_reason.entry(finding.reason).or_default();
                if page.wide || earlier.len() < MAX_SHOWN {
                    draw(finding, page);
                }
                earlier.push(finding);
            }
            for (reason, all) in by_reason {
                if let Some(rest @ [_, ..]) = all.get(MAX_SHOWN..).filter(|_| !page.wide) {
                    let size = words::size(audit::total(rest.iter().map(|finding| finding.bytes)));
                    page.gap();
                    let more = rest.len();
                    page.note(&format!(
                        "And {more} more {reason} with {size}; -o wide lists them."
                    ));
                }
            }
        }
        if self.claims > 0 {
            page.gap();
            page.note(&describe_usage(&self.usage, self.claims));
        }
        if self.ignored > 0 {
            let (findings, key) = (words::count(self.ignored, "finding"), keys::AUDIT_IGNORE);
            page.gap();
            page.note(&format!(
                "{findings} ignored because of the annotation {key}."
            ));
        }
        if !self.installed && !self.findings.is_empty() {
            page.gap();
            page.note("No controller is installed. Only replace, roll, delete and automatic actions need one.");
        }
        page.unread(&self.unread);
    }
}

fn describe_usage(usage: &Usage, claims: usize) -> String {
    let known = format!(
        "{} and {} are used in {}.",
        words::size(usage.bytes),
        words::count(usage.inodes as usize, "inode"),
        words::count(usage.claims, "claim")
    );
    let cause = usage
        .failure
        .as_deref()
        .unwrap_or("not mounted, or its driver reports nothing or a whole disk");
    let unknown = format!(
        "The usage of {} is unknown ({cause}).",
        words::count(claims - usage.claims, "claim")
    );
    let saved = format!(
        "Shrinking what is oversized would save {}.",
        words::size(usage.could_save_bytes)
    );
    let sentences = [
        (usage.claims > 0, known),
        (usage.claims < claims, unknown),
        (usage.could_save_bytes > 0, saved),
    ];
    Vec::from_iter(
        sentences
            .into_iter()
            .filter_map(|(applies, text)| applies.then_some(text)),
    )
    .join(" ")
}

fn draw(finding: &Finding, page: &mut Page) {
    let (tone, severity) = label(finding.severity);
    let namespace = finding.namespace.as_ref().map(|name| format!(" in {name}"));
    let about = format!(
        "  {}{}  {}",
        finding.object,
        namespace.unwrap_or_default(),
        words::size(finding.bytes)
    );
    page.gap();
    page.line(&[
        (tone, severity),
        (Tone::Strong, &format!("  {}", finding.reason)),
        (Tone::Plain, &about),
    ]);
    page.item(Tone::Plain, &finding.message);
    draw_fixes(&finding.fixes, page);
}
