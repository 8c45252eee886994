"""Creates and deletes volumes, with the PV fields, finalizer and Events of external-provisioner."""

import backend
import kube
from attacher import attachments_of
from backend import FILE_SYSTEM, Volume
from drivers import DRIVERS, ZONES, Driver, DriverError
from kube import Object
from quantity import round_up, to_bytes

FINALIZER = "external-provisioner.volume.kubernetes.io/finalizer"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


def provision(pvc: Object) -> None:
    driver = DRIVERS.get(kube.annotation(pvc, "volume.kubernetes.io/storage-provisioner") or "")
    if not driver or pvc["spec"].get("volumeName") or kube.is_deleting(pvc):
        return
    storage_class = kube.get("StorageClass", pvc["spec"]["storageClassName"])
    node = kube.annotation(pvc, "volume.kubernetes.io/selected-node")
    if not node and storage_class["volumeBindingMode"] == "WaitForFirstConsumer":
        return
    if not kube.find("PersistentVolume", volume_name(pvc)):
        # With no selected node the driver chooses. It always chooses the same, so that no test passes by chance.
        create_volume(pvc, storage_class, driver, node or min(ZONES))


def volume_name(pvc: Object) -> str:
    return f"pvc-{pvc['metadata']['uid']}"


def create_volume(pvc: Object, storage_class: Object, driver: Driver, node: str) -> None:
    namespace, name = pvc["metadata"]["namespace"], volume_name(pvc)
    size = round_up(pvc["spec"]["resources"]["requests"]["storage"])
    volume = Volume(
        # The namespace lets concurrent tests tell their volumes apart.
        handle=f"{namespace}.{name}",
        driver=driver.name,
        block=pvc["spec"]["volumeMode"] == "Block",
        topology=driver.topology(node),
        parameters=storage_class.get("parameters", {}),
    )
    claim = f"{namespace}/{pvc['metadata']['name']}"
    kube.record_event(pvc, driver.name, "Normal", "Provisioning", f'provisioning a volume for claim "{claim}"')
    try:
        if "dataSourceRef" in pvc["spec"]:
            raise DriverError("InvalidArgument", "the test driver supports no data source")
        volume.create(to_bytes(size))
    except DriverError as error:
        message = f'failed to provision volume with StorageClass "{storage_class["metadata"]["name"]}": {error}'
        kube.record_event(pvc, driver.name, "Warning", "ProvisioningFailed", message)
        raise
    kube.create("PersistentVolume", persistent_volume(pvc, storage_class, volume, size))
    kube.record_event(pvc, driver.name, "Normal", "ProvisioningSucceeded", f"provisioned volume {name}")


def persistent_volume(pvc: Object, storage_class: Object, volume: Volume, size: str) -> Object:
    terms = [{"key": key, "operator": "In", "values": [value]} for key, value in volume.topology.items()]
    return {
        "metadata": {
            "name": volume_name(pvc),
            "annotations": {
                PROVISIONED_BY: volume.driver,
                "volume.kubernetes.io/provisioner-deletion-secret-name": "",
                "volume.kubernetes.io/provisioner-deletion-secret-namespace": "",
            },
            "finalizers": [FINALIZER] if storage_class["reclaimPolicy"] == "Delete" else [],
        },
        "spec": {
            "accessModes": pvc["spec"]["accessModes"],
            "capacity": {"storage": size},
            "claimRef": kube.reference(pvc),
            "csi": {
                "driver": volume.driver,
                "volumeHandle": volume.handle,
                "fsType": None if volume.block else FILE_SYSTEM,
                "volumeAttributes": {"storage.kubernetes.io/csiProvisionerIdentity": volume.driver},
            },
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": terms}]}} if terms else None,
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "storageClassName": storage_class["metadata"]["name"],
            "volumeMode": pvc["spec"]["volumeMode"],
        },
    }


def reclaim(pv: Object) -> None:
    if kube.annotation(pv, PROVISIONED_BY) not in DRIVERS:
        return
    phase = pv["status"].get("phase")
    if pv["spec"]["persistentVolumeReclaimPolicy"] != "Delete":
        kube.remove_finalizer(pv, FINALIZER)
    elif phase == "Bound" and not kube.is_deleting(pv):
        kube.add_finalizer(pv, FINALIZER)
    # Without the finalizer, the sidecar leaks the volume of a PV that someone else deletes.
    elif phase == "Released" and (FINALIZER in kube.finalizers(pv) or not kube.is_deleting(pv)):
        delete_volume(pv)


def delete_volume(pv: Object) -> None:
    name, source = pv["metadata"]["name"], pv["spec"]["csi"]
    try:
        if attachments_of(pv):
            raise DriverError("FailedPrecondition", f"persistentvolume {name} is still attached")
        backend.delete(source["volumeHandle"])
    except DriverError as error:
        kube.record_event(pv, source["driver"], "Warning", "VolumeFailedDelete", str(error))
        raise
    # The deletion is a change, which brings the PV here again.
    if kube.is_deleting(pv):
        kube.remove_finalizer(pv, FINALIZER)
    else:
        kube.delete(pv)
