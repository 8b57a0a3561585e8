"""Resets a server by putting etcd back as it was.

That takes milliseconds, covers every kind, and is stopped by no finalizer. The API server has no watch cache, so it
reads the result at once, and its watchers see ordinary deletions.
"""

from __future__ import annotations

import json
from base64 import b64decode, b64encode
from typing import NamedTuple

import urllib3

from kvtest.api.frozen import Json

_STEPS_PER_TRANSACTION = 128  # etcd allows no more
_ROOT = b"/registry/"
_SERVER_LEASES = _ROOT + b"leases/kube-system/apiserver-"
_API_SERVICES = _ROOT + b"apiregistration.k8s.io/apiservices/"
_CRDS = _ROOT + b"apiextensions.k8s.io/customresourcedefinitions/"


class Undone(NamedTuple):
    removed_crds: list[Json]
    restored_crds: list[str]


class Etcd:
    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, timeout=60, retries=False)
        self._kept: dict[bytes, Json] = {}
        self._clean_at = 0

    def keep(self) -> None:
        """Makes the present state the one to return to."""
        self._clean_at, self._kept = self._read(_ROOT)

    def undo(self) -> Undone:
        """Undoes all that was written since `keep`."""
        undone = Undone([], [])
        while True:
            revision, changed, count = self._read_changes()
            added = [key for key in changed if key not in self._kept]
            edited = [key for key in changed if key in self._kept and changed[key]["value"] != self._kept[key]["value"]]
            lost = self._lost_keys() if count - len(added) != len(self._kept) else []
            self._leave_to_the_server(changed)
            added, edited = (
                [key for key in keys if not _is_the_servers(key, changed[key])] for keys in (added, edited)
            )
            if not (added or edited or lost):
                self._clean_at = revision
                return undone
            undone.removed_crds.extend(json.loads(b64decode(changed[k]["value"])) for k in added if k.startswith(_CRDS))
            undone.restored_crds.extend(k.removeprefix(_CRDS).decode() for k in edited + lost if k.startswith(_CRDS))
            self._commit(delete=added, restore=edited + lost)

    def keep_one(self, resource: str, name: str) -> None:
        """Adds the present state of a cluster-scoped object to the one to return to."""
        folder = _CRDS if resource == "customresourcedefinitions" else _ROOT + f"{resource}/".encode()
        self._kept |= self._read(folder + name.encode(), exact=True)[1]

    def remove_crd(self, name: str) -> Json | None:
        """Takes a CRD away at once, and returns it."""
        key = _CRDS + name.encode()
        stored = self._read(key, exact=True)[1].get(key)
        self._commit(delete=[key], restore=[])
        return json.loads(b64decode(stored["value"])) if stored else None

    def put_api_services(self, services: list[Json]) -> None:
        """Stores them as they are, with their status."""
        values = {_API_SERVICES + each["metadata"]["name"].encode(): json.dumps(each).encode() for each in services}
        steps = [{"request_put": {"key": _text(key), "value": _text(value)}} for key, value in values.items()]
        self._call("txn", {"success": steps})

    def close(self) -> None:
        self._pool.close()

    def _read_changes(self) -> tuple[int, dict[bytes, Json], int]:
        """The revision, the entries written since the last clean one, and how many there are in all."""
        reply = self._call("range", _prefix(_ROOT) | {"min_mod_revision": self._clean_at + 1})
        return int(reply["header"]["revision"]), _entries(reply), int(reply["count"])

    def _lost_keys(self) -> list[bytes]:
        present = _entries(self._call("range", _prefix(_ROOT) | {"keys_only": True}))
        self._kept = {key: kept for key, kept in self._kept.items() if key in present or not _is_the_servers(key, kept)}
        return [key for key in self._kept if key not in present]

    def _leave_to_the_server(self, changed: dict[bytes, Json]) -> None:
        self._kept |= {key: entry for key, entry in changed.items() if _is_the_servers(key, entry)}

    def _read(self, key: bytes, *, exact: bool = False) -> tuple[int, dict[bytes, Json]]:
        reply = self._call("range", {"key": _text(key)} if exact else _prefix(key))
        return int(reply["header"]["revision"]), _entries(reply)

    def _commit(self, *, delete: list[bytes], restore: list[bytes]) -> None:
        steps = [{"request_delete_range": {"key": _text(key)}} for key in delete]
        steps += [{"request_put": {"key": _text(key), "value": self._kept[key]["value"]}} for key in restore]
        for start in range(0, len(steps), _STEPS_PER_TRANSACTION):
            self._call("txn", {"success": steps[start : start + _STEPS_PER_TRANSACTION]})

    def _call(self, method: str, arguments: Json) -> Json:
        reply = self._pool.urlopen("POST", f"/v3/kv/{method}", body=json.dumps(arguments).encode())
        if reply.status != 200:
            raise ConnectionError(f"etcd refused a {method}: {reply.data[:300]!r}")
        result: Json = json.loads(reply.data)
        return result


def _is_the_servers(key: bytes, entry: Json) -> bool:
    """It renews its own lease, and adds and removes an APIService for each group of CRDs by itself."""
    return key.startswith(_SERVER_LEASES) or (
        key.startswith(_API_SERVICES) and b"automanaged" in b64decode(entry["value"])
    )


def _entries(reply: Json) -> dict[bytes, Json]:
    return {b64decode(entry["key"]): entry for entry in reply.get("kvs", ())}


def _prefix(prefix: bytes) -> Json:
    return {"key": _text(prefix), "range_end": _text(prefix[:-1] + bytes([prefix[-1] + 1]))}


def _text(key: bytes) -> str:
    return b64encode(key).decode()
