"""Serves admission functions to a real API server, over HTTPS on loopback.

A rule is registered once, as a slot. Each test puts its own function in the slot, and an empty slot allows everything.
"""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Callable, Sequence

import trustme

from kvtest.api.admission import Review, Webhook
from kvtest.api.errors import ApiError
from kvtest.api.frozen import Json, freeze, thaw
from kvtest.api.wire import Request
from kvtest.backends.real.polling import poll
from kvtest.cluster.objects.seeding import SEEDER
from kvtest.fakes.transports.sockets.exchanges import Exchange
from kvtest.fakes.transports.sockets.listener import Listener, tls_context
from kvtest.runtime.client import Client

_PROBE = "kvtest.io/webhook-probe"
_GROUP_VERSION = "admissionregistration.k8s.io/v1"


class Webhooks:
    def __init__(self, admin: Client, authority: trustme.CA, certificate: trustme.LeafCert) -> None:
        self._admin = admin
        self._authority = b64encode(authority.cert_pem.bytes()).decode()
        self._slots: list[tuple[object, ...]] = []
        self._filled: dict[int, tuple[Webhook, Callable[[BaseException], None]]] = {}
        self._probed: set[int] = set()
        self._server = Listener("kvtest-webhooks", self._handle, tls_context(certificate))
        self._server.start()

    def add(self, webhooks: Sequence[Webhook], on_bug: Callable[[BaseException], None]) -> list[tuple[str, str]]:
        """Returns once they are in force, with the resource and name of each configuration that it had to create."""
        registered: dict[int, tuple[str, str]] = {}
        for webhook in webhooks:
            rule = (webhook.name, webhook.api_version, webhook.resource, webhook.operations, webhook.mutating)
            first_free = max(self._filled, default=-1) + 1  # slots are called in order, as the fake calls webhooks
            if rule not in self._slots[first_free:]:
                registered[len(self._slots)] = self._register(len(self._slots), webhook)
                self._slots.append(rule)
            self._filled[self._slots.index(rule, first_free)] = webhook, on_bug
        for slot in registered:
            self._await_in_force(slot)
        return list(registered.values())

    def clear(self) -> None:
        self._filled = {}

    def close(self) -> None:
        self._server.close()

    def _register(self, slot: int, webhook: Webhook) -> tuple[str, str]:
        group, _, version = webhook.api_version.rpartition("/")
        own = self._entry(webhook.name, f"{slot}", group, version, webhook.resource, webhook.operations)
        own["matchConditions"] = [
            {"name": "not-seeding", "expression": f"request.userInfo.username != '{SEEDER.name}'"}
        ]
        probe = self._entry("probe.kvtest.io", f"{slot}/probe", "", "v1", "podtemplates", ["CREATE"])
        probe["objectSelector"] = {"matchLabels": {_PROBE: str(slot)}}
        kind = ("Mutating" if webhook.mutating else "Validating") + "WebhookConfiguration"
        resource, name = f"{kind.lower()}s", f"kvtest-{slot:04}"
        body = {"apiVersion": _GROUP_VERSION, "kind": kind, "metadata": {"name": name}, "webhooks": [own, probe]}
        self._admin.send(Request(self._admin.caller, "create", _GROUP_VERSION, resource, body=body))
        return resource, name

    def _entry(self, name: str, path: str, group: str, version: str, resource: str, operations: Sequence[str]) -> Json:
        rule = {"apiGroups": [group], "apiVersions": [version], "resources": [resource], "operations": operations}
        return {
            "name": name,
            "clientConfig": {"url": f"{self._server.url}/{path}", "caBundle": self._authority},
            "rules": [rule],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "NoneOnDryRun",
            "timeoutSeconds": 30,
        }

    def _await_in_force(self, slot: int) -> None:
        """Each configuration also matches one made-up object, whose dry run shows that the server has taken it up."""
        probe = {
            "metadata": {"name": "probe", "labels": {_PROBE: str(slot)}},
            "template": {"spec": {"containers": [{"name": "probe", "image": "probe"}]}},
        }
        request = Request(
            self._admin.caller, "create", "v1", "podtemplates", "kube-system", body=probe, params={"dryRun": "All"}
        )
        poll(lambda: self._admin.send(request) and slot in self._probed, "a webhook to come into force")

    def _handle(self, call: Exchange) -> None:
        review = json.loads(call.body())
        request = review.pop("request")
        review["response"] = {"uid": request["uid"], **self._answer(call.target.partition("?")[0], request)}
        call.reply(200, [("Content-Type", "application/json")], json.dumps(review).encode())

    def _answer(self, path: str, request: Json) -> Json:
        number, _, probe = path.strip("/").partition("/")
        if probe:
            self._probed.add(int(number))
        if probe or not (filled := self._filled.get(int(number))):
            return {"allowed": True}
        webhook, on_bug = filled
        try:
            return _review(webhook, request)
        except BaseException as bug:
            bug.add_note(f"Raised by the webhook {webhook.name}.")
            on_bug(bug)
            return {"allowed": False, "status": {"code": 500, "message": repr(bug)}}


def _review(webhook: Webhook, request: Json) -> Json:
    sent = freeze(request.get("object") or {})
    review = Review(
        operation=request["operation"],
        username=request["userInfo"]["username"],
        groups=tuple(request["userInfo"].get("groups", ())),
        namespace=request.get("namespace", ""),
        name=request.get("name", ""),
        object=thaw(sent) if webhook.mutating else sent,
        old=freeze(request.get("oldObject") or {}),
        dry_run=request.get("dryRun", False),
    )
    try:
        webhook.review(review)
    except ApiError as refusal:
        return {"allowed": False, "status": refusal.status, "warnings": review.warnings}
    answer: Json = {"allowed": True, "warnings": review.warnings}
    if review.object != sent:
        patch = json.dumps(_patch(sent, review.object)).encode()
        answer |= {"patchType": "JSONPatch", "patch": b64encode(patch).decode()}
    return answer


def _patch(old: Json, new: Json) -> list[Json]:
    def path(field: str) -> str:
        return "/" + field.replace("~", "~0").replace("/", "~1")

    removed: list[Json] = [{"op": "remove", "path": path(field)} for field in old if field not in new]
    return removed + [{"op": "add", "path": path(field), "value": value} for field, value in new.items()]
