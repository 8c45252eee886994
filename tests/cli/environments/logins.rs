//! Exec plugins, the OIDC provider and client certificates.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use reseat_sandbox::cluster::Identity;
use serde_json::Deserializer;

use super::servers::{serve_https, tls};
use super::*;

const EXEC: &str = "client.authentication.k8s.io/v1";

/// A user whose plugin gives these answers in turn, and then the last one again. For each run, it
/// adds what it was told to the file that is returned.
fn plugin(t: &Fixture, statuses: &[Value]) -> (Value, PathBuf) {
    let answer = |status| json!({"apiVersion": EXEC, "kind": "ExecCredential", "status": status});
    let answers = String::from_iter(
        statuses
            .iter()
            .map(|status| format!("{}\n", answer(status))),
    );
    let script = r#"printf '%s\n' "$KUBERNETES_EXEC_INFO" >>"$RUNS"; head -n "$(grep -c . "$RUNS")" "$0" | tail -n 1"#;
    let runs = save(t, "");
    let exec = json!({
        "apiVersion": EXEC, "interactiveMode": "IfAvailable", "provideClusterInfo": true,
        "command": "sh", "args": ["-c", script, save(t, answers)], "env": [{"name": "RUNS", "value": runs}],
    });
    (json!({"exec": exec}), runs)
}

