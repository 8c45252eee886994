//! Which machine a PV's data was written on, for the PVs whose Node has since gone or
//! become another machine. Writing that on every PV beforehand would cost a write for each.

use std::collections::BTreeMap;

use super::views::{Node, Object, View, Volume};
use super::{Change, Table, Text};

/// By the PV's UID.
#[derive(Clone, Debug, Default)]
pub struct FormerMachines(BTreeMap<Text, Text>);

impl FormerMachines {
    pub fn of(&self, volume: &Volume) -> Option<&str> {
        self.0.get(&volume.meta.uid).map(|machine| &**machine)
    }

    pub fn follow(&mut self, change: &Change, volumes: &Table) {
        let new = change.new.as_ref();
        match &change.old {
            Some(Object::Node(old)) => {
                let new = new.and_then(Node::within);
                let is_same =
                    |new: &Node| new.meta.uid == old.meta.uid && new.is_machine(&old.machine());
                if !new.is_some_and(is_same) {
                    self.note_departure(old, volumes);
                }
            }
            Some(Object::Volume(old)) => {
                let is_same =
                    |new: &Volume| new.meta.uid == old.meta.uid && new.claim_uid().is_some();
                if !new.and_then(Volume::within).is_some_and(is_same) {
                    self.0.remove(&old.meta.uid);
                }
            }
            _ => {}
        }
    }

    fn note_departure(&mut self, node: &Node, volumes: &Table) {
        let machine = Text::from(&node.machine());
        for volume in volumes.iter("").filter_map(Volume::within) {
            if volume.claim_uid().is_some()
                && volume.host.as_ref().is_some_and(|host| host.is(node))
            {
                (self.0.entry(volume.meta.uid.clone())).or_insert(machine.clone());
            }
        }
    }
}
