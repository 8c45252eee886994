//! Reaches a pair of movers from outside the cluster, through port forwarding. If they cannot reach each
//! other, it carries their streams too.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;

use super::Api;
use reseat_api::mover::{Answer, Cause, End, Order, PORT};
use reseat_copier::{ControllerKey, Dial, Relay, Socket};

/// The relay dials again at once, and each attempt is a request to the API server.
const AFTER_FAILURE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct MoverAddress {
    pub api: Api,
    pub namespace: String,
    pub pod: String,
}

pub struct MoverRoute {
    dial: Arc<Dial<'static>>,
    key: ControllerKey,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The number of the first pass that is relayed.
    relayed_from: Option<u32>,
    /// The latest pass in which the movers are known to have reached each other.
    connected_in: u32,
    /// The numbers of the latest passes that were ordered, and that have ended.
    ordered: u32,
    ended: u32,
    relay: Option<Relay>,
}

/// Over loopback, because Windows has no `socketpair`.
async fn socket_pair() -> io::Result<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let own = TcpStream::connect(listener.local_addr()?).await?;
    let (other, peer) = listener.accept().await?;
    if peer != own.local_addr()? {
        return Err(io::Error::other("another program connected first"));
    }
    own.set_nodelay(true)?;
    other.set_nodelay(true)?;
    Ok((own, other))
}

impl MoverAddress {
    async fn dial(&self) -> io::Result<Socket> {
        let (own, forwarded) = socket_pair().await?;
        if let Err(error) = self
            .api
            .forward((&self.namespace, &self.pod), PORT, forwarded)
            .await
        {
            tokio::time::sleep(AFTER_FAILURE).await;
            return Err(io::Error::other(error));
        }
        let socket = Socket::from(own.into_std()?);
        socket.set_nonblocking(false)?;
        Ok(socket)
    }
}

impl MoverRoute {
    pub fn new(
        sender: MoverAddress,
        receiver: MoverAddress,
        key: ControllerKey,
        must_relay: bool,
    ) -> Self {
        let runtime = Handle::current();
        let dial = move |end| {
            let mover = if end == End::Sender {
                sender.clone()
            } else {
                receiver.clone()
            };
            // A task, so that the end of the runtime is an error and no panic.
            futures::executor::block_on(runtime.spawn(async move { mover.dial().await }))?
        };
        Self {
            dial: Arc::new(dial),
            key,
            state: Mutex::new(State {
                relayed_from: must_relay.then_some(1),
                ..State::default()
            }),
        }
    }

    pub fn is_relayed(&self) -> bool {
        self.state.lock().relayed_from.is_some()
    }

    /// Like [`reseat_copier::give`], and it blocks too.
    pub fn give(&self, order: &Order, patience: Duration) -> Answer {
        let (mut order, mut state) = (order.clone(), self.state.lock());
        let number = order.pass.number;
        order.pass.relayed = state.relayed_from.is_some_and(|first| first <= number);
        if order.pass.relayed && number > state.ended && state.relay.is_none() {
            // Without one the pass fails as Disconnected, and the next one tries again.
            state.relay = Relay::start(self.dial.clone(), self.key.clone(), &order.operation).ok();
        }
        state.ordered = state.ordered.max(number);
        drop(state);
        let answer = reseat_copier::give_over(&*self.dial, &self.key, &order, patience);
        self.state.lock().note(number, &answer);
        answer
    }
}

impl State {
    fn note(&mut self, pass: u32, answer: &Answer) {
        if pass == 0 || pass < self.ordered {
            return;
        }
        match answer {
            Answer::Running(tally) if tally.files > 0 => self.connected_in = pass,
            Answer::Failed {
                cause: Cause::Disconnected,
                ..
            } if self.connected_in != pass => {
                self.relayed_from.get_or_insert(pass.saturating_add(1));
            }
            _ => {}
        }
        if matches!(answer, Answer::Done { .. } | Answer::Failed { .. }) {
            (self.ended, self.relay) = (pass, None);
        }
    }
}
