//! The states of the cluster from the start of a decision until its write.

use crate::model::Store;
use reseat_core::world::Text;
use reseat_core::world::views::{Node, Operation, Pod, View};

#[derive(Clone, Copy)]
pub struct Window<'a> {
    pub store: &'a Store,
    pub since: usize,
}

impl<'a> Window<'a> {
    /// Every version that an operation on this replica has had.
    pub fn operations_on(self, pod: &str) -> impl Iterator<Item = &'a Operation> {
        let earlier = self.store.log[self.since..]
            .iter()
            .filter_map(|entry| entry.sides().0);
        (self.store.all::<Operation>().chain(earlier)).filter(move |op| op.spec.pod == pod)
    }

    pub fn saw<V: View>(self, name: &str, test: impl Fn(&V) -> bool) -> bool {
        self.store
            .ever(name, self.since, |view| view.is_some_and(&test))
    }

    /// Whether the object was ever absent or terminating.
    pub fn saw_none<V: View>(self, name: &str) -> bool {
        (self.store).ever(name, self.since, |view: Option<&V>| {
            view.is_none_or(|view| view.meta().deleting)
        })
    }

    /// Whether the object existed and passed `test` at every moment.
    pub fn always<V: View>(self, name: &str, test: impl Fn(&V) -> bool) -> bool {
        !(self.store).ever(name, self.since, |view| !view.is_some_and(&test))
    }

    /// Whether the pod was always healthy, or unready only because of its traffic gate.
    pub fn always_up(self, pod: &str) -> bool {
        self.always(pod, |pod: &Pod| {
            let is_on = |node: &Text| self.always(node, |node: &Node| node.ready);
            pod.containers_ready
                && !pod.meta.deleting
                && pod.node.as_ref().is_some_and(is_on)
                && (pod.ready_since.is_some() || pod.gate_open == Some(false))
        })
    }

    pub fn saw_ready(self, pod: &str) -> bool {
        self.saw(pod, |pod: &Pod| {
            pod.ready_since.is_some() && !pod.meta.deleting
        })
    }

    pub fn saw_serving(self, pod: &str) -> bool {
        let is_up = |node: &Text| self.saw(node, |node: &Node| node.ready);
        self.saw(pod, |pod: &Pod| {
            pod.ready_since.is_some()
                && !pod.meta.deleting
                && pod.gate_open != Some(false)
                && pod.node.as_ref().is_some_and(is_up)
        })
    }
}
