//! Mounts and block devices, in a private mount namespace and on loop devices of the tests' own.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    io::{BufRead, BufReader},
    os::unix::fs::{FileExt, PermissionsExt, lchown},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tokio_util::sync::CancellationToken;

use super::{super::Checked, Error, Node, Removed, assert_refused, in_own_process, wipe};

/// Not a multiple of any step of the wipe.
const DISK_BYTES: usize = (9 << 20) + 512;

fn run(program: &str, arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(
        output.status.success(),
        "{program}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().into()
}

struct Mounted(PathBuf);

impl Mounted {
    fn bind(from: PathBuf, at: PathBuf) -> Self {
        run("mount", &[&"--bind", &from, &at]);
        Self(at)
    }

    fn new(kind: &str, source: impl AsRef<OsStr>, at: PathBuf) -> Self {
        run("mount", &[&"-t", &kind, &source, &at]);
        Self(at)
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        run("umount", &[&"--lazy", &self.0]);
    }
}

struct Loop(PathBuf);

impl Loop {
    fn over(file: &Path) -> Self {
        // Two at once would pick the same free device, and the loser would hold it open a while.
        Self(
            run(
                "flock",
                &[
                    &"/dev/loop-control",
                    &"losetup",
                    &"--find",
                    &"--show",
                    &file,
                ],
            )
            .into(),
        )
    }

    /// A disk full of data, linked from the discovery folder as `disks/ssd`.
    fn disk(node: &Node) -> Self {
        fs::write(node.path("outside/image"), vec![0xA5; DISK_BYTES]).unwrap();
        fs::set_permissions(node.path("disks"), Permissions::from_mode(0o755)).unwrap();
        let disk = Self::over(&node.path("outside/image"));
        node.link("disks/ssd", &disk.0);
        disk
    }
}

impl Drop for Loop {
    fn drop(&mut self) {
        run("losetup", &[&"--detach", &self.0]);
    }
}

fn with_private_mounts(test: impl FnOnce()) {
    in_own_process(&["unshare", "--mount", "--propagation=private"], test);
}

#[test]
#[ignore = "needs root"]
fn a_volume_that_is_a_mount_point_is_emptied_and_stays_mounted() {
    with_private_mounts(|| {
        let node = Node::new();
        node.write("disks/a/underneath", "x");
        let disk = Mounted::new("tmpfs", "tmpfs", node.path("disks/a"));
        // An admin's second view of the disk is no reason to refuse.
        let _view = Mounted::bind(node.path("disks/a"), node.make_folder("by-uuid/a"));
        node.write("disks/a/x/data", "x");
        assert_eq!(node.wipe("disks/a").unwrap().files, 1);
        node.assert_emptied("disks/a");
        drop(disk);
        assert!(node.path("disks/a/underneath").exists());
    });
}

#[test]
#[ignore = "needs root"]
fn a_nested_mount_is_refused_before_anything_is_removed() {
    with_private_mounts(|| {
        let node = Node::new();
        let _bind = Mounted::bind(node.path("outside"), node.make_folder("disks/a b\\/x/in"));
        assert_refused!(node.check("disks/a b\\"), Error::NestedMount(_));
        node.check("disks/a").unwrap();
    });
}

#[test]
#[ignore = "needs root"]
fn a_mount_that_appears_after_the_check_is_not_crossed() {
    with_private_mounts(|| {
        let node = Node::new();
        let target = node.check("disks/a").unwrap();
        let bind = Mounted::bind(node.path("outside"), node.make_folder("disks/a/x/in"));
        assert_refused!(wipe(target), Error::NestedMount(_));
        drop(bind);

        let target = node.check("disks/a").unwrap();
        node.write("disks/a/file", "");
        let _bind = Mounted::bind(node.path("outside/precious"), node.path("disks/a/file"));
        assert_refused!(wipe(target), Error::NestedMount(_));
        node.assert_outside_intact();
    });
}

#[test]
#[ignore = "needs root"]
fn a_bind_mount_does_not_hide_an_overlap() {
    with_private_mounts(|| {
        let node = Node::new();
        let _bind = Mounted::bind(
            node.make_folder("disks/a/inner"),
            node.make_folder("disks/b"),
        );
        assert_refused!(
            node.check_beside("disks/a", &["disks/b"]),
            Error::Overlap(_)
        );
        assert_refused!(
            node.check_beside("disks/b", &["disks/a"]),
            Error::Overlap(_)
        );
    });
}

#[test]
#[ignore = "needs root"]
fn a_volume_the_kubelet_still_mounts_is_refused() {
    with_private_mounts(|| {
        let node = Node::new();
        for (part, at) in [
            (
                "disks/a",
                "kubelet/pods/1234/volumes/kubernetes.io~local-volume/pv",
            ),
            ("disks/a/part", "kubelet/pods/1234/volume-subpaths/pv/db/0"),
        ] {
            let bind = Mounted::bind(node.make_folder(part), node.make_folder(at));
            assert_refused!(node.check("disks/a"), Error::Mounted(_));
            drop(bind);
            node.check("disks/a").unwrap();
        }
    });
}

#[test]
#[ignore = "needs root"]
fn a_volume_mounted_only_inside_a_container_is_refused() {
    with_private_mounts(|| {
        let node = Node::new();
        let script = "mount -t tmpfs tmpfs rootfs && mkdir rootfs/data rootfs/old \
            && mount --bind disks/a rootfs/data && pivot_root rootfs rootfs/old \
            && echo running && read -r _";
        node.make_folder("rootfs");
        let mut container = Command::new("unshare")
            .args(["--mount", "--propagation=private", "sh", "-c", script])
            .current_dir(node.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let said = BufReader::new(container.stdout.take().unwrap())
            .lines()
            .next();
        let while_running = node.check("disks/a");
        container.wait().unwrap();
        assert_eq!(said.unwrap().unwrap(), "running");
        assert_refused!(while_running, Error::Mounted(_));
        node.check("disks/a").unwrap();
    });
}

#[test]
#[ignore = "needs root"]
fn a_device_reads_back_as_zeroes_whether_or_not_it_can_discard() {
    with_private_mounts(|| {
        // A loop device discards only if the file system under it can punch holes.
        for backing in ["tmpfs", "ramfs"] {
            let node = Node::new();
            let _backing = Mounted::new(backing, backing, node.path("outside"));
            let disk = Loop::disk(&node);
            run("mkfs.ext4", &[&"-qF", &"-Enodiscard", &disk.0]);
            let removed = node.wipe("disks/ssd").unwrap();
            assert_eq!(
                removed,
                Removed {
                    files: 0,
                    bytes: DISK_BYTES as u64
                }
            );
            for view in [&disk.0, &node.path("outside/image")] {
                assert!(
                    fs::read(view).unwrap() == vec![0; DISK_BYTES],
                    "data left on {backing}"
                );
            }
            assert!(node.path("disks/ssd").is_symlink());
        }
    });
}

#[test]
#[ignore = "needs root"]
fn verification_notices_one_byte_at_the_very_end() {
    with_private_mounts(|| {
        let node = Node::new();
        let _disk = Loop::disk(&node);
        node.wipe("disks/ssd").unwrap();
        let image = File::options()
            .write(true)
            .open(node.path("outside/image"))
            .unwrap();
        image.write_all_at(&[1], DISK_BYTES as u64 - 1).unwrap();
        let Checked::Device(device) = node.check("disks/ssd").unwrap().checked else {
            panic!("a folder")
        };
        assert_refused!(
            device.verify(&CancellationToken::new()),
            Error::NotZeroed(_)
        );
    });
}

#[test]
#[ignore = "needs root"]
fn a_device_in_use_is_refused() {
    with_private_mounts(|| {
        let node = Node::new();
        let disk = Loop::disk(&node);
        run("mkfs.ext4", &[&"-qF", &disk.0]);
        let mounted = Mounted::new("ext4", &disk.0, node.make_folder("mnt"));
        assert_refused!(node.check("disks/ssd"), Error::DeviceInUse(_));
        drop(mounted);

        let open = File::open(&disk.0).unwrap();
        let mut reader = Command::new("cat")
            .stdin(Stdio::piped())
            .stderr(open)
            .spawn()
            .unwrap();
        let while_open = node.check_once("disks/ssd", &[]);
        reader.wait().unwrap();
        assert_refused!(while_open, Error::DeviceInUse(_));

        let map = format!(
            "kubelet/plugins/local/volumeDevices/{}/1234",
            node.volume_name()
        );
        node.write(&map, "");
        let _map = Mounted::bind(disk.0.clone(), node.path(&map));
        let _pin = Loop::over(&node.path(&map));
        let error = node.check("disks/ssd").unwrap_err().to_string();
        assert!(error.contains("the kubelet still maps it"), "{error}");
    });
}

#[test]
#[ignore = "needs root"]
fn a_link_that_someone_else_could_have_made_is_not_followed() {
    with_private_mounts(|| {
        let node = Node::new();
        let _disk = Loop::disk(&node);
        lchown(node.path("disks/ssd"), Some(1000), None).unwrap();
        assert_refused!(node.check("disks/ssd"), Error::UntrustedDevice(_));
        lchown(node.path("disks/ssd"), Some(0), None).unwrap();
        fs::set_permissions(node.path("disks"), Permissions::from_mode(0o1777)).unwrap();
        assert_refused!(node.check("disks/ssd"), Error::UntrustedDevice(_));
    });
}

#[test]
#[ignore = "needs root"]
fn two_links_to_one_device_overlap() {
    with_private_mounts(|| {
        let node = Node::new();
        let disk = Loop::disk(&node);
        node.link("disks/twin", &disk.0);
        assert_refused!(
            node.check_beside("disks/ssd", &["disks/twin"]),
            Error::Overlap(_)
        );
    });
}
