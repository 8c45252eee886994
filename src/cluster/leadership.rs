//! Whether this replica or another is the leader. Both expire on the monotonic clock, so a replica
//! that was frozen or partitioned stops leading without being told.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// It has passed once either clock says so. The monotonic one stands still while a laptop sleeps.
#[derive(Clone, Copy)]
pub struct Deadline {
    monotonic: Instant,
    wall: SystemTime,
}

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self {
            monotonic: Instant::now() + time,
            wall: SystemTime::now() + time,
        }
    }

    fn is_ahead(self) -> bool {
        Instant::now() < self.monotonic && SystemTime::now() < self.wall
    }
}

#[derive(Default)]
pub struct Leadership {
    leading_until: watch::Sender<Option<Deadline>>,
    alive_until: Mutex<Option<Instant>>,
}

impl Leadership {
    /// This replica may write until `deadline`; None ends that at once.
    pub fn lead_until(&self, deadline: Option<Deadline>) {
        self.leading_until.send_replace(deadline);
    }

    /// Another replica counts as a live leader until `deadline`.
    pub fn other_leads_until(&self, deadline: Option<Instant>) {
        *self.alive_until.lock() = deadline;
    }

    pub fn is_leader(&self) -> bool {
        self.leading_until.borrow().is_some_and(Deadline::is_ahead)
    }

    /// Whether any replica is leading, and so can open a traffic gate.
    pub fn is_leader_alive(&self) -> bool {
        self.is_leader() || (self.alive_until.lock()).is_some_and(|until| Instant::now() < until)
    }

    pub async fn until_leader(&self) {
        let mut deadlines = self.leading_until.subscribe();
        deadlines
            .wait_for(|deadline| deadline.is_some_and(Deadline::is_ahead))
            .await
            .ok();
    }

    pub async fn until_deposed(&self) {
        let mut deadlines = self.leading_until.subscribe();
        loop {
            let deadline = *deadlines.borrow_and_update();
            match deadline.filter(|deadline| deadline.is_ahead()) {
                Some(deadline) => timeout_at(deadline.monotonic, deadlines.changed())
                    .await
                    .ok(),
                None => return,
            };
        }
    }
}

#[test]
fn a_leader_whose_machine_has_slept_may_not_write() {
    let (leadership, mut deadline) = (
        Leadership::default(),
        Deadline::after(Duration::from_secs(3600)),
    );
    leadership.lead_until(Some(deadline));
    assert!(leadership.is_leader());

    deadline.wall -= Duration::from_secs(7200);
    leadership.lead_until(Some(deadline));

    assert!(!leadership.is_leader());
}
