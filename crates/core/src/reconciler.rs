//! The reconcilers, and the key that names one object for one of them.

use crate::guard;
use crate::operation;
use crate::volume;
use crate::world::views::Meta;
use crate::world::{Decision, Inputs, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reconciler {
    Operation,
    Pod,
    Claim,
    Policy,
    Volume,
    Guard,
}

impl Reconciler {
    pub const ALL: [Self; 6] = [
        Self::Operation,
        Self::Pod,
        Self::Claim,
        Self::Policy,
        Self::Volume,
        Self::Guard,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Operation => "operation",
            Self::Pod => "pod",
            Self::Claim => "claim",
            Self::Policy => "policy",
            Self::Volume => "volume",
            Self::Guard => "guard",
        }
    }

    /// Each has its own workers, so that stamping a large namespace delays no operation.
    pub fn workers(self) -> usize {
        match self {
            Self::Operation | Self::Volume => 16,
            Self::Pod => 8,
            Self::Claim | Self::Policy | Self::Guard => 4,
        }
    }

    pub fn key(self, meta: &Meta) -> Key {
        self.named(&meta.namespace, &meta.name)
    }

    pub fn named(self, namespace: &Text, name: &Text) -> Key {
        Key {
            reconciler: self,
            namespace: namespace.clone(),
            name: name.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub reconciler: Reconciler,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn decide(&self, inputs: Inputs) -> Decision {
        let (namespace, name) = (&*self.namespace, &*self.name);
        match self.reconciler {
            Reconciler::Operation => operation::decide_operation(inputs, namespace, name),
            Reconciler::Pod => operation::decide_pod(inputs, namespace, name),
            Reconciler::Claim => operation::decide_claim(inputs, namespace, name),
            Reconciler::Policy => operation::decide_policy(inputs, namespace, name),
            Reconciler::Volume => volume::decide(inputs, name),
            Reconciler::Guard => guard::decide(inputs, namespace, name),
        }
    }
}
