//! The one write that a controller of Kubernetes makes in a step.

use reseat_core::world::views::{Object, View};
use reseat_core::world::{Kind, Text};

pub enum Move {
    Put(Object),
    Delete(Kind, Text),
    Remove(Kind, Text),
}

pub fn put(object: impl Into<Object>) -> Option<Move> {
    Some(Move::Put(object.into()))
}

pub fn remove<V: View>(view: &V) -> Option<Move> {
    Some(Move::Remove(V::KIND, view.meta().name.clone()))
}
