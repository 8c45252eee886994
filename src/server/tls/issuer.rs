//! The self-issued certificate, which the replicas share through a Secret.
//!
//! The Secret holds `tls.crt`, `tls.key`, `ca.crt` with every unexpired CA, and `ca.key` for the CA
//! that signs next. The first replica to find the leaf unusable or past half its lifetime replaces
//! it, by compare-and-swap. A CA that expires soon signs one last leaf while a new CA is added to
//! `ca.crt`, so clients have days to trust the new CA before it is used.

use std::collections::BTreeSet;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use serde_json::{Value, json};

use super::{Certificate, Identity};
use crate::cluster::OwnObject;
use reseat_api::keys;

const LEAF_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
const AUTHORITY_LIFE: SignedDuration = SignedDuration::from_hours(365 * 24);
/// A new CA is added when the current one has less than this left.
const RENEW_AUTHORITY_BEFORE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Certificates are backdated by this much, for clocks that run behind.
const SKEW: SignedDuration = SignedDuration::from_hours(1);
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

pub struct Issuer {
    pub secret: OwnObject,
    /// The DNS names and IP addresses that clients use for this replica.
    pub names: Vec<String>,
}

impl Issuer {
    /// The Secret's identity, renewed first if that is due.
    pub async fn current(&self) -> Result<Identity> {
        let name = self.secret.name();
        loop {
            let (read, now) = (self.secret.read().await?, Timestamp::now());
            let stored = read.as_ref().map(Contents::of).unwrap_or_default();
            let cause = match stored.check_usable(&self.names, now) {
                Ok(identity) => return Ok(identity),
                Err(_) if read.is_none() => "there was none".to_owned(),
                Err(cause) => format!("{cause:#}"),
            };
            let managed =
                |secret: &Value| secret["metadata"]["labels"][MANAGED_BY] == keys::MANAGER;
            ensure!(
                stored.key.is_empty() || read.as_ref().is_some_and(managed),
                "{cause}, and the Secret {name} holds a key that reseat did not make: \
                 delete the Secret, or mount it and pass --tls-dir"
            );
            let renewed = stored.renewed(&self.names, now);
            let renewed = renewed.context("cannot issue a certificate")?;
            let mut fields = renewed.fields();
            if read.is_none() {
                fields["type"] = "kubernetes.io/tls".into();
            }
            if self.secret.write(read.as_ref(), fields).await?.is_some() {
                tracing::info!(secret = name, cause, "issued a certificate");
                return renewed.identity();
            }
        }
    }
}

/// The Secret's data, as PEM.
#[derive(Default)]
struct Contents {
    chain: String,
    key: String,
    authorities: String,
    authority_key: String,
}

struct Authority {
    certificate: Certificate,
    key: KeyPair,
}

impl Contents {
    fn of(secret: &Value) -> Self {
        let entry = |name: &str| {
            let bytes = BASE64_STANDARD.decode(secret["data"][name].as_str().unwrap_or_default());
            String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
        };
        Self {
            chain: entry("tls.crt"),
            key: entry("tls.key"),
            authorities: entry("ca.crt"),
            authority_key: entry("ca.key"),
        }
    }

    fn fields(&self) -> Value {
        let encode = |pem| BASE64_STANDARD.encode(pem);
        json!({
            "metadata": {"labels": {MANAGED_BY: keys::MANAGER}},
            "data": {
                "tls.crt": encode(&self.chain),
                "tls.key": encode(&self.key),
                "ca.crt": encode(&self.authorities),
                "ca.key": encode(&self.authority_key),
            },
        })
    }

    fn identity(&self) -> Result<Identity> {
        let (chain, key) = (self.chain.as_bytes(), self.key.as_bytes());
        Identity::from_pem(chain, key, self.authorities.as_bytes())
    }

    /// The identity, or why it must be renewed.
    fn check_usable(&self, names: &[String], now: Timestamp) -> Result<Identity> {
        let identity = self.identity()?;
        ensure!(!self.authorities.is_empty(), "ca.crt is empty");
        identity.check(names, now)?;
        let leaf = identity.leaf();
        let is_in_first_half =
            now.duration_since(leaf.not_before) < leaf.not_after.duration_since(now);
        ensure!(is_in_first_half, "tls.crt is past half its life");
        Ok(identity)
    }

