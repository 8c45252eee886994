//! Where kube differs from kubectl. If a test fails after an update of kube, kube has fixed that
//! difference, and reseat's workaround can be deleted.

use std::process::Command;
use std::{env, fs};

use http::{Request, Response, StatusCode, header};
use kube::Config;
use kube::client::{Body, ConfigExt};
use kube::config::Kubeconfig;
use serde_json::{Value, json};
use tower::{BoxError, Layer, ServiceExt, service_fn};

/// No test connects to the server.
fn kube_config(cluster: Value, user: Value) -> Result<Config, kube::config::KubeconfigError> {
    let mut fields = json!({"server": "https://127.0.0.1", "insecure-skip-tls-verify": true});
    json_patch::merge(&mut fields, &cluster);
    let kubeconfig = json!({
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": fields}],
        "users": [{"name": "a", "user": user}],
    });
    Config::try_from(Kubeconfig::from_yaml(&kubeconfig.to_string())?)
}

/// The `Authorization` header that kube would send for this user.
async fn authorization(user: Value) -> Result<String, BoxError> {
    let layer = kube_config(json!({}), user)?.auth_layer()?.unwrap();
    let echo = service_fn(|request: Request<Body>| async move {
        let value = request.headers()[header::AUTHORIZATION].to_str()?;
        Ok::<_, BoxError>(Response::new(value.to_owned()))
    });
    let response = layer.layer(echo).oneshot(Request::new(Body::empty()));
    Ok(response.await?.into_body())
}

#[test]
fn kube_rejects_a_duplicate_key_and_folded_base64() {
    assert!(Kubeconfig::from_yaml("current-context: a\n").is_ok());
    assert!(Kubeconfig::from_yaml("current-context: a\ncurrent-context: b\n").is_err());

    let with_ca = |data| kube_config(json!({"certificate-authority-data": data}), json!({}));
    assert!(with_ca("AAAAAAAA").is_ok());
    assert!(with_ca("AAAA\nAAAA").is_err());
}

#[test]
fn kube_quotes_a_broken_kubeconfig_with_its_secrets() {
    let error = Kubeconfig::from_yaml("users:\n- user: {token: hunter2}}\n").unwrap_err();
    assert!(error.to_string().contains("hunter2"), "{error}");
}

#[tokio::test]
async fn kube_prefers_token_to_token_file_and_does_not_trim_the_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "new").unwrap();
    let (both, only_file) = (
        json!({"token": "old", "tokenFile": file.path()}),
        json!({"tokenFile": file.path()}),
    );
    assert_eq!(authorization(both).await.unwrap(), "Bearer old");
    assert_eq!(
        authorization(only_file.clone()).await.unwrap(),
        "Bearer new"
    );

    fs::write(&file, "new\n").unwrap();
    assert!(authorization(only_file).await.is_err());
}

#[tokio::test]
async fn kube_runs_a_plugin_three_times_for_one_client() {
    let runs = tempfile::NamedTempFile::new().unwrap();
    let script = r#"echo run >>"$0"; echo '{"status": {"token": "a"}}'"#;
    let exec =
        json!({"command": "sh", "args": ["-c", script, runs.path()], "interactiveMode": "Never"});

    let mut config = kube_config(json!({}), json!({"exec": exec})).unwrap();
    config.proxy_url = None;
    kube::Client::try_from(config).unwrap();

    assert_eq!(fs::read_to_string(runs).unwrap().lines().count(), 3);
}

#[tokio::test]
async fn kube_sends_a_rejected_token_again() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "old").unwrap();
    let config = kube_config(json!({}), json!({"tokenFile": file.path()})).unwrap();
    let reject = service_fn(|request: Request<Body>| async move {
        let token = request.headers()[header::AUTHORIZATION].clone();
        let response = Response::builder().status(StatusCode::UNAUTHORIZED);
        Ok::<_, BoxError>(response.body(token)?)
    });
    let service = config.auth_layer().unwrap().unwrap().layer(reject);

    for _ in 0..2 {
        let response = service.clone().oneshot(Request::new(Body::empty())).await;
        assert_eq!(response.unwrap().body(), "Bearer old");
        fs::write(&file, "new").unwrap();
    }
}

#[tokio::test]
async fn kube_ignores_the_install_hint_of_a_missing_plugin() {
    let exec = json!({"command": "/no/such/plugin", "installHint": "install it with brew"});
    let error = authorization(json!({"exec": exec})).await.unwrap_err();
    assert!(error.to_string().contains("No such file"), "{error}");
    assert!(!error.to_string().contains("brew"), "{error}");
}

/// kube reads these settings from the environment, so the test runs itself again with them set.
#[test]
fn kube_rejects_a_missing_kubeconfig_and_uses_a_proxy_for_loopback() {
    const PROXY: &str = "http://127.0.0.1:1/";
    if env::var("HTTPS_PROXY").as_deref() != Ok(PROXY) {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .envs([("HTTPS_PROXY", PROXY), ("KUBECONFIG", "/no/such/file")])
            .env_remove("NO_PROXY")
            .env_remove("no_proxy")
            .output()
            .unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        return assert!(stdout.contains("ok. 1 passed"), "{stdout}");
    }
    assert!(Kubeconfig::from_env().is_err());
    let config = kube_config(json!({}), json!({})).unwrap();
    assert_eq!(config.proxy_url.unwrap(), PROXY);
}
