//! Handles the requests on one connection, if the receiver's stage allows them.

use std::time::Instant;

use super::file::Writing;
use super::target::Target;
use super::{Receiver, Session, Stage};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::disk::path;
use crate::disk::volume::{Cursor, Volume};
use crate::failure::{Failure, Result, Stop};
use crate::net::protocol::{At, Reply, Request};
use reseat_api::mover::Cause;
use reseat_api::printable;

pub struct Lane<'a> {
    receiver: &'a Receiver,
    session: &'a Session,
    buffer: Buffer,
    /// One for each volume.
    cursors: Vec<Cursor>,
    current: Option<Current>,
}

struct Current {
    volume: usize,
    path: Vec<u8>,
    file: Writing,
}

/// The context of one request. `path` has been validated.
pub struct Place<'a> {
    pub target: &'a Target,
    pub path: &'a [u8],
    pub pass: u32,
    pub stop: &'a Stop,
    pub cursor: &'a mut Cursor,
    pub buffer: &'a mut Buffer,
}

impl<'a> Lane<'a> {
    pub fn new(receiver: &'a Receiver, session: &'a Session) -> Self {
        Self {
            receiver,
            session,
            buffer: Buffer::new(16),
            cursors: receiver.targets.iter().map(|_| Cursor::default()).collect(),
            current: None,
        }
    }

    pub fn handle(&mut self, request: Request) -> Result<Option<Reply>> {
        let result = match request {
            Request::Begin { volumes } => self.begin(volumes).map(Some),
            Request::Survey => self.survey().map(Some),
            Request::Agree(digests) => self.agree(digests).map(Some),
            request => {
                let stage = self.receiver.stage.read();
                self.session.stop.check()?;
                match *stage {
                    Stage::Writing(number) if number == self.session.pass.number => {
                        self.write(request)
                    }
                    _ => Err(Failure::protocol("a write outside a pass")),
                }
            }
        };
        result.inspect_err(|failure| {
            let (number, why) = (self.session.pass.number, printable(&failure.message, 1000));
            tracing::warn!("pass {number} failed: {why}");
        })
    }

    fn begin(&self, theirs: &str) -> Result<Reply> {
        let (Session { pass, stop, .. }, targets) = (self.session, &self.receiver.targets);
        let ours = Volume::describe(targets.iter().map(|target| &target.volume));
        if ours != theirs {
            let theirs = printable(theirs, 400);
            let sentence = format!("the sender has {theirs}, but the receiver has {ours}");
            return Err(Failure::new(Cause::Unwritable, sentence));
        }
        let mut stage = self.receiver.stage.write();
        stop.check()?;
        let each = |work: &dyn Fn(&Target) -> Result| {
            (targets.iter()).try_for_each(|target| target.volume.at(b"", || work(target)))
        };
        match *stage {
            Stage::Complete(digest) if pass.last => {
                return Ok(Reply::Digest(*self.session.digest.get_or_init(|| digest)));
            }
            Stage::Complete(_) => {
                let sentence = "the new volume is complete, and takes no more writes";
                return Err(Failure::new(Cause::Unwritable, sentence));
            }
            Stage::Untouched {
                must_be_empty: false,
            } => each(&|target| target.take_over(stop))?,
            // Flush the writes of an interrupted pass to the device before reading them.
            Stage::Writing(_) => each(&Target::sync)?,
            Stage::Untouched { .. } | Stage::Surveyed(..) => {}
        }
        targets.iter().for_each(|target| target.begin(pass.rehash));
        if pass.rehash {
            self.receiver.spill.clear()?;
        }
        *stage = Stage::Writing(pass.number);
        tracing::info!(last = pass.last, "pass {} starts", pass.number);
        Ok(Reply::Done)
    }

    fn survey(&self) -> Result<Reply> {
        let (number, stop) = (self.session.pass.number, &self.session.stop);
        let mut stage = self.receiver.stage.write();
        stop.check()?;
        if !matches!(*stage, Stage::Writing(writing) if writing == number) {
            return Err(Failure::protocol("a survey outside a pass"));
        }
        let (started, targets) = (Instant::now(), self.receiver.targets.iter());
        let digests = targets.map(|target| target.volume.at(b"", || target.survey(number, stop)));
        *stage = Stage::Surveyed(number, digests.collect::<Result<_>>()?);
        let millis = started.elapsed().as_millis() as u64;
        tracing::info!(millis, "pass {number} is synced and read back");
        Ok(Reply::Done)
    }

