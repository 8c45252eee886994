//! `reseat evacuate --check`: say whether nodes can be destroyed without losing data.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::exit::{Stop, refuse};
use super::reading::{Session, survey};
use super::target::{self, Target};
use super::terminal::{Output, Page, Report, Tone};
use super::why::draw_fixes;
use crate::cluster::{Cache, Query};
use reseat_core::explain::diagnose::evacuation::Evacuation;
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
    #[arg(long, required = true)]
    check: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    if session.is_namespace_named {
        bail!(Stop::Usage(
            "a node has the data of every namespace, so this command takes no -n".into()
        ));
    }
    let names = match args.selector {
        Some(selector) => matching(session, selector).await?,
        None => args.nodes.into_iter().map(|node| node.name).collect(),
    };
    let nodes = names.iter().map(String::as_str).collect();
    let mut evacuation = read(session, &nodes).await?;
    // The lists are answered at different times, and an operation may commit or roll back between them.
    if evacuation.volumes.is_empty() {
        evacuation = read(session, &nodes).await?;
    }
    args.output.show(&evacuation)?;
    match evacuation.volumes.len() {
        0 => Ok(()),
        left => refuse!("live data is left in {}", words::count(left, "volume")),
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
async fn read(session: &Session, nodes: &BTreeSet<&str>) -> Result<Evacuation> {
    let cache = Cache::new(session.api.clone());
    let mut survey = survey::without_scales(&cache, session, &survey::lists(&[""]), &[]).await?;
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
    let evacuation = Evacuation::of(&survey, nodes);
    // A mistyped name must not pass. The volumes of a deleted node are still listed.
    let is_known = |name: &str| {
        survey.world.object(Kind::Node, "", name).is_some()
            || (evacuation.volumes.iter()).any(|volume| volume.node.as_deref() == Some(name))
    };
    match nodes.iter().find(|name| !is_known(name)) {
        Some(name) => Err(session.not_found(Kind::Node, name)),
        None => Ok(evacuation),
    }
}

impl Report for Evacuation {
    const KIND: &str = "Evacuation";

    fn draw(&self, page: &mut Page) {
        for volumes in self.volumes.chunk_by(|a, b| a.node == b.node) {
            page.heading(&match &volumes[0].node {
                Some(node) => format!("Live data on {}", words::object(Kind::Node, node)),
                None => "Live data on an unknown node".into(),
            });
            for volume in volumes {
                let claim = format!("{}/{}", volume.namespace, volume.claim);
                let details = format!("  {}  {}", words::size(volume.bytes), volume.volume);
                page.gap();
                page.line(&[(Tone::Bad, &claim), (Tone::Faint, &details)]);
                page.item(Tone::Plain, &volume.message);
                draw_fixes(&volume.fixes, page);
            }
        }
        if self.volumes.is_empty() {
            page.wrap(
                "",
                Tone::Good,
                &format!("No live data is on {}.", words::listing(&self.nodes)),
            );
        }
        page.footer(Tone::Warn, &self.warnings, &self.unread);
    }
}
