//! A plan as text.

use std::collections::{BTreeMap, BTreeSet};

use crate::cli::terminal::{Page, Report, Tone};
use reseat_api::Phase;
use reseat_core::explain::forecast::{DataOutcome, Outcome, Plan, Risk, Step, Used};
use reseat_core::operation::ManifestChange;
use reseat_core::world::words;

fn name_in(plan: &Plan, namespace: &str, name: &str) -> String {
    match plan.sole_namespace.as_deref() == Some(namespace) {
        true => name.into(),
        false => format!("{namespace}/{name}"),
    }
}

fn draw_steps(plan: &Plan, page: &mut Page) {
    let hidden: BTreeSet<_> = (plan.pods.iter())
        .filter(|pod| pod.is_stateless && !page.wide)
        .map(|pod| (&pod.namespace, &pod.name))
        .collect();
    let mut steps = Vec::from_iter(&plan.steps);
    steps.retain(|step| !hidden.contains(&(&step.namespace, &step.pod)));
    // Each pod's steps stay together, and the pods come in the order in which they start.
    let mut starts = BTreeMap::new();
    for (index, step) in plan.steps.iter().enumerate() {
        if step.reason.is_none() {
            starts.entry((&step.namespace, &step.pod)).or_insert(index);
        }
    }
    steps.sort_by_cached_key(|step| {
        let pod = (&step.namespace, &step.pod);
        (starts.get(&pod).copied().unwrap_or(usize::MAX), pod)
    });
    let by_pod: Vec<&[&Step]> = steps
        .chunk_by(|a, b| (&a.namespace, &a.pod) == (&b.namespace, &b.pod))
        .collect();
    let is_alike = |a: &&[&Step], b: &&[&Step]| {
        let shape = |step: &&Step| (step.action, step.reason);
        !page.wide && a.iter().map(shape).eq(b.iter().map(shape))
    };
    let series: Vec<&[&[&Step]]> = by_pod.chunk_by(is_alike).collect();
    for alike in series {
        let pods: Vec<String> = alike
            .iter()
            .map(|steps| name_in(plan, &steps[0].namespace, &steps[0].pod))
            .collect();
        match plan.pods.len() {
            1 => page.gap(),
            _ => page.heading(&format!("Steps for {}", pods[0])),
        }
        draw_pod_steps(plan, page, alike[0]);
        if pods.len() > 1 {
            let others = pods[1..].join(", ");
            page.item(Tone::Plain, &format!("Then the same for {others}."));
        }
    }
    if !hidden.is_empty() {
        page.gap();
        let pods = words::count(hidden.len(), "pod");
        page.note(&format!(
            "Not shown: {pods} without claims; -o wide shows all."
        ));
    }
}

fn draw_hook_checks(plan: &Plan, page: &mut Page) {
    let Some(checks) = &plan.hook_checks else {
        return;
    };
    page.heading("Hook results");
    if checks.is_empty() {
        page.item(
            Tone::Plain,
            "The policy has no read-only hooks for this request.",
        );
    }
    for check in checks {
        let pod = check.pod.as_deref().unwrap_or_default();
        let (tone, answer) = match &check.message {
            Some(why) => (Tone::Bad, format!("fails: {why}")),
            None => (Tone::Good, format!("passes in pod {pod}")),
        };
        page.item(tone, &format!("{} ({:?}) {answer}", check.name, check.at));
        if !check.output.is_empty() {
            page.wrap("    ", Tone::Faint, &check.output);
        }
    }
}

/// One pod's steps.
fn draw_pod_steps(plan: &Plan, page: &mut Page, steps: &[&Step]) {
    let mut last = None;
    for (number, step) in (1..).zip(steps) {
        let phase = step
            .phase
            .filter(|phase| Some(*phase) != last)
            .map_or("", Phase::as_str);
        let clock = page
            .wide
            .then(|| format!("+{:<7}", words::span(plan.start, step.at)));
        let tone = match step.action {
            "commit" => Tone::Strong,
            "delete-claim" => Tone::Warn,
            _ => Tone::Plain,
        };
        let lead = format!("  {}{phase:<10} {number:>2}. ", clock.unwrap_or_default());
        page.wrap(&lead, tone, &step.message);
        last = step.phase;
    }
}

