//! Builds the plan of the operations that a command would create, and asks for its confirmation.

use std::collections::BTreeSet;
use std::slice;

use anyhow::Result;

use super::draft::Draft;
use super::exit::{refuse, require_permissions};
use super::foreground::{self, Image};
use super::reading::{self, Session, survey};
use super::terminal::{Output, Question};
use reseat_api::{Reason, keys};
use reseat_core::explain::forecast::{self, DataOutcome, Outcome, Plan, Survey};
use reseat_core::operation::Subject;
use reseat_core::world::views::{Operation, Pod};
use reseat_core::world::{Kind, Text, words};

/// Surveys the namespace. Fails if a list that a request depends on could not be read.
/// With an `image`, the command runs the request itself if no controller is installed.
pub async fn survey(session: &Session, image: Option<&Image>) -> Result<Survey> {
    let survey = survey::for_request(session, &[]).await;
    let survey = match image {
        Some(image) => foreground::suppose(session, survey, image, &session.namespace).await?,
        None => survey?,
    };
    survey::require(&survey, &[Kind::Policy, Kind::Operation, Kind::StatefulSet])?;
    Ok(survey)
}

/// The operation that a request would create, and its plan.
pub async fn forecast(
    session: &Session,
    survey: &mut Survey,
    draft: Draft,
) -> Result<(Operation, Plan)> {
    let mut operation = draft.into_operation(session, survey)?;
    let what = match &*operation.spec.pod {
        "" => operation.spec.subject(),
        pod => words::object(Kind::Pod, pod),
    };
    let title = format!("{:?} {what}", operation.spec.action);
    let plan = plan(session, survey, &title, slice::from_mut(&mut operation)).await?;
    Ok((operation, plan))
}

/// Builds the plan, and adds the last-copy approval to each operation that the plan shows emptying
/// an only copy. So the caller must not create the operations unless the user confirms the plan.
pub async fn plan(
    session: &Session,
    survey: &mut Survey,
    title: &str,
    operations: &mut [Operation],
) -> Result<Plan> {
    reading::rehearse(survey, session, operations).await;
    let namespace = Text::from(&session.namespace);
    let is_subject = |pod: &Pod| {
        pod.meta.namespace == namespace && operations.iter().any(|op| pod.meta.name == op.spec.pod)
    };
    reading::read_usage(survey, session, is_subject).await;
    let consent = operations
        .first()
        .and_then(|op| Subject::named(&survey.world, &namespace, &op.spec).consent());
    let defaults = operations
        .first()
        .filter(|op| op.may_use_defaults())
        .map(|_| ", with the defaults".into());
    let policy = (consent.map(|consent| format!(", under policy {}", consent.policy.meta.name)))
        .or(defaults);
    let title = format!(
        "{title} in namespace {namespace}{}",
        policy.unwrap_or_default()
    );
    let mut plan = forecast::of_operations(survey, title, operations);
    let only_copies: BTreeSet<&str> = plan.only_copies().collect();
    if !only_copies.is_empty() {
        for operation in (operations.iter_mut()).filter(|op| only_copies.contains(op.replica())) {
            operation.spec.approved.push(keys::LAST_COPY.into());
        }
        plan = forecast::of_operations(survey, plan.title, operations);
    }
    if let Some((settings, reach)) = foreground::instance_for(survey, operations) {
        let prepared =
            foreground::prepare(session, settings, &reach, &survey.world, operations).await?;
        (plan.without_controller, plan.missing_permissions) =
            (prepared.notes, prepared.missing_permissions);
        let names_node = operations
            .iter()
            .any(|op| op.spec.destination.node.is_some());
        if names_node
            && plan
                .data
                .iter()
                .any(|data| data.fate == DataOutcome::Kept && data.node.is_none())
        {
            plan.warnings.push("if other nodes can reach the new volume too, only a controller can send the pod to the node of --to-node".into());
        }
    }
    Ok(plan)
}

/// Fails if the plan would be refused. Otherwise shows it and asks for confirmation.
pub fn confirm(plan: &Plan, output: Output, question: Question, proposal: &str) -> Result<()> {
    require_permissions(&plan.missing_permissions)?;
    if let Some(pod) = plan.pods.iter().find(|pod| pod.outcome == Outcome::Refused) {
        let [reason, message] =
            [&pod.reason, &pod.message].map(|text| text.as_deref().unwrap_or_default());
        let fix = match Reason::parse(reason) {
            Some(Reason::NoPolicy) => "; to write a policy: kubectl explain reseatpolicy.spec",
            _ => "",
        };
        refuse!("refused ({reason}): {message}{fix}");
    }
    question.show_plan(output, plan)?;
    let text = match plan.outcome {
        _ if plan.destroys_data() => format!("{proposal}, with NO UNDO?"),
        Outcome::Blocked => format!("{proposal} as soon as nothing blocks it?"),
        _ => format!("{proposal}?"),
    };
    match plan.only_copies().next() {
        Some(pod) => question.ask_to_type(&text, pod),
        None => question.ask(&text),
    }
}
