//! Blocking HTTPS to one loopback server whose certificate authority is known.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body, Proxy};

const IO_TIMEOUT: Duration = Duration::from_secs(90);

pub(crate) fn crypto_provider() -> Arc<rustls::crypto::CryptoProvider> {
    #[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
    Arc::new(rustls::crypto::ring::default_provider())
}

/// An HTTP client that trusts `roots` and hands back every status code as an answer.
pub(crate) fn agent(roots: RootCerts, proxy: Option<Proxy>) -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(crypto_provider())
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .proxy(proxy)
        .user_agent("sandbox")
        .http_status_as_error(false)
        .timeout_per_read(Some(IO_TIMEOUT))
        .timeout_per_write(Some(IO_TIMEOUT))
        .timeout_connect(Some(Duration::from_secs(30)))
        .max_idle_connections(16)
        .max_idle_connections_per_host(16)
        .build()
        .into()
}

#[derive(Clone)]
pub struct Https {
    agent: Agent,
    url: String,
    token: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub code: u16,
    pub body: String,
    /// The Warning headers, which carry a webhook's admission warnings.
    pub warnings: Vec<String>,
}

impl Reply {
    /// The body as JSON, or null if it is something else.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

impl Https {
    pub fn new(url: &str, ca_pem: &[u8]) -> Result<Self> {
        let mut roots = Vec::new();
        for item in parse_pem(ca_pem) {
            if let PemItem::Certificate(root) = item.context("unreadable CA certificate")? {
                roots.push(root);
            }
        }
        Ok(Self {
            agent: agent(RootCerts::new_with_certs(&roots), None),
            url: url.to_owned(),
            token: None,
        })
    }

    #[must_use]
    pub fn with_token(&self, token: &str) -> Self {
        Self {
            token: Some(token.to_owned()),
            ..self.clone()
        }
    }

    pub fn get(&self, path: &str) -> Result<Reply> {
        self.request("GET", path, None)
    }

    /// Sends a request whose body, if it has one, is a content type and bytes.
    pub fn request(&self, method: &str, path: &str, body: Option<(&str, &[u8])>) -> Result<Reply> {
        Self::read(self.open(method, path, body)?)
    }

    /// POSTs JSON with `Expect: 100-continue`, so that a refusal is heard before the body is sent.
    pub fn offer(&self, path: &str, body: &[u8]) -> Result<Reply> {
        let request = (self.agent.post(format!("{}{path}", self.url)))
            .header("expect", "100-continue")
            .content_type("application/json");
        let patient = request.config().timeout_await_100(Some(IO_TIMEOUT)).build();
        Self::read(patient.send(body)?)
    }

    /// POSTs a body in chunks, without saying how long it is.
    pub fn stream(&self, path: &str, body: &mut dyn std::io::Read) -> Result<Reply> {
        let request = self.agent.post(format!("{}{path}", self.url));
        let body = ureq::SendBody::from_reader(body);
        Self::read(request.content_type("application/json").send(body)?)
    }

    fn read(mut response: http::Response<Body>) -> Result<Reply> {
        let warnings = response.headers().get_all("warning").iter();
        Ok(Reply {
            code: response.status().as_u16(),
            warnings: warnings
                .map(|header| String::from_utf8_lossy(header.as_bytes()).into_owned())
                .collect(),
            body: response.body_mut().with_config().read_to_string()?,
        })
    }

    pub(super) fn open(
        &self,
        method: &str,
        path: &str,
        body: Option<(&str, &[u8])>,
    ) -> Result<http::Response<Body>> {
        let mut request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        Ok(match body {
            Some((kind, bytes)) => self
                .agent
                .run(request.header("content-type", kind).body(bytes)?)?,
            None => self.agent.run(request.body(())?)?,
        })
    }
}
