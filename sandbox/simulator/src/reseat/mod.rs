//! reseat's processes, with the decisions real and the waiting taken out: where the program awaits
//! the API server, these stop until the schedule lets them take the next step.

mod agent;
mod controller;
mod reads;

pub use agent::Agent;
pub use controller::Process;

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
    /// One request in so many fails, and as many are held up. With 0, none.
    pub fault_rate: usize,
    /// While set, a worker may be stopped just before a write that matters, which clears it.
    pub is_ambushing: bool,
    /// Writes that their sender has given up on, each with the step at which it arrives after all.
    pub late_writes: Vec<(usize, Effect, Author)>,
}

impl Surroundings {
    pub fn is_faulty(&mut self) -> bool {
        self.random.one_in(self.fault_rate)
    }

    /// The step at which something that is held up now goes on.
    pub fn later(&mut self) -> usize {
        let longest = self.random.pick(&[30, 100, 300]);
        self.step + self.random.below(longest)
    }
}
