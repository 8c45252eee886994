//! Where kube differs from kubectl. If one of these fails after an update of kube, it has been fixed
//! there, and the code that replaces that part can be deleted.

use std::fs;

use http::{Request, Response, header};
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
    let mut config = Config::try_from(Kubeconfig::from_yaml(&kubeconfig.to_string())?)?;
    config.proxy_url = None;
    Ok(config)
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

    kube::Client::try_from(kube_config(json!({}), json!({"exec": exec})).unwrap()).unwrap();

    assert_eq!(fs::read_to_string(runs).unwrap().lines().count(), 3);
}
