//! Checks the docs against the repository and the binary.

mod console;
mod links;
mod situations;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The files beneath a folder of the repository.
fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(root().join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(path)
            } else {
                vec![path]
            }
        })
        .collect()
}

#[test]
fn the_reference_has_every_reason_and_key() {
    let (reference, reasons) = (read("docs/reference.md"), read("crates/api/src/reason.rs"));
    let (_, reasons) = reasons.split_once("\nreasons! {").unwrap();
    let (reasons, _) = reasons.split_once('}').unwrap();
    let reasons = (reasons.lines())
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.starts_with(char::is_uppercase));
    let keys = read("crates/api/src/keys.rs");
    let keys = (keys.split('"')).filter_map(|text| text.strip_prefix("reseat.dev/"));
    let missing: Vec<_> = (reasons.chain(keys))
        .filter(|name| !name.is_empty())
        .filter(|name| {
            !["`", "/"]
                .iter()
                .any(|start| reference.contains(&format!("{start}{name}`")))
        })
        .collect();
    assert!(missing.is_empty(), "not in the reference: {missing:?}");
}
