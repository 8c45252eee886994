//! reseat's processes. They call the real decision functions. Where the real program waits for the API
//! server, they stop until the schedule runs their next step.

mod agent;
mod controller;
mod reads;

pub use agent::Agent;
pub use controller::{Process, RETRY_AFTER};

use super::model::{Author, Cluster};
use super::random::Random;
use super::story::Story;
use reseat_core::world::Effect;

/// What a process shares with the rest of the schedule.
pub struct Surroundings {
    pub cluster: Cluster,
    pub random: Random,
    pub story: Story,
    pub step: usize,
    /// One in this many requests fails, and as many are delayed. 0 turns faults off.
    pub fault_rate: usize,
    /// While set, a worker may be paused just before a critical write. That clears the flag.
    pub is_ambushing: bool,
    /// Writes that have timed out for their sender, each with the step at which it still arrives.
    pub late_writes: Vec<(usize, Effect, Author)>,
}

impl Surroundings {
    pub fn is_faulty(&mut self) -> bool {
        self.random.one_in(self.fault_rate)
    }

    /// A random step at which something that is delayed now resumes.
    pub fn later(&mut self) -> usize {
        let longest = self.random.pick(&[30, 100, 300]);
        self.step + self.random.below(longest)
    }
}
