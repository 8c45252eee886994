//! `reseat copy`: a verified copy in another PVC, namespace or cluster. It always runs in the command.

mod destination;
mod movers;
mod passes;
mod report;

use anyhow::{Context, Result};
use serde::Serialize;

use super::draft;
use super::exit::{Stop, refuse, require_permissions};
use super::follow::WaitLimit;
use super::foreground::Image;
use super::reading::{self, Session};
use super::target::{self, Target};
use super::temporary::{Site, Source};
use super::terminal::{Output, Progress, Question};
use crate::cluster::{Api, Connection};
use crate::signals::Signals;
use destination::Destination;
use movers::Movers;
use report::Copy;
use reseat_core::volume::users;
use reseat_core::world::{Kind, Settings, words};

const RUN_AGAIN: &str = "the source is unchanged; to continue, run the same command again";
const CLEANS_UP: &str = "Kubernetes deletes the movers within 2 minutes";

#[derive(clap::Args)]
pub struct Args {
    /// The PVC to copy, or pv/NAME for a kept volume
    #[arg(value_name = "SOURCE", value_parser = target::of(&[Kind::Claim, Kind::Volume]))]
    target: Target,
    /// The PVC to copy to; it is created unless it exists
    #[arg(value_name = "NAME", value_parser = target::of(&[Kind::Claim]))]
    name: Target,
    /// Its namespace [default: the source's]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    to_namespace: Option<String>,
    /// The kubeconfig context of its cluster [default: the source's]
    #[arg(long, value_name = "NAME")]
    to_context: Option<String>,
    /// Its StorageClass [default: the source's]
    #[arg(long, value_name = "NAME", value_parser = target::name)]
    class: Option<String>,
    /// Its size, such as 500Gi [default: the source's]
    #[arg(long, value_name = "SIZE", value_parser = draft::size)]
    size: Option<String>,
    /// Copy while the application runs, wait until you stop it, and then copy what has changed
    #[arg(long)]
    live: bool,
    /// Copy once while the application runs; the result may be inconsistent
    #[arg(long, conflicts_with = "live")]
    best_effort: bool,
    /// Delete whatever the target holds; there is NO UNDO
    #[arg(long)]
    overwrite: bool,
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

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Mode {
    /// No pod may use the source.
    Unused,
    Live,
    BestEffort,
}

pub async fn run(session: &Session, connection: &Connection, args: Args) -> Result<()> {
    let from = Source::site(session, &args.target).await?;
    let api = match &args.to_context {
        Some(context) => {
            Api::connect(&Connection {
                context: Some(context.clone()),
                ..connection.clone()
            })
            .await?
        }
        None => session.api.clone(),
    };
    let to = Site::new(
        &api,
        args.to_namespace.as_deref().unwrap_or(&from.namespace),
    );
    check_rights(&from, &to, &args).await?;
    let source = Source::find(session, from, &args.target).await?;
    let mode = mode(&source, &args)?;
    let destination = Destination::find(to, &source, &args).await?;

    let id = session
        .controller_id
        .clone()
        .unwrap_or(Settings::default().controller_id);
    // A tenant can create a Lease too, so only reseat's usual namespace may name the image.
    let found = (reading::find_installation(session, &id).await.ok())
        .filter(|found| found.settings.namespace == session.reseat_namespace());
    let mut movers = Movers::new(
        &source,
        &destination,
        args.image.or_that_of(found.as_ref()),
        args.to_context.is_some(),
    )?;
    movers.manifests().await?;
    let mut report = Copy::plan(&source, &destination, mode, movers.image(), &args);
    if args.dry_run {
        return args.output.show(&report);
    }
    let question = match destination.is_overwritten() {
        true => format!(
            "Copy {} over whatever claim {} holds, with NO UNDO?",
            source.name, destination.name
        ),
        false => format!("Copy {} to claim {}?", source.name, destination.name),
    };
    args.question.confirm(args.output, &report, &question)?;

    let (mut signals, progress) = (Signals::new()?, Progress::start());
    let outcome = tokio::select! {
        outcome = passes::run(&mut movers, mode, &progress) => outcome,
        () = args.wait_limit.passed() => Err(Stop::TimedOut(format!("timed out; {RUN_AGAIN}")).into()),
        () = signals.next() => Err(Stop::Interrupted(RUN_AGAIN.into()).into()),
    };
    let clean_up = async {
        if outcome.is_ok() {
            destination.complete().await?;
        }
        progress.step("deleting the movers");
        let closed = movers.close().await;
        if outcome.is_err() {
            destination.abandon(&progress).await?;
        }
        closed.with_context(|| format!("cannot clean up; {CLEANS_UP}"))
    };
    let cleaned = tokio::select! {
        cleaned = clean_up => cleaned,
        () = signals.next() => Err(Stop::Interrupted(CLEANS_UP.into()).into()),
    };
    drop(progress);
    let copied = outcome?;
    cleaned?;
    let unreadable = copied.findings.unreadable.files;
    report.result = Some(copied);
    args.output.show(&report)?;
    if unreadable > 0 {
        refuse!(
            "{} could not be read in full, so the copy has only the rest",
            words::count(unreadable as usize, "file")
        );
    }
    Ok(())
}

async fn check_rights(from: &Site, to: &Site, args: &Args) -> Result<()> {
    let mut missing = from
        .api()
        .missing(Source::rights(from, &args.target, "pods/portforward"))
        .await?;
    let of_target = to.rights("pods/portforward").and(
        &to.namespace,
        "persistentvolumeclaims",
        "create delete patch",
    );
    let place = (args.to_context.as_ref())
        .map_or(String::new(), |context| format!(", in context {context}"));
    missing.extend(
        to.api()
            .missing(of_target)
            .await?
            .into_iter()
            .map(|right| right + &place),
    );
    missing.sort();
    missing.dedup();
    require_permissions(&missing)
}

fn mode(source: &Source, args: &Args) -> Result<Mode> {
    let site = &source.site;
    let survives =
        users::check_survives_scaling(&site.world(), &site.namespace, &source.claim.meta.name);
    match source.users() {
        _ if args.live => survives
            .map(|()| Mode::Live)
            .map_err(|why| Stop::Refused(why).into()),
        users if users.is_empty() => Ok(Mode::Unused),
        _ if args.best_effort => Ok(Mode::BestEffort),
        users => refuse!(
            "{} is in use by {}. With --live it is copied meanwhile, and finished once you stop them. With --best-effort it is copied once, and may be inconsistent{}",
            source.name,
            words::listing(users),
            survives
                .err()
                .map_or(String::new(), |why| format!(". {why}"))
        ),
    }
}
