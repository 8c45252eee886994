//! The keys and the administrator's token of one cluster, made afresh each time.

use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};

use crate::client::crypto_provider;
use crate::process::Scratch;

/// What a TLS server on loopback needs, as PEM.
pub struct Identity {
    pub ca: String,
    pub certificate: String,
    pub key: String,
}

impl Identity {
    /// A new authority, and a certificate from it for 127.0.0.1 and localhost.
    pub fn for_loopback() -> Result<Self> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        (authority.distinguished_name).push(DnType::CommonName, "sandbox-ca");
        let issuer = CertifiedIssuer::self_signed(authority, new_key()?)?;
        let key = new_key()?;
        let leaf = CertificateParams::new(["127.0.0.1".into(), "localhost".into()])?;
        Ok(Self {
            ca: issuer.pem(),
            certificate: leaf.signed_by(&key, &issuer)?.pem(),
            key: key.serialize_pem(),
        })
    }

    pub fn server_config(&self) -> Result<ServerConfig> {
        let certificate = CertificateDer::from_pem_slice(self.certificate.as_bytes())?;
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes())?;
        Ok(ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key)?)
    }
}

/// P-256, because a handshake with the default, P-384, costs many times as much CPU.
fn new_key() -> Result<KeyPair> {
    Ok(KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?)
}

pub(super) struct Credentials {
    pub identity: Identity,
    pub admin_token: String,
    pub ca_file: PathBuf,
    pub certificate_file: PathBuf,
    pub key_file: PathBuf,
    pub tokens_file: PathBuf,
    pub account_key_file: PathBuf,
    pub account_public_key_file: PathBuf,
}

impl Credentials {
    pub fn write(scratch: &Scratch) -> Result<Self> {
        let identity = Identity::for_loopback()?;
        let entropy = new_key()?.serialize_der();
        let admin_token = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(entropy));
        let tokens = format!("{admin_token},admin,admin,system:masters\n");
        let accounts = new_key()?;
        Ok(Self {
            ca_file: scratch.write("ca.crt", &identity.ca)?,
            certificate_file: scratch.write("apiserver.crt", &identity.certificate)?,
            key_file: scratch.write("apiserver.key", &identity.key)?,
            tokens_file: scratch.write("tokens.csv", tokens)?,
            account_key_file: scratch.write("accounts.key", accounts.serialize_pem())?,
            account_public_key_file: scratch.write("accounts.pub", accounts.public_key_pem())?,
            identity,
            admin_token,
        })
    }
}
