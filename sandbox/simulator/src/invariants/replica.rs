//! Checks when an operation may succeed, give up, or stop keeping a PV.

use super::window::Window;
use super::{Violation, require};
use crate::model::{Author, Cluster, Entry, KEEP_FOR, NAMES, Store};
use crate::story::Story;
use reseat_api::{Action, Duration, HookPoint, HookStatus, Phase, keys};
use reseat_core::world::views::{Claim, Node, Operation, Pod, StatefulSet, Volume};
use reseat_core::world::{Kind, Text};

const SETTLED: &str = "Succeeded means that the replica settled";
const ABSENCE: &str = "a briefly missing owner or policy ends no operation";
const NEEDED: &str = "a PV is kept until a successor has settled";
const DRAINS: &str = "no pod stays out of traffic while its peers are down";

#[derive(Default)]
pub struct Replicas(Vec<Commit>);

struct Commit {
    operation: Operation,
    revision: usize,
    /// The other replicas that were Ready throughout the decision to commit.
    peers: Vec<usize>,
}

fn is_ready(pod: Option<&Pod>) -> bool {
    pod.is_some_and(|pod| pod.ready_since.is_some() && !pod.meta.deleting)
}

fn ordinal_of(operation: &Operation) -> usize {
    // An operation on a PVC whose StatefulSet is gone names no pod.
    let spec = &operation.spec;
    let is_own =
        |name: &Text| *name == spec.pod || (spec.claims.iter()).any(|pvc| pvc.ends_with(&**name));
    let ordinal = NAMES.pods.iter().position(is_own);
    ordinal.expect("the model has no other pods")
}

fn is_unwanted(set: Option<&StatefulSet>, ordinal: usize) -> bool {
    set.is_none_or(|set| set.meta.deleting || set.ordinals.len() <= ordinal)
}

/// Whether a change that passes `test` was made at least `time` ago.
fn happened_at_least(store: &Store, time: Duration, test: impl Fn(&Entry) -> bool) -> bool {
    (store.log.iter()).any(|entry| time.after(entry.at) <= store.now && test(entry))
}

fn removes_replica(entry: &Entry, ordinal: usize) -> bool {
    entry.kind == Kind::StatefulSet && is_unwanted(entry.sides().1, ordinal)
}

impl Replicas {
    pub fn check(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        revision: usize,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (Author::Reseat(write), store) = (entry.author, &cluster.store) else {
            return Ok(());
        };
        if let (Some(old), Some(new)) = entry.sides::<Volume>() {
            let is_kept = |pv: &Volume| pv.meta.annotations.has(keys::ORIGINAL_POLICY);
            let expires =
                is_kept(old) && !is_kept(new) && new.meta.annotations.has(keys::KEEP_UNTIL);
            let displaced = |commit: &&Commit| {
                let mut pins = commit.operation.status.claims.iter();
                pins.any(|pin| new.claim_uid() == Some(&pin.uid))
            };
            let commit = self.0.iter().rfind(displaced).filter(|_| expires);
            return commit.map_or(Ok(()), |commit| {
                commit.check_expiry(cluster, write.since, revision, story)
            });
        }
        let (Some(old), Some(new)) = entry.sides::<Operation>() else {
            return Ok(());
        };
        if old.status.absent_since.is_some() && new.status.absent_since.is_none() && new.is_open() {
            story.note("continued after an absence", revision);
        }
        match new.phase() {
            phase if phase == old.phase() => Ok(()),
            Phase::Removing => {
                let is_up = |ordinal: &usize| {
                    let is_down = |pod: Option<&Pod>| {
                        let node = pod.and_then(|pod| pod.node.as_ref());
                        let is_off = |node: Option<&Node>| node.is_none_or(|node| !node.ready);
                        !is_ready(pod)
                            || pod
                                .is_some_and(|pod| pod.meta.owner.is_none() || pod.is_gate_closed())
                            || node.is_none_or(|node| store.ever(node, write.since, is_off))
                    };
                    *ordinal != ordinal_of(new)
                        && !store.ever(&NAMES.pods[*ordinal], write.since, is_down)
                };
                self.0.push(Commit {
                    operation: new.clone(),
                    revision,
                    peers: (0..NAMES.pods.len()).filter(is_up).collect(),
                });
                Ok(())
            }
            Phase::Succeeded => {
                let commit = self
                    .0
                    .iter()
                    .find(|commit| commit.operation.meta.uid == new.meta.uid);
                commit.map_or(Ok(()), |commit| {
                    commit.check_success(cluster, new, write.since)
                })
            }
            Phase::Cancelled | Phase::Refused if old.is_pinned() => check_ending(store, new),
            _ => Ok(()),
        }
    }
}

fn check_ending(store: &Store, operation: &Operation) -> Result<(), Violation> {
    let reason = &*operation.status.reason;
    let removes_owner_or_policy = |entry: &Entry| match entry.kind {
        Kind::Policy => entry.new.is_none(),
        Kind::Pod => (entry.sides::<Pod>().1).is_some_and(|pod| !pod.meta.labels.has("app")),
        _ => removes_replica(entry, ordinal_of(operation)),
    };
    // An operation that has lost its pod or a PVC is refused in any case, with the first reason found.
    let has_no_pod = operation.status.committed_at.is_none()
        && (store.get::<Pod>(&operation.spec.pod))
            .is_none_or(|pod| pod.meta.uid != operation.spec.pod_uid);
    let has_lost_a_claim = operation.status.committed_at.is_none()
        && operation.status.claims.iter().any(|pin| {
            (store.get::<Claim>(&pin.name))
                .is_none_or(|pvc| pvc.meta.uid != pin.uid || pvc.meta.deleting)
        });
    // A request for a pod without an owner is refused, even if a stale cache admitted it at first.
    let had_no_owner = operation.status.committed_at.is_none() && operation.status.owner.is_none();
    require(
        !["NoPolicy", "NoOwnClaims", "NotOwnClaim", "NoSuccessorDue"].contains(&reason)
            || has_no_pod
            || has_lost_a_claim
            || had_no_owner && reason != "NoPolicy"
            || happened_at_least(store, Duration::seconds(60), removes_owner_or_policy),
        ABSENCE,
        format_args!("the operation ended at once as {reason}"),
    )
}

