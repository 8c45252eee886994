//! A fresh read, as data.

use super::views::{Owner, View};
use super::{Kind, Probe, Text};
use reseat_api::Selector;

/// Something to read afresh from the API server. An empty namespace is the whole cluster.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    One(Kind, Text, Text),
    /// Like `One`, but later than the read that brought this UID to light. A decision makes equal
    /// reads only once, and those of one batch in any order.
    After(Text, Kind, Text, Text),
    All(Kind, Text),
    Selected(Kind, Text, Selector),
    Scale(Text, Owner),
    Probe(Probe),
}

impl Read {
    pub fn one(kind: Kind, namespace: &str, name: &str) -> Self {
        Self::One(kind, namespace.into(), name.into())
    }

    pub fn all(kind: Kind, namespace: &str) -> Self {
        Self::All(kind, namespace.into())
    }

    pub fn of<V: View>(view: &V) -> Self {
        Self::one(V::KIND, &view.meta().namespace, &view.meta().name)
    }
}
