//! The first steps of a round: find what may differ and follow renames, without reading any file.

use std::collections::HashMap;
use std::mem::take;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustix::io::Errno;
use serde_bytes::Bytes;

use super::lane::{Lane, Worker};
use super::pass::Task;
use super::plan::{File, Folder, HardLink, Plan};
use crate::disk::flags::Flags;
use crate::disk::ledger::Trust;
use crate::disk::node::Node;
use crate::disk::path::LOST_AND_FOUND;
use crate::disk::spill::Spilled;
use crate::disk::stat::{Hashes, Kind, Stat};
use crate::disk::walk::{Visitor, walk};
use crate::failure::Result;
use crate::net::protocol::{Listed, Reply, Request, Verdict};
use crate::pool::Pool;
use reseat_api::Omission;

/// Limits what is sent before the verdicts are read. They must fit in the receiver's buffer.
const BATCH_ENTRIES: usize = 2048;
const BATCH_BYTES: usize = 512 << 10;
const NAMES_PER_PRUNE: usize = 512 << 10;

pub fn compare(task: Task, workers: &mut [Worker]) -> Result<Plan> {
    let (volume, stop) = (&task.source.volume, &task.round.stop);
    let (plan, first_names) = (Mutex::<Plan>::default(), Mutex::default());
    if volume.is_device {
        let bytes = volume.at(b"", || volume.device_size())?;
        task.round.total_bytes.fetch_add(bytes, Relaxed);
        plan.lock().demand.bytes = bytes;
        return Ok(plan.into_inner());
    }
    let root_is_data = volume.at(b"", || volume.owns_root())?;
    let comparers = workers.iter_mut().map(|worker| Comparer {
        task,
        root_is_data,
        lane: &mut worker.lane,
        plan: &plan,
        first_names: &first_names,
        batch: Batch::default(),
    });
    let mut comparers: Vec<_> = comparers.collect();
    walk(volume, Some(task.run.pass.number), &mut comparers, stop)?;
    if !plan.lock().has_lost_and_found {
        comparers[0].listed(LOST_AND_FOUND, Vec::new())?;
    }
    let rest = comparers.iter_mut().collect();
    Pool::run(&mut [(); 8], rest, stop, |(), comparer, _| {
        comparer.settle()
    })?;
    follow_renames(task, &plan, workers)?;
    Ok(plan.into_inner())
}

/// Gives each missing file the copy that the receiver has under another name. Failing that, it gets the
/// copy of the file that had its name, which a rewrite often leaves much the same.
fn follow_renames(task: Task, plan: &Mutex<Plan>, workers: &mut [Worker]) -> Result {
    let (spill, stop) = (&task.sender.spill, &task.round.stop);
    let links = plan.lock().links.clone();
    Pool::run(workers, links, stop, |worker, links, _| {
        let links: Vec<HardLink> = spill.get_list(links)?;
        worker.lane.send_each(&links, |link| Request::SetAside {
            at: task.at(&link.path),
            origin: link.origin,
        })
    })?;
    let own = |file: &File| file.verdict.is_missing().then_some(file.listed.origin);
    let displaced = |file: &File| match file.verdict {
        Verdict::Displaced(origin) => Some(origin),
        _ => None,
    };
    for wanted in [own, displaced] {
        let count = Request::CountSetAside(task.at(b"").volume);
        if plan.lock().demand.missing_files == 0
            || matches!(
                workers[0].lane.retrying(|lane, _| lane.ask(&count))?,
                Reply::Count(0)
            )
        {
            break;
        }
        let lists = take(&mut plan.lock().files);
        plan.lock().demand.missing_files = 0;
        Pool::run(workers, lists, stop, |worker, list, _| {
            let mut files: Vec<File> = spill.get_list(list)?;
            let asked = files
                .iter_mut()
                .filter_map(|file| Some((wanted(file)?, file)));
            let asked: Vec<_> = asked.collect();
            let verdicts = worker.lane.retrying(|lane, _| {
                for (origin, file) in &asked {
                    let (at, origin) = (task.at(&file.path), *origin);
                    lane.send(&Request::Recall {
                        at,
                        file: file.listed,
                        origin,
                    })?;
                }
                verdicts(lane, asked.len())
            })?;
            for ((origin, file), verdict) in asked.into_iter().zip(verdicts) {
                if !verdict.is_missing() {
                    (file.verdict, file.has_anothers_copy) =
                        (verdict, origin != file.listed.origin);
                }
            }
            add_files(task, plan, files)
        })?;
    }
    Ok(())
}

