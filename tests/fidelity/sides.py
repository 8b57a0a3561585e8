"""One of the two servers under comparison, and its answers with only the incidental taken out.

Uids and resourceVersions become numbers in order of first sight, so which of them are equal still shows. Times and
allocated addresses and ports become constants. The rest of what is levelled here is in docs/differences.md.
"""

import itertools
import json
import re
from collections import defaultdict
from contextlib import suppress

from kvtest.api.errors import ApiError, NotFound
from kvtest.api.frozen import thaw
from kvtest.api.wire import Caller, Request
from tests.fidelity.edits import SAMPLES
from tests.fidelity.guards import guard, lift_quota

POLICIES = ("validatingadmissionpolicies", "validatingadmissionpolicybindings")
CLUSTER_WIDE = ("nodes", "persistentvolumes", "storageclasses", *POLICIES)
LAST = "last"
"""The name of the object that ends a watch."""

_UID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_VERSION = re.compile(r'(?<="resourceVersion": ")[0-9]+|(?<=precondition \()[0-9]+|(?<=in record \()[0-9]+')
_CONSTANTS = {
    re.compile(r"(?!2020)[0-9]{4}-[0-9-]{5}T[0-9:.]+Z"): "<time>",
    re.compile(r"\b10\.0\.[0-9]+\.[0-9]+"): "<address>",
    re.compile(r"(?<![0-9a-z])3[0-2][0-9]{3}\b"): "30000",
}
_STRUCT = re.compile(r'(?<=value: )(?:[\w.*()\[\]]*[{\[(].*[}\])]|null|"null")(?=: |$)')


class Side:
    def __init__(self, send, watch, namespace, *, rewrites=False, has_policies=True):
        self._rewrites = rewrites
        self._send, self._watch, self.namespace = send, watch, namespace
        self._numbers = defaultdict(itertools.count().__next__)
        self._seen = {}
        created = send(Request(Caller("setup"), "create", "v1", "namespaces", body={"metadata": {"name": namespace}}))
        self._start = created.body["metadata"]["resourceVersion"]
        self.has_policies = has_policies
        self.stamped = set()
        """The appliers whose entries got their first time from a write that changed nothing else."""

    def guard(self, guards):
        guard(self._send, self.namespace, guards)

    def lift_quota(self):
        lift_quota(self._send, self.namespace)

    def request(self, verb, resource, name="", subresource="", *, by="one", params=(), **more):
        namespace = "" if resource in CLUSTER_WIDE else self.namespace
        target = (SAMPLES[resource]["apiVersion"], resource, namespace, name, subresource)
        return Request(Caller(by), verb, *target, params=dict(params), **more)

    def new(self, resource, name):
        sample = json.loads(json.dumps(SAMPLES[resource]).replace('"here"', f'"{self.namespace}"'))
        return sample | {"metadata": {"name": name, "labels": {"app": "a"}}}

    def remembered(self, resource, name, age=0):
        """The object as an earlier reply showed it, `age` versions ago."""
        versions = list(self._seen.get((resource, name), {}).values())
        return versions[max(len(versions) - 1 - age, 0)] if versions else self.new(resource, name)

    def answer(self, request):
        try:
            code, body, warnings = self._send(request)
        except ApiError as error:
            return self._levelled(_refusal(error.status))
        body = thaw(body)
        options = request.body if request.verb == "delete" else request.params
        if body.get("kind") == SAMPLES[request.resource]["kind"] and "dryRun" not in options:
            self._remember(request, thaw(body))
        elif body.get("kind") == "Scale":
            del body["metadata"]["resourceVersion"]
        if "items" in body:  # a real server's revision also counts its own writes
            body["metadata"] = {key: bool(value) for key, value in body["metadata"].items()}
            # In-process, as in every client library, the items of a list say what they are.
            body["items"] = [item | {"kind": "", "apiVersion": ""} for item in body["items"]]
        warnings = sorted(warning for warning in warnings if not warning.startswith("kvtest"))
        return self._levelled({"code": code, "body": body, "warnings": warnings})

    def find(self, resource, name):
        found = self._send(self.request("list", resource, params={"fieldSelector": f"metadata.name={name}"})).body
        return next(iter(found["items"]), {})

    def pages(self, resource, params):
        pages, token = [], {}
        while not pages or token["continue"]:
            page = self._send(self.request("list", resource, params=params | token)).body
            pages.append(
                ([obj["metadata"]["name"] for obj in page["items"]], page["metadata"].get("remainingItemCount"))
            )
            token = {"continue": page["metadata"].get("continue", "")}
        return pages

    def history(self, resource, selector):
        """What a watch from the start delivers. The object named `LAST` must have been created."""
        params = {"resourceVersion": self._start, "labelSelector": selector, "timeoutSeconds": "30"}
        events, latest = [], {}
        for event in self._watch(self.request("watch", resource, params=params)):
            name = event.object["metadata"]["name"]
            if event.type != "MODIFIED" or not self._is_rewrite(event.object, latest.get(name)):
                events.append({"type": event.type, "object": thaw(event.object)})
            latest[name] = event.object
            if name == LAST:
                break
        return self._levelled(events)

    def clear(self, resource):
        for obj in self._send(self.request("list", resource)).body["items"]:
            name = obj["metadata"]["name"]
            if name.startswith("setup"):
                continue
            with suppress(NotFound):
                self._send(self.request("delete", resource, name, body={"gracePeriodSeconds": 0}))
                self._send(self.request("patch", resource, name, body={"metadata": {"finalizers": None}}))

    def _remember(self, request, obj):
        versions = self._seen.setdefault((request.resource, obj["metadata"]["name"]), {})
        version = obj["metadata"].get("resourceVersion")
        is_new = versions and version not in versions and request.verb != "delete"
        if is_new and self._is_rewrite(obj, list(versions.values())[-1]):
            earlier_version, earlier = versions.popitem()
            self._numbers[version] = self._numbers[earlier_version]
            self.stamped |= _timeless(earlier) - _timeless(obj)
        versions[version] = obj

    def _is_rewrite(self, obj, earlier):
        """A real server gives a new version for some writes that change nothing. The fake is not let off so."""
        return self._rewrites and earlier is not None and _substance(obj) == _substance(earlier)

    def _levelled(self, answer):
        text = json.dumps(answer, sort_keys=True)
        for pattern in (_UID, _VERSION):
            text = pattern.sub(lambda found: f"<{self._numbers[found[0]]}>", text)
        for pattern, constant in _CONSTANTS.items():
            text = pattern.sub(constant, text)
        return json.loads(text, object_hook=_with_managers_sorted)


