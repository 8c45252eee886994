//! What the controller would do, found by running it.
//!
//! The controller's own `decide` functions are called in a loop on a copy of the world. A [`model`]
//! applies each effect as the API server would, [`reactions`] stands in for the rest of Kubernetes,
//! and time is skipped. The forecast is hopeful: hooks pass, holds are lifted, people approve, copies succeed, and
//! a successor that can be scheduled turns Ready.

mod afterwards;
mod cautions;
mod data;
mod draft;
mod drain;
mod hooks;
mod installation;
mod large_roll;
mod migration;
mod model;
mod node_event;
mod node_key;
mod plan;
mod reactions;
mod rehearsal;
mod run;
mod same_storage;
mod steps;
mod survey;
#[cfg(test)]
mod tests;
mod unread;

pub use afterwards::after_drop;
pub use cautions::Risk;
pub use data::DataOutcome;
pub use draft::{draft, draft_for_replica};
pub use drain::pods_affected;
pub use hooks::HookCheck;
pub use installation::{INSTALL, Installation, Liveness};
pub use migration::Migration;
pub use node_event::NodeEvent;
pub use plan::{Outcome, Plan, PodOutcome};
pub use steps::Step;
pub use survey::{FailedCreate, FailedList, Survey, volumes_on};

pub use unread::Unread;

use crate::operation::Subject;
use crate::world::views::{Node, Operation};
use crate::world::{Kind, words};
use run::Run;

/// What would come of creating these operations.
pub fn of_operations(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    match operations.len() > large_roll::MOST_RUN {
        true => large_roll::plan(survey, title, operations),
        false => run_operations(survey, title, operations),
    }
}

fn run_operations(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    let subject =
        |it: &Operation| Subject::named(&survey.world, &it.meta.namespace, &it.spec).stand_in();
    let pods: Vec<_> = operations.iter().map(subject).collect();
    let mut run = Run::new(survey);
    for (operation, pod) in operations.iter().zip(&pods) {
        run.follow([&**pod].into_iter());
        run.request(operation.clone());
    }
    run.finish(|_| {});
    Plan::of(title, run)
}

/// What would come of a node being retired, drained or lost.
pub fn of_node(survey: &Survey, node: &Node, event: NodeEvent) -> Plan {
    let mut run = Run::new(survey);
    drain::begin(&mut run, node, event);
    run.finish(drain::evict);
    let node = words::object(Kind::Node, &node.meta.name);
    Plan::of(format!("{} {node}", event.verb()), run)
}
