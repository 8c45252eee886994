//! The parts of a forecast that need full manifests and dry runs from the API server.

use super::Survey;
use crate::operation;
use crate::world::views::{Meta, Operation};
use crate::world::{Inputs, Probe, Verdict};
use reseat_api::{CopyMode, OperationSpec, Trigger};

impl Survey {
    /// The next requests to send. Their responses can lead to more requests.
    pub fn unasked_probes(&self, operation: &Operation) -> Vec<Probe> {
        self.as_request(operation, operation::unasked_probes)
    }

    /// How the successor will differ from the current replica.
    pub(super) fn differences(&self, operation: &Operation) -> Vec<String> {
        self.as_request(operation, operation::differences)
    }

    /// None if no instance would run it.
    pub fn preview(&self, operation: &Operation) -> Option<Result<CopyMode, Verdict>> {
        (self.as_request(operation, |inputs, op| vec![operation::preview(inputs, op)])).pop()
    }

    pub(super) fn manifest_changes(&self, operation: &Operation) -> Vec<operation::ManifestChange> {
        self.as_request(operation, operation::manifest_changes)
    }

    /// Evaluates the operation as an immediate manual request, ignoring its trigger and its roll.
    fn as_request<T>(
        &self,
        operation: &Operation,
        ask: fn(Inputs, &Operation) -> Vec<T>,
    ) -> Vec<T> {
        let request = Operation {
            meta: Meta {
                uid: super::draft::placeholder_uid(operation),
                annotations: Default::default(),
                ..operation.meta.clone()
            },
            spec: OperationSpec {
                trigger: Trigger::Request,
                roll: None,
                ..operation.spec.clone()
            },
            status: Default::default(),
        };
        self.installation_for(&request)
            .map_or(Vec::new(), |installation| {
                ask(self.inputs(installation), &request)
            })
    }
}
