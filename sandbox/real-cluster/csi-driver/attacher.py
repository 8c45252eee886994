"""Attaches and detaches volumes, with the status and finalizers of external-attacher."""

import time

import kube
from backend import Volume
from drivers import DRIVERS, DriverError
from kube import Object

NODE_ID = "csi.alpha.kubernetes.io/node-id"


def finalizer_of(driver: str) -> str:
    return "external-attacher/" + driver.replace(".", "-")


def attachments_of(pv: Object) -> list[Object]:
    source = {"persistentVolumeName": pv["metadata"]["name"]}
    return [attachment for attachment in kube.list_all("VolumeAttachment") if attachment["spec"]["source"] == source]


def attach_or_detach(attachment: Object) -> None:
    driver = attachment["spec"]["attacher"]
    if driver not in DRIVERS:
        return
    if kube.is_deleting(attachment):
        if finalizer_of(driver) in kube.finalizers(attachment):
            detach(attachment)
    elif not attachment["status"]["attached"]:
        attach(attachment)


def attach(attachment: Object) -> None:
    node, finalizer = attachment["spec"]["nodeName"], finalizer_of(attachment["spec"]["attacher"])
    if finalizer not in kube.finalizers(attachment):
        # This change brings the VolumeAttachment here again.
        finalizers = [*kube.finalizers(attachment), finalizer]
        kube.patch(attachment, {"metadata": {"finalizers": finalizers, "annotations": {NODE_ID: node}}})
        return
    pv = kube.get("PersistentVolume", attachment["spec"]["source"]["persistentVolumeName"])
    try:
        if kube.is_deleting(pv):
            raise DriverError("FailedPrecondition", f"PersistentVolume {pv['metadata']['name']} is being deleted")
        kube.add_finalizer(pv, finalizer)
        volume_after_delay(pv).attach(node)
    except DriverError as error:
        report(attachment, "attachError", error)
        raise
    kube.patch_status(attachment, {"attached": True, "attachError": None})


def detach(attachment: Object) -> None:
    pv = kube.get("PersistentVolume", attachment["spec"]["source"]["persistentVolumeName"])
    try:
        volume_after_delay(pv).detach(attachment["spec"]["nodeName"])
    except DriverError as error:
        if error.code != "NotFound":
            report(attachment, "detachError", error)
            raise
    detached = kube.patch_status(attachment, {"attached": False, "detachError": None})
    kube.remove_finalizer(detached, finalizer_of(attachment["spec"]["attacher"]))


def volume_after_delay(pv: Object) -> Volume:
    volume = Volume.find(pv["spec"]["csi"]["volumeHandle"])
    time.sleep(float(volume.parameters.get("attachSeconds", 0)))
    return volume


def report(attachment: Object, field: str, error: DriverError) -> None:
    # Writing the same error again would be a change, and so defeat the backoff.
    if attachment["status"].get(field, {}).get("message") != str(error):
        kube.patch_status(attachment, {field: {"time": kube.now(), "message": str(error)}})


def release_deleted_pv(pv: Object) -> None:
    driver = pv["spec"].get("csi", {}).get("driver")
    if driver in DRIVERS and kube.is_deleting(pv) and finalizer_of(driver) in kube.finalizers(pv):
        if attachments_of(pv):
            raise DriverError("FailedPrecondition", "it is still attached")
        kube.remove_finalizer(pv, finalizer_of(driver))