impl Commit {
    /// Whether, at some moment from `since` on, a successor had been Ready for `settleFor` by now.
    fn saw_settled(&self, cluster: &Cluster, since: usize) -> bool {
        let (store, spec) = (&cluster.store, &self.operation.spec);
        let settle_for = Duration::seconds(if cluster.scenario.waits { 5 } else { 0 });
        let name = &NAMES.pods[ordinal_of(&self.operation)];
        store.ever(name, since, |pod: Option<&Pod>| {
            let ready = pod
                .filter(|pod| pod.meta.uid != spec.pod_uid)
                .and_then(|pod| pod.ready_since);
            ready.is_some_and(|at| settle_for.after(at) <= store.now)
        })
    }

    fn check_success(
        &self,
        cluster: &Cluster,
        operation: &Operation,
        since: usize,
    ) -> Result<(), Violation> {
        let store = &cluster.store;
        let is_done_without_pod = operation.spec.pod_uid.is_empty()
            && store.ever(&NAMES.db, since, |set| {
                is_unwanted(set, ordinal_of(operation))
            });
        if self.operation.status.owner.is_none() || is_done_without_pod {
            return Ok(());
        }
        require(
            self.saw_settled(cluster, since),
            SETTLED,
            "no successor had settled",
        )?;
        let needs_approval = cluster.scenario.hook == Some((HookPoint::AfterReady, true));
        require(
            !needs_approval || operation.spec.approves("check"),
            SETTLED,
            "the hook had not passed",
        )?;
        let window = Window { store, since };
        // The peer's own operation took it down, or will repair it and needs this operation's slot.
        let has_own_operation =
            |name: &Text| window.operations_on(name).any(Operation::has_work_left);
        let is_excused = |ordinal: &usize| {
            let name = &NAMES.pods[*ordinal];
            store.ever(name, since, is_ready)
                || store.ever(&NAMES.db, since, |set| is_unwanted(set, *ordinal))
                || has_own_operation(name)
        };
        require(
            operation.spec.approves(keys::BUDGET) || self.peers.iter().all(is_excused),
            SETTLED,
            "a peer had failed since the commit",
        )
    }

    fn check_expiry(
        &self,
        cluster: &Cluster,
        since: usize,
        revision: usize,
        story: &mut Story,
    ) -> Result<(), Violation> {
        let (store, ordinal) = (&cluster.store, ordinal_of(&self.operation));
        // With `keepVolumesFor: 0s`, a PV is retained only for shared storage, and waits for no successor.
        if !cluster.scenario.keeps || self.saw_settled(cluster, self.revision) {
            return Ok(());
        }
        story.note("PV expired without a successor", revision);
        let is_absent = store.ever(&NAMES.db, since, |set| is_unwanted(set, ordinal))
            && store.ever(&NAMES.pods[ordinal], since, |pod: Option<&Pod>| {
                pod.is_none_or(|pod| pod.meta.deleting)
            });

        // A pod in a recreated namespace is not a successor.
        let ends_namespace = |entry: &Entry| entry.kind == Kind::Namespace && entry.new.is_none();
        require(
            happened_at_least(store, KEEP_FOR, ends_namespace)
                || is_absent
                    && happened_at_least(store, KEEP_FOR, |entry| removes_replica(entry, ordinal)),
            NEEDED,
            "no successor had settled, nor been absent for the keep time",
        )
    }
}

/// Checked when the cluster is idle, which may be during `drainFor` or a hold.
pub fn check_no_drain_while_peers_are_down(
    Cluster {
        store, scenario, ..
    }: &Cluster,
    operation: &Operation,
) -> Result<(), Violation> {
    let now = Window {
        store,
        since: store.revision(),
    };
    let is_remedy = operation.spec.action == Action::Restore && !now.always_up(&operation.spec.pod)
        || operation.is_move() && now.saw(&operation.spec.pod, |pod: &Pod| pod.node.is_none());
    // Such an action may be removing the replica from the application right now, so the pod is not fit for
    // traffic. The status asks a person to decide. All other actions have ended in an idle cluster.
    let may_be_in_action = operation.status.reason == "HookOutcomeUnknown"
        && (operation.status.hooks.iter()).any(HookStatus::is_outcome_unknown);
    if operation.phase() != Phase::Draining
        || operation.spec.approves(keys::BUDGET)
        || is_remedy
        || may_be_in_action
    {
        return Ok(());
    }
    let is_down = |ordinal: &usize| {
        *ordinal != ordinal_of(operation)
            && !is_unwanted(store.get(&NAMES.db), *ordinal)
            && !is_ready(store.get(&NAMES.pods[*ordinal]))
    };
    let down = (0..NAMES.pods.len()).filter(is_down).count();
    require(
        down < scenario.max_unavailable,
        DRAINS,
        format_args!("{down} peers are down"),
    )
}
