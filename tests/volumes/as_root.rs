//! The agent over real disks: loop devices that are mounted, unmounted and renumbered.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use reseat_sandbox::process::Ran;

use super::agent::*;
use super::*;
use crate::hand_over::ask;

const DEVICE_BYTES: usize = 6 << 20;

/// A loop device, detached at the end.
struct Loop(String);

impl Loop {
    fn over(image: &Path) -> Self {
        // Two at once would pick the same free device.
        let arguments = ["/dev/loop-control", "losetup", "--find", "--show"];
        let attach = Ran::from(Command::new("flock").args(arguments).arg(image));
        Self(attach.ok().trim().into())
    }

    fn full_of_data(host: &Host, image: &str) -> Self {
        host.write(image, &"secret".repeat(DEVICE_BYTES / 6));
        Self::over(&host.path(image))
    }

    fn formatted(host: &Host, image: &str, file_system: &str) -> Self {
        let file = fs::File::create(host.path(image)).unwrap();
        file.set_len(320 << 20).unwrap();
        let mut mkfs = Command::new(format!("mkfs.{file_system}"));
        Ran::from(mkfs.arg("-q").arg(host.path(image))).ok();
        Self::over(&host.path(image))
    }

    fn mount(&self, host: &Host) -> Mounted {
        let point = host.path("disks/a");
        fs::create_dir_all(&point).unwrap();
        Ran::from(Command::new("mount").arg(&self.0).arg(&point)).ok();
        Mounted(point)
    }

    /// Makes `disks/ssd` lead to it.
    fn link(&self, host: &Host) {
        fs::set_permissions(host.path("disks"), PermissionsExt::from_mode(0o755)).unwrap();
        symlink(&self.0, host.path("link")).unwrap();
        fs::rename(host.path("link"), host.path("disks/ssd")).unwrap();
    }
}

impl Drop for Loop {
    fn drop(&mut self) {
        Ran::from(Command::new("losetup").args(["--detach", &self.0]));
    }
}

struct Mounted(PathBuf);

impl Drop for Mounted {
    fn drop(&mut self) {
        Ran::from(Command::new("umount").arg("--lazy").arg(&self.0));
    }
}

fn block_volume(t: &Fixture, host: &Host) -> Value {
    let pv = host.volume_at("ssd", &class(t, "wipe"), "disks/ssd");
    pv.with_spec(json!({"volumeMode": "Block"}))
}

fn is_zeroed(image: &Path) -> bool {
    fs::read(image).unwrap() == vec![0; DEVICE_BYTES]
}

