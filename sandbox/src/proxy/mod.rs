//! A loopback proxy in front of the API server, through which a test makes things go wrong.
//!
//! It serves the API server's own certificate and passes each client's token on, so roles apply as
//! usual. It logs every request. A [`Trap`] stops one request, before or after the API server has
//! applied it, until the test decides its [`Handling`]. Watches can be held back and broken, and the
//! whole network can be cut.

mod call;
mod forward;
mod trap;
mod watches;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::{broadcast, oneshot, watch};

pub use self::call::Call;
use self::forward::Route;
use self::trap::Traps;
pub use self::trap::{Handling, Moment, Trap};
pub use self::watches::Break;
use self::watches::Network;
use crate::process::lock;
use crate::{Cluster, wait};

const IDLE_AFTER: Duration = Duration::from_millis(400);

/// Stops serving when dropped.
pub struct Proxy {
    address: SocketAddr,
    namespace: String,
    state: Arc<State>,
    _alive: oneshot::Sender<()>,
}

struct State {
    traps: Traps,
    /// The requests that the API server answered, with its status code and the time.
    log: Mutex<Vec<(Call, u16, Instant)>>,
    network: watch::Sender<Network>,
    breaks: broadcast::Sender<Break>,
}

impl Proxy {
    /// `namespace` is the fixture's, which also begins the names of its other namespaces.
    pub fn start(cluster: &Cluster, namespace: &str) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?;
        let state = Arc::new(State {
            traps: Traps::default(),
            log: Mutex::default(),
            network: watch::Sender::default(),
            breaks: broadcast::Sender::new(16),
        });
        let runtime = (tokio::runtime::Builder::new_current_thread().enable_all()).build()?;
        let serving = runtime.block_on(async { Route::to(cluster, &state)?.serve(listener) })?;
        let (alive, dropped) = oneshot::channel();
        runtime.spawn(serving);
        thread::spawn(move || runtime.block_on(dropped));
        Ok(Self {
            address,
            namespace: namespace.into(),
            state,
            _alive: alive,
        })
    }

    pub fn url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// Catches the first request that passes `test` at that moment, unless it concerns another fixture:
    /// every reseat on a shared cluster removes the finalizers that no operation needs.
    pub fn trap(&self, at: Moment, mut test: impl FnMut(&Call) -> bool + Send + 'static) -> Trap {
        let own = self.namespace.clone();
        self.state.traps.set(at, move |call| {
            (call.namespace.is_empty() || call.namespace.starts_with(&own)) && test(call)
        })
    }

    /// The writes that the API server has accepted, oldest first.
    pub fn writes(&self) -> Vec<Call> {
        let log = lock(&self.state.log);
        let accepted = (log.iter()).filter(|(call, code, _)| call.is_write() && *code < 300);
        accepted.map(|(call, ..)| call.clone()).collect()
    }

    /// Empties the log of requests.
    pub fn clear_log(&self) {
        lock(&self.state.log).clear();
    }

    /// Waits until the clients send nothing but Lease renewals for a while.
    #[track_caller]
    pub fn await_idle(&self) {
        let asked = Instant::now();
        wait::eventually("the proxy's clients are idle", || {
            let log = lock(&self.state.log);
            let last = log.iter().rfind(|(call, ..)| call.resource != "leases");
            last.map_or(asked, |(.., at)| asked.max(*at)).elapsed() > IDLE_AFTER
        });
    }

    /// Holds back the events of every watch, present or future, but those of these resources.
    pub fn hold_watches_except(&self, resources: &'static [&'static str]) {
        (self.state.network).send_modify(|network| network.only_watches = Some(resources));
    }

    /// Delivers the events that were held back, and those that follow.
    pub fn release_watches(&self) {
        self.state
            .network
            .send_modify(|network| network.only_watches = None);
    }

    /// Breaks the watches that are open now. What was held back of them is lost; new ones work.
    pub fn break_watches(&self, how: Break) {
        let _ = self.state.breaks.send(how);
        self.release_watches();
    }

    /// During a cut nothing passes and no connection closes. What was sent arrives afterwards.
    pub fn set_cut(&self, cut: bool) {
        self.state.network.send_modify(|network| network.cut = cut);
    }
}