def _substance(obj):
    owners = sorted(
        json.dumps({**entry, "time": ""}, sort_keys=True) for entry in obj["metadata"].get("managedFields", ())
    )
    return {**obj, "metadata": {**obj["metadata"], "resourceVersion": "", "managedFields": owners}}


def _owner(entry):
    return entry.get("manager"), entry.get("operation"), entry.get("subresource")


def _timeless(obj):
    return {_owner(entry) for entry in obj["metadata"].get("managedFields", ()) if "time" not in entry}


def without_times(answer, owners):
    def strip(node):
        return node | {"time": ""} if _owner(node) in owners else node

    return json.loads(json.dumps(answer), object_hook=strip)


def _with_managers_sorted(node):
    """Their order follows the second in which each wrote."""
    if isinstance(node.get("managedFields"), list):
        node["managedFields"].sort(key=lambda entry: json.dumps(entry))
    return node


def _refusal(status):
    """A real server lists the causes in a map in no fixed order."""
    details = dict(status.get("details") or {})
    causes = details.pop("causes", ())
    if status["code"] == 422 and causes and "denied request" not in status["message"]:
        status = status | {"message": status["message"].partition(" is invalid: ")[0]}
        causes = [cause | {"message": ""} if cause.get("field") == "patch" else cause for cause in causes]
    elif status["code"] == 409 and causes:
        status = status | {"message": sorted(status["message"].split())}
    lines = {f"{cause.get('field')} {cause.get('reason')} {_plain(cause.get('message', ''))}" for cause in causes}
    return status | {"details": details, "causes": sorted(lines)}


def _plain(message):
    """Without the server's own structures, and the diff of them that may follow."""
    return _STRUCT.sub("<struct>", message.partition("\n")[0])