    fn agree(&self, theirs: &[u8]) -> Result<Reply> {
        let Session { pass, stop, .. } = self.session;
        let mut stage = self.receiver.stage.write();
        stop.check()?;
        let ours = match &*stage {
            Stage::Surveyed(number, ours) if *number == pass.number && pass.last => ours,
            _ => return Err(Failure::protocol("a digest out of turn")),
        };
        let theirs = theirs.as_chunks().0;
        for (index, target) in self.receiver.targets.iter().enumerate() {
            if theirs.get(index) != Some(&ours[index].0) {
                let name = &target.volume.name;
                let sentence = format!("volume {name} and its copy have different digests");
                return Err(Failure::new(Cause::Corrupted, sentence));
            }
        }
        let digest = Hash::of(&[&Hash::pack(ours)]);
        *stage = Stage::Complete(digest);
        tracing::info!(%digest, "the copy is complete");
        Ok(Reply::Digest(*self.session.digest.get_or_init(|| digest)))
    }

    fn write(&mut self, request: Request) -> Result<Option<Reply>> {
        let leaves = |leaves: &[Hash]| Some(Reply::Leaves(Hash::pack(leaves)));
        let current = |at: At, file| {
            let (volume, path) = (at.volume, at.path.into());
            Some(Current { volume, path, file })
        };
        match request {
            Request::Prune { at, range, keep } => self.at(at, |place| place.prune(range, keep))?,
            Request::Remove(at) => self.at(at, |place| place.remove())?,
            Request::Compare {
                at,
                kind,
                size,
                state,
            } => {
                let verdict = self.at(at, |place| place.compare(kind, size, state))?;
                return Ok(Some(Reply::Verdict(verdict)));
            }
            Request::Fit {
                volume,
                bytes,
                root_is_data,
            } => self.at(At { volume, path: b"" }, |place| {
                place.target.fit(bytes, root_is_data)
            })?,
            Request::Fetch(at) => self.at(at, |place| place.fetch())?,
            Request::Ask(at) => return Ok(leaves(&self.at(at, |place| place.small_leaves())?)),
            Request::Open { at, size } => {
                self.current = current(at, self.at(at, |place| place.open(size))?);
            }
            Request::Segment {
                at,
                holes_from,
                segment,
            } => {
                let file = self.at(at, |place| place.open_segment(holes_from, segment))?;
                let reply = leaves(file.leaves());
                self.current = current(at, file);
                return Ok(reply);
            }
            Request::Block { index, data } => {
                self.with_current(|_, file| file.write(index, data))?
            }
            Request::Check(sum) => self.with_current(|place, file| place.check(file, sum))?,
            Request::Seal {
                meta,
                xattrs,
                content,
            } => {
                self.with_current(|place, file| place.seal(file, meta, xattrs, content))?;
                self.current = None;
            }
            Request::Special {
                at,
                kind,
                body,
                meta,
                xattrs,
            } => self.at(at, |place| place.special(kind, body, meta, xattrs))?,
            Request::Link { at, to } => self.at(at, |place| place.link(to))?,
            Request::Folder { at, meta, xattrs } => {
                self.at(at, |place| place.folder(meta, xattrs))?
            }
            Request::Flush | Request::Begin { .. } | Request::Survey | Request::Agree(_) => {}
        }
        Ok(None)
    }

    fn at<T>(&mut self, at: At, work: impl FnOnce(&mut Place) -> Result<T>) -> Result<T> {
        let target = self.receiver.targets.get(at.volume);
        let target = target.ok_or_else(|| Failure::protocol("no such volume"))?;
        let mut place = Place {
            target,
            path: at.path,
            pass: self.session.pass.number,
            stop: &self.session.stop,
            cursor: &mut self.cursors[at.volume],
            buffer: &mut self.buffer,
        };
        target.volume.at(at.path, || {
            path::check(at.path)?;
            work(&mut place)
        })
    }

    /// Runs `work` on the lane's current file.
    fn with_current(&mut self, work: impl FnOnce(&mut Place, &mut Writing) -> Result) -> Result {
        let current = self.current.take();
        let mut current = current.ok_or_else(|| Failure::protocol("no file is open"))?;
        let (volume, path) = (current.volume, &current.path);
        self.at(At { volume, path }, |place| work(place, &mut current.file))?;
        self.current = Some(current);
        Ok(())
    }
}
