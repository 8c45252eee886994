//! Paths within a volume: names joined by slashes, and empty for the root.

use std::collections::HashSet;

use super::hash::Hash;
use crate::failure::{Failure, Result};
use reseat_api::mover::Cause;

pub const LOST_AND_FOUND: &[u8] = b"lost+found";
pub const MAX_DEPTH: usize = 500;
const MAX_LENGTH: usize = 16 << 10;

pub fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    match folder {
        [] => name.into(),
        _ => [folder, b"/", name].concat(),
    }
}

/// Splits a path into its parent folder and its last name.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    match path.iter().rposition(|byte| *byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (b"", path),
    }
}

pub fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    (path.split(|byte| *byte == b'/')).filter(move |_| !path.is_empty())
}

/// Rejects a path that is too long, or that has a NUL byte or an empty, `.` or `..` component.
pub fn check(path: &[u8]) -> Result {
    if path.len() > MAX_LENGTH || names(path).count() > MAX_DEPTH {
        let predicate =
            format!("has a path of more than {MAX_DEPTH} folders or {MAX_LENGTH} bytes");
        return Err(Failure::of_file(Cause::Unwritable, predicate));
    }
    if path.contains(&0) || names(path).any(|name| matches!(name, b"" | b"." | b"..")) {
        return Err(Failure::protocol(format!("the path {}", shown(path))));
    }
    Ok(())
}

/// Whether the path, or a folder that it is in, is one of `paths`.
pub fn is_within(paths: &HashSet<Hash>, mut path: &[u8]) -> bool {
    while !paths.is_empty() && !path.is_empty() {
        if paths.contains(&Hash::of(&[path])) {
            return true;
        }
        path = split(path).0;
    }
    false
}

pub fn escaped(path: &[u8]) -> String {
    let mut text = String::new();
    for chunk in path.utf8_chunks() {
        text.extend(chunk.valid().escape_debug());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// Escaped, and truncated at the start if it is long.
pub fn shortened(path: &[u8]) -> String {
    let text = escaped(path);
    match text.ceil_char_boundary(text.len().saturating_sub(400)) {
        0 => text,
        start => format!("...{}", &text[start..]),
    }
}

/// For a message.
pub fn shown(path: &[u8]) -> String {
    format!("\"{}\"", shortened(path))
}
