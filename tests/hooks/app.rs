//! What runs in the pods, as far as hooks can tell: one port, served at each pod's own address.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Instant;

use crate::support::*;

#[derive(Clone)]
pub enum Answer {
    /// These bytes, and then the connection closes.
    Raw(String),
    /// The same, but it stays open.
    Stalled(String),
    /// 200, with a body that never ends.
    Endless,
    /// Nothing until another answer is set, and then that one.
    Withheld,
}

impl Answer {
    pub fn http(code: u16, body: &str) -> Self {
        let length = body.len();
        Self::Raw(format!(
            "HTTP/1.1 {code} X\r\nContent-Length: {length}\r\n\r\n{body}"
        ))
    }
}

#[derive(Clone)]
pub struct Call {
    pub pod_uid: String,
    pub path: String,
    pub at: Instant,
}

#[derive(Default)]
struct State {
    answers: HashMap<String, Answer>,
    calls: Vec<Call>,
    addresses: Vec<SocketAddr>,
    stopped: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub struct App {
    pub port: u16,
    shared: Arc<Shared>,
    /// Keeps the port from anyone who would listen on every address.
    _reservation: TcpListener,
}

impl App {
    pub fn new() -> Self {
        let reservation = TcpListener::bind("127.0.0.1:0").unwrap();
        Self {
            port: reservation.local_addr().unwrap().port(),
            shared: Arc::default(),
            _reservation: reservation,
        }
    }

    /// An http hook on this app's port, whose path is its name.
    pub fn hook(&self, name: &str, at: &str, http: Value) -> Value {
        let usual = json!({"port": self.port, "path": format!("/{name}")});
        json!({"name": name, "at": at, "http": usual.with(http)})
    }

    /// Sets the answer for a path or, failing that, for a pod's name. Otherwise it is 503.
    pub fn answer(&self, key: &str, answer: Answer) {
        let mut state = self.shared.state.lock().unwrap();
        state.answers.insert(key.into(), answer);
        self.shared.changed.notify_all();
    }

    pub fn calls(&self) -> Vec<Call> {
        self.shared.state.lock().unwrap().calls.clone()
    }

    pub fn serve(&self, pod: &Value) {
        let listener = TcpListener::bind((pod.text("/status/podIP"), self.port)).unwrap();
        let (shared, pod) = (self.shared.clone(), pod.clone());
        (shared.state.lock().unwrap().addresses).push(listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.state.lock().unwrap().stopped {
                    return;
                }
                let (shared, pod) = (shared.clone(), pod.clone());
                // reseat hanging up is no error.
                thread::spawn(move || respond(&shared, &pod, &stream).ok());
            }
        });
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let mut state = self.shared.state.lock().unwrap();
        state.stopped = true;
        self.shared.changed.notify_all();
        for address in &state.addresses {
            TcpStream::connect(address).ok();
        }
    }
}

fn respond(shared: &Shared, pod: &Value, mut stream: &TcpStream) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
        return Ok(());
    };
    let mut state = shared.state.lock().unwrap();
    state.calls.push(Call {
        pod_uid: pod.uid().into(),
        path: path.into(),
        at: Instant::now(),
    });
    let answer = |state: &State| {
        let set = (state.answers.get(path)).or_else(|| state.answers.get(pod.name()));
        set.cloned().unwrap_or_else(|| Answer::http(503, ""))
    };
    let withholds = |state: &mut State| !state.stopped && matches!(answer(state), Answer::Withheld);
    let answer = answer(&shared.changed.wait_while(state, withholds).unwrap());
    match answer {
        Answer::Raw(bytes) => stream.write_all(bytes.as_bytes()),
        Answer::Stalled(bytes) => {
            stream.write_all(bytes.as_bytes())?;
            io::copy(&mut stream, &mut io::sink()).map(drop)
        }
        Answer::Endless => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            io::copy(&mut io::repeat(b' '), &mut stream).map(drop)
        }
        Answer::Withheld => Ok(()),
    }
}
