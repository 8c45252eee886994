//! `reseat why`: explain what blocks an object, and suggest a command that unblocks it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::migrate::recreate;
use super::reading::{self, Session, survey};
use super::target::{self, Target};
use super::terminal::{Output, Page, Report, Tone};
use reseat_api::{Action, OperationSpec, Phase};
use reseat_core::explain::diagnose::{self, ClaimUsage, Fix, Why};
use reseat_core::explain::forecast::{Used, draft};
use reseat_core::world::views::{Operation, Pod, StatefulSet, split_ordinal};
use reseat_core::world::{Kind, World};

#[derive(clap::Args)]
pub struct Args {
    /// A pod, sts/NAME, deploy/NAME, pvc/NAME, pv/NAME, node/NAME or podop/NAME
    #[arg(value_name = "POD|KIND/NAME")]
    #[arg(value_parser = target::of(&[Kind::Pod, Kind::StatefulSet, Kind::Deployment, Kind::Claim, Kind::Volume, Kind::Node, Kind::Operation]))]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, Args { target, output }: Args) -> Result<()> {
    let namespace = &session.namespace;
    let mut survey = match target.kind {
        Kind::Node => survey::of_node(session, &target.name, &[]).await?,
        Kind::Volume => survey::of_volume(session, &target.name).await?,
        _ => survey::of(session, &[namespace], &[]).await?,
    };
    survey::require(&survey, &[target.kind])?;
    let Target { kind, name, .. } = &subject(session, &survey.world, &target)?;
    let may_lack_a_pod = match kind {
        Kind::Pod => survey.world.object(*kind, namespace, name).is_none(),
        _ => matches!(kind, Kind::StatefulSet | Kind::Operation),
    };
    let is_unfinished = |op: &Operation| op.phase() != Phase::Succeeded;
    let is_namespaced = !matches!(kind, Kind::Node | Kind::Volume);
    if may_lack_a_pod || is_namespaced && survey.world.all(namespace).any(is_unfinished) {
        reading::read_events(&mut survey, session).await;
    }
    // The report says what would block a replacement, which needs dry runs.
    if *kind == Kind::Pod
        && let Some(pod) = survey.world.get::<Pod>(namespace, name)
    {
        let spec = OperationSpec::new(Action::Replace, name, &pod.meta.uid);
        let replace = draft(namespace, spec, survey.now);
        reading::rehearse(&mut survey, session, &[replace]).await;
    }
    let claims = BTreeSet::from_iter(
        diagnose::claims_of(&survey.world, *kind, namespace, name)
            .iter()
            .map(|pvc| pvc.meta.name.clone()),
    );
    reading::read_usage(&mut survey, session, |pod| {
        pod.claims.iter().any(|name| claims.contains(name))
    })
    .await;
    let mut why = diagnose::why(&survey, *kind, namespace, name);
    let set = match kind {
        Kind::StatefulSet => Some(&**name),
        Kind::Pod => split_ordinal(name).map(|(set, _)| set),
        _ => None,
    };
    let is_missing = |set: &&str| {
        (survey.world.get::<StatefulSet>(namespace, set)).is_none_or(|sts| sts.meta.deleting)
    };
    if let Some(set) = set.filter(is_missing)
        && let Some(record) = recreate::read_record(session, set).await?
    {
        let (config_map, command) = (recreate::record_name(set), &record.command);
        why = Some(diagnose::with_set_on_record(
            why,
            namespace,
            set,
            &config_map,
            command,
        ));
    }
    output.show(&why.ok_or_else(|| session.not_found(*kind, name))?)
}

/// For a Deployment: its open operation, or else the pod that is most likely stuck.
fn subject(session: &Session, world: &World, target: &Target) -> Result<Target> {
    if target.kind != Kind::Deployment {
        return Ok(target.clone());
    }
    let mut operations = world.all::<Operation>(&session.namespace);
    if let Some(open) = operations.find(|op| op.is_open() && target.is_subject_of(world, op)) {
        return Ok(Target::new(Kind::Operation, &open.meta.name));
    }
    let pods = target.pods(world, &session.namespace);
    match pods
        .into_iter()
        .min_by_key(|pod| (pod.is_finished(), pod.is_ready()))
    {
        Some(pod) => Ok(Target::new(Kind::Pod, &pod.meta.name)),
        None => target.replica(session, world),
    }
}

impl Report for Why {
    const KIND: &str = "Why";

    fn draw(&self, page: &mut Page) {
        page.heading(&format!("{} {}", self.object, self.state));
        for ClaimUsage { claim, used } in &self.usage {
            page.item(Tone::Faint, &format!("{claim}: {}", Used::describe(*used)));
        }
        for finding in &self.findings {
            let tone = match finding.blocking {
                true => Tone::Bad,
                false => Tone::Warn,
            };
            page.gap();
            page.line(&[
                (tone, &finding.reason),
                (Tone::Faint, &format!("  {}", finding.object)),
            ]);
            page.item(Tone::Plain, &finding.message);
            draw_fixes(&finding.fixes, page);
        }
        if self.findings.is_empty() {
            page.wrap("", Tone::Good, "Nothing blocks it.");
        }
        page.unread(&self.unread);
    }
}

pub fn draw_fixes(all: &[Fix], page: &mut Page) {
    for Fix { purpose, command } in all {
        page.item(Tone::Faint, &format!("{purpose}:"));
        page.command("    ", command);
    }
}
