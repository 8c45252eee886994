"""The CSI node service: loop devices and mounts, in the mount namespace of one kubelet."""

import os
import threading
from collections import defaultdict
from pathlib import Path

from backend import FILE_SYSTEM, Volume, run
from drivers import Driver, DriverError
from messages import (
    Capabilities,
    Capability,
    CapabilityType,
    Empty,
    Expanded,
    ExpandRequest,
    MapEntry,
    NodeCall,
    NodeInfo,
    PathRequest,
    PublishRequest,
    StageRequest,
    Stats,
    Topology,
    Unit,
    Usage,
)


def is_mounted(path: str) -> bool:
    # os.path.ismount misses bind mounts.
    return any(line.split()[4] == path for line in Path("/proc/self/mountinfo").read_text().splitlines())


def unmount(path: str) -> None:
    if is_mounted(path):
        run("umount", path)


def device_of(volume: Volume) -> str:
    devices = volume.devices()
    if not devices:
        raise DriverError("FailedPrecondition", f"volume {volume.handle} is not staged")
    return devices[0]


class NodeService:
    def __init__(self, driver: Driver, node: str) -> None:
        self.driver = driver
        self.node = node
        self.targets: dict[str, set[str]] = defaultdict(set)
        # The kubelet publishes one volume for several pods at once.
        self.publishing = threading.Lock()

    def get_info(self, _: Empty) -> NodeInfo:
        segments = [MapEntry(key, value) for key, value in self.driver.topology(self.node).items()]
        return NodeInfo(self.node, self.driver.attach_limit, Topology(segments) if segments else None)

    def get_capabilities(self, _: Empty) -> Capabilities:
        return Capabilities([Capability(CapabilityType(call)) for call in NodeCall])

    def stage(self, request: StageRequest) -> Empty:
        volume = Volume.find(request.volume_id)
        volume.check_topology(self.node)
        if self.driver.attaches and volume.attached_to() != self.node:
            raise DriverError("FailedPrecondition", f"volume {volume.handle} is not attached to {self.node}")
        device = run("losetup", "--find", "--show", "--nooverlap", volume.disk)
        if not volume.block and not is_mounted(request.staging_path):
            run("mount", "--types", FILE_SYSTEM, device, request.staging_path)
        return Empty()

    def unstage(self, request: PathRequest) -> Empty:
        unmount(request.path)
        for device in Volume.find(request.volume_id).devices():
            run("losetup", "--detach", device)
        return Empty()

    def publish(self, request: PublishRequest) -> Empty:
        volume = Volume.find(request.volume_id)
        target = Path(request.target_path)
        with self.publishing:
            if is_mounted(request.target_path):
                return Empty()
            if self.targets[volume.handle] and (refusal := volume.parameters.get("refuseSecondMount")):
                raise DriverError("Internal", refusal)
            if volume.block:
                source = device_of(volume)
                target.touch()
            elif is_mounted(request.staging_path):
                source = request.staging_path
                target.mkdir(exist_ok=True)
            else:
                raise DriverError("FailedPrecondition", f"volume {volume.handle} is not staged")
            run("mount", "--bind", "--options", "ro" if request.read_only else "rw", source, target)
            self.targets[volume.handle].add(request.target_path)
        return Empty()

    def unpublish(self, request: PathRequest) -> Empty:
        target = Path(request.path)
        with self.publishing:
            unmount(request.path)
            self.targets[request.volume_id].discard(request.path)
        if target.is_dir():
            target.rmdir()
        else:
            target.unlink(missing_ok=True)
        return Empty()

    def expand(self, request: ExpandRequest) -> Expanded:
        volume = Volume.find(request.volume_id)
        if refusal := volume.parameters.get("refuseNodeExpansion"):
            raise DriverError("Internal", refusal)
        run("losetup", "--set-capacity", device_of(volume))
        if not volume.block:
            run("xfs_growfs", request.staging_path)
        return Expanded(volume.disk.stat().st_size)

    def get_stats(self, request: PathRequest) -> Stats:
        volume = Volume.find(request.volume_id)
        if volume.block:
            return Stats([Usage(total=volume.disk.stat().st_size)])
        if not is_mounted(request.path):
            raise DriverError("NotFound", f"volume {volume.handle} is not mounted at {request.path}")
        stat = os.statvfs(request.path)
        blocks = (stat.f_bavail, stat.f_blocks, stat.f_blocks - stat.f_bfree)
        available, total, used = (count * stat.f_frsize for count in blocks)
        inodes = Usage(stat.f_favail, stat.f_files, stat.f_files - stat.f_ffree, Unit.INODES)
        return Stats([Usage(available, total, used), inodes])
