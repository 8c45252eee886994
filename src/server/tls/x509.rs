//! An X.509 certificate, with the few queries that reseat needs.

use std::net::IpAddr;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::server::ParsedCertificate;
use x509_parser::prelude::{GeneralName, X509Certificate, X509Error, parse_x509_certificate};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Certificate {
    pub(super) not_before: Timestamp,
    pub(super) not_after: Timestamp,
    der: Vec<u8>,
}

impl Certificate {
    /// Each certificate in a PEM text, or what is wrong with it.
    pub(super) fn each_in(pem: &[u8]) -> impl Iterator<Item = Result<Self>> {
        CertificateDer::pem_slice_iter(pem)
            .map(|der| Self::from_der(&der.ok().context("its PEM is cut short or damaged")?))
    }

    pub(super) fn from_der(der: &[u8]) -> Result<Self> {
        let (_, parsed) = parse_x509_certificate(der).context("it is not an X.509 certificate")?;
        let validity = parsed.validity();
        // "No expiry" is encoded as a date just past the maximum Timestamp.
        let moment = |second| Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
        Ok(Self {
            not_before: moment(validity.not_before.timestamp()),
            not_after: moment(validity.not_after.timestamp()),
            der: der.to_vec(),
        })
    }

    pub(super) fn to_pem<'a>(certificates: impl IntoIterator<Item = &'a Self>) -> String {
        let style = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        let block =
            |cert: &Self| pem::encode_config(&pem::Pem::new("CERTIFICATE", &*cert.der), style);
        certificates.into_iter().map(block).collect()
    }

    pub(super) fn der(&self) -> CertificateDer<'_> {
        self.der.as_slice().into()
    }

    fn parsed(&self) -> X509Certificate<'_> {
        let parsed = parse_x509_certificate(&self.der);
        parsed.expect("it was parsed when it was made").1
    }

    pub(super) fn is_signed_by(&self, issuer: &Self) -> bool {
        let (this, issuer) = (self.parsed(), issuer.parsed());
        // The API server supports more signature algorithms than we do. For those, compare only the
        // names.
        this.issuer().as_raw() == issuer.subject().as_raw()
            && this.verify_signature(Some(issuer.public_key()))
                != Err(X509Error::SignatureVerificationError)
    }

    pub(super) fn has_public_key(&self, key: &[u8]) -> bool {
        *self.parsed().public_key().subject_public_key.data == *key
    }

    pub(super) fn is_valid_for(&self, name: &str) -> bool {
        let der = self.der();
        match (
            ParsedCertificate::try_from(&der),
            ServerName::try_from(name),
        ) {
            (Ok(parsed), Ok(name)) => rustls::client::verify_server_name(&parsed, &name).is_ok(),
            _ => false,
        }
    }

    /// Its DNS names and IP addresses.
    pub(super) fn names(&self) -> Vec<String> {
        let parsed = self.parsed();
        let names = parsed.subject_alternative_name().ok().flatten();
        let names = names
            .into_iter()
            .flat_map(|extension| &extension.value.general_names);
        let text = |name: &GeneralName| match *name {
            GeneralName::DNSName(name) => Some(name.to_owned()),
            GeneralName::IPAddress(bytes) => (<[u8; 4]>::try_from(bytes).map(IpAddr::from))
                .or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
                .map(|address| address.to_string())
                .ok(),
            _ => None,
        };
        names.filter_map(text).collect()
    }
}
