//! The view of a namespace. Its UID distinguishes it from a later namespace with the same name.

use serde::Deserialize;

use super::Meta;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Namespace {
    #[serde(rename = "metadata")]
    pub meta: Meta,
}
