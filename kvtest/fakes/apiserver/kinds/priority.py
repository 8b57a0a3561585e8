"""PriorityClass."""

from __future__ import annotations

from kvtest.api.frozen import Json
from kvtest.fakes.apiserver.kinds.parts.admission import denial
from kvtest.fakes.apiserver.kinds.parts.cells import AGE, NAME, number, shown
from kvtest.fakes.apiserver.kinds.parts.defaults import Defaults
from kvtest.fakes.apiserver.kinds.parts.kind import Kind
from kvtest.fakes.apiserver.kinds.parts.rules import WriteContext
from kvtest.fakes.apiserver.kinds.parts.shapes import Problems, Record, Scope, required, unchanged
from kvtest.fakes.apiserver.kinds.pod.spec import PREEMPTION_POLICY
from kvtest.schema.fields import Forbidden

_SYSTEM_CLASSES = {"system-node-critical": 2_000_001_000, "system-cluster-critical": 2_000_000_000}
_HIGHEST = 1_000_000_000


def _not_reserved(priority: Json, path: str, scope: Scope) -> Problems:
    name = priority["metadata"].get("name", "")
    if not name.startswith("system-"):
        if priority["value"] > _HIGHEST:
            yield Forbidden("value", f"maximum allowed value of a user defined priority is {_HIGHEST}")
        return
    reserved = "priority class names with 'system-' prefix are reserved for system use only. error: "
    if name not in _SYSTEM_CLASSES:
        yield Forbidden("metadata.name", f"{reserved}{name} is not a known system priority class")
    elif priority["value"] != _SYSTEM_CLASSES[name]:
        yield Forbidden("metadata.name", f"{reserved}value of {name} PriorityClass must be {_SYSTEM_CLASSES[name]}")


class PriorityClass(Kind):
    defaults = Defaults(preemptionPolicy="PreemptLowerPriority")
    shape = Record(_not_reserved, required("preemptionPolicy", PREEMPTION_POLICY))
    columns = (
        NAME,
        number("Value", "value"),
        shown("Global-Default", "globalDefault", False, "boolean"),
        AGE,
        shown("PreemptionPolicy", "preemptionPolicy")._replace(since=32),
    )

    def has_generation(self, minor: int) -> bool:
        return True

    def admit(self, obj: Json, old: Json | None, context: WriteContext) -> None:
        if not obj.get("globalDefault") or not context.flags.enables("Priority"):
            return
        for other in context.stored.all("scheduling.k8s.io", "priorityclasses"):
            name = other["metadata"]["name"]
            if other.get("globalDefault") and not (old and old["metadata"]["name"] == name):
                why = f"PriorityClass {name} is already marked as default. Only one default can exist"
                raise denial("priorityclasses", obj, why, "scheduling.k8s.io")

    def validate_update(self, obj: Json, old: Json, context: WriteContext) -> Problems:
        if obj["value"] != old["value"]:
            yield Forbidden("value", "may not be changed in an update.")
        yield from unchanged(obj, old, "preemptionPolicy")
