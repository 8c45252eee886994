//! `reseat evacuate`: move every local volume off some nodes, or say whether they can be destroyed.

mod draw;
mod run;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::exit::{Stop, refuse};
use super::follow::WaitLimit;
use super::foreground::Image;
use super::reading::{Session, survey};
use super::target::{self, Target};
use super::terminal::{Output, Question};
use crate::cluster::{Cache, Query};
use reseat_core::explain::diagnose::evacuation::Evacuation;
use reseat_core::explain::forecast::Survey;
use reseat_core::world::views::Object;
use reseat_core::world::{Kind, words};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "NODE", value_parser = target::of(&[Kind::Node]))]
    #[arg(required_unless_present = "selector", conflicts_with = "selector")]
    nodes: Vec<Target>,
    /// The nodes that match this label selector
    #[arg(short = 'l', long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    selector: Option<String>,
    /// Only read, and exit with 3 if live data is on the nodes
    #[arg(long, conflicts_with_all = ["dry_run", "timeout"])]
    check: bool,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    /// Accepted as for other commands; this one always waits
    #[arg(long, hide = true)]
    wait: bool,
    #[command(flatten)]
    image: Image,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    wait_limit: WaitLimit,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    if session.is_namespace_named {
        bail!(Stop::Usage(
            "a node has the data of every namespace, so this command takes no -n".into()
        ));
    }
    let names = match &args.selector {
        Some(selector) => matching(session, selector.clone()).await?,
        None => args.nodes.iter().map(|node| node.name.clone()).collect(),
    };
    let nodes = names.iter().map(String::as_str).collect();
    let evacuation = match args.check {
        true => check(session, &nodes).await?,
        false => match run::run(session, &nodes, &args).await? {
            Some(evacuation) => evacuation,
            None => return Ok(()),
        },
    };
    args.output.show(&evacuation)?;
    match evacuation.volumes.len() {
        0 => Ok(()),
        left => refuse!("live data is left in {}", words::count(left, "volume")),
    }
}

async fn check(session: &Session, nodes: &BTreeSet<&str>) -> Result<Evacuation> {
    let once = async || {
        let survey = read(session, &Cache::new(session.api.clone())).await?;
        let evacuation = Evacuation::of(&survey, nodes);
        check_names(session, &survey, &evacuation).map(|()| evacuation)
    };
    let first = once().await?;
    // The lists are answered at different times, and an operation may commit or roll back between them.
    match first.volumes.is_empty() {
        true => once().await,
        false => Ok(first),
    }
}

async fn matching(session: &Session, labels: String) -> Result<Vec<String>> {
    let (query, mut names) = (
        Query {
            labels,
            ..Query::default()
        },
        Vec::new(),
    );
    let note =
        |nodes: Vec<Object>, _| names.extend(nodes.iter().map(|node| node.meta().name.to_string()));
    session.api.list(Kind::Node, &query, note).await?;
    ensure!(!names.is_empty(), "no node matches {}", query.labels);
    Ok(names)
}

/// Fails if anything is unknown that could hide live data.
async fn read(session: &Session, cache: &Cache) -> Result<Survey> {
    let mut survey = survey::without_scales(cache, session, &survey::lists(&[""]), &[]).await?;
    survey::require(&survey, &[Kind::Volume, Kind::Node, Kind::Class])?;
    if survey.is_forbidden(Kind::Operation) {
        survey::require(&survey, &[Kind::Operation])?;
    }
    let objects =
        [Kind::Volume, Kind::Node, Kind::Operation].map(|kind| survey.world.objects(kind, ""));
    for object in objects.into_iter().flatten() {
        if let Object::Undecodable(undecodable) = object {
            let name = words::object(object.kind(), &undecodable.meta.name);
            bail!(
                "{name} cannot be decoded, and may hide live data: {}",
                undecodable.error
            );
        }
    }
    // The other lists only shape the advice.
    survey.unread.retain(|unread| {
        unread.resource == Kind::Policy.plural() && unread.cause == survey::FORBIDDEN
    });
    Ok(survey)
}

/// A mistyped name must not pass. The volumes of a deleted node are still listed.
fn check_names(session: &Session, survey: &Survey, evacuation: &Evacuation) -> Result<()> {
    let is_known = |name: &str| {
        survey.world.object(Kind::Node, "", name).is_some()
            || (evacuation.volumes.iter()).any(|volume| volume.node.as_deref() == Some(name))
    };
    match evacuation.nodes.iter().find(|name| !is_known(name)) {
        Some(name) => Err(session.not_found(Kind::Node, name)),
        None => Ok(()),
    }
}
