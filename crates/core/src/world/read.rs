//! A fresh read, as data.

use super::views::{Owner, View};
use super::{Kind, Probe, Text};
use reseat_api::Selector;

/// Something to read from the API server. An empty namespace is the whole cluster.
#[derive(Clone, Debug, PartialEq)]
pub enum Read {
    One(Kind, Text, Text),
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

    /// Whether it reads only objects of this kind and namespace.
    pub(super) fn is_within(&self, kind: Kind, namespace: &str) -> bool {
        match self {
            Self::One(own_kind, own, _)
            | Self::All(own_kind, own)
            | Self::Selected(own_kind, own, _) => *own_kind == kind && own == namespace,
            Self::Scale(..) | Self::Probe(_) => false,
        }
    }

    pub fn of<V: View>(view: &V) -> Self {
        Self::one(V::KIND, &view.meta().namespace, &view.meta().name)
    }
}
