//! Puts a write that the API server keeps refusing into the operation's status.

use crate::operation::status::Progress;
use crate::world::views::Operation;
use crate::world::{Decision, Inputs, Kind, Verdict, World, advice};
use reseat_api::{Reason, printable};

pub fn report(
    inputs: Inputs,
    namespace: &str,
    name: &str,
    error: &str,
    is_denial: bool,
) -> Decision {
    let operation = inputs.world.get::<Operation>(namespace, name);
    let Some(operation) = operation.filter(|op| op.is_open() && op.is_pinned()) else {
        return Decision::DONE;
    };
    let denied = is_denial && operation.phase().is_removing();
    let advice = if denied {
        after_denial(inputs.world, operation)
    } else {
        String::new()
    };
    let verdict = Verdict::new(
        Reason::WriteFailed,
        format!("{}; it is retried{advice}", printable(error, 600)),
    );
    let progress = Progress { inputs, operation };
    match operation.status.denied == denied && progress.is_recorded(&verdict) {
        true => Decision::wait(verdict.about(operation)),
        false => progress.note(verdict, |status| status.denied = denied),
    }
}

fn after_denial(world: &World, operation: &Operation) -> String {
    let (namespace, spec, subject) = (
        &operation.meta.namespace,
        &operation.spec,
        operation.spec.subject(),
    );
    match operation.status.rolled_back {
        false if operation.has_a_new_claim(world) => {
            "; it continues once the denial is lifted".into()
        }
        false => format!(
            "; lift the denial, or keep the old volumes with: reseat cancel {subject} -n {namespace}"
        ),
        true if world.exists(Kind::Pod, namespace, &spec.pod, &spec.pod_uid) => format!(
            "; it is rolling back, and continues once the pod is gone: {}",
            advice::delete(&format!("pod {subject}"), namespace)
        ),
        true => "; it is rolling back, and the old volumes return once the denial is lifted".into(),
    }
}
