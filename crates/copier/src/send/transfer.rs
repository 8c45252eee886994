//! The second step of a pass: read what may differ, and send the blocks that do.

use std::ops::Range;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use parking_lot::Mutex;
use rustix::fs::OFlags;
use serde_bytes::Bytes;

use super::compare::{File, Plan};
use super::lane::{Lane, Line};
use super::pass::Task;
use super::skip::Skip;
use crate::disk::blocks::{BLOCK, SEGMENT, SMALL, last_segment, next_data, segment_bytes};
use crate::disk::hash::Hash;
use crate::disk::node::{Node, is_gone};
use crate::disk::spill::Spilled;
use crate::disk::stat::{Hashes, Kind, Stat};
use crate::disk::volume::Cursor;
use crate::disk::{path, xattrs};
use crate::failure::Result;
use crate::net::protocol::Request;
use crate::pool::Pool;

/// Small files that a lane has open at once, and sends in one round trip.
const FILES_AT_ONCE: usize = 64;

enum Job {
    Device,
    Load(Spilled),
    Files(Vec<File>),
    /// The segments of a large file from this one on.
    Segments(Arc<Large>, u64),
}

struct Opened {
    file: File,
    node: Node,
    size: u64,
    skip: Skip,
    /// For reading a live device without the cache.
    direct: Option<OwnedFd>,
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

pub fn transfer(task: Task, plan: &Plan, lanes: &mut [Lane]) -> Result {
    let volume = &task.source.volume;
    let mut jobs: Vec<_> = plan.files.iter().rev().copied().map(Job::Load).collect();
    jobs.extend(volume.is_device.then_some(Job::Device));
    Pool::run(lanes, jobs, &task.run.stop, |lane, job, pool| match job {
        Job::Device => volume.at(b"", || task.start(task.open_device()?, lane, pool)),
        Job::Load(files) => task.send_all(task.sender.spill.get(files)?, lane, pool),
        Job::Files(files) => task.send_all(files, lane, pool),
        Job::Segments(large, from) => volume.at(&large.opened.file.path, || {
            task.send_segment(&large, from, lane, pool)
        }),
    })
}

impl Task<'_> {
    /// Sends one large file or a batch of small ones at a time. Small files are shared only with
    /// idle lanes, because the kernel serializes file creation within a folder.
    fn send_all(&self, mut files: Vec<File>, lane: &mut Lane, pool: &Pool<Job>) -> Result {
        while !files.is_empty() {
            let small = files.iter().take_while(|file| !file.is_large);
            let count = small.take(FILES_AT_ONCE).count().max(1);
            let batch: Vec<_> = files.drain(..count).collect();
            if !files.is_empty() && (batch[0].is_large || pool.is_empty()) {
                pool.push(Job::Files(std::mem::take(&mut files)));
            }
            self.run.stop.check()?;
            self.send_some(batch, lane, pool)?;
        }
        Ok(())
    }

