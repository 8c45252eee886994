//! Whether streaming lists would shorten reseat's start-up: the same objects, fetched both ways.

use std::time::Instant;

use anyhow::{Result, bail, ensure};
use reseat_sandbox::client::Api;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::report::median;

const RESOURCES: [&str; 3] = ["pods", "persistentvolumeclaims", "persistentvolumes"];
const TURNS: usize = 3;

#[derive(Deserialize)]
struct Page {
    metadata: PageMeta,
    items: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct PageMeta {
    #[serde(default)]
    r#continue: String,
}

#[derive(Deserialize)]
struct Event {
    r#type: String,
}

/// There are `each` objects of each resource.
pub fn compare(api: &Api, each: usize) {
    type Fetch = fn(&Api, &str) -> Result<usize>;
    for (way, fetch) in [("in pages", paged as Fetch), ("streamed", streamed)] {
        let turn = |_| {
            let started = Instant::now();
            for resource in RESOURCES {
                ensure!(fetch(api, resource)? == each, "{resource} are missing");
            }
            Ok(started.elapsed().as_secs_f64())
        };
        match (0..TURNS).map(turn).collect::<Result<Vec<_>>>() {
            Ok(seconds) => println!("  fetched {way}: {:.2} s", median(&seconds)),
            Err(error) => println!("  not fetched {way}: {error}"),
        }
    }
}

fn paged(api: &Api, resource: &str) -> Result<usize> {
    let (mut count, mut token) = (0, String::new());
    loop {
        let path = format!("/api/v1/{resource}?limit=500&continue={token}");
        let page: Page = serde_json::from_str(&api.send("GET", &path, None)?.body)?;
        count += page.items.len();
        token = page.metadata.r#continue;
        if token.is_empty() {
            return Ok(count);
        }
    }
}

/// The first bookmark ends the initial events.
fn streamed(api: &Api, resource: &str) -> Result<usize> {
    let path = format!(
        "/api/v1/{resource}?watch=1&sendInitialEvents=true&allowWatchBookmarks=true&resourceVersionMatch=NotOlderThan"
    );
    for (count, line) in api.watch_lines(&path)?.enumerate() {
        let line = line?;
        match &*serde_json::from_str::<Event>(&line)?.r#type {
            "ADDED" => {}
            "BOOKMARK" => return Ok(count),
            _ => bail!("{line}"),
        }
    }
    bail!("the stream ended early")
}
