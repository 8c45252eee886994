//! The certificate that reseat issues itself, and the Secret through which the replicas share it.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::pki::{self, Authority, DAY, Pair};
use super::*;

fn secret_path(t: &Fixture) -> String {
    SECRET.path(&t.reseat_namespace, &format!("{}-tls", instance(t)))
}

/// One entry of the Secret, or "" while there is none.
fn entry(t: &Fixture, key: &str) -> String {
    let secret = t.cluster.api.find(&secret_path(t)).unwrap();
    decode(secret.unwrap_or_default().text(&format!("/data/{key}")))
}

fn set_entries(t: &Fixture, entries: &[(&str, &str)]) {
    let encode = |(key, text): &(&str, &str)| (key.to_string(), BASE64_STANDARD.encode(text));
    let data: Value = entries.iter().map(encode).collect();
    let written = t.cluster.api.patch(&secret_path(t), &json!({"data": data}));
    written.unwrap();
}

fn issue(t: &Fixture, authority: &Authority, from: SignedDuration, until: SignedDuration) -> Pair {
    let service = format!("reseat.{}.svc", t.reseat_namespace);
    let full = format!("{service}.cluster.local");
    authority.issue(&[&service, &full, "localhost", "127.0.0.1"], from, until)
}

/// The Secret as version 0.1 writes it. Later versions must keep reading this: do not update it.
fn secret_of_version_0_1(t: &Fixture, authority: &Authority, pair: &Pair) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {
            "namespace": t.reseat_namespace,
            "name": format!("reseat-{}-tls", t.controller_id),
            "labels": {"app.kubernetes.io/managed-by": "reseat"},
        },
        "type": "kubernetes.io/tls",
        "data": {
            "tls.crt": BASE64_STANDARD.encode(&pair.certificate),
            "tls.key": BASE64_STANDARD.encode(&pair.key),
            "ca.crt": BASE64_STANDARD.encode(authority.pem()),
            "ca.key": BASE64_STANDARD.encode(authority.key()),
        },
    })
}

fn two_replicas(t: &Fixture) -> [Arc<Reseat>; 2] {
    let replicas = [(); 2].map(|()| t.spawn_reseat(&[NO_WEBHOOKS]));
    replicas.iter().for_each(|replica| replica.await_ready());
    replicas
}

/// Waits until the Secret has another leaf than `old` and every replica serves it.
#[track_caller]
fn await_renewal(t: &Fixture, replicas: &[Arc<Reseat>], old: &str) -> String {
    eventually("every replica serves a new certificate", || {
        let (leaf, authorities) = (entry(t, "tls.crt"), entry(t, "ca.crt"));
        let served = |replica: &Arc<Reseat>| pki::serves(replica, &leaf, &authorities);
        (leaf != old && replicas.iter().all(served)).then_some(leaf)
    })
}

#[test]
fn replicas_that_start_together_share_one_short_lived_certificate_for_the_service() {
    let t = idle_fixture();
    let replicas = two_replicas(&t);
    let (leaf, authorities) = (entry(&t, "tls.crt"), entry(&t, "ca.crt"));
    let service = format!("reseat.{}.svc", t.reseat_namespace);
    for replica in &replicas {
        assert!(pki::serves(replica, &leaf, &authorities));
        pki::connect(replica.address(), &authorities, &service).unwrap();
        assert!(pki::connect(replica.address(), &authorities, "other.test").is_err());
        let expiry = replica.metric("reseat_certificate_expiry_timestamp_seconds", &[]);
        let days = (expiry - Timestamp::now().as_second() as f64) / 86400.0;
        assert!((6.9..=7.0).contains(&days), "{days}");
        assert!(!replica.log().contains("PRIVATE KEY"));
    }

    let restarted = t.restart_reseat(&[NO_WEBHOOKS]);
    assert!(pki::serves(&restarted, &leaf, &authorities));

    let renamed = t.restart_reseat(&[NO_WEBHOOKS, "--service=other"]);
    let service = format!("other.{}.svc", t.reseat_namespace);
    pki::connect(renamed.address(), &authorities, &service).unwrap();
}

