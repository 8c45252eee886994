//! The kubelets' volume statistics, at /stats/summary and /metrics. A test says what they report.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use anyhow::Result;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use crate::Fixture;
use crate::client::kinds::POD;
use crate::client::{Api, Object};
use crate::cluster::tunnel::KUBELET_ADDRESS;
use crate::process::lock;

/// One file system, which has 1,000 inodes.
#[derive(Clone, Copy)]
pub struct Filled {
    pub used: u64,
    pub capacity: u64,
    pub inodes: u64,
}

impl Filled {
    pub fn mebibytes(used: u64, capacity: u64) -> Self {
        Self {
            used: used << 20,
            capacity: capacity << 20,
            inodes: 10,
        }
    }
}

type Claims = Mutex<BTreeMap<String, Filled>>;

pub struct Statistics {
    claims: Arc<Claims>,
    pub port: u16,
}

impl Statistics {
    /// Becomes the kubelet endpoint of the fixture's nodes.
    pub fn start(t: &Fixture) -> Result<Self> {
        let (listener, claims) = (TcpListener::bind("127.0.0.1:0")?, Arc::<Claims>::default());
        let (port, tls) = (
            listener.local_addr()?.port(),
            Arc::new(t.cluster.identity().server_config()?),
        );
        let (api, namespace, shared) = (
            t.cluster.api.clone(),
            t.namespace.clone(),
            Arc::downgrade(&claims),
        );
        thread::spawn(move || {
            for (stream, claims) in listener
                .incoming()
                .flatten()
                .map_while(|stream| Some((stream, Weak::upgrade(&shared)?)))
            {
                let (tls, api, namespace, claims) = (
                    tls.clone(),
                    api.clone(),
                    namespace.clone(),
                    lock(&claims).clone(),
                );
                thread::spawn(move || serve(stream, tls, &api, &namespace, &claims).ok());
            }
        });
        t.set_kubelet_endpoint(KUBELET_ADDRESS, port);
        Ok(Self { claims, port })
    }

    pub fn report(&self, claim: &str, filled: Filled) {
        lock(&self.claims).insert(claim.into(), filled);
    }

    pub fn forget(&self, claim: &str) {
        lock(&self.claims).remove(claim);
    }
}

impl Drop for Statistics {
    fn drop(&mut self) {
        self.claims = Arc::default();
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}

fn serve(
    stream: TcpStream,
    tls: Arc<ServerConfig>,
    api: &Api,
    namespace: &str,
    claims: &BTreeMap<String, Filled>,
) -> Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(tls)?, stream);
    let head: Vec<String> = BufReader::new(&mut stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let body = match head
        .first()
        .is_some_and(|line| line.starts_with("GET /metrics"))
    {
        true => metrics(namespace, claims),
        false => summary(&api.list(&POD.collection(namespace))?, claims).to_string(),
    };
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )?;
    stream.conn.send_close_notify();
    Ok(stream.flush()?)
}

fn metrics(namespace: &str, claims: &BTreeMap<String, Filled>) -> String {
    let lines = claims.iter().flat_map(|(claim, Filled { used, capacity, inodes })| {
        let values = [("capacity_bytes", *capacity), ("available_bytes", capacity - used), ("inodes", 1000), ("inodes_free", 1000 - inodes)];
        values.map(|(name, value)| format!("kubelet_volume_stats_{name}{{namespace={namespace:?},persistentvolumeclaim={claim:?}}} {value}\n"))
    });
    lines.collect()
}

fn summary(pods: &[Value], claims: &BTreeMap<String, Filled>) -> Value {
    let of_volume = |volume: &Value| {
        let name = volume.text("/persistentVolumeClaim/claimName");
        let Filled {
            used,
            capacity,
            inodes,
        } = *claims.get(name)?;
        Some(json!({
            "pvcRef": {"name": name}, "usedBytes": used, "capacityBytes": capacity,
            "availableBytes": capacity - used, "inodes": 1000, "inodesUsed": inodes,
        }))
    };
    let of_pod = |pod: &Value| {
        let volumes = Vec::from_iter(pod.items("/spec/volumes").iter().filter_map(of_volume));
        json!({"podRef": {"namespace": pod.text("/metadata/namespace"), "name": pod.name(), "uid": pod.uid()}, "volume": volumes})
    };
    json!({"pods": Vec::from_iter(pods.iter().map(of_pod))})
}
