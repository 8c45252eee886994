//! Mutual TLS 1.3 with raw Ed25519 public keys (RFC 7250). A key is identified by its fingerprint.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use rustls::client::AlwaysResolvesClientRawPublicKeys;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::AlwaysResolvesServerRawPublicKeys;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::sign::CertifiedKey;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    SignatureScheme, version::TLS13,
};

/// The bytes before the seed in a PKCS #8 Ed25519 key (RFC 8410).
const PKCS8_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

#[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    Arc::new(CryptoProvider {
        cipher_suites: vec![ring::cipher_suite::TLS13_AES_128_GCM_SHA256],
        kx_groups: vec![ring::kx_group::X25519],
        ..ring::default_provider()
    })
});

pub type Fingerprint = [u8; 32];

pub fn fingerprint(public_key: &[u8]) -> Fingerprint {
    blake3::hash(public_key).into()
}

#[derive(Clone)]
pub struct Key(Arc<CertifiedKey>);

impl Key {
    pub fn random() -> Result<Self> {
        Self::from_pkcs8(rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519)?.serialize_der())
    }

    pub fn from_seed(seed: &[u8; 32]) -> Result<Self> {
        Self::from_pkcs8([PKCS8_PREFIX, seed].concat())
    }

    fn from_pkcs8(der: Vec<u8>) -> Result<Self> {
        let key = ring::sign::any_eddsa_type(&PrivatePkcs8KeyDer::from(der))?;
        let public = key.public_key().context("the key has no public half")?;
        let public = vec![public.to_vec().into()];
        Ok(Self(Arc::new(CertifiedKey::new(public, key))))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        fingerprint(&self.0.cert[0])
    }

    /// If `server` is None, any key is accepted, and the caller must identify the server itself.
    pub fn client(&self, server: Option<Fingerprint>) -> Result<Arc<ClientConfig>, Error> {
        let mut config = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&[&TLS13])?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(AcceptedKeys(
                server.map(|server| vec![server]),
            )))
            .with_client_cert_resolver(Arc::new(AlwaysResolvesClientRawPublicKeys::new(
                self.0.clone(),
            )));
        config.resumption = rustls::client::Resumption::disabled();
        Ok(Arc::new(config))
    }

    pub fn server(&self, clients: Vec<Fingerprint>) -> Result<Arc<ServerConfig>, Error> {
        let mut config = ServerConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&[&TLS13])?
            .with_client_cert_verifier(Arc::new(AcceptedKeys(Some(clients))))
            .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(
                self.0.clone(),
            )));
        config.send_tls13_tickets = 0;
        Ok(Arc::new(config))
    }
}

/// The keys that the peer may have. `None` accepts any key.
#[derive(Debug)]
struct AcceptedKeys(Option<Vec<Fingerprint>>);

impl AcceptedKeys {
    fn check(&self, key: &[u8]) -> Result<(), Error> {
        match &self.0 {
            Some(known) if !known.contains(&fingerprint(key)) => {
                Err(CertificateError::ApplicationVerificationFailure.into())
            }
            _ => Ok(()),
        }
    }
}

/// The methods that rustls' two verifier traits have in common.
macro_rules! verify_signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            Err(rustls::PeerIncompatible::Tls12NotOffered.into())
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            key: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let algorithms = &PROVIDER.signature_verification_algorithms;
            verify_tls13_signature_with_raw_key(message, &key[..].into(), signature, algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            vec![SignatureScheme::ED25519]
        }

        fn requires_raw_public_keys(&self) -> bool {
            true
        }
    };
}

impl ServerCertVerifier for AcceptedKeys {
    fn verify_server_cert(
        &self,
        key: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.check(key).map(|()| ServerCertVerified::assertion())
    }

    verify_signatures!();
}

impl ClientCertVerifier for AcceptedKeys {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        key: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        self.check(key).map(|()| ClientCertVerified::assertion())
    }

    verify_signatures!();
}
