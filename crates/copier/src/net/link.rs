//! One TLS connection over any stream socket. It carries length-prefixed messages.

use std::io::{self, BufReader, ErrorKind, IoSlice, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Shutdown, TcpStream};
use std::time::{Duration, Instant};

use rustls::pki_types::ServerName;
use rustls::{AlertDescription, ClientConnection, Connection, ServerConnection};
use serde::{Deserialize, Serialize};
use socket2::{Socket, TcpKeepalive};
use zstd::bulk::{Compressor, Decompressor};

use super::keys::{Fingerprint, Key, fingerprint};
use crate::failure::{Failure, Form};
use reseat_api::mover::{Cause, PORT};

pub const MAX_MESSAGE_SIZE: usize = (4 << 20) + (64 << 10);
pub const CONNECT: Duration = Duration::from_secs(3);
const HANDSHAKE: Duration = Duration::from_secs(10);
const BUFFER: usize = 128 << 10;

/// The bit of a message's length that says it is compressed.
const COMPRESSED: u32 = 1 << 31;
const SMALLEST_COMPRESSED: usize = 512;

pub struct Link {
    tls: Connection,
    socket: BufReader<Timed>,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    compressor: Option<Compressor<'static>>,
    decompressor: Option<Decompressor<'static>>,
    decompressed: Vec<u8>,
}

pub fn dial(to: IpAddr) -> io::Result<Socket> {
    tune(TcpStream::connect_timeout(&(to, PORT).into(), CONNECT)?)
}

pub fn tune(stream: TcpStream) -> io::Result<Socket> {
    stream.set_nodelay(true)?;
    let socket = Socket::from(stream);
    // A lane may be idle for a long time. Keepalives stop firewalls from dropping it.
    let keepalive = TcpKeepalive::new().with_time(HANDSHAKE);
    socket.set_tcp_keepalive(&keepalive.with_interval(HANDSHAKE))?;
    Ok(socket)
}

impl Link {
    pub fn connect(socket: Socket, key: &Key, server: Option<Fingerprint>) -> io::Result<Self> {
        // A server is known by its key alone.
        let name = ServerName::from(Ipv4Addr::UNSPECIFIED);
        let tls = (key.client(server)).and_then(|config| ClientConnection::new(config, name));
        let mut link = Self::new(socket, tls.map_err(io::Error::other)?.into());
        link.handshake()?;
        Ok(link)
    }

    pub fn accept(socket: Socket, key: &Key, clients: Vec<Fingerprint>) -> io::Result<Self> {
        let tls = key.server(clients).and_then(ServerConnection::new);
        let mut link = Self::new(socket, tls.map_err(io::Error::other)?.into());
        link.handshake().inspect_err(|_| link.linger(CONNECT))?;
        Ok(link)
    }

    fn new(stream: Socket, mut tls: Connection) -> Self {
        tls.set_buffer_limit(Some(2 * BUFFER));
        let deadline = Some(Instant::now() + HANDSHAKE);
        Self {
            tls,
            socket: BufReader::with_capacity(BUFFER, Timed { stream, deadline }),
            incoming: Vec::new(),
            outgoing: Vec::new(),
            compressor: None,
            decompressor: None,
            decompressed: Vec::new(),
        }
    }

    /// From now on, compresses what it sends.
    pub fn compress(&mut self) -> io::Result<()> {
        self.compressor = Some(Compressor::new(1)?);
        Ok(())
    }

    /// Leaves TLS. The peer must have sent nothing since the last message that was received.
    pub fn into_socket(mut self) -> io::Result<Socket> {
        self.set_deadline(None)?;
        Ok(self.socket.into_inner().stream)
    }

    fn handshake(&mut self) -> io::Result<()> {
        while self.tls.is_handshaking() {
            self.push()?;
            self.pull()?;
        }
        self.push()
    }

    pub fn peer(&self) -> Option<Fingerprint> {
        Some(fingerprint(self.tls.peer_certificates()?.first()?))
    }

    pub fn socket(&self) -> &Socket {
        &self.socket.get_ref().stream
    }

    /// Sets one deadline for all further reads and writes. None removes it.
    pub fn set_deadline(&mut self, time: Option<Duration>) -> io::Result<()> {
        self.socket.get_mut().deadline = time.and_then(|time| Instant::now().checked_add(time));
        self.socket().set_read_timeout(None)?;
        self.socket().set_write_timeout(None)
    }

    /// May buffer the message until `flush`.
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let start = self.outgoing.len();
        self.outgoing.extend([0; 4]);
        postcard::to_io(message, &mut self.outgoing).map_err(io::Error::other)?;
        let (body, mut flag) = (&self.outgoing[start + 4..], 0);
        if let Some(compressor) = &mut self.compressor
            && body.len() >= SMALLEST_COMPRESSED
            && let smaller = compressor.compress(body)?
            && smaller.len() < body.len()
        {
            self.outgoing.truncate(start + 4);
            self.outgoing.extend(smaller);
            flag = COMPRESSED;
        }
        let length = (self.outgoing.len() - start - 4) as u32 | flag;
        self.outgoing[start..start + 4].copy_from_slice(&length.to_le_bytes());
        if self.outgoing.len() >= BUFFER {
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let mut written = 0;
        while written < self.outgoing.len() {
            written += self.tls.writer().write(&self.outgoing[written..])?;
            self.push()?;
        }
        self.outgoing.clear();
        self.outgoing.shrink_to(4 * BUFFER);
        Ok(())
    }

