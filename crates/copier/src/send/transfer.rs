//! The third step of a round: shares the files that may differ among the lanes, and sends each.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde_bytes::Bytes;

use super::lane::{Lane, Theirs, Worker};
use super::pass::Task;
use super::plan::{File, Plan};
use super::skip::Skip;
use super::source_file::Opened;
use crate::disk::blocks::{Buffer, SEGMENT, SMALL, last_segment, segment_bytes};
use crate::disk::hash::Hash;
use crate::disk::layout::next_allocated;
use crate::disk::spill::Spilled;
use crate::disk::stat::{Hashes, Kind, Stat};
use crate::disk::volume::Cursor;
use crate::failure::Result;
use crate::net::protocol::{Request, Verdict};
use crate::pool::Pool;

/// Small files that a lane has open at once, and sends in one round trip.
const FILES_AT_ONCE: usize = 64;

enum Job {
    Load(Spilled),
    Files(Vec<File>),
    Start(Box<Opened>),
    /// The segments of a large file from this one on.
    Segments(Arc<Large>, u64),
}

struct Large {
    opened: Opened,
    progress: Mutex<Progress>,
}

struct Progress {
    segments_left: u64,
    bytes_left: u64,
    content: Hash,
    is_deleted: bool,
}

pub fn transfer(task: Task, plan: &Plan, workers: &mut [Worker]) -> Result {
    let volume = &task.source.volume;
    if volume.is_device {
        return send_one(task, volume.at(b"", || task.open_device())?, workers);
    }
    for lists in [&plan.files].into_iter().chain(&plan.later_waves) {
        run(
            task,
            lists.iter().rev().copied().map(Job::Load).collect(),
            workers,
        )?;
    }
    Ok(())
}

pub fn send_one(task: Task, opened: Opened, workers: &mut [Worker]) -> Result {
    run(task, vec![Job::Start(Box::new(opened))], workers)
}

fn run(task: Task, jobs: Vec<Job>, workers: &mut [Worker]) -> Result {
    let volume = &task.source.volume;
    Pool::run(
        workers,
        jobs,
        &task.round.stop,
        |worker, job, pool| match job {
            Job::Load(files) => task.send_all(task.sender.spill.get_list(files)?, worker, pool),
            Job::Files(files) => task.send_all(files, worker, pool),
            Job::Start(opened) if opened.size <= SMALL && !volume.is_device => {
                task.send_small_files(vec![*opened], worker)
            }
            Job::Start(opened) => task.start(*opened, &mut worker.lane, pool),
            Job::Segments(large, from) => volume.at(&large.opened.file.path, || {
                task.send_segment(&large, from, worker, pool)
            }),
        },
    )
}

