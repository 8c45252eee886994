//! The receiver. The sender may change the contents of its volumes, and nothing else.

mod aside;
mod compare;
mod file;
#[cfg(fuzzing)]
#[path = "../../../../sandbox/fuzz/receiver.rs"]
mod fuzz;
mod lane;
mod leaves;
mod meta;
mod reflink;
mod segment;
mod target;
mod tree;
mod writing;

use std::io;
use std::net::Shutdown;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};

use super::disk::hash::Hash;
use super::disk::spill::Spill;
use super::disk::volume::Volume;
use super::failure::{Failure, Form, Result, Stop};
use super::net::keys::Fingerprint;
use super::net::link::{Link, lost};
use super::net::protocol::{Join, MAX_LANES, Reply, Request, is_new};
use super::pool::guarded;
use super::settings::Settings;
use lane::Lane;
use reseat_api::NotKept;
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
    /// This round may write.
    Writing(RoundId),
    /// This round's writes are synced and read back. There is a digest for each volume.
    Surveyed(RoundId, Vec<Hash>, Vec<NotKept>),
    /// A last pass has succeeded. No more writes are accepted.
    Complete(Hash),
}

/// A pass that the controller has announced.
pub struct Session {
    pass: Pass,
    sender: Fingerprint,
    superseded: Stop,
    round: Mutex<Arc<Round>>,
    written_bytes: AtomicU64,
    digest: OnceLock<Hash>,
}

/// The numbers of the pass and of its round.
type RoundId = (u32, u32);

#[derive(Default)]
pub struct Round {
    number: u32,
    stop: Stop,
    /// Held by a lane's connection, so that the next one waits until this one's requests are done.
    lanes: [Mutex<()>; MAX_LANES],
}

impl Session {
    /// Starts the round if it is new.
    fn round(&self, number: u32) -> Result<Arc<Round>> {
        let mut round = self.round.lock();
        self.superseded.check()?;
        let over = || Failure::disconnected("the round is over");
        if number > round.number {
            round.stop.hang_up(over());
            *round = Arc::new(Round {
                number,
                ..Round::default()
            });
        }
        (number == round.number)
            .then(|| round.clone())
            .ok_or_else(over)
    }
}

impl Receiver {
    pub fn new(settings: &Settings, volumes: Vec<Volume>, spill: Spill) -> Self {
        let (spill, must_be_empty) = (Arc::new(spill), settings.fresh);
        let target = |volume| Target::new(volume, spill.clone(), &settings.operation);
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
            let why = old.superseded.raise(Failure::disconnected(why));
            old.round.lock().stop.hang_up(why);
        }
        let new = session.insert(Arc::new(Session {
            pass,
            sender,
            superseded: Stop::default(),
            round: Mutex::default(),
            written_bytes: 0.into(),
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
            .filter(|session| Some(session.sender) == link.peer())
            .ok_or(io::Error::other("it is not the announced sender"))?;
        let round = match session.pass.number == join.number {
            true => session.round(join.round),
            false => Err(Failure::disconnected(format!(
                "pass {} is over",
                join.number
            ))),
        };
        let failure = match round {
            Err(failure) => failure,
            Ok(round) => match guarded(|| self.work(link, &session, &round, join.lane)) {
                Err(failure) if failure.form != Form::LostConnection => round.stop.raise(failure),
                // The sender connects again, or gives up.
                _ => return link.socket().shutdown(Shutdown::Both),
            },
        };
        // The sender reads the failure on this connection or another, and then disconnects.
        link.set_deadline(Some(self.silence))?;
        link.send_now(&Reply::Failed(failure)).ok();
        link.linger(self.silence);
        Ok(())
    }

    fn work(&self, link: &mut Link, session: &Session, round: &Round, number: usize) -> Result {
        let turn =
            (round.lanes.get(number)).ok_or_else(|| Failure::protocol("too many connections"))?;
        round.stop.watch(number, link.socket())?;
        let _turn = turn.lock();
        link.set_deadline(None).map_err(lost)?;
        if session.pass.relayed {
            link.compress().map_err(lost)?;
        }
        let written = Reply::Count(session.written_bytes.load(Relaxed));
        link.send_now(&written).map_err(lost)?;
        let mut lane = Lane::new(self, session, round);
        loop {
            let request = link.receive().map_err(lost);
            let request =
                request.or_else(|failure| lane.handle(Request::Flush).and(Err(failure)))?;
            let is_flush = matches!(request, Request::Flush);
            match lane.handle(request)? {
                _ if is_flush => link.send_now(&Reply::Done),
                Some(reply) => link.send(&reply),
                None => Ok(()),
            }
            .map_err(lost)?;
        }
    }
}
