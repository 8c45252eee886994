//! Certificates made at test time, and a TLS client that shows which one it was served.

use std::io;
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::support::*;

pub const DAY: SignedDuration = SignedDuration::from_hours(24);

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

pub struct Pair {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn lasting(days: i32) -> Self {
        let mut params = params(&[], -DAY * 10, DAY * days);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        (params.distinguished_name).push(DnType::CommonName, "test authority");
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem().replace('\r', "")
    }

    pub fn key(&self) -> String {
        self.0.key().serialize_pem()
    }

    /// A certificate that is valid between these two offsets from now.
    pub fn issue(&self, names: &[&str], from: SignedDuration, until: SignedDuration) -> Pair {
        let key = KeyPair::generate().unwrap();
        let certificate = params(names, from, until).signed_by(&key, &self.0);
        Pair {
            certificate: certificate.unwrap().pem(),
            key: key.serialize_pem(),
        }
    }

    pub fn issue_for_loopback(&self) -> Pair {
        self.issue(&["127.0.0.1"], -DAY, DAY * 5)
    }

    /// Writes a `--tls-dir`, a file at a time and in place, as `cp` would.
    pub fn write(&self, pair: &Pair, folder: &Path) {
        std::fs::write(folder.join("tls.crt"), &pair.certificate).unwrap();
        std::fs::write(folder.join("tls.key"), &pair.key).unwrap();
        std::fs::write(folder.join("ca.crt"), self.pem()).unwrap();
    }
}

fn params(names: &[&str], from: SignedDuration, until: SignedDuration) -> CertificateParams {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    let mut params = CertificateParams::new(names).unwrap();
    params.not_before = SystemTime::from(Timestamp::now() + from).into();
    params.not_after = SystemTime::from(Timestamp::now() + until).into();
    params
}

pub fn client(authorities: &str) -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(
        CertificateDer::pem_slice_iter(authorities.as_bytes()).flatten(),
    );
    #[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
    let config = ClientConfig::builder().with_root_certificates(roots);
    config.with_no_client_auth()
}

pub type Tls = StreamOwned<ClientConnection, TcpStream>;

/// A new connection, verified against `authorities` for `name`.
pub fn connect(address: SocketAddr, authorities: &str, name: &str) -> io::Result<Tls> {
    let name = name.to_owned().try_into().unwrap();
    let mut tls = ClientConnection::new(Arc::new(client(authorities)), name).unwrap();
    let mut socket = TcpStream::connect(address)?;
    socket.set_read_timeout(Some(DEADLINE))?;
    tls.complete_io(&mut socket)?;
    Ok(StreamOwned::new(tls, socket))
}

/// Whether a new connection is shown this very certificate, and `authorities` vouch for it.
pub fn serves(reseat: &Reseat, certificate: &str, authorities: &str) -> bool {
    let expected = CertificateDer::from_pem_slice(certificate.as_bytes()).ok();
    let tls = connect(reseat.address(), authorities, "127.0.0.1");
    tls.is_ok_and(|stream| stream.conn.peer_certificates().unwrap().first() == expected.as_ref())
}

/// A request as the kubelet makes it, without verifying the certificate.
pub fn probe(address: SocketAddr, path: &str) -> (u16, String) {
    let tls = ureq::tls::TlsConfig::builder().disable_verification(true);
    let tls = tls.unversioned_rustls_crypto_provider(client("").crypto_provider().clone());
    let request = ureq::get(format!("https://{address}{path}")).config();
    let request = request
        .tls_config(tls.build())
        .proxy(None)
        .http_status_as_error(false);
    let mut reply = request.build().call().unwrap();
    (
        reply.status().as_u16(),
        reply.body_mut().read_to_string().unwrap(),
    )
}