fn verdicts(lane: &mut Lane, count: usize) -> Result<Vec<Verdict>> {
    lane.flush()?;
    let verdicts = (0..count).map(|_| lane.verdict()).collect::<Result<_>>()?;
    lane.done().map(|()| verdicts)
}

fn add_files(task: Task, plan: &Mutex<Plan>, files: Vec<File>) -> Result {
    let (mut unchanged, files): (Vec<_>, Vec<_>) = files.into_iter().partition(File::is_unchanged);
    let bytes = unchanged.iter().map(|file| file.listed.bytes).sum();
    task.round.done_bytes.fetch_add(bytes, Relaxed);
    let has_reflinks = task.source.volume.file_system.has_reflinks();
    unchanged.retain(|file| has_reflinks && file.listed.bytes > 0);
    (unchanged.iter_mut()).for_each(|file| (file.listed.state, file.listed.origin) = (None, 0));
    let missing = files
        .iter()
        .filter(|file| file.verdict.is_missing())
        .count();
    let spill = &task.sender.spill;
    let (unchanged, files) = (spill.put_list(&unchanged)?, spill.put_list(&files)?);
    let mut plan = plan.lock();
    plan.demand.missing_files += missing as u64;
    plan.unchanged.extend(unchanged);
    plan.files.extend(files);
    Ok(())
}

struct Comparer<'a, 'l> {
    task: Task<'a>,
    root_is_data: bool,
    lane: &'a mut Lane<'l>,
    plan: &'a Mutex<Plan>,
    /// The first path seen for each inode that has several hard links.
    first_names: &'a Mutex<HashMap<u64, Spilled>>,
    batch: Batch,
}

#[derive(Default)]
struct Batch {
    prunes: Vec<Prune>,
    sockets: Vec<Vec<u8>>,
    files: Vec<File>,
    links: Vec<HardLink>,
    folders: Vec<Folder>,
    entries: usize,
    weight: usize,
}

struct Prune {
    path: Vec<u8>,
    range: (u64, u64),
    keep: Vec<u8>,
}