fn draw_data(plan: &Plan, page: &mut Page) {
    if !plan.data.is_empty() {
        page.heading("Data");
    }
    for data in &plan.data {
        let tone = match data.fate {
            DataOutcome::Untouched | DataOutcome::Unused => Tone::Plain,
            DataOutcome::Restored | DataOutcome::Kept => Tone::Good,
            DataOutcome::Deleted | DataOutcome::Stranded => Tone::Bad,
        };
        let claim = name_in(plan, &data.namespace, &data.claim);
        let size = words::size(data.bytes);
        let fate = format!("  {:<11}", format!("{:?}", data.fate));
        page.line(&[
            (tone, &fate),
            (Tone::Plain, &format!("{claim}  {size}  {}", data.volume)),
        ]);
        if data.is_bound {
            page.wrap(
                &" ".repeat(fate.len()),
                Tone::Faint,
                &Used::describe(data.used),
            );
        }
        if data.fate != DataOutcome::Untouched {
            page.wrap(&" ".repeat(fate.len()), Tone::Plain, &data.message);
        }
    }
}

pub fn draw_manifest_change(
    change: &ManifestChange,
    full_name: &dyn Fn(&str) -> String,
    page: &mut Page,
) {
    page.heading(&match &change.stateful_set {
        Some(set) => format!(
            "To change in your manifest or Helm values: claim template {} of {}",
            change.claim,
            full_name(set)
        ),
        None => format!(
            "To change in the manifest of claim {}, which will otherwise fail to apply",
            full_name(&change.claim)
        ),
    });
    for line in &change.lines {
        page.item(Tone::Warn, line);
    }
}

pub fn draw_without_controller(notes: &[String], missing_permissions: &[String], page: &mut Page) {
    if !notes.is_empty() {
        page.heading("No controller is installed");
    }
    notes.iter().for_each(|note| page.item(Tone::Plain, note));
    page.section("Missing permissions", missing_permissions);
}

impl Report for Plan {
    const KIND: &str = "Plan";

    fn draw(&self, page: &mut Page) {
        page.heading(&self.title);
        draw_steps(self, page);
        draw_data(self, page);
        page.section("What will differ", &self.differences);
        page.section("Skipped", &self.skipped);
        for change in &self.manifest_changes {
            draw_manifest_change(change, &|name| name_in(self, &change.namespace, name), page);
        }
        draw_hook_checks(self, page);
        draw_without_controller(&self.without_controller, &self.missing_permissions, page);
        page.unread(&self.unread);
        page.gap();
        for caution in &self.cautions {
            let (lead, tone) = match caution.reason {
                Risk::OnlyCopy | Risk::Unreadable => ("Warning: ", Tone::Bad),
                _ => ("Caution: ", Tone::Warn),
            };
            page.wrap(lead, tone, &caution.message);
        }
        for warning in &self.warnings {
            page.wrap("Warning: ", Tone::Warn, warning);
        }
        for pod in (self.pods.iter()).filter(|pod| pod.outcome != Outcome::Succeeds) {
            let name = name_in(self, &pod.namespace, &pod.name);
            let reason = pod.reason.as_deref().unwrap_or_default();
            let title = format!("{:?}: {name} ({reason})", pod.outcome);
            page.wrap("", Tone::Bad, &title);
            page.item(Tone::Plain, pod.message.as_deref().unwrap_or_default());
        }
        if self.outcome == Outcome::Succeeds
            && self.missing_permissions.is_empty()
            && self.hook_checks.iter().flatten().all(|check| check.passed)
        {
            let verdict = match self.warnings.is_empty() {
                true => "Nothing blocks it.",
                false => "Nothing else blocks it.",
            };
            page.wrap("", Tone::Good, verdict);
        }
    }
}
