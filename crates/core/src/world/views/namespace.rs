//! The view of a namespace, which tells it from a later one of the same name.

use serde::Deserialize;

use super::Meta;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Namespace {
    #[serde(rename = "metadata")]
    pub meta: Meta,
}
