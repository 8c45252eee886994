//! Random trees that change while passes run. `MOVER_FIRST_SEED=100 MOVER_SEEDS=20` tries others.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt, lchown, symlink};

use fastrand::Rng;
use rangemap::RangeSet;
use rustix::fs::{
    CWD, FallocateFlags as Fallocate, FileType, IFlags, Mode, RenameFlags, XattrFlags, fallocate,
    ioctl_setflags, lremovexattr, lsetxattr, mknodat, renameat_with,
};

use super::*;
use crate::disk::blocks::{BLOCK, SEGMENT, SMALL};

/// Only a few, so that a name is often reused for another kind of file.
const NAMES: [&[u8]; 7] = [b"a", b"b", b"c", b"d", b"e", b"\xff\n\x1b", b"lost+found"];
const XATTRS: [&str; 4] = [
    "user.a",
    "user.b",
    "system.posix_acl_access",
    "system.posix_acl_default",
];

/// Near the edges of pages, blocks, small files and segments.
fn offset(random: &mut Rng) -> u64 {
    let edges = [0, 0, 4096, BLOCK, 3 * BLOCK, SMALL, SEGMENT, 5 * SEGMENT];
    let edge = random.choice(edges).unwrap();
    (edge + random.choice([0, 1, 4096, 4096, 4097, 9000]).unwrap()).saturating_sub(4096)
}

/// Makes one random change. Many changes fail because they do not apply to the chosen file.
fn change(root: &Path, random: &mut Rng) -> io::Result<()> {
    let all = tree::paths(root);
    let is = |path: &Path, kind: fn(&fs::Metadata) -> bool| kind(&path.symlink_metadata().unwrap());
    let mut pick = |kind: fn(&fs::Metadata) -> bool| {
        let those: Vec<_> = all.iter().filter(|path| is(path, kind)).collect();
        random.choice(those).map_or(root.join("a"), PathBuf::clone)
    };
    let (any, file, folder) = (
        pick(|_| true),
        pick(fs::Metadata::is_file),
        pick(fs::Metadata::is_dir),
    );
    let real = pick(|meta| !meta.is_symlink());
    let names = &NAMES[..NAMES.len() - usize::from(folder == root)];
    let new = folder.join(OsStr::from_bytes(random.choice(names).unwrap()));
    let open = || match file.symlink_metadata()?.is_file() {
        true => File::options().write(true).open(&file),
        false => Err(io::ErrorKind::InvalidInput.into()),
    };
    let length = random.choice([1, 100, 4096, 70_000, 200_000]).unwrap();
    match random.u8(..31) {
        0..3 => File::create_new(new)?.write_all(&noise(random.u64(..), length)),
        3..6 => fs::create_dir(new),
        6..9 => open()?.write_all_at(&noise(random.u64(..), length), offset(random)),
        9 => open()?.write_all_at(&vec![0; length], offset(random)),
        10 => open()?.set_len(offset(random)),
        11 => {
            // Only the ctime reveals this change.
            let (file, mtime) = (open()?, file.metadata()?.modified()?);
            file.write_all_at(&[random.u8(..)], 0)?;
            file.set_modified(mtime)
        }
        12 => symlink(
            random.choice(["a", "..", "../../new", "none"]).unwrap(),
            new,
        ),
        13 => Ok(mknodat(CWD, new, FileType::Fifo, Mode::RWXU, 0)?),
        14 | 15 => fs::hard_link(if random.bool() { any } else { file }, new),
        16 => fs::rename(any, new),
        17 if any != root && is(&any, fs::Metadata::is_dir) => fs::remove_dir_all(any),
        17 => fs::remove_file(any),
        18 => {
            // Breaks up a hard link, and keeps the contents.
            if open()?.metadata()?.len() <= SMALL {
                fs::copy(&file, root.join("copy"))?;
                fs::rename(root.join("copy"), file)?;
            }
            Ok(())
        }
        19 => {
            let owner = random.choice([0o500, 0o700, 0o700]).unwrap();
            let mode = owner | random.u32(..0o100) | random.u32(..8) << 9;
            fs::set_permissions(real, Permissions::from_mode(mode))
        }
        20 => lchown(any, Some(random.u32(..3)), Some(random.u32(..3))),
        21 => {
            let (name, value) = (
                random.choice(XATTRS).unwrap(),
                tree::acl(random.u32(..9), 6),
            );
            Ok(lsetxattr(real, name, &value, XattrFlags::empty())?)
        }
        22..25 => {
            let modes = [
                Fallocate::empty(),
                Fallocate::KEEP_SIZE,
                Fallocate::KEEP_SIZE | Fallocate::PUNCH_HOLE,
            ];
            Ok(fallocate(
                open()?,
                random.choice(modes).unwrap(),
                offset(random),
                length as u64,
            )?)
        }
        25 if is(&real, |meta| meta.is_file() || meta.is_dir()) => {
            let flag = random.choice([tree::NO_DUMP, tree::NO_ATIME]).unwrap();
            let flags = IFlags::from_bits_retain(tree::flags(&real) ^ flag);
            Ok(ioctl_setflags(File::open(real)?, flags)?)
        }
        26 | 27 => fs::rename(file, new),
        28 => Ok(renameat_with(CWD, any, CWD, real, RenameFlags::EXCHANGE)?),
        // This makes a reflink where the file system can.
        29 if open()?.metadata()?.len() <= 2 * SMALL => {
            io::copy(&mut File::open(file)?, &mut File::create_new(new)?).map(drop)
        }
        _ => Ok(lremovexattr(real, random.choice(XATTRS).unwrap())?),
    }
}

