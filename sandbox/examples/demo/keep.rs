//! `--keep`: leaves the cluster running, in the state that docs/tutorial.md expects.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::mpsc;

use anyhow::Result;
use reseat_sandbox::Fixture;
use reseat_sandbox::client::kinds::{CLAIM, VOLUME};
use reseat_sandbox::client::{Change, Object, Watch};
use reseat_sandbox::stand_ins::{Console, Ending};

use crate::screen::{say, title};

/// Runs until the process is ended.
pub fn play(t: &Fixture, reseat: &Path) -> Result<()> {
    // `reseat copy` reaches its movers through port forwarding.
    let console = Console::start(t)?;
    console.otherwise(Ending::Exit(1, "no container runs in the demo\n".into()));
    let disks = t.cluster.scratch().unique("disks");
    fs::create_dir(&disks)?;
    let (sender, changes) = mpsc::channel();
    let report = move |change| drop(sender.send(change));
    let _watch = Watch::start(&t.cluster.api, &t.collection(CLAIM), report)?;
    (changes.try_iter()).try_for_each(|change| link(t, &disks, &change))?;

    let (kubectl, reseat) = (t.cluster.programs().path("kubectl"), reseat.canonicalize()?);
    let [kubectl, reseat] = [&kubectl, &reseat].map(|path| path.parent().unwrap_or(path).display());
    title("Your turn");
    say("The cluster runs until Ctrl-C. Paste this into another terminal:");
    println!();
    say(&format!("export KUBECONFIG='{}'", t.kubeconfig.display()));
    say(&format!("export PATH='{reseat}':'{kubectl}':\"$PATH\""));
    say(&format!("export DISKS='{}'", disks.display()));
    println!();
    say("Then try `reseat status`, or follow docs/tutorial.md.");

    changes
        .iter()
        .try_for_each(|change| link(t, &disks, &change))
}

/// No container runs, so a link named after each PVC shows what its pod would see.
fn link(t: &Fixture, disks: &Path, change: &Change) -> Result<()> {
    let pvc = &change.object;
    let link = disks.join(pvc.name());
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    if !change.deleted
        && !pvc.volume().is_empty()
        && let Some(volume) = t.find(VOLUME, pvc.volume())
    {
        symlink(t.storage_of(&volume), link)?;
    }
    Ok(())
}
