//! The node agents. As in the real program, an attempt reads a snapshot, decides, annotates the PV, wipes it
//! and writes a receipt. As the worst case, a wipe never notices that its annotation was removed.

use super::{Surroundings, reads};
use crate::invariants::{Checker, Violation};
use crate::model::{Author, Files, NAMES, place_of};
use reseat_api::keys;
use reseat_core::agent::{Identity, Job, Plan, decide};
use reseat_core::stored::volume::Receipt;
use reseat_core::world::views::{Node, View, Volume};
use reseat_core::world::{Edits, Effect, Kind, Read, Ref, Text, VolumeEdit, World};

#[derive(Default)]
pub struct Agent {
    attempts: Vec<Attempt>,
    /// The PV versions that are not retried until time has passed.
    tried: Vec<u64>,
}

struct Attempt {
    volume: Text,
    node: Text,
    stage: Stage,
    resumes_at: usize,
}

enum Stage {
    Snapshot(Box<World>, Vec<Read>),
    Mark(Job),
    Wipe { job: Job, is_half_done: bool },
    Sign(Job),
}

impl Agent {
    pub fn time_passes(&mut self) {
        self.tried.clear();
    }

    /// Takes one step, if there is one to take.
    pub fn step(
        &mut self,
        around: &mut Surroundings,
        checker: &mut Checker,
    ) -> Result<bool, Violation> {
        self.begin(around);
        let Some(at) = self
            .attempts
            .iter()
            .position(|attempt| attempt.resumes_at <= around.step)
        else {
            return Ok(false);
        };
        let mut attempt = self.attempts.remove(at);
        if around.is_faulty() {
            around
                .story
                .note("fault: agent crashed", around.cluster.store.revision());
            self.tried.clear();
        } else if let Some(stage) = advance(
            &attempt.volume,
            &attempt.node,
            attempt.stage,
            around,
            checker,
        )? {
            attempt.stage = stage;
            if around.is_faulty() {
                attempt.resumes_at = around.later();
            }
            self.attempts.push(attempt);
        }
        Ok(true)
    }

    fn begin(&mut self, around: &Surroundings) -> Option<()> {
        let store = &around.cluster.store;
        let (volume, node) = store.all::<Volume>().find_map(|volume| {
            let is_new = volume.meta.annotations.has(keys::WIPE_CLAIM)
                && !self.tried.contains(&volume.meta.version)
                && self
                    .attempts
                    .iter()
                    .all(|attempt| attempt.volume != volume.meta.name);
            let node = is_new.then(|| store.get::<Node>(&volume.host.as_ref()?.value))??;
            node.ready.then_some((volume, node))
        })?;
        self.tried.push(volume.meta.version);
        let reads = vec![
            Read::all(Kind::Volume, ""),
            Read::all(Kind::Class, ""),
            Read::of(node),
            Read::one(
                Kind::Claim,
                &NAMES.namespace,
                &volume.claim_ref.as_ref()?.name,
            ),
            Read::all(Kind::Pod, &NAMES.namespace),
        ];
        self.attempts.push(Attempt {
            volume: volume.meta.name.clone(),
            node: node.meta.name.clone(),
            stage: Stage::Snapshot(Box::default(), reads),
            resumes_at: 0,
        });
        Some(())
    }
}

/// The next stage, or None when the attempt is over.
fn advance(
    volume: &str,
    node: &str,
    stage: Stage,
    around: &mut Surroundings,
    checker: &mut Checker,
) -> Result<Option<Stage>, Violation> {
    let store = &around.cluster.store;
    Ok(match stage {
        Stage::Snapshot(mut world, mut to_read) if !to_read.is_empty() => {
            let read = to_read.swap_remove(around.random.below(to_read.len()));
            reads::read(&mut world, store, &read, |_, _| {});
            Some(Stage::Snapshot(world, to_read))
        }
        Stage::Snapshot(world, _) => {
            let me = Identity {
                node: node.into(),
                controller_id: "default".into(),
            };
            match decide(&world, &me, volume, store.now) {
                Plan::Wipe(job) => Some(Stage::Mark(job)),
                Plan::Refuse(volume, cause) => {
                    annotate(volume, vec![(keys::WIPE_ERROR, Some(cause))], around);
                    None
                }
                Plan::Nothing | Plan::WaitUntil(_) => None,
            }
        }
        Stage::Mark(job) => {
            let mark = vec![(keys::WIPING, Some(job.claim_uid.to_string()))];
            annotate(job.volume.clone(), mark, around).then_some(Stage::Wipe {
                job,
                is_half_done: false,
            })
        }
        Stage::Wipe { job, is_half_done } => {
            checker.erase(
                &around.cluster,
                &job.volume.uid,
                is_half_done,
                &mut around.story,
            )?;
            if let Some(volume) = store.get(volume).filter(|_| is_half_done) {
                let place = place_of(volume);
                around.cluster.store.disks.write(&place, Files::Empty);
            }
            Some(if is_half_done {
                Stage::Sign(job)
            } else {
                Stage::Wipe {
                    job,
                    is_half_done: true,
                }
            })
        }
        Stage::Sign(job) => {
            let mut world = World::default();
            reads::read(
                &mut world,
                store,
                &Read::one(Kind::Volume, "", volume),
                |_, _| {},
            );
            let receipt = Receipt {
                volume_uid: job.volume.uid.to_string(),
                claim_uid: job.claim_uid.to_string(),
                at: store.now,
                files: 1,
                bytes: 1,
                disk: Some(volume.into()),
            };
            let edits = vec![
                (keys::WIPED, serde_json::to_string(&receipt).ok()),
                (keys::WIPING, None),
                (keys::WIPE_ERROR, None),
            ];
            if let Some(marked) = job.marked(&world) {
                annotate(marked.pin(), edits, around);
            }
            None
        }
    })
}

fn annotate(volume: Ref, annotations: Edits, around: &mut Surroundings) -> bool {
    let effect = Effect::EditVolume(
        volume,
        VolumeEdit {
            annotations,
            ..VolumeEdit::default()
        },
    );
    around.cluster.store.apply(&effect, Author::Agent).is_ok()
}
