//! `reseat mover`: one end of a copy. The controller runs it in a pod.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Result;

use super::logging;
use crate::signals::Signals;
use reseat_api::mover::End;
use reseat_copier::{Mover, Settings};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Role {
    Send,
    Receive,
}

#[derive(clap::Args)]
pub struct Args {
    role: Role,
    /// The operation's UID, which the mover tells the controller
    #[arg(long, value_name = "UID")]
    operation: String,
    /// The controller's key; requests with any other key are rejected
    #[arg(long, value_name = "FINGERPRINT")]
    controller_key: reseat_copier::Fingerprint,
    /// An address to listen on; may be repeated
    #[arg(long, value_name = "IP", required = true)]
    listen: Vec<IpAddr>,
    /// A claim's name and the folder where it is mounted
    #[arg(long, value_name = "NAME=PATH", value_parser = named)]
    volume: Vec<(String, PathBuf)>,
    /// A claim's name and its block device
    #[arg(long, value_name = "NAME=PATH", value_parser = named)]
    device: Vec<(String, PathBuf)>,
    /// Receive only into empty folders
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    logging: logging::Args,
}

fn named(text: &str) -> Result<(String, PathBuf), &'static str> {
    match text.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() => {
            Ok((name.into(), path.into()))
        }
        _ => Err("expected NAME=PATH"),
    }
}

pub async fn run(args: Args) -> Result<()> {
    // The first process of a container ignores a signal that it does not handle.
    let mut signals = Signals::new()?;
    args.logging.start();
    Mover::start(&Settings {
        end: match args.role {
            Role::Send => End::Sender,
            Role::Receive => End::Receiver,
        },
        operation: args.operation,
        controller_key: args.controller_key,
        listen: args.listen,
        folders: args.volume,
        devices: args.device,
        fresh: args.fresh,
        silence: Settings::SILENCE,
        settle: Settings::SETTLE,
        longest_write: Settings::LONGEST_WRITE,
    })?;
    signals.next().await;
    Ok(())
}
