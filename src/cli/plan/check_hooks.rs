//! `--check-hooks`: run a policy's read-only hooks (questions) now, with the user's credentials.

use crate::cli::reading::Session;
use crate::controller::hooks::{Route, make};
use reseat_api::{Hook, HookPoint};
use reseat_core::explain::forecast::{HookCheck, Plan, Survey};
use reseat_core::operation::Consent;
use reseat_core::operation::hooks::Hooks;
use reseat_core::world::views::Pod;
use reseat_core::world::{HookOutcome, Inputs, Settings};

/// Runs the hooks in order, as the controller does. Hooks for the successor use the current pod.
pub async fn run(session: &Session, survey: &Survey, plan: &Plan) -> Vec<HookCheck> {
    let (world, now, mut checks) = (&survey.world, survey.now, Vec::new());
    for planned in &plan.operations {
        let pod = world.get::<Pod>(&planned.meta.namespace, &planned.spec.pod);
        let Some((pod, consent)) = pod.and_then(|pod| Some((pod, Consent::of(world, &pod.meta)?)))
        else {
            continue;
        };
        let (policy, defaults) = (consent.policy, Settings::default());
        let settings = survey
            .installation_of(&pod.meta)
            .map_or(&defaults, |installation| &installation.settings);
        let hooks = Hooks {
            inputs: Inputs {
                world,
                settings,
                now,
            },
            operation: planned,
            policy,
            pod: Some(pod),
            is_pod_dead: false,
        };
        // OnCancel hooks exist to change something, even if they are not marked `once`.
        let is_question =
            |hook: &&Hook| !hook.once && hook.at != HookPoint::OnCancel && hook.target().is_some();
        let questions = policy.spec.hooks.iter().filter(is_question);
        for hook in questions.filter(|hook| hook.applies_to(planned.action())) {
            checks.extend(run_hook(session, &hooks, hook).await);
        }
    }
    checks
}

/// Returns the first call that passes, or else the last call.
async fn run_hook(session: &Session, hooks: &Hooks<'_>, hook: &Hook) -> Option<HookCheck> {
    let mut last = None;
    for call in hooks.round_of_calls(hook) {
        let (asked, outcome) = match call {
            Ok(call) => (
                Some(call.callee.name.clone()),
                make(&session.api, &call, Route::PortForward).await,
            ),
            Err(why) => (None, HookOutcome::failed(why)),
        };
        let check = last.insert(HookCheck {
            name: hook.name.clone(),
            at: hook.at,
            pod: asked,
            passed: outcome.failure.is_none(),
            message: outcome.failure,
            exit_code: outcome.exit_code,
            output: outcome.output,
        });
        if check.passed {
            break;
        }
    }
    last
}
