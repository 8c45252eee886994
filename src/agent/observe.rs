//! Records which disk is at the path of each PV that this agent may later wipe.

use std::time::Duration;

use super::attempt::blocking;
use super::{Agent, disk, evidence};
use crate::controller::Outcome;
use reseat_api::keys;
use reseat_core::world::Kind;
use reseat_core::world::views::{View, Volume};

/// The path is polled, because mounting a disk or writing a file does not change the PV.
const POLL_INTERVAL: Duration = Duration::from_secs(60);

impl Agent {
    /// The PV, if it is on this node and not yet due for a wipe.
    pub(super) fn observed(&self, name: &str) -> Option<Volume> {
        reseat_core::agent::observed(&self.cache.world(), &self.identity, name).cloned()
    }

    fn note_recorded(&self, volume: &Volume) {
        let (world, meta) = (self.cache.world(), &volume.meta);
        let mut recorded = self.recorded.lock();
        if recorded
            .insert(meta.name.clone(), meta.uid.clone())
            .is_none()
        {
            recorded.retain(|name, uid| world.exists(Kind::Volume, "", name, uid));
        }
    }

    pub(super) async fn observe(&self, volume: Volume) -> Outcome {
        if volume.state().disk.is_some() {
            self.note_recorded(&volume);
        } else if self.recorded.lock().get(&volume.meta.name) == Some(&volume.meta.uid) {
            // `reseat uninstall` removes the record while the agent still runs.
            return Outcome::Settled;
        }
        let (roots, path) = (self.roots.clone(), volume.path.clone().unwrap_or_default());
        // A path that cannot be inspected is reported when its wipe is due.
        let seen = blocking(move || disk::inspect(&roots, (*path).as_ref())).await;
        let Some(seen) = (seen.ok()).filter(|seen| evidence::should_record(&volume, seen)) else {
            return Outcome::AgainIn(POLL_INTERVAL);
        };
        let record = vec![(keys::DISK, Some(seen.id))];
        match self.annotate(volume.pin(), record).await {
            Ok(()) => {
                self.note_recorded(&volume);
                Outcome::AgainIn(POLL_INTERVAL)
            }
            Err(error) => {
                if !error.is_stale() {
                    tracing::warn!(volume = &*volume.meta.name, %error, "cannot record its disk; retrying");
                }
                Outcome::Failed
            }
        }
    }
}
