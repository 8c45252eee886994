//! Records what a decision looks up in the [`World`](super::World).
//!
//! The driver derives two things from that: what to read again before a write, and which changes must
//! queue the key again. A lookup by name and a scan of one namespace are read again. A scan of the
//! whole cluster is only watched, unless the decision calls [`require_fresh`].

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::views::Meta;
use super::{Kind, Read};

/// More objects of one kind than this are read as one list.
const MOST_NAMES: usize = 32;

thread_local! {
    static LOG: RefCell<Option<Log>> = const { RefCell::new(None) };
}

/// A set of objects whose changes a decision can subscribe to.
#[derive(Hash)]
pub enum Topic<'a> {
    /// The object of this kind, namespace and name.
    Name(Kind, &'a str, &'a str),
    /// All objects of this kind in a namespace, or with an empty one in the cluster.
    Any(Kind, &'a str),
    /// Those in a namespace that have this label and value.
    Label(Kind, &'a str, &'a str, &'a str),
    /// Those that refer to this namespace and name: pods and PVs to a PVC, operations to a pod.
    RefersTo(Kind, &'a str, &'a str),
    /// The operation with this UID.
    Operation(&'a str),
    /// The pods and PVCs that the operation with this UID has created.
    MoversOf(&'a str),
    /// The operations of the policy with this namespace and name.
    OperationsOf(&'a str, &'a str),
    /// The specs of a namespace's policies, and whether its pods are cached.
    Scope(&'a str),
    /// The specs of all policies.
    PolicySpecs,
}

impl Topic<'_> {
    pub fn id(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    fn of(read: &Read) -> Option<Topic<'_>> {
        Some(match read {
            Read::One(kind, namespace, name) => Topic::Name(*kind, namespace, name),
            Read::All(kind, namespace) => Topic::Any(*kind, namespace),
            Read::Selected(kind, namespace, selector) => (selector.match_labels.iter().next())
                .map_or(Topic::Any(*kind, namespace), |(key, value)| {
                    Topic::Label(*kind, namespace, key, value)
                }),
            Read::Scale(..) | Read::Probe(_) => return None,
        })
    }
}

/// What one decision depends on.
pub struct Lookups {
    /// The reads that confirm it.
    pub reads: Vec<Read>,
    /// What no watch covers, so that even a wait has to ask again.
    pub polls: Vec<Read>,
    /// The ids of its [`Topic`]s.
    pub topics: Vec<u64>,
}

#[derive(Default)]
struct Log {
    fresh: Reads,
    watched: Reads,
    polls: Reads,
    topics: Vec<u64>,
    /// Set inside [`cached`].
    is_cache_enough: bool,
}

#[derive(Default)]
struct Reads(Vec<Read>);

impl Reads {
    fn add(&mut self, read: &Read) {
        if let Read::All(kind, namespace) = read {
            self.0
                .retain(|other| other == read || !other.is_within(*kind, namespace));
        }
        let is_covered = |other: &Read| {
            other == read
                || matches!(other, Read::All(kind, namespace) if read.is_within(*kind, namespace))
        };
        if !self.0.iter().any(is_covered) {
            self.0.push(read.clone());
        }
    }

    fn add_name(&mut self, kind: Kind, namespace: &str, name: &str, found: Option<&Meta>) {
        let alike = || self.0.iter().filter(|read| read.is_within(kind, namespace));
        let covers = |read: &Read| match read {
            Read::One(.., other) => other == name,
            Read::Selected(.., selector) => found.is_some_and(|meta| meta.matches(selector)),
            _ => true,
        };
        if name.is_empty() || alike().any(covers) {
            return;
        }
        match alike().count() < MOST_NAMES {
            true => self.0.push(Read::one(kind, namespace, name)),
            false => self.add(&Read::all(kind, namespace)),
        }
    }
}

fn log(write: impl FnOnce(&mut Log)) {
    LOG.with_borrow_mut(|log| log.as_mut().map(write));
}

pub fn record<T>(decide: impl FnOnce() -> T) -> (T, Lookups) {
    let outer = LOG.replace(Some(Log::default()));
    let result = decide();
    let log = LOG.replace(outer).unwrap_or_default();
    let mut topics = log.topics;
    topics.extend((log.watched.0.iter().filter_map(Topic::of)).map(|topic| topic.id()));
    topics.sort_unstable();
    topics.dedup();
    let lookups = Lookups {
        reads: log.fresh.0,
        polls: log.polls.0,
        topics,
    };
    (result, lookups)
}

/// What `look` looks up is watched, but not read again. Use it where an outdated answer does no harm.
pub fn cached<T>(look: impl FnOnce() -> T) -> T {
    let mut outer = false;
    log(|log| outer = std::mem::replace(&mut log.is_cache_enough, true));
    let result = look();
    log(|log| log.is_cache_enough = outer);
    result
}

/// Adds a read that the lookups do not imply, such as a list that proves that no other object exists.
pub fn require_fresh(read: impl FnOnce() -> Read) {
    log(|log| {
        if !log.is_cache_enough {
            log.fresh.add(&read());
        }
    });
}

/// Adds a read that is made even if the decision is to wait.
pub fn poll(read: impl FnOnce() -> Read) {
    log(|log| log.polls.add(&read()));
}

pub(super) fn watch(topic: Topic) {
    log(|log| log.topics.push(topic.id()));
}

pub(super) fn name(kind: Kind, namespace: &str, name: &str, found: Option<&Meta>) {
    log(|log| log.watched.add_name(kind, namespace, name, found));
    reread(kind, namespace, name, found);
}

/// For an object that a topic already covers.
pub(super) fn reread(kind: Kind, namespace: &str, name: &str, found: Option<&Meta>) {
    log(|log| {
        if !log.is_cache_enough {
            log.fresh.add_name(kind, namespace, name, found);
        }
    });
}

pub(super) fn scan(read: impl Fn() -> Read) {
    log(|log| log.watched.add(&read()));
    require_fresh(read);
}
