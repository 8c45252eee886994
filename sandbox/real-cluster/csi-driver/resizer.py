"""The controller's step of an expansion, with the PVC status and Events of external-resizer.

The kubelet takes the second step, and records its outcome by itself.
"""

import kube
from backend import Volume
from drivers import DRIVERS, DriverError
from kube import Object
from quantity import round_up, to_bytes

PRE_RESIZE_CAPACITY = "volume.alpha.kubernetes.io/pre-resize-capacity"
IN_PROGRESS = "ControllerResizeInProgress"
INFEASIBLE = "ControllerResizeInfeasible"


def resize(pvc: Object) -> None:
    status = pvc["status"]
    if status.get("phase") != "Bound":
        return
    pv = kube.find("PersistentVolume", pvc["spec"]["volumeName"])
    if not pv or pv["spec"].get("csi", {}).get("driver") not in DRIVERS:
        return
    if pv["spec"].get("claimRef", {}).get("uid") != pvc["metadata"]["uid"]:
        return
    wanted = pvc["spec"]["resources"]["requests"]["storage"]
    state = status.get("allocatedResourceStatuses", {}).get("storage")
    if to_bytes(wanted) <= to_bytes(status["capacity"]["storage"]):
        if kube.annotation(pv, PRE_RESIZE_CAPACITY):
            kube.patch(pv, {"metadata": {"annotations": {PRE_RESIZE_CAPACITY: None}}})
    elif state in (None, IN_PROGRESS) or (state == INFEASIBLE and status["allocatedResources"]["storage"] != wanted):
        expand(pvc, pv, wanted)


def condition(kind: str, message: str | None = None) -> Object:
    return {"type": kind, "status": "True", "lastTransitionTime": kube.now(), "message": message}


def set_state(pvc: Object, state: str, wanted: str, conditions: list[Object]) -> Object:
    allocation = {"allocatedResources": {"storage": wanted}, "allocatedResourceStatuses": {"storage": state}}
    return kube.patch_status(pvc, allocation | {"conditions": conditions})


def expand(pvc: Object, pv: Object, wanted: str) -> None:
    name, source = pv["metadata"]["name"], pv["spec"]["csi"]
    component = f"external-resizer {source['driver']}"
    size = round_up(wanted)
    resizing = condition("Resizing")
    pvc = set_state(pvc, IN_PROGRESS, wanted, [resizing])
    kube.record_event(pvc, component, "Normal", "Resizing", f"resizing volume {name}")
    try:
        Volume.find(source["volumeHandle"]).expand(to_bytes(size))
    except DriverError as error:
        set_state(pvc, INFEASIBLE, wanted, [resizing, condition("ControllerResizeError", f"failed to expand pvc with {error}")])
        message = f'resize volume "{name}" by resizer "{source["driver"]}" failed: {error}'
        kube.record_event(pvc, component, "Warning", "VolumeResizeFailed", message)
        return
    annotations = {PRE_RESIZE_CAPACITY: pvc["status"]["capacity"]["storage"]}
    kube.patch(pv, {"metadata": {"annotations": annotations}, "spec": {"capacity": {"storage": size}}})
    message = "the file system is yet to be expanded on the node"
    set_state(pvc, "NodeResizePending", wanted, [resizing, condition("FileSystemResizePending", message)])
    kube.record_event(pvc, component, "Normal", "FileSystemResizeRequired", message)
