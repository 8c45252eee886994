//! What makes a volume's name and marks a poor guide to its data, and how people clear that up.

use super::objects::{self, NAMES, global, namespaced};
use super::{Cluster, Store, edited, storage};
use reseat_api::keys;
use reseat_core::world::views::{Claim, Meta, Namespace, Node, Operation, Volume, VolumePhase};
use reseat_core::world::{Kind, Text};

const INSPECTOR: &str = "look";
const STRANGER: &str = "grab";

/// Each is done to a replica's kept volume, or to the node that it first ran on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// Someone clears the `claimRef`.
    Unbind,
    /// The same, while a stranger's claim asks for the volume.
    UnbindBeforeStranger,
    /// Someone points the `claimRef` at a new claim that names the volume.
    Borrow,
    GiveBack,
    /// The `claimRef` loses its UID, as in a restore from backup.
    LoseUid,
    ReplaceMachine,
    /// Another tenant gets the namespace's name, and applies the same manifests.
    RecreateNamespace,
}

impl Store {
    /// Whether the claim with this UID existed before that namespace did.
    pub fn is_of_earlier_namespace(&self, uid: &str, namespace: &Meta) -> bool {
        let mut claims = self.log.iter().filter_map(|entry| entry.sides::<Claim>().1);
        claims.any(|pvc| pvc.meta.uid == uid && pvc.meta.version < namespace.version)
    }

    /// The other volumes with the same node and path.
    pub fn twins<'a>(&'a self, volume: &'a Volume) -> impl Iterator<Item = &'a Volume> {
        self.all::<Volume>().filter(move |it| {
            (&it.host, &it.path) == (&volume.host, &volume.path) && it.meta.uid != volume.meta.uid
        })
    }
}

impl Cluster {
    pub(super) fn suffer(&mut self, mishap: Mishap, ordinal: usize) -> Option<()> {
        match mishap {
            Mishap::Unbind => self.store.put(Volume {
                claim_ref: None,
                ..self.kept_volume(ordinal)?
            }),
            Mishap::UnbindBeforeStranger => {
                self.ask_for(STRANGER, self.kept_volume(ordinal)?.meta.name);
                self.suffer(Mishap::Unbind, ordinal);
            }
            Mishap::Borrow => {
                let mut volume = self.kept_volume(ordinal)?;
                self.ask_for(INSPECTOR, volume.meta.name.clone());
                volume.claim_ref = self.store.get(INSPECTOR).map(storage::reference);
                self.store.put(volume);
            }
            Mishap::GiveBack => {
                self.store.remove(Kind::Claim, INSPECTOR);
                self.store.remove(Kind::Claim, STRANGER);
            }
            Mishap::LoseUid => {
                let mut volume = self.kept_volume(ordinal)?;
                volume.claim_ref.as_mut()?.uid = None;
                self.store.put(volume);
            }
            Mishap::ReplaceMachine => {
                let name = &NAMES.nodes[ordinal];
                self.store.remove(Kind::Node, name);
                self.store.put(Node {
                    machine_id: Text::from(&format!("machine-{}", self.store.revision())),
                    ..objects::node(name)
                });
            }
            Mishap::RecreateNamespace => {
                let holds_namespace =
                    |op: &Operation| op.is_open() || !op.meta.finalizers.is_empty();
                if self.store.all().any(holds_namespace) {
                    return None;
                }
                for kind in [Kind::Operation, Kind::Pod, Kind::Claim, Kind::Namespace] {
                    for object in self.store.objects(kind).to_vec() {
                        self.store.remove(kind, &object.meta().name);
                    }
                }
                self.create_namespace();
            }
        }
        Some(())
    }

    fn ask_for(&mut self, claim: &str, volume: Text) {
        self.store.put(Claim {
            meta: namespaced(&claim.into()),
            volume: Some(volume),
            ..Claim::default()
        });
    }

    pub(super) fn create_namespace(&mut self) {
        let meta = global(&NAMES.namespace);
        self.store.put(Namespace { meta });
    }

    fn kept_volume(&self, ordinal: usize) -> Option<Volume> {
        let is_it = |it: &&Volume| {
            it.meta.annotations.has(keys::ORIGINAL_POLICY)
                && !it.meta.annotations.has(keys::RESERVED_BY)
                && it.phase == VolumePhase::Released
                && it.names(&NAMES.namespace, &NAMES.claims[ordinal][0])
        };
        self.store.all().filter(is_it).last().cloned()
    }

    /// A healthy node of this name, on the machine that had the name last.
    pub(super) fn mended_node(&self, name: &Text) -> Node {
        let mut nodes = self.store.log.iter().filter_map(|it| it.sides::<Node>().1);
        let last = nodes.rfind(|it| it.meta.name == *name);
        Node {
            machine_id: last.map_or(name, |it| &it.machine_id).clone(),
            ..objects::node(name)
        }
    }

    /// Accepts the disks of the nodes that have registered anew.
    pub(super) fn accept_machines(&mut self) {
        let has_left = |node: &&Node| {
            (self.store.log.iter()).any(|it| it.name == node.meta.name && it.new.is_none())
        };
        let accepted = |volume: &Volume| {
            volume.claim_uid()?;
            let node = self
                .store
                .get(&volume.host.as_ref()?.value)
                .filter(has_left)?;
            let mut volume = volume.clone();
            let mark = [(keys::MACHINE, Some(node.machine()))];
            volume.meta.annotations = edited(&volume.meta.annotations, &mark);
            Some(volume)
        };
        for volume in self.store.all().filter_map(accepted).collect::<Vec<_>>() {
            self.store.put(volume);
        }
    }

    /// Deletes the PVs that a `same-claim` class withholds from a later namespace.
    pub(super) fn forget_earlier_tenants(&mut self) {
        let namespace = self
            .store
            .get::<Namespace>(&NAMES.namespace)
            .map(|namespace| &namespace.meta);
        let Some(namespace) = namespace.filter(|_| self.scenario.reclaim == Some("same-claim"))
        else {
            return;
        };
        let is_withheld = |volume: &&Volume| {
            volume.phase == VolumePhase::Released
                && !volume.meta.annotations.has(keys::REPLACED_BY)
                && (volume.claim_uid())
                    .is_some_and(|pvc| self.store.is_of_earlier_namespace(pvc, namespace))
        };
        let withheld = self.store.all().filter(is_withheld);
        for name in withheld
            .map(|volume| volume.meta.name.clone())
            .collect::<Vec<_>>()
        {
            self.store.remove(Kind::Volume, &name);
        }
    }

    /// Deletes one PersistentVolume that is a second name for some storage.
    pub(super) fn forget_a_twin(&mut self) {
        let is_under_way = |it: &Operation| it.is_open() && it.status.committed_at.is_some();
        let is_idle_twin =
            |it: &&Volume| it.phase != VolumePhase::Bound && self.store.twins(it).next().is_some();
        let twin = self.store.all().find(is_idle_twin).cloned();
        if let Some(twin) = twin.filter(|_| !self.store.all().any(is_under_way)) {
            self.store.remove(Kind::Volume, &twin.meta.name);
        }
    }
}
