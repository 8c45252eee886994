//! HTTP to one server: over TLS, and through a proxy if there is one.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use http::{HeaderValue, Request, Response, Uri, header};
use hyper::body::Incoming;
use hyper_rustls::MaybeHttpsStream;
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::Config;
use kube::client::{Body, ConfigExt};
use tokio::net::TcpStream;
use tower::util::{BoxCloneService, BoxCloneSyncService};
use tower::{BoxError, ServiceBuilder, ServiceExt};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Certificates that Go accepts and rustls does not: a substring of rustls' error, and a clearer
/// message.
const TLS_LIMITS: [(&str, &str); 3] = [
    (
        "UnsupportedCertVersion",
        "a certificate is of X.509 version 1, which kubectl accepts and reseat does not; reissue it as version 3, by adding any extension",
    ),
    (
        "CaUsedAsEndEntity",
        "the server's certificate is marked as an authority, which kubectl accepts and reseat does not; reissue it with CA:FALSE",
    ),
    (
        "failed to parse private key",
        "reseat cannot use the client key; it takes RSA of 2048 to 4096 bits, P-256, P-384 and Ed25519",
    ),
];

/// Sends requests whose URI is only a path. It never retries; the work queue does.
pub type Transport = BoxCloneService<Request<Body>, Response<Incoming>, BoxError>;
type Dialer = BoxCloneSyncService<Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub fn build(mut config: Config) -> Result<Transport> {
    let agent = HeaderValue::from_static(concat!("reseat/", env!("CARGO_PKG_VERSION")));
    config.headers.push((header::USER_AGENT, agent));
    let tls = config.rustls_https_connector_with_connector(dialer(&config)?);
    let mut connector = TimeoutConnector::new(tls.map_err(explained)?);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector.set_write_timeout(config.write_timeout);
    let client = Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .build(connector);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer().map_err(explained)?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(client);
    Ok(BoxCloneService::new(service))
}

fn dialer(config: &Config) -> Result<Dialer> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    let plain = Dialer::new(
        tcp.map_response(MaybeHttpsStream::Http)
            .map_err(BoxError::from),
    );
    let Some(url) = &config.proxy_url else {
        return Ok(plain);
    };
    // The matcher takes the password out of the URL.
    let proxy = Matcher::builder()
        .all(url.to_string())
        .build()
        .intercept(&config.cluster_url);
    let proxy = proxy.filter(|proxy| !proxy.uri().to_string().starts_with("socks4"));
    let proxy = proxy.context("the proxy's scheme must be http, https or socks5")?;
    let (url, scheme) = (proxy.uri().clone(), proxy.uri().scheme_str());
    let dialer = if let Some("http" | "https") = scheme {
        let first_hop = match scheme {
            Some("https") => Dialer::new(config.rustls_https_connector().map_err(explained)?),
            _ => plain,
        };
        let mut tunnel = Tunnel::new(url.clone(), first_hop);
        if let Some(password) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(password.clone());
        }
        Dialer::new(tunnel.map_err(BoxError::from))
    } else {
        let host = url.host().unwrap_or_default();
        let port = url.port_u16().unwrap_or(1080);
        let mut socks = SocksV5::new(format!("socks5://{host}:{port}").parse()?, plain);
        if let Some((user, password)) = proxy.raw_auth() {
            socks = socks.with_auth(user.into(), password.into());
        }
        Dialer::new(socks.map_err(BoxError::from))
    };
    let name_proxy =
        move |error| format!("proxy {url}: {:#}", anyhow::Error::from_boxed(error)).into();
    Ok(Dialer::new(dialer.map_err(name_proxy)))
}

pub fn authorities(bundle: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut blocks = pem::parse_many(bundle).context("the certificate authority is not PEM")?;
    blocks.retain(|block| block.tag() == "CERTIFICATE");
    ensure!(
        !blocks.is_empty(),
        "the certificate authority holds no PEM certificate"
    );
    Ok(blocks.into_iter().map(pem::Pem::into_contents).collect())
}

/// Replaces an error from [`TLS_LIMITS`] with its message. Other errors are unchanged.
pub fn explain_tls(error: String) -> String {
    let limit = TLS_LIMITS
        .iter()
        .find(|(pattern, _)| error.contains(pattern));
    limit.map_or(error, |(_, message)| (*message).into())
}

fn explained(error: kube::Error) -> anyhow::Error {
    let is_about_client = error.to_string().contains("invalid private key");
    let error = anyhow!(explain_tls(error.to_string()));
    match is_about_client {
        true => error.context("the client certificate or its key is refused"),
        false => error,
    }
}
