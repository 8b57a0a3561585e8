"""One call of a subresource: its options, the objects that it is about, and virt-api's words for refusing it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kvtest.api.errors import ApiError, BadRequest, Conflict, did_you_mean
from kvtest.api.frozen import Json
from kvtest.api.kubevirt import Migration, VirtualMachine, Vmi
from kvtest.api.manifests import parse_yaml
from kvtest.api.objects import Object, join_key
from kvtest.api.wire import Request, Response
from kvtest.fakes.apiserver import statuses
from kvtest.runtime import Client

VM = statuses.Subject("kubevirt.io", "virtualmachine")
VMI = statuses.Subject("kubevirt.io", "virtualmachineinstance")

_OPTIONS: Mapping[str, Mapping[str, str]] = {
    "start": {"paused": "bool"},
    "stop": {"gracePeriod": "int64"},
    "restart": {"gracePeriodSeconds": "int64"},
    "migrate": {"addedNodeSelector": "map[string]string"},
    "evacuate/cancel": {"evacuationNodeName": "string"},
}
"""Each subresource's own, with their types in Go."""
_COMMON_OPTIONS = {"apiVersion": "string", "kind": "string", "dryRun": "[]string"}
_GO_TYPES = {"bool": bool, "int64": int, "string": str, "[]string": list, "map[string]string": dict}
_JSON_TYPES = {bool: "bool", int: "number", float: "number", list: "array", dict: "object"}


class Call:
    def __init__(self, client: Client, request: Request) -> None:
        self.client = client
        self.name = request.name
        self.key = join_key(request.namespace, request.name)
        self._known = {**_COMMON_OPTIONS, **_OPTIONS.get(request.subresource, {})}
        self._go_name = "".join(map(str.title, request.subresource.split("/"))) + "Options"
        self.options = self._decode(request.body)

    def vm(self) -> VirtualMachine:
        if vm := self.client.find(VirtualMachine, self.key):
            return vm
        raise statuses.not_found(VM, self.name)

    def vmi(self) -> Vmi:
        if vmi := self.find_vmi():
            return vmi
        raise statuses.not_found(VMI, self.name)

    def find_vmi(self) -> Vmi | None:
        return self.client.find(Vmi, self.key)

    def conflict(self, subject: statuses.Subject, why: str) -> Conflict:
        return statuses.conflict(subject, self.name, why)

    def patch(self, obj: Object, steps: list[Json], subresource: str = "") -> None:
        self._write(obj, verb="patch", name=obj.name, subresource=subresource, body=steps, patch_type="json")

    def create(self, migration: Migration) -> None:
        self._write(migration, verb="create", body=migration.raw)

    def reply(self, code: int) -> Response:
        """The real one ignores an unknown option in silence."""
        unknown = [name for name in self.options if name not in self._known]
        ignored = (
            f"{self._go_name} has no {name!r}, so it is ignored.{did_you_mean(name, self._known)}" for name in unknown
        )
        return Response(code, {}, tuple(ignored))

    def _write(self, obj: Object, **details: Any) -> None:
        """Whatever the server's reason for refusing, virt-api's is an internal error."""
        params = {"dryRun": dry_run[0]} if (dry_run := self.options.get("dryRun")) else {}
        request = Request(self.client.caller, "get", obj.KIND.api_version, obj.KIND.resource, obj.namespace)
        try:
            self.client.send(replace(request, params=params, **details))
        except ApiError as refusal:
            raise statuses.internal(refusal.message) from None

    def _decode(self, body: object) -> Json:
        try:
            options = parse_yaml(body.decode()) if isinstance(body, bytes) else body
        except ValueError as error:
            raise _unreadable(str(error)) from None
        if options is None:
            return {}
        if not isinstance(options, dict):
            raise _mistyped(options, f"value of type v1.{self._go_name}")
        for name, go_type in self._known.items():
            if (value := options.get(name)) is not None and not _fits(value, go_type):
                raise _mistyped(value, f"struct field {self._go_name}.{name} of type {go_type}")
        return options


def _fits(value: Any, go_type: str) -> bool:
    if not isinstance(value, _GO_TYPES[go_type]) or isinstance(value, bool) != (go_type == "bool"):
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(isinstance(item, str) for item in items)


def _mistyped(value: object, place: str) -> BadRequest:
    found = next((name for kind, name in _JSON_TYPES.items() if isinstance(value, kind)), "string")
    return _unreadable(f"json: cannot unmarshal {found} into Go {place}")


def _unreadable(why: str) -> BadRequest:
    return BadRequest(f"Can not unmarshal Request body to struct, error: {why}")
