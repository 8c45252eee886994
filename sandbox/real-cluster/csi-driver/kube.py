"""A Kubernetes client for the test driver's controller. API_SERVER and PKI say where it connects, and as whom."""

import hashlib
import json
import os
import ssl
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from http import HTTPStatus
from http.client import HTTPSConnection
from typing import Any

Object = dict[str, Any]

SERVER = os.environ["API_SERVER"]
PKI = os.environ["PKI"]
TLS = ssl.create_default_context(cafile=f"{PKI}/ca.crt")
TLS.load_cert_chain(f"{PKI}/admin.crt", f"{PKI}/admin.key")
STORAGE = "storage.k8s.io/v1"
RESOURCES = {
    "CSIDriver": (STORAGE, "csidrivers"),
    "Event": ("v1", "events"),
    "PersistentVolume": ("v1", "persistentvolumes"),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims"),
    "Pod": ("v1", "pods"),
    "StorageClass": (STORAGE, "storageclasses"),
    "VolumeAttachment": (STORAGE, "volumeattachments"),
}


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def collection(kind: str, namespace: str | None = None) -> str:
    version, plural = RESOURCES[kind]
    group = "/api/v1" if version == "v1" else f"/apis/{version}"
    return f"{group}/namespaces/{namespace}/{plural}" if namespace else f"{group}/{plural}"


def path_of(resource: Object) -> str:
    metadata = resource["metadata"]
    return f"{collection(resource['kind'], metadata.get('namespace'))}/{metadata['name']}"


def request(verb: str, path: str, body: Object | None = None) -> Object:
    content_type = "application/merge-patch+json" if verb == "PATCH" else "application/json"
    headers = {"Content-Type": content_type, "User-Agent": "csi-test-driver"}
    with closing(HTTPSConnection(SERVER, context=TLS, timeout=60)) as connection:
        connection.request(verb, path, json.dumps(body) if body else None, headers)
        response = connection.getresponse()
        answer: Object = json.load(response)
    if response.status >= HTTPStatus.BAD_REQUEST:
        raise ApiError(response.status, answer["message"])
    return answer


def watch(kind: str) -> Iterator[Object]:
    """Yields an ADDED event for each present object, then the changes until the server ends the watch."""
    with closing(HTTPSConnection(SERVER, context=TLS)) as connection:
        connection.request("GET", f"{collection(kind)}?watch=true&resourceVersion=0&timeoutSeconds=86400")
        response = connection.getresponse()
        if response.status != HTTPStatus.OK:
            raise ApiError(response.status, response.read().decode())
        for line in response:
            event = json.loads(line)
            if event["type"] == "ERROR":
                return
            yield event


def get(kind: str, name: str, namespace: str | None = None) -> Object:
    return request("GET", f"{collection(kind, namespace)}/{name}")


def find(kind: str, name: str, namespace: str | None = None) -> Object | None:
    try:
        return get(kind, name, namespace)
    except ApiError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            return None
        raise


def list_all(kind: str, namespace: str | None = None) -> list[Object]:
    return [item | {"kind": kind} for item in request("GET", collection(kind, namespace))["items"]]


def create(kind: str, resource: Object) -> Object:
    path = collection(kind, resource["metadata"].get("namespace"))
    return request("POST", path, resource | {"apiVersion": RESOURCES[kind][0], "kind": kind})


def patch(resource: Object, changes: Object, subresource: str = "") -> Object:
    """Fails with a conflict if the object has changed since it was read."""
    metadata = changes.get("metadata", {}) | {"resourceVersion": resource["metadata"]["resourceVersion"]}
    return request("PATCH", path_of(resource) + subresource, changes | {"metadata": metadata})


def patch_status(resource: Object, status: Object) -> Object:
    return patch(resource, {"status": status}, "/status")


def delete(resource: Object, **options: object) -> None:
    request("DELETE", path_of(resource), {"preconditions": {"uid": resource["metadata"]["uid"]}, **options})


def annotation(resource: Object, key: str) -> str | None:
    value: str | None = resource["metadata"].get("annotations", {}).get(key)
    return value


def is_deleting(resource: Object) -> bool:
    return "deletionTimestamp" in resource["metadata"]


def finalizers(resource: Object) -> list[str]:
    return list(resource["metadata"].get("finalizers", []))


def add_finalizer(resource: Object, finalizer: str) -> Object:
    if finalizer in finalizers(resource):
        return resource
    return patch(resource, {"metadata": {"finalizers": [*finalizers(resource), finalizer]}})


def remove_finalizer(resource: Object, finalizer: str) -> None:
    if finalizer in finalizers(resource):
        patch(resource, {"metadata": {"finalizers": [other for other in finalizers(resource) if other != finalizer]}})


def reference(resource: Object) -> Object:
    metadata = {key: resource["metadata"].get(key) for key in ("name", "namespace", "uid", "resourceVersion")}
    return {"apiVersion": RESOURCES[resource["kind"]][0], "kind": resource["kind"], **metadata}


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def record_event(resource: Object, component: str, severity: str, reason: str, message: str) -> None:
    """A repeated Event raises the count of the first, as with client-go's recorder."""
    metadata = resource["metadata"]
    namespace = metadata.get("namespace", "default")
    name = f"{metadata['name']}.{hashlib.sha256((metadata['uid'] + reason + message).encode()).hexdigest()[:16]}"
    if earlier := find("Event", name, namespace):
        patch(earlier, {"count": earlier["count"] + 1, "lastTimestamp": now()})
        return
    event = {
        "metadata": {"name": name, "namespace": namespace},
        "involvedObject": reference(resource),
        "source": {"component": component},
        "reportingComponent": component,
        "type": severity,
        "reason": reason,
        "message": message,
        "count": 1,
        "firstTimestamp": now(),
        "lastTimestamp": now(),
    }
    try:
        create("Event", event)
    except ApiError as error:
        # A terminating namespace takes no new Event.
        if error.status != HTTPStatus.FORBIDDEN:
            raise