#[test]
fn a_secret_of_version_0_1_is_served_as_it_is_and_its_authority_signs_the_next_leaf() {
    let (t, authority) = (idle_fixture(), Authority::lasting(300));
    let pair = issue(&t, &authority, -DAY, DAY * 6);
    let secret = t.create(secret_of_version_0_1(&t, &authority, &pair));

    let reseat = t.start_reseat(&[NO_WEBHOOKS]);
    assert!(pki::serves(&reseat, &pair.certificate, &authority.pem()));
    assert_eq!(t.current(&secret), Some(secret));

    set_entries(&t, &[("tls.key", "damaged"), ("note", "kept")]);
    let leaf = await_renewal(&t, std::slice::from_ref(&reseat), &pair.certificate);
    assert!(pki::serves(&reseat, &leaf, &authority.pem()));
    assert_eq!(entry(&t, "ca.crt"), authority.pem());
    assert_eq!(entry(&t, "note"), "kept");

    set_entries(&t, &[("tls.crt", "")]);
    await_renewal(&t, &[reseat], &leaf);
}

#[test]
fn a_key_that_reseat_did_not_make_is_never_overwritten() {
    let (t, authority) = (idle_fixture(), Authority::lasting(300));
    let pair = authority.issue(&["other.test"], -DAY, DAY * 6);
    let secret = secret_of_version_0_1(&t, &authority, &pair);
    let secret = t.create(secret.with(json!({"metadata": {"labels": null}})));

    let reseat = t.spawn_reseat(&[NO_WEBHOOKS]);
    await_log(&reseat, "holds a key that reseat did not make");
    assert_eq!(t.current(&secret).as_ref(), Some(&secret));
    let (code, body) = pki::probe(reseat.address(), "/readyz");
    assert!(code == 503 && body.contains("delete the Secret"), "{body}");

    t.cluster.api.delete(&secret.path()).unwrap();
    reseat.await_ready();
}

#[test]
fn no_admission_fails_while_the_leaf_and_then_the_authority_are_rotated() {
    let (t, ageing) = (idle_fixture(), Authority::lasting(20));
    let young = issue(&t, &ageing, -DAY, DAY * 6);
    t.create(secret_of_version_0_1(&t, &ageing, &young));
    let replicas = two_replicas(&t);
    load::register(&t, &[&replicas[0], &replicas[1]]);

    // Stands in for days passing: this leaf reaches half its life in a few seconds.
    let let_a_leaf_age = |authority: &Authority| {
        let pair = issue(&t, authority, -DAY, DAY + SignedDuration::from_secs(6));
        set_entries(
            &t,
            &[("tls.crt", &pair.certificate), ("tls.key", &pair.key)],
        );
        await_renewal(&t, &replicas, &pair.certificate)
    };
    load::assert_no_admission_fails_during(&t, || {
        let last_of_the_old = let_a_leaf_age(&ageing);
        assert!(pki::serves(&replicas[0], &last_of_the_old, &ageing.pem()));
        let successor = entry(&t, "ca.crt").replace(&ageing.pem(), "");
        assert!(bundles(&t).iter().all(|bundle| bundle.contains(&successor)));

        let first_of_the_new = let_a_leaf_age(&ageing);
        assert!(pki::serves(&replicas[0], &first_of_the_new, &successor));
        assert!(
            bundles(&t)
                .iter()
                .all(|bundle| bundle.contains(&ageing.pem()))
        );
    });
}

#[test]
#[ignore = "slow: `.ci/long stories` runs it"]
fn story_no_admission_fails_when_the_secret_is_deleted_to_replace_every_key() {
    let t = idle_fixture();
    let replicas = two_replicas(&t);
    load::register(&t, &[&replicas[0], &replicas[1]]);
    let (leaf, authority) = (entry(&t, "tls.crt"), entry(&t, "ca.crt"));

    load::assert_no_admission_fails_during(&t, || {
        t.cluster.api.delete(&secret_path(&t)).unwrap();
        await_renewal(&t, &replicas, &leaf);
    });

    assert!(!entry(&t, "ca.crt").contains(&authority));
}
