//! Computes the `caBundle`.
//!
//! During a rotation the replicas serve certificates from different CAs, and each knows only its
//! own. So a replica adds the CAs that it needs at once, but removes others only after an overlap
//! in which the other replicas catch up.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::time::Instant;

use super::Certificate;

/// A kubelet takes a minute or two to update a mounted Secret.
const OVERLAP: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Bundle {
    unneeded_since: BTreeMap<Certificate, Instant>,
}

impl Bundle {
    /// The PEM that should replace the bundles that are `present`. Its order is fixed, so that all
    /// replicas write the same.
    pub fn merge(&mut self, present: &[Vec<u8>], needed: &[Certificate], now: Instant) -> String {
        let present = present.iter().flat_map(|pem| Certificate::each_in(pem));
        let unneeded = present.flatten().filter(|ca| !needed.contains(ca));
        let since = |ca: &Certificate| self.unneeded_since.get(ca).copied().unwrap_or(now);
        self.unneeded_since = unneeded.map(|ca| (ca.clone(), since(&ca))).collect();
        let overlapping = (self.unneeded_since.iter())
            .filter_map(|(ca, since)| (now < *since + OVERLAP).then_some(ca));
        Certificate::to_pem(overlapping.chain(needed).collect::<BTreeSet<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn authority() -> [Certificate; 1] {
        let made = rcgen::generate_simple_self_signed(["ca.test".into()]).unwrap();
        [Certificate::from_der(made.cert.der()).unwrap()]
    }

    #[test]
    fn two_replicas_agree_on_both_authorities_until_the_overlap_ends() {
        let (old, new, start) = (authority(), authority(), Instant::now());
        let (mut ahead, mut behind) = (Bundle::default(), Bundle::default());
        let both = ahead.merge(&[Certificate::to_pem(&old).into()], &new, start);
        assert_eq!(both.matches("BEGIN").count(), 2);
        let present = [both.clone().into()];
        assert_eq!(behind.merge(&present, &old, start), both);
        assert_eq!(ahead.merge(&present, &new, start + OVERLAP / 2), both);
        let later = ahead.merge(&present, &new, start + OVERLAP);
        assert_eq!(later, Certificate::to_pem(&new));
    }

    #[test]
    fn invalid_pem_is_dropped() {
        let own = authority();
        let junk = [
            b"junk".to_vec(),
            b"-----BEGIN CERTIFICATE-----\nAAAA".to_vec(),
            b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n".to_vec(),
        ];
        let merged = Bundle::default().merge(&junk, &own, Instant::now());
        assert_eq!(merged, Certificate::to_pem(&own));
    }
}
