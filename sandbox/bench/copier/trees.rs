//! The files that are copied, and the changes to them. All are random bytes.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use crate::workload::in_parallel;

pub const LARGE_FILES: u64 = 64;
const LARGE_SIZE: u64 = 64 << 20;
const SMALL_FILES: u64 = 200_000;
/// What a database writes at once.
const PAGE: u64 = 8 << 10;

fn random_bytes(random: &mut Rng, length: u64) -> Vec<u8> {
    let mut bytes = vec![0; length as usize];
    random.fill(&mut bytes);
    bytes
}

fn numbered(tree: &Path, n: u64) -> PathBuf {
    tree.join(format!("folder-{}/file-{n}", n / 1000))
}

fn fill(tree: &Path, files: u64, size: impl Fn(&mut Rng) -> u64) -> Result<()> {
    let mut random = Rng::with_seed(files);
    for n in 0..files {
        if n % 1000 == 0 {
            fs::create_dir_all(numbered(tree, n).with_file_name(""))?;
        }
        let size = size(&mut random);
        fs::write(numbered(tree, n), random_bytes(&mut random, size))?;
    }
    settle(tree)
}

pub fn large(tree: &Path) -> Result<()> {
    fill(tree, LARGE_FILES, |_| LARGE_SIZE)
}

pub fn small(tree: &Path) -> Result<()> {
    fill(tree, SMALL_FILES, |random| random.u64(1..=PAGE))
}

pub fn empty_files(tree: &Path, files: u64) -> Result<()> {
    fill(tree, files, |_| 0)
}

/// 1 TiB, with 1 MiB of data in each GiB.
pub fn sparse(tree: &Path) -> Result<()> {
    fs::create_dir_all(tree)?;
    let (file, mut random) = (File::create(tree.join("sparse"))?, Rng::with_seed(0));
    file.set_len(1 << 40)?;
    for gib in 0..1024 {
        file.write_all_at(&random_bytes(&mut random, 1 << 20), gib << 30)?;
    }
    settle(tree)
}

/// Rewrites 1% of the small files, and 1% of the large files' bytes as pages that are spread over
/// the first `touched` of them.
pub fn change(old: &Path, touched: u64, random: &mut Rng) -> Result<()> {
    for hundred in 0..SMALL_FILES / 100 {
        let path = numbered(&old.join("small"), hundred * 100 + random.u64(..100));
        let file = File::options().write(true).open(path)?;
        file.write_all_at(&random_bytes(random, file.metadata()?.len()), 0)?;
    }
    for n in 0..touched {
        let file = File::options()
            .write(true)
            .open(numbered(&old.join("large"), n))?;
        let mut pages: Vec<u64> = (0..LARGE_SIZE / PAGE).collect();
        random.shuffle(&mut pages);
        for page in &pages[..pages.len() * LARGE_FILES as usize / touched as usize / 100] {
            file.write_all_at(&random_bytes(random, PAGE), page * PAGE)?;
        }
    }
    settle(old)
}

/// The seconds that it takes to write out the file system.
pub fn sync(folder: &Path) -> Result<f64> {
    let started = Instant::now();
    rustix::fs::syncfs(File::open(folder)?)?;
    Ok(started.elapsed().as_secs_f64())
}

/// Waits until the modification times are old enough to be trusted, and flushes the files so that
/// no measurement includes the write-back.
fn settle(tree: &Path) -> Result<()> {
    std::thread::sleep(Duration::from_millis(2100));
    sync(tree).map(drop)
}

/// Brings the tree into the page cache, so that the first copy has no disadvantage.
pub fn read(tree: &Path) -> Result<()> {
    let folders = fs::read_dir(tree)?.collect::<Result<Vec<_>, _>>()?;
    in_parallel(0..folders.len(), |n| {
        Ok(fs::read_dir(folders[n].path())?
            .try_for_each(|file| fs::read(file?.path()).map(drop))?)
    })
}
