//! The data on the disks. An application writes until its pod stops, so only a later read sees all data.

use std::collections::BTreeMap;

use super::{Entry, Store};
use reseat_core::world::Text;
use reseat_core::world::views::{Claim, Pod, PodPhase, Volume};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Files {
    #[default]
    Empty,
    InUse,
    /// The data that the mount with this index left.
    Left(usize),
    /// A copy that is incomplete or not verified.
    Partial,
    /// Data that no pod of the model wrote.
    Foreign,
}

/// A node and a path.
pub type Place = (Text, Text);

/// An application's use of one PVC.
pub struct Mount {
    /// The revision at which the pod started.
    pub revision: usize,
    pod: Text,
    pub claim: Claim,
    pub place: Place,
    pub found: Files,
}

#[derive(Default)]
pub struct Disks {
    files: BTreeMap<Place, Files>,
    pub mounts: Vec<Mount>,
}

pub fn place_of(volume: &Volume) -> Place {
    let node = volume.host.as_ref().map(|host| host.value.clone());
    (
        node.unwrap_or_default(),
        volume.path.clone().unwrap_or_default(),
    )
}

impl Disks {
    pub fn read(&self, place: &Place) -> Files {
        self.files.get(place).copied().unwrap_or_default()
    }

    pub fn write(&mut self, place: &Place, files: Files) {
        self.files.insert(place.clone(), files);
    }
}

impl Store {
    /// The pod's bound PVCs, and where their data is.
    pub fn mounted_by(&self, pod: &Pod) -> Vec<(Claim, Place)> {
        let claims = pod.claims.iter().filter_map(|name| self.get::<Claim>(name));
        claims
            .filter_map(|claim| Some((claim.clone(), place_of(self.volume_of(claim)?))))
            .collect()
    }

    /// Updates the disks for the entry that is about to be logged.
    pub(super) fn update_disks(&mut self, entry: &Entry) {
        if let (Some(volume), None) = entry.sides::<Volume>()
            && !volume.is_retained()
        {
            self.disks.write(&place_of(volume), Files::Empty);
        }
        let writes = |pod: &&Pod| pod.phase == PodPhase::Running && pod.meta.mover_of().is_none();
        let (old, new) = entry.sides::<Pod>();
        match (old.filter(writes), new.filter(writes)) {
            (None, Some(started)) => {
                for (claim, place) in self.mounted_by(started) {
                    let found = self.disks.read(&place);
                    self.disks.write(&place, Files::InUse);
                    self.disks.mounts.push(Mount {
                        revision: self.log.len() + 1,
                        pod: started.meta.uid.clone(),
                        claim,
                        place,
                        found,
                    });
                }
            }
            (Some(stopped), None) => {
                let Disks { files, mounts } = &mut self.disks;
                let mounts = mounts.iter().enumerate();
                let own = mounts.filter(|(_, mount)| mount.pod == stopped.meta.uid);
                files.extend(own.map(|(number, mount)| (mount.place.clone(), Files::Left(number))));
            }
            _ => {}
        }
    }
}
