//! Time stands still between steps, but a real pod needs time to be created, start, write and stop.
//!
//! reseat relies on that until a move has recorded its successor: within that time, a leader either lists the
//! pods or loses its Lease. So the time passes before a pod that has written to a copy is removed unrecorded.

use super::{MAX_STEPS, Simulation, WRITES_STOP};
use crate::invariants::{Violation, require};
use reseat_api::Duration;
use reseat_core::world::Text;
use reseat_core::world::views::{Operation, Pod, PodPhase};

const SHORTEST_LIFE: Duration = Duration::seconds(10);

impl Simulation {
    pub(super) fn pass_a_successors_life(&mut self) -> Result<(), Violation> {
        let Some(pod) = self.unrecorded_successor() else {
            return Ok(());
        };
        self.has_lived.push(pod);
        self.note("unrecorded successor deleted");
        while self.leaders.len() > 1 {
            self.leaders.remove(0).kill(&mut self.around);
        }
        let frozen_until = self.leaders[0].frozen_until;
        if frozen_until > self.around.step {
            self.leaders.remove(0).kill(&mut self.around);
            self.pass(SHORTEST_LIFE);
            self.start_leader();
            self.leaders[0].frozen_until = frozen_until;
            return Ok(());
        }
        self.run_only_the_leader()?;
        self.pass(SHORTEST_LIFE);
        self.run_only_the_leader()
    }

    /// The UID of a terminating pod that has run on the copy of a move that knows of no successor.
    fn unrecorded_successor(&self) -> Option<Text> {
        let store = &self.around.cluster.store;
        let mut moves = store.all::<Operation>().filter(|op| {
            op.is_open()
                && op.status.successor.is_none()
                && (op.copy()).is_some_and(|copy| copy.digest.is_some() && !copy.used)
        });
        moves.find_map(|op| {
            let pod = store.get::<Pod>(&op.spec.pod).filter(|pod| {
                pod.meta.deleting
                    && pod.phase != PodPhase::Pending
                    && !self.has_lived.contains(&pod.meta.uid)
            })?;
            let mut copies = op.status.claims.iter().flat_map(|pin| &pin.copy);
            let mounted = store.mounted_by(pod);
            copies
                .any(|copy| {
                    (mounted.iter()).any(|(pvc, _)| pvc.volume.as_deref() == Some(&*copy.name))
                })
                .then(|| pod.meta.uid.clone())
        })
    }

    /// Its requests succeed, but a stalled watch stays stalled.
    fn run_only_the_leader(&mut self) -> Result<(), Violation> {
        let fault_rate = std::mem::take(&mut self.around.fault_rate);
        let is_ambushing = std::mem::take(&mut self.around.is_ambushing);
        self.leaders[0].resume_workers();
        for _ in 0..MAX_STEPS {
            self.tick();
            let (leader, around) = (&mut self.leaders[0], &mut self.around);
            if !leader.watch(around) && !leader.work(around) {
                (around.fault_rate, around.is_ambushing) = (fault_rate, is_ambushing);
                return Ok(());
            }
            self.checker.check(&around.cluster, &mut around.story)?;
        }
        require(false, WRITES_STOP, "the leader never becomes idle")
    }
}
