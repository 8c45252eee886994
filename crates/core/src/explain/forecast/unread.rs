//! What a command could not read, and what it assumes instead.

use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
pub struct Unread {
    pub resource: &'static str,
    pub cause: String,
    pub assumed: &'static str,
}
