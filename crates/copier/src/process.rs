//! A mover: its key, its listener, and who may say what to it.

use std::io;
use std::net::{IpAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::disk::spill::Spill;
use super::disk::volume::Volume;
use super::net::keys::{Fingerprint, Key};
use super::net::link::Link;
use super::net::protocol::{Command, Hello, Report, VERSION};
use super::receive::Receiver;
use super::send::Sender;
use reseat_api::mover::{End, PORT};

/// Connections that have not yet shown a key. Each has a thread for a few seconds at most.
const MOST_STRANGERS: usize = 64;

#[derive(Clone)]
pub struct Settings {
    pub end: End,
    pub operation: String,
    pub controller_key: blake3::Hash,
    pub listen: IpAddr,
    pub folders: Vec<(String, PathBuf)>,
    pub devices: Vec<(String, PathBuf)>,
    /// The receiver takes only empty folders.
    pub fresh: bool,
    /// How long the other mover may be silent.
    pub silence: Duration,
    /// How old a ctime must be before the next write is sure to change it.
    pub settle: Duration,
    /// How long one write is assumed to stay in progress at most.
    pub longest_write: Duration,
}

impl Settings {
    pub const SILENCE: Duration = Duration::from_secs(30);
    pub const SETTLE: Duration = Duration::from_secs(2);
    /// More than the three minutes for which Linux retries a SCSI command by default.
    pub const LONGEST_WRITE: Duration = Duration::from_secs(5 * 60);

    pub(super) fn open_volumes(&self) -> Result<Vec<Volume>> {
        let mut volumes = Vec::new();
        for (list, is_device) in [(&self.folders, false), (&self.devices, true)] {
            for (name, path) in list {
                let volume = Volume::open(name, path, is_device, self.end);
                volumes.push(volume.with_context(|| format!("volume {name} at {path:?}"))?);
            }
        }
        volumes.sort_by(|a, b| a.name.cmp(&b.name));
        ensure!(!volumes.is_empty(), "give a --volume or a --device");
        for pair in volumes.windows(2) {
            let name = &pair[0].name;
            ensure!(*name != pair[1].name, "volume {name} is given twice");
        }
        Ok(volumes)
    }
}

pub struct Mover {
    operation: String,
    controller: Fingerprint,
    key: Key,
    role: Role,
}

enum Role {
    Sender(Arc<Sender>),
    Receiver(Receiver),
}

impl Mover {
    /// Opens the volumes, and serves on threads of its own until the process ends.
    pub fn start(settings: &Settings) -> Result<()> {
        let mut files = getrlimit(Resource::Nofile);
        files.current = files.maximum;
        setrlimit(Resource::Nofile, files).ok();

        let (key, volumes) = (Key::random()?, settings.open_volumes()?);
        let spill = Spill::new()?;
        let role = match settings.end {
            End::Sender => Role::Sender(Sender::new(settings, key.clone(), volumes, spill)),
            End::Receiver => Role::Receiver(Receiver::new(settings, volumes, spill)),
        };
        let mover = Arc::new(Self {
            operation: settings.operation.clone(),
            controller: settings.controller_key.into(),
            key,
            role,
        });
        let address = std::net::SocketAddr::new(settings.listen, PORT);
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        tracing::info!("listening on {address}");
        thread::Builder::new().spawn(move || mover.listen(&listener))?;
        Ok(())
    }

    fn listen(self: Arc<Self>, listener: &TcpListener) {
        let strangers = Arc::new(());
        for socket in listener.incoming() {
            let served = socket.and_then(|socket| {
                if Arc::strong_count(&strangers) <= MOST_STRANGERS {
                    let (mover, stranger) = (self.clone(), strangers.clone());
                    thread::Builder::new().spawn(move || {
                        if let Err(error) = mover.serve(socket, stranger) {
                            tracing::debug!("a connection ended: {error}");
                        }
                    })?;
                }
                Ok(())
            });
            if let Err(error) = served {
                tracing::warn!("cannot take a connection: {error}");
                thread::sleep(Duration::from_millis(100));
            }
        }
    }

    fn serve(&self, socket: TcpStream, stranger: Arc<()>) -> io::Result<()> {
        let mut clients = vec![self.controller];
        if let Role::Receiver(receiver) = &self.role {
            clients.extend(receiver.sender());
        }
        let mut link = Link::accept(socket, &self.key, clients)?;
        drop(stranger);
        match &self.role {
            _ if link.peer() == Some(self.controller) => self.obey(&mut link),
            Role::Receiver(receiver) => receiver.serve(&mut link),
            Role::Sender(_) => Ok(()),
        }
    }

    fn obey(&self, link: &mut Link) -> io::Result<()> {
        link.allow(None)?;
        link.say(&Hello {
            version: VERSION,
            operation: self.operation.clone(),
            end: match self.role {
                Role::Sender(_) => End::Sender,
                Role::Receiver(_) => End::Receiver,
            },
        })?;
        loop {
            let report = match (link.receive()?, &self.role) {
                (Command::Expect { pass, sender }, Role::Receiver(receiver)) => {
                    match receiver.expect(pass, sender) {
                        Ok(_) => Report::Expecting,
                        Err(failure) => Report::Answer(failure.answer()),
                    }
                }
                (Command::TellDigest { number }, Role::Receiver(receiver)) => {
                    Report::Digest(receiver.digest(number))
                }
                (
                    Command::Run {
                        pass,
                        receiver,
                        patience,
                    },
                    Role::Sender(sender),
                ) => Report::Answer(sender.run(pass, receiver, patience)),
                _ => return Err(io::Error::other("a command for the other mover")),
            };
            link.say(&report)?;
        }
    }
}
