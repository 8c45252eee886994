//! Finds the files that share blocks, so that their copies can too.
//!
//! A reflink only gives the copy a start. The transfer compares its contents like any other's.

use std::mem::take;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use rangemap::RangeMap;
use serde::{Deserialize, Serialize};

use super::pass::Task;
use super::plan::{File, Plan};
use crate::disk::extents;
use crate::disk::node::Node;
use crate::disk::path;
use crate::disk::spill::Spilled;
use crate::disk::stat::Kind;
use crate::disk::volume::Cursor;
use crate::failure::Result;
use crate::net::protocol::Verdict;
use crate::pool::Pool;
use reseat_api::Omission;

/// The limit on shared extents in memory. A file with few counts as `FILE_COST` of them.
const MAX_EXTENTS: usize = 500_000;
const FILE_COST: usize = 8;
const THREADS: usize = 8;
const FILES_PER_LIST: usize = 1024;

#[derive(Serialize, Deserialize)]
pub struct Reflink {
    pub range: Range<u64>,
    /// The other file's path.
    pub from: Spilled,
    pub from_offset: u64,
}

struct Sharer {
    file: File,
    /// Each shared extent's place in the file, and its address.
    extents: Vec<(Range<u64>, u64)>,
}

/// Moves each file that shares blocks to a wave after those of the files that it takes them from.
pub fn arrange(task: Task, plan: &mut Plan) -> Result {
    if !task.source.volume.file_system.has_reflinks() {
        return Ok(());
    }
    let (spill, stop) = (&task.sender.spill, &task.round.stop);
    let search = Search {
        task,
        used: AtomicUsize::new(0),
    };
    let (changed, rest) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    Pool::run(
        &mut [(); THREADS],
        take(&mut plan.files),
        stop,
        |(), list, _| {
            let wanted = |file: &File| file.verdict != Verdict::Same;
            let (sharers, others) = search.partition(spill.get_list(list)?, wanted);
            let is_same =
                sharers.is_empty() && others.iter().all(|file| file.omitted == Default::default());
            changed.lock().extend(sharers);
            let list = if is_same {
                Some(list)
            } else {
                spill.put_list(&others)?
            };
            rest.lock().extend(list);
            Ok(())
        },
    )?;
    plan.files = rest.into_inner();
    let (mut changed, unchanged) = (changed.into_inner(), Mutex::new(Vec::new()));
    if changed.is_empty() {
        return Ok(());
    }
    // A new clone takes its blocks from the original, which has a copy already.
    changed.sort_by_key(|Sharer { file, .. }| file.verdict.is_missing());
    // Under a snapshot every changed file has shared extents. Do not open every small file for that.
    let has_new_small_file =
        (changed.iter()).any(|Sharer { file, .. }| !file.is_large() && file.verdict.is_missing());
    let lists = [&plan.unchanged[..], &plan.files].concat();
    Pool::run(&mut [(); THREADS], lists, stop, |(), list, _| {
        let wanted =
            |file: &File| file.verdict == Verdict::Same && (file.is_large() || has_new_small_file);
        let (sharers, _) = search.partition(spill.get_list(list)?, wanted);
        unchanged.lock().extend(sharers);
        Ok(())
    })?;
    for (wave, files) in assign(task, unchanged.into_inner(), changed, plan)?
        .iter()
        .enumerate()
    {
        let lists = files
            .chunks(FILES_PER_LIST)
            .map(|files| spill.put_list(files));
        let lists = lists
            .filter_map(Result::transpose)
            .collect::<Result<Vec<_>>>()?;
        match wave {
            0 => plan.files.extend(lists),
            _ => plan.later_waves.push(lists),
        }
    }
    Ok(())
}

/// Gives each address to the first file that has it. Returns the changed files, in waves.
fn assign(
    task: Task,
    unchanged: Vec<Sharer>,
    changed: Vec<Sharer>,
    plan: &mut Plan,
) -> Result<Vec<Vec<File>>> {
    // For each address: a number in `owners`, and what to add to get the offset in that file.
    let mut addresses = RangeMap::<u64, (usize, u64)>::new();
    // Each file's path, and the first wave in which its copy is complete.
    let (mut owners, mut waves) = (Vec::<(Spilled, usize)>::new(), Vec::<Vec<File>>::new());
    for Sharer { mut file, extents } in unchanged.into_iter().chain(changed) {
        let (is_sent, mut wave) = (file.verdict != Verdict::Same, 0);
        for (range, address) in extents {
            let shift = range.start.wrapping_sub(address);
            let place = address..address.saturating_add(range.end - range.start);
            for (other, (owner, other_shift)) in addresses.overlapping(&place).filter(|_| is_sent) {
                let (start, end) = (other.start.max(place.start), other.end.min(place.end));
                let Some((from, complete)) = owners.get(*owner) else {
                    // The file shares blocks with itself.
                    file.omitted |= Omission::Reflinks.into();
                    continue;
                };
                wave = wave.max(*complete);
                plan.demand.shared_bytes += end - start;
                file.reflinks.push(Reflink {
                    range: start.wrapping_add(shift)..end.wrapping_add(shift),
                    from: *from,
                    from_offset: start.wrapping_add(*other_shift),
                });
            }
            for gap in Vec::from_iter(addresses.gaps(&place)) {
                addresses.insert(gap, (owners.len(), shift));
            }
        }
        owners.push((
            task.sender.spill.put(&file.path)?,
            wave + usize::from(is_sent),
        ));
        if is_sent {
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(file);
        }
    }
    Ok(waves)
}

struct Search<'a> {
    task: Task<'a>,
    used: AtomicUsize,
}

impl Search<'_> {
    /// Splits off the wanted files that have shared extents. A read error is left for the transfer to find.
    fn partition(
        &self,
        files: Vec<File>,
        wanted: impl Fn(&File) -> bool,
    ) -> (Vec<Sharer>, Vec<File>) {
        let (volume, mut cursor) = (&self.task.source.volume, Cursor::default());
        let (mut sharers, mut others) = (Vec::new(), Vec::new());
        for mut file in files {
            let (folder, name) = path::split(&file.path);
            let node = (file.listed.bytes > 0 && wanted(&file)).then(|| {
                Node::read(
                    cursor.go(folder, || volume.descend(folder))?,
                    name,
                    Kind::File,
                )
            });
            let (extents, is_complete) = match node {
                Some(Ok(node)) => self.shared_extents(&node),
                _ => (Vec::new(), true),
            };
            if !is_complete {
                file.omitted |= Omission::Reflinks.into();
            }
            match extents.is_empty() {
                true => others.push(file),
                false => sharers.push(Sharer { file, extents }),
            }
        }
        (sharers, others)
    }

    /// Also returns whether they are all within the limit.
    fn shared_extents(&self, node: &Node) -> (Vec<(Range<u64>, u64)>, bool) {
        let all = extents::within(&node.fd, 0..node.stat.size).map_while(std::result::Result::ok);
        let mut found = Vec::new();
        for extent in all.filter(|extent| extent.is_shared()) {
            let cost = if found.is_empty() { FILE_COST } else { 1 };
            if self.used.fetch_add(cost, Relaxed) > MAX_EXTENTS {
                return (found, false);
            }
            found.push((extent.range(), extent.address()));
        }
        (found, true)
    }
}
