//! The promises, judged after every step from the model's own truth. Nothing here calls a decision
//! or believes a mark that reseat put on a volume.
//!
//! A check and a write are two requests, so no controller can promise that what it checked still
//! holds when its write lands. Where the write's own precondition does not cover a condition, the
//! promise is that it held at some moment between the start of that decision and the write.

mod actions;
mod budget;
mod commit;
mod data;
mod hand_over;
mod in_place;
mod moves;
mod replica;
mod rest;
mod roles;
mod rolls;
mod storage;
mod window;

pub use hand_over::check_denial_leaves_a_way_out;
pub use replica::check_none_drains_in_vain;
pub use rest::check_at_rest;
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
pub struct Judge {
    /// The revision up to which the log has been judged.
    judged: usize,
    commands_judged: usize,
    commits: Vec<commit::Commit>,
    disks: Vec<data::Disk>,
    followed: replica::Followed,
    foreign: Vec<storage::Foreign>,
    owed: Vec<moves::Owed>,
    /// When each node was first deleted or out of service.
    first_lost: Vec<(Text, Timestamp)>,
}

impl Judge {
    pub fn judge(&mut self, cluster: &Cluster, story: &mut Story) -> Result<(), Violation> {
        while let Some(entry) = cluster.store.log.get(self.judged) {
            self.judged += 1;
            self.judge_entry(cluster, entry, story)?;
        }
        self.judge_commands(cluster, story)
    }

    fn judge_entry(
        &mut self,
        cluster: &Cluster,
        entry: &Entry,
        story: &mut Story,
    ) -> Result<(), Violation> {
        self.followed.judge(cluster, entry, self.judged, story)?;
        self.judge_storage(cluster, entry, story)?;
        self.judge_moves(cluster, entry, story)?;
        let is_made_by_a_move =
            (entry.old.as_ref()).is_some_and(|it| it.meta().mover_of().is_some());
        match (entry.kind, entry.author) {
            (_, Author::Reseat(_)) if is_made_by_a_move => {}
            (Kind::Policy, _) => budget::check_slots(entry)?,
            (Kind::Node, _) => self.note_node(entry),
            (Kind::Operation, Author::Reseat(write)) => {
                self.judge_operation(cluster, entry, write, story)?
            }
            (Kind::Pod, Author::Reseat(write)) => {
                self.judge_pod_removal(cluster, entry, write, story)?
            }
            (Kind::Claim, Author::Reseat(_)) => self.judge_claim_deletion(cluster, entry, story)?,
            (Kind::Pod, _) => self.note_mounts(cluster, entry, story)?,
            (Kind::Volume, _) => self.judge_volume(cluster, entry, story)?,
            _ => {}
        }
        Ok(())
    }
}
