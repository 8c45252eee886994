"""The names that the test driver registers under.

Kubernetes records attaching, topology and attach limits for each name, so a StorageClass cannot set them.
"""

from dataclasses import dataclass
from typing import Literal

ZONES = {"node1": "zone-a", "node2": "zone-a", "node3": "zone-b", "node4": "zone-b"}


@dataclass(frozen=True)
class Driver:
    name: str
    attaches: bool
    scope: Literal["node", "zone", "cluster"]
    attach_limit: int | None = None

    def topology(self, node: str) -> dict[str, str]:
        """The labels of the nodes that can use a volume provisioned for this one."""
        if self.scope == "node":
            return {f"topology.{self.name}/node": node}
        if self.scope == "zone":
            return {"topology.kubernetes.io/zone": ZONES[node]}
        return {}


DRIVERS = {
    driver.name: driver
    for driver in (
        Driver("local.csi.example.com", attaches=False, scope="node"),
        Driver("zonal.csi.example.com", attaches=True, scope="zone"),
        Driver("network.csi.example.com", attaches=True, scope="cluster"),
        Driver("limited.csi.example.com", attaches=True, scope="node", attach_limit=1),
    )
}


class DriverError(Exception):
    """A failed CSI call. It prints as the sidecars quote it."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(f"rpc error: code = {code} desc = {description}")
        self.code = code
        self.description = description
