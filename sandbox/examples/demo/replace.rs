//! Labels a pod, which reseat then restarts on a new PV.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, POD, VOLUME};
use reseat_sandbox::fixture::TO_REPLACE;

use crate::screen::{check, follow, kubectl, reseat, say, title};

/// Returns the name of the PV that db-1 had before.
pub fn play(t: &Fixture) -> String {
    title("db-1's disk has gone bad: ask for a new one");
    let old = t.get(CLAIM, "data-db-1").volume().to_owned();
    let mut peers = [t.list(POD), t.list(CLAIM)].concat();
    peers.retain(|peer| !peer.name().ends_with("db-1"));

    reseat(t, "plan --pod db-1");
    say("reseat replace db-1 would ask for that, and so does a label.");
    follow(t, || {
        kubectl(t, &format!("label pod db-1 {TO_REPLACE}=true"))
    });

    reseat(t, "status");
    let new = t.get(CLAIM, "data-db-1").volume().to_owned();
    check(new != old, &format!("new volume  {new}"));
    let kept = t.until(VOLUME, &old, "is Released", |pv| pv.phase() == "Released");
    let retained = kept.text("/spec/persistentVolumeReclaimPolicy") == "Retain";
    check(retained, &format!("old volume  {old}, kept for undo"));
    let untouched = peers.iter().all(|peer| t.survives(peer));
    check(
        untouched,
        "db-0 and db-2 are the same pods on the same claims",
    );
    old
}
