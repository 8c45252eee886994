//! The operations that the CLI creates for one replica.

use crate::model::Cluster;
use crate::model::objects::{NAMES, namespaced};
use reseat_api::{Action, Destination, OperationSpec, keys};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Operation, Pod, Volume};

/// The flags of `reseat replace`, `reseat move` and `reseat migrate`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flags {
    /// The index of the target node.
    pub node: Option<usize>,
    /// Whether to use the second StorageClass.
    pub class: bool,
    /// In Gi.
    pub size: Option<u64>,
    pub cold: bool,
}

impl Flags {
    pub const NONE: Self = Self {
        node: None,
        class: false,
        size: None,
        cold: false,
    };
    pub const OTHER_CLASS: Self = Self {
        class: true,
        ..Self::NONE
    };
    pub const TWO_GI: Self = Self {
        size: Some(2),
        ..Self::NONE
    };
}

impl Cluster {
    pub(super) fn submit(&mut self, action: Action, flags: Flags, ordinal: usize) -> Option<()> {
        let destination = Destination {
            node: flags.node.map(|index| NAMES.nodes[index].to_string()),
            class: flags.class.then(|| NAMES.classes[1].to_string()),
            size: flags.size.map(|size| format!("{size}Gi")),
            ..Destination::default()
        };
        self.create_operation(OperationSpec {
            destination,
            cold: flags.cold,
            ..self.request(action, ordinal)?
        });
        Some(())
    }

    pub(super) fn create_operation(&mut self, spec: OperationSpec) {
        let meta = namespaced(&Text::from(&format!("ask-{}", self.store.revision() + 1)));
        self.store.put(Operation {
            meta,
            spec,
            status: Default::default(),
        });
    }

    /// The request that the CLI would create. Only an undo and a move work without a pod.
    pub(super) fn request(&self, action: Action, ordinal: usize) -> Option<OperationSpec> {
        let name = &NAMES.pods[ordinal];
        if let Some(pod) = self.store.get::<Pod>(name) {
            return Some(OperationSpec::new(action, name, &pod.meta.uid));
        }
        let volumes = match action {
            Action::Restore => vec![self.kept_for(ordinal).last()?.meta.name.to_string()],
            Action::Move => self.present_claims(ordinal).next().map(|_| Vec::new())?,
            _ => return None,
        };
        Some(OperationSpec {
            volumes,
            claim_uids: (self.present_claims(ordinal))
                .map(|pvc| pvc.meta.uid.to_string())
                .collect(),
            ..OperationSpec::new(action, name, "")
        })
    }

    pub(super) fn kept_for(&self, ordinal: usize) -> impl Iterator<Item = &Volume> {
        self.store.all::<Volume>().filter(move |pv| {
            pv.meta.annotations.has(keys::ORIGINAL_POLICY)
                && pv.names(&NAMES.namespace, &NAMES.claims[ordinal][0])
        })
    }

    pub(super) fn present_claims(&self, ordinal: usize) -> impl Iterator<Item = &Claim> {
        (self.claims_of(ordinal).iter()).filter_map(|name| self.store.get(name))
    }
}
