//! The names in the model, and its objects as they are first created.

use std::sync::{Arc, LazyLock};

use super::{Cluster, edited};
use reseat_api::keys;
use reseat_core::world::views::{
    Claim, Host, Meta, Namespace, Node, Owner, Pod, Policy, StatefulSet, Volume, quantity,
};
use reseat_core::world::{Pairs, Text};

pub struct Names {
    pub namespace: Text,
    /// Of the StatefulSet, the policy and the PodDisruptionBudget.
    pub db: Text,
    /// The classes differ only in name. The templates start with the first one.
    pub classes: [Text; 2],
    pub instance: Text,
    pub pods: [Text; 3],
    /// By ordinal, then by template.
    pub claims: [[Text; 2]; 3],
    pub nodes: [Text; 3],
    pub labels: Pairs,
    hosts: [Host; 3],
}

pub const GI: u64 = 1 << 30;
pub const TEMPLATES: [&str; 2] = ["data", "wal"];
pub const HOLD: &str = "hold.reseat.dev/balancer";
/// A finalizer on a PVC that reseat does not know. It stays until a person removes it.
pub const SNAPSHOT: &str = "snapshot.storage.kubernetes.io/pvc-as-source-protection";
/// A finalizer on a PVC that its controller removes only once it is the last.
pub const TOPOLVM: &str = "topolvm.io/pvc";
pub const RETIRE_TAINT: &str = "karpenter.sh/disrupted";

pub static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let nodes = ["node-0", "node-1", "node-2"];
    Names {
        namespace: "shop".into(),
        db: "db".into(),
        classes: ["disks", "fast"].map(Text::from),
        instance: "reseat-default".into(),
        pods: ["db-0", "db-1", "db-2"].map(Text::from),
        claims: [0, 1, 2]
            .map(|n| TEMPLATES.map(|template| Text::from(&format!("{template}-db-{n}")))),
        nodes: nodes.map(Text::from),
        labels: Pairs::from_iter([("app", "db")]),
        hosts: nodes.map(Host::named),
    }
});

pub fn global(name: &Text) -> Meta {
    Meta {
        name: name.clone(),
        ..Meta::default()
    }
}

pub fn namespaced(name: &Text) -> Meta {
    Meta {
        namespace: NAMES.namespace.clone(),
        generation: 1,
        ..global(name)
    }
}

pub fn node(name: &Text) -> Node {
    Node {
        meta: Meta {
            labels: Pairs::from_iter([(keys::HOSTNAME, &**name)]),
            ..global(name)
        },
        ready: true,
        machine_id: name.clone(),
        ..Node::default()
    }
}

pub fn size(bytes: u64) -> Text {
    Text::from(&quantity::of_bytes(bytes))
}

impl Cluster {
    pub(super) fn create_namespace(&mut self) {
        let meta = global(&NAMES.namespace);
        self.store.put(Namespace { meta });
    }

    pub(super) fn claims_of(&self, ordinal: usize) -> &'static [Text] {
        &NAMES.claims[ordinal][..self.scenario.claims]
    }

    /// The metadata of a new pod or PVC, with the labels that reseat's webhook adds if it is up.
    fn labelled(&self, name: &Text) -> Meta {
        let policy = self
            .store
            .get::<Policy>(&NAMES.db)
            .filter(|_| self.scenario.stamps);
        let labels = policy.map_or_else(
            || NAMES.labels.clone(),
            |policy| {
                Pairs::from_iter([
                    ("app", "db"),
                    (keys::CONTROLLER_ID, "default"),
                    (keys::REPLACE, policy.spec.replace.as_str()),
                ])
            },
        );
        Meta {
            labels,
            ..namespaced(name)
        }
    }

    pub(super) fn new_claim(&self, name: &Text) -> Claim {
        Claim {
            meta: self.labelled(name),
            request: self.template.clone(),
            size: size(self.template.bytes),
            ..Claim::default()
        }
    }

    pub(super) fn claim_templates(&self) -> Box<[Claim]> {
        let template = |name: &&str| Claim {
            meta: global(&(*name).into()),
            request: self.template.clone(),
            size: size(self.template.bytes),
            ..Claim::default()
        };
        TEMPLATES[..self.scenario.claims]
            .iter()
            .map(template)
            .collect()
    }

    pub(super) fn new_pod(&self, set: &StatefulSet, ordinal: usize) -> Pod {
        let owner = Owner {
            api_version: "apps/v1".into(),
            kind: "StatefulSet".into(),
            name: set.meta.name.clone(),
            uid: set.meta.uid.clone(),
            controller: true,
        };
        let name = &NAMES.pods[ordinal];
        let meta = self.labelled(name);
        Pod {
            meta: Meta {
                labels: edited(&meta.labels, &[(keys::POD_NAME, Some(&**name))]),
                owner: Some(Arc::new(owner)),
                finalizers: self
                    .scenario
                    .holds
                    .then(|| HOLD.into())
                    .into_iter()
                    .collect(),
                ..meta
            },
            gated: self.scenario.gated && self.store.get::<Policy>(&NAMES.db).is_some(),
            claims: self.claims_of(ordinal).into(),
            ..Pod::default()
        }
    }

    pub(super) fn new_volume_for(&self, claim: &Claim, node: &str) -> Volume {
        let class = claim
            .request
            .class
            .as_ref()
            .expect("every PVC of the StatefulSet has a class");
        let mut volume = self.new_volume(node, class, claim.request.bytes);
        // A provisioner names the PV after the PVC's UID. reseat relies on that only in a move.
        if claim.meta.mover_of().is_some() {
            volume.meta.name = Text::from(&format!("pvc-{}", claim.meta.uid));
            volume.path = Some(volume.meta.name.clone());
        }
        if self.scenario.provisioned && self.scenario.shares_folders {
            volume.path = Some(claim.meta.name.clone());
        }
        volume
    }

    pub(super) fn new_volume(&self, node: &str, class: &Text, bytes: u64) -> Volume {
        let name = Text::from(&format!("pv-{}", self.store.revision() + 1));
        let is_deleted = self.scenario.provisioned && self.scenario.reclaim.is_none();
        Volume {
            meta: global(&name),
            class: class.clone(),
            bytes,
            modes: self.template.modes,
            reclaim_policy: if is_deleted { "Delete" } else { "Retain" }.into(),
            host: NAMES.hosts.iter().find(|host| host.value == node).cloned(),
            path: Some(name),
            ..Volume::default()
        }
    }
}
