"""Calls a function for each object that a watch reports, and retries a failed call with exponential backoff."""

import logging
import threading
from collections.abc import Callable

import kube
from drivers import DriverError
from kube import ApiError, Object

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 8
log = logging.getLogger(__name__)


class Loop:
    """Each object has a thread of its own, so one slow attachment delays no other."""

    def __init__(self, kind: str, reconcile: Callable[[Object], None]) -> None:
        self.kind = kind
        self.reconcile = reconcile
        self.changed = threading.Condition()
        # By UID, each object's newest version that is yet to be reconciled. None means that it was deleted.
        self.pending: dict[str, Object | None] = {}
        self.active: set[str] = set()

    def run(self) -> None:
        while True:
            for event in kube.watch(self.kind):
                uid = event["object"]["metadata"]["uid"]
                with self.changed:
                    self.pending[uid] = None if event["type"] == "DELETED" else event["object"]
                    self.changed.notify_all()
                    if uid not in self.active:
                        self.active.add(uid)
                        threading.Thread(target=self.work_on, args=[uid], daemon=True).start()

    def work_on(self, uid: str) -> None:
        delay = FIRST_RETRY_SECONDS
        while resource := self.take(uid):
            try:
                self.reconcile(resource)
            except (ApiError, DriverError, OSError) as error:
                log.warning("%s %s: %s", self.reconcile.__name__, resource["metadata"]["name"], error)
                with self.changed:
                    self.changed.wait_for(lambda: uid in self.pending, delay)
                    self.pending.setdefault(uid, resource)
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)

    def take(self, uid: str) -> Object | None:
        with self.changed:
            resource = self.pending.pop(uid, None)
            if resource is None:
                self.active.remove(uid)
            return resource
