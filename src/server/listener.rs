//! The HTTP/1.1 and HTTP/2 listener. The controller uses it with TLS, and the agent without.
//!
//! A client cannot delay the accept loop: each connection's handshake and requests run in their own
//! task, for as long as the connection keeps its [`Slot`].

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use rustix::io::Errno;
use rustix::net::sockopt::set_ipv6_v6only;
use rustix::process::{Resource, getrlimit};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;

use super::connections::{Connections, Slot};

const MAX_CONNECTIONS: u64 = 1024;
const MAX_HEAD_BYTES: u32 = 64 * 1024;
/// How long requests in flight get at shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

struct Shared {
    tls: Option<TlsAcceptor>,
    http: auto::Builder<TokioExecutor>,
    routes: TowerToHyperService<Router>,
    closing: CancellationToken,
}

/// `[::]` is every address of both families, whatever the host's default and even without IPv6.
pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let bound = listen(address).or_else(|error| match Errno::from_io_error(&error) {
        Some(Errno::AFNOSUPPORT) if address.ip() == Ipv6Addr::UNSPECIFIED => {
            listen((Ipv4Addr::UNSPECIFIED, address.port()).into())
        }
        _ => Err(error),
    });
    bound.with_context(|| format!("cannot use --listen {address}"))
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => {
            let socket = TcpSocket::new_v6()?;
            set_ipv6_v6only(&socket, false)?;
            socket
        }
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS as u32)
}

/// Serves until `closing` is cancelled and the requests in flight are answered.
pub async fn serve(
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    routes: Router,
    closing: CancellationToken,
) {
    let mut http = auto::Builder::new(TokioExecutor::new());
    http.http1().header_read_timeout(None);
    http.http1().max_buf_size(MAX_HEAD_BYTES as usize);
    http.http2().max_header_list_size(MAX_HEAD_BYTES);
    let shared = Arc::new(Shared {
        tls,
        http,
        routes: TowerToHyperService::new(routes.with_state(())),
        closing: closing.clone(),
    });
    let connections = Connections::new(connection_limit());
    let mut tasks = JoinSet::new();
    while let Some(accepted) = closing.run_until_cancelled(socket.accept()).await {
        while tasks.try_join_next().is_some() {}
        match accepted {
            Ok((stream, peer)) => {
                let (shared, slot) = (shared.clone(), connections.admit());
                tasks.spawn(async move {
                    tokio::select! {
                        outcome = serve_connection(stream, &shared, &slot) => if let Err(error) = outcome {
                            tracing::debug!(%peer, %error, "connection failed");
                        },
                        () = slot.until_expired() => tracing::debug!(%peer, "closed a quiet connection"),
                    }
                });
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(socket);
    let answered = async { while tasks.join_next().await.is_some() {} };
    timeout(SHUTDOWN_GRACE, answered).await.ok();
}

async fn serve_connection(
    stream: TcpStream,
    shared: &Shared,
    slot: &Slot,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    stream.set_nodelay(true)?;
    // The token's lock is taken at every poll. A child token has its own, which avoids contention.
    let closing = shared.closing.child_token();
    let stream = TokioIo::new(match &shared.tls {
        Some(tls) => {
            let handshake = closing.run_until_cancelled(tls.accept(stream));
            Either::Left(handshake.await.ok_or("shutting down")??)
        }
        None => Either::Right(stream),
    });
    let service = service_fn(|request| {
        slot.note_request();
        shared.routes.call(request)
    });
    let mut connection = pin!(shared.http.serve_connection(stream, service));
    if let Some(outcome) = closing.run_until_cancelled(connection.as_mut()).await {
        return outcome;
    }
    connection.as_mut().graceful_shutdown();
    connection.await
}

/// Leaves half of the file descriptors for watches and hooks.
fn connection_limit() -> usize {
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (files / 2).min(MAX_CONNECTIONS) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_default_address_accepts_ipv4_and_ipv6() {
        let socket = bind("[::]:0".parse().unwrap()).unwrap();
        let port = socket.local_addr().unwrap().port();
        TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        let has_ipv6 = TcpListener::bind("[::1]:0").await.is_ok();
        assert_eq!(TcpStream::connect(("::1", port)).await.is_ok(), has_ipv6);
    }
}
