//! Which instance of reseat an object belongs to. Several instances can share a cluster.

use super::{Budget, Claim, Class, Deployment, Object, Operation, Pod, Policy, Volume};
use reseat_api::keys;

pub trait Assigned {
    /// The ID of the instance, if the object has one.
    fn controller_id(&self) -> Option<&str>;

    fn is_assigned_to(&self, controller_id: &str) -> bool {
        self.controller_id() == Some(controller_id)
    }
}

impl Assigned for Policy {
    fn controller_id(&self) -> Option<&str> {
        Some(&self.spec.controller_id)
    }
}

/// None until an instance has started to process the operation.
impl Assigned for Operation {
    fn controller_id(&self) -> Option<&str> {
        Some(&*self.status.controller_id).filter(|id| !id.is_empty())
    }
}

impl Assigned for Class {
    fn controller_id(&self) -> Option<&str> {
        let annotation = |key| self.meta.annotations.get(key);
        annotation(keys::CONTROLLER_ID).or(annotation(keys::RELEASER_ID))
    }
}

/// Reads the label of a pod or PVC. It works even if the object cannot be decoded.
impl Assigned for Object {
    fn controller_id(&self) -> Option<&str> {
        self.meta().labels.get(keys::CONTROLLER_ID)
    }
}

macro_rules! assigned_by {
    ($pairs:ident: $($view:ty),+) => {$(
        impl Assigned for $view {
            fn controller_id(&self) -> Option<&str> {
                self.meta.$pairs.get(keys::CONTROLLER_ID)
            }
        }
    )+};
}

assigned_by!(labels: Pod, Claim, Budget);
assigned_by!(annotations: Volume, Deployment);
