//! `reseat browse`: a shell or a command in a pod that has a volume read-only at /data.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::{Context, Result, bail};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode, size};
use futures::SinkExt;
use futures::future::try_join;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Status;
use kube::api::{AttachParams, AttachedProcess, TerminalSize};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

use super::exit::{Stop, refuse, require_permissions};
use super::manifests;
use super::reading::Session;
use super::target::{self, Target};
use super::temporary::{Source, Workspace};
use super::terminal::Progress;
use crate::cluster::Api;
use crate::signals::Signals;
use reseat_api::derived_name;
use reseat_core::world::views::View;
use reseat_core::world::{Kind, Ref};

const OUTPUT_BUFFER: usize = 1 << 20;
const CLEANS_UP: &str = "Kubernetes deletes the pod within 2 minutes";

#[derive(clap::Args)]
pub struct Args {
    /// The PVC, or pv/NAME for a kept volume
    #[arg(value_name = "PVC", value_parser = target::of(&[Kind::Claim, Kind::Volume]))]
    target: Target,
    /// The image of the shell; it must have sleep
    #[arg(long, default_value = "busybox", value_parser = manifests::image)]
    image: String,
    /// Accepted as for other commands; this one changes nothing, so it never asks
    #[arg(short, long, hide = true)]
    yes: bool,
    /// What to run, after -- [default: sh]
    #[arg(last = true)]
    command: Vec<String>,
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    let site = Source::site(session, &args.target).await?;
    require_permissions(
        &site
            .api()
            .missing(Source::rights(&site, &args.target, "pods/exec"))
            .await?,
    )?;
    let source = Source::find(session, site, &args.target).await?;
    if source.claim.request.block {
        refuse!(
            "{} is a block volume, which Kubernetes cannot give to a pod read-only; use reseat copy",
            source.name
        );
    }
    let (site, mount) = (&source.site, source.mount().await?);
    let name = derived_name(
        &format!("reseat-browse-{}", args.target.name),
        &Timestamp::now().to_string(),
    );
    let manifest = site.admitted_pod(("browse", &name), mount.prefers_root(), |world, as_root| {
        mount.shell(world, &args.image, as_root)
    });
    let (manifest, mut workspace, mut signals) =
        (manifest.await?, Workspace::new(site), Signals::new()?);
    let browse = async {
        let progress = Progress::start();
        workspace
            .open(&manifest, source.kept.as_ref(), &progress)
            .await?;
        let pod = workspace.until_running(&manifest, &progress).await?;
        progress.step(&format!("{} is at /data, read-only", source.name));
        drop(progress);
        exec(site.api(), &pod.pin(), &args.command).await
    };
    let outcome = tokio::select! {
        outcome = browse => outcome,
        () = signals.next() => Err(Stop::Interrupted("nothing was changed".into()).into()),
    };
    tokio::select! {
        closed = workspace.close() => outcome.and(closed.context(format!("cannot clean up; {CLEANS_UP}"))),
        () = signals.next() => bail!(Stop::Interrupted(CLEANS_UP.into())),
    }
}

/// Restores the terminal when it is dropped.
struct RawMode;

impl Drop for RawMode {
    fn drop(&mut self) {
        disable_raw_mode().ok();
    }
}

async fn exec(api: &Api, pod: &Ref, command: &[String]) -> Result<()> {
    // A terminal would turn the line ends of a redirected file into CR LF.
    let has_terminal = stdin().is_terminal() && stdout().is_terminal();
    let options = (AttachParams::default().container("shell"))
        .stdin(has_terminal || command.is_empty())
        .tty(has_terminal)
        .stderr(!has_terminal)
        .max_stdout_buf_size(OUTPUT_BUFFER);
    let shell = ["sh".into()];
    let mut process = api
        .exec(
            pod,
            if command.is_empty() { &shell } else { command },
            &options,
        )
        .await?;
    let _raw = has_terminal
        .then(|| enable_raw_mode().map(|()| RawMode))
        .transpose()?;
    let status = process
        .take_status()
        .context("the command reports no status")?;
    let output = try_join(
        pipe(process.stdout(), tokio::io::stdout()),
        pipe(process.stderr(), tokio::io::stderr()),
    );
    tokio::select! {
        copied = output => { copied?; }
        Err(error) = send_input(&mut process) => return Err(error),
    }
    outcome(status.await)
}

async fn pipe(
    from: Option<impl AsyncRead + Unpin>,
    mut to: impl AsyncWrite + Unpin,
) -> std::io::Result<()> {
    if let Some(mut from) = from {
        tokio::io::copy(&mut from, &mut to).await?;
    }
    Ok(())
}

/// Passes on standard input, and the terminal's size whenever it changes.
async fn send_input(process: &mut AttachedProcess) -> Result<()> {
    let (input, sizes) = (process.stdin(), process.terminal_size());
    let keys = async {
        if let Some(mut input) = input {
            // The command may end before it has read everything.
            tokio::io::copy(&mut tokio::io::stdin(), &mut input)
                .await
                .ok();
            input.shutdown().await.ok();
        }
        Ok(())
    };
    let resizes = async {
        let Some(mut sizes) = sizes else {
            return anyhow::Ok(());
        };
        let mut sent = None;
        // Windows has no signal for a new size.
        while let Ok((width, height)) = size() {
            let has_changed = sent.replace((width, height)) != Some((width, height));
            if has_changed && sizes.send(TerminalSize { width, height }).await.is_err() {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_millis(250)).await;
        }
        Ok(())
    };
    tokio::try_join!(keys, resizes).map(drop)
}

fn outcome(status: Option<Status>) -> Result<()> {
    let status = status.context(
        "the connection was lost before the command ended, so its output may be incomplete",
    )?;
    let causes = status
        .details
        .and_then(|details| details.causes)
        .unwrap_or_default();
    let code = (causes
        .iter()
        .filter(|cause| cause.reason.as_deref() == Some("ExitCode")))
    .find_map(|cause| cause.message.as_ref()?.parse().ok());
    match code {
        _ if status.status.as_deref() == Some("Success") => Ok(()),
        Some(code) => bail!(Stop::Code(code)),
        None => bail!(
            "the command did not run: {}",
            status.message.unwrap_or_default()
        ),
    }
}
