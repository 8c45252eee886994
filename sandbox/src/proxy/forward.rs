//! The plumbing: each client connection gets one of its own to the API server, both HTTP/1.1.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, bail};
use http::{Request, Response, StatusCode, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::server::conn::http1::Builder;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::call::status;
use super::watches::Events;
use super::{Call, Handling, Moment, State};
use crate::Cluster;
use crate::client::crypto_provider;
use crate::process::lock;

type Reply = Response<UnsyncBoxBody<Bytes, anyhow::Error>>;
type Upstream = Arc<Mutex<SendRequest<Full<Bytes>>>>;

#[derive(Clone)]
pub(super) struct Route {
    api_server: SocketAddr,
    acceptor: TlsAcceptor,
    connector: TlsConnector,
    state: Arc<State>,
}

impl Route {
    pub fn to(cluster: &Cluster, state: &Arc<State>) -> Result<Self> {
        let identity = cluster.identity();
        let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes());
        let server = identity.server_config()?;
        let mut roots = RootCertStore::empty();
        roots.add(certificate(&identity.ca)?)?;
        let client = ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self {
            api_server: cluster.url().trim_start_matches("https://").parse()?,
            acceptor: Arc::new(server).into(),
            connector: Arc::new(client).into(),
            state: state.clone(),
        })
    }

    pub fn serve(self, listener: std::net::TcpListener) -> Result<impl Future<Output = ()>> {
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        Ok(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(self.clone().connect(client));
            }
        })
    }

    /// Any error closes the client's connection, which is all that a network would tell it.
    async fn connect(self, client: TcpStream) -> Result<()> {
        let server = TcpStream::connect(self.api_server).await?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let server = self.connector.connect(self.api_server.ip().into(), server);
        let (upstream, connection) = handshake(TokioIo::new(server.await?)).await?;
        let closed = tokio::spawn(connection.with_upgrades());
        let upstream = Arc::new(Mutex::new(upstream));
        let client = TokioIo::new(self.acceptor.accept(client).await?);
        let is_upgrade = AtomicBool::new(false);
        let service = service_fn(|request: Request<Incoming>| {
            is_upgrade.store(request.headers().contains_key(header::UPGRADE), Relaxed);
            self.forward(request, &upstream)
        });
        let serving = Builder::new().serve_connection(client, service);
        let mut serving = pin!(serving.with_upgrades());
        tokio::select! {
            ended = &mut serving => return Ok(ended?),
            // An upgrade ends it too, and then the answer must not say that the connection closes.
            _ = closed => if !is_upgrade.load(Relaxed) {
                serving.as_mut().graceful_shutdown();
            },
        }
        Ok(serving.await?)
    }

    async fn forward(&self, request: Request<Incoming>, upstream: &Upstream) -> Result<Reply> {
        let (head, body) = request.into_parts();
        let body = body.collect().await?.to_bytes();
        let call = Call::new(&head, &body);
        self.until_connected().await?;
        self.state.traps.await_turn(&call).await;
        // This future ends when the client hangs up. What it has sent must not end with it.
        let request = Request::from_parts(head, body.into());
        tokio::spawn(self.clone().exchange(call, request, upstream.clone())).await?
    }

    async fn exchange(
        self,
        call: Call,
        mut request: Request<Full<Bytes>>,
        upstream: Upstream,
    ) -> Result<Reply> {
        if let Some(reply) = self.intercept(&call, Moment::Before).await? {
            return Ok(reply);
        }
        let mut upstream = upstream.lock().await;
        upstream.ready().await?;
        let client = hyper::upgrade::on(&mut request);
        let mut reply = upstream.send_request(request).await?;
        let code = reply.status();
        lock(&self.state.log).push((call.clone(), code.as_u16(), Instant::now()));
        if code == StatusCode::SWITCHING_PROTOCOLS {
            tokio::spawn(tunnel(client, hyper::upgrade::on(&mut reply)));
        }
        if code.is_success() && call.is_watch {
            return Ok(reply.map(|upstream| {
                let events = Events {
                    resource: call.resource,
                    upstream,
                    network: self.state.network.subscribe(),
                    breaks: self.state.breaks.subscribe(),
                };
                StreamBody::new(events.into_stream()).boxed_unsync()
            }));
        }
        let (head, body) = reply.into_parts();
        let reply = Response::from_parts(head, whole(body.collect().await?.to_bytes()));
        if !code.is_success() {
            return Ok(reply);
        }
        Ok(self.intercept(&call, Moment::After).await?.unwrap_or(reply))
    }

    async fn until_connected(&self) -> Result<()> {
        let mut network = self.state.network.subscribe();
        network.wait_for(|network| !network.cut).await?;
        Ok(())
    }

    /// The proxy's own answer, if it has one.
    async fn intercept(&self, call: &Call, now: Moment) -> Result<Option<Reply>> {
        self.until_connected().await?;
        match self.state.traps.handling_of(call, now).await {
            Handling::Pass => Ok(None),
            Handling::HangUp => bail!("hung up"),
            Handling::Answer(code) => {
                let body = whole(status(code).to_string().into());
                Ok(Some(Response::builder().status(code).body(body)?))
            }
        }
    }
}

/// For an exec.
async fn tunnel(client: OnUpgrade, server: OnUpgrade) -> Result<()> {
    let (mut client, mut server) = (TokioIo::new(client.await?), TokioIo::new(server.await?));
    tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    Ok(())
}

fn whole(bytes: Bytes) -> UnsyncBoxBody<Bytes, anyhow::Error> {
    Full::new(bytes).map_err(Into::into).boxed_unsync()
}
