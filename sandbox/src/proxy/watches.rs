//! A watch on its way through the proxy: whole events, passed on unless they are held back.

use anyhow::{Result, anyhow};
use futures::{Stream, stream};
use http_body_util::BodyExt;
use hyper::body::{Bytes, Frame, Incoming};
use serde_json::json;
use tokio::sync::{broadcast, watch};

use super::call::status;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Break {
    /// The connection closes.
    Drop,
    /// The stream ends with 410 Gone, as after a compaction.
    Expire,
    /// The connection stays open and never carries another byte.
    BlackHole,
}

#[derive(Default)]
pub(super) struct Network {
    pub cut: bool,
    /// If set, the watches of all other resources are held back.
    pub only_watches: Option<&'static [&'static str]>,
}

pub(super) struct Events {
    pub resource: String,
    pub upstream: Incoming,
    pub network: watch::Receiver<Network>,
    pub breaks: broadcast::Receiver<Break>,
}

impl Events {
    pub fn into_stream(self) -> impl Stream<Item = Result<Frame<Bytes>>> {
        stream::unfold(Some(self), |events| async {
            let mut events = events?;
            let (resource, upstream) = (&*events.resource, &mut events.upstream);
            let passes = |network: &Network| {
                !network.cut
                    && network
                        .only_watches
                        .is_none_or(|only| only.contains(&resource))
            };
            let delivered = async {
                let lines = whole_lines(upstream).await;
                events.network.wait_for(passes).await.ok()?;
                lines
            };
            let how = tokio::select! {
                biased;
                how = events.breaks.recv() => how.ok()?,
                lines = delivered => return Some((Ok(Frame::data(lines?)), Some(events))),
            };
            let last = match how {
                Break::Drop => Err(anyhow!("dropped")),
                Break::Expire => {
                    let event = json!({"type": "ERROR", "object": status(410)});
                    Ok(Frame::data(format!("{event}\n").into()))
                }
                Break::BlackHole => std::future::pending().await,
            };
            Some((last, None))
        })
    }
}

async fn whole_lines(body: &mut Incoming) -> Option<Bytes> {
    let mut lines = Vec::new();
    while !lines.ends_with(b"\n") {
        lines.extend_from_slice(body.frame().await?.ok()?.data_ref()?);
    }
    Some(lines.into())
}