#[test]
#[ignore = "needs root"]
fn a_disk_that_was_unmounted_before_the_agent_saw_it_is_wiped_only_once_it_is_back() {
    let t = fixture();
    let host = Host::of(&t);
    let device = Loop::formatted(&host, "image", "ext4");
    let mounted = device.mount(&host);
    let pv = t.create(host.volume("a", &class(&t, "wipe")));
    bind(&t, "data", &pv);
    drop(mounted);
    let _agent = host.start_agent();

    t.delete(CLAIM, "data");

    await_unconfirmed_disk(&t, &pv);
    let _mounted = device.mount(&host);
    await_volume(&t, pv.name(), "Available");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
#[ignore = "needs root"]
fn a_disk_is_told_from_its_mount_point_and_from_another_disk_whatever_its_device_number() {
    for file_system in ["ext4", "xfs", "btrfs"] {
        let t = fixture();
        let host = Host::of(&t);
        let [device, other] =
            ["image", "other"].map(|image| Loop::formatted(&host, image, file_system));
        let mounted = device.mount(&host);
        let agent = host.start_agent();
        let pv = t.create(host.volume("a", &class(&t, "wipe")));
        let pvc = bind(&t, "data", &pv);
        await_disk_on_record(&t, &pv);
        // After a reboot the disk is not mounted, and the pod writes to the bare mount point.
        drop((agent, mounted));
        host.write("disks/a/data", "secret");
        let _agent = host.start_agent();

        t.delete(CLAIM, "data");

        let first_doubt = await_unconfirmed_disk(&t, &pv);
        assert_intact(&pv);
        let mounted = other.mount(&host);
        eventually("the agent has seen the other disk", || {
            await_unconfirmed_disk(&t, &pv) != first_doubt
        });
        drop(mounted);

        let renumbered = Loop::over(&host.path("image"));
        let _mounted = renumbered.mount(&host);
        assert_eq!(await_receipt(&t, pv.name(), pvc.uid())["files"], 1);
        assert!(is_empty(folder_of(&pv)));
    }
}

#[test]
#[ignore = "needs root"]
fn a_wipe_that_was_cut_short_is_not_finished_on_the_bare_mount_point() {
    let t = fixture();
    let host = Host::of(&t);
    let device = Loop::formatted(&host, "image", "ext4");
    let mounted = device.mount(&host);
    let pv = host.volume("a", &class(&t, "wipe"));
    let chattr = |flag| {
        Ran::from(
            Command::new("chattr")
                .arg(flag)
                .arg(host.path("disks/a/data")),
        )
    };
    chattr("+i").ok();
    let pv = t.create(orphaned(&t, pv));
    let agent = host.start_agent();
    await_refusal(&t, &pv, "cannot remove");
    drop(agent);
    chattr("-i").ok();
    drop(mounted);
    host.write("disks/a/stray", "x");

    let _agent = host.start_agent();

    t.until(VOLUME, pv.name(), "is judged again", |pv| {
        !pv.annotation(WIPE_ERROR).unwrap_or("").contains("remove")
    });
    await_unconfirmed_disk(&t, &pv);
    let _mounted = device.mount(&host);
    await_volume(&t, pv.name(), "Available");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
#[ignore = "needs root"]
fn a_replacement_in_place_waits_for_an_unmounted_disk() {
    let t = fixture();
    let (host, class) = (Host::of(&t), class(&t, "wipe"));
    let device = Loop::formatted(&host, "image", "ext4");
    let mounted = device.mount(&host);
    let pv = t.create(host.volume("a", &class));
    single_replica(&t, &class, json!({}));
    drop(mounted);
    let _agent = host.start_agent();

    let operation = ask(&t, "replace db-0 --in-place");

    await_unconfirmed_disk(&t, &pv);
    let _mounted = device.mount(&host);
    t.await_phase(&operation, "Succeeded");
    assert!(is_empty(folder_of(&pv)));
}

#[test]
#[ignore = "needs root"]
fn a_block_volume_in_a_discovery_folder_is_zeroed_and_offered() {
    let t = fixture();
    let host = Host::of(&t);
    let _agent = host.start_agent();
    let device = Loop::full_of_data(&host, "image");
    device.link(&host);

    let pvc = use_once(&t, block_volume(&t, &host));

    let receipt = await_receipt(&t, pvc.volume(), pvc.uid());
    assert_eq!(receipt["bytes"], DEVICE_BYTES);
    assert!(is_zeroed(&host.path("image")));
    await_volume(&t, pvc.volume(), "Available");
}

#[test]
#[ignore = "needs root"]
fn a_link_that_now_leads_to_another_device_zeroes_nothing() {
    let t = fixture();
    let host = Host::of(&t);
    let [device, other] = ["image", "other"].map(|image| Loop::full_of_data(&host, image));
    device.link(&host);
    let _agent = host.start_agent();
    let pv = t.create(block_volume(&t, &host));
    bind(&t, "data", &pv);
    await_disk_on_record(&t, &pv);
    other.link(&host);

    t.delete(CLAIM, "data");

    await_unconfirmed_disk(&t, &pv);
    let renumbered = Loop::over(&host.path("image"));
    renumbered.link(&host);
    await_volume(&t, pv.name(), "Available");
    assert!(is_zeroed(&host.path("image")) && !is_zeroed(&host.path("other")));
}
