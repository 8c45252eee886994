//! Checks on automatic operations.

use crate::operation::request::case::Case;
use crate::operation::request::work::Work;
use crate::world::views::{LedgerEntry, View};
use crate::world::{Effect, Text, Verdict, advice};
use reseat_api::{Duration, Reason, Trigger, keys};

const WINDOW: Duration = Duration::seconds(3600);

/// The operation opens when the loss is first seen and is cancelled if the node returns, so its age
/// is the time that the node has been lost.
pub fn node_lost_long_enough(case: &Case) -> Result<(), Verdict> {
    // A creation time is rounded down to the second.
    let opened = Duration::seconds(1).after(case.operation.meta.created);
    let since = opened.max(case.inputs.world.leading_since);
    let due = case.policy.spec.node_loss_after.after(since);
    if case.operation.spec.trigger != Trigger::NodeLost || case.inputs.now >= due {
        return Ok(());
    }
    let message = format!(
        "the node that holds its volumes is lost; unless it returns, they are replaced from {due:.0}"
    );
    Err(Verdict::new(Reason::NodeLossPending, message).until(due))
}

fn recent(work: &Work) -> Vec<LedgerEntry> {
    let ledger = work
        .inputs
        .instance()
        .into_iter()
        .flat_map(|instance| &instance.ledger);
    ledger
        .filter(|entry| work.inputs.now < WINDOW.after(entry.at))
        .cloned()
        .collect()
}

fn is_growth(work: &Work) -> bool {
    work.operation.spec.trigger == Trigger::Growth
}

/// Whether it still has to be counted. One that a person approved is no longer automatic.
fn is_uncounted(work: &Work, recent: &[LedgerEntry]) -> bool {
    (work.is_automatic_replace() || is_growth(work))
        && !work.operation.spec.approves(keys::BUDGET)
        && !recent
            .iter()
            .any(|entry| work.operation.meta.uid == entry.uid)
}

/// Growth is counted apart, so that it cannot keep a replica on a lost node from being replaced.
pub fn within_hourly_limit(work: &Work) -> Result<(), Verdict> {
    let (mut recent, settings) = (recent(work), work.inputs.settings);
    recent.retain(|entry| entry.growth == is_growth(work));
    let (reason, what, limit) = match is_growth(work) {
        true => (
            Reason::GrowthHalted,
            "growth is halted: --max-growth-per-hour",
            settings.max_growth_per_hour,
        ),
        false => (
            Reason::AutomationHalted,
            "automation is halted: --max-automatic-per-hour",
            settings.max_automatic_per_hour,
        ),
    };
    if !is_uncounted(work, &recent) || recent.len() < limit {
        return Ok(());
    }
    let message = format!(
        "{what} is {limit}; wait, or override with: {}",
        advice::approve(work.operation, "--budget")
    );
    Err(Verdict {
        until: recent.iter().map(|entry| WINDOW.after(entry.at)).min(),
        ..Verdict::new(reason, message)
    })
}

/// The compare-and-swap that counts an automatic replacement or growth, if that is still to do.
pub fn record(work: &Work) -> Option<Effect> {
    let (mut ledger, settings) = (recent(work), work.inputs.settings);
    is_uncounted(work, &ledger).then(|| {
        ledger.push(LedgerEntry {
            uid: work.operation.meta.uid.to_string(),
            at: work.inputs.now,
            growth: is_growth(work),
        });
        Effect::SetLedger {
            namespace: Text::from(&settings.namespace),
            name: Text::from(&settings.instance_name()),
            current: work.inputs.instance().map(View::pin),
            ledger,
        }
    })
}
