"""Puts the finalizer that a StorageClass names on each of its PVCs. Only TopoLVM's is ever removed."""

import kube
from drivers import DRIVERS
from kube import Object

TOPOLVM = "topolvm.io/pvc"
# Each PVC gets its finalizer once, as from a webhook, so that a person can remove it.
seen_uids: set[str] = set()


def manage_finalizer(pvc: Object) -> None:
    uid = pvc["metadata"]["uid"]
    if kube.is_deleting(pvc):
        if TOPOLVM in kube.finalizers(pvc):
            finalize_like_topolvm(pvc)
    elif uid not in seen_uids:
        if finalizer := finalizer_of_class(pvc["spec"].get("storageClassName")):
            kube.add_finalizer(pvc, finalizer)
        seen_uids.add(uid)


def finalizer_of_class(name: str | None) -> str | None:
    storage_class = kube.find("StorageClass", name) if name else None
    if not storage_class or storage_class["provisioner"] not in DRIVERS:
        return None
    finalizer: str | None = storage_class.get("parameters", {}).get("claimFinalizer")
    return finalizer


def finalize_like_topolvm(pvc: Object) -> None:
    for pod in kube.list_all("Pod", pvc["metadata"]["namespace"]):
        claims = (volume.get("persistentVolumeClaim", {}).get("claimName") for volume in pod["spec"].get("volumes", []))
        if pvc["metadata"]["name"] in claims:
            kube.delete(pod, gracePeriodSeconds=1)
    if kube.finalizers(pvc) == [TOPOLVM]:
        kube.remove_finalizer(pvc, TOPOLVM)
