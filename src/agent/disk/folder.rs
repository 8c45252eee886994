//! Emptying a folder: in parallel, without recursion, and without leaving it.
//!
//! One walker lists folders depth first and hands their files, in batches, to helper threads; when
//! they are all busy it unlinks a batch itself. Every call names a single entry of a folder that is
//! already open, so no symlink is followed and no path is ever too long. Only the innermost few
//! folders stay open: the walker returns to the others through `..`, and checks that it arrived.
//! Memory therefore grows with depth, by a name a level, and not with the number of files.
//!
//! The walker does not wait for batches. A folder that is not empty yet when it should be removed
//! is left for the next pass. The wipe ends with a pass that finds nothing.

use std::{
    ffi::{CStr, CString, OsStr},
    mem,
    os::{fd::OwnedFd, unix::ffi::OsStrExt},
    sync::{
        Arc,
        mpsc::{self, SyncSender, TrySendError},
    },
    thread,
};

use parking_lot::Mutex;
use rustix::{
    fs::{self, AtFlags, Dev, Dir, FileType, Mode, OFlags, ResolveFlags, SeekFrom},
    io::Errno,
};
use tokio_util::sync::CancellationToken;

use super::{Error, Removed, path_to};

const OPEN_LEVELS: usize = 8;
const BATCH_FILES: usize = 4096;
/// Unlinking mostly waits for the device, so the number of cores is no guide.
const HELPERS: usize = 16;
const QUEUED_BATCHES: usize = 2;
/// Three passes are enough if nothing else writes. The rest allow for listings that skip entries.
const MAX_PASSES: usize = 32;
const LIST: OFlags = OFlags::RDONLY
    .union(OFlags::DIRECTORY)
    .union(OFlags::CLOEXEC);
const SAME_MOUNT: ResolveFlags = ResolveFlags::NO_XDEV.union(ResolveFlags::NO_SYMLINKS);

/// Removes everything in the folder, and leaves the folder itself with its owner and mode.
pub fn empty(top: &OwnedFd, stop: &CancellationToken, removed: &mut Removed) -> Result<(), Error> {
    let mode = fs::fstat(top).map_err(failed("inspect", c"."))?.st_mode;
    let unlocked = unlock(top, mode);
    let result = empty_unlocked(top, stop, removed);
    if unlocked {
        fs::chmod(path_to(top), Mode::from_raw_mode(mode))
            .map_err(failed("set the mode of", c"."))?;
    }
    result
}

fn empty_unlocked(
    top: &OwnedFd,
    stop: &CancellationToken,
    removed: &mut Removed,
) -> Result<(), Error> {
    for _ in 0..MAX_PASSES {
        let top = Level::enter(top, c".".into())?;
        let folder = top.folder()?;
        let pass = Pass {
            stop: stop.child_token(),
            outcome: Mutex::default(),
        };
        let found_any = pass.run(top);
        let outcome = pass.outcome.into_inner();
        removed.add(outcome.removed);
        if let Some(error) = outcome.error {
            return Err(error);
        }
        if !found_any {
            remove_attributes(&folder).map_err(failed("clear the attributes of", c"."))?;
            // A power cut must not bring back files that a receipt says are gone.
            return fs::fsync(&folder).map_err(failed("flush", c"."));
        }
    }
    Err(Error::Changing)
}

/// The top folder is not deleted. Its extended attributes could hold the previous tenant's data,
/// and its ACLs could give that tenant access to the next tenant's files.
fn remove_attributes(folder: &OwnedFd) -> Result<(), Errno> {
    let mut names = vec![0u8; 64 << 10];
    let length = match fs::flistxattr(folder, &mut names[..]) {
        Err(Errno::NOTSUP) => 0,
        other => other?,
    };
    (names[..length].split(|&byte| byte == 0))
        .filter(|name| name.starts_with(b"user.") || name.starts_with(b"system.posix_acl_"))
        .try_for_each(|name| fs::fremovexattr(folder, name))
}

/// Gives a read-only folder's owner full access, and returns whether the mode changed. If the
/// folder belongs to another user, the later call that needs the access reports the error.
fn unlock(folder: &OwnedFd, mode: u32) -> bool {
    let mode = Mode::from_raw_mode(mode);
    !mode.contains(Mode::RWXU) && fs::chmod(path_to(folder), mode | Mode::RWXU).is_ok()
}

