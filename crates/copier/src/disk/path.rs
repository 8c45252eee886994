//! Paths within a volume: names joined by slashes, and empty for the root.

use crate::failure::{Failure, Result};
use reseat_api::mover::Cause;

pub const LOST_AND_FOUND: &[u8] = b"lost+found";
pub const DEEPEST: usize = 500;
const LONGEST: usize = 16 << 10;

pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    match folder {
        [] => name.into(),
        _ => [folder, b"/", name].concat(),
    }
}

/// The folder and the name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    match path.iter().rposition(|byte| *byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (b"", path),
    }
}

pub fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    (path.split(|byte| *byte == b'/')).filter(move |_| !path.is_empty())
}

/// Passes only a path whose every name is one step down.
pub fn check(path: &[u8]) -> Result {
    if path.len() > LONGEST || names(path).count() > DEEPEST {
        let predicate = format!("lies deeper than {DEEPEST} folders or {LONGEST} bytes");
        return Err(Failure::of_file(Cause::Unwritable, predicate));
    }
    if path.contains(&0) || names(path).any(|name| matches!(name, b"" | b"." | b"..")) {
        return Err(Failure::protocol(format!("the path {}", shown(path))));
    }
    Ok(())
}

/// In quotes, with escapes for whatever is not plain text. A long path loses its start.
pub fn shown(path: &[u8]) -> String {
    let mut text = String::new();
    for chunk in path[path.len().saturating_sub(1000)..].utf8_chunks() {
        text.extend(chunk.valid().escape_debug());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    match text.ceil_char_boundary(text.len().saturating_sub(400)) {
        0 => format!("\"{text}\""),
        start => format!("\"...{}\"", &text[start..]),
    }
}
