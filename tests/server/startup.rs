//! Starting and stopping: flags, probes, logs and signals.

use std::net::{SocketAddr, TcpListener};

use reseat_sandbox::cluster::free_port;
use reseat_sandbox::process::{Ran, Signal};

use super::pki::{self, Authority};
use super::*;

#[test]
fn a_bad_flag_is_refused_with_its_name_and_the_cause() {
    let t = idle_fixture();
    let long = format!("--controller-id={}", "a".repeat(41));
    for (flag, cause) in [
        (&*long, "1 to 40"),
        ("--controller-id=Team_A", "DNS label"),
        ("--controller-id=a-", "DNS label"),
        ("--controller-id=", "DNS label"),
        ("--namespace=a/b", "DNS label"),
        ("--service=a.b", "DNS label"),
        ("--listen=8443", "socket address"),
        ("--webhook-url=http://127.0.0.1:1", "only over https"),
        ("--max-keep=-1h", "not a duration"),
        ("--max-automatic-per-hour=-1", "invalid digit"),
        ("--log-format=xml", "text, json"),
    ] {
        let error = t.cli(&format!("run {flag}")).failed();
        let name = flag.split('=').next().unwrap();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_port_in_use_and_a_missing_namespace_end_it_with_the_cause() {
    let t = idle_fixture();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let error = t.cli(&format!("run --listen {address}")).failed();
    let expected = format!("cannot use --listen {address}: Address already in use");
    assert!(error.contains(&expected), "{error}");

    let (folder, authority) = (tempfile::tempdir().unwrap(), Authority::lasting(9));
    authority.write(&authority.issue_for_loopback(), folder.path());
    let (id, namespace) = (&t.controller_id, t.scoped("absent"));
    let run = format!("run --listen 127.0.0.1:0 --controller-id {id} --namespace {namespace}");
    for more in [
        String::new(),
        format!("--tls-dir {}", folder.path().display()),
    ] {
        let error = t.cli(&format!("{run} {more}")).failed();
        let expected = format!("the namespace {namespace} does not exist");
        assert!(error.contains(&expected), "{error}");
    }
}

#[test]
fn without_a_cluster_it_says_how_to_name_one() {
    let t = idle_fixture();
    let mut command = t.cli_command();
    command.env("KUBECONFIG", t.cluster.scratch().unique("absent"));
    let error = Ran::from(command.args(["run", "--listen", "127.0.0.1:0"])).failed();
    assert!(
        error.contains("set KUBECONFIG or pass --kubeconfig"),
        "{error}"
    );
}

#[test]
fn it_takes_variables_for_flags_and_its_namespace_from_the_kubeconfig() {
    let t = idle_fixture();
    let mut command = t.cli_command();
    command.arg("run").env("RESEAT_LISTEN", "127.0.0.1:0");
    command.env("RESEAT_CONTROLLER_ID", &t.controller_id);
    command.env("RESEAT_OBSERVE_ONLY", "0");
    let process = t.cluster.scratch().spawn("reseat", &mut command).unwrap();

    t.until(LEASE, &instance(&t), "exists", |_| true);
    t.until(SECRET, &format!("{}-tls", instance(&t)), "exists", |_| true);

    let log = process.log();
    assert!(log.contains("INFO listening address=127.0.0.1:"), "{log}");
    assert!(!log.contains('\x1b'), "{log}");
}

#[test]
fn one_listener_has_the_probes_and_the_metrics_and_logs_are_json() {
    let t = running_fixture();
    let reseat = t.reseat();
    for probe in ["/healthz", "/readyz"] {
        let reply = reseat.get(probe);
        assert_eq!((reply.code, &*reply.body), (200, "ok\n"));
    }
    assert_eq!(reseat.get("/other").code, 404);
    assert_eq!(reseat.get("/mutate").code, 405);
    assert!(leads(&reseat));
    let page = reseat.get("/metrics").body;
    let mut samples = page.lines().filter(|line| !line.starts_with('#'));
    assert!(
        samples.all(|sample| sample.starts_with("reseat_")),
        "{page}"
    );

    assert!(reseat.stop().success());
    for line in reseat.log().lines() {
        let entry: Value = serde_json::from_str(line).expect(line);
        assert!(entry["level"].is_string() && entry["message"].is_string());
    }
}

#[test]
fn until_it_reaches_the_api_server_it_is_healthy_and_says_what_readiness_lacks() {
    let t = idle_fixture();
    let (folder, authority) = (tempfile::tempdir().unwrap(), Authority::lasting(9));
    authority.write(&authority.issue_for_loopback(), folder.path());
    let (proxy, via) = t.proxy();
    proxy.set_cut(true);
    let tls_dir = format!("--tls-dir={}", folder.path().display());
    let reseat = t.spawn_reseat(&[&tls_dir, &via]);
    await_log(&reseat, "serving a new certificate");

    assert_eq!(reseat.get("/healthz").code, 200);
    let reply = reseat.get("/readyz");
    let lines = reply.body.lines();
    let parts: Vec<_> = lines.filter_map(|line| line.split(':').next()).collect();
    assert_eq!(
        (reply.code, parts),
        (503, vec!["controller", "lease", "webhook"])
    );

    proxy.set_cut(false);
    reseat.await_ready();
}

#[test]
fn either_signal_ends_it_cleanly_and_frees_the_lease() {
    let t = idle_fixture();
    for signal in [Signal::TERM, Signal::INT] {
        let reseat = t.start_reseat(&[NO_WEBHOOKS]);
        assert!(leads(&reseat));
        reseat.signal(signal);
        assert!(reseat.wait().success());
        assert_eq!(lease(&t).unwrap().text("/spec/holderIdentity"), "");
    }
}

#[test]
fn a_signal_ends_it_while_the_api_server_is_silent() {
    let t = idle_fixture();
    let (proxy, via) = t.proxy();
    let reseat = t.start_reseat(&[NO_WEBHOOKS, &via]);
    proxy.set_cut(true);
    assert!(reseat.stop().success());
    assert!(reseat.log().contains("cannot release the Lease"));
}

#[test]
fn in_a_pod_it_frees_the_lease_and_continues_answering_unready_until_a_second_signal() {
    let t = idle_fixture();
    let address = SocketAddr::from(([127, 0, 0, 1], free_port().unwrap()));
    let mut command = t.cli_command();
    command.arg("run").arg("--kubeconfig").arg(&t.kubeconfig);
    command.args([
        "--listen",
        &address.to_string(),
        "--controller-id",
        &t.controller_id,
    ]);
    command.env("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    let process = t.cluster.scratch().spawn("reseat", &mut command).unwrap();
    eventually("it leads", || process.log().contains("leading"));

    process.signal(Signal::TERM);
    eventually("it lets go", || {
        process.log().contains("released the Lease")
    });
    let (code, body) = pki::probe(address, "/readyz");
    assert!(code == 503 && body.starts_with("shutting down"), "{body}");

    assert!(process.stop().success());
    assert!(process.log().contains("stopping at once"));
}