    fn send_some(&self, files: Vec<File>, lane: &mut Lane, pool: &Pool<Job>) -> Result {
        let volume = &self.source.volume;
        let (mut cursor, mut small) = (Cursor::default(), Vec::new());
        for file in files {
            let path = file.path.clone();
            volume.at(&path, || match self.open(file, &mut cursor)? {
                None => self.handle_vanished(&path, &mut lane.line),
                Some(opened) if opened.size > SMALL => self.start(opened, lane, pool),
                Some(opened) => {
                    opened.node.prefetch();
                    small.push(opened);
                    Ok(())
                }
            })?;
        }
        let is_asked = |opened: &Opened| opened.file.kind == Kind::File && !opened.file.is_missing;
        let mut leaves = vec![Vec::new(); small.len()];
        if small.iter().any(is_asked) {
            for request in [Request::Fetch, Request::Ask] {
                for opened in small.iter().filter(|opened| is_asked(opened)) {
                    lane.line.send(&request(self.at(&opened.file.path)))?;
                }
            }
            lane.line.flush()?;
            for (_, leaves) in small
                .iter()
                .zip(&mut leaves)
                .filter(|(opened, _)| is_asked(opened))
            {
                *leaves = lane.line.leaves()?;
            }
            lane.line.done()?;
        }
        for (opened, theirs) in small.iter().zip(leaves) {
            volume.at(&opened.file.path, || self.send_small(opened, theirs, lane))?;
        }
        lane.line.settle()?;
        let bytes = small.iter().map(|opened| opened.file.bytes).sum();
        self.run.done_bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    fn open(&self, file: File, cursor: &mut Cursor) -> Result<Option<Opened>> {
        let (volume, now) = (&self.source.volume, SystemTime::now());
        let (folder, name) = path::split(&file.path);
        let folder = cursor.go(folder, || volume.descend(folder));
        match folder.and_then(|folder| Node::read(folder, name, file.kind)) {
            Ok(node) => Ok(Some(Opened {
                file,
                size: node.stat.size,
                skip: self.prepare_to_skip(&node, now),
                direct: None,
                node,
            })),
            Err(errno) if is_gone(errno) => Ok(None),
            Err(errno) => Err(errno.into()),
        }
    }

    fn open_device(&self) -> Result<Opened> {
        let volume = &self.source.volume;
        let (node, size) = (volume.root.reopen(OFlags::RDONLY)?, volume.device_size()?);
        // The workload's direct writes may have bypassed the cache. Do not evict the cache while the
        // workload runs, because it may hold the only copy of a page that the disk failed to write.
        let direct = if self.run.pass.last {
            node.evict();
            None
        } else {
            node.reopen(OFlags::RDONLY | OFlags::DIRECT).ok()
        };
        Ok(Opened {
            file: File {
                path: Vec::new(),
                kind: Kind::File,
                bytes: size,
                is_large: true,
                is_missing: false,
            },
            node,
            size,
            skip: Skip::Never,
            direct: direct.map(|node| node.fd),
        })
    }

    fn begin(&self, opened: &Opened, line: &mut Line) -> Result {
        let (at, size) = (self.at(&opened.file.path), opened.size);
        line.send(&Request::Open { at, size })
    }

    fn seal(&self, opened: &Opened, content: Hash, line: &mut Line) -> Result {
        let xattrs = match self.source.volume.is_device {
            true => Vec::new(),
            false => xattrs::read(&opened.node)?,
        };
        self.remember(
            &opened.node.stat,
            Hashes::new(content, &xattrs),
            opened.skip,
        );
        line.send(&Request::Seal {
            meta: opened.node.stat.meta,
            xattrs: Bytes::new(&xattrs),
            content,
        })
    }

    fn send_small(&self, opened: &Opened, theirs: Vec<Hash>, lane: &mut Lane) -> Result {
        let node = &opened.node;
        if node.stat.kind == Kind::File {
            self.begin(opened, &mut lane.line)?;
            let (content, _) = self.send_blocks(opened, 0..opened.size, theirs, lane)?;
            return self.seal(opened, content, &mut lane.line);
        }
        let (body, xattrs) = (node.body()?, xattrs::read(node)?);
        let hashes = Hashes::new(Hash::of(&[&body]), &xattrs);
        self.remember(&node.stat, hashes, opened.skip);
        lane.line.send(&Request::Special {
            at: self.at(&opened.file.path),
            kind: node.stat.kind,
            body: Bytes::new(&body),
            meta: node.stat.meta,
            xattrs: Bytes::new(&xattrs),
        })
    }

    fn start(&self, opened: Opened, lane: &mut Lane, pool: &Pool<Job>) -> Result {
        self.begin(&opened, &mut lane.line)?;
        lane.line.settle()?;
        let progress = Mutex::new(Progress {
            segments_left: last_segment(opened.size) + 1,
            bytes_left: opened.file.bytes,
            content: Hash::ZERO,
            is_deleted: false,
        });
        pool.push(Job::Segments(Arc::new(Large { opened, progress }), 0));
        Ok(())
    }

    /// Sends the next segment that has data, or else the last.
    fn send_segment(
        &self,
        large: &Arc<Large>,
        holes_from: u64,
        lane: &mut Lane,
        pool: &Pool<Job>,
    ) -> Result {
        let Opened { node, size, .. } = &large.opened;
        let last = last_segment(*size);
        // The workload gets a deleted file's space back only once the sender has closed it.
        if !self.source.volume.is_device && node.stat.links > 0 && Stat::of(&node.fd)?.links == 0 {
            large.progress.lock().is_deleted = true;
            return self.count_segments(large, last + 1 - holes_from, 0, &mut lane.line);
        }
        let segment = last.min(next_data(&node.fd, holes_from * SEGMENT)? / SEGMENT);
        if segment < last {
            pool.push(Job::Segments(large.clone(), segment + 1));
        }
        lane.line.send(&Request::Segment {
            at: self.at(&large.opened.file.path),
            holes_from,
            segment,
        })?;
        lane.line.flush()?;
        let theirs = lane.line.leaves()?;
        lane.line.done()?;
        let range = segment_bytes(segment, *size);
        let (sum, mut bytes) = self.send_blocks(&large.opened, range.clone(), theirs, lane)?;
        lane.line.send(&Request::Check(sum))?;
        lane.line.settle()?;
        large.progress.lock().content += sum;
        if self.source.volume.is_device {
            bytes = range.end - holes_from * SEGMENT;
        }
        self.count_segments(large, segment + 1 - holes_from, bytes, &mut lane.line)
    }

    /// Counts finished segments. The lane that finishes the last one seals the file.
    fn count_segments(&self, large: &Large, segments: u64, bytes: u64, line: &mut Line) -> Result {
        let mut progress = large.progress.lock();
        progress.segments_left -= segments;
        let bytes = match progress.segments_left {
            0 => progress.bytes_left,
            _ => bytes.min(progress.bytes_left),
        };
        progress.bytes_left -= bytes;
        self.run.done_bytes.fetch_add(bytes, Relaxed);
        if progress.segments_left > 0 {
            return Ok(());
        }
        match progress.is_deleted {
            true => self.handle_vanished(&large.opened.file.path, line)?,
            false => self.seal(&large.opened, progress.content, line)?,
        }
        line.settle()
    }

    /// Returns the sum of the range's leaves, and how many bytes of data it has.
    fn send_blocks(
        &self,
        opened: &Opened,
        range: Range<u64>,
        mut theirs: Vec<Hash>,
        Lane { line, buffer }: &mut Lane,
    ) -> Result<(Hash, u64)> {
        let (first, mut sum, mut bytes) = (range.start / BLOCK, Hash::ZERO, 0);
        theirs.resize((range.end.div_ceil(BLOCK) - first) as usize, Hash::ZERO);
        let mut send = |index, data: &[u8]| {
            self.run.throttle(data.len())?;
            let data = Bytes::new(data);
            line.send(&Request::Block { index, data })
        };
        let (file, direct) = (&opened.node.fd, opened.direct.as_ref());
        buffer.scan(file, direct, range, &self.run.stop, |index, leaf, data| {
            sum += leaf;
            bytes += data.len() as u64;
            match std::mem::take(&mut theirs[(index - first) as usize]) == leaf {
                true => Ok(()),
                false => send(index, data),
            }
        })?;
        // The remaining blocks have data on the receiver, but are zeros here.
        for (index, _) in (first..)
            .zip(theirs)
            .filter(|(_, leaf)| *leaf != Hash::ZERO)
        {
            send(index, &[])?;
        }
        Ok((sum, bytes))
    }
}
