//! What a run is judged by: the state it ends in, what was deleted, and what never happened.

use super::*;
use crate::hand_over::HAND_OVER;

pub const KINDS: [Kind; 6] = [POD, CLAIM, VOLUME, OPERATION, POLICY, PDB];

pub struct Witness<'a> {
    history: &'a History,
    before: World,
    /// How many changes of the history were before its time.
    earlier: usize,
}

impl<'a> Witness<'a> {
    pub fn from_now_on(history: &'a History) -> Self {
        Self {
            earlier: history.changes().len(),
            before: history.latest(),
            history,
        }
    }

    /// A line for each object, free of all that differs between two fixtures.
    pub fn state(&self) -> Vec<String> {
        let world = self.history.latest();
        let objects = KINDS.iter().flat_map(|&kind| world.all(kind));
        let mut lines: Vec<_> = objects.map(|it| self.describe(it)).collect();
        lines.sort();
        lines
    }

    fn describe(&self, it: &Value) -> String {
        let keys = |pointer| -> Vec<&String> {
            let map = it.pointer(pointer).and_then(Value::as_object).into_iter();
            let keys = map.flatten().map(|(key, _)| key);
            // Only a claim that is slow to bind gets a nudge.
            keys.filter(|key| key.contains("reseat.dev/") && *key != HAND_OVER)
                .collect()
        };
        let (spec, status) = (&it["spec"], &it["status"]);
        let facts = match Kind::of(it) {
            POD => json!([it["metadata"]["labels"]["app"], it.is_ready()]),
            CLAIM => json!([it.name(), self.before.named(VOLUME, it.volume()).is_some()]),
            VOLUME => json!([
                spec["claimRef"]["name"],
                spec["persistentVolumeReclaimPolicy"],
            ]),
            OPERATION => json!([spec["action"], spec["trigger"], it.reason()]),
            POLICY => json!([status["slots"], status["availableReplicas"]]),
            _ => json!(it.name()),
        };
        format!(
            "{} {} {} {facts} {:?} {:?} {}",
            if self.is_old(it) { "old" } else { "new" },
            it.text("/kind"),
            it.phase(),
            keys("/metadata/labels"),
            keys("/metadata/annotations"),
            it["metadata"]["finalizers"],
        )
    }

    /// Fails unless exactly these objects were deleted, in a safe order and within the budget.
    pub fn assert_safe(&self, deletes: &[&str]) {
        let mut world = self.before.clone();
        let mut deleted = Vec::new();
        for change in &self.history.changes()[self.earlier..] {
            world.apply(change);
            let it = &*change.object;
            if change.deleted {
                deleted.push(format!("{} {}", it.text("/kind"), rig::lasting(it.name())));
            }
            let is_a_replicas = it.label(MOVER).is_none() && Kind::of(it) != VOLUME;
            if is_a_replicas && (change.deleted || it.is_terminating()) {
                self.assert_may_go(it, &world);
            }
        }
        deleted.sort();
        assert_eq!(deleted, deletes);
    }

    fn is_old(&self, it: &Value) -> bool {
        (self.before.at(&it.path())).is_some_and(|old| old.uid() == it.uid())
    }

    fn assert_may_go(&self, it: &Value, world: &World) {
        let mut operations = world.all(OPERATION);
        let Some(operation) =
            operations.find(|it| ["Removing", "RollingBack"].contains(&it.phase()))
        else {
            let is_replica = it.label("app") == Some("db");
            return assert!(!is_replica, "{} went without a commit", it.name());
        };
        let mut others = operations.filter(|it| !it.text("/status/committedAt").is_empty());
        assert!(
            others.all(|it| it.phase() == "Succeeded"),
            "two went at once"
        );
        let slots = world.named(POLICY, "db").unwrap().items("/status/slots");
        let needs_slot = !operation.text("/spec/podUID").is_empty();
        assert!(!needs_slot || slots.iter().any(|slot| slot["uid"] == operation.uid()));
        if Kind::of(it) == CLAIM {
            let volume = world.named(VOLUME, it.volume()).unwrap();
            let policy = volume.text("/spec/persistentVolumeReclaimPolicy");
            return assert_eq!(policy, "Retain", "{} went unkept", it.name());
        }
        for pin in operation.items("/status/claims") {
            let mut claims = world.all(CLAIM);
            let stays = claims.any(|it| it.uid() == pin["uid"] && !it.is_terminating());
            assert!(!stays, "{} went before {}", it.name(), pin["name"]);
        }
    }
}

/// Fails if reseat deleted, evicted or took a finalizer off anything by its name alone.
pub fn assert_pinned(proxy: &Proxy) {
    for call in proxy.writes() {
        let uid = match (&*call.method, &*call.resource) {
            ("DELETE", _) => "/preconditions/uid",
            (_, "pods/eviction") => "/deleteOptions/preconditions/uid",
            ("PATCH", _) if call.sets("/metadata/finalizers").is_some() => "/metadata/uid",
            _ => continue,
        };
        assert!(!call.body.text(uid).is_empty(), "no UID in {call:?}");
    }
}