fn failed(action: &'static str, name: &CStr) -> impl Fn(Errno) -> Error {
    move |errno| {
        let name = OsStr::from_bytes(name.to_bytes());
        match errno {
            Errno::XDEV | Errno::BUSY => Error::NestedMount(name.into()),
            Errno::NOENT | Errno::LOOP | Errno::NOTDIR | Errno::ISDIR => Error::Changing,
            other => Error::io(action, name, other),
        }
    }
}

/// A folder on the way from the top to where the walker is.
struct Level {
    name: CString,
    identity: (Dev, u64),
    /// Where the listing resumes after the folder is reopened.
    position: u64,
    open: Option<(Arc<OwnedFd>, Box<Dir>)>,
}

impl Level {
    fn enter(parent: &OwnedFd, name: CString) -> Result<Self, Error> {
        let resolve = SAME_MOUNT | ResolveFlags::BENEATH;
        let open = |flags| fs::openat2(parent, &name, flags, Mode::empty(), resolve);
        let opened = open(LIST).or_else(|errno| {
            if errno == Errno::ACCESS {
                unlock(&open(LIST | OFlags::PATH)?, 0);
            }
            open(LIST)
        });
        let folder = opened.map_err(failed("open", &name))?;
        let stat = fs::fstat(&folder).map_err(failed("inspect", &name))?;
        unlock(&folder, stat.st_mode);
        let mut level = Self {
            name,
            identity: (stat.st_dev, stat.st_ino),
            position: 0,
            open: None,
        };
        level.list(folder)?;
        Ok(level)
    }

    fn list(&mut self, folder: OwnedFd) -> Result<(), Error> {
        let listing = rustix::io::fcntl_dupfd_cloexec(&folder, 0).and_then(Dir::new);
        self.open = Some((
            Arc::new(folder),
            Box::new(listing.map_err(failed("list", &self.name))?),
        ));
        Ok(())
    }

    fn reopen_from(&mut self, child: &OwnedFd) -> Result<(), Error> {
        let reopen = || {
            let folder = fs::openat2(child, c"..", LIST, Mode::empty(), SAME_MOUNT)?;
            fs::seek(&folder, SeekFrom::Start(self.position))?;
            Ok((fs::fstat(&folder)?, folder))
        };
        let (stat, folder) = reopen().map_err(failed("return to", &self.name))?;
        if (stat.st_dev, stat.st_ino) != self.identity {
            return Err(Error::Changing);
        }
        self.list(folder)
    }

    fn folder(&self) -> Result<Arc<OwnedFd>, Error> {
        self.open
            .as_ref()
            .map(|(folder, _)| folder.clone())
            .ok_or(Error::Changing)
    }

    fn next(&mut self) -> Result<Option<Entry>, Error> {
        let (folder, listing) = self.open.as_mut().ok_or(Error::Changing)?;
        for entry in listing {
            let entry = entry.map_err(failed("list", &self.name))?;
            let name = entry.file_name();
            if name == c"." || name == c".." {
                continue;
            }
            self.position = entry.offset().cast_unsigned();
            let kind = match entry.file_type() {
                FileType::Unknown => fs::statat(&*folder, name, AtFlags::SYMLINK_NOFOLLOW)
                    .map(|stat| FileType::from_raw_mode(stat.st_mode))
                    .map_err(failed("inspect", name))?,
                known => known,
            };
            return Ok(Some(Entry {
                name: name.into(),
                inode: entry.ino(),
                is_folder: kind.is_dir(),
            }));
        }
        Ok(None)
    }
}

struct Entry {
    name: CString,
    inode: u64,
    is_folder: bool,
}

/// Files of one folder. The last batch also has the folder's parent and name, to remove the folder
/// itself.
struct Batch {
    folder: Arc<OwnedFd>,
    files: Vec<Entry>,
    then_remove: Option<(Arc<OwnedFd>, CString)>,
}