/// Whether zeros are written or preallocated is left out: ext4 changes that by itself next to a write.
fn assert_same_holes(pair: &Pair) {
    for path in tree::paths(&pair.old) {
        let meta = path.symlink_metadata().unwrap();
        if meta.is_file() {
            let copy = pair.new.join(path.strip_prefix(&pair.old).unwrap());
            let [old, new] = [&path, &copy].map(|path| {
                let ranges = tree::allocation(path).into_iter().map(|(range, _)| range);
                let mut ranges = RangeSet::from_iter(ranges);
                ranges.remove(meta.len().next_multiple_of(4096)..u64::MAX);
                ranges
            });
            assert_eq!(old, new, "{path:?}");
        }
    }
}

/// XFS allocates space on its own guess, so it has no exact holes.
pub fn play(mut pair: Pair, seed: u64) {
    println!("seed {seed}");
    let mut random = Rng::with_seed(seed);
    let has_exact_holes = [&pair.old, &pair.new]
        .iter()
        .all(|folder| sh(folder, "stat -f -c %T .") != "xfs");
    if seed.is_multiple_of(2) {
        pair.settings.longest_write = Settings::LONGEST_WRITE;
    }
    let mut pair = pair.started();
    if seed.is_multiple_of(3) {
        proxy::keep_cutting(&mut pair, seed, 3000..400_000);
    }
    let root = pair.old.clone();
    let change_some = |random: &mut Rng, count| (0..count).for_each(|_| _ = change(&root, random));
    change_some(&mut random, 120);
    for _ in 0..4 {
        if random.bool() {
            wait_for_ctime_to_age();
        }
        pair.order.pass.rehash = random.u8(..8) == 0;
        pair.next(false, Duration::ZERO);
        change_some(&mut random, 25);
        // Otherwise the next pass interrupts this one.
        if random.u8(..4) > 0 {
            let answer = pair.ask(PATIENCE);
            assert!(matches!(answer, Answer::Done { .. }), "{answer:?}");
            if random.u8(..5) == 0 {
                pair = pair.started();
            }
        }
        change_some(&mut random, 10);
    }
    let before = tree::describe(&root);
    let (_, digest) = pair.last();
    assert_eq!(tree::describe(&root), before);
    if has_exact_holes {
        assert_same_holes(&pair);
    }
    // New movers, with no ledger, must find nothing to send.
    let (tally, again) = pair.started().last();
    assert_eq!((tally.sent_bytes, again), (0, digest));
}

pub fn seeds() -> std::ops::Range<u64> {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("MOVER_FIRST_SEED", 0);
    first..first + number("MOVER_SEEDS", 4)
}

pub fn play_some_seeds() {
    seeds().for_each(|seed| play(Pair::prepare(), seed));
}

#[test]
fn a_tree_that_changes_during_warm_passes_is_copied_exactly() {
    unprivileged(play_some_seeds);
}
