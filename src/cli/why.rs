//! `reseat why`: what holds an object up, and the command that would free it.

use anyhow::Result;

use super::migrate::recreate;
use super::reading::Session;
use super::target::{self, Target};
use super::terminal::{Output, Page, Report, Tone};
use crate::api::{Action, OperationSpec};
use crate::diagnose::{self, Fix, Why};
use crate::forecast::{Survey, Unread, draft};
use crate::model::Kind;
use crate::model::views::{Pod, StatefulSet, split_ordinal};

#[derive(clap::Args)]
pub struct Args {
    /// A pod, sts/NAME, pvc/NAME, pv/NAME, node/NAME or podop/NAME
    #[arg(value_name = "POD|KIND/NAME")]
    #[arg(value_parser = target::of(&[Kind::Pod, Kind::StatefulSet, Kind::Claim, Kind::Volume, Kind::Node, Kind::Operation]))]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, Args { target, output }: Args) -> Result<()> {
    let Target { kind, name } = &target;
    let mut survey = match kind {
        Kind::Node => Survey::of_node(session, name, &[]).await?,
        Kind::Volume => Survey::of_volume(session, name).await?,
        _ => Survey::of(session, &[&session.namespace], &[]).await?,
    };
    survey.require(&[*kind])?;
    let may_lack_a_pod = match kind {
        Kind::Pod => survey
            .world
            .object(*kind, &session.namespace, name)
            .is_none(),
        _ => matches!(kind, Kind::StatefulSet | Kind::Operation),
    };
    if may_lack_a_pod {
        survey.read_failed_creates(session).await;
    }
    // What a replacement would run into includes the dry runs.
    if let Some(pod) = survey
        .world
        .get::<Pod>(&session.namespace, name)
        .filter(|_| *kind == Kind::Pod)
    {
        let spec = OperationSpec::new(Action::Replace, name, &pod.meta.uid);
        survey
            .rehearse(session, &[draft(&session.namespace, spec, survey.now)])
            .await;
    }
    let mut why = diagnose::why(&survey, *kind, &session.namespace, name);
    let set = match kind {
        Kind::StatefulSet => Some(&**name),
        Kind::Pod => split_ordinal(name).map(|(set, _)| set),
        _ => None,
    };
    let is_missing = |set: &&str| {
        (survey.world.get::<StatefulSet>(&session.namespace, set)).is_none_or(|it| it.meta.deleting)
    };
    if let Some(set) = set.filter(is_missing)
        && let Some(record) = recreate::read_record(session, set).await?
    {
        why = Some(diagnose::with_set_on_record(
            why,
            &session.namespace,
            set,
            &recreate::record_name(set),
            &record.command,
        ));
    }
    output.show(&why.ok_or_else(|| session.not_found(*kind, name))?)
}

impl Report for Why {
    const KIND: &str = "Why";

    fn draw(&self, page: &mut Page) {
        page.heading(&format!("{} {}", self.object, self.state));
        for finding in &self.findings {
            let tone = if finding.blocking {
                Tone::Bad
            } else {
                Tone::Warn
            };
            page.gap();
            page.line(&[
                (tone, &finding.reason),
                (Tone::Faint, &format!("  {}", finding.object)),
            ]);
            page.wrap("  ", Tone::Plain, &finding.message);
            Fix::draw_all(&finding.fixes, page);
        }
        if self.findings.is_empty() {
            page.wrap("", Tone::Good, "Nothing holds it up.");
        }
        Unread::draw_all(&self.unread, page);
    }
}

impl Fix {
    pub fn draw_all(all: &[Self], page: &mut Page) {
        for Self { purpose, command } in all {
            page.wrap("  ", Tone::Faint, &format!("{purpose}:"));
            page.command("    ", command);
        }
    }
}
