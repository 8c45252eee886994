//! Proxies and a plain HTTPS server, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use reseat_sandbox::cluster::Identity;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio_rustls::TlsAcceptor;

use super::*;

/// What every proxy here asks for, as it stands in a URL.
pub const LOGIN: &str = "me:p%40ss";

/// With `clients`, it takes only those who show a certificate from that authority.
pub fn tls(identity: &Identity, clients: Option<&str>) -> Arc<ServerConfig> {
    let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    #[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |authority| {
        let mut roots = RootCertStore::empty();
        roots.add(certificate(authority)).unwrap();
        WebPkiClientVerifier::builder_with_provider(roots.into(), ring.clone())
            .build()
            .unwrap()
    });
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    let config = ServerConfig::builder_with_provider(ring).with_safe_default_protocol_versions();
    let config = config.unwrap().with_client_cert_verifier(verifier);
    config
        .with_single_cert(vec![certificate(&identity.certificate)], key)
        .unwrap()
        .into()
}

/// Answers each request, given as its head and body in one text, with a status code and JSON.
pub fn serve_https(
    tls: Arc<ServerConfig>,
    answer: impl Fn(SocketAddr, &str) -> (u16, Value) + Send + Sync + 'static,
) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let converse = Arc::new(move |socket| -> io::Result<()> {
        let tls = ServerConnection::new(tls.clone()).unwrap();
        let (mut stream, mut request) =
            (BufReader::new(StreamOwned::new(tls, socket)), String::new());
        while stream.read_line(&mut request)? > 2 {}
        let head = request.to_lowercase();
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        stream
            .by_ref()
            .take(length.unwrap_or(0))
            .read_to_string(&mut request)?;
        let (code, body) = answer(address, &request);
        let body = body.to_string();
        let head = format!(
            "Content-Type: application/json\r\nConnection: close\r\nContent-Length: {}",
            body.len()
        );
        write!(
            stream.get_mut(),
            "HTTP/1.1 {code} Answer\r\n{head}\r\n\r\n{body}"
        )
    });
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let converse = converse.clone();
            thread::spawn(move || converse(socket));
        }
    });
    address
}

/// An HTTP, HTTPS and SOCKS5 proxy on one port. Whatever is asked for, it connects to the API server.
pub struct Gateway {
    pub address: SocketAddr,
    tunnels: Arc<AtomicUsize>,
    _runtime: tokio::runtime::Runtime,
}

impl Gateway {
    pub fn to(cluster: &Cluster) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let (address, tunnels) = (
            listener.local_addr().unwrap(),
            Arc::<AtomicUsize>::default(),
        );
        let server: SocketAddr = cluster
            .url()
            .trim_start_matches("https://")
            .parse()
            .unwrap();
        let (tls, count) = (
            TlsAcceptor::from(tls(cluster.identity(), None)),
            tunnels.clone(),
        );
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (tls, count) = (tls.clone(), count.clone());
                tokio::spawn(async move {
                    let mut first = [0];
                    client.peek(&mut first).await?;
                    match first {
                        [5] => join(socks(client).await?, server, &count).await,
                        [b'C'] => join(connect(client).await?, server, &count).await,
                        _ => join(connect(tls.accept(client).await?).await?, server, &count).await,
                    }
                });
            }
        });
        Self {
            address,
            tunnels,
            _runtime: runtime,
        }
    }

    pub fn was_used(&self) -> bool {
        self.tunnels.load(Ordering::SeqCst) > 0
    }
}

trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<S: AsyncRead + AsyncWrite + Unpin> Stream for S {}

async fn join(mut client: impl Stream, server: SocketAddr, count: &AtomicUsize) -> io::Result<()> {
    let mut server = tokio::net::TcpStream::connect(server).await?;
    count.fetch_add(1, Ordering::SeqCst);
    tokio::io::copy_bidirectional(&mut client, &mut server)
        .await
        .map(drop)
}

async fn connect<S: Stream>(mut client: S) -> io::Result<S> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(client.read_u8().await?.into());
    }
    let is_known = head.contains("Basic bWU6cEBzcw==");
    let code = if is_known { 200 } else { 407 };
    client
        .write_all(format!("HTTP/1.1 {code} Answer\r\n\r\n").as_bytes())
        .await?;
    client.flush().await?;
    is_known
        .then_some(client)
        .ok_or(io::Error::other("wrong password"))
}

async fn socks<S: Stream>(mut client: S) -> io::Result<S> {
    async fn counted(client: &mut impl Stream) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; client.read_u8().await?.into()];
        client.read_exact(&mut bytes).await.map(|_| bytes)
    }
    client.read_u8().await?;
    counted(&mut client).await?;
    client.write_all(&[5, 2]).await?;
    client.read_u8().await?;
    let is_known =
        [counted(&mut client).await?, counted(&mut client).await?] == [&b"me"[..], b"p@ss"];
    client.write_all(&[1, u8::from(!is_known)]).await?;
    // A request to connect to an IPv4 address and a port.
    client.read_exact(&mut [0; 10]).await?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(client)
}
