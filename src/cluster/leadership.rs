//! Whether this replica or another is the leader. Both expire on the monotonic clock, so a replica
//! that was frozen or partitioned stops leading without being told.

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

#[derive(Default)]
pub struct Leadership {
    leading_until: watch::Sender<Option<Instant>>,
    alive_until: Mutex<Option<Instant>>,
}

impl Leadership {
    /// This replica may write until `deadline`; None ends that at once.
    pub fn lead_until(&self, deadline: Option<Instant>) {
        self.leading_until.send_replace(deadline);
    }

    /// Another replica counts as a live leader until `deadline`.
    pub fn other_leads_until(&self, deadline: Option<Instant>) {
        *self.alive_until.lock() = deadline;
    }

    pub fn is_leader(&self) -> bool {
        is_in_future(*self.leading_until.borrow())
    }

    /// Whether any replica is leading, and so can open a traffic gate.
    pub fn is_leader_alive(&self) -> bool {
        self.is_leader() || is_in_future(*self.alive_until.lock())
    }

    pub async fn until_leader(&self) {
        let mut deadlines = self.leading_until.subscribe();
        deadlines
            .wait_for(|deadline| is_in_future(*deadline))
            .await
            .ok();
    }

    pub async fn until_deposed(&self) {
        let mut deadlines = self.leading_until.subscribe();
        loop {
            let deadline = *deadlines.borrow_and_update();
            match deadline.filter(|_| is_in_future(deadline)) {
                Some(deadline) => timeout_at(deadline, deadlines.changed()).await.ok(),
                None => return,
            };
        }
    }
}

fn is_in_future(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() < deadline)
}
