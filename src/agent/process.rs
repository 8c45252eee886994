//! Runs the agent with its probes, metrics and signal handling.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::{Agent, Identity, Roots};
use crate::cluster::Api;
use crate::metrics;
use crate::server::{Health, bind, serve};
use crate::signals::Signals;

/// Runs until a signal. An interrupted wipe keeps its mark, and the next agent resumes it.
pub async fn run(api: Api, identity: Identity, roots: Roots, listen: SocketAddr) -> Result<()> {
    let mut signals = Signals::new()?;
    let socket = bind(listen)?;
    let (
        address,
        Identity {
            node,
            controller_id,
        },
    ) = (socket.local_addr()?, &identity);
    tracing::info!(%address, node, controller_id, "listening");

    let shutdown = CancellationToken::new();
    let agent = Arc::new(Agent::new(api, identity, roots, shutdown.clone()));
    let probed = agent.clone();
    let health = Arc::new(Health::default().requires("agent", move || probed.unready()));
    tokio::spawn(serve(
        socket,
        None,
        health.routes(metrics::render),
        CancellationToken::new(),
    ));
    let stop = async {
        signals.next().await;
        tracing::info!("shutting down");
        health.end(None);
        shutdown.cancel();
        signals.next().await;
    };
    tokio::select! {
        () = agent.run() => {}
        () = stop => tracing::warn!("stopping at once"),
    }
    Ok(())
}
