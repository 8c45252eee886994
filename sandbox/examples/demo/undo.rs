//! Undoes a replacement.

use reseat_sandbox::Fixture;
use reseat_sandbox::client::Object;
use reseat_sandbox::client::kinds::{CLAIM, VOLUME};

use crate::screen::{check, reseat, title};

pub fn play(t: &Fixture, displaced: &str) {
    title("That was the wrong replica: undo");
    let replacement = t.get(CLAIM, "data-db-1").volume().to_owned();

    reseat(t, "undo db-1 --yes --wait");
    reseat(t, "status");
    let restored = t.get(CLAIM, "data-db-1").volume() == displaced;
    check(restored, "db-1 is back on its first volume");
    let kept = t.find(VOLUME, &replacement).is_some();
    check(
        kept,
        "the volume it leaves is kept, so the undo can be undone too",
    );
}
