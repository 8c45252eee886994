//! Which connections stay open.
//!
//! Anyone in the cluster can connect, so no client may hold a place for ever. A connection has 10 s
//! to shake hands and send its first request, and two minutes between requests. When all places are
//! taken, a newcomer gets the place of the connection that has done least.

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
    proven: bool,
}

/// One connection's place, freed when dropped.
pub struct Place {
    id: u64,
    state: Arc<State>,
    connections: Arc<Connections>,
}

impl Connections {
    pub fn new(limit: usize) -> Arc<Self> {
        let table = Mutex::default();
        Arc::new(Self { limit, table })
    }

    pub fn admit(self: &Arc<Self>) -> Place {
        let mut table = self.table.lock();
        if table.open.len() >= self.limit {
            table.displace_one();
        }
        let state = Arc::new(State {
            activity: Mutex::new(Activity {
                at: Instant::now(),
                proven: false,
            }),
            displaced: Notify::new(),
        });
        table.admitted += 1;
        let id = table.admitted;
        table.open.insert(id, state.clone());
        Place {
            id,
            state,
            connections: self.clone(),
        }
    }
}

impl Table {
    /// Closes the stalest of the larger group, proven or not. Silent connections then cannot push
    /// out the API server's, nor idle ones leave a newcomer too little time for its handshake.
    fn displace_one(&mut self) {
        let all = (self.open.iter()).map(|(id, state)| (*state.activity.lock(), *id));
        let (proven, unproven): (Vec<_>, Vec<_>) = all.partition(|(it, _)| it.proven);
        let larger = std::cmp::max_by_key(proven, unproven, Vec::len);
        let stalest = larger.into_iter().min_by_key(|(it, id)| (it.at, *id));
        if let Some(state) = stalest.and_then(|(_, id)| self.open.remove(&id)) {
            state.displaced.notify_one();
        }
    }
}

impl Place {
    pub fn note_request(&self) {
        *self.state.activity.lock() = Activity {
            at: Instant::now(),
            proven: true,
        };
    }

    /// Ends when the connection has been quiet for too long, or has lost its place.
    pub async fn forfeited(&self) {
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
        let Activity { at, proven } = *self.state.activity.lock();
        at + if proven { IDLE } else { FIRST_REQUEST }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.connections.table.lock().open.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_open(place: &Place) -> bool {
        place.connections.table.lock().open.contains_key(&place.id)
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
    fn idle_connections_make_room_for_several_newcomers() {
        let connections = Connections::new(4);
        let idle: Vec<_> = (0..4).map(|_| connections.admit()).collect();
        idle.iter().for_each(Place::note_request);
        let newcomers = [connections.admit(), connections.admit()];
        assert!(newcomers.iter().all(is_open));
        let open: Vec<_> = idle.iter().map(is_open).collect();
        assert_eq!(open, [false, false, true, true]);
    }
}
