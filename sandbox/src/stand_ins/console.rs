//! The kubelet's end of exec and port forwarding. No command is run: a test sees each one arrive
//! through the API server, and says how it ends.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;
use tungstenite::handshake::server::{Request, Response};
use tungstenite::{Error, Message, WebSocket};

use super::MOVER;
use super::addresses::loopback_of;
use crate::Fixture;
use crate::client::kinds::POD;
use crate::client::{Api, Object};
use crate::process::lock;
use crate::wait::eventually;

type Socket = WebSocket<StreamOwned<ServerConnection, TcpStream>>;

const STDOUT: u8 = 1;
const STATUS: u8 = 3;

#[derive(Clone)]
pub enum Ending {
    Exit(i32, String),
    /// Output without end.
    Flood,
    /// The connection closes, without an exit status.
    Lost,
}

pub struct Exec {
    pub pod: String,
    pub container: String,
    pub command: Vec<String>,
    ending: Mutex<Option<Ending>>,
    is_hung_up: AtomicBool,
}

impl Exec {
    pub fn end(&self, ending: Ending) {
        *lock(&self.ending) = Some(ending);
    }

    pub fn exit(&self, code: i32) {
        self.end(Ending::Exit(code, String::new()));
    }

    pub fn is_hung_up(&self) -> bool {
        self.is_hung_up.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
struct State {
    execs: Vec<Arc<Exec>>,
    /// By program.
    endings: Vec<(String, Ending)>,
    other_ending: Option<Ending>,
    cut_after: Option<usize>,
    cuts: usize,
    is_closed: bool,
}

pub struct Console {
    state: Arc<Mutex<State>>,
    port: u16,
}

impl Console {
    /// Becomes the kubelet endpoint of the fixture's nodes.
    pub fn start(t: &Fixture) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let (port, state) = (
            listener.local_addr()?.port(),
            Arc::<Mutex<State>>::default(),
        );
        let (tls, api, shared) = (
            Arc::new(t.cluster.identity().server_config()?),
            t.cluster.api.clone(),
            state.clone(),
        );
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !lock(&shared).is_closed)
            {
                let (tls, api, shared) = (tls.clone(), api.clone(), shared.clone());
                thread::spawn(move || serve(stream, tls, &api, &shared).ok());
            }
        });
        t.set_kubelet_endpoint("127.0.0.1", port);
        Ok(Self { state, port })
    }

    /// From now on, this program ends so as soon as it is started.
    pub fn always(&self, program: &str, ending: Ending) {
        lock(&self.state).endings.push((program.into(), ending));
    }

    /// The same for every other program.
    pub fn otherwise(&self, ending: Ending) {
        lock(&self.state).other_ending = Some(ending);
    }

    /// From now on, each forwarded connection is cut once it has carried this many bytes.
    pub fn cut_forwards_after(&self, bytes: Option<usize>) {
        lock(&self.state).cut_after = bytes;
    }

    pub fn cuts(&self) -> usize {
        lock(&self.state).cuts
    }

    pub fn forget_runs(&self) {
        lock(&self.state).execs.clear();
    }

    pub fn runs_of(&self, program: &str) -> Vec<Arc<Exec>> {
        let execs = lock(&self.state).execs.clone().into_iter();
        execs.filter(|exec| exec.command[0] == program).collect()
    }

    /// Counting from 1.
    #[track_caller]
    pub fn await_run(&self, program: &str, number: usize) -> Arc<Exec> {
        eventually(&format!("{program} starts for time {number}"), || {
            self.runs_of(program).into_iter().nth(number - 1)
        })
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        lock(&self.state).is_closed = true;
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}

