//! A pass copies all that it can read, and lists the rest. `as_root` has the disks that fail.

use super::*;
use reseat_api::Unreadable;

pub fn losses(unreadable: &Unreadable) -> Vec<String> {
    unreadable.losses.iter().map(ToString::to_string).collect()
}

#[test]
fn a_pass_goes_on_and_names_every_unreadable_file_and_folder() {
    unprivileged(|| {
        let mut pair = Pair::new();
        (0..200).for_each(|n| _ = pair.write(&format!("file-{n}"), noise(n, 100)));
        pair.write("closed/file", "x");
        tree::chmod(&pair.write("se\x1b[2Jcret", "x"), 0o200);
        sh(&pair.old, "ln file-7 twin; chmod 0 file-7 closed");
        let names = ["closed", "file-7", r"se\u{1b}[2Jcret", "twin"];
        let expected = names.map(|name| format!("data/{name}: Permission denied (os error 13)"));
        for last in [false, true] {
            let unreadable = pair.findings(last).unreadable;
            assert_eq!(
                (unreadable.files, losses(&unreadable)),
                (4, expected.to_vec())
            );
            assert_eq!(tree::paths(&pair.new).len(), 1 + 199);
        }
    });
}

#[test]
fn a_file_that_can_be_read_again_is_copied() {
    unprivileged(|| {
        let mut pair = Pair::new();
        let file = pair.write("file", "data");
        tree::chmod(&file, 0);
        assert_eq!(pair.findings(false).unreadable.files, 1);
        tree::chmod(&file, 0o600);
        pair.last();
    });
}

#[test]
fn what_an_earlier_pass_has_copied_stays_when_it_can_no_longer_be_read() {
    unprivileged(|| {
        let mut pair = Pair::new();
        for name in ["folder/file", "file"] {
            pair.write(name, "precious");
        }
        pair.warm();
        tree::chmod(&pair.old, 0);
        pair.fails(
            false,
            Cause::Unreadable,
            "the root folder of volume data cannot be read",
        );
        tree::chmod(&pair.old, 0o700);
        sh(&pair.old, "chmod 0 folder file");
        assert_eq!(pair.findings(true).unreadable.files, 2);
        assert_eq!(sh(&pair.new, "cat folder/file file"), "preciousprecious");
    });
}

#[test]
fn a_list_that_is_too_long_for_a_status_is_left_on_the_new_volume() {
    unprivileged(|| {
        let mut pair = Pair::new();
        (0..230).for_each(|n| tree::chmod(&pair.write(&format!("file-{n}"), "x"), 0));
        let unreadable = pair.findings(true).unreadable;
        assert_eq!(
            (unreadable.files, unreadable.losses.len(), unreadable.more),
            (230, 200, 30)
        );
        let list = fs::read_to_string(pair.new.join(Unreadable::list_name(OPERATION))).unwrap();
        let lines = Vec::from_iter(list.lines());
        assert_eq!(
            (lines.len(), &lines[..200]),
            (
                230,
                &Vec::from_iter(losses(&unreadable).iter().map(|loss| &**loss))[..]
            )
        );
    });
}
