//! The rounds of one pass, and the steps of one round.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_bytes::Bytes;

use super::compare::compare;
use super::lane::{Lane, Worker};
use super::losses::Losses;
use super::plan::{Folder, HardLink, Plan};
use super::source_file::Opened;
use super::transfer::{send_one, transfer};
use super::watches::Watches;
use super::{Round, Run, Sender, Source, reflinks};
use crate::disk::blocks::Buffer;
use crate::disk::hash::Hash;
use crate::disk::omitted::OmissionCounts;
use crate::disk::stat::{Hashes, Kind, Stat};
use crate::disk::survey::{HashCache, survey};
use crate::disk::volume::Volume;
use crate::failure::{Failure, Result};
use crate::net::link::CONNECT;
use crate::net::protocol::{At, MAX_LANES, Reply, Request};
use crate::pool::{Pool, guarded};
use reseat_api::mover::Cause;
use reseat_api::{Findings, NotKept, Unreadable};

const ROUNDS: u32 = 3;
const BETWEEN_ROUNDS: Duration = Duration::from_millis(100);
/// Even on one core, a disk and a network need several requests at once.
const FEWEST_WORKERS: usize = 8;

/// One volume in one round.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub sender: &'a Sender,
    pub run: &'a Run,
    pub round: &'a Round,
    pub source: &'a Source,
    pub losses: &'a Losses,
    /// What has no copy at all. The receiver counts the rest.
    pub omitted: &'a OmissionCounts,
    index: usize,
}

pub struct Completed {
    round: u32,
    /// For each volume.
    left_out: Vec<Vec<Vec<u8>>>,
    findings: Findings,
}

pub fn workers() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    cores.clamp(FEWEST_WORKERS, MAX_LANES - 1)
}

#[derive(Clone, Copy)]
struct Attempt {
    is_final: bool,
    /// An earlier round ran out of space.
    is_tight: bool,
}

/// Returns the digest of a last pass. A read error may be transient, and a volume may fill up with what
/// the workload has deleted since, so both get further rounds.
pub fn run(sender: &Sender, run: &Run) -> Result<(Option<String>, Findings)> {
    let (number, last, rehash) = (run.pass.number, run.pass.last, run.pass.rehash);
    tracing::info!(last, rehash, "pass {number} starts");
    let (mut rounds, mut is_tight) = (1, false);
    loop {
        let is_final = rounds == ROUNDS;
        match run_round(sender, run, Attempt { is_final, is_tight }) {
            Err(failure)
                if !is_final && matches!(failure.cause, Cause::DoesNotFit | Cause::Unreadable) =>
            {
                tracing::info!("pass {number} tries again: {}", failure.message);
                is_tight |= failure.cause == Cause::DoesNotFit;
                run.superseded
                    .sleep_until(Instant::now() + BETWEEN_ROUNDS * rounds)?;
                rounds += 1;
            }
            result => {
                return result
                    .map(|(digest, found)| (digest.map(|digest| digest.to_string()), found));
            }
        }
    }
}

fn run_round(sender: &Sender, run: &Run, attempt: Attempt) -> Result<(Option<Hash>, Findings)> {
    let round = &*run.start_round(sender)?;
    let mut heartbeat = Lane::new(sender, run, round, 0);
    // Only briefly, so that a NetworkPolicy is soon reported.
    heartbeat.connect_within(CONNECT)?;
    std::thread::scope(|scope| {
        scope
            .spawn(|| (heartbeat.send_heartbeats()).map_err(|failure| round.stop.hang_up(failure)));
        let result = guarded(|| steps(sender, run, round, attempt));
        let result = result.map_err(|failure| round.stop.raise(failure));
        round
            .stop
            .hang_up(Failure::disconnected("the pass is over"));
        result
    })
}

