//! The permissions that a command needs to run operations itself.

use super::objects::Object;
use crate::cluster::{CONNECT, Rights};
use reseat_core::reach::Reach;
use reseat_core::world::{Kind, Settings};

fn resource(kind: Kind) -> String {
    match kind.api_version().split_once('/') {
        Some((group, _)) => format!("{}.{group}", kind.plural()),
        None => kind.plural().into(),
    }
}

pub fn needed(
    settings: &Settings,
    reach: &Reach,
    to_install: &[Object],
    is_migration: bool,
) -> Rights {
    let (own, workload) = (&*settings.namespace, &*reach.namespace);
    let mut rights = Rights::default()
        .and("", "leases.coordination.k8s.io", "list")
        .and("", "persistentvolumes", "patch")
        .and(own, "leases.coordination.k8s.io", "create get patch watch")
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
    if is_migration {
        rights = (rights.and(workload, "configmaps", "create delete get")).and(
            workload,
            "statefulsets.apps",
            "create delete get patch",
        );
    }
    rights
}