impl Task<'_> {
    /// Sends one large file or a batch of small ones at a time. Small files are shared only with
    /// idle lanes, because the kernel serializes file creation within a folder.
    fn send_all(&self, mut files: Vec<File>, worker: &mut Worker, pool: &Pool<Job>) -> Result {
        while !files.is_empty() {
            let small = files.iter().take_while(|file| !file.is_large());
            let count = small.take(FILES_AT_ONCE).count().max(1);
            let batch: Vec<_> = files.drain(..count).collect();
            if !files.is_empty() && (batch[0].is_large() || pool.is_empty()) {
                pool.push(Job::Files(std::mem::take(&mut files)));
            }
            self.round.stop.check()?;
            let (mut cursor, mut small) = (Cursor::default(), Vec::new());
            for file in batch {
                let path = file.path.clone();
                match self
                    .source
                    .volume
                    .at(&path, || self.open(file, &mut cursor))?
                {
                    None => {}
                    Some(opened) if opened.size > SMALL => {
                        self.start(opened, &mut worker.lane, pool)?
                    }
                    Some(opened) => {
                        opened.node.prefetch();
                        small.push(opened);
                    }
                }
            }
            self.send_small_files(small, worker)?;
        }
        Ok(())
    }

    fn send_small_files(
        &self,
        mut files: Vec<Opened>,
        Worker { lane, buffer }: &mut Worker,
    ) -> Result {
        let bytes = files.iter().map(|opened| opened.file.listed.bytes).sum();
        files.retain(|opened| !self.confirm_unchanged(opened, buffer));
        if !files.is_empty() {
            let hashes = lane.retrying(|lane, is_repeat| {
                let theirs = self.ask_about(&files, is_repeat, lane)?;
                let sent = files.iter().zip(&theirs).map(|(opened, theirs)| {
                    let send = || self.send_small(opened, theirs, lane, buffer);
                    self.source.volume.at(&opened.file.path, send)
                });
                let hashes = sent.collect::<Result<Vec<_>>>()?;
                lane.settle().map(|()| hashes)
            })?;
            (files.iter().zip(hashes)).for_each(|(opened, hashes)| self.finish(opened, hashes));
        }
        self.round.done_bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// Reads a file whose copy is as the file was when it was last read. Returns whether it still is.
    fn confirm_unchanged(&self, opened: &Opened, buffer: &mut Buffer) -> bool {
        let (node, file) = (&opened.node, &opened.file);
        let hashes = (file.verdict == Verdict::Same && self.last_read(&node.stat).is_some())
            .then(|| node.hashes(buffer, &self.round.stop).ok())
            .flatten()
            .filter(|hashes| Some(node.stat.state(*hashes)) == file.listed.state);
        hashes
            .inspect(|hashes| self.finish(opened, *hashes))
            .is_some()
    }

    fn ask_about(&self, files: &[Opened], is_repeat: bool, lane: &mut Lane) -> Result<Vec<Theirs>> {
        let is_asked = |Opened { file, .. }: &Opened| {
            let may_exist = is_repeat || !file.verdict.is_missing() || !file.reflinks.is_empty();
            file.listed.kind == Kind::File && may_exist
        };
        let asked = || files.iter().filter(|opened| is_asked(opened));
        if asked().next().is_none() {
            return Ok(files.iter().map(|_| Theirs::default()).collect());
        }
        asked().try_for_each(|opened| self.prepare(opened, lane))?;
        asked().try_for_each(|opened| lane.send(&Request::Ask(self.at(&opened.file.path))))?;
        lane.flush()?;
        let theirs = files.iter().map(|opened| match is_asked(opened) {
            true => lane.theirs(),
            false => Ok(Theirs::default()),
        });
        let theirs = theirs.collect::<Result<_>>()?;
        lane.done().map(|()| theirs)
    }

    /// What comes before the receiver is asked for a file's leaves.
    fn prepare(&self, opened: &Opened, lane: &mut Lane) -> Result {
        let (at, flags) = (self.at(&opened.file.path), opened.flags);
        lane.send(&Request::Prepare { at, flags })?;
        if !opened.file.reflinks.is_empty() {
            self.begin(opened, lane)?;
        }
        for reflink in &opened.file.reflinks {
            lane.send(&Request::Reflink {
                range: reflink.range.clone(),
                from: Bytes::new(&self.sender.spill.get(reflink.from)?),
                from_offset: reflink.from_offset,
            })?;
        }
        Ok(())
    }

    fn begin(&self, opened: &Opened, lane: &mut Lane) -> Result {
        lane.send(&Request::Open {
            at: self.at(&opened.file.path),
            size: opened.size,
            origin: opened.node.stat.origin,
            flags: opened.flags,
        })
    }

    fn seal(&self, opened: &Opened, content: Hash, lane: &mut Lane) -> Result<Hashes> {
        let (xattrs, mut omitted) = self.attributes(&opened.file.path, &opened.node)?;
        omitted |= opened.file.omitted;
        lane.send(&Request::Seal {
            meta: opened.node.stat.meta,
            xattrs: Bytes::new(&xattrs),
            content,
            preallocated_to: self.preallocated_to(opened),
            omitted,
        })?;
        Ok(Hashes::new(content, &xattrs))
    }

    /// A file with losses is read again in every pass.
    fn finish(&self, opened: &Opened, hashes: Hashes) {
        if let Some(skip) = opened.skip {
            let is_damaged = self.losses.has(&opened.file.path);
            self.remember(
                &opened.node.stat,
                hashes,
                if is_damaged { Skip::Never } else { skip },
            );
        }
    }

    fn send_small(
        &self,
        opened: &Opened,
        theirs: &Theirs,
        lane: &mut Lane,
        buffer: &mut Buffer,
    ) -> Result<Hashes> {
        let (node, path) = (&opened.node, &opened.file.path);
        if node.stat.kind == Kind::File {
            self.begin(opened, lane)?;
            let (content, _) = self.send_range(opened, 0..opened.size, theirs, lane, buffer)?;
            return self.seal(opened, content, lane);
        }
        let body = match node.body() {
            Ok(body) => body,
            Err(errno) => {
                return self
                    .losses
                    .add_file(path, &errno.into())
                    .map(|()| Hashes::default());
            }
        };
        let (xattrs, omitted) = self.attributes(path, node)?;
        lane.send(&Request::Special {
            at: self.at(path),
            kind: node.stat.kind,
            body: Bytes::new(&body),
            meta: node.stat.meta,
            xattrs: Bytes::new(&xattrs),
            omitted,
        })?;
        Ok(Hashes::new(Hash::of(&[&body]), &xattrs))
    }

    fn start(&self, opened: Opened, lane: &mut Lane, pool: &Pool<Job>) -> Result {
        lane.retrying(|lane, _| {
            self.prepare(&opened, lane)?;
            self.begin(&opened, lane)?;
            lane.settle()
        })?;
        let progress = Mutex::new(Progress {
            segments_left: last_segment(opened.size) + 1,
            bytes_left: opened.file.listed.bytes,
            content: Hash::ZERO,
            is_deleted: false,
        });
        pool.push(Job::Segments(Arc::new(Large { opened, progress }), 0));
        Ok(())
    }

    /// Sends the next segment that is not a hole, or else the last.
    fn send_segment(
        &self,
        large: &Arc<Large>,
        holes_from: u64,
        Worker { lane, buffer }: &mut Worker,
        pool: &Pool<Job>,
    ) -> Result {
        let Opened {
            node, size, file, ..
        } = &large.opened;
        let (last, is_device) = (last_segment(*size), self.source.volume.is_device);
        // The workload gets a deleted file's space back only once the sender has closed it.
        if !is_device && node.stat.links > 0 && Stat::of(&node.fd).is_ok_and(|stat| stat.links == 0)
        {
            large.progress.lock().is_deleted = true;
            return self.count_segments(large, last + 1 - holes_from, 0, lane);
        }
        let segment = last.min(next_allocated(node, holes_from * SEGMENT) / SEGMENT);
        if segment < last {
            pool.push(Job::Segments(large.clone(), segment + 1));
        }
        let (at, range) = (self.at(&file.path), segment_bytes(segment, *size));
        let (sum, mut bytes) = lane.retrying(|lane, _| {
            lane.send(&Request::Segment {
                at,
                holes_from,
                segment,
            })?;
            lane.flush()?;
            let theirs = lane.theirs()?;
            lane.done()?;
            let (sum, bytes) =
                self.send_range(&large.opened, range.clone(), &theirs, lane, buffer)?;
            lane.send(&Request::Check(sum))?;
            lane.settle().map(|()| (sum, bytes))
        })?;
        large.progress.lock().content += sum;
        if is_device {
            bytes = range.end - holes_from * SEGMENT;
        }
        self.count_segments(large, segment + 1 - holes_from, bytes, lane)
    }

    /// Counts finished segments. The lane that finishes the last one seals the file.
    fn count_segments(&self, large: &Large, segments: u64, bytes: u64, lane: &mut Lane) -> Result {
        let (mut progress, opened) = (large.progress.lock(), &large.opened);
        progress.segments_left -= segments;
        let bytes = match progress.segments_left {
            0 => progress.bytes_left,
            _ => bytes.min(progress.bytes_left),
        };
        progress.bytes_left -= bytes;
        self.round.done_bytes.fetch_add(bytes, Relaxed);
        if progress.segments_left > 0 {
            return Ok(());
        }
        if progress.is_deleted {
            self.allow_vanished()?;
            return lane.send_each(&[self.at(&opened.file.path)], |at| Request::Remove(*at));
        }
        let hashes = lane.retrying(|lane, _| {
            self.begin(opened, lane)?;
            let hashes = self.seal(opened, progress.content, lane)?;
            lane.settle().map(|()| hashes)
        })?;
        self.finish(opened, hashes);
        Ok(())
    }
}
