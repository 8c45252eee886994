//! How much the last pass sends for a PostgreSQL under pgbench, beside what has changed. It needs
//! PostgreSQL's programs, which `pg_config` finds.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use reseat_sandbox::process::Scratch;
use reseat_sandbox::wait;
use rustix::process::{Signal, geteuid};
use sha2::{Digest, Sha256};

use super::contenders::Movers;
use crate::report::{Report, Target};

const PAGE: usize = 8 << 10;
const NOBODY: u32 = 65534;

/// The hash of each page that is not all zeros, by inode and number.
type Pages = HashMap<(u64, usize), Vec<u8>>;

pub fn run(report: &mut Report) -> Result<()> {
    let (scratch, top) = (Scratch::new()?, tempfile::tempdir()?);
    let bindir = Command::new("pg_config").arg("--bindir").output();
    let bindir = String::from_utf8(bindir.context("cannot run pg_config")?.stdout)?;
    let (old, new) = (top.path().join("old"), top.path().join("new"));
    let program = |line: &str| {
        let mut words = line.split(' ');
        let mut command =
            scratch.command(PathBuf::from(bindir.trim()).join(words.next().unwrap_or_default()));
        command.args(words).current_dir(top.path());
        command
            .env("PGDATA", &old)
            .env("PGHOST", top.path())
            .env("PGDATABASE", "postgres");
        // PostgreSQL refuses to run as root.
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let succeed = |line: &str| {
        let output = program(line).output()?;
        ensure!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    };
    if geteuid().is_root() {
        chown(top.path(), Some(NOBODY), Some(NOBODY))?;
    }
    succeed("initdb --no-sync --no-locale")?;
    let options = format!("postgres -c listen_addresses= -k {}", top.path().display());
    let server = scratch.spawn("postgres", &mut program(&options))?;
    wait::until("PostgreSQL is ready", || Ok(succeed("pg_isready").is_ok()))?;
    succeed("pgbench --initialize --scale 20 --quiet")?;
    succeed("pgbench --time 10 --client 4 --no-vacuum")?;

    let mut movers = Movers::start(&scratch, &old, &new)?;
    movers.warm_pass()?;
    movers.warm_pass()?;
    let before = pages(&old)?;
    succeed("pgbench --time 3 --client 4 --no-vacuum")?;
    server.signal(Signal::INT);
    ensure!(server.wait().success(), "{}", server.log_tail(20));
    let seconds = movers.last_pass()?;

    let after = pages(&old)?;
    let changed = after
        .iter()
        .filter(|(page, hash)| before.get(page) != Some(hash));
    let mib = |bytes: u64| bytes as f64 / f64::from(1 << 20);
    let changed = mib((changed.count() * PAGE) as u64);
    println!(
        "a last pass of {seconds:.2} s over {:.0} MiB",
        mib((after.len() * PAGE) as u64)
    );
    let work = "Sent in the last pass, beside the changed pages";
    report.compare(
        work,
        "MiB",
        mib(movers.sent_bytes),
        changed,
        Target::AtMost(1.5),
    );
    Ok(())
}

fn pages(folder: &Path) -> Result<Pages> {
    let mut found = Pages::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let meta = path.symlink_metadata()?;
        if meta.is_dir() {
            found.extend(pages(&path)?);
        } else if meta.is_file() {
            let bytes = fs::read(&path)?;
            let data = (bytes.chunks(PAGE).enumerate())
                .filter(|(_, page)| page.iter().any(|byte| *byte != 0));
            found.extend(
                data.map(|(number, page)| ((meta.ino(), number), Sha256::digest(page).to_vec())),
            );
        }
    }
    Ok(found)
}
