//! The plan and the result of `reseat migrate sc/OLD`.

use serde::Serialize;

use crate::cli::plan::draw::draw_manifest_change;
use crate::cli::terminal::{Page, Report, Tone};
use reseat_core::explain::diagnose::audit::total;
use reseat_core::explain::forecast::{Outcome, Plan};
use reseat_core::operation::ManifestChange;
use reseat_core::world::views::Claim;
use reseat_core::world::words;

#[derive(Serialize)]
pub struct ClassMigration {
    from: String,
    to: String,
    pub workloads: Vec<Workload>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum State {
    Planned,
    Moved,
    /// It cannot be moved as things are.
    Skipped,
    Failed,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    pub namespace: String,
    object: String,
    claims: Vec<String>,
    bytes: u64,
    pub state: State,
    pub message: Option<String>,
    /// Why some of its PVCs stay although the others move.
    pub claims_left: Vec<String>,
    pub warnings: Vec<String>,
    pub manifest_changes: Vec<ManifestChange>,
}

impl ClassMigration {
    pub fn new(from: &str, to: &str) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            workloads: Vec::new(),
        }
    }
}

impl Workload {
    pub fn new(namespace: &str, object: String, claims: &[&Claim]) -> Self {
        Self {
            namespace: namespace.into(),
            object,
            claims: claims.iter().map(|pvc| pvc.meta.name.to_string()).collect(),
            bytes: total(claims.iter().map(|pvc| pvc.bytes())),
            state: State::Planned,
            message: None,
            claims_left: Vec::new(),
            warnings: Vec::new(),
            manifest_changes: Vec::new(),
        }
    }

    pub fn skip(&mut self, why: String) {
        (self.state, self.message) = (State::Skipped, Some(why));
    }

    /// A plan that is blocked would keep all later workloads waiting.
    pub fn record_plan(&mut self, plan: Plan) {
        let problem = plan
            .pods
            .iter()
            .filter(|pod| pod.outcome >= Outcome::Blocked)
            .max_by_key(|pod| pod.outcome);
        if let Some(pod) = problem {
            self.skip(format!(
                "{}: {}",
                pod.reason.as_deref().unwrap_or_default(),
                pod.message.as_deref().unwrap_or_default()
            ));
        } else if !plan.missing_permissions.is_empty() {
            self.skip(format!(
                "you may not {}",
                plan.missing_permissions.join("; ")
            ));
        } else if !plan.skipped.is_empty() && plan.operations.is_empty() {
            self.skip(plan.skipped.join("; "));
        } else {
            self.claims_left = plan.skipped;
            self.manifest_changes = plan.manifest_changes;
            self.warnings = plan
                .cautions
                .into_iter()
                .map(|caution| caution.message)
                .chain(plan.warnings)
                .chain(plan.without_controller)
                .collect();
        }
    }

    /// For a StatefulSet whose PVCs are listed by themselves.
    pub fn note_templates_unchanged(&mut self) {
        (self.claims, self.bytes) = (Vec::new(), 0);
        self.message = self.message.take().map(|why| {
            format!("its PVCs are moved separately, and its claim templates do not change: {why}")
        });
    }

    pub fn is_left(&self) -> bool {
        self.state == State::Skipped || !self.claims_left.is_empty()
    }
}

impl Report for ClassMigration {
    const KIND: &str = "ClassMigration";

    fn draw(&self, page: &mut Page) {
        page.heading(&format!("Migrate class {} to {}", self.from, self.to));
        if self.workloads.is_empty() {
            page.item(
                Tone::Good,
                &format!(
                    "There is nothing to do: no PVC and no claim template has class {}.",
                    self.from
                ),
            );
        }
        for workload in &self.workloads {
            let tone = match workload.state {
                State::Planned => Tone::Plain,
                State::Moved => Tone::Good,
                State::Skipped | State::Failed => Tone::Bad,
            };
            let state = format!("  {:<9}", format!("{:?}", workload.state));
            let (claims, size) = (
                words::count(workload.claims.len(), "claim"),
                words::size(workload.bytes),
            );
            page.line(&[
                (tone, &state),
                (
                    Tone::Plain,
                    &format!(
                        "{} in {}  {claims}  {size}",
                        workload.object, workload.namespace
                    ),
                ),
            ]);
            for text in workload.message.iter().chain(&workload.claims_left) {
                page.wrap(&" ".repeat(state.len()), Tone::Plain, text);
            }
        }
        for change in self
            .workloads
            .iter()
            .flat_map(|workload| &workload.manifest_changes)
        {
            draw_manifest_change(change, &|name| format!("{}/{name}", change.namespace), page);
        }
        let planned = self
            .workloads
            .iter()
            .filter(|workload| workload.state == State::Planned);
        let mut warnings = Vec::from_iter(planned.flat_map(|workload| workload.warnings.clone()));
        warnings.sort();
        warnings.dedup();
        page.section("Warnings", &warnings);
    }
}
