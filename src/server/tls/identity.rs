//! A certificate with its key and CAs, verified to match. An invalid or half-written pair never
//! becomes an [`Identity`], and so is never served.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::sign::CertifiedKey;
use sha2::{Digest, Sha256};

use super::{CRYPTO, Certificate};

pub struct Identity {
    pub(super) key: Arc<CertifiedKey>,
    /// A digest of the private key, to derive other keys from.
    pub(super) secret: [u8; 32],
    /// Never empty; the leaf comes first.
    chain: Vec<Certificate>,
    pub authorities: Vec<Certificate>,
}

impl Identity {
    /// Parses tls.crt, tls.key and ca.crt. If ca.crt is empty, the chain's last certificate is the
    /// CA.
    pub(super) fn from_pem(chain: &[u8], key: &[u8], authorities: &[u8]) -> Result<Self> {
        let chain = certificates("tls.crt", chain)?;
        let authorities = match authorities.trim_ascii() {
            [] => chain.last().into_iter().cloned().collect(),
            pem => certificates("ca.crt", pem)?,
        };
        let key = PrivateKeyDer::from_pem_slice(key).ok();
        let key = key.context("tls.key holds no whole, unencrypted private key in PEM")?;
        let secret = Sha256::digest(key.secret_der()).into();
        let links = chain.iter().map(|link| link.der().into_owned()).collect();
        let key = match CertifiedKey::from_der(links, key, &CRYPTO) {
            Ok(key) => Arc::new(key),
            Err(rustls::Error::InconsistentKeys(_)) => bail!("tls.key is not the key of tls.crt"),
            Err(rustls::Error::InvalidCertificate(cause)) => bail!("tls.crt is unusable: {cause}"),
            Err(_) => bail!("tls.key is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519"),
        };
        let identity = Self {
            key,
            secret,
            chain,
            authorities,
        };
        let signed = identity.chains_to(&identity.authorities);
        ensure!(signed, "no authority in ca.crt has signed tls.crt");
        Ok(identity)
    }

    /// Fails unless the certificate is valid now, and for all of `names`.
    pub(super) fn check(&self, names: &[String], now: Timestamp) -> Result<()> {
        let leaf = self.leaf();
        let (from, until) = (leaf.not_before, leaf.not_after);
        ensure!(from <= now, "tls.crt is not valid before {from}");
        ensure!(now < until, "tls.crt expired at {until}");
        if let Some(name) = names.iter().find(|name| !leaf.is_valid_for(name)) {
            bail!("tls.crt is for {:?}, not for {name}", leaf.names());
        }
        Ok(())
    }

    pub(super) fn leaf(&self) -> &Certificate {
        &self.chain[0]
    }

    pub fn has_chain_of(&self, other: &Self) -> bool {
        self.chain == other.chain
    }

    pub fn chains_to<'a>(&self, authorities: impl IntoIterator<Item = &'a Certificate>) -> bool {
        authorities.into_iter().any(|authority| {
            (self.chain.iter()).any(|link| link == authority || link.is_signed_by(authority))
        })
    }
}

fn certificates(file: &str, pem: &[u8]) -> Result<Vec<Certificate>> {
    let all: Result<Vec<_>> = Certificate::each_in(pem).collect();
    let all = all.with_context(|| format!("cannot read {file}"))?;
    ensure!(!all.is_empty(), "{file} holds no certificate in PEM");
    Ok(all)
}
