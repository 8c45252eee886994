//! Copies the data of PVCs to new PVs, in passes between two mover pods. It knows nothing of a commit.
//!
//! A transfer creates a staging PVC for each new PV, a sender and a receiver. If the old PV allows no
//! second mount, it also creates a source PVC. All of these belong to the operation.

pub mod cleanup;
mod cold;
pub mod findings;
mod identity;
mod manifest;
mod mount;
pub mod names;
mod passes;
mod pod;
mod resources;
mod scheduling;
mod second_mount;
mod setup;
mod staging;
#[cfg(test)]
mod tests;

pub use cold::{reading_claim, source_claim};
pub use identity::keeps_selinux_label;
pub use manifest::{Blueprint, Source};
pub use mount::Mount;
pub use passes::PassState;
pub use resources::least as least_resources;
pub use scheduling::{Place, sent_to};
pub use second_mount::why_no_second_mount;
pub use setup::Manifests;
pub use staging::staging_claim;

use crate::world::views::{Operation, Pod};
use crate::world::{Inputs, Next, Verdict};
use reseat_api::mover::End;
use reseat_api::{CopyStatus, Duration, Reason};

/// How many passes or movers may fail in a row.
pub const MOST_FAILURES: u16 = 5;
/// How long a mover may take to start or answer: enough for a new node, an attachment and an image.
const MOVER_TIMEOUT: Duration = Duration::seconds(600);

#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub inputs: Inputs<'a>,
    pub operation: &'a Operation,
    pub copy: &'a CopyStatus,
}

/// Why the transfer cannot continue.
pub enum Failure {
    /// New movers may get further.
    MoverLost(String),
    Fatal(Verdict),
}

impl From<Verdict> for Failure {
    fn from(verdict: Verdict) -> Self {
        Self::Fatal(verdict)
    }
}

impl From<Failure> for Verdict {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::MoverLost(why) => Verdict::new(Reason::MoverFailed, why),
            Failure::Fatal(verdict) => verdict,
        }
    }
}

impl<'a> Transfer<'a> {
    pub fn mover(self, end: End) -> Option<&'a Pod> {
        names::find(
            self.inputs.world,
            self.operation,
            &names::pod_name(self.operation, end),
        )
    }

    pub fn edited(self, edit: impl FnOnce(&mut CopyStatus)) -> CopyStatus {
        let mut copy = self.copy.clone();
        edit(&mut copy);
        copy.updated_at = self.inputs.now;
        copy
    }

    pub fn record(self, verdict: Option<Verdict>, edit: impl FnOnce(&mut CopyStatus)) -> Next {
        let copy = self.edited(edit);
        Next::Record(Box::new(|status| status.copy = Some(copy)), verdict)
    }

    /// The record that asks for new movers. They have to read everything again.
    pub fn with_new_movers(self) -> CopyStatus {
        self.edited(|copy| {
            copy.attempt = copy.attempt.wrapping_add(1);
            copy.failures += 1;
            (copy.paired, copy.warm) = (false, false);
            (copy.catch_up_millis, copy.pass_sent_bytes) = (0, 0);
        })
    }
}
