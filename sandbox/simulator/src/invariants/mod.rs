//! Checks reseat's promises against the model's state after every step. No check calls a decision function.
//!
//! A read and a write are two requests, so the state can change between them. If a write's precondition does
//! not cover a condition, that condition must hold at some moment between the start of the decision and the
//! write.

mod actions;
mod binding;
mod budget;
mod commit;
mod convergence;
mod copies;
mod data;
mod deadline;
mod expansion;
mod hand_over;
mod in_place;
mod moves;
mod replica;
mod roles;
mod rolls;
mod sizes;
mod storage;
mod window;

pub use convergence::check_converged;
pub use deadline::check_overdue_moves_roll_back;
pub use hand_over::check_denied_operation_rolls_back;
pub use replica::check_no_drain_while_peers_are_down;
pub use roles::check_no_primary_holds_a_slot;

use jiff::Timestamp;

use super::model::{Author, Cluster, Entry};
use super::story::Story;
use reseat_core::world::{Kind, Text};

#[derive(Debug)]
pub struct Violation {
    pub promise: &'static str,
    pub detail: String,
}

pub fn require(holds: bool, promise: &'static str, detail: impl ToString) -> Result<(), Violation> {
    match holds {
        true => Ok(()),
        false => Err(Violation {
            promise,
            detail: detail.to_string(),
        }),
    }
}

#[derive(Default)]
pub struct Checker {
    /// The revision up to which the log has been checked.
    checked: usize,
    commands_checked: usize,
    commits: Vec<commit::Commit>,
    disks: Vec<data::Disk>,
    replicas: replica::Replicas,
    on_other_machine: Vec<storage::OnOtherMachine>,
    expected: Vec<moves::ExpectedData>,
    bindings: Vec<binding::ExpectedBinding>,
    /// The UIDs of the PVs of moves that found a PV not empty.
    found_not_empty: Vec<String>,
    /// When each node was first deleted or out of service.
    first_lost: Vec<(Text, Timestamp)>,
}

impl Checker {
    pub fn check(&mut self, cluster: &Cluster, story: &mut Story) -> Result<(), Violation> {
        while let Some(entry) = cluster.store.log.get(self.checked) {
            self.checked += 1;
            self.check_entry(cluster, entry, story)?;
        }
        self.check_commands(cluster, story)
    }

    fn check_entry(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        self.replicas.check(cluster, entry, self.checked, story)?;
        self.check_storage(cluster, entry, story)?;
        self.check_moves(cluster, entry, story)?;
        self.check_binding(&cluster.store, entry, story)?;
        self.check_copies(entry, story)?;
        deadline::check(&cluster.store, entry, story)?;
        expansion::check(cluster, entry, story)?;
        sizes::check(cluster, entry, story)?;
        let is_made_by_a_move =
            (entry.old.as_ref()).is_some_and(|object| object.meta().mover_of().is_some());
        match (entry.kind, entry.author) {
            (_, Author::Reseat(_)) if is_made_by_a_move => {}
            (Kind::Policy, _) => budget::check_slots(entry)?,
            (Kind::Node, _) => self.note_node(entry),
            (Kind::Operation, Author::Reseat(write)) => {
                self.check_operation(cluster, entry, write, story)?
            }
            (Kind::Pod, Author::Reseat(write)) => {
                self.check_pod_removal(cluster, entry, write, story)?
            }
            (Kind::Claim, Author::Reseat(_)) => self.check_claim_deletion(cluster, entry, story)?,
            (Kind::Pod, _) => self.note_mounts(cluster, entry, story)?,
            (Kind::Volume, _) => self.check_volume(cluster, entry, story)?,
            _ => {}
        }
        Ok(())
    }
}
