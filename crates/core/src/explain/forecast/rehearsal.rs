//! The parts of a forecast that need full manifests and dry runs from the API server.

use super::Survey;
use crate::operation::{self, Subject};
use crate::world::views::{Meta, Operation};
use crate::world::{Inputs, Probe};
use reseat_api::{OperationSpec, Reason, Trigger};

impl Survey {
    /// The next requests to send. Their responses can lead to more requests.
    pub fn unasked_probes(&self, operation: &Operation) -> Vec<Probe> {
        self.as_request(operation, operation::unasked_probes)
    }

    /// How the successor will differ from the current replica.
    pub(super) fn differences(&self, operation: &Operation) -> Vec<String> {
        self.as_request(operation, operation::differences)
    }

    pub(super) fn obstacle(&self, operation: &Operation) -> Option<Reason> {
        self.as_request(operation, |inputs, op| {
            Vec::from_iter(operation::obstacle(inputs, op))
        })
        .pop()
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
        let subject = Subject::named(&self.world, &request.meta.namespace, &request.spec);
        let installation = self.installation_of(&subject.stand_in().meta);
        installation.map_or(Vec::new(), |installation| {
            ask(self.inputs(installation), &request)
        })
    }
}
