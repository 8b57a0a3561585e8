"""Node."""

from __future__ import annotations

from collections.abc import Iterator

from kvtest.api.frozen import EMPTY, Json
from kvtest.fakes.apiserver.kinds.parts.advice import sloppy_cidrs
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, NONE, column, joined, reads, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import NOT_YET, Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.resources import amount, round_up
from kvtest.fakes.apiserver.kinds.parts.rules import Column, WriteContext, editable
from kvtest.fakes.apiserver.kinds.parts.shapes import (
    QUALIFIED_NAME,
    Problems,
    Record,
    Scope,
    always,
    as_struct,
    dig,
    each,
    holds,
    optional,
    required,
)
from kvtest.fakes.apiserver.kinds.parts.syntax import cidr, is_dual_stack
from kvtest.fakes.apiserver.kinds.pod.scheduling import TAINT_EFFECT
from kvtest.schema import names
from kvtest.schema.fields import Duplicate, Forbidden, Invalid

_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}
_ROLE = "node-role.kubernetes.io/"


def _pair_blocks(spec: Json) -> None:
    """The one block and the list of them agree. The older, single field wins."""
    if "podCIDR" in spec and spec.get("podCIDRs", [""])[0] != spec["podCIDR"]:
        spec["podCIDRs"] = [spec["podCIDR"]]
    elif spec.get("podCIDRs", [""])[0]:
        spec["podCIDR"] = spec["podCIDRs"][0]


def _all_allocatable(status: Json) -> None:
    if "capacity" in status:
        status.setdefault("allocatable", dict(status["capacity"]))


def _taint_value(value: str, path: str, scope: Scope) -> Problems:
    if complaints := names.label_value(value):
        yield Invalid(path, value, ";".join(complaints))


_TAINT = Record(always("key", QUALIFIED_NAME), optional("value", _taint_value), required("effect", TAINT_EFFECT))


def _taints(node: Json, path: str, scope: Scope) -> Problems:
    seen = set()
    for index, taint in enumerate(dig(node, "spec.taints", ())):
        here, identity = f"metadata.taints[{index}]", (taint.get("key"), taint.get("effect"))
        yield from _TAINT(taint, here, scope)
        if identity in seen:
            shown = as_struct(taint, Key="", Value="", Effect="", TimeAdded=None)
            yield Duplicate(here, shown, "taints must be unique by key and effect pair")
        seen.add(identity)


def _resources(resources: Json, path: str, scope: Scope) -> Problems:
    for name, quantity in resources.items():
        yield from amount(name, quantity, f"{path}.{name}")


def _status(node: Json) -> str:
    ready = [each for each in dig(node, "status.conditions", ()) if each.get("type") == "Ready"]
    state = ("Ready" if ready[-1].get("status") == "True" else "NotReady") if ready else "Unknown"
    return f"{state},SchedulingDisabled" if dig(node, "spec.unschedulable") else state


def _roles(node: Json) -> str:
    labels = node["metadata"].get("labels", EMPTY)
    roles = {key.removeprefix(_ROLE) for key in labels if key.startswith(_ROLE)} | {
        labels.get("kubernetes.io/role", "")
    }
    return joined(sorted(roles - {""}))


def _address(heading: str, kind: str) -> Column:
    def first(node: Json) -> str:
        return next((each["address"] for each in dig(node, "status.addresses", ()) if each["type"] == kind), NONE)

    return column(heading, first, wide=True)


_ONE_PER_FAMILY = holds(
    lambda blocks: len(blocks) == 1 or is_dual_stack(blocks), "may specify no more than one CIDR for each IP family"
)


class Node(Kind):
    sees_initial_status = True
    defaults = Defaults(spec=_pair_blocks, status=Defaults(_all_allocatable, capacity=round_up, allocatable=round_up))
    gates = {"spec": {"configSource": NOT_YET}}
    status_shape = Record(optional("capacity", _resources), optional("allocatable", _resources))
    shape = Record(
        _taints,
        optional("status", status_shape),
        optional("spec", Record(optional("podCIDRs", each(cidr), _ONE_PER_FAMILY))),
    )
    selectable = {"spec.unschedulable": reads("spec.unschedulable", "false")}
    columns = (
        NAME,
        column("Status", _status),
        column("Roles", _roles),
        AGE,
        shown("Version", "status.nodeInfo.kubeletVersion"),
        _address("Internal-IP", "InternalIP"),
        _address("External-IP", "ExternalIP"),
        shown("OS-Image", "status.nodeInfo.osImage", "<unknown>", wide=True),
        shown("Kernel-Version", "status.nodeInfo.kernelVersion", "<unknown>", wide=True),
        shown("Container-Runtime", "status.nodeInfo.containerRuntimeVersion", "<unknown>", wide=True),
    )

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if old is not None or not context.flags.enables("TaintNodesByCondition"):
            return
        taints = dig(obj, "spec.taints", [])
        if not any(_NOT_READY.items() <= taint.items() for taint in taints):
            editable(obj, "spec")["taints"] = [*taints, dict(_NOT_READY)]

    def validate_change(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        for key, words in (("podCIDRs", "podCIDR"), ("providerID", "providerID")):
            if (before := dig(old, f"spec.{key}")) and dig(obj, f"spec.{key}") != before:
                yield Forbidden(f"spec.{key}", f'node updates may not change {words} except from "" to valid')
        if dig(obj, "spec.externalID") != dig(old, "spec.externalID"):
            yield Forbidden("spec.externalID", "may not be updated")

    def warnings(self, obj: Json, old: Json | None, context: WriteContext) -> Iterator[str]:
        return sloppy_cidrs(obj, context.minor, "spec.podCIDRs.*")

    def validate_status(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        yield from super().validate_status(obj, old, context)
        seen = set()
        for index, address in enumerate(dig(obj, "status.addresses", ())):
            if (identity := (address.get("type"), address.get("address"))) in seen:
                yield Duplicate(f"status.addresses[{index}]", as_struct(address, Type="", Address=""))
            seen.add(identity)
