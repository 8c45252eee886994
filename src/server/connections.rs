//! Limits the number and the lifetime of connections.
//!
//! Any pod can connect, so no client may hold a slot for ever. A connection has 10 s for its
//! handshake and first request, and two minutes between requests. At the limit, a new connection
//! displaces an idle one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

const FIRST_REQUEST: Duration = Duration::from_secs(10);
/// The API server closes its idle connections after 90 s, so it never writes to one as we close it.
const IDLE: Duration = Duration::from_secs(120);

pub struct Connections {
    limit: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    admitted: u64,
    open: HashMap<u64, Arc<State>>,
}

struct State {
    activity: Mutex<Activity>,
    displaced: Notify,
}

#[derive(Clone, Copy)]
struct Activity {
    at: Instant,
    /// Whether it has sent a request.
    is_used: bool,
}

/// One connection's slot, which is freed on drop.
pub struct Slot {
    id: u64,
    state: Arc<State>,
    connections: Arc<Connections>,
}

impl Connections {
    pub fn new(limit: usize) -> Arc<Self> {
        let table = Mutex::default();
        Arc::new(Self { limit, table })
    }

    pub fn admit(self: &Arc<Self>) -> Slot {
        let mut table = self.table.lock();
        if table.open.len() >= self.limit {
            table.displace_one();
        }
        let state = Arc::new(State {
            activity: Mutex::new(Activity {
                at: Instant::now(),
                is_used: false,
            }),
            displaced: Notify::new(),
        });
        table.admitted += 1;
        let id = table.admitted;
        table.open.insert(id, state.clone());
        Slot {
            id,
            state,
            connections: self.clone(),
        }
    }
}

impl Table {
    /// Splits the connections by whether they have sent a request, and closes the longest idle one
    /// of the larger group. So silent connections cannot displace the API server's, and idle ones
    /// cannot deny a new connection the time for its handshake.
    fn displace_one(&mut self) {
        let all = (self.open.iter()).map(|(id, state)| (*state.activity.lock(), *id));
        let (active, silent): (Vec<_>, Vec<_>) = all.partition(|(activity, _)| activity.is_used);
        let larger = std::cmp::max_by_key(active, silent, Vec::len);
        let stalest = larger
            .into_iter()
            .min_by_key(|(activity, id)| (activity.at, *id));
        if let Some(state) = stalest.and_then(|(_, id)| self.open.remove(&id)) {
            state.displaced.notify_one();
        }
    }
}

impl Slot {
    pub fn note_request(&self) {
        *self.state.activity.lock() = Activity {
            at: Instant::now(),
            is_used: true,
        };
    }

    /// Resolves when the connection has been idle for too long, or was displaced.
    pub async fn until_expired(&self) {
        let quiet = async {
            while Instant::now() < self.deadline() {
                sleep_until(self.deadline()).await;
            }
        };
        tokio::select! {
            () = quiet => {}
            () = self.state.displaced.notified() => {}
        }
    }

    fn deadline(&self) -> Instant {
        let Activity { at, is_used } = *self.state.activity.lock();
        at + if is_used { IDLE } else { FIRST_REQUEST }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.connections.table.lock().open.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_open(slot: &Slot) -> bool {
        slot.connections.table.lock().open.contains_key(&slot.id)
    }

    #[test]
    fn silent_connections_displace_only_each_other() {
        let connections = Connections::new(4);
        let working = connections.admit();
        working.note_request();
        let silent: Vec<_> = (0..20).map(|_| connections.admit()).collect();
        assert!(is_open(&working));
        let open: Vec<_> = (0..20).filter(|n| is_open(&silent[*n])).collect();
        assert_eq!(open, [17, 18, 19]);
    }

    #[test]
    fn new_connections_displace_idle_ones_and_not_each_other() {
        let connections = Connections::new(4);
        let idle: Vec<_> = (0..4).map(|_| connections.admit()).collect();
        idle.iter().for_each(Slot::note_request);
        let newcomers = [connections.admit(), connections.admit()];
        assert!(newcomers.iter().all(is_open));
        let open: Vec<_> = idle.iter().map(is_open).collect();
        assert_eq!(open, [false, false, true, true]);
    }
}