fn told(runs: PathBuf) -> Vec<Value> {
    let runs = fs::read_to_string(runs).unwrap();
    Deserializer::from_str(&runs)
        .into_iter()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn a_plugin_runs_once_with_the_same_input_as_under_kubectl() {
    let t = idle();
    let (user, runs) = plugin(&t, &[admin(&t)]);
    for mut client in clients(&t, save(&t, config(&t, json!({}), user))) {
        Ran::from(&mut client).ok();
    }
    let [by_kubectl, by_reseat] = &told(runs)[..] else {
        panic!("it did not run once for each");
    };
    for field in [
        "/apiVersion",
        "/spec/interactive",
        "/spec/cluster/server",
        "/spec/cluster/certificate-authority-data",
    ] {
        assert_eq!(
            by_reseat.pointer(field),
            Some(by_kubectl.pointer(field).unwrap())
        );
    }
}

#[test]
fn a_plugin_runs_again_for_an_expired_or_rejected_token() {
    let t = idle();
    let expired = json!({"token": "old", "expirationTimestamp": "2020-01-01T00:00:00Z"});
    let (user, runs) = plugin(&t, &[expired, json!({"token": "revoked"}), admin(&t)]);
    let kubeconfig = save(&t, config(&t, json!({}), user));
    t.start_reseat(&[
        "--webhook-url=",
        &format!("--kubeconfig={}", kubeconfig.display()),
    ]);
    assert_eq!(told(runs).len(), 3);
}

#[test]
fn a_plugin_that_is_missing_or_fails_says_why() {
    let t = idle();
    let (usual, _) = plugin(&t, &[json!({})]);
    for (exec, cause) in [
        (
            json!({"command": "no-such-login", "installHint": "Run:\n  brew install it"}),
            "no-such-login: it is not installed. Run: brew install it",
        ),
        (
            json!({"args": ["-c", "echo no VPN >&2; exit 3"], "interactiveMode": "Never"}),
            "no VPN",
        ),
        (json!({"interactiveMode": "Always"}), "not a terminal"),
        (json!({}), "neither a token nor a certificate"),
    ] {
        let user = usual.clone().with(json!({"exec": exec}));
        assert_says(&reseat_fails(&t, config(&t, json!({}), user)), cause);
    }
}

fn certified(certificate: &str, key: &str) -> Value {
    let [certificate, key] = [certificate, key].map(|pem| BASE64_STANDARD.encode(pem));
    json!({"client-certificate-data": certificate, "client-key-data": key})
}

#[test]
fn a_client_certificate_is_shown_and_what_rustls_refuses_is_named() {
    let t = idle();
    let me = Identity::for_loopback().unwrap();
    let greet = |_, _: &str| (401, json!({"message": "a fine certificate"}));
    let strict = serve_https(tls(t.cluster.identity(), Some(&me.ca)), greet);
    let fails_as = |user| {
        reseat_fails(
            &t,
            config(&t, json!({"server": format!("https://{strict}")}), user),
        )
    };
    let issued = json!({"clientCertificateData": me.certificate, "clientKeyData": me.key});
    for user in [certified(&me.certificate, &me.key), plugin(&t, &[issued]).0] {
        assert_says(&fails_as(user), "a fine certificate");
    }

    let mut der = pem::parse(&me.certificate).unwrap().into_contents();
    let version = der
        .windows(5)
        .position(|bytes| bytes == [0xa0, 3, 2, 1, 2])
        .unwrap();
    der[version + 4] = 0;
    let first_version = pem::encode(&pem::Pem::new("CERTIFICATE", der));
    assert_says(
        &fails_as(certified(&first_version, &me.key)),
        "X.509 version 1",
    );
    let odd_key = pem::encode(&pem::Pem::new("PRIVATE KEY", [0; 32]));
    assert_says(
        &fails_as(certified(&me.certificate, &odd_key)),
        "it takes RSA",
    );

    let (mut params, key) = (
        CertificateParams::new(["127.0.0.1".into()]).unwrap(),
        KeyPair::generate().unwrap(),
    );
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let certificate = params.self_signed(&key).unwrap().pem();
    let own = Identity {
        ca: certificate.clone(),
        certificate,
        key: key.serialize_pem(),
    };
    let server = format!("https://{}", serve_https(tls(&own, None), greet));
    let cluster =
        json!({"server": server, "certificate-authority-data": BASE64_STANDARD.encode(own.ca)});
    assert_says(
        &reseat_fails(&t, config(&t, cluster, admin(&t))),
        "marked as an authority",
    );
}

#[test]
fn an_oidc_token_is_refreshed_once_and_saved_for_kubectl() {
    let t = idle();
    // The API server takes an account's token, which has the form of an ID token.
    let account = format!("{}:default", t.namespace);
    t.kubectl(&format!(
        "create rolebinding me --clusterrole cluster-admin --serviceaccount {account}"
    ))
    .ok();
    let can_list = format!("auth can-i list pods --as system:serviceaccount:{account}");
    eventually("the role is in force", || {
        t.kubectl(&can_list).code == Some(0)
    });
    let id_token = eventually("the account exists", || {
        t.cluster.account_token(&t.namespace, "default").ok()
    });

    // It has an authority of its own, serves a client without a secret, and takes a refresh token once.
    let (identity, unused) = (Identity::for_loopback().unwrap(), Mutex::new(true));
    let issuer = serve_https(tls(&identity, None), move |address, request| {
        if request.starts_with("GET /corp/.well-known/openid-configuration ") {
            return (
                200,
                json!({"token_endpoint": format!("https://{address}/token")}),
            );
        }
        let is_right = request.contains("client_id=cli") && request.contains("refresh_token=first");
        match is_right && std::mem::take(&mut *unused.lock().unwrap()) {
            true => (200, json!({"id_token": id_token, "refresh_token": "0123"})),
            false => (400, json!({"error": "invalid_grant"})),
        }
    });
    let settings = json!({
        "idp-issuer-url": format!("https://{issuer}/corp/"), "idp-certificate-authority": save(&t, identity.ca),
        "client-id": "cli", "refresh-token": "first", "id-token": "e30.eyJleHAiOjF9.e30",
    });
    let before = config(
        &t,
        json!({}),
        json!({"auth-provider": {"name": "oidc", "config": settings}}),
    );
    let (file, link) = (save(&t, &before), t.cluster.scratch().unique("link"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();

    let [mut kubectl, mut reseat] = clients(&t, link);
    Ran::from(&mut reseat).ok();
    Ran::from(&mut kubectl).ok();
    Ran::from(&mut reseat).ok();

    let after: Value = serde_saphyr::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
    assert_eq!(
        after["users"][0]["user"]["auth-provider"]["config"]["refresh-token"],
        "0123"
    );
    assert_eq!(after["clusters"], before["clusters"]);
    assert_eq!(
        fs::metadata(file).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_says(
        &reseat_fails(&t, before),
        "(invalid_grant), so log in again",
    );
}
