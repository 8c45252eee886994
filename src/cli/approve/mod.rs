//! `reseat approve`: let an operation past a check or a hook.

mod risks;

use anyhow::{Result, bail};
use risks::Risks;

use super::exit::{Stop, refuse};
use super::operations;
use super::reading::{Session, survey};
use super::target::{self, Target};
use super::terminal::{self, Question};
use reseat_api::{Action, HookPoint, HookStatus, Reason, Signature, Switchover, keys};
use reseat_core::operation::hooks::outcome_unknown;
use reseat_core::world::views::{Operation, Policy};
use reseat_core::world::{Kind, disruption};

#[derive(clap::Args)]
pub struct Args {
    /// The pod; or pvc/NAME, deploy/NAME or podop/NAME
    #[arg(value_name = "POD", value_parser = target::of(&[Kind::Pod, Kind::Claim, Kind::Deployment, Kind::Operation]))]
    target: Target,
    /// Proceed although too many replicas are down; a PodDisruptionBudget still applies
    #[arg(long)]
    budget: bool,
    /// Empty it although it is the primary; its replicas may then lose their data too
    #[arg(long)]
    primary: bool,
    /// Empty it although it is the only copy of its data
    #[arg(long)]
    last_copy: bool,
    /// Let an undo go ahead although its policy is paused
    #[arg(long)]
    pause: bool,
    /// Go ahead although the successor seems to have no node or room, a dry run was denied, or a PVC has a finalizer
    #[arg(long)]
    rehearsal: bool,
    /// Go ahead although none of the policy's windows is open
    #[arg(long)]
    window: bool,
    /// Approve this hook; may be repeated. With no flags, approve whatever the operation waits for
    #[arg(long = "hook", value_name = "NAME", value_parser = target::name)]
    hooks: Vec<String>,
    /// Run a hook whose outcome is unknown again; first check that it has stopped
    #[arg(long, value_name = "NAME", value_parser = target::name, conflicts_with = "hooks")]
    rerun: Option<String>,
    #[command(flatten)]
    question: Question,
}

#[derive(PartialEq)]
enum Approval {
    Budget,
    Primary,
    LastCopy,
    Pause,
    Rehearsal,
    Window,
    Hook(String),
    Rerun(String),
}

pub async fn run(session: &Session, args: Args) -> Result<()> {
    if args.hooks.iter().any(|name| name == keys::BUDGET) {
        return Err(Stop::Usage("the budget is not a hook; pass --budget".into()).into());
    }
    let mut approvals: Vec<_> = args.hooks.into_iter().map(Approval::Hook).collect();
    approvals.extend(args.budget.then_some(Approval::Budget));
    approvals.extend(args.primary.then_some(Approval::Primary));
    approvals.extend(args.last_copy.then_some(Approval::LastCopy));
    approvals.extend(args.rerun.map(Approval::Rerun));
    approvals.extend(args.pause.then_some(Approval::Pause));
    approvals.extend(args.rehearsal.then_some(Approval::Rehearsal));
    approvals.extend(args.window.then_some(Approval::Window));
    let mut chosen = None;
    loop {
        let world = operations::read(session, &args.target, &[Kind::Policy]).await?;
        let candidates = operations::matching(session, &world, &args.target)?;
        // After a write conflict, retry only on the operation that the user was shown.
        let is_chosen = |op: &&&Operation| match &chosen {
            Some(uid) => op.meta.uid == *uid,
            None => {
                let answers = |awaited: Approval| {
                    approvals.is_empty() || approvals.iter().any(|given| given.answers(&awaited))
                };
                op.has_work_left() && awaited(op).is_some_and(answers)
            }
        };
        let operation = match candidates.iter().find(is_chosen) {
            None if chosen.is_some() => bail!("the operation was deleted in the meantime"),
            found => *found.unwrap_or(&candidates[0]),
        };
        let is_first_attempt = chosen.replace(operation.meta.uid.clone()).is_none();
        let (name, status) = (&operation.meta.name, &operation.status);
        if !operation.has_work_left() {
            refuse!(
                "too late: operation {name} has finished ({:?})",
                status.phase
            );
        }
        let is_implied = approvals.is_empty();
        if is_implied {
            let Some(awaited) = awaited(operation) else {
                refuse!(
                    "operation {name} is not waiting for an approval; to approve in advance, pass --budget, --primary, --last-copy or --hook NAME"
                );
            };
            // Only the user knows whether the hook finished (--hook) or must run again (--rerun).
            if let Some(hook) = operation.awaited_hook()
                && hook.is_outcome_unknown()
            {
                refuse!("{}", outcome_unknown(operation, hook).message);
            }
            terminal::say(&format!("Operation {name} waits: {}", status.message))?;
            approvals.push(awaited);
        }
        // Until the controller records the operation's policy, it can be any in the namespace.
        let policies: Vec<&Policy> = (world.all::<Policy>(&operation.meta.namespace))
            .filter(|policy| !operation.is_pinned() || policy.meta.name == status.policy)
            .collect();
        for approval in &approvals {
            check_not_too_late(&policies, operation, approval)?;
        }
        let disruption = match approvals.contains(&Approval::Budget) {
            true => blocking_disruption_budget(session, operation).await,
            false => None,
        };
        if let Some(why) = disruption.as_ref().filter(|_| !operation.awaits_budget()) {
            refuse!(
                "--budget cannot override what blocks operation {name}, so nothing was recorded: {why}"
            );
        }
        let described: Vec<String> = approvals.iter().map(Approval::describe).collect();
        let described = described.join(" and ");
        let question = format!("Approve {described}?");
        let is_override = approvals.iter().any(Approval::is_risky);
        if is_first_attempt && is_override && args.question.is_interactive() {
            confirm_risk(session, operation, args.question, &question).await?;
        } else if is_implied {
            args.question.ask(&question)?;
        }
        let entries: Vec<String> = (approvals.iter())
            .map(|approval| approval.entry(&policies, operation))
            .collect();
        let user = session.api.whoami().await?;
        let sign = |entry: &String| user.sign(entry, policies.iter().map(|policy| &policy.spec));
        let signatures: Vec<Signature> = entries.iter().map(sign).collect();
        let remark = check_signers(&policies, operation, &signatures)?;
        match session.api.approve(operation, &signatures).await {
            Err(error) if error.is_stale() => continue,
            outcome => outcome?,
        }
        if let Some(why) = disruption {
            refuse!("operation {name} has your consent to {described}, but it still waits: {why}");
        }
        return terminal::say(&format!(
            "Approved for operation {name}: {described}.{remark}"
        ));
    }
}