impl Batch {
    fn remove(mut self, stop: &CancellationToken, removed: &mut Removed) -> Result<(), Error> {
        // Listings come in hash order; inode order visits each block of the inode table once.
        self.files.sort_unstable_by_key(|file| file.inode);
        for some in self.files.chunks(64) {
            if stop.is_cancelled() {
                return Err(Error::Stopped);
            }
            for Entry { name, .. } in some {
                let unlinked =
                    fs::statat(&self.folder, name, AtFlags::SYMLINK_NOFOLLOW).and_then(|stat| {
                        fs::unlinkat(&self.folder, name, AtFlags::empty()).map(|()| stat)
                    });
                match unlinked {
                    Ok(stat) => removed.add(Removed {
                        files: 1,
                        bytes: stat.st_size.cast_unsigned(),
                    }),
                    Err(Errno::NOENT) => {}
                    Err(errno) => return Err(failed("remove", name)(errno)),
                }
            }
        }
        let Some((parent, name)) = self.then_remove else {
            return Ok(());
        };
        match fs::unlinkat(parent, &name, AtFlags::REMOVEDIR) {
            Ok(()) | Err(Errno::NOTEMPTY | Errno::EXIST | Errno::NOENT) => Ok(()),
            Err(errno) => Err(failed("remove", &name)(errno)),
        }
    }
}

/// One walk over the whole tree. The first error stops every thread.
struct Pass {
    stop: CancellationToken,
    outcome: Mutex<Outcome>,
}

#[derive(Default)]
struct Outcome {
    removed: Removed,
    error: Option<Error>,
}

impl Pass {
    /// Returns whether the walk found anything.
    fn run(&self, top: Level) -> bool {
        let (sender, receiver) = mpsc::sync_channel(QUEUED_BATCHES);
        let receiver = Mutex::new(receiver);
        let next = || receiver.lock().recv().ok();
        thread::scope(|scope| {
            for _ in 0..HELPERS {
                let helper = thread::Builder::new().name("wipe".into());
                let help = || std::iter::from_fn(next).for_each(|batch| self.remove(batch));
                if let Err(error) = helper.spawn_scoped(scope, help) {
                    self.fail(Error::io("start a thread to empty", ".", error));
                }
            }
            self.walk(top, sender)
                .map_err(|error| self.fail(error))
                .unwrap_or(true)
        })
    }

    fn walk(&self, mut here: Level, helpers: SyncSender<Batch>) -> Result<bool, Error> {
        let submit = |folder, files: &mut Vec<Entry>, then_remove| {
            let batch = Batch {
                folder,
                files: mem::take(files),
                then_remove,
            };
            // Remove empty folders in order on this thread, so that one pass removes a whole empty
            // tree.
            if batch.files.is_empty() {
                self.remove(batch);
            } else if let Err(TrySendError::Full(batch)) = helpers.try_send(batch) {
                self.remove(batch);
            }
        };
        let mut above: Vec<Level> = Vec::new();
        let mut files = Vec::new();
        let mut found_any = false;
        while !self.stop.is_cancelled() {
            let folder = here.folder()?;
            let entry = here.next()?;
            found_any |= entry.is_some();
            match entry {
                Some(entry) if entry.is_folder => {
                    let child = Level::enter(&folder, entry.name)?;
                    submit(folder, &mut files, None);
                    above.push(mem::replace(&mut here, child));
                    if let Some(far) = above.iter_mut().nth_back(OPEN_LEVELS) {
                        far.open = None;
                    }
                }
                Some(file) => {
                    files.push(file);
                    if files.len() == BATCH_FILES {
                        submit(folder, &mut files, None);
                    }
                }
                None => {
                    let Some(mut parent) = above.pop() else {
                        submit(folder, &mut files, None);
                        return Ok(found_any);
                    };
                    if parent.open.is_none() {
                        parent.reopen_from(&folder)?;
                    }
                    let done = mem::replace(&mut here, parent);
                    submit(folder, &mut files, Some((here.folder()?, done.name)));
                }
            }
        }
        Err(Error::Stopped)
    }

    fn remove(&self, batch: Batch) {
        let mut removed = Removed::default();
        let result = batch.remove(&self.stop, &mut removed);
        self.outcome.lock().removed.add(removed);
        if let Err(error) = result {
            self.fail(error);
        }
    }

    fn fail(&self, error: Error) {
        self.outcome.lock().error.get_or_insert(error);
        self.stop.cancel();
    }
}
