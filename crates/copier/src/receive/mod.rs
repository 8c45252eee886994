//! The receiver. The sender may change the contents of its volumes, and nothing else.

mod file;
#[cfg(fuzzing)]
#[path = "../../../../sandbox/fuzz/receiver.rs"]
mod fuzz;
mod lane;
mod leaves;
mod meta;
mod target;
mod tree;

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use super::disk::hash::Hash;
use super::disk::spill::Spill;
use super::disk::volume::Volume;
use super::failure::{Failure, Result, Stop};
use super::net::keys::Fingerprint;
use super::net::link::{Link, lost};
use super::net::protocol::{Join, LANES, Reply, Request, is_new};
use super::pool::guarded;
use super::settings::Settings;
use lane::Lane;
use reseat_api::mover::Pass;
use target::Target;

pub struct Receiver {
    targets: Vec<Target>,
    spill: Arc<Spill>,
    silence: Duration,
    session: Mutex<Option<Arc<Session>>>,
    /// Writers hold the read lock, so a change of stage waits for all writes to finish.
    stage: RwLock<Stage>,
}

enum Stage {
    /// No pass has begun. With `must_be_empty`, none is accepted unless the volumes are empty.
    Untouched { must_be_empty: bool },
    /// The pass with this number may write.
    Writing(u32),
    /// This pass's writes are synced and read back. There is a digest for each volume.
    Surveyed(u32, Vec<Hash>),
    /// A last pass has succeeded. No more writes are accepted.
    Complete(Hash),
}

/// A pass that the controller has announced.
pub struct Session {
    pass: Pass,
    sender: Fingerprint,
    stop: Stop,
    digest: OnceLock<Hash>,
}

impl Receiver {
    pub fn new(settings: &Settings, volumes: Vec<Volume>, spill: Spill) -> Self {
        let (spill, must_be_empty) = (Arc::new(spill), settings.fresh);
        let target = |volume| Target::new(volume, spill.clone());
        Self {
            targets: volumes.into_iter().map(target).collect(),
            spill,
            silence: settings.silence,
            session: Mutex::default(),
            stage: RwLock::new(Stage::Untouched { must_be_empty }),
        }
    }

    pub fn sender(&self) -> Option<Fingerprint> {
        self.session.lock().as_ref().map(|session| session.sender)
    }

    pub fn expect(&self, pass: Pass, sender: Fingerprint) -> Result<Arc<Session>> {
        let mut session = self.session.lock();
        // Only a pass locks the stage.
        if let Some(Stage::Untouched {
            must_be_empty: true,
        }) = self.stage.try_read().as_deref()
        {
            (self.targets.iter())
                .try_for_each(|target| target.volume.at(b"", || target.check_empty()))?;
        }
        if let Some(old) = &*session {
            if !is_new(pass, Some(old.pass), old.sender == sender)? {
                return Ok(old.clone());
            }
            let why = format!("pass {} was started", pass.number);
            old.stop.hang_up(Failure::disconnected(why));
        }
        let new = session.insert(Arc::new(Session {
            pass,
            sender,
            stop: Stop::default(),
            digest: OnceLock::new(),
        }));
        Ok(new.clone())
    }

    pub fn digest(&self, number: u32) -> Option<String> {
        let session = self.session.lock().clone()?;
        let digest = session.digest.get()?;
        (session.pass.number == number).then(|| digest.to_string())
    }

    /// Serves one connection of the sender.
    pub fn serve(&self, link: &mut Link) -> io::Result<()> {
        let join: Join = link.receive()?;
        let session = self.session.lock().clone();
        let session = session
            .filter(|session| {
                session.pass.number == join.number && Some(session.sender) == link.peer()
            })
            .ok_or(io::Error::other("it is not for the announced pass"))?;
        let Err(failure) = guarded(|| self.work(link, &session, join.is_heartbeat)) else {
            return Ok(());
        };
        let failure = session.stop.raise(failure);
        // The sender reads the failure on this connection or another, and then disconnects.
        link.set_deadline(Some(self.silence))?;
        link.send_now(&Reply::Failed(failure.clone())).ok();
        link.linger(self.silence);
        session.stop.hang_up(failure);
        Ok(())
    }

    fn work(&self, link: &mut Link, session: &Session, is_heartbeat: bool) -> Result {
        if session.stop.watch(link.socket())? > LANES + 1 {
            let failure = Failure::protocol("too many connections");
            return Err(session.stop.hang_up(failure));
        }
        let mut lane = Lane::new(self, session);
        link.set_deadline(None).map_err(lost)?;
        loop {
            if is_heartbeat {
                link.set_deadline(Some(self.silence)).map_err(lost)?;
            }
            match link.receive().map_err(lost)? {
                Request::Flush => {
                    session.stop.check()?;
                    link.send_now(&Reply::Done)
                }
                request => match lane.handle(request)? {
                    Some(reply) => link.send(&reply),
                    None => Ok(()),
                },
            }
            .map_err(lost)?;
        }
    }
}