/// What a PodDisruptionBudget says to the eviction of the operation's pod, if it refuses.
async fn blocking_disruption_budget(session: &Session, operation: &Operation) -> Option<String> {
    if [Reason::DisruptionBudget, Reason::MultipleBudgets]
        .into_iter()
        .any(|reason| operation.waits_for(reason))
    {
        return Some(operation.status.message.clone());
    }
    if !operation.awaits_budget() || !operation.phase().is_before_commit() {
        return None;
    }
    let world = session.list(&[Kind::Pod, Kind::Budget]).await.ok()?;
    let pod = world.exact(
        &operation.meta.namespace,
        &operation.spec.pod,
        &operation.spec.pod_uid,
    )?;
    Some(disruption::route(&world, pod).err()?.message)
}

/// Fails if the user is not an allowed approver of a hook. Returns a remark for each hook that
/// still needs more approvers.
fn check_signers(
    policies: &[&Policy],
    operation: &Operation,
    signatures: &[Signature],
) -> Result<String> {
    let mut signed = operation.spec.clone();
    signed.approvals.extend_from_slice(signatures);
    let mut remark = String::new();
    for signature @ Signature { name, user, .. } in signatures {
        let hooks = policies.iter().flat_map(|policy| &policy.spec.hooks);
        let Some(rule) =
            (hooks.filter(|hook| hook.name == *name)).find_map(|hook| hook.approval.as_ref())
        else {
            continue;
        };
        let needs = format!("{name} needs {}", rule.who(&signed));
        if !rule.accepts(signature, &signed) {
            refuse!("hook {needs}, and you are {user}");
        }
        if !rule.is_met(name, &signed) {
            remark += &format!(" Hook {needs}.");
        }
    }
    Ok(remark)
}

/// Shows the risks, and asks for confirmation.
async fn confirm_risk(
    session: &Session,
    operation: &Operation,
    question: Question,
    text: &str,
) -> Result<()> {
    let survey = survey::of(session, &[&session.namespace], &[]).await?;
    let risks = Risks::of(&survey, operation).unwrap_or_default();
    let (action, pod) = (operation.spec.action, &operation.spec.pod);
    terminal::print(|page| {
        page.heading(&format!("Risks of the {action:?} of pod {pod}"));
        risks.draw(page);
    })?;
    match risks.is_only_copy {
        true => question.ask_to_type(text, pod),
        false => question.ask(text),
    }
}

