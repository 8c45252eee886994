//! `reseat agent`

use std::net::SocketAddr;
use std::path::PathBuf;

use super::logging;
use super::run::dns_label;
use crate::agent::{self, Identity, Roots};
use crate::cluster::{Api, Connection};
use reseat_core::world::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// The name of the Node that the agent runs on
    #[arg(long, value_name = "NAME", env = "RESEAT_NODE", value_parser = node_name)]
    node: String,
    /// Wipe only volumes strictly beneath this folder; repeat it for several
    #[arg(long = "root", value_name = "DIR", env = "RESEAT_ROOT")]
    #[arg(required = true)]
    roots: Vec<PathBuf>,
    /// Wipe only the volumes of StorageClasses that name this id
    #[arg(long, value_name = "ID", default_value_t = Settings::default().controller_id)]
    #[arg(env = "RESEAT_CONTROLLER_ID", value_parser = dns_label::<40>)]
    controller_id: String,
    /// The address of /healthz, /readyz and /metrics, in plain HTTP
    #[arg(long, value_name = "IP:PORT", default_value = "[::]:8080")]
    #[arg(env = "RESEAT_LISTEN")]
    listen: SocketAddr,
    #[command(flatten)]
    logging: logging::Args,
}

pub async fn run(args: Args, connection: &Connection) -> anyhow::Result<()> {
    args.logging.start();
    let roots = Roots::new(args.roots)?;
    let identity = Identity {
        node: args.node,
        controller_id: args.controller_id,
    };
    let api = Api::connect(connection).await?;
    agent::run(api, identity, roots, args.listen).await
}

fn node_name(text: &str) -> Result<String, &'static str> {
    match text.split('.').all(|label| dns_label::<253>(label).is_ok()) {
        true => Ok(text.to_owned()),
        false => Err("must be a node's name: lowercase letters, digits, '-' and '.'"),
    }
}
