//! A loop device over one file that FUSE serves. It can refuse or hold the writes of `MARKED`, or refuse
//! its reads.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, mpsc};
use std::time::UNIX_EPOCH;

use fuser::{
    Errno, FileAttr, FileHandle, FileType, Filesystem, FopenFlags, INodeNo, InitFlags,
    KernelConfig, LockOwner, OpenFlags, ReplyAttr, ReplyData, ReplyOpen, ReplyWrite, Request,
    Session, WriteFlags,
};
use parking_lot::{Condvar, Mutex};

use super::*;

pub static MARKED: Page = Page([0xa7; 4096]);
/// The smallest size that `mkfs.xfs` accepts.
const SIZE: u64 = 300 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    Refuse,
    Hold,
    RefuseReads,
}

#[derive(Default)]
struct Control {
    fault: Mutex<Fault>,
    changed: Condvar,
    affected: AtomicUsize,
}

impl Control {
    fn set(&self, fault: Fault) {
        *self.fault.lock() = fault;
        self.changed.notify_all();
    }
}

pub struct FaultyDisk {
    pub device: Loop,
    control: Arc<Control>,
    _mount: CleanUp,
}

/// The disk recovers when this is dropped.
pub struct Outage<'a>(&'a Control);

impl FaultyDisk {
    pub fn new(folder: &Path) -> Self {
        let (path, control) = (folder.join("disk"), Arc::<Control>::default());
        let (mounted, has_mounted) = mpsc::channel();
        let (mount_point, shared) = (path.clone(), control.clone());
        std::thread::spawn(move || {
            // With descriptors of its own, /dev/fuse is closed when the process is killed.
            // Otherwise a thread that waits for this disk would keep it open, and wait for ever.
            // SAFETY: this thread and those it starts use no descriptor that was opened before.
            let result = unsafe { libc::close_range(3, !0, libc::CLOSE_RANGE_UNSHARE as i32) };
            assert_eq!(result, 0);
            let mut options = File::options();
            let image = options.read(true).write(true).create_new(true);
            let image = Arc::new(image.open(&mount_point).unwrap());
            image.set_len(SIZE).unwrap();
            let control = shared;
            let session = Session::new(Server { image, control }, mount_point, &Default::default());
            let session = session.expect("this test needs /dev/fuse");
            mounted.send(()).unwrap();
            session.run().ok();
        });
        has_mounted.recv().unwrap();
        // Force ends the server, although the movers still have the device open.
        let _mount = CleanUp("umount --force --lazy", path.clone());
        Self {
            // With direct I/O, other requests go on while one is held.
            device: Loop::with_options(&path, "--direct-io=on"),
            control,
            _mount,
        }
    }

    pub fn start(&self, fault: Fault) -> Outage<'_> {
        self.control.affected.store(0, Relaxed);
        self.control.set(fault);
        Outage(&self.control)
    }
}

impl Outage<'_> {
    #[track_caller]
    pub fn wait_for_a_request(&self) {
        until(|| self.0.affected.load(Relaxed) > 0);
    }
}

impl Drop for Outage<'_> {
    fn drop(&mut self) {
        self.0.set(Fault::None);
    }
}

fn is_marked(data: &[u8]) -> bool {
    data.chunks(512).any(|sector| *sector == MARKED.0[..512])
}

struct Server {
    image: Arc<File>,
    control: Arc<Control>,
}

impl Filesystem for Server {
    fn init(&mut self, _: &Request, config: &mut KernelConfig) -> std::io::Result<()> {
        config.add_capabilities(InitFlags::FUSE_ASYNC_DIO).unwrap();
        Ok(())
    }

    fn getattr(&self, _: &Request, ino: INodeNo, _: Option<FileHandle>, reply: ReplyAttr) {
        let attributes = FileAttr {
            ino,
            size: SIZE,
            blocks: SIZE / 512,
            atime: UNIX_EPOCH,
            mtime: UNIX_EPOCH,
            ctime: UNIX_EPOCH,
            crtime: UNIX_EPOCH,
            kind: FileType::RegularFile,
            perm: 0o600,
            nlink: 1,
            uid: 0,
            gid: 0,
            rdev: 0,
            flags: 0,
            blksize: 512,
        };
        reply.attr(&PATIENCE, &attributes);
    }

    fn open(&self, _: &Request, _: INodeNo, _: OpenFlags, _: bool, reply: ReplyOpen) {
        reply.opened(FileHandle(0), FopenFlags::FOPEN_DIRECT_IO);
    }

    fn read(
        &self,
        _: &Request,
        _: INodeNo,
        _: FileHandle,
        offset: u64,
        size: u32,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyData,
    ) {
        let mut data = vec![0; size as usize];
        let length = self.image.read_at(&mut data, offset).unwrap();
        match is_marked(&data) && *self.control.fault.lock() == Fault::RefuseReads {
            true => {
                self.control.affected.fetch_add(1, Relaxed);
                reply.error(Errno::EIO)
            }
            false => reply.data(&data[..length]),
        }
    }

    fn write(
        &self,
        _: &Request,
        _: INodeNo,
        _: FileHandle,
        offset: u64,
        data: &[u8],
        _: WriteFlags,
        _: OpenFlags,
        _: Option<LockOwner>,
        reply: ReplyWrite,
    ) {
        let fault = match is_marked(data) {
            true => *self.control.fault.lock(),
            false => Fault::None,
        };
        let (image, control, data) = (self.image.clone(), self.control.clone(), data.to_vec());
        let complete = move |reply: ReplyWrite| {
            image.write_all_at(&data, offset).unwrap();
            reply.written(data.len() as u32);
        };
        match fault {
            Fault::None | Fault::RefuseReads => return complete(reply),
            Fault::Refuse => reply.error(Errno::EIO),
            Fault::Hold => drop(std::thread::spawn(move || {
                let is_held = |fault: &mut Fault| *fault == Fault::Hold;
                (control.changed).wait_while(&mut control.fault.lock(), is_held);
                complete(reply);
            })),
        }
        self.control.affected.fetch_add(1, Relaxed);
    }
}