impl Comparer<'_, '_> {
    fn added(&mut self, weight: usize) -> Result {
        self.batch.entries += 1;
        self.batch.weight += weight;
        if self.batch.entries >= BATCH_ENTRIES || self.batch.weight >= BATCH_BYTES {
            self.settle()?;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result {
        let (mut batch, task) = (take(&mut self.batch), self.task);
        if batch.entries == 0 {
            return Ok(());
        }
        let bytes: u64 = batch.files.iter().map(|file| file.listed.bytes).sum();
        let names = batch.files.len() + batch.links.len() + batch.folders.len();
        task.round.files.fetch_add(names as u64, Relaxed);
        task.round.total_bytes.fetch_add(bytes, Relaxed);
        let verdicts = self.lane.retrying(|lane, is_repeat| {
            for Prune { path, range, keep } in &batch.prunes {
                let (at, range, keep) = (task.at(path), *range, Bytes::new(keep));
                lane.send(&Request::Prune { at, range, keep })?;
            }
            for path in &batch.sockets {
                lane.send(&Request::Remove(task.at(path)))?;
            }
            for File { path, listed, .. } in &batch.files {
                let (at, file) = (task.at(path), *listed);
                lane.send(&Request::Compare {
                    at,
                    file,
                    is_repeat,
                })?;
            }
            verdicts(lane, batch.files.len())
        })?;
        (batch.files.iter_mut().zip(verdicts)).for_each(|(file, verdict)| file.verdict = verdict);
        add_files(task, self.plan, batch.files)?;
        let spill = &task.sender.spill;
        let (links, folders) = (
            spill.put_list(&batch.links)?,
            spill.put_list(&batch.folders)?,
        );
        let mut plan = self.plan.lock();
        plan.demand.bytes += bytes;
        plan.links.extend(links);
        plan.folders.extend(folders);
        Ok(())
    }

    /// The path under which this round has already seen the file.
    fn earlier_name(&self, path: &[u8], stat: &Stat) -> Result<Option<Spilled>> {
        if !stat.has_hard_links() {
            return Ok(None);
        }
        let mut first_names = self.first_names.lock();
        let earlier = first_names.get(&stat.inode).copied();
        if earlier.is_none() {
            first_names.insert(stat.inode, self.task.sender.spill.put(path)?);
        }
        Ok(earlier)
    }

    fn prune(&mut self, path: &[u8], range: (u64, u64), keep: &[u64]) -> Result {
        let keep: Vec<u8> = keep.iter().flat_map(|hash| hash.to_be_bytes()).collect();
        let (weight, path) = (path.len() + keep.len(), path.to_vec());
        self.batch.prunes.push(Prune { path, range, keep });
        self.added(weight)
    }
}

impl Visitor for Comparer<'_, '_> {
    fn folder(&mut self, path: &[u8], node: &Node) -> Result {
        let (task, volume) = (self.task, &self.task.source.volume);
        (task.source.ledger.lock()).put(
            &node.stat,
            Hashes::default(),
            task.round.number,
            Trust::Unverified,
        );
        if path.is_empty() && !self.root_is_data {
            let what = Omission::RootFolderMetadata.into();
            task.omitted.count(what, || volume.name_of(path));
            return Ok(());
        }
        let (xattrs, omitted) = task.attributes(path, node)?;
        let weight = path.len() + xattrs.len();
        self.batch.folders.push(Folder {
            path: path.to_vec(),
            meta: node.stat.meta,
            xattrs,
            flags: Flags::of(&node.fd, volume.file_system),
            omitted,
        });
        self.added(weight)
    }

    fn files(&mut self, _: &OwnedFd, files: Vec<(Vec<u8>, Stat)>) -> Result {
        for (path, stat) in files {
            let (task, weight, origin) = (self.task, path.len(), stat.origin);
            if stat.kind == Kind::Socket {
                (task.omitted).count(Omission::Sockets.into(), || {
                    task.source.volume.name_of(&path)
                });
                self.batch.sockets.push(path);
            } else if let Some(to) = self.earlier_name(&path, &stat)? {
                self.batch.links.push(HardLink { path, origin, to });
            } else {
                let proven = task.lookup(&stat);
                let hashes = proven.or_else(|| task.last_read(&stat));
                let listed = Listed {
                    kind: stat.kind,
                    size: stat.size,
                    bytes: stat.bytes,
                    origin,
                    state: hashes.map(|hashes| stat.state(hashes)),
                };
                self.batch
                    .files
                    .push(File::new(path, listed, proven.is_some()));
            }
            self.added(weight)?;
        }
        Ok(())
    }

    fn gone(&mut self, _: &[u8]) -> Result {
        self.task.allow_vanished()
    }

    fn unreadable(&mut self, path: &[u8], errno: Errno) -> Result {
        self.task.losses.add_file(path, &errno.into())
    }

    fn listed(&mut self, path: &[u8], names: Vec<u64>) -> Result {
        if path == LOST_AND_FOUND {
            self.plan.lock().has_lost_and_found = true;
        }
        let (mut from, mut rest) = (0, &names[..]);
        loop {
            let batch;
            (batch, rest) = rest.split_at(rest.len().min(NAMES_PER_PRUNE));
            let to = rest.first().map_or(u64::MAX, |next| next - 1);
            self.prune(path, (from, to), batch)?;
            match rest.first() {
                Some(next) => from = *next,
                None => return Ok(()),
            }
        }
    }

    fn listed_in_part(&mut self, path: &[u8], errno: Errno) -> Result {
        self.unreadable(path, errno)?;
        // An empty range creates the folder, and removes nothing.
        self.prune(path, (1, 0), &[])
    }
}