    fn renewed(&self, names: &[String], now: Timestamp) -> Result<Self> {
        let mut authorities: Vec<_> = (Certificate::each_in(self.authorities.as_bytes()).flatten())
            .filter(|ca| now < ca.not_after)
            .collect();
        let mut add_authority = || -> Result<Authority> {
            let authority = Authority::new(now)?;
            authorities.insert(0, authority.certificate.clone());
            Ok(authority)
        };
        let signer = self.signer(now).map_or_else(&mut add_authority, Ok)?;
        let (chain, key) = signer.issue(self.names_with(names), now)?;
        let expires_soon = signer.certificate.not_after < now + RENEW_AUTHORITY_BEFORE;
        let next_signer = if expires_soon {
            add_authority()?
        } else {
            signer
        };
        Ok(Self {
            chain,
            key,
            authorities: Certificate::to_pem(&authorities),
            authority_key: next_signer.key.serialize_pem(),
        })
    }

    /// The stored CA, if its key is present and it will outlive a new leaf.
    fn signer(&self, now: Timestamp) -> Option<Authority> {
        let key = KeyPair::from_pem(&self.authority_key).ok()?;
        let mut authorities = Certificate::each_in(self.authorities.as_bytes()).flatten();
        let certificate = authorities.find(|ca| ca.has_public_key(key.public_key_raw()))?;
        let lasts = certificate.not_before <= now && now + LEAF_LIFE < certificate.not_after;
        lasts.then_some(Authority { certificate, key })
    }

    /// When adding a name, keep the existing ones. Otherwise two replicas with different names
    /// would replace each other's leaf for ever.
    fn names_with(&self, own: &[String]) -> Vec<String> {
        let leaf = Certificate::each_in(self.chain.as_bytes()).flatten().next();
        let outdated = leaf.filter(|leaf| !own.iter().all(|name| leaf.is_valid_for(name)));
        let others = outdated.iter().flat_map(Certificate::names);
        let names: BTreeSet<_> = others.chain(own.iter().cloned()).collect();
        names.into_iter().collect()
    }
}

impl Authority {
    fn new(now: Timestamp) -> Result<Self> {
        let name = format!("reseat CA {now:.3}");
        let mut params = params(&name, Vec::new(), now, AUTHORITY_LIFE)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate()?;
        let certificate = Certificate::from_der(params.self_signed(&key)?.der())?;
        Ok(Self { certificate, key })
    }

    /// A new leaf and its key, as PEM.
    fn issue(&self, names: Vec<String>, now: Timestamp) -> Result<(String, String)> {
        let mut params = params("reseat", names, now, LEAF_LIFE)?;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        let issuer = rcgen::Issuer::from_ca_cert_der(&self.certificate.der(), &self.key)?;
        let key = KeyPair::generate()?;
        Ok((params.signed_by(&key, &issuer)?.pem(), key.serialize_pem()))
    }
}

fn params(
    common_name: &str,
    names: Vec<String>,
    now: Timestamp,
    life: SignedDuration,
) -> Result<CertificateParams> {
    let mut params = CertificateParams::new(names)?;
    (params.distinguished_name).push(DnType::CommonName, common_name);
    params.not_before = SystemTime::from(now - SKEW).into();
    params.not_after = SystemTime::from(now + life).into();
    Ok(params)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: SignedDuration = SignedDuration::from_hours(24);

    #[test]
    fn during_a_ca_rotation_the_previous_ca_crt_trusts_each_new_leaf() {
        let (names, start) = (["reseat.test".to_owned()], Timestamp::now());
        let mut stored = Contents::default().renewed(&names, start).unwrap();
        let first = stored.identity().unwrap().authorities;
        let mut counts = Vec::new();
        for now in (330..380).step_by(4).map(|day| start + DAY * day) {
            assert!(stored.check_usable(&names, now).is_err());
            let old = stored.identity().unwrap();
            stored = stored.renewed(&names, now).unwrap();
            let new = stored.check_usable(&names, now + DAY * 3).unwrap();
            assert!(new.chains_to(&old.authorities) && old.chains_to(&new.authorities));
            counts.push(new.authorities.len());
        }
        counts.dedup();
        assert_eq!(counts, [1, 2, 1]);
        assert!(!stored.identity().unwrap().chains_to(&first));
    }

    #[test]
    fn an_expired_ca_is_replaced() {
        let (names, start) = (["reseat.test".to_owned()], Timestamp::now());
        let stored = Contents::default().renewed(&names, start).unwrap();
        let now = start + DAY * 800;
        let renewed = stored.renewed(&names, now).unwrap();
        let identity = renewed.check_usable(&names, now).unwrap();
        assert_eq!(identity.authorities.len(), 1);
    }

    #[test]
    fn replicas_with_different_names_settle_on_one_leaf() {
        let (one, other) = (["::1".to_owned()], ["b.test".to_owned()]);
        let now = Timestamp::now();
        let stored = Contents::default().renewed(&one, now).unwrap();
        assert!(stored.check_usable(&other, now).is_err());
        let stored = stored.renewed(&other, now).unwrap();
        assert!(stored.check_usable(&one, now).is_ok() && stored.check_usable(&other, now).is_ok());
    }
}
