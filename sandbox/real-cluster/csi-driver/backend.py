"""The storage behind the test driver. Each volume is a folder with a sparse file, in CSI_BACKEND."""

import json
import os
import shutil
import subprocess
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from drivers import DRIVERS, DriverError

ROOT = Path(os.environ["CSI_BACKEND"])
# Unlike ext4, XFS grows while mounted without CAP_SYS_RESOURCE, which many containers lack.
FILE_SYSTEM = "xfs"
ATTACHING = threading.Lock()


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise DriverError("Internal", f"{command[0]} failed: {result.stderr.strip()}")
    return result.stdout.strip()


@dataclass(frozen=True)
class Volume:
    handle: str
    driver: str
    block: bool
    topology: dict[str, str]
    parameters: dict[str, str]

    @staticmethod
    def find(handle: str) -> "Volume":
        try:
            return Volume(**json.loads((ROOT / handle / "volume.json").read_text()))
        except FileNotFoundError:
            raise DriverError("NotFound", f"volume {handle} does not exist") from None

    @property
    def disk(self) -> Path:
        return ROOT / self.handle / "disk"

    @property
    def attachment(self) -> Path:
        return ROOT / self.handle / "attached-to"

    def create(self, size: int) -> None:
        if refusal := self.parameters.get("refuseProvisioning"):
            raise DriverError("InvalidArgument", refusal)
        record = ROOT / self.handle / "volume.json"
        if record.exists():
            return
        record.parent.mkdir(exist_ok=True)
        self.disk.touch()
        os.truncate(self.disk, size)
        if not self.block:
            run(f"mkfs.{FILE_SYSTEM}", "-q", "-f", self.disk)
        record.write_text(json.dumps(asdict(self)))

    def expand(self, size: int) -> None:
        if refusal := self.parameters.get("refuseControllerExpansion"):
            raise DriverError("OutOfRange", refusal)
        os.truncate(self.disk, max(size, self.disk.stat().st_size))

    def attached_to(self) -> str | None:
        try:
            return str(self.attachment.readlink())
        except FileNotFoundError:
            return None

    def check_topology(self, node: str) -> None:
        if DRIVERS[self.driver].topology(node) != self.topology:
            raise DriverError("NotFound", f"volume {self.handle} is not accessible from {node}")

    def attach(self, node: str) -> None:
        self.check_topology(node)
        with ATTACHING:
            current = self.attached_to()
            if current == node:
                return
            if current:
                raise DriverError("FailedPrecondition", f"volume {self.handle} is attached to {current}")
            limit = DRIVERS[self.driver].attach_limit
            if limit and count_attached(self.driver, node) >= limit:
                raise DriverError("ResourceExhausted", f"{node} is at its attach limit of {limit}")
            self.attachment.symlink_to(node)

    def detach(self, node: str) -> None:
        with ATTACHING:
            if self.attached_to() == node:
                self.check_unstaged()
                self.attachment.unlink()

    def devices(self) -> list[str]:
        return run("losetup", "--associated", self.disk, "--noheadings", "--output", "NAME").split()

    def check_unstaged(self) -> None:
        if self.devices():
            raise DriverError("FailedPrecondition", f"volume {self.handle} is still in use")


def count_attached(driver: str, node: str) -> int:
    attached = (link.parent.name for link in ROOT.glob("*/attached-to") if str(link.readlink()) == node)
    return sum(Volume.find(handle).driver == driver for handle in attached)


def delete(handle: str) -> None:
    if (ROOT / handle).exists():
        Volume.find(handle).check_unstaged()
        shutil.rmtree(ROOT / handle)
