//! A replacement is taken back.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, POD, VOLUME};

use crate::screen::{check, follow, replicas, say, title};

pub fn play(t: &Fixture, displaced: &str) {
    title("That was the wrong replica: undo");
    let replacement = t.get(CLAIM, "data-db-1").volume().to_owned();

    follow(t, || {
        say("A PodOperation with the action Restore is created for db-1.");
        t.create(t.operation("Restore", &t.get(POD, "db-1")));
    });

    replicas(t);
    let restored = t.get(CLAIM, "data-db-1").volume() == displaced;
    check(restored, "db-1 is back on its first volume");
    let kept = t.find(VOLUME, &replacement).is_some();
    check(
        kept,
        "the volume it leaves is kept, so the undo can be undone too",
    );
}
