//! What the controller last heard from each pair of movers.

use reseat_api::mover::{Answer, Order};

/// The latest answer that the controller has had.
#[derive(Clone, Debug, PartialEq)]
pub struct Heard {
    /// The number of the pass that it is about.
    pub pass: u32,
    pub answer: Answer,
    pub at: jiff::Timestamp,
    /// Since when every answer has been of this kind.
    pub since: jiff::Timestamp,
}

impl super::World {
    pub fn hear(&mut self, order: &Order, answer: Answer, at: jiff::Timestamp) {
        let is_alike = |heard: &&Heard| {
            heard.pass == order.pass.number
                && std::mem::discriminant(&heard.answer) == std::mem::discriminant(&answer)
        };
        let operation = super::Text::from(&order.operation);
        if self
            .mover_answers
            .get(&operation)
            .is_some_and(|heard| heard.pass > order.pass.number)
        {
            return;
        }
        let since = self
            .mover_answers
            .get(&operation)
            .filter(is_alike)
            .map_or(at, |heard| heard.since);
        let pass = order.pass.number;
        self.mover_answers.insert(
            operation,
            Heard {
                pass,
                answer,
                at,
                since,
            },
        );
    }
}
