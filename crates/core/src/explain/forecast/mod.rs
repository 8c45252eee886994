//! Predicts what the controller would do, by running it.
//!
//! The controller's own `decide` functions are called in a loop on a copy of the world. A [`model`]
//! applies each effect as the API server would, [`reactions`] simulates the rest of Kubernetes,
//! and waits are skipped. The forecast is optimistic: hooks pass, holds are removed, people
//! approve, copies succeed, and a successor that can be scheduled becomes Ready.

mod cautions;
mod data;
mod draft;
mod drain;
mod final_state;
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
mod used;

pub use cautions::Risk;
pub use data::DataOutcome;
pub use draft::{draft, draft_for_replica};
pub use drain::pods_affected;
pub use final_state::after_drop;
pub use hooks::HookCheck;
pub use installation::{CommandLease, INSTALL, Installation, Liveness};
pub use migration::Migration;
pub use node_event::NodeEvent;
pub use plan::{Outcome, Plan, PodOutcome};
pub use steps::Step;
pub use survey::{FailedList, Survey, Unread, WarningEvent, volumes_on};
pub use used::Used;

use crate::operation::Subject;
use crate::world::views::{Node, Operation};
use crate::world::{Kind, words};
use run::Run;

/// Predicts the result of creating these operations.
pub fn of_operations(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    let mut plan = match operations.len() > large_roll::MAX_SIMULATED {
        true => large_roll::plan(survey, title, operations),
        false => run_operations(survey, title, operations),
    };
    used::check_fit(survey, operations, &mut plan);
    used::add_to_data(survey, &mut plan);
    plan
}

fn run_operations(survey: &Survey, title: String, operations: &[Operation]) -> Plan {
    let subject =
        |op: &Operation| Subject::named(&survey.world, &op.meta.namespace, &op.spec).stand_in();
    let pods: Vec<_> = operations.iter().map(subject).collect();
    let mut run = Run::new(survey);
    for (operation, pod) in operations.iter().zip(&pods) {
        run.track([&**pod].into_iter());
        run.request(operation.clone());
    }
    run.finish(|_| {});
    Plan::of(title, run)
}

/// Predicts the result of retiring, draining or losing a node.
pub fn of_node(survey: &Survey, node: &Node, event: NodeEvent) -> Plan {
    let unused = drain::without_pods(survey, node, event);
    let mut run = Run::new(survey);
    drain::begin(&mut run, node, event);
    for (pod, operation) in &unused {
        run.track([&**pod].into_iter());
        run.request(operation.clone());
    }
    run.finish(drain::evict);
    let node = words::object(Kind::Node, &node.meta.name);
    let mut plan = Plan::of(format!("{} {node}", event.verb()), run);
    used::add_to_data(survey, &mut plan);
    plan
}
