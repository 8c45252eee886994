//! `reseat drop`: stop keeping a PV for undo, after showing which data will be lost.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;

use super::exit::{Stop, refuse, require_permissions};
use super::follow::WaitLimit;
use super::foreground::{self, Driver, Image};
use super::reading::{Session, survey};
use super::target::{self, Target};
use super::terminal::{self, Output, Page, Question, Report, Tone};
use crate::cluster::{Cache, Writer};
use reseat_api::Reason;
use reseat_core::explain::diagnose::inventory::Dropping;
use reseat_core::reach::Reach;
use reseat_core::volume::{claim_of_data, early_end, is_kept, loan};
use reseat_core::world::views::{Assigned, Volume};
use reseat_core::world::{Inputs, Kind, Settings, Verdict, World, words};

/// How many times to try if the PV changes between the read and the write.
const ATTEMPTS: usize = 5;
const ENDS_WITHIN: Duration = Duration::from_secs(30);
/// Without these lists, the command could not tell whether the data is still needed.
const REQUIRED: [Kind; 5] = [
    Kind::Volume,
    Kind::Operation,
    Kind::StatefulSet,
    Kind::Node,
    Kind::Class,
];

#[derive(clap::Args)]
pub struct Args {
    /// The kept volume, as `reseat volumes` lists it
    #[arg(value_name = "pv/NAME", value_parser = target::of(&[Kind::Volume]))]
    target: Target,
    /// Only show what would be dropped
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    output: Output,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let (name, dry_run) = (&args.target.name, args.dry_run);
    let (question, output) = (args.question, args.output);
    if !(output.is_text() || dry_run || question.is_skipped()) {
        let message = "-o json and -o yaml show no confirmation prompt, so they need --yes";
        return Err(Stop::Usage(message.into()).into());
    }
    for _ in 0..ATTEMPTS {
        let survey = survey::of_volume(session, name).await?;
        survey::require(&survey, &REQUIRED)?;
        let abandoned_loan =
            (survey.world.get("", name)).and_then(|pv| loan::end(&survey.world, pv));
        if let Some(end) = abandoned_loan.filter(|_| !dry_run) {
            match Writer::new(Cache::new(session.api.clone()).into())
                .perform(&end)
                .await
            {
                Err(error) if !error.is_stale() => return Err(error.into()),
                _ => continue,
            }
        }
        let volume: &Volume =
            (survey.world.get("", name)).ok_or_else(|| session.not_found(Kind::Volume, name))?;
        let mut dropping =
            Dropping::of(&survey, volume).map_err(|verdict| refusal(name, &verdict))?;
        let owner = claim_of_data(&survey.world, volume)
            .unwrap_or_default()
            .namespace;
        if session.is_namespace_named && owner != session.namespace {
            refuse!(
                "volume {name} holds data of namespace {owner}, not {}",
                session.namespace
            );
        }
        let found = volume
            .controller_id()
            .and_then(|id| survey.installation(id));
        let without_controller = found.filter(|found| found.command_lease.is_some());
        if let Some(time) = without_controller.and(dropping.not_before) {
            let time = words::time(time);
            (dropping.warnings).push(format!(
                "no controller is installed, so run this command again after {time}"
            ));
        }
        let instance = without_controller
            .filter(|_| dropping.not_before.is_none())
            .map(|found| {
                let reach = Reach {
                    namespace: owner,
                    dropped: Some(volume.meta.name.clone()),
                    ..Reach::default()
                };
                (Image::default().settings(found), reach)
            });
        if dry_run {
            return output.show(&dropping);
        }
        if let Some((settings, reach)) = &instance {
            let prepared =
                foreground::prepare(session, settings, reach, &World::default(), &[]).await?;
            require_permissions(&prepared.missing_permissions)?;
        }
        if output.is_text() {
            output.show(&dropping)?;
            terminal::write("\n")?;
        }
        question.ask(&format!("Drop volume {name}, with NO UNDO?"))?;
        let until = early_end::keep_until(volume, survey.now);
        match session.api.keep_until(volume, until).await {
            Err(error) if error.is_stale() => continue,
            outcome => outcome?,
        }
        dropping.dropped = true;
        if let Some((settings, reach)) = instance {
            end_keep(session, &settings, reach, volume).await?;
        }
        return match output.is_text() {
            true => terminal::say(&format!("Volume {name} is dropped.")),
            false => output.show(&dropping),
        };
    }
    anyhow::bail!("volume {name} keeps changing; nothing was done")
}

/// Does what a controller would.
async fn end_keep(
    session: &Session,
    settings: &Settings,
    reach: Reach,
    volume: &Volume,
) -> Result<()> {
    let has_ended = |inputs: Inputs| !inputs.world.get("", &volume.meta.name).is_some_and(is_kept);
    let work = async |driver: &Driver| {
        driver.until_running().await;
        let still_kept = format!(
            "it is still kept; to see why: reseat why pv/{}",
            volume.meta.name
        );
        timeout(ENDS_WITHIN, driver.until(has_ended))
            .await
            .context(still_kept)
    };
    foreground::drive(session, (settings, reach), WaitLimit::default(), work).await
}

fn refusal(name: &str, verdict: &Verdict) -> Stop {
    let (reason, message) = (verdict.reason, &verdict.message);
    Stop::Refused(match reason {
        Reason::KeepExpired => {
            format!("volume {name} is not kept; to see its state: reseat why pv/{name}")
        }
        _ => format!(
            "refused ({}): volume {name} would be kept anyway: {message}",
            reason.as_str()
        ),
    })
}

impl Report for Dropping {
    const KIND: &str = "Drop";

    fn draw(&self, page: &mut Page) {
        let held = &self.held;
        let node = held.node.as_ref().map(|node| format!(" on node {node}"));
        page.heading(&format!(
            "Drop pv/{}: {}{}",
            held.volume,
            words::size(held.bytes),
            node.unwrap_or_default()
        ));
        page.gap();
        let time = |at: Option<_>| at.map(words::time).unwrap_or_default();
        let data = format!(
            "It holds the data of claim {}/{} as of {}, and is kept for undo {}.",
            held.namespace,
            held.claim,
            time(self.replaced_at),
            held.keep_until.map(words::keep_end).unwrap_or_default()
        );
        page.item(Tone::Plain, &data);
        let when = match self.not_before.map(words::time) {
            Some(time) => format!("at {time}, because no successor has settled yet"),
            None => "now".into(),
        };
        let end = format!(
            "reseat stops keeping it {when}. The volume is then {}.",
            self.afterwards
        );
        page.item(Tone::Warn, &end);
        page.footer(Tone::Warn, &self.warnings, &self.unread);
    }
}
