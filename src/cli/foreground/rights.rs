//! The permissions that a command needs to run operations itself.

use super::objects::Object;
use crate::cli::roll::record::is_migration;
use crate::cluster::{CONNECT, Rights};
use reseat_core::reach::Reach;
use reseat_core::world::views::{Operation, Policy};
use reseat_core::world::{Kind, Settings, World};

fn resource(kind: Kind) -> String {
    match kind.api_version().split_once('/') {
        Some((group, _)) => format!("{}.{group}", kind.plural()),
        None => kind.plural().into(),
    }
}

pub fn needed(settings: &Settings, reach: &Reach, to_install: &[Object]) -> Rights {
    let (own, workload) = (&*settings.namespace, &*reach.namespace);
    let mut rights = Rights::default()
        .and("", "leases.coordination.k8s.io", "list")
        .and(
            "",
            "mutatingwebhookconfigurations.admissionregistration.k8s.io",
            "get",
        )
        .and("", "persistentvolumes", "patch")
        .and(own, "leases.coordination.k8s.io", "create get patch watch")
        .and(own, "secrets", "create get")
        .and(workload, "limitranges", "list")
        .and(workload, "persistentvolumeclaims", "create delete patch")
        .and(workload, "podoperations.reseat.dev", "create delete patch")
        .and(workload, "podoperations.reseat.dev/status", "patch")
        .and(workload, "pods", "create delete patch")
        .and(workload, "pods/eviction", "create")
        .and(workload, "pods/portforward", CONNECT)
        .and(workload, "replicasets.apps/scale", "get")
        .and(workload, "reseatpolicies.reseat.dev/status", "patch")
        .and(workload, "statefulsets.apps/status", "patch");
    for kind in Kind::ALL {
        let namespace = if kind == Kind::Instance { own } else { "" };
        rights = rights.and(namespace, &resource(kind), "list watch");
    }
    for object in to_install {
        rights = rights.and("", &object.qualified_resource(), "create get patch");
    }
    if !reach.nodes.is_empty() {
        rights = (rights.and("", "nodes", "patch")).and(
            own,
            "poddisruptionbudgets.policy",
            "create delete patch",
        );
    }
    rights
}

/// Adds what depends on the policies and on the request.
pub fn for_request(
    mut rights: Rights,
    reach: &Reach,
    world: &World,
    operations: &[Operation],
) -> Rights {
    for policy in (world.all::<Policy>(&reach.namespace)).filter(|policy| policy.spec.uses_exec()) {
        rights = rights.and(&policy.meta.namespace, "pods/exec", CONNECT);
    }
    if operations.iter().any(is_migration) {
        rights = (rights.and(&reach.namespace, "configmaps", "create delete get")).and(
            &reach.namespace,
            "statefulsets.apps",
            "create delete get patch",
        );
    }
    rights
}