fn steps(
    sender: &Sender,
    run: &Run,
    round: &Round,
    attempt: Attempt,
) -> Result<(Option<Hash>, Findings)> {
    let losses = Vec::from_iter(sender.sources.iter().map(|_| Losses::default()));
    let omitted = &OmissionCounts::default();
    let tasks = sender.sources.iter().zip(&losses).enumerate();
    let tasks = Vec::from_iter(tasks.map(|(index, (source, losses))| Task {
        sender,
        run,
        round,
        source,
        losses,
        omitted,
        index,
    }));
    let workers = (1..=workers()).map(|number| Worker {
        lane: Lane::new(sender, run, round, number),
        buffer: Buffer::new(8),
    });
    let workers = &mut Vec::from_iter(workers)[..];
    sender.spill.clear()?;
    for source in sender.sources.iter().filter(|_| run.pass.rehash) {
        source.ledger.lock().distrust();
        *source.watches.lock() = Watches::default();
    }
    let volumes = &Volume::describe(sender.sources.iter().map(|source| &source.volume));
    let begin = Request::Begin {
        volumes,
        is_tight: attempt.is_tight,
    };
    if let Reply::Digest(theirs) = workers[0].lane.retrying(|lane, _| lane.ask(&begin))? {
        return confirm(&tasks, theirs).map(|findings| (Some(theirs), findings));
    }

    let mut since = Instant::now();
    let mut log = |step: &str| {
        let millis = std::mem::replace(&mut since, Instant::now()).elapsed();
        let (number, millis) = (run.pass.number, millis.as_millis() as u64);
        tracing::info!(millis, "pass {number} has {step}");
    };
    let plans = tasks.iter().map(|task| task.plan(workers));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    log("compared");
    for (task, plan) in tasks.iter().zip(plans) {
        transfer(*task, &plan, workers)?;
        task.send_links(&plan, &mut workers[0].lane)?;
        task.send_list_of_losses(workers)?;
        task.send_folders(plan, workers)?;
    }
    log("sent what differs");
    check_losses(&tasks, attempt)?;
    (tasks.iter()).for_each(|task| task.source.ledger.lock().sweep(round.number));

    let lane = &mut workers[0].lane;
    let (digests, mut not_kept) = survey_both_ends(&tasks, lane)?;
    log("been synced and read back");
    not_kept.extend(omitted.to_list());
    let findings = Findings {
        not_kept,
        unreadable: unreadable(&tasks),
    };
    if !run.pass.last {
        return Ok((None, findings));
    }
    let digests = Hash::pack(&digests);
    *sender.completed.lock() = Some(Completed {
        round: round.number,
        left_out: tasks.iter().map(Task::left_out).collect(),
        findings: findings.clone(),
    });
    lane.retrying(|lane, _| lane.ask(&Request::Agree(Bytes::new(&digests))))?;
    Ok((Some(Hash::of(&[&digests])), findings))
}

/// Ends the round if it has a loss that the one before had not, and another round may follow.
fn check_losses(tasks: &[Task], attempt: Attempt) -> Result {
    let mut is_known = true;
    for Task { losses, source, .. } in tasks {
        if losses.exceeds(&source.known_losses) {
            is_known = false;
            let text = losses.to_text(&source.volume);
            text.lines()
                .for_each(|loss| tracing::warn!("cannot read {loss}"));
        }
        source.known_losses.set_to(losses);
    }
    match is_known || attempt.is_final {
        true => Ok(()),
        false => Err(Failure::new(Cause::Unreadable, "some files cannot be read")),
    }
}

fn unreadable(tasks: &[Task]) -> Unreadable {
    let mut all = Unreadable::default();
    for task in tasks {
        let (losses, more) = (task.losses).for_status(&task.source.volume, task.most_listed());
        all.files += task.losses.files();
        all.losses.extend(losses);
        all.more += more;
    }
    all
}

/// Returns the sender's digests, which it computes only in a last pass, and what the copies lack.
fn survey_both_ends(tasks: &[Task], lane: &mut Lane) -> Result<(Vec<Hash>, Vec<NotKept>)> {
    let left_out = Vec::from_iter(tasks.iter().map(Task::left_out));
    for (task, paths) in tasks
        .iter()
        .zip(&left_out)
        .filter(|(_, paths)| !paths.is_empty())
    {
        lane.send_each(paths, |path| Request::LeaveOut(task.at(path)))?;
    }
    let (stop, is_last) = (&tasks[0].round.stop, tasks[0].run.pass.last);
    std::thread::scope(|scope| {
        let ours = scope.spawn(|| {
            let tasks = tasks.iter().zip(&left_out).filter(|_| is_last);
            let digests =
                tasks.map(|(task, left_out)| task.digest(left_out, Some(task.round.number)));
            guarded(|| digests.collect()).map_err(|failure| stop.hang_up(failure))
        });
        let theirs = lane.retrying(|lane, _| lane.ask(&Request::Survey));
        let theirs = theirs.map_err(|failure| stop.raise(failure));
        match (ours.join(), theirs?) {
            (Ok(digests), Reply::NotKept(not_kept)) => Ok((digests?, not_kept)),
            _ => Err(Failure::protocol("no survey")),
        }
    })
}

/// Checks that the source is unchanged since an earlier last pass completed the copy.
fn confirm(tasks: &[Task], theirs: Hash) -> Result<Findings> {
    let completed = tasks[0].sender.completed.lock();
    // What could not be read then cannot be read again, so its stamp has to do.
    let damaged = (completed.as_ref()).filter(|completed| completed.findings.unreadable.files > 0);
    let digests = tasks.iter().map(|task| match damaged {
        Some(completed) => task.digest(&completed.left_out[task.index], Some(completed.round)),
        None => task.digest(&[], None),
    });
    let ours = Hash::of(&[&Hash::pack(&digests.collect::<Result<Vec<_>>>()?)]);
    let sentence = "the old volume has changed since the last pass completed its copy";
    let findings = completed
        .as_ref()
        .map(|completed| completed.findings.clone());
    (ours == theirs)
        .then(|| findings.unwrap_or_default())
        .ok_or(Failure::new(Cause::StillWritten, sentence))
}

