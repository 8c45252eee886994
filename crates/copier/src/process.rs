//! A mover process: it listens, authenticates connections and dispatches commands.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Resource, getrlimit, setrlimit};

use super::disk::spill::Spill;
use super::net::commands::{Command, Hello, Report, VERSION};
use super::net::keys::{Fingerprint, Key};
use super::net::link::{Link, tune};
use super::receive::Receiver;
use super::send::Sender;
use super::settings::Settings;
use reseat_api::mover::{End, PORT};

/// The limit on unauthenticated connections. Each has a thread for a few seconds at most.
const MAX_UNAUTHENTICATED: usize = 64;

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
    /// Opens the volumes, and serves on background threads until the process exits.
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
        for ip in &settings.listen {
            let (address, mover) = (std::net::SocketAddr::new(*ip, PORT), mover.clone());
            let listener = TcpListener::bind(address)
                .with_context(|| format!("cannot listen on {address}"))?;
            tracing::info!("listening on {address}");
            thread::Builder::new().spawn(move || mover.listen(&listener))?;
        }
        Ok(())
    }

    fn listen(self: Arc<Self>, listener: &TcpListener) {
        let unauthenticated = Arc::new(());
        for socket in listener.incoming() {
            let served = socket.and_then(|socket| {
                if Arc::strong_count(&unauthenticated) <= MAX_UNAUTHENTICATED {
                    let (mover, permit) = (self.clone(), unauthenticated.clone());
                    thread::Builder::new().spawn(move || {
                        if let Err(error) = mover.serve(socket, permit) {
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

    fn serve(&self, socket: TcpStream, permit: Arc<()>) -> io::Result<()> {
        let mut clients = vec![self.controller];
        if let Role::Receiver(receiver) = &self.role {
            clients.extend(receiver.sender());
        }
        let mut link = Link::accept(tune(socket)?, &self.key, clients)?;
        drop(permit);
        match &self.role {
            _ if link.peer() == Some(self.controller) => self.serve_controller(link),
            Role::Receiver(receiver) => receiver.serve(&mut link),
            Role::Sender(_) => Ok(()),
        }
    }

    fn serve_controller(&self, mut link: Link) -> io::Result<()> {
        link.set_deadline(None)?;
        link.send_now(&Hello {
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
                (Command::Relay, Role::Sender(sender)) => {
                    sender.relayed.offer(link);
                    return Ok(());
                }
                _ => return Err(io::Error::other("a command for the other mover")),
            };
            link.send_now(&report)?;
        }
    }
}
