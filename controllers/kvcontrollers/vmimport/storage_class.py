"""Chooses the class for a task's disks."""

from __future__ import annotations

from kvcontrollers.vmimport.errors import Refusal
from kvtest.api.core import StorageClass
from kvtest.runtime import Client

_REASON = "StorageClassNotImmediate"
DELETED = "StorageClassDeleted"
_DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")


def choose_class(client: Client, requested: str) -> str:
    """The class must bind at once: no pod ever uses a transferred disk, so it would wait for one for ever."""
    chosen = client.find(StorageClass, requested) if requested else _default_class(client)
    if chosen is None:
        raise Refusal(_REASON, f'storage class "{requested}", from spec.storageClass, does not exist')
    if chosen.volume_binding_mode == "WaitForFirstConsumer":
        origin = "from spec.storageClass" if requested else "the cluster's default"
        raise Refusal(
            _REASON,
            f'storage class "{chosen.name}", {origin}, binds WaitForFirstConsumer; '
            "create a new task whose spec.storageClass names an Immediate class",
        )
    return chosen.name


def _default_class(client: Client) -> StorageClass:
    """Of several, the one that Kubernetes would give a claim: the newest, and then the lowest name."""
    by_name = sorted(client.list(StorageClass), key=lambda candidate: candidate.name)
    defaults = [candidate for candidate in by_name if "true" in map(candidate.annotations.get, _DEFAULT_MARKS)]
    if not defaults:
        raise Refusal(_REASON, "spec.storageClass is not set, and the cluster has no default storage class")
    return max(defaults, key=lambda candidate: candidate.metadata.creation_timestamp)
