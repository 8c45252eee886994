//! Compares two movers with rsync, over loopback and on the file system of the temporary folder. It needs
//! rsync 3 and 20 GiB there, and no cluster. The two take turns.

mod contenders;
mod postgres;
mod trees;

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use reseat_copier::Settings;
use reseat_sandbox::process::Scratch;

use crate::report::{Report, Target, median};
use contenders::{Movers, Rsync};
pub use postgres::run as postgres;

const ROUNDS: usize = 3;

pub fn speed(report: &mut Report) -> Result<()> {
    let scratch = Scratch::new()?;
    let rsync = Rsync::serve(&scratch, &scratch.path().join("theirs"))?;
    trees::small(&scratch.path().join("old/small"))?;
    trees::large(&scratch.path().join("old/large"))?;
    let written = Instant::now();
    first_copy(report, &scratch, &rsync, "large")?;
    first_copy(report, &scratch, &rsync, "small")?;
    // A mover reads a younger file in every pass, and most files of a real volume are older.
    std::thread::sleep(Settings::LONGEST_WRITE.saturating_sub(written.elapsed()));
    last_pass(report, &scratch, &rsync, "one large file", 1)?;
    last_pass(
        report,
        &scratch,
        &rsync,
        "every large file",
        trees::LARGE_FILES,
    )
}

/// `BENCH_FILES` sets another number of files.
pub fn memory(report: &mut Report) -> Result<()> {
    let files: u64 = std::env::var("BENCH_FILES").map_or(Ok(1_000_000), |text| text.parse())?;
    let limit = 104.0 * (files as f64 / 1e6).max(1.0);
    peak_memory(report, &format!("{files} files"), limit, |tree| {
        trees::empty_files(tree, files)
    })?;
    peak_memory(report, "a sparse file of 1 TiB", 104.0, trees::sparse)
}

/// Leaves both copies for the last pass.
fn first_copy(report: &mut Report, scratch: &Scratch, rsync: &Rsync, tree: &str) -> Result<()> {
    let [old, our_copy, their_copy] =
        ["old", "ours", "theirs"].map(|folder| scratch.path().join(folder).join(tree));
    let (mut ours, mut theirs) = (vec![], vec![]);
    for round in 0..ROUNDS {
        let prepare = |copy: &Path| {
            if round > 0 {
                fs::remove_dir_all(copy)?;
            }
            trees::read(&old)?;
            trees::sync(&old)
        };
        prepare(&our_copy)?;
        ours.push(Movers::start(scratch, &old, &our_copy)?.last_pass()?);
        prepare(&their_copy)?;
        let steps = [
            rsync.copy(&old, tree, &[])?,
            trees::sync(&old)?,
            rsync.copy(&old, tree, &["--checksum"])?,
        ];
        theirs.push(steps.iter().sum());
        println!("round {round}: {:.2} s against {steps:.2?}", ours[round]);
    }
    let work = format!("First copy, {tree} files");
    report.compare(
        &work,
        "s",
        median(&ours),
        median(&theirs),
        Target::AtMost(0.5),
    );
    Ok(())
}

/// The movers and rsync each start from a complete copy, and then copy the same changes.
fn last_pass(
    report: &mut Report,
    scratch: &Scratch,
    rsync: &Rsync,
    within: &str,
    touched: u64,
) -> Result<()> {
    let [old, our_copy] = ["old", "ours"].map(|folder| scratch.path().join(folder));
    let mut random = fastrand::Rng::with_seed(touched);
    let (mut ours, mut quick) = (vec![], vec![]);
    for round in 0..ROUNDS {
        let mut movers = Movers::start(scratch, &old, &our_copy)?;
        movers.warm_pass()?;
        // rsync's own warm pass, which brings its inodes into the cache.
        rsync.copy(&old, "", &["--delete"])?;
        movers.warm_pass()?;
        trees::change(&old, touched, &mut random)?;
        ours.push(movers.last_pass()?);
        quick.push(rsync.copy(&old, "", &["--delete"])?);
        trees::sync(&old)?;
        println!(
            "round {round}: {:.2} s against {:.2}",
            ours[round], quick[round]
        );
    }
    let work = format!("Last pass, {within}");
    report.compare(
        &work,
        "s",
        median(&ours),
        median(&quick),
        Target::AtMost(0.3),
    );
    Ok(())
}

fn peak_memory(
    report: &mut Report,
    what: &str,
    limit: f64,
    fill: impl Fn(&Path) -> Result<()>,
) -> Result<()> {
    let scratch = Scratch::new()?;
    let [old, new] = ["old", "new"].map(|folder| scratch.path().join(folder));
    fill(&old)?;
    let mut movers = Movers::start(&scratch, &old, &new)?;
    let (first, last) = (movers.warm_pass()?, movers.last_pass()?);
    let [sender, receiver] = movers.peaks_mib()?;
    println!(
        "passes of {first:.2} and {last:.2} s, sender {sender:.1} MiB, receiver {receiver:.1} MiB"
    );
    let work = format!("A mover's memory, {what}");
    report.compare(
        &work,
        "MiB",
        sender.max(receiver),
        limit,
        Target::AtMost(1.0),
    );
    Ok(())
}
