"""The fields that the test driver uses of CSI v1 and of the kubelet's plugin registration.

Each is annotated with its field number.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated


class NodeCall(IntEnum):
    STAGE_UNSTAGE_VOLUME = 1
    GET_VOLUME_STATS = 2
    EXPAND_VOLUME = 3


class PluginService(IntEnum):
    VOLUME_ACCESSIBILITY_CONSTRAINTS = 2


class Unit(IntEnum):
    BYTES = 1
    INODES = 2


@dataclass
class Empty:
    pass


@dataclass
class Registration:
    type: Annotated[str, 1]
    name: Annotated[str, 2]
    endpoint: Annotated[str, 3]
    supported_versions: Annotated[list[str], 4]


@dataclass
class RegistrationStatus:
    registered: Annotated[bool, 1] = False
    error: Annotated[str, 2] = ""


@dataclass
class PluginInfo:
    name: Annotated[str, 1] = ""
    vendor_version: Annotated[str, 2] = ""


@dataclass
class CapabilityType:
    type: Annotated[NodeCall | PluginService, 1]


@dataclass
class Capability:
    kind: Annotated[CapabilityType, 1]


@dataclass
class Capabilities:
    capabilities: Annotated[list[Capability], 1]


@dataclass
class MapEntry:
    key: Annotated[str, 1] = ""
    value: Annotated[str, 2] = ""


@dataclass
class Topology:
    segments: Annotated[list[MapEntry], 1]


@dataclass
class NodeInfo:
    node_id: Annotated[str, 1]
    max_volumes: Annotated[int | None, 2]
    topology: Annotated[Topology | None, 3]


@dataclass
class StageRequest:
    volume_id: Annotated[str, 1] = ""
    staging_path: Annotated[str, 3] = ""


@dataclass
class PublishRequest:
    volume_id: Annotated[str, 1] = ""
    staging_path: Annotated[str, 3] = ""
    target_path: Annotated[str, 4] = ""
    read_only: Annotated[bool, 6] = False


@dataclass
class PathRequest:
    """The requests to unstage, to unpublish and for statistics."""

    volume_id: Annotated[str, 1] = ""
    path: Annotated[str, 2] = ""


@dataclass
class ExpandRequest:
    volume_id: Annotated[str, 1] = ""
    staging_path: Annotated[str, 4] = ""


@dataclass
class Expanded:
    capacity: Annotated[int, 1] = 0


@dataclass
class Usage:
    available: Annotated[int, 1] = 0
    total: Annotated[int, 2] = 0
    used: Annotated[int, 3] = 0
    unit: Annotated[Unit, 4] = Unit.BYTES


@dataclass
class Stats:
    usage: Annotated[list[Usage], 1]
