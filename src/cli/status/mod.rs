//! `reseat status`: show each replica group as a tree, once or continuously.

mod report;
mod tree;

use std::collections::BTreeSet;
use std::io::{IsTerminal, stdout};
use std::time::Duration;

use anyhow::Result;
use futures::future::join_all;

use super::reading::{self, Session, survey};
use super::target::{self, Target};
use super::terminal::{self, Output};
use crate::cluster::{Cache, Query, watch};
use report::{Filter, Status};
use reseat_core::explain::forecast::Survey;
use reseat_core::operation::Consent;
use reseat_core::world::views::{Object, Pod};
use reseat_core::world::{Kind, Text};

const REDRAW_EVERY: Duration = Duration::from_millis(500);
/// The Lease and the instance's ConfigMap are not watched, but read again after this many redraws.
const REDRAWS_PER_READ: usize = 10;
/// A kubelet measures its volumes once a minute.
const REDRAWS_PER_USAGE: usize = 120;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// Only this ReseatPolicy's group; or only sts/NAME, deploy/NAME, pod/NAME or pvc/NAME
    #[arg(value_name = "POLICY")]
    #[arg(value_parser = target::of(&[Kind::Policy, Kind::StatefulSet, Kind::Deployment, Kind::Pod, Kind::Claim]))]
    target: Option<Target>,
    /// Every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only the replicas that match this label selector
    #[arg(short = 'l', long)]
    selector: Option<String>,
    /// Keep it up to date until Ctrl-C
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let namespace = session.namespace_or_all(args.all_namespaces);
    if !args.all_namespaces {
        session.check_namespace_exists(namespace).await?;
    }
    let (cache, lists) = (Cache::new(session.api.clone()), survey::lists(&[namespace]));
    let mut survey = survey::with_cache(&cache, session, &lists, &[]).await?;
    survey::require(&survey, &[Kind::Policy, Kind::Operation])?;
    read_usage(&mut survey, session).await;
    let status = build_report(session, &survey, namespace, &args).await?;
    if !args.watch {
        if let Some(Target { kind, name, .. }) = &args.target
            && (survey.world.objects(*kind, "")).all(|object| object.meta().name != *name)
        {
            return Err(session.not_found(*kind, name));
        }
        return args.output.show(&status);
    }
    let readable = lists.iter().filter(|(kind, _)| survey.has_read(*kind));
    let watches =
        join_all(readable.map(|(kind, namespace)| watch(&cache, *kind, Query::within(namespace))));
    tokio::select! {
        _ = watches => Ok(()),
        outcome = redraw(session, &cache, survey.clone(), namespace, &args) => outcome,
    }
}

/// Only of the pods that a policy selects, since no others are shown.
async fn read_usage(survey: &mut Survey, session: &Session) {
    let world = &survey.world;
    let selected = world
        .all::<Pod>("")
        .filter(|pod| Consent::of(world, &pod.meta).is_some());
    let uids = BTreeSet::from_iter(selected.map(|pod| pod.meta.uid.clone()));
    reading::read_usage(survey, session, |pod| uids.contains(&pod.meta.uid)).await;
}

async fn build_report(
    session: &Session,
    survey: &Survey,
    namespace: &str,
    args: &Args,
) -> Result<Status> {
    let mut pods: Option<BTreeSet<Text>> = None;
    if let Some(labels) = args.selector.clone() {
        // Let the API server parse the selector, so that it means the same as in kubectl.
        let query = Query {
            labels,
            ..Query::within(namespace)
        };
        let names = pods.insert(BTreeSet::new());
        let note =
            |page: Vec<Object>, _| names.extend(page.iter().map(|pod| pod.meta().uid.clone()));
        session.api.list(Kind::Pod, &query, note).await?;
    }
    let of_kind = |is_policy: bool| {
        (args.target.as_ref()).filter(|target| (target.kind == Kind::Policy) == is_policy)
    };
    if let Some(workload) = of_kind(false) {
        let own = workload
            .pods(&survey.world, namespace)
            .into_iter()
            .map(|pod| pod.meta.uid.clone());
        pods = Some(
            own.filter(|uid| pods.as_ref().is_none_or(|selected| selected.contains(uid)))
                .collect(),
        );
    }
    let filter = Filter {
        namespace,
        policy: of_kind(true).map(|policy| &*policy.name),
        workload: of_kind(false),
        pods,
    };
    Ok(Status::of(survey, &filter))
}

/// Redraws the screen on a terminal. Otherwise prints a new report after each change.
async fn redraw(
    session: &Session,
    cache: &Cache,
    mut survey: Survey,
    namespace: &str,
    args: &Args,
) -> Result<()> {
    let is_live = args.output.is_text() && stdout().is_terminal();
    let mut last = String::new();
    for round in 1usize.. {
        let status = build_report(session, &survey, namespace, args).await?;
        let text = args.output.render(&status)?;
        // Ages in the text change every second, so compare the data unless this is a terminal.
        let content = match is_live {
            true => text.clone(),
            false => serde_json::to_string(&status)?,
        };
        if content != last {
            let lead = match last.is_empty() || !args.output.is_text() {
                _ if is_live => CLEAR_SCREEN,
                true => "",
                false => "\n",
            };
            terminal::write(&format!("{lead}{text}"))?;
            last = content;
        }
        tokio::time::sleep(REDRAW_EVERY).await;
        if round % REDRAWS_PER_READ == 0 {
            survey::find_installations(&mut survey, cache, session).await;
        }
        cache.until_current().await;
        survey::update_from_cache(&mut survey, cache, &[]);
        if round % REDRAWS_PER_USAGE == 0 {
            read_usage(&mut survey, session).await;
        }
    }
    Ok(())
}
