//! Compares two movers with rsync, over loopback and on the file system of the temporary folder. It needs
//! rsync 3 and 20 GiB there, and no cluster. The two take turns.

mod contenders;
mod trees;

use std::fs;
use std::path::Path;

use anyhow::Result;
use reseat_sandbox::process::Scratch;

use crate::report::{Report, Target, median};
use contenders::{Movers, Rsync};

const ROUNDS: usize = 3;

pub fn run(report: &mut Report) -> Result<()> {
    speed(report)?;
    memory(report, "1,000,000 files", trees::a_million)?;
    memory(report, "a sparse file of 1 TiB", trees::sparse)
}

fn speed(report: &mut Report) -> Result<()> {
    let scratch = Scratch::new()?;
    let rsync = Rsync::serve(&scratch, &scratch.path().join("theirs"))?;
    trees::large(&scratch.path().join("old/large"))?;
    first_copy(report, &scratch, &rsync, "large", ROUNDS, 1.0)?;
    trees::small(&scratch.path().join("old/small"))?;
    // One round takes minutes.
    first_copy(report, &scratch, &rsync, "small", 1, 0.7)?;
    last_pass(report, &scratch, &rsync, "one large file", 1)?;
    last_pass(
        report,
        &scratch,
        &rsync,
        "every large file",
        trees::LARGE_FILES,
    )
}

/// Leaves both copies for the last pass.
fn first_copy(
    report: &mut Report,
    scratch: &Scratch,
    rsync: &Rsync,
    tree: &str,
    rounds: usize,
    limit: f64,
) -> Result<()> {
    let [old, our_copy, their_copy] =
        ["old", "ours", "theirs"].map(|folder| scratch.path().join(folder).join(tree));
    let (mut ours, mut theirs) = (vec![], vec![]);
    for round in 0..rounds {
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
        Target::AtMost(limit),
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
    trees::change(&old, touched, &mut random)?;
    let with_checksum = rsync.copy(&old, "", &["--delete", "--checksum"])?;
    for (peer, theirs, limit) in [
        ("rsync", median(&quick), 1.0),
        ("--checksum", with_checksum, 0.1),
    ] {
        let work = format!("Last pass, {within}, beside {peer}");
        report.compare(&work, "s", median(&ours), theirs, Target::AtMost(limit));
    }
    Ok(())
}

fn memory(report: &mut Report, what: &str, fill: fn(&Path) -> Result<()>) -> Result<()> {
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
        128.0,
        Target::AtMost(1.0),
    );
    Ok(())
}
