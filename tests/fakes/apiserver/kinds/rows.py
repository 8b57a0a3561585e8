"""Sends one row of a table in `answers/` as a dry run, and boils the reply down to what the row states."""

import json
import re
from itertools import count

from tests.fakes.apiserver.kinds.smallest import CLUSTER_SCOPED, edited, smallest

TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io"
# What differs from one run to the next.
_VOLATILE = re.compile(
    r"metadata\.(uid|namespace|resourceVersion|managedFields)|Time(stamp)?$|controller-uid|\.clusterIP|[nN]odePort$"
)
_TIMED_OR_ALLOCATED = (
    "Name",
    "Age",
    "Created At",
    "Duration",
    "Last Seen",
    "First Seen",
    "Cluster-IP",
    "Port(s)",
    "Selector",
)


def leaves(value, path=""):
    if not (value and isinstance(value, dict | list)):
        return {path: value} if value not in (None, [], {}) and not _VOLATILE.search(path) else {}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, child in children for at, leaf in leaves(child, f"{path}.{key}".lstrip(".")).items()}


def changes(sent, stored):
    """What the server filled in or changed, and as None what it dropped."""
    before, after = leaves(sent), leaves(stored)
    return {path: after.get(path) for path in sorted(before | after) if before.get(path) != after.get(path)}


def _warnings(reply):
    return [json.loads(value.removeprefix("299 - ")) for name, value in reply.headers if name == "Warning"]


class Asker:
    def __init__(self, http, namespace):
        self._http, self._namespace = http, namespace
        self._serials, self._usual = count(), {}

    def answer(self, kind, row):
        """`refused`, `warns` and `stores`, each only if there is any; or the `cells`, for a row that has them."""
        sent, reply = self.send(kind, row)
        body = json.loads(reply.body)
        if reply.code >= 400:
            causes = body.get("details", {}).get("causes", ())
            found = {f"{cause['field']}: {cause['message'].partition(':')[0]}" for cause in causes if "field" in cause}
            return {"refused": sorted(found) or [body.get("reason", "")]}
        if "cells" in row:
            cells = zip(body["columnDefinitions"], body["rows"][0]["cells"], strict=True)
            return {"cells": {each["name"]: cell for each, cell in cells if each["name"] not in _TIMED_OR_ALLOCATED}}
        usual = {} if "then" in row else self._usual_changes(kind)
        stores = {path: value for path, value in changes(sent, body).items() if (path, value) not in usual.items()}
        warns = sorted({warning for warning in _warnings(reply) if not warning.startswith("kvtest")})
        return {key: value for key, value in (("warns", warns), ("stores", stores)) if value}

    def send(self, kind, row):
        obj = json.loads(json.dumps(edited(smallest(kind, "row"), row["new"])).replace("$NS", self._namespace))
        accept = TABLE if "cells" in row else "application/json"
        if "then" not in row:
            return obj, self._http("POST", f"{self._collection(obj)}?dryRun=All", obj, accept=accept)
        obj["metadata"]["name"] = f"{self._namespace}-{next(self._serials)}"
        path = f"{self._collection(obj)}/{obj['metadata']['name']}"
        stored = self._write("POST", self._collection(obj), obj)
        try:
            if "status" in obj:
                stored = self._write("PUT", f"{path}/status", stored | {"status": obj["status"]})
            sent = edited(stored, row["then"])
            sent["metadata"].pop("managedFields", None)
            part = "status" if any(key.startswith("status") for key in row["then"]) else row.get("via")
            return sent, self._http("PUT", f"{path}{f'/{part}' if part else ''}?dryRun=All", sent, accept=accept)
        finally:
            self._http("DELETE", path)

    def _write(self, method, path, obj):
        reply = self._http(method, path, obj)
        assert reply.code < 400, reply.body
        return json.loads(reply.body)

    def _usual_changes(self, kind):
        """Those of the kind's smallest object, which no row repeats."""
        if kind not in self._usual:
            sent, reply = self.send(kind, {"new": {}})
            self._usual[kind] = changes(sent, json.loads(reply.body)) if reply.code < 400 else {}
        return self._usual[kind]

    def _collection(self, obj):
        version, kind = obj["apiVersion"], obj["kind"]
        plural = "endpoints" if kind == "Endpoints" else re.sub("(?<=s)s$", "es", f"{kind.lower()}s")
        home = "" if kind in CLUSTER_SCOPED else f"/namespaces/{self._namespace}"
        return f"/api{'s' if '/' in version else ''}/{version}{home}/{plural.replace('policys', 'policies')}"
