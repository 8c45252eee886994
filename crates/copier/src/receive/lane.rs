//! Handles the requests on one connection, if the receiver's stage allows them.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::target::Target;
use super::writing::Writing;
use super::{Receiver, Round, RoundId, Session, Stage};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::disk::omitted::OmissionCounts;
use crate::disk::path;
use crate::disk::volume::{Cursor, Volume};
use crate::failure::{Failure, Result, Stop};
use crate::net::protocol::{At, Reply, Request};
use reseat_api::mover::Cause;
use reseat_api::printable;

pub struct Lane<'a> {
    receiver: &'a Receiver,
    session: &'a Session,
    round: &'a Round,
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
    pub fn new(receiver: &'a Receiver, session: &'a Session, round: &'a Round) -> Self {
        Self {
            receiver,
            session,
            round,
            buffer: Buffer::new(16),
            cursors: receiver.targets.iter().map(|_| Cursor::default()).collect(),
            current: None,
        }
    }

    fn id(&self) -> RoundId {
        (self.session.pass.number, self.round.number)
    }

    pub fn handle(&mut self, request: Request) -> Result<Option<Reply>> {
        let result = match request {
            Request::Begin { volumes, is_tight } => self.begin(volumes, is_tight).map(Some),
            Request::Survey => self.survey().map(Some),
            Request::Agree(digests) => self.agree(digests).map(Some),
            // A heartbeat must not wait for the stage, which a survey holds.
            Request::Flush
                if self
                    .current
                    .as_ref()
                    .is_none_or(|current| current.file.is_flushed()) =>
            {
                return self.round.stop.check().map(|()| None);
            }
            request => {
                let stage = self.receiver.stage.read();
                self.round.stop.check()?;
                match *stage {
                    Stage::Writing(id) if id == self.id() => self.write(request),
                    _ => Err(Failure::protocol("a write outside a pass")),
                }
            }
        };
        result.inspect_err(|failure| {
            let (number, why) = (self.session.pass.number, printable(&failure.message, 1000));
            tracing::warn!("pass {number} failed: {why}");
        })
    }

    fn begin(&self, theirs: &str, is_tight: bool) -> Result<Reply> {
        let (pass, stop, targets) = (self.session.pass, &self.round.stop, &self.receiver.targets);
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
            Stage::Writing(id) if id == self.id() => return Ok(Reply::Done),
            // Flush the writes of an interrupted round to the device before reading them. If the volume
            // has filled up, that fails, and this round makes room.
            Stage::Writing(_) => each(&Target::sync).or_else(|failure| match failure.cause {
                Cause::DoesNotFit => Ok(()),
                _ => Err(failure),
            })?,
            Stage::Untouched { .. } | Stage::Surveyed(..) => {}
        }
        (targets.iter()).for_each(|target| target.begin(pass.rehash, is_tight));
        if pass.rehash {
            self.receiver.spill.clear()?;
        }
        *stage = Stage::Writing(self.id());
        tracing::info!(last = pass.last, "pass {} starts", pass.number);
        Ok(Reply::Done)
    }

    fn survey(&self) -> Result<Reply> {
        let (mut stage, stop) = (self.receiver.stage.write(), &self.round.stop);
        stop.check()?;
        match &*stage {
            Stage::Writing(id) if *id == self.id() => {}
            Stage::Surveyed(id, _, not_kept) if *id == self.id() => {
                return Ok(Reply::NotKept(not_kept.clone()));
            }
            _ => return Err(Failure::protocol("a survey outside a pass")),
        }
        let (started, omitted) = (Instant::now(), OmissionCounts::default());
        let targets = self.receiver.targets.iter();
        let digests = targets.map(|target| target.volume.at(b"", || target.survey(&omitted, stop)));
        *stage = Stage::Surveyed(
            self.id(),
            digests.collect::<Result<_>>()?,
            omitted.to_list(),
        );
        let (number, millis) = (
            self.session.pass.number,
            started.elapsed().as_millis() as u64,
        );
        tracing::info!(millis, "pass {number} is synced and read back");
        Ok(Reply::NotKept(omitted.to_list()))
    }

    fn agree(&self, theirs: &[u8]) -> Result<Reply> {
        let mut stage = self.receiver.stage.write();
        self.round.stop.check()?;
        let ours = match (&*stage, self.session.digest.get()) {
            (Stage::Complete(_), Some(digest)) => return Ok(Reply::Digest(*digest)),
            (Stage::Surveyed(id, ours, _), _) if *id == self.id() && self.session.pass.last => ours,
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

    #[rustfmt::skip]
    fn write(&mut self, request: Request) -> Result<Option<Reply>> {
        use Request as R;
        let root = |volume| At { volume, path: b"" };
        let silent = |result: Result| result.map(|()| None);
        let verdict = |verdict| Some(Reply::Verdict(verdict));
        let bytes = |bytes| Some(Reply::Bytes(bytes));
        match request {
            R::Prune { at, range, keep } => silent(self.at(at, |place| place.prune(range, keep))),
            R::Remove(at) => silent(self.at(at, |place| place.remove())),
            R::Compare { at, file, is_repeat } => self.at(at, |place| place.compare(file, is_repeat)).map(verdict),
            R::SetAside { at, origin } => silent(self.at(at, |place| place.set_aside_further_name(origin))),
            R::CountSetAside(volume) => self.at(root(volume), |place| Ok(Some(Reply::Count(place.target.aside.count())))),
            R::Recall { at, file, origin } => self.at(at, |place| place.recall(file, origin)).map(verdict),
            R::Fit { volume, demand, root_is_data } => silent(self.at(root(volume), |place| place.target.fit(demand, root_is_data))),
            R::Prepare { at, flags } => silent(self.at(at, |place| place.prepare(flags))),
            R::Ask(at) => self.at(at, |place| place.small_leaves()).map(Some),
            R::Open { at, size, origin, flags } => {
                let file = self.at(at, |place| place.open(size, origin, flags))?;
                silent(self.make_current(at, file))
            }
            R::Segment { at, holes_from, segment } => {
                let (file, leaves) = self.at(at, |place| place.open_segment(holes_from, segment))?;
                self.make_current(at, file).map(|()| Some(leaves))
            }
            R::Reflink { range, from, from_offset } => silent(self.with_current(|place, file| place.reflink(file, range, from, from_offset))),
            R::Reserve(range) => silent(self.with_current(|place, file| file.reserve(range, &place.target.volume))),
            R::Pages(blocks) => self.with_current(|place, file| place.page_hashes(file, blocks)).map(bytes),
            R::Read(index) => self.with_current(|place, file| Ok(file.read_block(index, place.buffer)?.to_vec())).map(bytes),
            R::Write { offset, data } => {
                self.session.written_bytes.fetch_add(data.len() as u64, Relaxed);
                silent(self.with_current(|_, file| file.write(offset, data)))
            }
            R::Zeros { range, space, was } => silent(self.with_current(|place, file| {
                let omitted = file.make_zeros(range, space, was)?;
                place.target.omit(&file.node.stat, omitted);
                Ok(())
            })),
            R::Flush => silent(self.with_current(|_, file| file.flush())),
            R::Check(sum) => silent(self.with_current(|place, file| place.check(file, sum))),
            R::Seal { meta, xattrs, content, preallocated_to, omitted } => {
                self.with_current(|place, file| {
                    place.target.omit(&file.node.stat, omitted);
                    place.seal(file, meta, xattrs, content, preallocated_to)
                })?;
                self.current = None;
                Ok(None)
            }
            R::Special { at, kind, body, meta, xattrs, omitted } => silent(self.at(at, |place| place.special(kind, body, meta, xattrs, omitted))),
            R::Link { at, to } => silent(self.at(at, |place| place.link(to))),
            R::Folder { at, meta, xattrs, flags, omitted } => silent(self.at(at, |place| place.folder(meta, xattrs, flags, omitted))),
            R::LeaveOut(at) => silent(self.at(at, |place| place.target.leave_out(place.path))),
            R::Begin { .. } | R::Survey | R::Agree(_) => Ok(None),
        }
    }

    fn make_current(&mut self, at: At, file: Writing) -> Result {
        let (volume, path) = (at.volume, at.path.into());
        match self.current.replace(Current { volume, path, file }) {
            Some(earlier) if !earlier.file.is_flushed() => {
                Err(Failure::protocol("a segment without a check"))
            }
            _ => Ok(()),
        }
    }

    fn at<T>(&mut self, at: At, work: impl FnOnce(&mut Place) -> Result<T>) -> Result<T> {
        let target = self.receiver.targets.get(at.volume);
        let target = target.ok_or_else(|| Failure::protocol("no such volume"))?;
        let mut place = Place {
            target,
            path: at.path,
            pass: self.session.pass.number,
            stop: &self.round.stop,
            cursor: &mut self.cursors[at.volume],
            buffer: &mut self.buffer,
        };
        target.volume.at(at.path, || {
            path::check(at.path)?;
            work(&mut place)
        })
    }

    /// Runs `work` on the lane's current file.
    fn with_current<T>(
        &mut self,
        work: impl FnOnce(&mut Place, &mut Writing) -> Result<T>,
    ) -> Result<T> {
        let current = self.current.take();
        let mut current = current.ok_or_else(|| Failure::protocol("no file is open"))?;
        let (volume, path) = (current.volume, &current.path);
        let result = self.at(At { volume, path }, |place| work(place, &mut current.file))?;
        self.current = Some(current);
        Ok(result)
    }
}
