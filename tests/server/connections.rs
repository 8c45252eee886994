//! The listener: both HTTP versions, and clients that are slow, silent or speak something else.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper_util::rt::{TokioExecutor, TokioIo};
use reseat_sandbox::process::Signal;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::pki::{self, Authority, Tls};
use super::*;

fn started() -> (Fixture, Arc<Reseat>, String) {
    let t = idle_fixture();
    let reseat = t.start_reseat(&[NO_WEBHOOKS]);
    let authorities = String::from_utf8(reseat.ca().unwrap()).unwrap();
    (t, reseat, authorities)
}

/// Reads up to the first `end`.
fn read_until(tls: &mut Tls, end: &str) -> String {
    let mut text = Vec::new();
    while !text.ends_with(end.as_bytes()) {
        let mut byte = [0];
        tls.read_exact(&mut byte).unwrap();
        text.extend(byte);
    }
    String::from_utf8(text).unwrap()
}

fn assert_answers(tls: &mut Tls) {
    write!(tls, "GET /healthz HTTP/1.1\r\nhost: reseat\r\n\r\n").unwrap();
    assert!(read_until(tls, "\r\n\r\nok\n").starts_with("HTTP/1.1 200"));
}

#[track_caller]
fn assert_gets_closed(mut stream: impl Read) {
    if let Err(error) = stream.read_to_end(&mut Vec::new()) {
        assert_ne!(error.kind(), ErrorKind::WouldBlock, "it stayed open");
    }
}

fn plain(reseat: &Reseat, first_bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(reseat.address()).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    socket.write_all(first_bytes).unwrap();
    socket
}

#[test]
fn it_speaks_http2_to_a_client_that_offers_nothing_else() {
    let (_t, reseat, authorities) = started();
    let mut config = pki::client(&authorities);
    config.alpn_protocols = vec![b"h2".into()];
    let exchange = async {
        let socket = tokio::net::TcpStream::connect(reseat.address()).await?;
        let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
        let tls = connector.connect("localhost".try_into()?, socket).await?;
        assert_eq!(tls.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
        let (mut sender, connection) =
            hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(tls)).await?;
        tokio::spawn(connection);
        let request = http::Request::get("https://localhost/readyz").body(String::new())?;
        anyhow::Ok(sender.send_request(request).await?.collect().await?)
    };
    let body = tokio::runtime::Runtime::new().unwrap().block_on(exchange);
    assert_eq!(body.unwrap().to_bytes(), "ok\n");
}

#[test]
fn silent_slow_and_failed_connections_are_closed_while_a_working_one_stays() {
    let (_t, reseat, authorities) = started();
    let connect = |authorities: &str| pki::connect(reseat.address(), authorities, "localhost");
    let mut working = connect(&authorities).unwrap();
    assert_answers(&mut working);

    let silent = plain(&reseat, b"");
    let half_a_hello = plain(&reseat, &[0x16, 3, 1, 2, 0, 1]);
    let not_tls = plain(&reseat, b"GET /healthz HTTP/1.1\r\n\r\n");
    assert!(connect(&Authority::lasting(9).pem()).is_err());
    let no_request = connect(&authorities).unwrap();
    let mut half_a_request = connect(&authorities).unwrap();
    write!(half_a_request, "POST /mutate HTTP/1.1\r\nhost").unwrap();

    assert_answers(&mut connect(&authorities).unwrap());
    for socket in [silent, half_a_hello, not_tls] {
        assert_gets_closed(socket);
    }
    assert_gets_closed(no_request);
    assert_gets_closed(half_a_request);
    assert_answers(&mut working);
}

#[test]
fn too_many_silent_connections_block_no_other_client() {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    let current = maximum.or(Some(8192));
    setrlimit(Resource::Nofile, Rlimit { current, maximum }).unwrap();
    let (_t, reseat, authorities) = started();
    let address = reseat.address();
    let mut working = pki::connect(address, &authorities, "localhost").unwrap();
    assert_answers(&mut working);

    let silent: Vec<_> = (0..1500)
        .map(|_| TcpStream::connect(address).unwrap())
        .collect();

    assert_answers(&mut pki::connect(address, &authorities, "localhost").unwrap());
    assert_answers(&mut working);
    eventually("it holds no more connections than its limit", || {
        let open = |mut socket: &TcpStream| {
            socket.set_nonblocking(true).unwrap();
            (socket.read(&mut [0])).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
        };
        silent.iter().filter(|socket| open(socket)).count() < 1024
    });
}

#[test]
fn a_request_in_flight_at_shutdown_is_answered() {
    let (_t, reseat, authorities) = started();
    let address = reseat.address();
    let mut tls = pki::connect(address, &authorities, "localhost").unwrap();
    let head = "POST /mutate HTTP/1.1\r\nhost: reseat\r\ncontent-type: application/json";
    write!(
        tls,
        "{head}\r\nexpect: 100-continue\r\ncontent-length: 2\r\n\r\n"
    )
    .unwrap();
    assert!(read_until(&mut tls, "\r\n\r\n").contains("100 Continue"));

    reseat.signal(Signal::TERM);
    await_log(&reseat, "shutting down");
    eventually("it takes no new connections", || {
        TcpStream::connect(address).is_err()
    });

    tls.write_all(b"{}").unwrap();
    let answer = read_until(&mut tls, "\r\n");
    assert!(answer.starts_with("HTTP/1.1 4"), "{answer}");
    assert!(reseat.wait().success());
}
