//! Incidents after which a PV's name and annotations no longer describe its data.

use crate::model::objects::{self, NAMES, namespaced};
use crate::model::{Cluster, Store, storage};
use reseat_api::keys;
use reseat_core::world::views::{Claim, Meta, Node, Operation, Volume, VolumePhase};
use reseat_core::world::{Kind, Text};

const BORROWING_CLAIM: &str = "look";
const UNRELATED_CLAIM: &str = "grab";

/// Each incident affects a replica's kept PV, or the replica's first node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StorageIncident {
    /// Someone clears the `claimRef`, which only a cluster without reseat's admission policy allows.
    Unbind,
    /// The same, while an unrelated PVC requests the PV by name.
    UnbindWithWaitingClaim,
    /// Someone sets the `claimRef` to a new PVC that names the PV.
    Borrow,
    EndLoans,
    /// The `claimRef` loses its UID, as in a restore from backup.
    LoseUid,
    ReplaceMachine,
    /// Another tenant gets the namespace's name, and applies the same manifests.
    RecreateNamespace,
}

impl Store {
    /// Whether the PVC with this UID is older than the namespace.
    pub fn is_of_earlier_namespace(&self, uid: &str, namespace: &Meta) -> bool {
        let mut claims = self.log.iter().filter_map(|entry| entry.sides::<Claim>().1);
        claims.any(|pvc| pvc.meta.uid == uid && pvc.meta.version < namespace.version)
    }

    /// The other PVs with the same node and path.
    pub fn with_same_storage<'a>(&'a self, volume: &'a Volume) -> impl Iterator<Item = &'a Volume> {
        self.all::<Volume>().filter(move |other| {
            (&other.host, &other.path) == (&volume.host, &volume.path)
                && other.meta.uid != volume.meta.uid
        })
    }
}

impl Cluster {
    pub(super) fn change_storage(
        &mut self,
        incident: StorageIncident,
        ordinal: usize,
    ) -> Option<()> {
        match incident {
            StorageIncident::Unbind => self.store.put(Volume {
                claim_ref: None,
                ..self.kept_volume(ordinal)?
            }),
            StorageIncident::UnbindWithWaitingClaim => {
                self.create_claim_for(UNRELATED_CLAIM, self.kept_volume(ordinal)?.meta.name);
                self.change_storage(StorageIncident::Unbind, ordinal);
            }
            StorageIncident::Borrow => {
                let mut volume = self.kept_volume(ordinal)?;
                self.create_claim_for(BORROWING_CLAIM, volume.meta.name.clone());
                volume.claim_ref = self.store.get(BORROWING_CLAIM).map(storage::reference);
                self.store.put(volume);
            }
            StorageIncident::EndLoans => {
                self.store.remove(Kind::Claim, BORROWING_CLAIM);
                self.store.remove(Kind::Claim, UNRELATED_CLAIM);
            }
            StorageIncident::LoseUid => {
                let mut volume = self.kept_volume(ordinal)?;
                volume.claim_ref.as_mut()?.uid = None;
                self.store.put(volume);
            }
            StorageIncident::ReplaceMachine => {
                let name = &NAMES.nodes[ordinal];
                self.store.remove(Kind::Node, name);
                self.store.put(Node {
                    machine_id: Text::from(&format!("machine-{}", self.store.revision())),
                    ..objects::node(name)
                });
            }
            StorageIncident::RecreateNamespace => {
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

    fn create_claim_for(&mut self, claim: &str, volume: Text) {
        self.store.put(Claim {
            meta: namespaced(&claim.into()),
            volume: Some(volume),
            ..Claim::default()
        });
    }

    fn kept_volume(&self, ordinal: usize) -> Option<Volume> {
        let matches = |pv: &&Volume| {
            pv.meta.annotations.has(keys::ORIGINAL_POLICY)
                && !pv.meta.annotations.has(keys::RESERVED_BY)
                && pv.phase == VolumePhase::Released
                && pv.names(&NAMES.namespace, &NAMES.claims[ordinal][0])
        };
        self.store.all().filter(matches).last().cloned()
    }

    /// A Ready node with this name, on the machine that last had the name.
    pub(super) fn repaired_node(&self, name: &Text) -> Node {
        let mut nodes = self
            .store
            .log
            .iter()
            .filter_map(|entry| entry.sides::<Node>().1);
        let last = nodes.rfind(|node| node.meta.name == *name);
        Node {
            machine_id: last.map_or(name, |node| &node.machine_id).clone(),
            ..objects::node(name)
        }
    }
}
