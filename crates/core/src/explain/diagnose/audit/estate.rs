//! Each claim that has a volume: where it lies, and who uses it.

use std::collections::{BTreeMap, HashMap};

use super::label_index::LabelIndex;
use super::total;
use crate::explain::diagnose::Fix;
use crate::explain::forecast::Survey;
use crate::operation::Consent;
use crate::placement::Topology;
use crate::world::advice::on;
use crate::world::views::{Claim, Host, Meta, Node, Pod, StatefulSet, Volume, split_ordinal};
use crate::world::{Kind, World};
use reseat_api::{MoveMode, keys};

pub struct Estate<'a> {
    pub survey: &'a Survey,
    pub world: &'a World,
    /// Empty: the whole cluster.
    pub namespace: &'a str,
    pub topology: Topology<'a>,
    /// By the claim's namespace and name.
    pub disks: BTreeMap<(&'a str, &'a str), Disk<'a>>,
    pub pods: LabelIndex<'a, &'a Pod>,
}

pub struct Disk<'a> {
    pub claim: &'a Claim,
    pub volume: &'a Volume,
    /// The one node that its data is on, whether or not reseat knows that.
    pub host: Option<Host>,
    /// That node, unless it is gone.
    pub node: Option<&'a Node>,
    /// A pod that mounts it and has not finished; one that has a node, if any has.
    pub user: Option<&'a Pod>,
    pub origin: Option<Origin<'a>>,
}

/// What a claim is made from, going by its name.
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
        self.user.is_some() || self.origin.is_some_and(|it| it.is_wanted())
    }

    /// A pod that runs on a node in service proves that the disk is there, whatever the labels say.
    pub fn is_lost(&self) -> bool {
        self.host.is_some() && self.node.is_none_or(Node::is_out_of_service)
    }

    pub fn node_name(&self) -> Option<&str> {
        let name = self.node.map(|it| &it.meta.name);
        name.or(self.host.as_ref().map(|it| &it.value))
            .map(|it| &**it)
    }

    pub fn zone(&self) -> Option<String> {
        match self.node {
            Some(node) => node.meta.labels.get(keys::ZONE).map(Into::into),
            None => Some(
                self.volume
                    .tied_by(|key| key.ends_with("zone"))?
                    .value
                    .to_string(),
            ),
        }
    }
}

pub fn size_of<'a>(disks: impl IntoIterator<Item = &'a Disk<'a>>) -> u64 {
    total(disks.into_iter().map(|it| it.volume.bytes))
}

impl<'a> Estate<'a> {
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
            // A hostPath volume needs no affinity, and then its data is wherever its pod ran.
            let by_path = || {
                let is_bare = volume.path.is_some() && volume.affinity.is_none();
                user?.node.as_deref().filter(|_| is_bare).map(Host::named)
            };
            let host = (volume.host.clone())
                .or_else(|| topology.inferred_host(volume))
                .or_else(by_path);
            let running_on = user
                .and_then(|pod| world.node_of(pod))
                .filter(|it| !it.is_out_of_service());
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
            .filter(|it| it.meta.mover_of().is_none());
        let disks = claims.filter_map(disk).collect();
        let pods = world.all::<Pod>(namespace).filter(|pod| pod.is_live());
        Self {
            survey,
            world,
            namespace,
            topology,
            disks,
            pods: LabelIndex::of(pods.map(|pod| (&*pod.meta.namespace, &pod.meta.labels, pod))),
        }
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
        self.disks_of(pod).filter(|it| it.host.is_some())
    }

    /// The step before `reseat move` or `migrate` on pods like this one, unless their policy allows it.
    pub fn allow_moves(&self, namespace: &str, pod: &Meta) -> Option<Fix> {
        let consent = Consent::for_labels(self.world, namespace, |key| pod.labels.get(key));
        match consent.map(|it| it.policy) {
            None if self.survey.is_forbidden(Kind::Policy) => None,
            None => Some(suggestion(namespace)),
            Some(policy) => (policy.spec.move_mode == MoveMode::Never).then(|| Fix {
                purpose: "To allow moves".into(),
                command: patch_policy(&policy.meta, "move", "on-request"),
            }),
        }
    }
}

pub fn suggestion(namespace: &str) -> Fix {
    Fix {
        purpose: "To get a policy that allows it".into(),
        command: format!("reseat audit --suggest -n {namespace}"),
    }
}

pub fn patch_policy(policy: &Meta, field: &str, value: &str) -> String {
    format!(
        r#"{} --type merge -p '{{"spec":{{"{field}":"{value}"}}}}'"#,
        on("kubectl patch rsp", policy)
    )
}
