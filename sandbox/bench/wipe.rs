//! The agent on a million small files, compared with `rm -rf` on an equal tree. The agent's time is from
//! its start to its receipt, so it includes its requests to the API server.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reseat_sandbox::client::kinds::VOLUME;
use reseat_sandbox::client::{Object, Watch};
use reseat_sandbox::fixture::CONTROLLER_ID;
use reseat_sandbox::{Cluster, Fixture};
use serde_json::json;

use crate::report::{Report, Target, median};
use crate::usage::peak_mib;
use crate::workload::{in_parallel, released_volume};

const FILES_PER_FOLDER: usize = 1000;
const ROUNDS: usize = 3;
/// A disk that discards each freed block at once takes minutes.
const LONGEST_WIPE: Duration = Duration::from_secs(3600);

pub fn run(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start_inert(&[])?).start();
    let class = (t
        .static_class("wiped")
        .with_annotation(CONTROLLER_ID, &t.controller_id))
    .with_annotation("reseat.dev/reclaim", "wipe")
    .with_annotation("reseat.dev/wipe-after", "0s");
    t.create(class);
    let root = t.cluster.scratch().unique("disks");
    let (_, small_peak) = wipe(&t, &root, "small", 10)?;
    let (mut ours, mut theirs, mut peak) = (vec![], vec![], 0f64);
    for round in 0..ROUNDS {
        let (seconds, memory) = wipe(&t, &root, &format!("large-{round}"), 1000)?;
        ours.push(seconds);
        peak = peak.max(memory);
        let tree = root.join("for-rm");
        fill(&tree, 1000)?;
        let started = Instant::now();
        ensure!(
            Command::new("rm").arg("-rf").arg(&tree).status()?.success(),
            "rm failed"
        );
        theirs.push(started.elapsed().as_secs_f64());
        println!("round {round}: {seconds:.2} s against {:.2}", theirs[round]);
    }
    report.compare(
        "Wiping 1,000,000 files",
        "s",
        median(&ours),
        median(&theirs),
        Target::AtMost(0.7),
    );
    println!(
        "the agent's peak memory: {small_peak:.1} MiB for 10,000 files, {peak:.1} MiB for 1,000,000"
    );
    Ok(())
}

/// Folders of 100-byte files, flushed so that no measurement includes the write-back.
fn fill(tree: &Path, folders: usize) -> Result<()> {
    in_parallel(0..folders, |n| {
        let folder = tree.join(format!("folder-{n}"));
        fs::create_dir_all(&folder)?;
        Ok((0..FILES_PER_FOLDER)
            .try_for_each(|n| fs::write(folder.join(format!("file-{n}")), [b'x'; 100]))?)
    })?;
    Ok(rustix::fs::syncfs(fs::File::open(tree)?)?)
}

/// The seconds and the peak memory of an agent that wipes this many folders.
fn wipe(t: &Fixture, root: &Path, name: &str, folders: usize) -> Result<(f64, f64)> {
    let tree = root.join(name);
    fill(&tree, folders)?;
    t.create(released_volume(t, name, "wiped").with_spec(json!({"local": {"path": tree}})));
    t.patch_status(VOLUME, name, json!({"phase": "Released"}));
    t.until(VOLUME, name, "is due to be wiped", |volume| {
        volume.annotation("reseat.dev/wipe-at").is_some()
    });
    let (sender, changes) = mpsc::channel();
    let _watch = Watch::start(&t.cluster.api, &VOLUME.collection(""), move |change| {
        drop(sender.send(change.object))
    })?;
    let mut command = t.cli_command();
    command.args([
        "agent",
        "--listen=127.0.0.1:0",
        "--node",
        &t.nodes[0],
        "--controller-id",
        &t.controller_id,
    ]);
    let started = Instant::now();
    let agent = t
        .cluster
        .scratch()
        .spawn("agent", command.arg("--root").arg(root))?;
    loop {
        let volume = changes.recv_timeout(LONGEST_WIPE)?;
        if volume.name() == name && volume.annotation("reseat.dev/wiped").is_some() {
            break;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    ensure!(
        fs::read_dir(&tree)?.next().is_none(),
        "the wipe left files behind"
    );
    Ok((seconds, peak_mib(&agent)?))
}
