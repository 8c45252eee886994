//! A minimal webhook on axum and rustls: it reads the review's UID and returns a fixed patch.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::Deserialize;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

#[derive(Deserialize)]
struct Review<'a> {
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
struct Request<'a> {
    uid: &'a str,
}

/// Prints its address, then serves for ever.
#[tokio::main]
pub async fn serve(folder: &Path) -> Result<()> {
    let certificate = CertificateDer::from_pem_file(folder.join("tls.crt"))?;
    let key = PrivateKeyDer::from_pem_file(folder.join("tls.key"))?;
    let config = ServerConfig::builder_with_provider(crate::throughput::provider())
        .with_safe_default_protocol_versions()?;
    let tls = TlsAcceptor::from(Arc::new(
        config
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key)?,
    ));
    let patch =
        BASE64_STANDARD.encode(r#"[{"op":"add","path":"/metadata/labels/stamp","value":"fixed"}]"#);
    let patch: &'static str = patch.leak();
    let answer = move |body: Bytes| async move {
        let uid = serde_json::from_slice(&body).map_or("", |review: Review| review.request.uid);
        let response = format!(
            r#"{{"uid":"{uid}","allowed":true,"patchType":"JSONPatch","patch":"{patch}"}}"#
        );
        let review = format!(
            r#"{{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{response}}}"#
        );
        ([("content-type", "application/json")], review)
    };
    let routes =
        TowerToHyperService::new(Router::new().route("/mutate", post(answer)).with_state(()));
    let socket = TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", socket.local_addr()?);
    loop {
        let (stream, _) = socket.accept().await?;
        stream.set_nodelay(true)?;
        let (handshake, routes) = (tls.accept(stream), routes.clone());
        tokio::spawn(async move {
            let stream = TokioIo::new(handshake.await.ok()?);
            auto::Builder::new(TokioExecutor::new())
                .serve_connection(stream, routes)
                .await
                .ok()
        });
    }
}
