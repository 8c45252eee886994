//! The write that a Kubernetes controller makes in one step.

use reseat_core::world::views::{Object, View};
use reseat_core::world::{Kind, Text};

pub enum ControllerWrite {
    Put(Object),
    Delete(Kind, Text),
    Remove(Kind, Text),
}

pub fn put(object: impl Into<Object>) -> Option<ControllerWrite> {
    Some(ControllerWrite::Put(object.into()))
}

pub fn remove<V: View>(view: &V) -> Option<ControllerWrite> {
    Some(ControllerWrite::Remove(V::KIND, view.meta().name.clone()))
}