fn serve(stream: TcpStream, tls: Arc<ServerConfig>, api: &Api, state: &Mutex<State>) -> Result<()> {
    let mut uri = http::Uri::default();
    let agree = |request: &Request, mut response: Response| {
        uri = request.uri().clone();
        let protocol = http::HeaderValue::from_static("v4.channel.k8s.io");
        (response.headers_mut()).insert(http::header::SEC_WEBSOCKET_PROTOCOL, protocol);
        Ok(response)
    };
    let stream = StreamOwned::new(ServerConnection::new(tls)?, stream);
    let mut socket = tungstenite::accept_hdr(stream, agree).map_err(|error| anyhow!("{error}"))?;
    let values = |name: &str| -> Vec<String> {
        let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        pairs
            .filter(|(key, _)| key == name)
            .map(|(_, value)| value.into())
            .collect()
    };
    match uri.path().split('/').collect::<Vec<_>>()[..] {
        ["", "exec", _, pod, container] => {
            let (command, mut state) = (values("command"), lock(state));
            let ending = state
                .endings
                .iter()
                .rfind(|(program, _)| *program == command[0]);
            let exec = Arc::new(Exec {
                pod: pod.into(),
                container: container.into(),
                ending: Mutex::new(
                    (ending
                        .map(|(_, ending)| ending)
                        .or(state.other_ending.as_ref()))
                    .cloned(),
                ),
                command,
                is_hung_up: AtomicBool::default(),
            });
            state.execs.push(exec.clone());
            drop(state);
            run(&mut socket, &exec).inspect_err(|_| exec.is_hung_up.store(true, Ordering::Relaxed))
        }
        ["", "portForward", namespace, pod] => {
            let (pod, ports) = (api.get(&POD.path(namespace, pod))?, values("port"));
            let address = pod.text("/status/podIP").parse()?;
            // A runtime connects to the pod's loopback address. A test's own server has only the other.
            let address = if pod.label(MOVER).is_some() {
                loopback_of(address)
            } else {
                address
            };
            forward(
                &mut socket,
                (address, ports.first().context("a port")?.parse()?),
                state,
            )
        }
        _ => bail!("no kubelet serves {uri}"),
    }
}

fn send(socket: &mut Socket, channel: u8, bytes: &[u8]) -> Result<()> {
    Ok(socket.send(Message::binary([&[channel], bytes].concat()))?)
}

fn run(socket: &mut Socket, exec: &Exec) -> Result<()> {
    (socket.get_ref().sock).set_read_timeout(Some(Duration::from_millis(20)))?;
    loop {
        let ending = lock(&exec.ending).clone();
        match ending {
            Some(Ending::Lost) => return Ok(()),
            Some(Ending::Flood) => send(socket, STDOUT, &[b'x'; 1 << 15])?,
            Some(Ending::Exit(code, output)) => {
                let causes = json!([{"reason": "ExitCode", "message": code.to_string()}]);
                let status = match code {
                    0 => json!({"status": "Success"}),
                    _ => {
                        json!({"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": causes}})
                    }
                };
                send(socket, STDOUT, output.as_bytes())?;
                send(socket, STATUS, status.to_string().as_bytes())?;
                return linger(socket);
            }
            None => match socket.read() {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {}
                message => drop(message?),
            },
        }
    }
}

fn forward(
    socket: &mut Socket,
    (address, port): (Ipv4Addr, u16),
    state: &Mutex<State>,
) -> Result<()> {
    for channel in [0, 1] {
        send(socket, channel, &port.to_le_bytes())?;
    }
    let mut pod = match TcpStream::connect((address, port)) {
        Ok(pod) => pod,
        Err(error) => {
            return send(socket, 1, error.to_string().as_bytes()).and_then(|()| linger(socket));
        }
    };
    pod.set_nodelay(true)?;
    socket.get_ref().sock.set_nodelay(true)?;
    // A thread of its own, because the pod may not read until its answers are read.
    let (mut writer, (to_pod, queued)) = (pod.try_clone()?, mpsc::channel::<Vec<u8>>());
    thread::spawn(move || {
        queued
            .iter()
            .try_for_each(|bytes| writer.write_all(&bytes))
            .ok();
        writer.shutdown(Shutdown::Both)
    });
    let (mut buffer, mut carried) = (vec![0; 64 << 10], 0);
    while lock(state).cut_after.is_none_or(|limit| carried < limit) {
        let mut sides = [
            PollFd::new(&socket.get_ref().sock, PollFlags::IN),
            PollFd::new(&pod, PollFlags::IN),
        ];
        poll(
            &mut sides,
            Some(&Timespec {
                tv_sec: 0,
                tv_nsec: 20_000_000,
            }),
        )?;
        if !sides[1].revents().is_empty() {
            match pod.read(&mut buffer) {
                Ok(length @ 1..) => {
                    carried += send(socket, 0, &buffer[..length]).map(|()| length)?
                }
                _ => {
                    return socket
                        .close(None)
                        .map_err(Into::into)
                        .and_then(|()| linger(socket));
                }
            }
        }
        socket.get_ref().sock.set_nonblocking(true)?;
        loop {
            match socket.read() {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => break,
                Ok(Message::Binary(bytes)) => {
                    carried += to_pod.send(bytes[1..].to_vec()).map(|()| bytes.len())?
                }
                message => drop(message?),
            }
        }
        socket.get_ref().sock.set_nonblocking(false)?;
    }
    lock(state).cuts += 1;
    Ok(pod.shutdown(Shutdown::Both)?)
}

/// To close a socket with a ping unread would reset it, and lose what was sent.
fn linger(socket: &mut Socket) -> Result<()> {
    socket.get_ref().sock.set_read_timeout(None)?;
    while socket.read().is_ok() {}
    Ok(())
}
