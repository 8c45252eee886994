//! The part of a forecast that needs the API server: whole manifests, and dry runs.

use super::Survey;
use crate::operation::{self, Subject};
use crate::world::views::{Meta, Operation};
use crate::world::{Inputs, Probe};
use reseat_api::{OperationSpec, Reason, Trigger};

impl Survey {
    /// What to ask next. Answers can raise further questions.
    pub fn unasked_probes(&self, operation: &Operation) -> Vec<Probe> {
        self.as_request(operation, operation::unasked_probes)
    }

    /// How the successor will differ from the replica as it is.
    pub(super) fn differences(&self, operation: &Operation) -> Vec<String> {
        self.as_request(operation, operation::differences)
    }

    pub(super) fn obstacle(&self, operation: &Operation) -> Option<Reason> {
        self.as_request(operation, |inputs, it| {
            Vec::from_iter(operation::obstacle(inputs, it))
        })
        .pop()
    }

    pub(super) fn manifest_changes(&self, operation: &Operation) -> Vec<operation::ManifestChange> {
        self.as_request(operation, operation::manifest_changes)
    }

    /// Asks as if a person requested it now, since its trigger or its turn may be yet to come.
    fn as_request<T>(
        &self,
        operation: &Operation,
        ask: fn(Inputs, &Operation) -> Vec<T>,
    ) -> Vec<T> {
        let request = Operation {
            meta: Meta {
                uid: super::draft::stand_in_uid(operation),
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
        installation.map_or(Vec::new(), |it| ask(self.inputs(it), &request))
    }
}
