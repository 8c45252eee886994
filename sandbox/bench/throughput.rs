//! Reviews a second over TLS, compared with the minimal [`peer`](crate::peer). The load comes from this
//! process and shares the cores, so each server's own processor time per review is printed too.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use reseat_sandbox::client::kinds::POD;
use reseat_sandbox::cluster::Identity;
use reseat_sandbox::process::Process;
use reseat_sandbox::wait::until;
use reseat_sandbox::{Cluster, Fixture};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::report::{Report, Target, median};
use crate::usage::cpu_seconds;
use crate::workload::{CONCURRENCY, in_parallel, large_pod};

const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(2);

pub fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring is the workspace's one crypto provider")]
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn run(report: &mut Report) -> Result<()> {
    let t = crate::setup(Cluster::start_inert(&[])?)
        .without_reseat()
        .start();
    let (identity, scratch) = (Identity::for_loopback()?, t.cluster.scratch());
    let folder = scratch.unique("tls");
    std::fs::create_dir(&folder)?;
    for (file, pem) in [
        ("ca.crt", &identity.ca),
        ("tls.crt", &identity.certificate),
        ("tls.key", &identity.key),
    ] {
        std::fs::write(folder.join(file), pem)?;
    }
    let request = request(&t)?;
    let reseat = t.start_reseat(&[&format!("--tls-dir={}", folder.display())]);
    let peer = scratch.spawn(
        "peer",
        scratch
            .command(std::env::current_exe()?)
            .arg("--peer")
            .arg(&folder),
    )?;
    let peer_address = until("the peer listens", || {
        Ok(peer.log().trim().parse::<SocketAddr>().ok())
    })?;
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(identity.ca.as_bytes())?)?;
    let config =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let tls = TlsConnector::from(Arc::new(
        config.with_root_certificates(roots).with_no_client_auth(),
    ));

    t.enforce(t.policy("db", json!({"replace": "on-request"})));
    for (policies, work) in [
        (1, "Reviews a second, 1 policy"),
        (1000, "Reviews a second, 1,000 policies"),
    ] {
        // All in the pod's own namespace, which is the worst case.
        in_parallel(1..policies, |n| {
            Ok(t.enforce(t.policy(&format!("app{n}"), json!({}))))
        })?;
        let servers: [(&Process, _); 2] = [(&reseat, reseat.address()), (&peer, peer_address)];
        let (mut rates, mut costs) = ([vec![], vec![]], [vec![], vec![]]);
        for turn in (0..2 * ROUNDS).map(|round| round % 2) {
            let (process, address) = servers[turn];
            let before = cpu_seconds(process.id())?;
            let reviews = load(&tls, address, &request)? as f64;
            rates[turn].push(reviews / ROUND.as_secs_f64());
            costs[turn].push((cpu_seconds(process.id())? - before) / reviews * 1e6);
        }
        report.compare(
            work,
            "a second",
            median(&rates[0]),
            median(&rates[1]),
            Target::AtLeast(0.8),
        );
        println!(
            "  processor time a review: {:.1} µs against {:.1}",
            median(&costs[0]),
            median(&costs[1])
        );
    }
    Ok(())
}

/// A whole HTTP request, with the pod as the API server would send it.
fn request(t: &Fixture) -> Result<Vec<u8>> {
    let dry_run = format!("{}?dryRun=All", POD.collection(&t.namespace));
    let pod = t.cluster.api.post(&dry_run, &large_pod(t, "db-0", "db"))?;
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "705ab4f5-6393-11e8-b7cc-42010a800002",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "namespace": t.namespace, "name": "db-0", "operation": "CREATE", "object": pod, "oldObject": null,
    }});
    let (body, head) = (
        review.to_string(),
        "POST /mutate HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json",
    );
    Ok(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).into_bytes())
}

/// How many reviews came back with a patch in one round.
#[tokio::main(flavor = "current_thread")]
async fn load(tls: &TlsConnector, address: SocketAddr, request: &[u8]) -> Result<usize> {
    let end = Instant::now() + ROUND;
    let connection = || async {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let mut stream = tls.connect(address.ip().into(), socket).await?;
        let (mut answers, mut answer) = (0, Vec::new());
        while Instant::now() < end {
            stream.write_all(request).await?;
            stream.flush().await?;
            answer.clear();
            while !answer.ends_with(b"}}") {
                ensure!(
                    stream.read_buf(&mut answer).await? > 0,
                    "the server hung up"
                );
            }
            ensure!(
                std::str::from_utf8(&answer)?.contains("JSONPatch"),
                "a review got no patch"
            );
            answers += 1;
        }
        Ok(answers)
    };
    Ok(try_join_all((0..CONCURRENCY).map(|_| connection()))
        .await?
        .iter()
        .sum())
}
