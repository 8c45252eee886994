//! The cluster from the start of a decision until its write.

use crate::model::Store;
use reseat_core::world::Text;
use reseat_core::world::views::{Node, Pod, View};

#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub store: &'a Store,
    pub since: usize,
}

impl Window<'_> {
    pub fn saw<V: View>(self, name: &str, test: impl Fn(&V) -> bool) -> bool {
        self.store
            .ever(name, self.since, |view| view.is_some_and(&test))
    }

    /// Whether it was ever absent, or on its way out.
    pub fn saw_none<V: View>(self, name: &str) -> bool {
        (self.store).ever(name, self.since, |view: Option<&V>| {
            view.is_none_or(|it| it.meta().deleting)
        })
    }

    /// Whether it was there, and passed `test`, at every moment.
    pub fn always<V: View>(self, name: &str, test: impl Fn(&V) -> bool) -> bool {
        !(self.store).ever(name, self.since, |view| !view.is_some_and(&test))
    }

    /// Whether it was healthy throughout, or unready only for its gate.
    pub fn always_up(self, pod: &str) -> bool {
        self.always(pod, |it: &Pod| {
            let is_on = |node: &Text| self.always(node, |it: &Node| it.ready);
            it.containers_ready
                && !it.meta.deleting
                && it.node.as_ref().is_some_and(is_on)
                && (it.ready_since.is_some() || it.gate_open == Some(false))
        })
    }

    pub fn saw_ready(self, pod: &str) -> bool {
        self.saw(pod, |it: &Pod| {
            it.ready_since.is_some() && !it.meta.deleting
        })
    }

    pub fn saw_serving(self, pod: &str) -> bool {
        let is_up = |node: &Text| self.saw(node, |it: &Node| it.ready);
        self.saw(pod, |it: &Pod| {
            it.ready_since.is_some()
                && !it.meta.deleting
                && it.gate_open != Some(false)
                && it.node.as_ref().is_some_and(is_up)
        })
    }
}
