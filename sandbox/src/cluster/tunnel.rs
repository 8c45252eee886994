//! The API server refuses `nodes/proxy` to a loopback address. So a stand-in kubelet has another address,
//! and the API server reaches it through this HTTP proxy, which connects to loopback instead.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;

/// From a range that is reserved for documentation. No packet is sent to it.
pub const KUBELET_ADDRESS: &str = "192.0.2.1";

pub static PROXY: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port is free");
    let address = listener.local_addr().expect("it is bound");
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || serve(&client).ok());
        }
    });
    address
});

fn serve(mut client: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(client).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let port = (head.first())
        .and_then(|line| line.strip_prefix(&format!("CONNECT {KUBELET_ADDRESS}:")))
        .and_then(|rest| rest.split(' ').next()?.parse::<u16>().ok());
    let kubelet = TcpStream::connect(("127.0.0.1", port.ok_or(io::ErrorKind::InvalidInput)?))?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    let carry = |mut from: &TcpStream, mut to: &TcpStream| {
        io::copy(&mut from, &mut to).ok();
        to.shutdown(Shutdown::Write)
    };
    thread::scope(|scope| {
        scope.spawn(|| carry(client, &kubelet));
        carry(&kubelet, client)
    })
}
