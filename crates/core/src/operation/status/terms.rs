//! After the commit an operation follows its policy or, while that is gone, the copy of it in the status.

use std::borrow::Cow;

use crate::operation::replica::defaults;
use crate::world::World;
use crate::world::views::{Meta, Operation, Owner, Policy};
use reseat_api::{HookStatus, OperationStatus, Terms};

/// What a status should remember: from the commit or its first action on, the terms of its policy.
pub fn to_record(world: &World, namespace: &str, status: &OperationStatus) -> Option<Terms> {
    let policy = world.get::<Policy>(namespace, &status.policy);
    let has_acted = status.hooks.iter().any(HookStatus::has_acted);
    let current = policy.filter(|_| status.committed_at.is_some() || has_acted);
    current.map_or_else(
        || status.terms.clone(),
        |policy| Some(Terms::of(&policy.spec)),
    )
}

/// None if the policy went before its terms were recorded.
pub fn policy<'a>(world: &'a World, operation: &Operation) -> Option<Cow<'a, Policy>> {
    let (namespace, status) = (&operation.meta.namespace, &operation.status);
    if status.without_policy {
        let owner = status.owner.as_ref().map(Owner::from);
        return Some(Cow::Owned(defaults::policy(
            world,
            namespace,
            owner.as_ref(),
        )));
    }
    if let Some(policy) = world.get(namespace, &status.policy) {
        return Some(Cow::Borrowed(policy));
    }
    Some(Cow::Owned(Policy {
        meta: Meta {
            namespace: namespace.clone(),
            name: (&status.policy).into(),
            ..Meta::default()
        },
        spec: status.terms.as_ref()?.to_policy()?,
        status: Default::default(),
    }))
}