    pub fn send_now(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send(message)?;
        self.flush()
    }

    pub fn receive<'a, T: Deserialize<'a>>(&'a mut self) -> io::Result<T> {
        let mut length = [0; 4];
        self.fill(&mut length)?;
        let header = u32::from_le_bytes(length);
        let length = (header & !COMPRESSED) as usize;
        if length > MAX_MESSAGE_SIZE {
            return Err(malformed(format!("a message of {length} bytes")));
        }
        let mut incoming = std::mem::take(&mut self.incoming);
        if incoming.len() < length || incoming.len() > 4 * BUFFER {
            incoming = vec![0; length];
        }
        self.fill(&mut incoming[..length])?;
        self.incoming = incoming;
        let mut body = &self.incoming[..length];
        if header & COMPRESSED != 0 {
            // The capacity is the limit. Only the pages that are used take memory.
            self.decompressed.clear();
            self.decompressed.reserve_exact(MAX_MESSAGE_SIZE);
            let decompressor = self.decompressor.get_or_insert_default();
            (decompressor.decompress_to_buffer(body, &mut self.decompressed)).map_err(|error| {
                malformed(format!("a message of too many or invalid bytes: {error}"))
            })?;
            body = &self.decompressed;
        }
        postcard::from_bytes(body)
            .map_err(|error| malformed(format!("a malformed message: {error}")))
    }

    /// Drains the input. Closing with unread input would reset the connection, and the peer could
    /// lose the last message.
    pub fn linger(&mut self, time: Duration) {
        if self.set_deadline(Some(time)).is_ok() && self.push().is_ok() {
            self.socket().shutdown(Shutdown::Write).ok();
            io::copy(&mut self.socket, &mut io::sink()).ok();
        }
    }

    fn fill(&mut self, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            match self.tls.reader().read(buffer) {
                Ok(0) => return Err(closed()),
                Ok(count) => buffer = &mut buffer[count..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.pull()?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn pull(&mut self) -> io::Result<()> {
        if self.tls.read_tls(&mut self.socket)? == 0 {
            return Err(closed());
        }
        self.tls.process_new_packets().map_err(io::Error::other)?;
        Ok(())
    }

    fn push(&mut self) -> io::Result<()> {
        while self.tls.wants_write() {
            self.tls.write_tls(self.socket.get_mut())?;
        }
        Ok(())
    }
}

fn malformed(what: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

fn closed() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the connection was closed")
}

fn tls_error(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// Whether the peer rejected our key.
pub fn is_refusal(error: &io::Error) -> bool {
    let refusal = rustls::Error::AlertReceived(AlertDescription::AccessDenied);
    tls_error(error) == Some(&refusal)
}

/// Converts an error on a connection between the movers.
pub fn lost(error: io::Error) -> Failure {
    use rustls::Error::{AlertReceived, DecryptError, InvalidMessage};
    match tls_error(&error) {
        Some(
            DecryptError
            | InvalidMessage(_)
            | AlertReceived(AlertDescription::BadRecordMac | AlertDescription::DecodeError),
        ) => Failure::new(
            Cause::Corrupted,
            format!("data was corrupted between the movers: {error}"),
        ),
        None if error.kind() == ErrorKind::InvalidData => Failure::protocol(error),
        _ => Failure {
            form: Form::LostConnection,
            ..Failure::disconnected(format!("the connection between the movers failed: {error}"))
        },
    }
}

/// A socket with an absolute deadline, which a peer cannot extend by sending bytes slowly.
struct Timed {
    stream: Socket,
    deadline: Option<Instant>,
}

impl Timed {
    fn with_deadline(
        &mut self,
        set_timeout: fn(&Socket, Option<Duration>) -> io::Result<()>,
        mut call: impl FnMut(&mut Socket) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            if let Some(deadline) = self.deadline {
                let left = deadline.saturating_duration_since(Instant::now());
                if left.is_zero() {
                    return Err(io::Error::new(ErrorKind::TimedOut, "no answer in time"));
                }
                set_timeout(&self.stream, Some(left))?;
            }
            match call(&mut self.stream) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
        }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_deadline(Socket::set_read_timeout, |stream| stream.read(buffer))
    }
}

impl Write for Timed {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(buffer)])
    }

    fn write_vectored(&mut self, buffers: &[IoSlice]) -> io::Result<usize> {
        self.with_deadline(Socket::set_write_timeout, |stream| {
            stream.write_vectored(buffers)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
