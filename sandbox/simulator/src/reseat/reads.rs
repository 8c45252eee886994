//! Watch events and fresh reads, stored in a real [`World`] the way the cache stores them.

use crate::model::{Entry, Store};
use reseat_core::world::views::Object;
use reseat_core::world::{Change, Kind, Read, Text, World};

pub fn deliver(world: &mut World, entry: &Entry, revision: usize) -> Option<Change> {
    let at = revision as u64;
    let change = match (&entry.old, &entry.new) {
        (_, Some(new)) => world.put(new.clone()),
        (Some(old), None) => world.remove(entry.kind, &old.meta().namespace, &entry.name, at),
        (None, None) => None,
    };
    complete(world, entry.kind, "", at);
    change
}

pub fn read(
    world: &mut World,
    store: &Store,
    read: &Read,
    mut changed: impl FnMut(&World, Change),
) {
    let at = store.revision() as u64;
    let (kind, namespace, name) = match read {
        Read::One(kind, namespace, name) => (*kind, namespace, Some(name)),
        Read::All(kind, namespace) | Read::Selected(kind, namespace, _) => (*kind, namespace, None),
        Read::Probe(probe) => return world.record(probe, store.answer(probe), store.now),
        Read::Scale(..) => unreachable!("every pod of the model belongs to a StatefulSet"),
    };
    // A pod that was cached as selected is read by its name if the list lacks it.
    let is_read = |object: &&Object| match read {
        Read::Selected(.., selector) => {
            let cached = world.object(kind, namespace, &object.meta().name);
            cached
                .into_iter()
                .chain([*object])
                .any(|side| side.meta().matches(selector))
        }
        _ => name.is_none_or(|name| object.meta().name == *name),
    };
    let objects: Vec<&Object> = store.objects(kind).iter().filter(is_read).collect();
    for object in objects {
        if let Some(change) = world.edit(kind, |table| table.put(object.clone(), at)) {
            changed(world, change);
        }
    }
    let is_absent = |name: &&Text| store.object(kind, name).is_none();
    let absent: Vec<Text> = match name {
        Some(name) => Some(name).filter(is_absent).into_iter().cloned().collect(),
        None => (world
            .objects(kind, namespace)
            .map(|object| &object.meta().name))
        .filter(is_absent)
        .cloned()
        .collect(),
    };
    for name in absent {
        if let Some(change) = world.remove(kind, namespace, &name, at) {
            changed(world, change);
        }
    }
    if matches!(read, Read::All(..)) {
        complete(world, kind, namespace, at);
    }
}

/// The world of a process that has just started.
pub fn list_everything(store: &Store) -> World {
    let mut world = World::default();
    world.leading_since = store.now;
    for kind in Kind::ALL {
        for object in store.objects(kind) {
            world.put(object.clone());
        }
        complete(&mut world, kind, "", store.revision() as u64);
    }
    world
}

fn complete(world: &mut World, kind: Kind, namespace: &str, at: u64) {
    world.edit(kind, |table| {
        table.complete(namespace, at);
        None
    });
}
