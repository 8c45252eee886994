//! Predicts what happens to a PV after the operations end. It runs the PV reconciler, skips
//! waits, and assumes that every wipe succeeds.

use jiff::Timestamp;

use super::Survey;
use super::run::Run;
use crate::reconciler::Reconciler;
use crate::stored::volume::{Receipt, begin_wipe};
use crate::volume::{early_end, own_policy};
use crate::world::views::{View, Volume};
use crate::world::{Effect, Kind, Step, VolumeEdit};
use reseat_api::Reason;

const MAX_STEPS: usize = 16;

/// Describes the final state of a replaced PV. The model is left unchanged.
pub fn final_state(run: &mut Run, volume: &Volume) -> &'static str {
    const RECLAIMED: &str = "left to its reclaim policy";
    if !run.survey.has_read(Kind::Volume) {
        return RECLAIMED;
    }
    let saved = run.model.clone();
    let reason = run.reconcile_volume(volume, Timestamp::MAX);
    let last = run.decide(&Reconciler::Volume.key(&volume.meta)).step;
    let is_removed = matches!(last, Step::Wait(notice) if notice.verdict.until.is_some());
    run.model = saved;
    match (reason, own_policy(volume)) {
        (Some(Reason::Wiped), _) => "wiped",
        (Some(Reason::StorageShared | Reason::MachineChanged), _) => "held until a person decides",
        (Some(Reason::NodeGone), _) if is_removed => "removed unwiped",
        (Some(Reason::NodeGone), _) => "left Released",
        (_, "Delete") => "deleted",
        (Some(Reason::ReplacedVolumeStays | Reason::CannotWipe), _) => "left Released",
        _ => RECLAIMED,
    }
}

/// Describes the final state of a kept PV that is dropped now and released at `at`.
pub fn after_drop(survey: &Survey, volume: &Volume, at: Timestamp) -> &'static str {
    let mut run = Run::new(survey);
    run.model.apply(&early_end::edit(volume, survey.now));
    if at > survey.now {
        // The wait starts at an annotation that the reconciler may not have written yet.
        run.reconcile_volume(volume, survey.now);
        run.model.now = at;
    }
    final_state(&mut run, volume)
}

impl Run<'_> {
    /// Reconciles the PV until `horizon` at the latest. Returns the reason it still waits, or
    /// Wiped if it was wiped.
    pub fn reconcile_volume(&mut self, volume: &Volume, horizon: Timestamp) -> Option<Reason> {
        let (key, mut wiped) = (Reconciler::Volume.key(&volume.meta), None);
        for _ in 0..MAX_STEPS {
            let decision = self.decide(&key);
            let reason = match decision.step {
                Step::Done => break,
                Step::Wait(notice) => notice.verdict.reason,
                Step::Act(effect, _) => {
                    self.model.apply(&effect);
                    continue;
                }
            };
            match (reason, decision.recheck.filter(|at| *at <= horizon)) {
                (Reason::VolumeKept | Reason::WipeScheduled, Some(at)) => self.model.now = at,
                (Reason::WaitingForAgent, _) => {
                    wiped = self.wipe(&key.name).map(|()| Reason::Wiped)
                }
                _ => return Some(reason),
            }
        }
        wiped
    }

    /// Simulates the agent's two writes: the start of the wipe, and the receipt.
    pub(super) fn wipe(&mut self, name: &str) -> Option<()> {
        let volume = self.model.world.get::<Volume>("", name)?;
        let receipt = Receipt {
            volume_uid: volume.meta.uid.to_string(),
            claim_uid: volume.claim_uid()?.into(),
            at: self.model.now,
            files: 0,
            bytes: 0,
            disk: Some(String::new()),
        };
        for annotations in [begin_wipe(&receipt.claim_uid, ""), receipt.edits()] {
            let target = self.model.world.get::<Volume>("", name)?.pin();
            let edit = VolumeEdit {
                annotations,
                ..VolumeEdit::default()
            };
            self.model.apply(&Effect::EditVolume(target, edit));
        }
        Some(())
    }
}
