//! The serving certificate, which is either read from a folder or self-issued.

mod bundle;
mod identity;
mod issuer;
mod x509;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use jiff::Timestamp;
use parking_lot::RwLock;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;

pub use self::bundle::Bundle;
pub use self::identity::Identity;
pub use self::issuer::Issuer;
pub use self::x509::Certificate;
use crate::metrics;

#[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
static CRYPTO: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));

/// A long copy outlasts many certificates that live for an hour.
const REMEMBERED_KEYS: usize = 64;

pub enum Source {
    /// The user's files, and the names that they must be valid for.
    Folder(PathBuf, Vec<String>),
    SelfIssued(Issuer),
}

impl Source {
    /// The identity that should be served now.
    pub async fn load(&self) -> Result<Identity> {
        let (folder, names) = match self {
            Self::Folder(folder, names) => (folder, names),
            Self::SelfIssued(issuer) => return issuer.current().await,
        };
        let read = async |file: &str| {
            let contents = tokio::fs::read(folder.join(file)).await;
            contents.with_context(|| format!("cannot read {file}"))
        };
        let load = async {
            let (chain, key) = (read("tls.crt").await?, read("tls.key").await?);
            let authorities = match tokio::fs::try_exists(folder.join("ca.crt")).await {
                Ok(false) => Vec::new(),
                _ => read("ca.crt").await?,
            };
            let identity = Identity::from_pem(&chain, &key, &authorities)?;
            identity.check(names, Timestamp::now()).map(|()| identity)
        };
        (load.await).with_context(|| format!("cannot use --tls-dir {}", folder.display()))
    }
}

/// The certificate for new connections. Open connections keep the one that they started with.
pub struct Served {
    key: RwLock<Arc<CertifiedKey>>,
    secrets: RwLock<Vec<[u8; 32]>>,
}

impl Served {
    /// Starts with an untrusted certificate. The kubelet's probes do not verify it, so `/readyz`
    /// can report why the real one is missing.
    pub fn placeholder() -> Result<Arc<Self>> {
        let made = rcgen::generate_simple_self_signed(["reseat.invalid".into()])?;
        let (chain, key) = (made.cert.pem(), made.signing_key.serialize_pem());
        let identity = Identity::from_pem(chain.as_bytes(), key.as_bytes(), &[])?;
        Ok(Arc::new(Self {
            key: RwLock::new(identity.key),
            secrets: RwLock::default(),
        }))
    }

    pub fn serve(&self, identity: &Identity) {
        *self.key.write() = identity.key.clone();
        let mut secrets = self.secrets.write();
        secrets.retain(|secret| *secret != identity.secret);
        secrets.insert(0, identity.secret);
        secrets.truncate(REMEMBERED_KEYS);
        let expires = identity.leaf().not_after;
        metrics::CERTIFICATE_EXPIRY.set(expires.as_second());
        tracing::info!(%expires, "serving a new certificate");
    }

    /// Digests of the private keys that it has served, the latest first. The placeholder has none.
    pub fn secrets(&self) -> Vec<[u8; 32]> {
        self.secrets.read().clone()
    }

    pub fn acceptor(self: &Arc<Self>) -> Result<TlsAcceptor> {
        let mut config = ServerConfig::builder_with_provider(CRYPTO.clone())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(self.clone());
        // The API server speaks only HTTP/1.1 to a Service. Preferring it makes a local run the same.
        config.alpn_protocols = vec![b"http/1.1".into(), b"h2".into()];
        Ok(Arc::new(config).into())
    }
}

impl std::fmt::Debug for Served {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        to.debug_struct("Served").finish_non_exhaustive()
    }
}

impl ResolvesServerCert for Served {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.key.read().clone())
    }
}