impl Task<'_> {
    pub fn at<'p>(&self, path: &'p [u8]) -> At<'p> {
        let volume = self.index;
        At { volume, path }
    }

    /// For a path that was deleted or renamed after its folder was listed. Its copy stays, because the next
    /// pass may find the file under another name.
    pub fn allow_vanished(&self) -> Result {
        match self.run.pass.last {
            true => Err(Failure::still_written()),
            false => Ok(()),
        }
    }

    fn plan(&self, workers: &mut [Worker]) -> Result<Plan> {
        let (volume, mut plan) = (&self.source.volume, compare(*self, workers)?);
        reflinks::arrange(*self, &mut plan)?;
        let root_is_data = volume.at(b"", || volume.owns_root())?;
        let fit = |demand: &_| Request::Fit {
            volume: self.index,
            demand: *demand,
            root_is_data,
        };
        workers[0]
            .lane
            .send_each(&[plan.demand], fit)
            .map(|()| plan)
    }

    /// On one lane, because each link changes the stamp that the receiver has recorded.
    fn send_links(&self, plan: &Plan, lane: &mut Lane) -> Result {
        let spill = &self.sender.spill;
        for list in &plan.links {
            let mut links = Vec::new();
            for HardLink { path, to, .. } in spill.get_list(*list)? {
                let to = spill.get(to)?;
                self.source
                    .volume
                    .at(&path, || self.losses.add_name(&path, &to))?;
                links.push((path, to));
            }
            lane.send_each(&links, |(path, to)| Request::Link {
                at: self.at(path),
                to: Bytes::new(to),
            })?;
        }
        Ok(())
    }

    fn send_folders(&self, plan: Plan, workers: &mut [Worker]) -> Result {
        Pool::run(
            workers,
            plan.folders,
            &self.round.stop,
            |worker, list, _| {
                let folders: Vec<Folder> = self.sender.spill.get_list(list)?;
                worker.lane.send_each(&folders, |folder| Request::Folder {
                    at: self.at(&folder.path),
                    meta: folder.meta,
                    xattrs: Bytes::new(&folder.xattrs),
                    flags: folder.flags,
                    omitted: folder.omitted,
                })
            },
        )
    }

    /// This volume's share of the losses in a status.
    fn most_listed(&self) -> usize {
        (Unreadable::MOST_LISTED / self.sender.sources.len()).max(1)
    }

    /// The file on the new volume that lists the losses, if a status cannot.
    fn list_of_losses(&self) -> Option<Vec<u8>> {
        let is_needed = self.run.pass.last && self.losses.entries() > self.most_listed();
        (is_needed && !self.source.volume.is_device)
            .then(|| Unreadable::list_name(&self.sender.operation).into())
    }

    fn send_list_of_losses(&self, workers: &mut [Worker]) -> Result {
        self.list_of_losses().map_or(Ok(()), |path| {
            let text = self.losses.to_text(&self.source.volume);
            send_one(*self, Opened::in_memory(path, &text)?, workers)
        })
    }

    /// The paths that the digest does not cover.
    fn left_out(&self) -> Vec<Vec<u8>> {
        let mut paths = self.losses.whole_files();
        paths.extend(self.list_of_losses());
        paths
    }

    fn digest(&self, left_out: &[Vec<u8>], round: Option<u32>) -> Result<Hash> {
        let (volume, stop) = (&self.source.volume, &self.round.stop);
        let left_out = HashSet::from_iter(left_out.iter().map(|path| Hash::of(&[path])));
        let cache = Sent {
            source: self.source,
            round,
        };
        volume.at(b"", || {
            if !volume.is_device {
                return survey(volume, volume.owns_root()?, &left_out, &cache, stop);
            }
            let size = volume.device_size()?;
            let content = match cache.lookup(&Stat::of(&volume.root.fd)?)? {
                Some(hashes) => hashes.content,
                None => Buffer::new(16).sum(&volume.root.fd, size, stop)?,
            };
            Ok(Volume::device_digest(size, content))
        })
    }
}

/// The sender's hashes. If `round` is set, every file must be unchanged since that round saw it.
struct Sent<'a> {
    source: &'a Source,
    round: Option<u32>,
}

impl HashCache for Sent<'_> {
    fn lookup(&self, stat: &Stat) -> Result<Option<Hashes>> {
        let mut ledger = self.source.ledger.lock();
        let Some(round) = self.round else {
            return Ok(ledger.verified_hashes(stat));
        };
        match ledger.get(stat.inode) {
            Some(record) if record.round == round && record.stamp == stat.stamp => {
                Ok(Some(record.hashes))
            }
            _ => Err(Failure::still_written()),
        }
    }

    fn store(&self, _: &Stat, _: Hashes) -> Result {
        Ok(())
    }

    fn visit(&self, _: &[u8], stat: &Stat) -> Result {
        match stat.kind {
            Kind::Folder => self.lookup(stat).map(drop),
            _ => Ok(()),
        }
    }
}