fn awaited(operation: &Operation) -> Option<Approval> {
    match operation.awaited_hook() {
        Some(hook) => Some(Approval::Hook(hook.name.clone())),
        None if operation.awaits_budget() => Some(Approval::Budget),
        None => match Reason::parse(&operation.status.reason)? {
            Reason::IsPrimary => Some(Approval::Primary),
            Reason::LastCopy => Some(Approval::LastCopy),
            Reason::OutsideWindow | Reason::InvalidWindow => Some(Approval::Window),
            Reason::Paused if operation.spec.action == Action::Restore => Some(Approval::Pause),
            Reason::NoNodeForSuccessor | Reason::NoCapacity | Reason::RehearsalFailed => {
                Some(Approval::Rehearsal)
            }
            _ => None,
        },
    }
}

impl Approval {
    fn answers(&self, awaited: &Self) -> bool {
        self == awaited
            || matches!((self, awaited), (Self::Rerun(given), Self::Hook(hook)) if given == hook)
    }

    fn is_risky(&self) -> bool {
        matches!(self, Self::Budget | Self::Primary | Self::LastCopy)
    }

    fn describe(&self) -> String {
        match self {
            Self::Budget => "exceeding the budget".into(),
            Self::Primary => "emptying the primary".into(),
            Self::LastCopy => "emptying the only copy".into(),
            Self::Rerun(name) => format!("running hook {name} again"),
            Self::Pause => "overriding the policy's pause".into(),
            Self::Rehearsal => "overriding the rehearsal".into(),
            Self::Window => "starting outside a window".into(),
            Self::Hook(name) => format!("hook {name}"),
        }
    }

    /// The entry for this approval in `spec.approved`.
    fn entry(&self, policies: &[&Policy], operation: &Operation) -> String {
        match self {
            Self::Budget => keys::BUDGET,
            Self::Primary => (policies.iter().map(|policy| policy.spec.primary_approval()))
                .find(|entry| *entry != keys::PRIMARY)
                .unwrap_or(keys::PRIMARY),
            Self::LastCopy => keys::LAST_COPY,
            Self::Rerun(name) => {
                return operation
                    .hook(name)
                    .map(HookStatus::rerun_approval)
                    .unwrap_or_default();
            }
            Self::Pause => keys::PAST_PAUSE,
            Self::Rehearsal => keys::PAST_REHEARSAL,
            Self::Window => keys::PAST_WINDOW,
            Self::Hook(name) => name,
        }
        .into()
    }
}

fn check_not_too_late(
    policies: &[&Policy],
    operation: &Operation,
    approval: &Approval,
) -> Result<()> {
    let (op_name, phase) = (&operation.meta.name, operation.phase());
    let is_in_time = match approval {
        Approval::Budget => phase.is_before_commit() || operation.awaits_budget(),
        Approval::Primary | Approval::LastCopy => phase.is_before_commit(),
        Approval::Rerun(name) => match operation.hook(name) {
            Some(hook) if hook.is_outcome_unknown() => {
                phase.is_open() || hook.at == HookPoint::OnCancel
            }
            _ => refuse!("operation {op_name} has no hook {name} whose outcome is unknown"),
        },
        Approval::Pause if operation.spec.action != Action::Restore => {
            refuse!("only an undo can override a pause; run reseat resume instead");
        }
        Approval::Pause | Approval::Rehearsal | Approval::Window => phase.is_before_commit(),
        Approval::Hook(name) if operation.hook(name).is_some_and(|hook| hook.is_owed()) => true,
        Approval::Hook(name) => match hook_point(policies, operation, name)? {
            HookPoint::BeforeDrain => phase.is_waiting(),
            HookPoint::BeforeRemove => phase.is_before_commit(),
            HookPoint::BeforeStart => phase.holds_replica(),
            HookPoint::AfterReady | HookPoint::OnCancel => phase.is_open(),
        },
    };
    if is_in_time {
        return Ok(());
    }
    let (what, phase) = (approval.describe(), phase.as_str());
    refuse!("too late to approve {what}: operation {op_name} is already {phase}")
}

fn hook_point(policies: &[&Policy], operation: &Operation, name: &str) -> Result<HookPoint> {
    // If the policy was deleted, use the copy of its hooks in the operation's status.
    let terms = (operation.status.terms.as_ref()).filter(|_| policies.is_empty());
    let hooks = || {
        let current = policies.iter().flat_map(|policy| &policy.spec.hooks);
        current.chain(terms.iter().flat_map(|terms| &terms.hooks))
    };
    if let Some(hook) = hooks().find(|hook| hook.name == name) {
        return Ok(hook.at);
    }
    let has_switchover = |policy: &&Policy| policy.spec.primary.switchover.is_some();
    if name == Switchover::NAME && policies.iter().any(has_switchover) {
        return Ok(HookPoint::BeforeDrain);
    }
    let names = Vec::from_iter(hooks().map(|hook| &*hook.name)).join(", ");
    match names.is_empty() {
        true => bail!("the operation's policy has no hooks"),
        false => bail!("the operation's policy has no hook {name}, only {names}"),
    }
}
