//! An index of the bound PVCs, with the node and the pod of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::label_index::LabelIndex;
use super::total;
use crate::explain::diagnose::Fix;
use crate::explain::forecast::Survey;
use crate::explain::remedy;
use crate::operation::Consent;
use crate::placement::Topology;
use crate::world::World;
use crate::world::views::{Claim, Host, Meta, Node, Pod, StatefulSet, Volume, split_ordinal};
use reseat_api::keys;

pub struct StorageIndex<'a> {
    pub survey: &'a Survey,
    pub world: &'a World,
    /// Empty means all namespaces.
    pub namespace: &'a str,
    pub topology: Topology<'a>,
    /// Keyed by the PVC's namespace and name.
    pub disks: BTreeMap<(&'a str, &'a str), Disk<'a>>,
    pub pods: LabelIndex<'a, &'a Pod>,
    /// The nodes that are up and may be about to be removed: cordoned or retiring.
    pub leaving_nodes: BTreeSet<&'a str>,
}

/// A bound PVC and its PV.
pub struct Disk<'a> {
    pub claim: &'a Claim,
    pub volume: &'a Volume,
    /// The node that holds the data. It may be inferred from a label that reseat does not know.
    pub host: Option<Host>,
    /// The Node of `host`, if it still exists.
    pub node: Option<&'a Node>,
    /// An unfinished pod that mounts the PVC. A scheduled pod is preferred.
    pub user: Option<&'a Pod>,
    pub origin: Option<Origin<'a>>,
}

/// The StatefulSet template that a PVC comes from, according to the PVC's name.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub set: &'a StatefulSet,
    pub template: &'a Claim,
    pub ordinal: u32,
}

impl Origin<'_> {
    pub fn is_wanted(&self) -> bool {
        self.set.ordinals.contains(&self.ordinal)
    }
}

impl Disk<'_> {
    pub fn is_needed(&self) -> bool {
        self.user.is_some() || self.origin.is_some_and(|origin| origin.is_wanted())
    }

    /// Whether the data is on a node that is deleted or out of service.
    pub fn is_lost(&self) -> bool {
        self.host.is_some() && self.node.is_none_or(Node::is_out_of_service)
    }

    pub fn node_name(&self) -> Option<&str> {
        let name = self.node.map(|node| &*node.meta.name);
        name.or(self.host.as_ref().map(|host| &*host.value))
    }

    pub fn zone(&self) -> Option<String> {
        match self.node {
            Some(node) => node.meta.labels.get(keys::ZONE).map(Into::into),
            None => (self.volume.tied_by(|key| key.ends_with("zone")))
                .map(|zone| zone.value.to_string()),
        }
    }
}

pub fn size_of<'a>(disks: impl IntoIterator<Item = &'a Disk<'a>>) -> u64 {
    total(disks.into_iter().map(|disk| disk.volume.bytes))
}

impl<'a> StorageIndex<'a> {
    pub fn of(survey: &'a Survey, namespace: &'a str) -> Self {
        let (world, topology) = (&survey.world, survey.topology());
        let mut templates = HashMap::new();
        for set in world.all::<StatefulSet>(namespace) {
            for template in &set.claim_templates {
                let stem = format!("{}-{}", template.meta.name, set.meta.name);
                templates.insert((&*set.meta.namespace, stem), (set, template));
            }
        }
        let origin = |meta: &'a Meta| {
            let (stem, ordinal) = split_ordinal(&meta.name)?;
            let &(set, template) = templates.get(&(&*meta.namespace, stem.into()))?;
            Some(Origin {
                set,
                template,
                ordinal,
            })
        };
        let disk = |claim: &'a Claim| {
            let (meta, volume) = (&claim.meta, world.volume_of(claim)?);
            let users = world
                .pods_mounting(&meta.namespace, &meta.name)
                .filter(|pod| pod.is_live());
            let user = users.min_by_key(|pod| pod.node.is_none());
            // A hostPath PV may have no node affinity. Its data is then on the node of its pod.
            let by_path = || {
                let is_bare = volume.path.is_some() && volume.affinity.is_none();
                user?.node.as_deref().filter(|_| is_bare).map(Host::named)
            };
            let host = topology.host_of(volume).or_else(by_path);
            // A running pod proves where the PV is, even if the node's labels have changed.
            let running_on = user
                .and_then(|pod| world.node_of(pod))
                .filter(|node| !node.is_out_of_service());
            let node = host
                .as_ref()
                .and_then(|host| running_on.or_else(|| topology.node_at(host)));
            let disk = Disk {
                claim,
                volume,
                host,
                node,
                user,
                origin: origin(meta),
            };
            Some(((&*meta.namespace, &*meta.name), disk))
        };
        let claims = world
            .all::<Claim>(namespace)
            .filter(|pvc| pvc.meta.mover_of().is_none());
        let disks = claims.filter_map(disk).collect();
        let pods = world.all::<Pod>(namespace).filter(|pod| pod.is_live());
        let retiring = survey.retiring_nodes();
        let is_leaving =
            |node: &&Node| node.is_up() && (node.cordoned || retiring.contains(&*node.meta.name));
        Self {
            leaving_nodes: (world.all("").filter(is_leaving))
                .map(|node| &*node.meta.name)
                .collect(),
            survey,
            world,
            namespace,
            topology,
            disks,
            pods: LabelIndex::of(pods.map(|pod| (&*pod.meta.namespace, &pod.meta.labels, pod))),
        }
    }

    /// The total size of the PVs.
    pub fn bytes(&self) -> u64 {
        size_of(self.disks.values())
    }

    pub fn live_pods(&self) -> impl Iterator<Item = &'a Pod> + use<'a> {
        self.world
            .all::<Pod>(self.namespace)
            .filter(|pod| pod.is_live())
    }

    pub fn disks_of(&self, pod: &'a Pod) -> impl Iterator<Item = &Disk<'a>> {
        (pod.claims.iter()).filter_map(|name| self.disks.get(&(&*pod.meta.namespace, &**name)))
    }

    pub fn local_disks_of(&self, pod: &'a Pod) -> impl Iterator<Item = &Disk<'a>> {
        self.disks_of(pod).filter(|disk| disk.host.is_some())
    }

    /// The fix that allows `reseat move` and `migrate` on this pod. None if they are allowed.
    pub fn allow_moves(&self, namespace: &str, pod: &Meta) -> Option<Fix> {
        let consent = Consent::for_labels(self.world, namespace, |key| pod.labels.get(key));
        remedy::allow_moves(consent)
    }
}
