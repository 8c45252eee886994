//! The current objects, and a log of all changes. An object's version is the position of its last change.

use std::sync::LazyLock;

use jiff::Timestamp;

use super::Denial;
use super::files::Disks;
use super::movers::Movers;
use reseat_core::world::views::{Claim, Object, View, Volume};
use reseat_core::world::{Kind, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Author {
    #[default]
    Kubernetes,
    Person,
    Reseat(Write),
    Agent,
}

/// The origin of one of reseat's writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Write {
    pub process: usize,
    pub leading_since: Timestamp,
    pub effect: &'static str,
    /// The revision at which the decision started. All of its fresh reads are later.
    pub since: usize,
}

pub struct Entry {
    pub kind: Kind,
    pub name: Text,
    pub old: Option<Object>,
    pub new: Option<Object>,
    pub author: Author,
    pub at: Timestamp,
}

impl Entry {
    pub fn sides<V: View>(&self) -> (Option<&V>, Option<&V>) {
        (
            self.old.as_ref().and_then(V::within),
            self.new.as_ref().and_then(V::within),
        )
    }

    /// The object, if this is the change that began its deletion.
    pub fn newly_deleted<V: View>(&self) -> Option<&V> {
        let (old, new) = self.sides::<V>();
        old.filter(|old| !old.meta().deleting && new.is_none_or(|new| new.meta().deleting))
    }
}

#[derive(Default)]
pub struct Store {
    pub log: Vec<Entry>,
    pub now: Timestamp,
    /// The author of the next changes.
    pub author: Author,
    pub denial: Option<Denial>,
    pub(super) are_claims_applied: bool,
    pub disks: Disks,
    pub movers: Movers,
    objects: [Vec<Object>; Kind::ALL.len()],
    changed_at: [usize; Kind::ALL.len()],
}

impl Store {
    pub fn revision(&self) -> usize {
        self.log.len()
    }

    pub fn changed_at(&self, kind: Kind) -> usize {
        self.changed_at[kind as usize]
    }

    pub fn objects(&self, kind: Kind) -> &[Object] {
        &self.objects[kind as usize]
    }

    pub fn object(&self, kind: Kind, name: &str) -> Option<&Object> {
        self.objects(kind)
            .iter()
            .find(|object| object.meta().name == name)
    }

    pub fn all<V: View>(&self) -> impl Iterator<Item = &V> {
        self.objects(V::KIND).iter().filter_map(V::within)
    }

    pub fn get<V: View>(&self, name: &str) -> Option<&V> {
        self.all::<V>().find(|view| view.meta().name == name)
    }

    pub fn volume_of(&self, claim: &Claim) -> Option<&Volume> {
        self.all::<Volume>().find(|pv| pv.is_bound_to(claim))
    }

    /// Whether `test` passed at any revision from `since` on. It gets None while the object is absent.
    pub fn ever<V: View>(
        &self,
        name: &str,
        since: usize,
        test: impl Fn(Option<&V>) -> bool,
    ) -> bool {
        let mut changes = self.log[since..]
            .iter()
            .filter(|entry| entry.kind == V::KIND && entry.name == name);
        test(self.get(name)) || changes.any(|change| test(change.sides().0))
    }

    /// The time as Kubernetes records it.
    pub fn whole_second(&self) -> Timestamp {
        Timestamp::constant(self.now.as_second(), 0)
    }

    /// Creates or updates an object. As in the API server, an update that changes nothing is no change.
    pub fn put(&mut self, object: impl Into<Object>) {
        let mut new: Object = object.into();
        let (kind, name) = (new.kind(), new.meta().name.clone());
        let (version, created) = (self.revision() + 1, self.whole_second());
        let objects = &mut self.objects[kind as usize];
        let place = objects.iter().position(|object| object.meta().name == name);
        if place.is_some_and(|place| objects[place] == new) {
            return;
        }
        let meta = new.meta_mut();
        meta.version = version as u64;
        let old = match place {
            Some(place) => Some(std::mem::replace(&mut objects[place], new.clone())),
            None => {
                (meta.uid, meta.created) = (uid(version), created);
                objects.push(new.clone());
                None
            }
        };
        self.record(kind, name, old, Some(new));
    }

    pub fn remove(&mut self, kind: Kind, name: &str) {
        let objects = &mut self.objects[kind as usize];
        if let Some(place) = objects.iter().position(|object| object.meta().name == name) {
            let old = objects.remove(place);
            self.record(kind, old.meta().name.clone(), Some(old), None);
        }
    }

    fn record(&mut self, kind: Kind, name: Text, old: Option<Object>, new: Option<Object>) {
        let (author, at) = (self.author, self.now);
        let entry = Entry {
            kind,
            name,
            old,
            new,
            author,
            at,
        };
        self.update_disks(&entry);
        self.log.push(entry);
        self.changed_at[kind as usize] = self.revision();
    }
}

/// An object's UID is the revision that created it, which makes a journal easier to read.
fn uid(revision: usize) -> Text {
    fn make(revision: usize) -> Text {
        Text::from(&format!("u{revision}"))
    }
    static READY_MADE: LazyLock<Vec<Text>> = LazyLock::new(|| (0..1024).map(make).collect());
    READY_MADE
        .get(revision)
        .cloned()
        .unwrap_or_else(|| make(revision))
}
