//! `reseat undo`: restore the kept PVs of a replica, a PVC or a whole roll.

mod roll;

use anyhow::{Result, ensure};

use super::draft::Draft;
use super::exit::Stop;
use super::foreground::Image;
use super::reading::Session;
use super::request::{self, RequestOptions};
use super::target::{self, Target};
use reseat_api::Action;
use reseat_core::world::Kind;

#[derive(clap::Args)]
pub struct Args {
    /// The pod, which need not exist; or pvc/NAME for only that claim, deploy/NAME for its one pod, or sts/NAME for its last roll
    #[arg(value_name = "POD", value_parser = target::of(&[Kind::Pod, Kind::Claim, Kind::Deployment, Kind::StatefulSet]))]
    target: Target,
    /// Only this claim of the pod; may be repeated
    #[arg(long = "claim", value_name = "NAME", value_parser = target::name)]
    claims: Vec<String>,
    /// This kept volume, with those that were replaced together with it [default: the latest]
    #[arg(long = "volume", value_name = "PV", value_parser = target::of(&[Kind::Volume]))]
    volumes: Vec<Target>,
    /// Only show the plan
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    image: Image,
    #[command(flatten)]
    options: RequestOptions,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let (target, dry_run, options) = (args.target, args.dry_run, args.options);
    if target.kind == Kind::StatefulSet {
        let usage = "--claim and --volume are for one pod, not for a StatefulSet";
        ensure!(
            args.claims.is_empty() && args.volumes.is_empty(),
            Stop::Usage(usage.into())
        );
        return roll::run(session, &target, &args.image, dry_run, options).await;
    }
    let draft = Draft {
        volumes: args.volumes.into_iter().map(|pv| pv.name).collect(),
        ..Draft::new(Action::Restore, target, args.claims)
    };
    request::run(session, draft, Some(&args.image), dry_run, options).await
}
