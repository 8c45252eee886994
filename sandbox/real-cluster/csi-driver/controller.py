"""The test driver's controller: its CSIDriver objects, and loops that stand in for the CSI sidecars."""

import logging
import os
import threading

import kube
from attacher import attach_or_detach, release_deleted_pv
from claim_finalizer import manage_finalizer
from drivers import DRIVERS
from loop import Loop
from provisioner import provision, reclaim
from resizer import resize

LOOPS = [
    Loop("PersistentVolumeClaim", provision),
    Loop("PersistentVolumeClaim", resize),
    Loop("PersistentVolumeClaim", manage_finalizer),
    Loop("PersistentVolume", reclaim),
    Loop("PersistentVolume", release_deleted_pv),
    Loop("VolumeAttachment", attach_or_detach),
]


def exit_after_error(failure: threading.ExceptHookArgs) -> None:
    """A controller that has lost one thread would fail tests in ways that look like reseat's fault."""
    threading.__excepthook__(failure)
    os._exit(1)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    threading.excepthook = exit_after_error
    for driver in DRIVERS.values():
        if not kube.find("CSIDriver", driver.name):
            kube.create("CSIDriver", {"metadata": {"name": driver.name}, "spec": {"attachRequired": driver.attaches}})
    for loop in LOOPS:
        threading.Thread(target=loop.run, daemon=True).start()
    # driver.sh waits for this line.
    logging.getLogger(__name__).info("the controller is running")
    threading.Event().wait()
