"""Serves the test driver to the kubelet of one node, with a socket for each of the driver's names.

Usage: node_plugin.py NODE
"""

import logging
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
from drivers import DRIVERS, Driver, DriverError
from messages import (
    Capabilities,
    Capability,
    CapabilityType,
    Empty,
    ExpandRequest,
    PathRequest,
    PluginInfo,
    PluginService,
    PublishRequest,
    Registration,
    RegistrationStatus,
    StageRequest,
)
from node_service import NodeService
from wire import Message, decode, encode

CODES = {code.name.title().replace("_", ""): code for code in grpc.StatusCode}
log = logging.getLogger(__name__)


def method(kind: type[Message], call: Callable[[Message], object]) -> "grpc.RpcMethodHandler[bytes, bytes]":
    def handle(data: bytes, context: grpc.ServicerContext) -> bytes:
        request = decode(kind, data)
        if not isinstance(request, Empty):
            log.info("%s %s", call.__name__, request)
        try:
            return encode(call(request))
        except DriverError as error:
            log.warning("%s: %s", call.__name__, error)
            context.abort(CODES[error.code], error.description)

    return grpc.unary_unary_rpc_method_handler(handle)


def serve(driver: Driver, node: str) -> grpc.Server:
    socket = f"/var/lib/kubelet/plugins_registry/{driver.name}.sock"
    service = NodeService(driver, node)
    constraints = Capability(CapabilityType(PluginService.VOLUME_ACCESSIBILITY_CONSTRAINTS))

    def report_registration(status: RegistrationStatus) -> Empty:
        # driver.sh waits for this line.
        log.info("%s %s", driver.name, "is registered" if status.registered else "was refused")
        return Empty()

    services = {
        "pluginregistration.Registration": {
            "GetInfo": method(Empty, lambda _: Registration("CSIPlugin", driver.name, socket, ["1.0.0"])),
            "NotifyRegistrationStatus": method(RegistrationStatus, report_registration),
        },
        "csi.v1.Identity": {
            "GetPluginInfo": method(Empty, lambda _: PluginInfo(driver.name, "test")),
            "GetPluginCapabilities": method(Empty, lambda _: Capabilities([constraints] if driver.topology(node) else [])),
            "Probe": method(Empty, lambda _: Empty()),
        },
        "csi.v1.Node": {
            "NodeGetInfo": method(Empty, service.get_info),
            "NodeGetCapabilities": method(Empty, service.get_capabilities),
            "NodeStageVolume": method(StageRequest, service.stage),
            "NodeUnstageVolume": method(PathRequest, service.unstage),
            "NodePublishVolume": method(PublishRequest, service.publish),
            "NodeUnpublishVolume": method(PathRequest, service.unpublish),
            "NodeExpandVolume": method(ExpandRequest, service.expand),
            "NodeGetVolumeStats": method(PathRequest, service.get_stats),
        },
    }
    handlers = [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()]
    server = grpc.server(ThreadPoolExecutor(8), handlers)
    server.add_insecure_port(f"unix://{socket}")
    server.start()
    return server


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    # A server stops when it is garbage-collected.
    servers = [serve(driver, sys.argv[1]) for driver in DRIVERS.values()]
    threading.Event().wait()
